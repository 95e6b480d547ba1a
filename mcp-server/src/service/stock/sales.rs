//! A shelf's sales in one request: the last 24 hours exactly, and four weeks by the hour.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use jiff::{SignedDuration, Timestamp};
use moka::future::Cache;

use crate::{
    clock::Clock,
    domain::{
        error::{Code, Error, Result},
        forecast::{HISTORY_DAYS, HourlySales, Sale},
        ids::{Sku, StoreId},
        units::Units,
    },
    service::context::trace_partial_failure,
    storelink::{RequestOptions, StoreLink},
};

const CACHE_BYTES: u64 = 64 << 20;
const DAY: SignedDuration = SignedDuration::from_hours(24);
/// A repeat asks again for this much, since a till that was offline posts its sales late.
const REREAD: SignedDuration = SignedDuration::from_hours(48);
/// Sales posted later still are picked up when the whole history is read again.
const KEEP_HISTORY: SignedDuration = SignedDuration::from_hours(12);
const KEEP_REFUSAL: SignedDuration = SignedDuration::from_mins(15);
/// A till's clock may be this far ahead of ours.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(5);

/// Reads sales, and keeps the histories so that a repeat asks for less.
pub struct SalesReader {
    storelink: Arc<StoreLink>,
    clock: Clock,
    cache: Cache<(StoreId, Sku), CachedHistory>,
    cap: RowCap,
}

#[derive(Clone)]
struct CachedHistory {
    /// `None` if StoreLink will not give it.
    history: Option<Arc<HourlySales>>,
    good_until: Timestamp,
}

/// What a shelf has sold.
pub struct Sales {
    pub last_24h: Units,
    pub history: Option<Arc<HourlySales>>,
    /// Till rows that were left out, because they are dated in the future.
    pub future_rows: usize,
}

impl SalesReader {
    /// It starts with no history.
    pub fn new(storelink: Arc<StoreLink>, clock: Clock) -> Self {
        const ENTRY_BYTES: usize = 400;
        let weigh = |_: &_, cached: &CachedHistory| {
            (ENTRY_BYTES + cached.history.as_ref().map_or(0, |h| h.size_in_bytes())) as u32
        };
        let cache = Cache::builder().max_capacity(CACHE_BYTES).weigher(weigh);
        Self {
            storelink,
            clock,
            cache: cache.time_to_live(KEEP_HISTORY.unsigned_abs()).build(),
            cap: RowCap::default(),
        }
    }

    /// The last 24 hours, and the history if StoreLink gives it.
    pub async fn with_history(
        &self,
        options: &RequestOptions,
        store: &StoreId,
        sku: &Sku,
        now: Timestamp,
    ) -> Result<Sales> {
        let key = (store.clone(), sku.clone());
        let Some(cached) = self.cache.get(&key).await.filter(|cached| now < cached.good_until)
        else {
            return Box::pin(self.first_sales(options, key, now)).await;
        };
        let Some(history) = cached.history else {
            return self.last_day(options, store, sku, now).await;
        };
        let since = whole_hour(history.until().min(now) - REREAD);
        let rows = self.storelink.sales(options, store, sku, since).await?;
        if self.cap.may_have_cut(&rows, now) {
            self.cache.invalidate(&key).await;
            return Box::pin(self.first_sales(options, key, now)).await;
        }
        Ok(self.total_sales(&rows, Some(Arc::new(history.updated(since, now, &rows))), now))
    }

    /// The last 24 hours alone.
    pub async fn last_day(
        &self,
        options: &RequestOptions,
        store: &StoreId,
        sku: &Sku,
        now: Timestamp,
    ) -> Result<Sales> {
        self.whole_day(&self.storelink.sales(options, store, sku, now - DAY).await?, now)
    }

    fn whole_day(&self, rows: &[Sale], now: Timestamp) -> Result<Sales> {
        if self.cap.has_cut(rows) {
            let happened = format!(
                "StoreLink gives only {} till rows at once, which is less than a day's.",
                rows.len()
            );
            return Err(Error::new(Code::BadReply, happened).on_storelink_leg());
        }
        Ok(self.total_sales(rows, None, now))
    }

    async fn first_sales(
        &self,
        options: &RequestOptions,
        key: (StoreId, Sku),
        now: Timestamp,
    ) -> Result<Sales> {
        let (store, sku) = &key;
        let since = now - DAY * HISTORY_DAYS as i32;
        let rows =
            match self.storelink.sales(&options.with_half_the_time(), store, sku, since).await {
                Ok(rows) => rows,
                Err(error)
                    if matches!(error.code(), Code::KeyRefused | Code::NotFound | Code::Busy) =>
                {
                    return Err(error);
                }
                Err(error) => {
                    let sales = self.last_day(options, store, sku, now).await?;
                    if matches!(
                        trace_partial_failure(error).code(),
                        Code::Rejected | Code::ReplyTooLarge
                    ) {
                        self.cache
                            .insert(
                                key,
                                CachedHistory { history: None, good_until: now + KEEP_REFUSAL },
                            )
                            .await;
                    }
                    return Ok(sales);
                }
            };
        let whole = self.total_sales(
            &rows,
            Some(Arc::new(HourlySales::from_sales(since, now, &rows))),
            now,
        );
        let mut sales = whole;
        let mut keep_for = KEEP_HISTORY;
        if self.cap.may_have_cut(&rows, now) {
            let day = self.storelink.sales(options, store, sku, now - DAY).await?;
            let count = |rows: &[Sale]| {
                rows.iter().filter(|row| (now - DAY..now).contains(&row.at)).count()
            };
            if count(&day) > count(&rows) {
                self.cap.found.store(rows.len(), Relaxed);
                sales = self.whole_day(&day, now)?;
                keep_for = KEEP_REFUSAL;
            }
        }
        self.cache
            .insert(
                key,
                CachedHistory { history: sales.history.clone(), good_until: now + keep_for },
            )
            .await;
        Ok(sales)
    }

    fn total_sales(
        &self,
        rows: &[Sale],
        history: Option<Arc<HourlySales>>,
        now: Timestamp,
    ) -> Sales {
        let since = now - DAY;
        let until = self.clock.now() + CLOCK_SKEW;
        let last_24h: Units = rows
            .iter()
            .filter(|row| (since..=until).contains(&row.at))
            .map(|row| row.quantity)
            .sum();
        let future_rows = rows.iter().filter(|row| row.at > until).count();
        Sales { last_24h: last_24h.at_least_zero(), history, future_rows }
    }
}

/// StoreLink may cap a reply's rows without saying so, and drop the newest. Where that may have
/// happened, the last 24 hours are asked for by themselves.
#[derive(Default)]
struct RowCap {
    /// A shorter reply than this was not capped.
    longest: AtomicUsize,
    /// The length of a reply that proved to lack rows, or 0.
    found: AtomicUsize,
}

impl RowCap {
    fn may_have_cut(&self, rows: &[Sale], now: Timestamp) -> bool {
        let count = rows.len();
        let round = count.is_multiple_of(50) || (count >= 64 && count.is_power_of_two());
        let stops_early = || rows.iter().all(|row| row.at < now - DAY);
        self.has_cut(rows) || (self.is_longest(count) && (round || stops_early()))
    }

    fn has_cut(&self, rows: &[Sale]) -> bool {
        self.is_longest(rows.len()) && rows.len() == self.found.load(Relaxed)
    }

    fn is_longest(&self, count: usize) -> bool {
        count > 0 && self.longest.fetch_max(count, Relaxed) <= count
    }
}

fn whole_hour(at: Timestamp) -> Timestamp {
    Timestamp::from_second(at.as_second() - at.as_second().rem_euclid(3600)).unwrap_or(at)
}
