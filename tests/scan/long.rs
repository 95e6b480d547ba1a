//! A scan that takes a while: progress, cancellation, cursors, and other calls meanwhile.

use std::{collections::BTreeSet, time::Duration};

use serde_json::{Value, json};
use storelink_mock::{BUTTER, Match, Stub};

use super::{scan, skus};
use crate::{
    support::{World, eventually},
    tools::{FOR_EVER, SCAN, assert_says, events, fields},
};

async fn patient_world() -> World {
    let mut world = World::new().await;
    world.set("STORELINK_TIMEOUT_MS", 600_000).set("STORELINK_SCAN_TIMEOUT_MS", 600_000);
    world
}

#[tokio::test]
async fn a_scan_reports_progress_and_stops_when_cancelled() {
    let mut world = patient_world().await;
    world.set("STORELINK_MAX_CONCURRENCY", 16).mock.stub(Stub::on(Match::inventory()).times(3));
    world.mock.stub(Stub::on(Match::inventory()).delay(FOR_EVER));
    let gateway = world.gateway().await;
    let call =
        json!({"name": SCAN, "arguments": {"skus": [BUTTER]}, "_meta": {"progressToken": "p"}});
    let (id, _answer) = gateway.stdio().begin("tools/call", call).await;
    eventually("progress", || !gateway.stdio().unclaimed().is_empty()).await;
    let progress: Value = serde_json::from_str(&gateway.stdio().unclaimed()[0]).unwrap();
    assert_eq!(fields(&progress["params"], &["progressToken", "total"]), json!(["p", 180.0]));
    assert!((1.0..=3.0).contains(&progress["params"]["progress"].as_f64().unwrap()));

    gateway.stdio().notify("notifications/cancelled", json!({"requestId": id})).await;
    eventually("the scan's step", || !world.audit().is_empty()).await;
    assert_eq!(events(&world, "call_failed")[0]["code"], "cancelled");
    // Its turns at StoreLink are free again.
    world.mock.clear_stubs();
    assert_eq!(
        scan(&gateway, json!({"skus": [BUTTER], "store_ids": [179]})).await.ok()["checked"],
        1
    );
    world.mock.assert_count(Match::inventory().store("180"), 0);
}

#[tokio::test]
async fn cursors_cover_every_shelf_exactly_once() {
    let mut world = World::new().await;
    world.set("STORELINK_SCAN_TIMEOUT_MS", 300).set("STORELINK_MAX_CONCURRENCY", 4);
    world.mock.stub(
        Stub::on(Match::inventory()).json(json!({"on_hand": 0})).delay(Duration::from_millis(40)),
    );
    world.mock.stub(Stub::on(Match::pos()).json(json!({"transactions": []})));
    let gateway = world.gateway().await;
    let mut arguments = json!({"skus": skus(3), "store_ids": Vec::from_iter(1..=30), "limit": 200});
    let mut seen = BTreeSet::new();
    let mut unchecked = 0;
    let mut calls = 0;
    loop {
        let answer = scan(&gateway, arguments.clone()).await;
        let found = answer.ok();
        for line in found["at_risk"].as_array().unwrap() {
            assert!(seen.insert(fields(line, &["store_id", "sku"]).to_string()), "twice: {line}");
        }
        // On a busy machine, a call may run out of time before its first shelf.
        unchecked += found["not_checked"][0]["positions"].as_u64().unwrap_or(0) as usize;
        calls += 1;
        let Some(cursor) = found["next_cursor"].as_str() else { break };
        assert_says(answer.text(), cursor);
        let other = scan(&gateway, json!({"skus": [BUTTER], "cursor": cursor})).await;
        assert_says(other.err("invalid_arguments"), "not from this scan");
        arguments["cursor"] = cursor.into();
    }
    assert_eq!(seen.len() + unchecked, 90);
    assert!(calls >= 3 && !seen.is_empty());
}

#[tokio::test]
async fn a_cursor_moves_on_even_when_nothing_answers() {
    let mut world = patient_world().await;
    world
        .set("STORELINK_SCAN_TIMEOUT_MS", 100)
        .set("STORELINK_MAX_CONCURRENCY", 1)
        .mock
        .set_latency(FOR_EVER);
    let gateway = world.gateway().await;
    let mut arguments = json!({"skus": [BUTTER], "store_ids": [1, 2, 3, 4]});
    for stores in [json!(["1", "2", "3"]), json!(["4"])] {
        let found = scan(&gateway, arguments.clone()).await.ok();
        assert_eq!(
            fields(&found["not_checked"][0], &["code", "store_ids"]),
            json!(["storelink_timeout", stores])
        );
        arguments["cursor"] = found["next_cursor"].clone();
    }
    assert_eq!(arguments["cursor"], Value::Null);
}

#[tokio::test]
async fn a_look_up_does_not_queue_behind_a_scan_of_many_stores_or_of_many_products() {
    for arguments in [json!({"skus": skus(2)}), json!({"skus": skus(200), "store_ids": [1]})] {
        let world = patient_world().await;
        let gateway = world.gateway().await;
        gateway.check_butter("47").await.ok();
        world.mock.clear_journal();
        // Only the look-up's requests, and the list of stores, are ever answered.
        world.mock.stub(Stub::on(Match::any().query("sku", BUTTER)));
        world.mock.stub(Stub::on(Match::get("/v1/stores")));
        world.mock.stub(Stub::on(Match::any()).delay(FOR_EVER));
        let (_, mut scanned) = gateway
            .stdio()
            .begin("tools/call", json!({"name": SCAN, "arguments": arguments}))
            .await;
        eventually("the scan fills its share of the cap", || world.mock.count(Match::any()) > 30)
            .await;
        assert_eq!(gateway.check_butter("47").await.ok()["demand_gap"], 8);
        assert!(scanned.try_recv().is_err());
    }
}
