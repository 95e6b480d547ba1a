//! What each answer to the POST makes of the order.

use std::time::Duration;

use storelink_mock::Rotation;

use super::*;
use crate::{on_both_databases, support::eventually};

on_both_databases!(
    an_ambiguous_reply_is_unconfirmed_and_never_sent_again,
    a_refusal_is_failed_and_can_be_ordered_again,
    a_post_that_was_certainly_not_processed_is_sent_again,
);

async fn an_ambiguous_reply_is_unconfirmed_and_never_sent_again(world: World) {
    let faults: [fn(Stub) -> Stub; 9] = [
        |stub| stub.status(500),
        |stub| stub.status(503).header("Retry-After", "0"),
        |stub| stub.accept_then_status(504),
        |stub| stub.status(408),
        Stub::drop_connection,
        Stub::accept_then_drop,
        Stub::accept_then_garbage,
        |stub| stub.status(201).json(json!({"status": "submitted"})),
        |stub| stub.status(307).header("Location", "/v1/stores/9/replenishment"),
    ];
    let gateway = world.gateway().await;
    for (store, fault) in (1..).map(|store: u32| store.to_string()).zip(faults) {
        world.mock.stub(fault(post()).times(1));
        let first = assert_new(&gateway.order_butter(&store, 8).await, "unconfirmed");
        assert_says(world.last_step(), "may or may not have been placed");
        assert_repeats(&gateway.order_butter(&store, 8).await, &first, "unconfirmed");
        world.mock.assert_count(Match::place_order().store(store), 1);
    }
}

async fn a_refusal_is_failed_and_can_be_ordered_again(world: World) {
    let gateway = world.gateway().await;
    for (refusal, code) in [
        (post().status(400).times(1), "storelink_rejected"),
        (post().status(404).times(1), "not_found"),
        (post().status(422).times(1), "storelink_rejected"),
        (post().status(429).header("Retry-After", "60").times(1), "storelink_busy"),
    ] {
        world.mock.stub(refusal);
        assert_says(gateway.order_butter("47", 8).await.err(code), "was not placed");
        assert_says(world.last_step(), "could not be completed");
    }
    assert_new(&gateway.order_butter("47", 8).await, "submitted");
    assert_eq!(
        Ledger::of(&world).statuses().await,
        ["failed", "failed", "failed", "failed", "submitted"]
    );
    assert_eq!((on_order(&gateway).await, posts(&world)), (json!(8), 5));
}

async fn a_post_that_was_certainly_not_processed_is_sent_again(world: World) {
    let gateway = world.gateway().await;
    for code in [401, 403, 429] {
        world.mock.stub(post().status(code).times(1));
        assert_new(&gateway.order_butter(&(code - 400).to_string(), 8).await, "submitted");
    }
    assert_eq!((world.mock.orders().len(), posts(&world)), (3, 6));
}

#[tokio::test]
async fn a_key_that_rotates_as_the_post_arrives_goes_unnoticed() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    gateway.check_butter("47").await.ok();
    world.mock.rotate(Rotation::of("47").on_request(1).keys_file(world.keys_file())).unwrap();
    assert_new(&gateway.order_butter("47", 8).await, "submitted");
    assert_eq!((world.mock.orders().len(), world.mock.totals().by_status[&401]), (1, 1));
}

#[tokio::test]
async fn a_key_that_stays_refused_fails_the_order() {
    let world = World::new().await;
    world.mock.revoke_key("47");
    assert_says(world.gateway().await.order_butter("47", 8).await.err("key_refused"), "Korral IT");
    assert_eq!(Ledger::of(&world).statuses().await, ["failed"]);
    assert!((2..=4).contains(&posts(&world)));
}

#[tokio::test]
async fn an_ambiguous_reply_after_a_refusal_is_still_unconfirmed() {
    let world = World::new().await;
    world.mock.stub(post().status(429).times(1));
    lost_order(&world, &world.gateway().await).await;
    assert_eq!((world.mock.orders().len(), posts(&world)), (1, 2));
}

#[tokio::test]
async fn no_connection_fails_the_order() {
    // Bound, so that nobody else can take the port, and not listening.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let mut world = World::new().await;
    world.set("STORELINK_URL", format!("http://{}", closed.local_addr().unwrap()));
    assert_says(
        world.gateway().await.order_butter("47", 8).await.err("storelink_unavailable"),
        "not placed",
    );
    assert_eq!(Ledger::of(&world).statuses().await, ["failed"]);
}

#[tokio::test]
async fn a_timeout_is_unconfirmed() {
    let mut world = World::new().await;
    world
        .set("STORELINK_TIMEOUT_MS", 1500)
        .mock
        .stub(post().accept_then_delay(Duration::from_secs(600)));
    let order = assert_new(&world.gateway().await.order_butter("47", 8).await, "unconfirmed");
    assert_says(&order["warnings"], "did not answer in time");
    eventually("the one order exists", || world.mock.orders().len() == 1).await;
}

#[tokio::test]
async fn missing_stock_figures_do_not_stop_an_order() {
    let world = World::new().await;
    world.mock.stub(Stub::on(Match::inventory()).delay(Duration::from_secs(600)));
    world.mock.stub(Stub::on(Match::get("/v1/skus/*")).status(500));
    let order = assert_new(&world.gateway().await.order_butter("47", 8).await, "submitted");
    assert_says(&order["warnings"], "stock behind this order is unknown");
    assert_says(world.last_step(), "stock figures were not available");
}

#[tokio::test]
async fn another_quantity_in_storelinks_reply_is_pointed_out() {
    let world = World::new().await;
    world.mock.stub(
        post().status(201).json(json!({"order_id": 7, "status": "Confirmed", "quantity": 12})),
    );
    let order = assert_new(&world.gateway().await.order_butter("47", 8).await, "confirmed");
    assert_says(&order["warnings"], "12 units, not 8");
}
