//! Reasons to doubt the figures.

use jiff::Timestamp;

use super::{
    Model, Position, Risk,
    clock::days_after,
    situation::{Silence, Situation},
    words::{rough, when},
};
use crate::domain::units::Units;

const STALE_AFTER_DAYS: f64 = 1.0;
const SPIKE_CHANCE: f64 = 0.002;

pub fn collect(situation: &Situation, chance_today: Option<f64>) -> Vec<String> {
    let position = situation.position;
    let negative = (position.on_hand < Units::ZERO).then(|| {
        format!(
            "On-hand is {}, which cannot be right; it is planned as 0. Ask for a count.",
            position.on_hand
        )
    });
    let stale = stale_count(position)
        .map(|at| format!("The stock figure is stale: it dates from {}.", when(at, position)));
    let late_start = situation.late_start.map(|at| {
        let start = when(at, position);
        format!("No sales before {start} (a new product, or history cut short); the blank days are left out.")
    });
    let overdue = Some(situation.due_by(days_after(position.now, -1.0)))
        .filter(|units| *units > Units::ZERO)
        .map(|units| {
            format!(
                "{units} on order are over a day late but still count as cover. Check the delivery."
            )
        });
    let disagreement = chance_today.and_then(|chance| disagreement(situation, chance));
    [negative, lost_sales(situation), stale, spike(situation), disagreement, late_start, overdue]
        .into_iter()
        .flatten()
        .collect()
}

pub fn stale_count(position: &Position) -> Option<Timestamp> {
    position.counted_at.filter(|at| *at < days_after(position.now, -STALE_AFTER_DAYS))
}

fn lost_sales(situation: &Situation) -> Option<String> {
    let Some(Silence { since, usual_units }) = situation.silence else {
        return situation
            .is_empty()
            .then(|| "The shelf is empty, so recent sales may understate demand.".into());
    };
    let quiet = format!(
        "nothing has sold since {}, when about {} would be usual",
        when(since, situation.position),
        rough(usual_units)
    );
    Some(if situation.position.on_hand <= Units::ZERO {
        format!("The empty shelf hides demand: {quiet}. The forecast leaves that time out.")
    } else {
        format!(
            "{} on the books, but {quiet}. Unless the store was shut, ask for a count.",
            situation.position.on_hand
        )
    })
}

fn spike(situation: &Situation) -> Option<String> {
    let position = situation.position;
    let sold = position.sold_last_24h.to_f64();
    let yesterday = days_after(position.now, -1.0);
    if sold < 1.2 * situation.model.as_ref().ok()?.demand(yesterday, position.now).mean() {
        return None;
    }
    let before = Model::fit_before(position.history?, position.zone, yesterday);
    let usual = before.demand(yesterday, position.now);
    let improbable = before.is_reliable() && usual.chance_of_selling(sold) < SPIKE_CHANCE;
    (improbable && sold >= 2.0 * usual.mean()).then(|| {
        format!(
            "Sales spike: {} in the last 24 hours against a usual {}. Check for a promotion or a till error.",
            position.sold_last_24h,
            rough(usual.mean())
        )
    })
}

/// Says why the 24-hour rule and the forecast point different ways.
fn disagreement(situation: &Situation, chance: f64) -> Option<String> {
    let position = situation.position;
    let sold = position.sold_last_24h;
    let risk = situation.planning.risk(sold - position.on_hand);
    if situation.is_empty() {
        return (risk == Risk::Low).then(|| {
            "The 24-hour rule says low only because an empty shelf sells nothing.".into()
        });
    }
    let model = situation.model.as_ref().ok()?;
    let ahead = model.demand(position.now, situation.midnight).mean();
    let daily = model.daily_mean();
    let why = match risk {
        Risk::Low if chance < 0.5 => return None,
        Risk::High | Risk::Moderate if chance >= 0.2 => return None,
        Risk::Low => {
            format!(
                "about {} more should sell today, against {sold} in the last 24 hours",
                rough(ahead)
            )
        }
        _ if position.received_not_booked > Units::ZERO => {
            "goods have arrived that are not yet booked".into()
        }
        _ if sold.to_f64() > 1.5 * daily => {
            format!("the last 24 hours' {sold} is well above the usual")
        }
        _ => format!("only about {} more should sell before closing", rough(ahead)),
    };
    let percent = (chance * 100.0).round();
    Some(format!(
        "The 24-hour rule says {risk}, but the chance of running out today is {percent}%: {why}."
    ))
}
