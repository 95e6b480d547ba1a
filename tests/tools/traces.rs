//! One call, told to the engineer and to the buyer.

use serde_json::json;
use storelink_mock::{BUTTER, Match, Stub};

use super::{CHECK, assert_says, column, events, fields};
use crate::{on_both_transports, support::World};

on_both_transports!(
    a_check_is_in_both_traces_under_one_id,
    a_failure_has_its_root_cause_for_the_engineer_and_reads_calmly_for_the_buyer,
    bad_arguments_are_a_step_on_the_agents_leg,
    no_log_level_silences_the_audit_trail,
    the_callers_trace_reaches_storelink,
);

async fn a_check_is_in_both_traces_under_one_id(world: World) {
    let arguments = json!({"store_id": "47", "sku": BUTTER, "reason": "the buyer\nasked"});
    world.gateway().await.call(CHECK, arguments).await.ok();
    let step = &world.audit()[0];
    assert_eq!(
        fields(step, &["logger", "step_number", "action", "reason", "outcome"]),
        json!(["storelink_mcp.trace.audit", 1, CHECK, "the buyer asked", "ok"])
    );
    assert!(step["time"].is_string() && step["caller"].is_string());
    assert_eq!(
        step["message"],
        "Step 1. Checked Madeta butter 250g at Praha Vinohrady (store 47). Why: \"the buyer asked\". It had 2 left \
         and sold 10 in the last day: a gap of 8, so the risk of running out is high."
    );
    assert_eq!(
        events(&world, "call_started")[0]["arguments"],
        json!({"store_id": "47", "sku": BUTTER})
    );
    let attempts = events(&world, "attempt");
    assert_eq!(attempts.len(), world.mock.journal().len());
    for record in attempts {
        assert_eq!(
            fields(
                &record,
                &["logger", "severity", "trace_id", "tool", "leg", "method", "status", "attempt"]
            ),
            json!([
                "storelink_mcp.trace.technical",
                "INFO",
                step["trace_id"],
                CHECK,
                "mcp<->storelink",
                "GET",
                200,
                1
            ])
        );
        assert_eq!(
            record["mcp_server"],
            json!({"name": "storelink-mcp", "version": env!("CARGO_PKG_VERSION")})
        );
        assert!(
            ["time", "message", "request_id", "path"].iter().all(|name| record[name].is_string()),
            "{record}"
        );
        assert!(record["latency_ms"].is_number());
    }
}

async fn a_failure_has_its_root_cause_for_the_engineer_and_reads_calmly_for_the_buyer(
    world: World,
) {
    let body = format!("ORA-00060 deadlock {} the end", "x".repeat(5000));
    world.mock.stub(Stub::on(Match::inventory()).status(500).body(body));
    let answer = world.gateway().await.check_butter("47").await;
    assert!(!answer.err("storelink_unavailable").contains("ORA"));

    let failed = &events(&world, "call_failed")[0];
    assert_eq!(
        fields(failed, &["severity", "trace_id", "leg"]),
        json!(["ERROR", answer.trace_id(), "mcp<->storelink"])
    );
    let error = &failed["error"];
    assert_eq!(
        fields(error, &["type", "wrapped_by"]),
        json!(["HttpStatus", ["storelink_unavailable"]])
    );
    assert_eq!(column(&error["chain"], "type"), json!(["HttpStatus", "storelink_unavailable"]));
    assert_says(&error["message"], "ORA-00060 deadlock");
    assert!(!error.to_string().contains("the end"));
    assert_says(&error["stack"][0], "attempt.rs:");
    let refused =
        events(&world, "attempt").into_iter().filter(|record| record["status"] == 500).collect();
    assert_eq!(column(&refused, "attempt"), json!([1, 2, 3, 4]));

    assert_eq!(
        fields(&world.audit()[0], &["outcome", "trace_id"]),
        json!(["failed", answer.trace_id()])
    );
    assert_eq!(
        world.last_step(),
        "Step 1. Tried to check the stock of Madeta butter 250g for Praha Vinohrady (store 47), but this step could \
         not be completed. StoreLink has a fault at the moment. It can be tried again later. If this goes on, tell \
         Korral IT."
    );
}

async fn bad_arguments_are_a_step_on_the_agents_leg(world: World) {
    let arguments = json!({"store_id": "47", "reason": "a guess"});
    world.gateway().await.call(CHECK, arguments).await.err("invalid_arguments");
    assert_eq!(events(&world, "call_failed")[0]["leg"], "duvo<->mcp");
    assert_says(
        world.last_step(),
        "for store 47, but this step could not be completed. Why: \"a guess\".",
    );
}

async fn no_log_level_silences_the_audit_trail(mut world: World) {
    for (steps, filter) in (1..).zip(["off", "off,storelink_mcp.trace.audit=off"]) {
        world.set("STORELINK_LOG", filter).gateway().await.check_butter("47").await.ok();
        assert_eq!((world.audit().len(), world.trace().len()), (steps, 0));
    }
}

async fn the_callers_trace_reaches_storelink(world: World) {
    let trace = "0af7651916cd43dd8448eb211c80319c";
    let meta = json!({"traceparent": format!("00-{trace}-00f067aa0ba902b7-01")});
    let call =
        json!({"name": CHECK, "arguments": {"store_id": "47", "sku": BUTTER}, "_meta": meta});
    world.gateway().await.request("tools/call", call).await;
    assert_eq!(world.audit()[0]["trace_id"], trace);
    let sent = world.mock.journal();
    assert_eq!(sent.len(), 5);
    assert!(
        sent.iter()
            .all(|request| request.headers["traceparent"].starts_with(&format!("00-{trace}-")))
    );
}
