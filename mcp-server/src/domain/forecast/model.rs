//! The sales model: a level, times a weekday factor, times the hour's share, with a spread around
//! it.

use jiff::{Timestamp, tz::TimeZone};

use super::{
    daily::{DailyRate, Day},
    demand::Demand,
    history::{HISTORY_DAYS, Hour, HourlySales},
    hourly::{HourlyShares, at, weekday},
    time::{DAY, HOUR, ZoneOffsets, days_after, instant},
};

/// With fewer days than this, a buyer is told that there is no forecast.
pub(super) const FEWEST_DAYS: f64 = 5.0;
/// Clock changes further ahead than this are ignored: an hour no longer matters there.
const OFFSET_DAYS_AHEAD: f64 = 60.0;
/// A blank start less likely than this is missing history, and not a lack of demand.
const BLANK_START_CHANCE: f64 = 0.002;

/// What one shelf's history says about its demand in any period to come.
#[derive(Debug, Clone)]
pub struct Model {
    offsets: ZoneOffsets,
    hourly: HourlyShares,
    daily_rate: DailyRate,
    weighed_portion: Option<f64>,
    pub(super) days: f64,
    /// The end of the last hour with a sale.
    pub(super) last_sale: Option<Timestamp>,
    /// Where the history really starts, if it opens with an improbable blank.
    pub(super) late_start: Option<Timestamp>,
}

impl Model {
    /// Always gives a model, however thin the history: ask [`Self::is_reliable`] before using it.
    pub fn fit(history: &HourlySales, zone: &TimeZone) -> Self {
        Self::fit_before(history, zone, history.until())
    }

    /// Fits the part of the history before `until`, so that what came after can be judged against
    /// it.
    pub(super) fn fit_before(history: &HourlySales, zone: &TimeZone, until: Timestamp) -> Self {
        let offsets =
            ZoneOffsets::new(zone, history.since(), days_after(history.until(), OFFSET_DAYS_AHEAD));
        let until = until.clamp(history.since(), history.until()).as_second();
        let mut hours = history.net();
        hours.retain(|hour| hour.start < until);
        let late_start = late_start(&hours, history.since().as_second(), until, &offsets);
        let since = late_start.unwrap_or(history.since().as_second());

        let hourly = HourlyShares::learn(&hours, &offsets);
        let days = by_day(&hours, since, until, &offsets, &hourly);
        let weighed_portion = weighed_portion(&hours);
        Self {
            offsets,
            hourly,
            daily_rate: DailyRate::learn(days, weighed_portion.unwrap_or(1.0)),
            weighed_portion,
            days: (until - since) as f64 / DAY as f64,
            last_sale: hours.last().map(|hour| instant((hour.start + HOUR).min(until))),
            late_start: late_start.map(instant),
        }
    }

    /// Whether there is enough history to show the forecast to anyone.
    pub fn is_reliable(&self) -> bool {
        self.days >= FEWEST_DAYS && self.last_sale.is_some()
    }

    /// Between two instants, allowing for weekdays, hours of trade and clock changes.
    pub fn demand(&self, from: Timestamp, to: Timestamp) -> Demand {
        let spans = self.offsets.spans(from.as_second(), to.as_second());
        let mean: f64 = spans.map(|(from, to)| self.units_between(from, to)).sum();
        Demand::new(mean, self.daily_rate.variance(mean), self.weighed_portion)
    }

    /// Expected units a day, over a whole week.
    pub(super) fn daily_mean(&self) -> f64 {
        self.daily_rate.units_a_day.iter().sum::<f64>() / 7.0
    }

    /// The first minute at which `stock` is more likely sold than not, if that is within 28 days.
    pub(super) fn sold_out_at(&self, now: Timestamp, stock: f64) -> Option<Timestamp> {
        let gone =
            |minute: i64| self.demand(now, instant(minute * 60)).chance_of_selling(stock) >= 0.5;
        let mut early = now.as_second().div_euclid(60);
        let mut late = early + HISTORY_DAYS * DAY / 60;
        if !gone(late) {
            return None;
        }
        while late - early > 1 {
            let middle = early.midpoint(late);
            if gone(middle) { late = middle } else { early = middle }
        }
        Some(instant(late * 60))
    }

    /// Expected units between two local times.
    fn units_between(&self, from: i64, to: i64) -> f64 {
        let first = from.div_euclid(DAY);
        let last = to.div_euclid(DAY);
        let units = |day: i64| at(&self.daily_rate.units_a_day, weekday(day));
        let weeks = (last - first) / 7;
        let whole_days = (weeks * 7) as f64 * self.daily_mean()
            + (first + weeks * 7..last).map(units).sum::<f64>();
        whole_days + units(last) * self.hourly.share_before(last, to)
            - units(first) * self.hourly.share_before(first, from)
    }
}

/// The first sale, if sales at this pace would hardly have left such a blank before it.
fn late_start(hours: &[Hour], since: i64, until: i64, offsets: &ZoneOffsets) -> Option<i64> {
    let first = hours.first()?.start;
    let day = |hour: &Hour| offsets.local(hour.start).div_euclid(DAY);
    // Sales come in bursts, so one day is never more than three pieces of evidence.
    let evidence: usize = hours.chunk_by(|a, b| day(a) == day(b)).map(|day| day.len().min(3)).sum();
    let chance = ((until - first) as f64 / (until - since) as f64).powi(evidence as i32 - 1);
    (first - since > 2 * DAY && chance < BLANK_START_CHANCE).then_some(first)
}

fn by_day(
    hours: &[Hour],
    since: i64,
    until: i64,
    offsets: &ZoneOffsets,
    hourly: &HourlyShares,
) -> Vec<Day> {
    let from = offsets.local(since);
    let to = offsets.local(until);
    let first = from.div_euclid(DAY);
    let last = to.div_euclid(DAY);
    let blank = |day: i64| Day {
        weekday: weekday(day),
        units: 0.0,
        seen: (hourly.share_before(day, to) - hourly.share_before(day, from)).max(0.0),
    };
    let mut days: Vec<Day> = (first..=last).map(blank).collect();
    for hour in hours {
        if let Some(day) =
            days.get_mut((offsets.local(hour.start).div_euclid(DAY) - first) as usize)
        {
            day.units += hour.units;
        }
    }
    days
}

/// The mean purchase, if the product is sold in fractions.
fn weighed_portion(hours: &[Hour]) -> Option<f64> {
    let weighed =
        hours.iter().any(|hour| (hour.units - (hour.units + 0.5) as u64 as f64).abs() > 1e-3);
    let total = |of: fn(&Hour) -> f64| hours.iter().map(of).sum::<f64>();
    weighed.then(|| (total(|hour| hour.units) / total(|hour| hour.lines)).min(1.0))
}
