//! Many shelves at once, ranked by how soon they will be empty.

mod checker;
mod tally;
mod targets;

use std::collections::HashSet;

use checker::Checker;
use futures::{StreamExt, stream};
use tally::Tally;
pub use tally::{Gap, Risky, RollUp};
use tokio::time::Instant;

use super::{
    RequestContext, Service,
    context::{cancelled, trace_partial_failure},
};
use crate::{
    assortment::fold,
    domain::{
        caller::Scope,
        catalog::Store,
        error::{Code, Error, Result},
        ids::{Sku, StoreId},
        step::AuditEntry,
        text::counted,
    },
    storelink::no_key,
};

/// This also bounds a cursor's length.
const MOST_AT_ONCE: usize = 256;

#[derive(Debug, Clone, Default)]
pub struct ScanRequest {
    /// With no SKUs and no category, the watched products.
    pub skus: Vec<Sku>,
    pub category: Option<String>,
    /// Empty for all the caller's stores.
    pub stores: Vec<StoreId>,
    pub region: Option<String>,
    pub limit: usize,
    pub cursor: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Scan {
    pub at_risk: Vec<Risky>,
    pub checked: usize,
    /// At risk, but below the limit.
    pub omitted: usize,
    pub not_checked: Vec<Gap>,
    pub summary: Vec<RollUp>,
    /// Shelves that the scan did not reach in time, and how to go on to them.
    pub remaining: usize,
    pub next_cursor: Option<String>,
    pub warnings: Vec<String>,
    pub audit_entry: AuditEntry,
}

impl Service {
    pub async fn scan(&self, context: &RequestContext, request: ScanRequest) -> Result<Scan> {
        let give_up = Instant::now() + self.settings.bulk_timeout;
        context.caller.require(Scope::StockRead)?;
        let targets = self.targets(context, &request).await?;
        let mut remaining = targets.remaining(request.cursor.as_deref())?;
        // Each shelf makes two requests. The spare ones keep the cap full while some wait for a product's details.
        let at_once = (3 * self.storelink.settings().max_concurrency).min(MOST_AT_ONCE);
        let checker = &Checker::new(self, context, targets.stores.len() >= at_once);
        let mut running = stream::iter(Vec::from_iter(remaining.iter().copied()))
            .filter_map(|number| std::future::ready(Some(number).zip(targets.position(number))))
            .map(|(number, (product, sku, store))| {
                let shared = checker.shared_by(product);
                async move { (number, store, checker.check(store, sku, &shared).await) }
            })
            .buffer_unordered(at_once)
            .boxed();

        let at_first = remaining.len();
        let mut tally = Tally::new(request.limit);
        let mut out_of_time = std::pin::pin!(tokio::time::sleep_until(give_up));
        loop {
            let (number, store, result) = tokio::select! {
                biased;
                () = context.cancel.cancelled() => return Err(cancelled()),
                () = self.stopping.cancelled() => break,
                () = &mut out_of_time => break,
                next = running.next() => match next { Some(next) => next, None => break },
            };
            match result {
                Ok(stock) => tally.add(stock),
                Err(error) if tally.gaps.contains_key(&error.code()) => {
                    tally.add_gap(store, 1, error)
                }
                Err(error) => tally.add_gap(store, 1, trace_partial_failure(error)),
            }
            remaining.remove(&number);
            context.report_progress(targets.len() - remaining.len(), targets.len());
        }
        drop(running);
        // A cursor that does not move would have the agent call for ever.
        if remaining.len() == at_first && !self.stopping.is_cancelled() {
            let error =
                Error::new(Code::Timeout, "StoreLink did not answer within the scan's time.");
            let stuck = std::iter::from_fn(|| remaining.pop_first()).take(at_once);
            for (_, _, store) in stuck.filter_map(|number| targets.position(number)) {
                tally.add_gap(store, 1, error.clone());
            }
        }

        if request.stores.is_empty() && request.cursor.is_none() {
            let scanned: HashSet<_> = targets.stores.iter().collect();
            let in_region = |store: &Store| {
                request
                    .region
                    .as_deref()
                    .is_none_or(|region| store.region.as_deref().map(fold) == Some(fold(region)))
            };
            for store in checker.listed_stores() {
                if context.caller.sees(&store.id)
                    && in_region(store)
                    && !scanned.contains(&store.id)
                {
                    tally.add_gap(&store.id, targets.skus.len(), no_key(&store.id));
                }
            }
        }
        let subject = match (targets.skus.as_slice(), &request.category) {
            ([sku], _) => {
                self.product_name_if_known(sku).await.unwrap_or_else(|| format!("product {sku}"))
            }
            (skus, Some(category)) => format!("{} ({category})", counted(skus.len(), "product")),
            (skus, None) => counted(skus.len(), "product"),
        };
        let did = format!(
            "Looked for empty shelves: {subject} at {}.",
            counted(targets.stores.len(), "store")
        );
        let mut scan = self.conclude(tally, did, remaining.len()).await;
        scan.audit_entry = scan.audit_entry.about(only(&targets.stores), only(&targets.skus));
        scan.warnings.extend(checker.product_warning());
        if !targets.unplaced.is_empty() {
            let stores = Vec::from_iter(targets.unplaced.iter().map(StoreId::as_str)).join(", ");
            scan.warnings.push(format!(
                "StoreLink names no region for these stores, so they were left out: {stores}."
            ));
        }
        scan.next_cursor = targets.cursor(&remaining);
        Ok(scan)
    }

    async fn conclude(&self, mut tally: Tally, did: String, remaining: usize) -> Scan {
        let at_risk = tally.ranked();
        let summary = tally.roll_up();
        for line in &at_risk {
            self.note_seen(&line.shelf, line.figures).await;
        }
        let checked = summary.iter().map(|group| group.checked).sum();
        let found: usize = summary.iter().map(|group| group.at_risk).sum();
        let missed: usize = tally.gaps.values().map(|gap| gap.positions).sum();
        let note = |count: usize, what: &str| (count > 0).then(|| format!("{count} {what}."));
        let result = [
            Some(format!("{found} of the {checked} checked are at risk.")),
            at_risk.first().map(|line| {
                format!("The most urgent is {} at {}.", line.shelf.product(), line.shelf.store())
            }),
            note(missed, "could not be checked"),
            note(remaining, "were left for a further call"),
        ];
        let warnings = [
            note(
                tally.without_forecast,
                "of the shelves have no forecast, and were judged by the 24-hour rule",
            ),
            note(
                tally.without_ledger,
                "of the shelves have an unknown amount on order: the ledger cannot be reached",
            ),
            self.keys_warning(),
        ];
        Scan {
            omitted: found - at_risk.len(),
            at_risk,
            checked,
            not_checked: tally.gaps.into_values().collect(),
            summary,
            remaining,
            next_cursor: None,
            warnings: warnings.into_iter().flatten().collect(),
            audit_entry: AuditEntry::new(
                did,
                result.into_iter().flatten().collect::<Vec<_>>().join(" "),
            ),
        }
    }
}

fn only<T>(items: &[T]) -> Option<&T> {
    items.first().filter(|_| items.len() == 1)
}
