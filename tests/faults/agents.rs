//! MCP clients that repeat a call until they have an answer.

use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use super::{
    diary::{Deed, Diary, Ending, Heard, Line, references},
    fleet::Fleet,
};
use crate::support::Answer;

const MOST_TRIES: usize = 200;

/// One order, or a plan if it has several lines.
pub struct Request {
    pub lines: Vec<Line>,
    pub key: Option<String>,
}

/// The callers of the ordering tools.
pub struct Agents<'a> {
    pub fleet: &'a Fleet,
    pub diary: &'a Diary,
}

impl Agents<'_> {
    /// Repeats the call, on any gateway, until no line is `failed` or `not_sent`. Gives that answer.
    pub async fn insist(&self, request: &Request, mut dice: Rng) -> Vec<Heard> {
        let mut heard = Vec::new();
        for _ in 0..MOST_TRIES {
            heard = self.call(request, &mut dice).await;
            let settled = heard.iter().filter(|it| !matches!(&*it.status, "failed" | "not_sent"));
            if settled.count() == request.lines.len() {
                return heard;
            }
            tokio::time::sleep(Duration::from_millis(dice.u64(20..200))).await;
        }
        panic!("{:?} was never settled: {heard:?}", request.lines);
    }

    async fn call(&self, request: &Request, dice: &mut Rng) -> Vec<Heard> {
        let (tool, mut arguments) = match request.lines.as_slice() {
            [line] => ("create_replenishment_order", json!(line)),
            lines => ("submit_replenishment_plan", json!({"lines": lines})),
        };
        let name = self.diary.new_name("call");
        arguments["idempotency_key"] = json!(request.key);
        arguments["reason"] = json!(name);
        let member = self.fleet.any(dice);
        let answer = member.gateway.call(tool, arguments).await;
        let (ending, heard) = match answer.0.is_null() {
            true if member.is_killed() => (Ending::Killed, Vec::new()),
            true => (Ending::Died("its gateway went away".into()), Vec::new()),
            false if answer.is_error() => {
                (Ending::Refused { naming: Vec::new() }, failure(&answer, request))
            }
            false => (Ending::Done, lines(&answer)),
        };
        self.diary.note_act(name, Deed::Call { heard: heard.clone() }, ending);
        heard
    }
}

/// An error names a reference only to say that a single order failed.
fn failure(answer: &Answer, request: &Request) -> Vec<Heard> {
    let failed = references(answer.text()).next().map(|reference| Heard {
        line: request.lines[0].clone(),
        status: "failed".into(),
        reference: Some(reference.into()),
        order_id: None,
        duplicate: false,
    });
    failed.into_iter().collect()
}

fn lines(answer: &Answer) -> Vec<Heard> {
    let result = answer.ok();
    let lines = result.get("orders").cloned().unwrap_or_else(|| json!([result]));
    serde_json::from_value(lines).unwrap()
}
