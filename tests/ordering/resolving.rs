use std::time::Duration;

use super::*;
use crate::on_both_databases;

on_both_databases!(
    placed_is_checked_against_storelink,
    not_placed_frees_the_shelf,
    one_storelink_order_cannot_settle_two_of_ours,
    of_two_findings_at_once_one_stands,
);

async fn placed_is_checked_against_storelink(world: World) {
    let gateway = world.gateway().await;
    let lost = lost_order(&world, &gateway).await;
    let resolve = async |id| buyer(&world, &["resolve", reference(&lost), "--placed", id]).await;
    assert_says(resolve("R-9").await.err(), "has no order R-9");
    for other in [json!({"order_id": "R-9", "sku": "1"}), json!({"order_id": "R-9", "quantity": 9})]
    {
        world.mock.stub(Stub::on(Match::order_status()).json(other).times(1));
        assert_says(resolve("R-9").await.err(), "is not 8 ×");
    }
    resolve("R-1042").await.ok();
    assert_says(world.last_step(), &format!("{BUYER} looked in StoreLink"));
    assert_eq!(status(&gateway, &lost).await["order_id"], "R-1042");
    assert_says(
        buyer(&world, &["resolve", reference(&lost), "--not-placed"]).await.err(),
        "not unconfirmed",
    );
}

async fn not_placed_frees_the_shelf(world: World) {
    let gateway = world.gateway().await;
    world.mock.stub(post().status(500).times(1));
    let order = keyed(butter(47, 8), "monday");
    let lost = assert_new(&gateway.call(CREATE, order.clone()).await, "unconfirmed");
    buyer(&world, &["resolve", reference(&lost), "--not-placed"]).await.ok();
    let last = &status(&gateway, &lost).await["history"][2];
    assert_eq!(
        json!([last["status"], last["by"], on_order(&gateway).await]),
        json!(["failed", BUYER, 0])
    );
    assert_new(&gateway.call(CREATE, order).await, "submitted");
}

async fn of_two_findings_at_once_one_stands(world: World) {
    let lost = lost_order(&world, &world.gateway().await).await;
    let ids = ["R-8", "R-9"];
    for id in ids {
        let order = json!({"order_id": id, "status": "confirmed"});
        let reply = Stub::on(Match::get(format!("/v1/stores/47/replenishment/{id}"))).json(order);
        // A slow reply lets both buyers read the order as unconfirmed before either writes.
        world.mock.stub(reply.delay(Duration::from_millis(1500)));
    }
    let resolve = async |id| buyer(&world, &["resolve", reference(&lost), "--placed", id]).await;
    let runs = join_all(ids.map(resolve)).await;
    let won =
        Vec::from_iter(ids.iter().zip(&runs).filter(|(_, run)| run.success).map(|(id, _)| *id));
    assert_eq!(Ledger::of(&world).texts("SELECT order_id FROM orders").await, won, "{runs:#?}");
}

async fn one_storelink_order_cannot_settle_two_of_ours(world: World) {
    world.mock.stub(post().status(500));
    world.mock.stub(
        Stub::on(Match::order_status()).json(json!({"order_id": "R-9", "status": "confirmed"})),
    );
    let lines = Vec::from_iter(
        (8_841_000..8_841_004).map(|sku| json!({"store_id": 47, "sku": sku, "quantity": 8})),
    );
    let lost = world.gateway().await.call(PLAN, json!({"lines": lines})).await.ok();
    let resolve =
        async |order| buyer(&world, &["resolve", reference(order), "--placed", "R-9"]).await;
    let runs = join_all(lost["orders"].as_array().unwrap().iter().map(resolve)).await;
    assert_eq!(
        runs.iter().filter(|run| run.stderr.contains("already recorded")).count(),
        3,
        "{runs:#?}"
    );
    assert_eq!(
        Ledger::of(&world).texts("SELECT status FROM orders WHERE order_id = 'R-9'").await,
        ["confirmed"]
    );
}
