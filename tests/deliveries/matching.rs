use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use storelink_mock::{BUTTER, Match, Stub};

use super::{CREAM, assert_says, butter, cover, found, order, record, start, verify};
use crate::support::World;

#[tokio::test]
async fn units_over_the_order_are_claimed_and_count_towards_nothing() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    let id = order(&gateway, BUTTER, 10).await;
    let lines = json!([{"sku": BUTTER, "quantity": 12, "order_id": id.to_lowercase()}, {"sku": CREAM, "quantity": 3}]);
    let recorded = record(&gateway, "DN-1", lines).await.ok();
    assert_eq!(found(&recorded), json!([["over", 10, 12], ["not_ordered", 0, 3]]));
    assert_says(&recorded["warnings"], "count towards no order");
    assert_says(world.last_step(), "Opened 2 claims");
    assert_eq!(cover(&gateway).await, json!([0, 10]));
}

#[tokio::test]
async fn a_document_with_an_ambiguous_line_is_refused_whole_and_can_be_corrected() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    order(&gateway, BUTTER, 10).await;
    let cream = order(&gateway, CREAM, 4).await;
    let lines = |id: &str| json!([{"sku": BUTTER, "quantity": 10}, {"sku": CREAM, "quantity": 4, "order_id": id}]);
    assert_eq!(verify(&gateway, lines("R-9")).await["ambiguous"][0]["cause"], "unknown_order");
    let refusal = record(&gateway, "DN-1", lines("R-9")).await.err("invalid_arguments");
    assert_says(refusal, &format!("4 of SKU {CREAM} ({cream} awaits 4)"));
    assert_eq!(cover(&gateway).await, json!([10, 0]));
    assert_eq!(found(&record(&gateway, "DN-1", lines(&cream)).await.ok()), json!([]));
}

#[tokio::test]
async fn an_order_that_storelink_calls_delivered_still_matches_and_is_not_counted_again() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    let id = order(&gateway, BUTTER, 10).await;
    world.mock.set_order_status(&id, "delivered").unwrap();
    let status = gateway.call("get_replenishment_order_status", json!({"order_id": id})).await.ok();
    assert_eq!(status["status"], "delivered");
    let recorded = record(&gateway, "DN-1", butter(7)).await.ok();
    assert_eq!(
        (&recorded["matches"][0]["order_id"], found(&recorded)),
        (&json!(id), json!([["short", 10, 7]]))
    );
    assert_eq!(cover(&gateway).await, json!([0, 0]));
}

#[tokio::test]
async fn an_order_is_missing_only_while_it_is_due_and_storelink_still_awaits_it() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    order(&gateway, BUTTER, 10).await;
    let cream = order(&gateway, CREAM, 4).await;
    assert_eq!(found(&verify(&gateway, butter(10)).await), json!([]));

    world
        .mock
        .set_expected_delivery(&cream, Timestamp::now() - SignedDuration::from_hours(1))
        .unwrap();
    gateway.call("get_replenishment_order_status", json!({"order_id": cream})).await.ok();
    assert_eq!(found(&record(&gateway, "DN-1", butter(5)).await.ok())[1], json!(["missing", 4, 0]));
    assert_says(world.last_step(), "Opened 2 claims");
    assert_eq!(
        found(&record(&gateway, "DN-2", butter(2)).await.ok()),
        json!([["short", 5, 2], ["missing", 4, 0]])
    );
    assert!(!world.last_step().contains("claim"), "the same units were claimed twice");

    world.mock.set_order_status(&cream, "delivered").unwrap();
    assert_eq!(found(&verify(&gateway, butter(3)).await), json!([]));
}

#[tokio::test]
async fn the_goods_of_an_unconfirmed_order_are_received_and_the_buyer_is_asked_to_resolve_it() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    world.mock.stub(Stub::on(Match::place_order()).accept_then_drop());
    let lost = gateway.order_butter("47", 10).await.ok();
    assert_eq!(lost["status"], "unconfirmed");
    let recorded = record(&gateway, "DN-1", butter(10)).await.ok();
    assert_eq!(
        (&recorded["matches"][0]["reference"], found(&recorded)),
        (&lost["reference"], json!([]))
    );
    assert_says(&recorded["warnings"], "resolve it");
    assert_eq!(cover(&gateway).await, json!([0, 10]));
    let digest = world.run(&["audit"]).await.ok();
    assert_says(
        Vec::from_iter(digest.split_whitespace()).join(" "),
        "A delivery of 10 is recorded for it",
    );
}

#[tokio::test]
async fn an_order_id_that_was_given_out_again_does_not_cancel_our_order() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    let id = order(&gateway, BUTTER, 10).await;
    let another = json!({"order_id": id, "sku": CREAM, "status": "cancelled"});
    world.mock.stub(Stub::on(Match::order_status()).json(another));
    let recorded =
        record(&gateway, "DN-1", json!([{"sku": BUTTER, "quantity": 10, "order_id": id}]))
            .await
            .ok();
    assert_says(&recorded["warnings"], "as last heard");
    assert_eq!(cover(&gateway).await, json!([0, 10]));
    assert_eq!(gateway.order_butter("47", 10).await.ok()["duplicate"], true);
}

#[tokio::test]
async fn a_cancelled_order_takes_only_lines_that_name_it() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    let id = order(&gateway, BUTTER, 10).await;
    world.mock.set_order_status(&id, "cancelled").unwrap();
    assert_eq!(found(&verify(&gateway, butter(10)).await), json!([["not_ordered", 0, 10]]));
    let named = verify(&gateway, json!([{"sku": BUTTER, "quantity": 10, "order_id": id}])).await;
    assert_eq!(named["matches"][0]["order_open"], false);
    assert_says(&named["warnings"], "was cancelled");
}

#[tokio::test]
async fn a_delivery_is_recorded_while_storelink_is_down() {
    let mut world = World::new().await;
    order(&start(&mut world).await, BUTTER, 10).await;
    world.mock.stub(Stub::on(Match::any()).status(500));
    let recorded = record(&start(&mut world).await, "DN-1", butter(6)).await.ok();
    assert_eq!(found(&recorded), json!([["short", 10, 6]]));
    assert_says(&recorded["warnings"], "as last heard");
}
