//! Holds the ledger, and all that clients were told, against the orders that StoreLink really has.

use std::{collections::HashMap, fmt};

use sqlx::Row;
use storelink_mock::Order;

use super::clients::{Heard, Line};
use crate::support::{Ledger, World};

pub struct Verdict {
    pub breaches: Vec<String>,
    totals: Vec<(&'static str, usize)>,
    faults: Vec<(&'static str, usize)>,
}

struct Entry {
    reference: String,
    line: Line,
    state: String,
    order_id: Option<String>,
    history: String,
}

impl Verdict {
    pub async fn reach(world: &World, asked: &[Line], heard: &[Heard], kills: usize) -> Self {
        let real = world.mock.orders();
        let entries = entries(world).await;
        // The gateway sends its reference as the Idempotency-Key, which the mock records and otherwise ignores.
        let by_reference: HashMap<_, _> =
            real.iter().map(|order| (order.idempotency_key.as_deref().unwrap(), order)).collect();
        let mut breaches = doubles(&real);
        breaches.extend(ledger_breaches(&real, &by_reference, &entries, asked));
        breaches.extend(heard.iter().filter_map(|heard| untruth(heard, &by_reference)));
        let unaudited = "SELECT reference FROM orders EXCEPT SELECT reference FROM steps";
        breaches.extend(
            Ledger::of(world)
                .texts(unaudited)
                .await
                .iter()
                .map(|it| format!("no audit step: {it}")),
        );

        let in_state = |state: &str| entries.iter().filter(|entry| entry.state == state).count();
        let exists = |entry: &&Entry| by_reference.contains_key(&*entry.reference);
        let unsure =
            || entries.iter().filter(|entry| matches!(&*entry.state, "sending" | "unconfirmed"));
        let placed_but =
            |words: &str| unsure().filter(exists).filter(|it| it.history.contains(words)).count();
        let replies =
            |status| world.mock.totals().by_status.get(&status).map_or(0, |count| *count as usize);
        let totals = vec![
            ("orders asked for", asked.len()),
            ("orders in StoreLink", real.len()),
            ("placed, in the ledger", in_state("open")),
            ("unconfirmed, and in StoreLink", unsure().filter(exists).count()),
            ("unconfirmed, and not in StoreLink", unsure().filter(|entry| !exists(entry)).count()),
        ];
        let faults = vec![
            (
                "repeats answered as duplicates",
                heard.iter().filter(|heard| heard.duplicate).count(),
            ),
            ("kill -9", kills),
            (
                "placed, and killed before recording it",
                unsure().filter(exists).filter(|it| it.state == "sending").count(),
            ),
            ("placed, and the connection dropped", placed_but("connection to StoreLink broke")),
            ("placed, and timed out", placed_but("did not answer in time")),
            ("placed, and the reply unreadable", placed_but("could not be read")),
            ("placed, and answered 502", replies(502)),
            ("answered 500", replies(500)),
            ("answered 429", replies(429)),
            ("answered 401 in a key rotation", replies(401)),
            ("failed, and asked for again", in_state("failed")),
        ];
        Self { breaches, totals, faults }
    }

    pub fn met_every_fault(&self) -> bool {
        self.faults.iter().all(|(_, count)| *count > 0)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (what, count) in self.totals.iter().chain(&self.faults) {
            writeln!(f, "{count:>7}  {what}")?;
        }
        writeln!(f, "{:>7}  breaches", self.breaches.len())?;
        self.breaches.iter().take(10).try_for_each(|breach| writeln!(f, "         {breach}"))
    }
}

async fn entries(world: &World) -> Vec<Entry> {
    let sql = "SELECT reference, store_id, sku, quantity, state, order_id, history FROM orders";
    let rows = Ledger::of(world).rows(sql).await;
    let entries = rows.iter().map(|row| Entry {
        reference: row.get(0),
        line: Line { store_id: row.get(1), sku: row.get(2), quantity: row.get::<i64, _>(3) as u64 },
        state: row.get(4),
        order_id: row.get(5),
        history: row.get(6),
    });
    entries.collect()
}

fn doubles(real: &[Order]) -> Vec<String> {
    let mut shelves = HashMap::new();
    let doubled = real.iter().filter_map(|order| {
        let first = shelves.insert((&order.store_id, &order.sku), &order.order_id)?;
        Some(format!("doubled: {first} and {}", order.order_id))
    });
    doubled.collect()
}

fn ledger_breaches(
    real: &[Order],
    by_reference: &HashMap<&str, &Order>,
    entries: &[Entry],
    asked: &[Line],
) -> Vec<String> {
    let (mut breaches, mut lines, mut standing) =
        (Vec::new(), HashMap::new(), HashMap::<&Line, usize>::new());
    for Entry { reference, line, state, order_id, .. } in entries {
        let real_id = by_reference.get(&**reference).map(|order| &order.order_id);
        let is_true = match &**state {
            "open" => real_id.is_some() && real_id == order_id.as_ref(),
            "failed" => real_id.is_none(),
            other => matches!(other, "sending" | "unconfirmed"),
        };
        if !is_true {
            breaches.push(format!(
                "{reference} is {state} as {order_id:?}, but StoreLink has {real_id:?}"
            ));
        }
        lines.insert(reference, line);
        *standing.entry(line).or_default() += usize::from(state != "failed");
    }
    for order in real {
        let line = Line {
            store_id: order.store_id.clone(),
            sku: order.sku.clone(),
            quantity: order.quantity,
        };
        if order.idempotency_key.as_ref().and_then(|reference| lines.get(reference)) != Some(&&line)
        {
            breaches.push(format!("lost: {} is not in the ledger", order.order_id));
        }
    }
    let not_once = asked.iter().filter(|line| standing.get(line) != Some(&1));
    breaches.extend(not_once.map(|line| format!("not in the ledger exactly once: {line:?}")));
    breaches
}

fn untruth(heard: &Heard, by_reference: &HashMap<&str, &Order>) -> Option<String> {
    let real_id =
        heard.reference.as_deref().and_then(|it| by_reference.get(it)).map(|order| &order.order_id);
    let is_true = match &*heard.status {
        "unconfirmed" | "not_sent" => true,
        "failed" => heard.reference.is_some() && real_id.is_none(),
        _ => real_id.is_some() && real_id == heard.order_id.as_ref(),
    };
    (!is_true).then(|| format!("a client heard {heard:?}, but StoreLink has {real_id:?}"))
}
