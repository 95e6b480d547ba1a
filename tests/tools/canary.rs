//! A key goes to StoreLink and nowhere else, even when StoreLink sends it back.

use std::fs::{self, File};

use futures::future::join_all;
use serde_json::json;
use storelink_mock::{BUTTER, Match, Rotation, Stub};

use super::{CHECK, ORDER, SCAN, assert_says};
use crate::support::{Gateway, Stdio, World};

/// In every key here, and in nothing else. No escaping changes it.
const CANARY: &str = "Canary7Zq";

fn key(name: &str) -> String {
    format!("sk/{CANARY}{name}+9xW==")
}

#[tokio::test]
async fn no_key_is_written_anywhere_at_the_most_verbose_level() {
    let mut world = World::new().await;
    world.set("STORELINK_LOG", "trace");
    for (store, name) in [("47", "Previous"), ("102", "Neighbour")] {
        world.mock.rotate(Rotation::of(store).to(key(name)).keys_file(world.keys_file())).unwrap();
    }
    let mut command = world.command(&["serve"]);
    command.stderr(File::create(world.path("stderr")).unwrap());
    let gateway = Gateway::Stdio(Stdio::start(command, "2025-11-25").await);
    world.mock.rotate(Rotation::of("47").to(key("Current")).keys_file(world.keys_file())).unwrap();
    let mut output = vec![gateway.check_butter("47").await.0];

    let keys = ["Current", "Previous", "Neighbour"].map(key).join(" ");
    let data = json!({
        "store_id": "47", "name": keys, "city": keys, "region": keys, "category": keys, "unit": keys,
        "supplier_id": key("Current"), "order_id": key("Neighbour"), "status": keys, "on_hand": 1,
        "transactions": [], "next_cursor": keys, "stores": [{"store_id": "47", "name": keys}],
    })
    .to_string();
    let escaped = data.replace('=', "\\u003d").replace('+', "\\u002B");
    let replies = [
        (200, data),
        (200, escaped.clone()),
        (200, format!("<p>{keys}</p>")),
        (302, format!("{}{keys}", " .".repeat(140))),
        (400, escaped),
        (422, keys.replace('/', "%2f").replace('+', "&#43;")),
        (500, keys.clone()),
    ];
    for (round, (status, body)) in replies.into_iter().enumerate() {
        world.mock.clear_stubs();
        world.mock.stub(Stub::on(Match::any()).status(status).header("Location", &keys).body(body));
        let sku = format!("884000{round}");
        let calls = [
            ("list_stores", json!({})),
            ("get_sku_report", json!({"sku": sku})),
            (CHECK, json!({"store_id": "47", "sku": sku})),
            (SCAN, json!({"store_ids": ["47"], "skus": [BUTTER]})),
            (ORDER, json!({"store_id": "47", "sku": sku, "quantity": 1})),
            ("get_replenishment_order_status", json!({"store_id": "47", "order_id": "R-7"})),
        ];
        let answers = join_all(calls.map(|(tool, arguments)| gateway.call(tool, arguments))).await;
        output.extend(answers.into_iter().map(|answer| answer.0));
    }
    gateway.stdio().close().await;
    fs::write(world.path("stdout"), json!([output, gateway.stdio().unclaimed()]).to_string())
        .unwrap();

    let read = |name: &str| {
        String::from_utf8_lossy(&fs::read(world.path(name)).unwrap_or_default()).into_owned()
    };
    for name in ["stdout", "stderr", "trace.jsonl", "audit.jsonl", "ledger.db", "ledger.db-wal"] {
        let text = read(name);
        assert_eq!(text.lines().find(|line| line.contains(CANARY)), None, "in {name}");
    }
    // The echoes did get this far, as fingerprints.
    for name in ["stdout", "trace.jsonl", "audit.jsonl"] {
        assert_says(read(name), "[key ");
    }
    assert_says(read("ledger.db") + &read("ledger.db-wal"), "[key ");
}
