//! The audit trail, and the digest of it that a buyer reads in the morning.

use crate::domain::order::Status;
use std::collections::{BTreeSet, HashMap};

use futures::{StreamExt, stream};
use jiff::{Timestamp, civil::Date};

use super::{
    OrderFilter, OrderPage, Pause, RequestContext, Service, StepFilter, StepPage,
    context::trace_partial_failure,
};
use crate::{
    domain::{
        caller::{Caller, Scope},
        error::{Error, Result},
        ids::{Sku, StoreId},
        units::Units,
    },
    storelink::{Lane, RequestOptions},
};

/// Of each kind in a digest. A page's `next` says that there are more.
const DIGEST_ROWS: usize = 1000;
const GLANCES_AT_ONCE: usize = 16;

/// What a buyer wants to hear about.
#[derive(Debug, Clone)]
pub struct DigestFilter {
    pub between: (Timestamp, Timestamp),
    pub stores: Option<BTreeSet<StoreId>>,
    pub sku: Option<Sku>,
}

/// Each list is newest first.
#[derive(Debug, Clone)]
pub struct Digest {
    pub pause: Option<Pause>,
    /// Whenever they were raised, like `unconfirmed`.
    pub held: OrderPage,
    pub unconfirmed: OrderPage,
    /// Sent in the period, and accepted.
    pub ordered: OrderPage,
    /// Held orders that lapsed in the period. Nobody did that, so it is no step.
    pub expired: OrderPage,
    pub not_done: StepPage,
}

impl Service {
    /// A day on the buyers' clock.
    pub fn day(&self, date: Date) -> Result<(Timestamp, Timestamp)> {
        let start = |date: Date| self.settings.zone.to_timestamp(date.into());
        let day = start(date).and_then(|from| Ok((from, start(date.tomorrow()?)?)));
        let known = day.ok().filter(|_| (2000..3000).contains(&date.year()));
        known.ok_or_else(|| Error::invalid(format!("{date} is not a day that the gateway knows.")))
    }

    pub fn today(&self) -> Date {
        self.settings.zone.to_datetime(self.clock.now()).date()
    }

    /// A caller limited to some stores sees no step that spans stores, such as a scan.
    pub async fn steps(
        &self,
        caller: &Caller,
        filter: StepFilter,
        past: Option<i64>,
        limit: usize,
    ) -> Result<StepPage> {
        caller.require(Scope::AuditRead)?;
        let stores = visible(caller, filter.stores)?;
        self.ledger.steps(&StepFilter { stores, ..filter }, past, limit).await
    }

    pub async fn digest(&self, caller: &Caller, filter: DigestFilter) -> Result<Digest> {
        let not_done = self.failed_steps(caller, filter.clone()).await?;
        Ok(Digest { not_done, ..self.digest_of_orders(caller, filter).await? })
    }

    pub async fn failed_steps(&self, caller: &Caller, filter: DigestFilter) -> Result<StepPage> {
        let DigestFilter { between, stores, sku } = filter;
        let failed = StepFilter { only_failed: true, newest_first: true, ..StepFilter::default() };
        self.steps(
            caller,
            StepFilter { between: Some(between), stores, sku, ..failed },
            None,
            DIGEST_ROWS,
        )
        .await
    }

    /// The digest without `not_done`, which takes the right to read the audit trail.
    pub async fn digest_of_orders(&self, caller: &Caller, filter: DigestFilter) -> Result<Digest> {
        let DigestFilter { between, stores, sku } = filter;
        let all = OrderFilter { stores, sku, ..OrderFilter::default() };
        let with_status = |status| OrderFilter { status: Some(status), ..all.clone() };
        let sent = OrderFilter { sent_between: Some(between), ..all.clone() };
        let mut ordered = self.orders(caller, sent, None, DIGEST_ROWS).await?;
        ordered.orders.retain(|order| order.order_id.is_some());
        let mut expired =
            self.orders(caller, with_status(Status::Expired), None, DIGEST_ROWS).await?;
        expired.next = expired
            .next
            .filter(|_| expired.orders.iter().all(|order| order.expires_at() >= between.0));
        expired.orders.retain(|order| (between.0..between.1).contains(&order.expires_at()));
        Ok(Digest {
            pause: self.ledger.pause().await?,
            held: self
                .orders(caller, with_status(Status::PendingApproval), None, DIGEST_ROWS)
                .await?,
            unconfirmed: self
                .orders(caller, with_status(Status::Unconfirmed), None, DIGEST_ROWS)
                .await?,
            ordered,
            expired,
            not_done: StepPage::default(),
        })
    }

    /// The stock on as many of `shelves` as StoreLink gives in a moment. The rest are unknown.
    pub async fn glance_at_stock(
        &self,
        context: &RequestContext,
        shelves: Vec<(StoreId, Sku)>,
    ) -> HashMap<(StoreId, Sku), Units> {
        let options = &RequestOptions { lane: Lane::Bulk, ..context.options.at_a_glance() };
        let mut reads = stream::iter(shelves)
            .map(|(store, sku)| async move {
                self.admit(context, Scope::StockRead, &store).await?;
                let on_hand = self.storelink.inventory(options, &store, &sku).await?.on_hand;
                Ok(((store, sku), on_hand))
            })
            .buffer_unordered(GLANCES_AT_ONCE)
            .take_until(tokio::time::sleep_until(options.deadline))
            .boxed();
        let mut known = HashMap::new();
        let mut first_failure = None;
        while let Some(read) = reads.next().await {
            match read {
                Ok((shelf, on_hand)) => drop(known.insert(shelf, on_hand)),
                Err(error) => {
                    _ = first_failure.get_or_insert_with(|| trace_partial_failure(error));
                }
            }
        }
        known
    }

    /// The caller's stores, with their names if StoreLink gives them in a moment.
    pub async fn glance_at_stores(
        &self,
        context: &RequestContext,
    ) -> Vec<(StoreId, Option<String>)> {
        let listed = self
            .storelink
            .stores(&context.options.at_a_glance())
            .await
            .map_err(trace_partial_failure);
        let listed = listed.unwrap_or_default();
        let mut names: HashMap<_, _> =
            listed.iter().map(|store| (store.id.clone(), store.name.clone())).collect();
        let named = |id: StoreId| (id.clone(), names.remove(&id).flatten());
        self.stores_of(context).await.into_iter().map(named).collect()
    }
}

/// The stores asked for, which must be the caller's; else all the caller's.
pub(super) fn visible(
    caller: &Caller,
    asked: Option<BTreeSet<StoreId>>,
) -> Result<Option<BTreeSet<StoreId>>> {
    asked.iter().flatten().try_for_each(|store| caller.require_store(store))?;
    Ok(asked.or_else(|| caller.stores().cloned()))
}
