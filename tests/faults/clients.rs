use std::{ops::Range, time::Duration};

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::fleet::Fleet;
use crate::support::Answer;

const STORES: usize = 60;
const MOST_TRIES: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Line {
    pub store_id: String,
    pub sku: String,
    pub quantity: u64,
}

/// What a client was told about one line.
#[derive(Debug, Deserialize)]
pub struct Heard {
    pub status: String,
    pub reference: Option<String>,
    pub order_id: Option<String>,
    pub duplicate: bool,
}

/// One order or one plan. No two lines of a run share a shelf, so a shelf's second order is a double.
pub struct Job {
    pub lines: Vec<Line>,
    key: Option<String>,
    seed: u64,
}

impl Job {
    pub fn deal(mut numbers: Range<usize>, dice: &mut Rng) -> Vec<Self> {
        let mut jobs = Vec::new();
        while !numbers.is_empty() {
            let key = dice.bool().then(|| format!("job-{}", numbers.start));
            let size = if dice.usize(..5) == 0 { dice.usize(2..=12) } else { 1 };
            let lines = numbers.by_ref().take(size).map(|number| Line {
                store_id: (1 + number % STORES).to_string(),
                sku: (8_841_000 + number / STORES).to_string(),
                quantity: dice.u64(1..=400),
            });
            jobs.push(Self { lines: lines.collect(), key, seed: dice.u64(..) });
        }
        jobs
    }

    /// Two clients race to place it, and a third asks again afterwards.
    pub async fn pursue(&self, fleet: &Fleet) -> Vec<Heard> {
        let mut dice = Rng::with_seed(self.seed);
        let (one, two) =
            tokio::join!(self.insist(fleet, dice.fork()), self.insist(fleet, dice.fork()));
        [one, two, self.insist(fleet, dice).await].into_iter().flatten().collect()
    }

    /// Repeats the call, on any gateway, until every line is placed or unconfirmed.
    async fn insist(&self, fleet: &Fleet, mut dice: Rng) -> Vec<Heard> {
        let (tool, mut arguments) = match self.lines.as_slice() {
            [line] => ("create_replenishment_order", json!(line)),
            lines => ("submit_replenishment_plan", json!({"lines": lines})),
        };
        arguments["idempotency_key"] = json!(self.key);
        let mut heard = Vec::new();
        for _ in 0..MOST_TRIES {
            let lines = read(&fleet.any(&mut dice).call(tool, arguments.clone()).await);
            let settled =
                lines.iter().filter(|line| !matches!(&*line.status, "failed" | "not_sent")).count();
            heard.extend(lines);
            if settled == self.lines.len() {
                return heard;
            }
            tokio::time::sleep(Duration::from_millis(dice.u64(20..200))).await;
        }
        panic!("{arguments} was never placed: {:?}", heard.last());
    }
}

fn read(answer: &Answer) -> Vec<Heard> {
    if answer.0.is_null() {
        return Vec::new();
    }
    if answer.is_error() {
        // An error names a reference only to say that the order failed.
        let reference = answer.text().split(' ').find(|word| word.starts_with("KR-"));
        let failed = |reference: &str| Heard {
            status: "failed".into(),
            reference: Some(reference.into()),
            order_id: None,
            duplicate: false,
        };
        return reference.map(failed).into_iter().collect();
    }
    let result = answer.ok();
    serde_json::from_value(result.get("orders").cloned().unwrap_or_else(|| json!([result])))
        .unwrap()
}
