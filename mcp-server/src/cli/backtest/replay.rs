//! One series as the gateway would have seen it at a moment in the past.

use jiff::{SignedDuration, Span, Timestamp, tz::TimeZone};

use crate::domain::{
    forecast::{Demand, HISTORY_DAYS, HourlySales, Model, Sale, end_of_day},
    units::Units,
};

/// The window of the 24-hour rule, whatever the clocks do.
pub const DAY: SignedDuration = SignedDuration::from_hours(24);
/// How far back the gateway asks StoreLink for sales.
pub const HISTORY: SignedDuration = SignedDuration::from_hours(24 * HISTORY_DAYS);

/// Feeds the model as the gateway does, so that the backtest measures what runs in production.
pub struct Replay<'a> {
    /// In order of time.
    sales: &'a [Sale],
    zone: &'a TimeZone,
    /// Kept between moments and brought up to date, as in the gateway's cache.
    history: Option<HourlySales>,
}

/// Demand from some moment until a later one.
pub struct Prediction {
    pub until: Timestamp,
    pub demand: Demand,
}

impl<'a> Replay<'a> {
    /// `sales` must be in order of time.
    pub fn new(sales: &'a [Sale], zone: &'a TimeZone) -> Self {
        Self { sales, zone, history: None }
    }

    /// Until midnight, and until the same time in two and in three days. Sees only sales before
    /// `now`.
    pub fn predict(&mut self, now: Timestamp) -> anyhow::Result<[Prediction; 3]> {
        let start = whole_hour(now.checked_sub(HISTORY)?)?;
        let history =
            match self.history.take().filter(|known| (start..=now).contains(&known.until())) {
                Some(known) => {
                    let since = whole_hour(known.until())?;
                    known.updated(since, now, self.between(since, now))
                }
                None => HourlySales::from_sales(start, now, self.between(start, now)),
            };
        let model = Model::fit(self.history.insert(history), self.zone);
        let in_days = |days: i64| {
            self.zone.to_timestamp(self.zone.to_datetime(now).checked_add(Span::new().days(days))?)
        };
        let ends = [end_of_day(now, self.zone), in_days(2)?, in_days(3)?];
        Ok(ends.map(|until| Prediction { until, demand: model.demand(now, until) }))
    }

    /// Net units, and never below 0.
    pub fn sold(&self, from: Timestamp, to: Timestamp) -> Units {
        self.between(from, to).iter().map(|sale| sale.quantity).sum::<Units>().at_least_zero()
    }

    fn between(&self, from: Timestamp, to: Timestamp) -> &'a [Sale] {
        let index = |time: Timestamp| self.sales.partition_point(|sale| sale.at < time);
        self.sales.get(index(from)..index(to)).unwrap_or_default()
    }
}

fn whole_hour(at: Timestamp) -> Result<Timestamp, jiff::Error> {
    Timestamp::from_second(at.as_second().div_euclid(3600) * 3600)
}
