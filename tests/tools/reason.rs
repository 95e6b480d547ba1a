//! An agent's `reason` is for the buyer's audit trail, and no log level puts it in the technical
//! trace.

use std::fs;

use serde_json::{Value, json};
use storelink_mock::BUTTER;

use super::{CHECK, ORDER, assert_says, events};
use crate::{
    on_both_databases, on_both_transports,
    support::{Gateway, Reply, World},
};

const REASON: &str = "Canary4Rq asked";
const PLAN: &str = "submit_replenishment_plan";

on_both_transports!(no_filter_lets_it_through, nor_does_a_malformed_call);
on_both_databases!(nor_does_storing_it);

fn order() -> Value {
    json!({"store_id": "47", "sku": BUTTER, "quantity": 8, "reason": REASON})
}

#[track_caller]
fn assert_not_traced(world: &World) {
    let trace = fs::read_to_string(world.path("trace.jsonl")).unwrap();
    assert_eq!(trace.lines().find(|line| line.contains("Canary4Rq")), None);
    assert!(!events(world, "call_started").is_empty());
}

async fn no_filter_lets_it_through(mut world: World) {
    let filters = [
        ("RUST_LOG", "trace"),
        ("STORELINK_LOG", "debug"),
        ("STORELINK_LOG", "trace"),
        ("STORELINK_LOG", "info,rmcp::service=trace,rmcp::transport=trace"),
        ("STORELINK_LOG", "info,rmcp[{request}]=trace,storelink_mcp.trace.audit[{line}]=trace"),
    ];
    for (variable, filter) in filters {
        let gateway = world.set(variable, filter).gateway().await;
        gateway.call(ORDER, order()).await.ok();
        assert_says(world.last_step(), REASON);
        gateway.call(CHECK, json!({"reason": REASON})).await.err("invalid_arguments");
        gateway.call("no_such_tool", order()).await;
        assert_not_traced(&world);
    }
}

async fn nor_does_storing_it(mut world: World) {
    world.set("STORELINK_LOG", "trace").gateway().await.call(ORDER, order()).await.ok();
    assert_says(world.last_step(), REASON);
    assert_not_traced(&world);
}

async fn nor_does_a_malformed_call(mut world: World) {
    let gateway = world.set("STORELINK_LOG", "trace").gateway().await;
    for lines in [json!([order()]), json!([order()]).to_string().into()] {
        gateway.call(PLAN, json!({"lines": lines})).await.err("invalid_arguments");
    }
    let call =
        |params| json!({"jsonrpc": "2.0", "id": 900, "method": "tools/call", "params": params});
    let whole = call(json!({"name": ORDER, "arguments": order()})).to_string();
    let messages = [
        call(json!({"name": ORDER, "arguments": order().to_string()})).to_string(),
        call(json!({"arguments": order()})).to_string(),
        call(order().to_string().into()).to_string(),
        whole.replace("tools/call", "tools/cal"),
        whole.replace("\"id\":900,", ""),
        whole.trim_end_matches('}').into(),
    ];
    for message in messages {
        match &gateway {
            Gateway::Stdio(stdio) => stdio.send(&message).await,
            Gateway::Http(http) => {
                let request = http.post("", json!({})).bearer_auth(http.token.as_ref().unwrap());
                Reply::to(request.body(message)).await;
            }
        }
    }
    gateway.check_butter("47").await.ok();
    assert_not_traced(&world);
}
