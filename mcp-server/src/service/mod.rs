//! What the tools, the pages and the command line all call. Scopes and stores are enforced here.

mod activity;
mod catalog;
mod claims;
mod context;
mod deliveries;
pub mod export;
mod ordering;
mod sales;
mod scan;
mod snapshot;
mod stock;
mod sweep;
mod verify;

use crate::clock::Clock;
use std::{ops::Deref, sync::Arc, time::Duration};

pub use activity::{Digest, DigestFilter};
pub use catalog::{Product, StoreList};
pub use claims::ClaimFilter;
pub use context::{Intent, RequestContext};
pub use deliveries::{MAX_DELIVERY_LINES, Recorded};
use jiff::tz::TimeZone;
pub use ordering::{
    LineResult, MAX_PLAN_LINES, OrderRequest, Outcome, Resolution, Reviewed, Tracked, status_after,
};
pub use scan::{Findings, Scan, ScanLine, ScanRequest};
pub use stock::{ShelfFacts, Stock};
pub use sweep::{Coverage, Selection, UncheckedShelves};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
pub use verify::{Verified, VerifyStage};

pub use crate::domain::delivery::{Claim, ClaimId};
pub use crate::ledger::{OrderFilter, OrderPage, Pause, StepFilter, StepPage};
use crate::{
    assortment::Assortment,
    domain::{
        error::Result,
        forecast::Planning,
        order::{Policy, State},
    },
    ledger::Ledger,
    storelink::StoreLink,
};

#[derive(Debug, Clone)]
pub struct Settings {
    pub policy: Policy,
    pub planning: Planning,
    pub read_only: bool,
    /// Why this installation cannot keep orders safely, if so.
    pub no_orders_because: Option<&'static str>,
    /// The buyers' clock, and that of a store for which StoreLink names none.
    pub zone: TimeZone,
    /// For a whole call, retries included.
    pub call_timeout: Duration,
    /// After this, a scan or a plan answers with what it has.
    pub bulk_timeout: Duration,
    pub price_tolerance_percent: f64,
    /// Where the buyer's pages are, without a closing slash.
    pub public_url: String,
}

#[derive(Clone)]
pub struct Service(Arc<Parts>);

pub struct Parts {
    pub settings: Settings,
    pub clock: Clock,
    storelink: StoreLink,
    ledger: Ledger,
    assortment: Option<Assortment>,
    histories: sales::Histories,
    last_seen: stock::LastSeen,
    calls: TaskTracker,
    stopping: CancellationToken,
}

impl Deref for Service {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Service {
    pub fn new(
        settings: Settings,
        storelink: StoreLink,
        ledger: Ledger,
        assortment: Option<Assortment>,
    ) -> Self {
        Self(Arc::new(Parts {
            settings,
            clock: ledger.clock().clone(),
            storelink,
            ledger,
            assortment,
            histories: sales::histories(),
            last_seen: stock::last_seen(),
            calls: TaskTracker::new(),
            stopping: CancellationToken::new(),
        }))
    }

    /// Whether the ledger answers. The first time, this runs its migrations.
    pub async fn check_ledger(&self) -> Result<()> {
        self.ledger.check().await
    }

    /// Across all stores, for the metrics.
    pub async fn order_counts(&self) -> Result<Vec<(State, i64)>> {
        self.ledger.if_up(self.ledger.order_counts()).await
    }

    /// From now on no order starts, and scans and plans answer with what they have.
    pub fn begin_stopping(&self) {
        self.stopping.cancel();
    }

    /// Returns once every call has ended, and every order in flight is recorded.
    pub async fn stop(&self) {
        self.begin_stopping();
        self.calls.close();
        self.calls.wait().await;
        self.ledger.close().await;
    }
}
