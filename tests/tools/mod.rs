//! The read tools, and the rules that hold for every tool.

mod arguments;
mod canary;
mod catalog;
mod definitions;
mod history;
mod keys;
mod long_answers;
mod outage;
mod protocol;
mod quantities;
mod reads;
mod reason;
mod reference;
mod replies;
mod traces;

use std::{fs, time::Duration};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Answer, Gateway, World};

pub const CHECK: &str = "get_store_inventory_and_sales";
pub const ORDER: &str = "create_replenishment_order";
pub const SCAN: &str = "find_stockout_risks";
/// A delay that outlasts any test.
pub const FOR_EVER: Duration = Duration::from_secs(600);

pub async fn check(gateway: &Gateway, store: &str, sku: &str) -> Answer {
    gateway.call(CHECK, json!({"store_id": store, "sku": sku})).await
}

pub fn minutes_ago(minutes: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_mins(minutes)
}

/// A shelf that sells one an hour, day and night, so that no figure depends on the time of day.
pub fn steady_shelf(world: &World, store: &str, sku: &str, on_hand: impl Into<Value>) {
    world.mock.set_sales(store, sku, (0..28 * 24).map(|hour| (minutes_ago(hour * 60 + 30), 1)));
    world.mock.set_on_hand(store, sku, on_hand);
}

/// Writes a key file with these stores alone.
pub fn hold_keys_for(world: &World, stores: &[&str]) {
    let mut keys = world.mock.keys();
    keys.retain(|store, _| stores.contains(&store.as_str()));
    fs::write(world.keys_file(), json!(keys).to_string()).unwrap();
}

/// The technical records of one kind.
pub fn events(world: &World, event: &str) -> Vec<Value> {
    world.trace().into_iter().filter(|record| record["event"] == event).collect()
}

/// One field of every item in a list.
#[track_caller]
pub fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[track_caller]
pub fn assert_says(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "wanted {words:?} in: {text}");
}

/// Several fields of an object, as a list.
pub fn fields(object: &Value, names: &[&str]) -> Value {
    names.iter().map(|name| object[name].clone()).collect()
}
