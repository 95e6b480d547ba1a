//! The duplicate guard: what a shelf's recent orders mean for one more.

use jiff::{SignedDuration, Timestamp};

use super::{hold::HoldReason, record::Order, state::State};
use crate::domain::units::Units;

/// How long an accepted order or a decline answers a repeat, and lost units may be ordered again.
pub const LIVE_FOR: SignedDuration = SignedDuration::from_hours(12);

impl Order {
    /// Whether another order for the shelf would be a repeat or a rival of this one.
    pub fn is_live(&self, now: Timestamp) -> bool {
        let is_fresh = self.accepted_at.is_none_or(|at| now < at + LIVE_FOR);
        is_fresh && !self.state.was_never_placed() && self.standing_units() > Units::ZERO
    }
}

/// One shelf's orders that are unfinished or changed lately, oldest first.
#[derive(Debug, Clone, Copy)]
pub struct Guard<'a> {
    pub orders: &'a [Order],
    pub now: Timestamp,
}

impl<'a> Guard<'a> {
    /// The order that answers a request for `quantity`. It is matched by what was asked, so a
    /// client's repeat finds it whatever StoreLink has made of the quantity since.
    pub fn repeated_by(self, quantity: u32) -> Option<&'a Order> {
        self.live().chain(self.just_declined()).find(|order| order.quantity == quantity)
    }

    /// Why a request for `quantity`, which repeats nothing, needs a person.
    pub fn objection(self, quantity: u32) -> Option<HoldReason> {
        let rival = self.live().next().filter(|_| Units::from(quantity) > self.freed_units());
        let on_top = rival.map(|order| HoldReason::OnTopOf {
            reference: order.reference.clone(),
            quantity: order.quantity,
            status: order.status.clone(),
        });
        on_top.or_else(|| {
            let Order { reference, quantity, .. } = self.just_declined().last()?;
            Some(HoldReason::AfterDecline { reference: reference.clone(), quantity: *quantity })
        })
    }

    /// The units lately cut, cancelled or written off that no later order has taken up.
    pub fn freed_units(self) -> Units {
        let counted = self.orders.iter().filter(|order| !order.state.was_never_placed());
        counted.fold(Units::ZERO, |freed, order| {
            let asked = Units::from(order.quantity);
            // An older version did not say, so its orders are taken to have used all they could.
            let left = (freed - order.background.replaces.unwrap_or(asked)).at_least_zero();
            let lately = order.reduced_at.is_some_and(|at| self.now < at + LIVE_FOR);
            if lately { left + (asked - order.standing_units()).at_least_zero() } else { left }
        })
    }

    /// The orders that went out after `held` was held, which its approver may not know of.
    pub fn sent_since(self, held: &Order) -> Vec<Order> {
        let held_at = held.history.first().map_or(held.created_at, |change| change.at);
        // The ledger keeps `sent_at` in whole milliseconds.
        let is_since = |at: Timestamp| at.as_millisecond() >= held_at.as_millisecond();
        let is_news = |order: &&Order| {
            order.reference != held.reference
                && order.sent_at.is_some_and(is_since)
                && !order.state.was_never_placed()
                && order.standing_units() > Units::ZERO
        };
        self.orders.iter().filter(is_news).cloned().collect()
    }

    fn live(self) -> impl Iterator<Item = &'a Order> {
        self.orders.iter().filter(move |order| order.is_live(self.now))
    }

    fn just_declined(self) -> impl Iterator<Item = &'a Order> {
        let is_fresh = move |order: &Order| self.now < order.changed_at + LIVE_FOR;
        self.orders.iter().filter(move |order| order.state == State::Declined && is_fresh(order))
    }
}
