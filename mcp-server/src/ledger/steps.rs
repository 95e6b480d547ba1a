//! The audit trail's rows.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use sqlx::{Row, any::AnyRow};

use super::{
    Ledger, patiently,
    sql::{Columns, Sql, millis, text},
};
use crate::domain::{
    error::Result,
    ids::{Sku, StoreId},
    step::Step,
};

/// Numbers follow time to within this, on instances whose clocks differ.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_mins(5);

#[derive(Debug, Clone, Default)]
pub struct StepFilter {
    /// From the first time up to, but not including, the second.
    pub between: Option<(Timestamp, Timestamp)>,
    /// `None` means every step, those about no one store included.
    pub stores: Option<BTreeSet<StoreId>>,
    pub sku: Option<Sku>,
    pub caller: Option<String>,
    pub only_failed: bool,
    pub newest_first: bool,
}

#[derive(Debug, Clone, Default)]
pub struct StepPage {
    pub steps: Vec<Step>,
    /// Pass it as `past` for the next page.
    pub next: Option<i64>,
}

impl Ledger {
    /// For a step that changes no order. Returns its number, once it is stored.
    pub async fn add_step(&self, step: Step) -> Result<i64> {
        self.0.new_steps.ask(step, self, Self::add_steps).await
    }

    async fn add_steps(self, steps: Vec<Step>) -> Result<Vec<i64>> {
        self.migrated().await?;
        let _turn = self.write_turn().await;
        Ok(numbers(&patiently(insert(&steps).query().fetch_all(&self.0.steps)).await?)?)
    }

    pub async fn steps(
        &self,
        filter: &StepFilter,
        past: Option<i64>,
        limit: usize,
    ) -> Result<StepPage> {
        let mut sql = Sql::new(
            "SELECT number, at, trace_id, caller, action, reason, outcome, store_id, sku, reference, text \
             FROM steps WHERE 1 = 1",
        );
        let (mut above, mut below) = if filter.newest_first { (None, past) } else { (past, None) };
        if let Some((from, to)) = filter.between {
            // Times become a range of numbers, which every index ends in. `+ 0` keeps the planner on that.
            above = above
                .max(self.number_near("at < ", from - CLOCK_SLACK, " ORDER BY at DESC").await?);
            let next_day = self.number_near("at > ", to + CLOCK_SLACK, " ORDER BY at").await?;
            below = below.into_iter().chain(next_day).min();
            sql.and("at + 0 >= ", Some(millis(from))).and("at + 0 < ", Some(millis(to)));
        }
        // Without statistics SQLite takes any index for as good as another, yet one caller makes nearly every step.
        // A `+` keeps it off a column's index, and so on the narrowest: product, then store, then caller.
        let (store, caller) = match (self.location().is_sqlite(), &filter.sku, &filter.stores) {
            (true, Some(_), _) => ("+store_id", "+caller = "),
            (true, None, Some(_)) => ("store_id", "+caller = "),
            _ => ("store_id", "caller = "),
        };
        sql.and("number > ", above).and("number < ", below).and_in(store, filter.stores.as_ref());
        sql.and("sku = ", text(filter.sku.as_ref())).and(caller, filter.caller.as_deref());
        sql.push(if filter.only_failed { " AND outcome = 'failed'" } else { "" });
        sql.push(if filter.newest_first { " ORDER BY number DESC" } else { " ORDER BY number" });
        sql.push(" LIMIT ").bind(limit as i64 + 1);
        let rows = self.rows(sql).await?;
        let steps = rows.iter().take(limit).map(step).collect::<sqlx::Result<Vec<_>>>()?;
        let next = steps.last().filter(|_| rows.len() > limit).and_then(|step| step.number);
        Ok(StepPage { steps, next })
    }

    async fn number_near(
        &self,
        side: &'static str,
        at: Timestamp,
        order: &'static str,
    ) -> Result<Option<i64>> {
        let mut sql = Sql::new("SELECT number FROM steps WHERE ");
        sql.push(side).bind(millis(at)).push(order).push(" LIMIT 1");
        Ok(numbers(&self.rows(sql).await?)?.pop())
    }
}

pub(super) fn insert<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Sql {
    let mut sql = Sql::new(
        "INSERT INTO steps (at, trace_id, caller, action, outcome, text, reason, store_id, sku, reference) VALUES ",
    );
    for (index, step) in steps.into_iter().enumerate() {
        sql.push(if index == 0 { "(" } else { ", (" }).bind(millis(step.at));
        for value in [&step.trace_id, &step.caller, &step.action, &step.outcome, &step.text] {
            sql.push(", ").bind(value.as_str());
        }
        let store = text(step.store_id.as_ref());
        let sku = text(step.sku.as_ref());
        for value in [step.reason.clone(), store, sku, text(step.reference.as_ref())] {
            sql.push(", ").bind(value);
        }
        sql.push(")");
    }
    sql.push(" RETURNING number");
    sql
}

/// Ascending. Rows are numbered in the order given, but `RETURNING` promises no order of its own.
pub(super) fn numbers(rows: &[AnyRow]) -> sqlx::Result<Vec<i64>> {
    let mut numbers =
        rows.iter().map(|row| row.try_get("number")).collect::<sqlx::Result<Vec<i64>>>()?;
    numbers.sort_unstable();
    Ok(numbers)
}

fn step(row: &AnyRow) -> sqlx::Result<Step> {
    Ok(Step {
        number: row.try_get("number")?,
        at: row.time("at")?,
        trace_id: row.try_get("trace_id")?,
        caller: row.try_get("caller")?,
        action: row.try_get("action")?,
        reason: row.try_get("reason")?,
        outcome: row.try_get("outcome")?,
        store_id: row.maybe_parsed("store_id")?,
        sku: row.maybe_parsed("sku")?,
        reference: row.maybe_parsed("reference")?,
        text: row.try_get("text")?,
    })
}
