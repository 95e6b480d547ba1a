//! Rotation is invisible, and a key that is missing or refused says what to ask of Korral IT.

use std::{fs, time::Duration};

use futures::future::join_all;
use serde_json::json;
use storelink_mock::{BUTTER, Match, MockStoreLink, Rotation, Stub};

use super::{SCAN, assert_says, events, fields, hold_keys_for};
use crate::{on_both_transports, support::World};

on_both_transports!(
    a_rotation_in_flight_is_invisible,
    the_file_may_change_long_before_storelink,
    a_store_without_a_key_is_refused_before_any_request,
    a_key_added_to_the_file_works_on_the_next_call,
    a_half_written_file_leaves_the_last_good_keys_in_use,
    one_revoked_key_does_not_stop_product_look_ups,
    proxy_variables_are_ignored,
);

async fn a_rotation_in_flight_is_invisible(world: World) {
    let gateway = world.gateway().await;
    world.mock.rotate(Rotation::of("47").on_request(2).keys_file(world.keys_file())).unwrap();
    let stock = gateway.check_butter("47").await.ok();
    assert_eq!(fields(&stock, &["demand_gap", "product_name"]), json!([8, "Madeta butter 250g"]));
    assert!(!events(&world, "key_rotation").is_empty());
    assert!(!world.last_step().contains("key"));
}

#[tokio::test]
async fn the_file_may_be_two_seconds_behind_storelink_for_all_stores_at_once() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let rotation = Rotation::all().keys_file(world.keys_file()).file_delay(Duration::from_secs(2));
    world.mock.rotate(rotation).unwrap();
    let (stock, report, order, scan) = tokio::join!(
        gateway.check_butter("47"),
        gateway.call("get_sku_report", json!({"sku": "8840001"})),
        gateway.order_butter("102", 6),
        gateway.call(SCAN, json!({"skus": [BUTTER], "store_ids": [1, 2, 3, 4]})),
    );
    assert_eq!(fields(&stock.ok(), &["demand_gap", "store_name"]), json!([8, "Praha Vinohrady"]));
    assert!(report.ok()["supplier_name"].is_string());
    assert_eq!((order.ok()["status"].as_str(), world.mock.orders().len()), (Some("submitted"), 1));
    assert_eq!(fields(&scan.ok(), &["checked", "not_checked"]), json!([4, []]));
}

async fn the_file_may_change_long_before_storelink(world: World) {
    let gateway = world.gateway().await;
    let mut keys = world.mock.keys();
    keys.insert("47".into(), "next-weeks-key".into());
    fs::write(world.keys_file(), json!(keys).to_string()).unwrap();
    // Listing the stores reads the file.
    gateway.call("list_stores", json!({})).await.ok();
    gateway.check_butter("47").await.ok();
    assert!(world.mock.totals().by_status.contains_key(&401));

    world.mock.clear_journal();
    gateway.check_butter("47").await.ok();
    assert!(!world.mock.totals().by_status.contains_key(&401), "the key that works is remembered");

    world.mock.rotate(Rotation::of("47").to("next-weeks-key")).unwrap();
    gateway.check_butter("47").await.ok();
    assert_eq!(
        world.mock.requests(Match::inventory()).pop().unwrap().key.unwrap(),
        "next-weeks-key"
    );
}

#[tokio::test]
async fn a_refused_key_is_retried_at_most_three_times_and_then_explained() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    world.mock.stub(Stub::on(Match::inventory().store("102")).status(403));
    world.mock.rotate(Rotation::of("47").keys_file(world.keys_file())).unwrap();
    world.mock.revoke_key("47");
    for (store, answer) in ["47", "102"]
        .into_iter()
        .zip(join_all(["47", "102"].map(|id| gateway.check_butter(id))).await)
    {
        let text = answer.err("key_refused");
        assert_says(&text, &format!("The key for store {store} was refused"));
        assert_says(&text, "Ask Korral IT: \"Please check");
        let tries = world.mock.requests(Match::inventory().store(store));
        assert!((3..=4).contains(&tries.len()), "{tries:#?}");
        assert!(
            tries.last().unwrap().arrived_at >= tries[0].arrived_at + Duration::from_millis(2400)
        );
    }
}

#[tokio::test]
async fn a_hundred_calls_that_meet_one_rotation_share_its_reloads() {
    let mut world = World::new().await;
    world.set("STORELINK_LOG", "storelink=debug").set("STORELINK_MAX_CONCURRENCY", 256);
    let gateway = world.gateway().await;
    gateway.check_butter("47").await.ok();
    // All the calls are under way before the first hears of the change.
    world.mock.set_latency(Duration::from_millis(500));
    world.mock.rotate(Rotation::of("47").keys_file(world.keys_file())).unwrap();
    for answer in join_all((0..100).map(|_| gateway.check_butter("47"))).await {
        assert_eq!(answer.ok()["demand_gap"], 8);
    }
    let refusals = events(&world, "key_rotation").len();
    let reloads = events(&world, "keys_reloaded").len();
    assert!(reloads >= 1 && reloads * 10 <= refusals, "{reloads} reloads for {refusals} refusals");
}

async fn a_store_without_a_key_is_refused_before_any_request(world: World) {
    hold_keys_for(&world, &["102"]);
    let gateway = world.gateway().await;
    let report = gateway.call("get_sku_report", json!({"sku": BUTTER, "store_id": "47"})).await;
    for answer in [gateway.check_butter("47").await, gateway.order_butter("47", 8).await, report] {
        let text = answer.err("store_not_available");
        assert_says(&text, "Store 47 is not among the available stores");
        assert_says(&text, "write to Korral IT: \"Please provision a StoreLink key for store 47");
    }
    assert_says(world.last_step(), "Please provision");
    world.mock.assert_count(Match::any(), 0);
}

async fn a_key_added_to_the_file_works_on_the_next_call(world: World) {
    hold_keys_for(&world, &["102"]);
    let gateway = world.gateway().await;
    gateway.check_butter("47").await.err("store_not_available");
    hold_keys_for(&world, &["47", "102"]);
    gateway.check_butter("47").await.ok();
}

#[tokio::test]
async fn a_store_removed_from_the_file_loses_both_keys() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let previous = world.mock.key("47").unwrap();
    world.mock.rotate(Rotation::of("47").keys_file(world.keys_file())).unwrap();
    gateway.check_butter("47").await.ok();
    world.mock.accept_key("47", previous);
    hold_keys_for(&world, &["102"]);
    for _ in 0..240 {
        if gateway.check_butter("47").await.is_error() {
            break;
        }
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
    world.mock.clear_journal();
    gateway.check_butter("47").await.err("store_not_available");
    world.mock.assert_count(Match::any(), 0);
}

async fn a_half_written_file_leaves_the_last_good_keys_in_use(world: World) {
    let gateway = world.gateway().await;
    let whole = fs::read(world.keys_file()).unwrap();
    fs::write(world.keys_file(), &whole[..whole.len() / 2]).unwrap();
    assert_eq!(gateway.call("list_stores", json!({})).await.ok()["total"], 180);
    assert_says(
        &gateway.check_butter("102").await.ok()["warnings"],
        "the last good keys are in use",
    );
    assert_eq!(events(&world, "keys_unreadable")[0]["severity"], "WARNING");
    fs::write(world.keys_file(), whole).unwrap();
    assert_eq!(gateway.call("list_stores", json!({})).await.ok().get("warnings"), None);
}

async fn one_revoked_key_does_not_stop_product_look_ups(world: World) {
    world.mock.revoke_key("1");
    let gateway = world.gateway().await;
    for arguments in [json!({"sku": "8840001"}), json!({"sku": BUTTER, "store_id": "47"})] {
        assert!(gateway.call("get_sku_report", arguments).await.ok()["supplier_name"].is_string());
    }
    assert_eq!(world.mock.totals().by_status[&401], 1);
}

async fn proxy_variables_are_ignored(mut world: World) {
    let proxy = MockStoreLink::start().await.unwrap();
    for variable in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "all_proxy"] {
        world.set(variable, proxy.url());
    }
    let gateway = world.gateway().await;
    gateway.check_butter("47").await.ok();
    gateway.order_butter("47", 8).await.ok();
    proxy.assert_count(Match::any(), 0);
}
