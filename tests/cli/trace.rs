use std::{fs, process::Stdio};

use serde_json::{Value, json};
use storelink_mock::{BUTTER, Match, Rotation, Stub};
use tokio::io::AsyncWriteExt;

use super::assert_says;
use crate::support::World;

/// A call that rides out a rotation and then fails, after one that has nothing to do with it.
async fn failed_call() -> (World, String) {
    let world = World::new().await;
    let gateway = world.gateway().await;
    gateway.check_butter("102").await.ok();
    world.mock.rotate(Rotation::of("47").on_request(1).keys_file(world.keys_file())).unwrap();
    world.mock.stub(Stub::on(Match::inventory()).status(500).body("disk full \u{1b}[2J"));
    let id = gateway.check_butter("47").await.trace_id().to_owned();
    gateway.stdio().close().await;
    (world, id)
}

async fn piped(world: &World, args: &[&str], input: &[u8]) -> String {
    let mut child =
        world.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).await.unwrap();
    String::from_utf8(child.wait_with_output().await.unwrap().stdout).unwrap()
}

fn record(id: &str, span: &str, message: &str) -> String {
    let record = json!({"logger": "storelink_mcp.trace.technical", "time": "2026-01-01T00:00:00Z", "trace_id": id,
        "logging.googleapis.com/spanId": span, "tool": format!("tool_{span}"), "message": message});
    format!("{record}\n")
}

#[tokio::test]
async fn the_id_in_an_error_leads_to_every_attempt_and_the_root_cause() {
    let (world, id) = failed_call().await;
    let timeline = world.run(&["trace", &id]).await.ok();
    assert_says(
        &timeline,
        &[&id, "+0.0 ms Started", BUTTER, "→ 401", "Key rotation at store 47", "→ 500"],
    );
    assert_says(
        &timeline,
        &["Failed with storelink_unavailable", "Root cause", "disk full", "at mcp-server"],
    );
    let attempts = world
        .trace()
        .into_iter()
        .filter(|record| record["trace_id"] == *id && record["event"] == "attempt");
    assert_eq!(timeline.matches(" → ").count(), attempts.count());
    assert!(!timeline.contains("stores/102"));
}

#[tokio::test]
async fn every_way_of_handing_over_the_log_gives_the_same_timeline() {
    let (mut world, id) = failed_call().await;
    let expected = world.run(&["trace", &id]).await.ok();
    let records = world.trace();
    let entries = records.iter().rev().cloned().map(|mut record| {
        let mut lifted = |name| record.as_object_mut().unwrap().remove(name);
        let time = lifted("time");
        let severity = lifted("severity");
        let span = lifted("logging.googleapis.com/spanId");
        json!({"timestamp": time, "severity": severity, "spanId": span, "jsonPayload": record})
    });
    let entries: Vec<Value> = entries.chain([json!({"textPayload": id})]).collect();
    let exports = [
        records
            .iter()
            .map(|record| format!("[INFO] {id} {{\n\ngateway-1 | {record}\r\n"))
            .collect(),
        records.iter().map(|record| format!("{record:#}\n")).collect(),
        entries.iter().map(|entry| format!("{entry}\n")).collect(),
        format!("\u{feff}{:#}\n", json!(entries)),
        json!(entries).to_string(),
    ];
    fs::write(world.path("empty.jsonl"), "").unwrap();
    world.set_path("STORELINK_TRACE_FILE", "empty.jsonl");
    let file = world.path("export.json");
    let prefix = id[..12].to_uppercase();
    for export in exports {
        fs::write(&file, &export).unwrap();
        assert_eq!(world.run(&["trace", &prefix, file.to_str().unwrap()]).await.ok(), expected);
        assert_eq!(piped(&world, &["trace", &id], export.as_bytes()).await, expected);
    }
    assert_eq!(world.run(&["trace", &id, "--file", file.to_str().unwrap()]).await.ok(), expected);
    assert_eq!(piped(&world, &["trace", &id, "-"], &fs::read(file).unwrap()).await, expected);
}

#[tokio::test]
async fn an_id_that_fits_no_trace_or_several_is_an_error() {
    let world = World::new().await;
    assert_says(&world.run(&["trace", "ab"]).await.err(), &["cannot read", "trace.jsonl"]);
    fs::write(world.path("trace.jsonl"), record("ab12", "a", "one") + &record("ab34", "a", "two"))
        .unwrap();
    assert_says(&world.run(&["trace", "ab"]).await.err(), &["more than one", "ab12, ab34"]);
    assert_says(&world.run(&["trace", "12"]).await.err(), &["no record of trace 12 among the 2"]);
    assert_says(&world.run(&["trace", "KR-7Q2M"]).await.err(), &["a trace id is"]);
}

#[tokio::test]
async fn calls_that_share_a_trace_are_told_apart_and_cannot_act_on_the_terminal() {
    let log = [
        record("ab", "a", "first\u{1b}[2J\u{9b}"),
        record("ab", "b\u{7}", "second"),
        record("ab", "a", "third"),
    ];
    let input = [b"not UTF-8: \xc3\x28\n", log.concat().as_bytes()].concat();
    let timeline = piped(&World::new().await, &["trace", "ab"], &input).await;
    assert_says(
        &timeline,
        &["tool_a", "first", "third", "end is not among these records", "tool_b", "second"],
    );
    assert!(timeline.chars().all(|c| c == '\n' || !c.is_control()), "{timeline:?}");
}
