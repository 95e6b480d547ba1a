use serde_json::{Value, json};
use storelink_mock::BUTTER;

use super::{CREAM, assert_says, butter, found, order, record, start, verify};
use crate::support::{Gateway, World};

async fn verify_as(gateway: &Gateway, kind: &str, lines: Value) -> Value {
    found(
        &gateway
            .call("verify_delivery", json!({"store_id": 47, "document_type": kind, "lines": lines}))
            .await
            .ok(),
    )
}

#[tokio::test]
async fn the_invoice_for_a_recorded_delivery_is_no_surplus() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    let id = order(&gateway, BUTTER, 10).await;
    record(&gateway, "DN-1", butter(10)).await.ok();
    for lines in [butter(10), json!([{"sku": BUTTER, "quantity": 10, "order_id": id}])] {
        let checked = verify(&gateway, lines).await;
        assert_eq!((&checked["matches"][0]["quantity"], found(&checked)), (&json!(10), json!([])));
        assert_says(&checked["warnings"], "read as its invoice");
    }
    assert_eq!(
        verify_as(&gateway, "delivery_note", butter(10)).await,
        json!([["not_ordered", 0, 10]])
    );
    assert_eq!(verify_as(&gateway, "Invoice", butter(12)).await, json!([["over", 10, 12]]));
}

#[tokio::test]
async fn an_invoice_for_more_than_arrived_shows_the_delivery_as_short() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    order(&gateway, BUTTER, 10).await;
    record(&gateway, "DN-1", butter(6)).await.ok();
    let in_full = verify(&gateway, butter(10)).await;
    assert_eq!(found(&in_full), json!([["short", 10, 6]]));
    assert_says(&in_full["discrepancies"], "Do not pay for the other 4");
    assert_eq!(found(&verify(&gateway, butter(6)).await), json!([]));
    assert_eq!(verify_as(&gateway, "invoice", butter(2)).await, json!([]));
    // Neither what arrived nor what was ordered: a second delivery, with one too many.
    assert_eq!(found(&verify(&gateway, butter(5)).await), json!([["over", 4, 5]]));
}

#[tokio::test]
async fn a_price_is_checked_against_the_unit_cost_or_said_to_be_unchecked() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    order(&gateway, BUTTER, 10).await;
    order(&gateway, CREAM, 4).await;
    let at = |price: f64| json!([{"sku": BUTTER, "quantity": 10, "unit_price": price}, {"sku": CREAM, "quantity": 4, "unit_price": 9}]);
    let unlisted = verify(&gateway, at(99.0)).await;
    assert_eq!(found(&unlisted), json!([]));
    assert_says(&unlisted["warnings"], "Prices were not checked for 2 products");

    let gateway = start(world.assortment(&format!("sku,unit_cost\n{BUTTER},50\n{CREAM},\n"))).await;
    assert_eq!(found(&verify(&gateway, at(50.1)).await), json!([]));
    let dear = verify(&gateway, at(59.9)).await;
    assert_eq!(found(&dear), json!([["price", 10, 10]]));
    assert_says(&dear["discrepancies"], "a credit of 9.9 a unit");
    assert_says(&dear["warnings"], &format!("Prices were not checked for 1 product ({CREAM})"));
}
