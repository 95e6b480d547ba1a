//! `find_stockout_risks`: many shelves in one call.

mod agreement;
mod flags;
mod gaps;
mod long;
mod ranking;
mod rounds;

use serde_json::{Value, json};

use crate::{
    support::{Answer, Gateway, World},
    tools::{ORDER, SCAN, minutes_ago},
};

async fn scan(gateway: &Gateway, arguments: Value) -> Answer {
    gateway.call(SCAN, arguments).await
}

/// Every page of a scan with `list_all`.
async fn scan_all(gateway: &Gateway, mut arguments: Value) -> Vec<Value> {
    arguments["list_all"] = true.into();
    let mut pages = Vec::new();
    loop {
        let page = scan(gateway, arguments.clone()).await.ok();
        arguments["cursor"] = page["next_cursor"].clone();
        pages.push(page);
        if arguments["cursor"].is_null() {
            return pages;
        }
    }
}

/// Both lists of an answer.
fn lines(found: &Value) -> Vec<&Value> {
    ["at_risk", "top_ups"].iter().flat_map(|list| found[list].as_array().unwrap()).collect()
}

fn has_flag(line: &Value, flag: &str) -> bool {
    line["flags"].as_array().unwrap().contains(&flag.into())
}

/// SKUs of the mock's own.
fn skus(count: usize) -> Vec<String> {
    (8_841_000..).take(count).map(|sku: u32| sku.to_string()).collect()
}

/// Gives a shelf four weeks with a sale of `units` every so many `minutes`, but for none in the
/// last `quiet_hours`.
fn sell_every(world: &World, store: &str, sku: &str, minutes: i64, units: u32, quiet_hours: i64) {
    let ages = (30 + quiet_hours * 60..28 * 24 * 60).step_by(minutes as usize);
    world.mock.set_sales(store, sku, ages.map(|age| (minutes_ago(age), units)));
}

async fn order(gateway: &Gateway, store: &str, sku: &str, quantity: u32) -> Value {
    gateway.call(ORDER, json!({"store_id": store, "sku": sku, "quantity": quantity})).await.ok()
}

/// Has the gateway ask StoreLink about an order now.
async fn refresh(gateway: &Gateway, order_id: &str) {
    gateway.call("get_replenishment_order_status", json!({"order_id": order_id})).await.ok();
}

async fn decline(world: &World, order: &Value) {
    let reference = order["reference"].as_str().unwrap();
    world.run(&["orders", "decline", reference, "--as", "dairy-buyer"]).await.ok();
}
