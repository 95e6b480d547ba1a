//! Deliveries and invoices against orders, supplier claims, and transfers.

mod invoices;
mod matching;
mod recording;
mod transfers;

use serde_json::{Value, json};
use storelink_mock::BUTTER;

use crate::support::{Answer, Gateway, World};

/// Madeta supplies this too.
const CREAM: &str = "8840001";

async fn start(world: &mut World) -> Gateway {
    world.mock.set_sku(CREAM, json!({"name": "Cream", "supplier_id": "S-1"}));
    world.set("STORELINK_TOOLSETS", "stock,orders,deliveries").gateway().await
}

fn butter(quantity: u32) -> Value {
    json!([{"sku": BUTTER, "quantity": quantity}])
}

async fn verify(gateway: &Gateway, lines: Value) -> Value {
    gateway.call("verify_delivery", json!({"store_id": "47", "lines": lines})).await.ok()
}

async fn record(gateway: &Gateway, number: &str, lines: Value) -> Answer {
    gateway
        .call(
            "record_delivery",
            json!({"store_id": "47", "document_number": number, "lines": lines}),
        )
        .await
}

async fn order(gateway: &Gateway, sku: &str, quantity: u32) -> String {
    let order = json!({"store_id": "47", "sku": sku, "quantity": quantity});
    gateway.call("create_replenishment_order", order).await.ok()["order_id"]
        .as_str()
        .unwrap()
        .into()
}

/// Butter at store 47: `on_order` and `received_not_booked`.
async fn cover(gateway: &Gateway) -> Value {
    let stock = gateway.check_butter("47").await.ok();
    json!([stock["on_order"], stock["received_not_booked"]])
}

/// Each discrepancy's kind, expected and delivered.
fn found(answer: &Value) -> Value {
    let brief = |found: &Value| json!([found["kind"], found["expected"], found["delivered"]]);
    answer["discrepancies"].as_array().unwrap().iter().map(brief).collect()
}

#[track_caller]
fn assert_says(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "no {words:?} in {text}");
}
