use futures::future::join_all;
use serde_json::json;
use storelink_mock::{BUTTER, Match};

use super::{assert_says, butter, cover, found, order, record, start, verify};
use crate::{on_both_databases, support::World};

on_both_databases!(
    one_document_recorded_by_two_instances_at_once_counts_once,
    two_documents_at_once_never_fill_an_order_twice,
    a_shortfall_is_on_order_until_a_buyer_writes_it_off,
    a_document_typed_another_way_is_a_duplicate_and_other_lines_are_a_conflict,
);

async fn one_document_recorded_by_two_instances_at_once_counts_once(mut world: World) {
    let gateways = [start(&mut world).await, start(&mut world).await];
    order(&gateways[0], BUTTER, 20).await;
    let answers = join_all((0..8).map(|n| record(&gateways[n % 2], "DN-1", butter(6)))).await;
    assert_eq!(answers.iter().filter(|answer| answer.ok()["duplicate"] == false).count(), 1);
    assert!(answers.iter().all(|answer| found(&answer.ok()) == json!([["short", 20, 6]])));
    assert_eq!(cover(&gateways[1]).await, json!([14, 6]));
}

async fn two_documents_at_once_never_fill_an_order_twice(mut world: World) {
    let one = start(&mut world).await;
    let other = start(&mut world).await;
    order(&one, BUTTER, 10).await;
    let (first, second) =
        tokio::join!(record(&one, "DN-1", butter(6)), record(&other, "DN-2", butter(6)));
    let mut findings = [first, second].map(|answer| found(&answer.ok()).to_string());
    findings.sort();
    assert_eq!(findings, [r#"[["over",4,6]]"#, r#"[["short",10,6]]"#]);
    assert_eq!(cover(&one).await, json!([0, 10]));
}

async fn a_shortfall_is_on_order_until_a_buyer_writes_it_off(mut world: World) {
    let gateway = start(&mut world).await;
    order(&gateway, BUTTER, 20).await;
    record(&gateway, "DN-1", butter(12)).await.ok();
    world.run(&["claims", "close", "1"]).await.ok();
    assert_eq!(cover(&gateway).await, json!([8, 12]));
    record(&gateway, "DN-2", butter(3)).await.ok();
    world.run(&["claims", "close", "2", "--write-off"]).await.ok();
    assert_eq!(cover(&gateway).await, json!([0, 15]));
    assert_eq!(found(&record(&gateway, "DN-3", butter(5)).await.ok()), json!([]));
    assert_eq!(cover(&gateway).await, json!([0, 20]));
}

async fn a_document_typed_another_way_is_a_duplicate_and_other_lines_are_a_conflict(
    mut world: World,
) {
    let gateway = start(&mut world).await;
    order(&gateway, BUTTER, 10).await;
    let stray = json!({"sku": "8840002", "quantity": 1.5});
    let first =
        record(&gateway, "DN 2026/7", json!([{"sku": BUTTER, "quantity": 6}, stray])).await.ok();
    let split = json!([stray, {"sku": BUTTER, "quantity": "2"}, {"sku": 8847291, "quantity": 4.0}]);
    let again = record(&gateway, " dn2026 / 7", split).await.ok();
    assert_eq!(json!([first["duplicate"], again["duplicate"]]), json!([false, true]));
    for part in ["matches", "discrepancies", "warnings"] {
        assert_eq!(again[part], first[part]);
    }
    assert_says(record(&gateway, "DN 2026/7", butter(7)).await.err("conflict"), "with other lines");
    assert_eq!(cover(&gateway).await, json!([4, 6]));

    let elsewhere = json!({"store_id": "102", "document_number": "DN 2026/7", "lines": butter(7)});
    assert_eq!(gateway.call("record_delivery", elsewhere).await.ok()["duplicate"], false);
}

#[tokio::test]
async fn a_check_and_a_preview_store_nothing_but_their_steps() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    order(&gateway, BUTTER, 10).await;
    assert_says(&verify(&gateway, butter(6)).await["message"], "StoreLink's stock is not changed");
    let preview =
        json!({"store_id": 47, "document_number": "DN-1", "lines": butter(6), "preview": true});
    let preview = gateway.call("record_delivery", preview).await.ok();
    assert_eq!(
        (&preview["status"], found(&preview)),
        (&json!("preview"), json!([["short", 10, 6]]))
    );
    assert_eq!(world.audit().len(), 3);
    assert_eq!(cover(&gateway).await, json!([10, 0]));

    let recorded = record(&gateway, "DN-1", butter(10)).await.ok();
    assert_eq!(recorded["duplicate"], false);
    assert_says(&recorded["message"], "does not change StoreLink's stock");
    world.mock.assert_count(Match::place_order(), 1);
}

#[tokio::test]
async fn a_document_past_the_limits_is_refused_before_any_request() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    let lines = |count| json!(vec![json!({"sku": BUTTER, "quantity": 1}); count]);
    for (lines, words) in [
        (lines(501), "the limit is 500"),
        (lines(0), "`lines` is required"),
        (butter(2_000_000), "`lines[0].quantity`"),
        (json!([{"sku": BUTTER, "quantity": 1, "unit_price": -1}]), "`lines[0].unit_price`"),
    ] {
        assert_says(record(&gateway, "DN-1", lines).await.err("invalid_arguments"), words);
    }
    world.mock.assert_count(Match::any(), 0);
    let longest = (0..500).map(|n| json!({"sku": 8_841_000 + n, "quantity": 1})).collect();
    assert_eq!(
        found(&record(&gateway, "DN-1", longest).await.ok()),
        json!(vec![json!(["not_ordered", 0, 1]); 500])
    );
}

#[tokio::test]
async fn the_tools_are_off_by_default_and_a_read_only_gateway_only_checks() {
    let mut world = World::new().await;
    record(&world.gateway().await, "DN-1", butter(1)).await.err("tool_unavailable");
    let gateway = start(world.set("STORELINK_READ_ONLY", true)).await;
    record(&gateway, "DN-1", butter(1)).await.err("tool_unavailable");
    assert_eq!(found(&verify(&gateway, butter(1)).await), json!([["not_ordered", 0, 1]]));
}
