//! A ledger and settings that the release left, under today's binary.

use jiff::Timestamp;
use serde_json::Value;
use storelink_mock::Match;

use super::{
    json, load_released_ledger,
    printed::{assert_keeps, assert_reads_as_released},
    text, use_released_settings,
};
use crate::{
    on_both_databases,
    support::{Gateway, Http, Ledger, World},
};

on_both_databases!(it_opens_whole_and_old_calls_are_duplicates);

async fn it_opens_whole_and_old_calls_are_duplicates(mut world: World) {
    use_released_settings(&mut world);
    let folder = load_released_ledger(&world).await;
    assert_reads_as_released(&world, folder).await;

    // While it is paused, nothing would be sent in any case.
    world.run(&["orders", "resume", "--as", "dairy-buyer"]).await.ok();
    let claims = world.run(&["claims", "list", "--all", "--csv"]).await.ok();
    let token = text("token.txt");
    let stdio = world.gateway().await;
    let http = Http::start(world.command(&["serve", "--http"]), Some(token.trim())).await;
    let http = Gateway::Http(http);
    for call in json(&format!("{folder}/calls.json")).as_array().unwrap() {
        repeat(if call["over"] == "http" { &http } else { &stdio }, call).await;
    }
    world.mock.assert_count(Match::place_order(), 0);
    assert_eq!(world.run(&["claims", "list", "--all", "--csv"]).await.ok(), claims);

    // The held order is made young again, whatever today's date. It goes out, so a repeat could
    // have too.
    let now = Timestamp::now().as_millisecond();
    let sql =
        format!("UPDATE orders SET created_at = {now} WHERE store_id = '2' RETURNING reference");
    let held = Ledger::of(&world).texts(&sql).await.remove(0);
    world.run(&["orders", "approve", &held, "--as", "dairy-buyer"]).await.ok();
    let sent = Vec::from_iter(
        world.mock.orders().into_iter().map(|order| (order.store_id, order.quantity)),
    );
    assert_eq!(sent, [("2".into(), 200)]);
}

/// The same arguments give the first answer. Others conflict, which shows that the key or number
/// itself was found.
async fn repeat(gateway: &Gateway, call: &Value) {
    let tool = call["tool"].as_str().unwrap();
    let today = gateway.call(tool, call["arguments"].clone()).await.ok();
    let mut released = call["result"].clone();
    if tool == "record_delivery" {
        released["duplicate"] = true.into();
        released.as_object_mut().unwrap().remove("next_actions");
        assert_keeps(&today, &released, tool);
    } else {
        assert_eq!(orders(&today).len(), orders(&released).len());
        for (today, released) in orders(&today).iter().zip(orders(&released)) {
            assert_eq!(today["duplicate"], true, "{today:#}");
            for field in ["reference", "order_id", "status", "store_id", "sku", "quantity"] {
                assert_eq!(today[field], released[field], "{field} of {today:#}");
            }
        }
    }

    let mut other = call["arguments"].clone();
    let quantity = if other.get("lines").is_some() { "/lines/0/quantity" } else { "/quantity" };
    *other.pointer_mut(quantity).unwrap() = 7.into();
    gateway.call(tool, other).await.err("conflict");
}

/// A plan's lines, or the one order.
fn orders(result: &Value) -> &[Value] {
    result["orders"].as_array().map_or(std::slice::from_ref(result), Vec::as_slice)
}
