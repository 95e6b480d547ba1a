//! Holds today's reading of a ledger to what the release printed for it.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{json, text};
use crate::support::World;

/// Sentences that are put together at each reading, and so may be reworded.
const WORDING: [&str; 3] = ["message", "description", "next_actions"];

/// Everything in `released` must be in `today`, which may have more fields but not more items.
#[track_caller]
pub fn assert_keeps(today: &Value, released: &Value, path: &str) {
    match (today, released) {
        (Value::Object(today), Value::Object(released)) => {
            for (name, released) in released {
                let today = today.get(name).unwrap_or_else(|| panic!("{path}.{name} is gone"));
                if !WORDING.contains(&name.as_str()) {
                    assert_keeps(today, released, &format!("{path}.{name}"));
                }
            }
        }
        (Value::Array(today), Value::Array(released)) => {
            assert_eq!(today.len(), released.len(), "{path} is now {today:#?}");
            for (index, (today, released)) in today.iter().zip(released).enumerate() {
                assert_keeps(today, released, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(today, released, "{path}"),
    }
}

/// Every order, step and claim, and the pause, against the files in `folder`.
pub async fn assert_reads_as_released(world: &World, folder: &str) {
    let listed = world.run(&["orders", "list", "--json"]).await;
    let pause = text(&format!("{folder}/pause.txt"));
    let (_, who_when_and_why) = pause.trim().split_once("by ").unwrap();
    assert!(listed.stderr.contains(who_when_and_why), "{listed:#?}");

    let mut today: Value = serde_json::from_str(&listed.ok()).unwrap();
    let mut released = json(&format!("{folder}/orders.json"));
    let pairs = today.as_array_mut().unwrap().iter_mut().zip(released.as_array_mut().unwrap());
    pairs.for_each(|(today, released)| allow_for_what_has_changed(today, released));
    assert_keeps(&today, &released, "orders");

    let tables = [
        ("claims.csv", ["claims", "list", "--all", "--csv"]),
        ("audit-2026-12-25.csv", ["audit", "--date", "2026-12-25", "--csv"]),
        ("audit-2026-12-26.csv", ["audit", "--date", "2026-12-26", "--csv"]),
    ];
    for (file, command) in tables {
        let today = rows(&world.run(&command).await.ok());
        assert_keeps(&today, &rows(&text(&format!("{folder}/{file}"))), file);
    }
}

fn allow_for_what_has_changed(today: &mut Value, released: &mut Value) {
    let created_at: Timestamp = released["created_at"].as_str().unwrap().parse().unwrap();
    let is_old = Timestamp::now() > created_at + SignedDuration::from_hours(24);
    match released["status"].as_str().unwrap() {
        // A held order expires by the clock alone, and that ends its history.
        "pending_approval" if is_old => {
            released["status"] = "expired".into();
            let last = today["history"].as_array_mut().unwrap().pop().unwrap();
            assert_eq!(last["status"], "expired");
        }
        // The release took these for open orders.
        "canceled" | "rejected" if today["status"] == "cancelled" => {
            released["status"] = "cancelled".into();
        }
        _ => {}
    }
}

/// Each row as an object, by column name.
fn rows(csv: &str) -> Value {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let header = reader.headers().unwrap().clone();
    let row = |row: csv::StringRecord| Value::from_iter(header.iter().zip(&row));
    json!(Vec::from_iter(reader.records().map(|record| row(record.unwrap()))))
}
