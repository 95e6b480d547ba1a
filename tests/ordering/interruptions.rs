//! Something happens while the POST is in flight.

use std::time::Duration;

use super::{relay::Relay, *};
use crate::{on_both_databases, support::eventually};

on_both_databases!(
    closing_stdin_waits_six_seconds_for_the_reply,
    sigterm_waits_for_the_reply,
    cancelling_does_not_abandon_the_post,
    after_kill_9_the_order_is_unconfirmed_and_is_not_sent_again,
    a_repeat_waits_for_the_outcome_and_resolve_is_refused,
    a_late_yes_overrules_not_placed,
    a_late_lost_reply_reopens_not_placed,
);

async fn placed(world: &World) {
    eventually("StoreLink has the order", || !world.mock.orders().is_empty()).await;
}

/// Returns the request's id, once StoreLink has the order.
async fn begin_order(world: &World, gateway: &Gateway) -> u64 {
    let (id, _) = gateway
        .stdio()
        .begin("tools/call", json!({"name": CREATE, "arguments": butter(47, 8)}))
        .await;
    placed(world).await;
    id
}

fn references(world: &World) -> Vec<String> {
    world.mock.orders().into_iter().filter_map(|order| order.idempotency_key).collect()
}

async fn closing_stdin_waits_six_seconds_for_the_reply(mut world: World) {
    world
        .set("STORELINK_TIMEOUT_MS", 8000)
        .mock
        .stub(post().accept_then_delay(Duration::from_secs(6)));
    let gateway = world.gateway().await;
    begin_order(&world, &gateway).await;
    assert!(gateway.stdio().close().await.success());
    assert_eq!(Ledger::of(&world).statuses().await, ["submitted"]);
    assert_says(world.last_step(), "accepted it as order R-1042");
}

async fn sigterm_waits_for_the_reply(mut world: World) {
    let relay = Relay::holding_orders(&mut world, 1).await;
    let gateway = world.gateway().await;
    let (answer, ()) = tokio::join!(gateway.order_butter("47", 8), async {
        placed(&world).await;
        let (exit, ()) = tokio::join!(gateway.stdio().terminate(), async {
            // A gateway that has heard the signal starts no order.
            while !gateway
                .call(CREATE, previewed(butter(102, 8)))
                .await
                .text()
                .contains("is stopping")
            {}
            gateway.order_butter("102", 8).await.err("cancelled");
            relay.release();
        });
        assert!(exit.success());
    });
    assert_new(&answer, "submitted");
    assert_eq!(Ledger::of(&world).statuses().await, ["submitted"]);
}

async fn cancelling_does_not_abandon_the_post(mut world: World) {
    let relay = Relay::holding_orders(&mut world, 1).await;
    let gateway = world.gateway().await;
    let id = begin_order(&world, &gateway).await;
    gateway.stdio().notify("notifications/cancelled", json!({"requestId": id})).await;
    assert_eq!(on_order(&gateway).await, 8);
    relay.release();
    let again = gateway.order_butter("47", 8).await.ok();
    assert_eq!(
        (json!([again["order_id"], again["duplicate"]]), posts(&world)),
        (json!(["R-1042", true]), 1)
    );
}

async fn after_kill_9_the_order_is_unconfirmed_and_is_not_sent_again(mut world: World) {
    let _relay = Relay::holding_orders(&mut world, 1).await;
    let doomed = world.gateway().await;
    let ledger = Ledger::of(&world);
    begin_order(&world, &doomed).await;
    doomed.stdio().kill().await;
    assert_eq!(ledger.texts("SELECT outcome FROM steps").await, ["unconfirmed"]);

    world.pass_minutes(5);
    let order = json!({"reference": references(&world)[0]});
    let gateway = world.gateway().await;
    assert_repeats(&gateway.order_butter("47", 8).await, &order, "unconfirmed");
    buyer(&world, &["resolve", reference(&order), "--placed", "R-1042"]).await.ok();
    assert_repeats(&gateway.order_butter("47", 8).await, &order, "submitted");
    assert_eq!(posts(&world), 1);
}

async fn a_repeat_waits_for_the_outcome_and_resolve_is_refused(mut world: World) {
    let relay = Relay::holding_orders(&mut world, 1).await;
    let sender = world.gateway().await;
    let other = world.gateway().await;
    let ledger = Ledger::of(&world);
    begin_order(&world, &sender).await;
    let order = json!({"reference": references(&world)[0]});
    let (again, ()) = tokio::join!(other.call(CREATE, keyed(butter(47, 8), "again")), async {
        // The key shows that the repeat has found the order in flight.
        while ledger.rows("SELECT name FROM idempotency_keys").await.is_empty() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        assert_says(
            buyer(&world, &["resolve", reference(&order), "--not-placed"]).await.err(),
            "on its way",
        );
        relay.release();
    });
    assert_repeats(&again, &order, "submitted");
}

/// The sender stalls past its deadline, a buyer finds nothing in StoreLink, and then `the_reply`
/// comes.
async fn order_resolved_too_soon(mut world: World, the_reply: fn(&Relay)) -> Value {
    let relay = Relay::holding_orders(&mut world, 1).await;
    let gateway = world.gateway().await;
    let (answer, ()) = tokio::join!(gateway.order_butter("47", 8), async {
        placed(&world).await;
        world.pass_minutes(5);
        buyer(&world, &["resolve", &references(&world)[0], "--not-placed"]).await.ok();
        the_reply(&relay);
    });
    each(&status(&gateway, &answer.ok()).await["history"], "status")
}

async fn a_late_yes_overrules_not_placed(world: World) {
    let history = order_resolved_too_soon(world, Relay::release).await;
    assert_eq!(history, json!(["unconfirmed", "failed", "submitted"]));
}

async fn a_late_lost_reply_reopens_not_placed(world: World) {
    let history = order_resolved_too_soon(world, |relay| relay.set_down(true)).await;
    assert_eq!(history, json!(["unconfirmed", "failed", "unconfirmed"]));
}
