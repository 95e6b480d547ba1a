//! What a read costs StoreLink, and how it rides out a fault.

use std::time::{Duration, SystemTime};

use futures::future::join_all;
use serde_json::json;
use storelink_mock::{BUTTER, Match, Stub};

use super::{FOR_EVER, SCAN, assert_says};
use crate::{
    on_both_transports,
    support::{World, eventually},
};

on_both_transports!(
    inventory_and_sales_are_asked_for_together,
    names_and_terms_are_cached_and_stock_never_is,
    a_passing_fault_is_retried,
    a_rejected_read_is_not_retried,
    a_pause_longer_than_the_call_is_passed_on,
);

async fn inventory_and_sales_are_asked_for_together(mut world: World) {
    world.set("STORELINK_TIMEOUT_MS", 600_000).mock.set_latency(FOR_EVER);
    let gateway = world.gateway().await;
    let both = || world.mock.count(Match::inventory()) == 1 && world.mock.count(Match::pos()) == 1;
    tokio::select! {
        answer = gateway.check_butter("47") => panic!("nothing was answered yet: {answer:?}"),
        () = eventually("both requests wait at once", both) => {}
    }
}

async fn names_and_terms_are_cached_and_stock_never_is(world: World) {
    let gateway = world.gateway().await;
    world.mock.set_latency(Duration::from_millis(50));
    for answer in join_all((0..10).map(|_| gateway.check_butter("47"))).await {
        assert_eq!(answer.ok()["on_hand"], 2);
    }
    world.mock.set_on_hand("47", BUTTER, 30);
    assert_eq!(gateway.check_butter("47").await.ok()["on_hand"], 30);
    for path in ["/v1/stores/47", "/v1/skus/*", "/v1/suppliers/*"] {
        world.mock.assert_count(Match::get(path), 1);
    }
    world.mock.assert_count(Match::inventory(), 11);
    world.mock.assert_count(Match::pos(), 11);
}

async fn a_passing_fault_is_retried(world: World) {
    let fault = || Stub::on(Match::inventory()).times(1);
    for stub in [fault().status(503), fault().drop_connection(), fault().status(408)] {
        world.mock.stub(stub);
    }
    assert_eq!(world.gateway().await.check_butter("47").await.ok()["on_hand"], 2);
    let tries = world.mock.requests(Match::inventory());
    assert_eq!(tries.len(), 4);
    assert!(
        tries
            .windows(2)
            .all(|pair| pair[1].arrived_at >= pair[0].arrived_at + Duration::from_millis(40))
    );
}

async fn a_rejected_read_is_not_retried(world: World) {
    world.mock.stub(Stub::on(Match::inventory()).status(400).header("Retry-After", "3600"));
    world.gateway().await.check_butter("47").await.err("storelink_rejected");
    world.mock.assert_count(Match::inventory(), 1);
}

#[tokio::test]
async fn retry_after_is_waited_out_as_seconds_or_as_a_date() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let date = SystemTime::now() + Duration::from_secs(2);
    world.mock.stub(Stub::on(Match::inventory()).status(429).header("Retry-After", "1").times(1));
    world.mock.stub(
        Stub::on(Match::pos())
            .status(503)
            .header("Retry-After", httpdate::fmt_http_date(date))
            .times(1),
    );
    assert_eq!(gateway.check_butter("47").await.ok()["demand_gap"], 8);
    let inventory = world.mock.requests(Match::inventory());
    let pos = world.mock.requests(Match::pos());
    assert!(inventory[1].arrived_at >= inventory[0].arrived_at + Duration::from_secs(1));
    assert!(pos[1].arrived_at >= jiff::Timestamp::try_from(date - Duration::from_secs(1)).unwrap());
}

async fn a_pause_longer_than_the_call_is_passed_on(world: World) {
    world.mock.stub(Stub::on(Match::inventory()).status(429).header("Retry-After", "3600"));
    assert_says(
        world.gateway().await.check_butter("47").await.err("storelink_busy"),
        "3600 seconds",
    );
    world.mock.assert_count(Match::inventory(), 1);
}

#[tokio::test]
async fn the_calls_deadline_cuts_an_attempt_short() {
    let mut world = World::new().await;
    world.set("STORELINK_TIMEOUT_MS", 600_000).set("STORELINK_CALL_TIMEOUT_MS", 1500);
    world.mock.stub(Stub::on(Match::inventory()).delay(FOR_EVER));
    world.gateway().await.check_butter("47").await.err("storelink_timeout");
    assert!(world.mock.count(Match::inventory()) <= 2);
}

#[tokio::test]
async fn every_kind_of_request_shares_one_cap() {
    let mut world = World::new().await;
    world.set("STORELINK_MAX_CONCURRENCY", 4).mock.set_latency(Duration::from_millis(40));
    let gateway = world.gateway().await;
    let stores = ["1", "2", "3", "4", "5", "6"];
    let (checks, orders, scan) = tokio::join!(
        join_all(stores.map(|store| gateway.check_butter(store))),
        join_all(stores.map(|store| gateway.order_butter(store, 6))),
        gateway.call(SCAN, json!({"skus": [BUTTER], "region": "Liberecký"})),
    );
    assert!(checks.iter().chain(&orders).chain([&scan]).all(|answer| answer.ok().is_object()));
    assert_eq!(world.mock.peak_in_flight(), 4);
}
