//! Metrics, trace context and OTLP.

use std::sync::{Arc, Mutex};

use axum::{Router, body::Bytes, routing::post};
use storelink_mock::Match;

use super::{CHECK, check, events, stand_in, world};
use crate::support::{Ledger, Reply};

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
const PARENT: &str = "00f067aa0ba902b7";

#[tokio::test]
async fn an_order_cut_off_by_a_crash_is_counted_as_unconfirmed() {
    let world = world().await;
    let auditor = world.token("auditor", "audit:read", None).await;
    let gateway = world.gateway().await;
    gateway.order_butter("47", 8).await.ok();
    Ledger::of(&world).rows("UPDATE orders SET state = 'sending', send_deadline = 1").await;
    let text = Reply::to(gateway.http().get("/metrics").bearer_auth(auditor)).await.body;
    assert!(text.contains("storelink_orders{status=\"unconfirmed\"} 1"), "{text}");
}

#[tokio::test]
async fn metrics_count_calls_attempts_rotations_and_orders_for_an_auditor_only() {
    let world = world().await;
    let auditor = world.token("auditor", "audit:read", None).await;
    let one_store = world.token("one-store", "audit:read", Some("47")).await;
    let gateway = world.gateway().await;
    gateway.check_butter("47").await.ok();
    world.mock.rotate_key("47");
    world.mock.write_keys_file(world.keys_file()).unwrap();
    gateway.order_butter("47", 8).await.ok();
    gateway.call("made_up_tool", serde_json::json!({})).await;

    let http = gateway.http();
    assert_eq!(Reply::to(http.get("/metrics")).await.status, 401);
    for token in [http.token.as_ref().unwrap(), &one_store] {
        assert_eq!(Reply::to(http.get("/metrics").bearer_auth(token)).await.status, 403);
    }
    let text = Reply::to(http.get("/metrics").bearer_auth(auditor)).await.body;
    for line in [
        &format!("mcp_calls_total{{tool=\"{CHECK}\",outcome=\"ok\"}} 1"),
        &format!("mcp_server_operation_duration_seconds_bucket{{tool=\"{CHECK}\",le=\"+Inf\"}} 1"),
        "mcp_http_refusals_total{code=\"insufficient_scope\"} 2",
        "storelink_attempts_total{method=\"POST\",result=\"2xx\"} 1",
        "storelink_key_refusals_total 0",
        "storelink_orders{status=\"open\"} 1",
        "storelink_orders{status=\"unconfirmed\"} 0",
        "storelink_ledger_up 1",
    ] {
        assert!(text.lines().any(|found| found == line), "no {line} in\n{text}");
    }
    let rotations =
        format!("storelink_key_rotations_total {}\n", events(&world, "key_rotation").len());
    assert!(text.contains(&rotations) && !text.contains("made_up_tool"), "{text}");
}

#[tokio::test]
async fn one_trace_and_span_id_is_in_the_log_at_storelink_and_in_the_span_flushed_on_exit() {
    let received = Arc::<Mutex<Vec<u8>>>::default();
    let keeping = Arc::clone(&received);
    let keep = async move |body: Bytes| keeping.lock().unwrap().extend(body);
    let collector = stand_in(|_| Router::new().route("/v1/traces", post(keep))).await;
    let mut world = world().await;
    world.set("OTEL_EXPORTER_OTLP_ENDPOINT", collector).set("OTEL_BSP_SCHEDULE_DELAY", 600_000);
    let gateway = world.gateway().await;
    let http = gateway.http();
    let request = http
        .post("tools/call", check("47"))
        .header("traceparent", format!("00-{TRACE}-{PARENT}-01"));
    assert_eq!(Reply::to(request.bearer_auth(http.token.as_ref().unwrap())).await.status, 200);
    assert!(http.terminate().await.success());

    let record = &events(&world, "call_finished")[0];
    let span = record["logging.googleapis.com/spanId"].as_str().unwrap();
    assert_eq!(record["trace_id"], TRACE);
    assert_eq!(
        world.mock.requests(Match::inventory())[0].headers["traceparent"],
        format!("00-{TRACE}-{span}-01")
    );
    // In protobuf, each field of the span is its tag, its length and its bytes.
    let name = format!("tools/call {CHECK}");
    let exported = hex::encode(&*received.lock().unwrap());
    let name = format!("2a{:02x}{}", name.len(), hex::encode(&name));
    for field in [format!("0a10{TRACE}"), format!("1208{span}"), format!("2208{PARENT}"), name] {
        assert!(exported.contains(&field), "no {field} in {exported}");
    }
}

#[tokio::test]
async fn a_collector_that_hangs_holds_up_neither_calls_nor_the_exit() {
    let collector = stand_in(|_| Router::new().fallback(std::future::pending::<()>)).await;
    let mut world = world().await;
    let gateway = world.set("OTEL_EXPORTER_OTLP_ENDPOINT", collector).gateway().await;
    gateway.check_butter("47").await.ok();
    assert!(gateway.http().terminate().await.success());
    assert_eq!(events(&world, "spans_lost").len(), 1);
}
