//! Many orders in one request. Each line is an order of its own, with its own outcome and audit step.

use std::collections::HashSet;

use futures::{StreamExt, stream};
use tokio::time::Instant;

use super::{Batch, OrderRequest, Outcome, new_reference};
use crate::{
    domain::{
        caller::Scope,
        error::{Code, Error, Result},
        order::{Line, Status},
    },
    service::{Intent, RequestContext, Service, context::trace_partial_failure},
};

pub const MAX_PLAN_LINES: usize = 500;
/// Few, because a crash leaves every line that is in flight unconfirmed.
const LINES_AT_ONCE: usize = 8;

/// A line of a plan, and what came of it.
pub type LineResult = (Line, Result<Outcome>);

/// The status of a line that met `error` in place of an order.
pub fn status_after(error: &Error) -> Status {
    match error.code() {
        // These are given only once the ledger has shown that no earlier call placed the line.
        Code::InvalidArguments | Code::StoreNotAvailable | Code::Paused => Status::Failed,
        _ => Status::NotSent,
    }
}

impl Service {
    pub async fn order_plan(
        &self,
        context: &RequestContext,
        lines: Vec<Line>,
        request: OrderRequest,
    ) -> Result<Vec<LineResult>> {
        self.require_writable()?;
        context.caller.require(Scope::OrdersWrite)?;
        refuse_repeats(&lines)?;
        let batch = Batch::new(context, &lines, request, Some(new_reference()));
        match &batch.key {
            Some(key) => self.ledger.check_key(key).await?,
            None => self.ledger.check().await?,
        }
        let total = lines.len();
        let give_up = Instant::now() + self.settings.bulk_timeout;
        let batch = &batch;
        let mut running = stream::iter(lines.into_iter().enumerate())
            .map(|(index, line)| async move {
                let result = self.plan_line(context, &line, batch, give_up).await;
                (index, (line, result))
            })
            .buffer_unordered(LINES_AT_ONCE);
        let mut results = Vec::with_capacity(total);
        while let Some(result) = running.next().await {
            results.push(result);
            context.report_progress(results.len(), total);
        }
        results.sort_by_key(|(index, _)| *index);
        refuse_if_all_paused(results.into_iter().map(|(_, result)| result).collect())
    }

    async fn plan_line(
        &self,
        context: &RequestContext,
        line: &Line,
        batch: &Batch,
        give_up: Instant,
    ) -> Result<Outcome> {
        if self.is_called_off(context) || Instant::now() > give_up {
            return Err(Error::new(
                Code::Cancelled,
                "The plan was stopped, or ran out of time, before this line.",
            ));
        }
        let part = context.part(Instant::now() + self.settings.call_timeout);
        let result = Box::pin(self.order_line(&part, line, batch)).await;
        if let Some(error) = result.as_ref().map_or_else(Some, |outcome| outcome.error.as_ref()) {
            let store_id = Some(line.store_id.clone());
            let sku = Some(line.sku.clone());
            let intent = Intent { store_id, sku, ..Intent::to(format!("order {}", line.quantity)) };
            let error = trace_partial_failure(error.clone());
            if !batch.preview {
                self.record_failure(&part, &intent, &error).await;
            }
        }
        result
    }
}

/// A plan that only met the pause is refused as one order would be.
fn refuse_if_all_paused(results: Vec<LineResult>) -> Result<Vec<LineResult>> {
    let paused =
        |(_, result): &LineResult| result.as_ref().is_err_and(|error| error.code() == Code::Paused);
    match results.first() {
        Some((_, Err(error))) if results.iter().all(paused) => Err(error.clone()),
        _ => Ok(results),
    }
}

fn refuse_repeats(lines: &[Line]) -> Result<()> {
    if !(1..=MAX_PLAN_LINES).contains(&lines.len()) {
        return Err(Error::invalid(format!("`lines` must have 1 to {MAX_PLAN_LINES} items.")));
    }
    let mut seen = HashSet::new();
    match lines.iter().find(|line| !seen.insert((&line.store_id, &line.sku))) {
        Some(Line { store_id, sku, .. }) => Err(Error::invalid(format!(
            "`lines` has SKU {sku} for store {store_id} twice. Give it one line."
        ))),
        None => Ok(()),
    }
}
