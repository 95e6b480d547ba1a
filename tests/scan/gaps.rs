//! A shelf that was not checked is named, never passed off as safe.

use serde_json::json;
use storelink_mock::{BUTTER, Match, Stub};

use super::{scan, skus};
use crate::{
    on_both_transports,
    support::World,
    tools::{FOR_EVER, assert_says, column, fields, hold_keys_for},
};

on_both_transports!(
    a_scan_with_no_store_to_check_is_an_error,
    a_store_with_no_region_is_not_silently_left_out,
    a_product_without_details_is_pointed_out,
    a_scan_past_the_limit_is_refused_with_no_request,
);

#[tokio::test]
async fn every_store_that_was_not_checked_is_named_by_cause() {
    let world = World::new().await;
    hold_keys_for(&world, &["13", "14", "15", "16", "17", "18"]);
    world.mock.revoke_key("13");
    world.mock.set_carried("14", BUTTER, false);
    world.mock.stub(Stub::on(Match::inventory().store("15")).status(500));
    world.mock.stub(Stub::on(Match::pos().store("16")).body("<html>"));
    let answer =
        scan(&world.gateway().await, json!({"skus": [BUTTER], "region": "Liberecký"})).await;
    let found = answer.ok();
    let gaps = found["not_checked"]
        .as_array()
        .unwrap()
        .iter()
        .map(|gap| fields(gap, &["code", "store_ids", "positions"]));
    assert_eq!(
        json!(gaps.collect::<Vec<_>>()),
        json!([
            ["store_not_available", ["19", "20"], 2],
            ["key_refused", ["13"], 1],
            ["not_carried", ["14"], 1],
            ["storelink_unavailable", ["15"], 1],
            ["storelink_bad_reply", ["16"], 1],
        ])
    );
    assert_eq!(found["checked"], 2);
    assert_says(answer.text(), "not_checked: store_not_available, 2 shelves at stores 19,20.");
    assert_says(world.last_step(), "6 could not be checked.");
}

#[tokio::test]
async fn a_scan_in_which_every_shelf_fails_is_a_failed_step() {
    let world = World::new().await;
    world.mock.stub(Stub::on(Match::inventory().store("1")).status(400));
    world.mock.stub(Stub::on(Match::inventory().store("2")).status(400));
    let gateway = world.gateway().await;
    for stores in [[1, 47], [1, 2]] {
        scan(&gateway, json!({"skus": [BUTTER], "store_ids": stores})).await.ok();
    }
    assert_eq!(column(&json!(world.audit()), "outcome"), json!(["ok", "failed"]));
    assert_says(world.last_step(), "at 2 stores. 2 could not be checked. StoreLink");
}

#[tokio::test]
async fn a_store_that_hangs_does_not_fail_the_scan() {
    let mut world = World::new().await;
    world
        .set("STORELINK_TIMEOUT_MS", 1500)
        .mock
        .stub(Stub::on(Match::inventory().store("1")).delay(FOR_EVER));
    let found = scan(&world.gateway().await, json!({"skus": [BUTTER], "store_ids": [1, 47, 102]}))
        .await
        .ok();
    assert_eq!((&found["checked"], found.get("next_cursor")), (&json!(2), None));
    assert_eq!(
        fields(&found["not_checked"][0], &["code", "store_ids"]),
        json!(["storelink_timeout", ["1"]])
    );
}

#[tokio::test]
async fn a_refused_key_is_not_tried_again_for_every_product() {
    let mut world = World::new().await;
    world.set("STORELINK_MAX_CONCURRENCY", 2).mock.revoke_key("47");
    let found =
        scan(&world.gateway().await, json!({"skus": skus(200), "store_ids": [47]})).await.ok();
    assert_eq!(
        fields(&found["not_checked"][0], &["code", "positions"]),
        json!(["key_refused", 200])
    );
    assert!(world.mock.count(Match::inventory()) < 50);
}

async fn a_scan_with_no_store_to_check_is_an_error(world: World) {
    hold_keys_for(&world, &["47"]);
    let gateway = world.gateway().await;
    let elsewhere = scan(&gateway, json!({"skus": [BUTTER], "region": "Liberecký"})).await;
    assert_says(elsewhere.err("store_not_available"), "Store 13");
    hold_keys_for(&world, &[]);
    assert_says(
        scan(&gateway, json!({"skus": [BUTTER]})).await.err("store_not_available"),
        "Korral IT",
    );
}

async fn a_store_with_no_region_is_not_silently_left_out(world: World) {
    world.mock.set_store("13", json!({"region": null}));
    let found =
        scan(&world.gateway().await, json!({"skus": [BUTTER], "region": "Liberecký"})).await.ok();
    assert_eq!(found["checked"], 7);
    assert_says(&found["warnings"], "they were left out: 13.");
}

async fn a_product_without_details_is_pointed_out(world: World) {
    let gateway = world.gateway().await;
    let mistyped = scan(&gateway, json!({"skus": ["884729"], "store_ids": [47]})).await.ok();
    assert_says(&mistyped["warnings"], "StoreLink has no product with the SKU 884729.");
    world.mock.stub(Stub::on(Match::get("/v1/suppliers/*")).status(400));
    let found = scan(&gateway, json!({"skus": [BUTTER], "store_ids": [47]})).await.ok();
    assert_eq!(column(&found["at_risk"], "suggested_quantity"), json!([null]));
    assert_says(&found["warnings"], "No quantity can be suggested for 1 product");
}

async fn a_scan_past_the_limit_is_refused_with_no_request(world: World) {
    let text =
        scan(&world.gateway().await, json!({"skus": skus(1389)})).await.err("scan_too_large");
    assert_says(&text, "1389 products at 180 stores");
    assert_says(&text, "Narrow it");
    world.mock.assert_count(Match::any(), 0);
}
