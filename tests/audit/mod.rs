//! The audit trail cannot be changed unseen.

mod heads;
mod sealing;
mod tampering;
mod writing;

use std::process::Stdio;

use serde_json::json;

use crate::support::{Gateway, Ledger, World};

const INTACT: i32 = 0;
const NOT_CHECKED: i32 = 1;
const OUTSIDE: i32 = 3;
const CHANGED: i32 = 4;

/// As the previous release writes a step, with no link.
const UNLINKED_STEP: &str = "INSERT INTO steps (at, trace_id, caller, action, outcome, text) \
    VALUES (1798313912164, 't', 'agent', 'list_stores', 'ok', 'Listed the stores.')";

/// Runs `audit verify`, which must exit with `code`. Returns both its outputs, as one line.
pub async fn verify(world: &World, args: &[&str], code: i32) -> String {
    let mut command = world.command(&["audit", "verify"]);
    let output = command.args(args).stdin(Stdio::null()).output().await.unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{said}");
    Vec::from_iter(said.split_whitespace()).join(" ")
}

/// As [`verify`], given the world's audit stream.
pub async fn verify_with_stream(world: &World, code: i32) -> String {
    verify(world, &["--stream", world.path("audit.jsonl").to_str().unwrap()], code).await
}

#[track_caller]
fn assert_says(said: &str, words: &str) {
    assert!(said.contains(words), "{words:?} is not in: {said}");
}

async fn assert_first_fault(world: &World, fault: &str) {
    assert_says(&verify(world, &[], CHANGED).await, &format!("trail was changed. {fault}"));
}

/// Steps 1 to 6, of which 3 is an order. They are one chain of seven links.
async fn six_steps(world: &World) -> Gateway {
    let gateway = world.gateway().await;
    for store in ["1", "2"] {
        gateway.check_butter(store).await.ok();
    }
    gateway.order_butter("47", 8).await.ok();
    for store in ["4", "5", "6"] {
        gateway.check_butter(store).await.ok();
    }
    gateway
}

async fn list_stores(gateway: &Gateway) {
    gateway.call("list_stores", json!({})).await.ok();
}

/// The steps and their links, to be put back after each change.
struct Backup(Ledger);

impl Backup {
    async fn of(world: &World) -> Self {
        let ledger = Ledger::of(world);
        let copy = "CREATE TABLE old_steps AS SELECT * FROM steps; \
            CREATE TABLE old_links AS SELECT * FROM step_links";
        ledger.rows(copy).await;
        Self(ledger)
    }

    async fn restore_and(&self, change: &str) {
        let restore = "DELETE FROM steps; INSERT INTO steps SELECT * FROM old_steps; \
            DELETE FROM step_links; INSERT INTO step_links SELECT * FROM old_links";
        self.0.rows(&format!("{restore}; {change}")).await;
    }
}
