//! One shelf in a scan: whether it is at risk, whether to order for it, and how it ranks.

use std::{cmp::Ordering, collections::BTreeSet};

use crate::{
    domain::{
        catalog::Shelf,
        forecast::{Forecast, Risk},
        order::Figures,
        transfer::{self, Transfer},
        units::Units,
        warning::Flag,
    },
    service::ShelfCheck,
};

/// From this chance of running out before a delivery, a shelf is at risk.
const LIKELY: f64 = 0.5;
/// Today there is no time to react, so a smaller chance counts.
const POSSIBLE: f64 = 0.2;

/// What the scan keeps of a shelf's check. The figures are the single check's own.
#[derive(Debug, Clone)]
pub struct ScanLine {
    /// The store and the product.
    pub shelf: Shelf,
    /// Its stock and sales.
    pub figures: Figures,
    /// `None` when the ledger is down.
    pub on_order: Option<Units>,
    /// In orders that wait for a buyer.
    pub held: Units,
    /// When it will be empty.
    pub forecast: Forecast,
    /// `None` when unknown.
    pub suggested_quantity: Option<u32>,
    /// Its warnings, in short.
    pub flags: BTreeSet<Flag>,
    /// Advice only: StoreLink has no route for it.
    pub transfer: Option<Transfer>,
    /// The name of the store that can spare the units.
    pub transfer_from_name: Option<String>,
    pub(super) at_risk: bool,
    pub(super) transfer_position: transfer::Shelf,
    hours_left: f64,
}

/// The groups of a list, in order.
///
/// Whatever becomes of an order, its shelf leaves the first group. That is why ordering what is
/// listed and scanning again reaches every shelf.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    /// It needs an order.
    Order,
    /// It needs an order, and the last one fell through. The next may too.
    OrderAgain,
    /// It lacks stock, or may, and ordering the suggestion will not help: that is blocked or
    /// unknown.
    AskBuyer,
    /// Its suggestion is 0.
    Covered,
}

impl ScanLine {
    /// Drops the sales history, so that a long scan stays small. A shelf at risk has nothing to
    /// spare.
    pub(super) fn new(stock: ShelfCheck) -> Self {
        let flags = stock.flags();
        let ShelfCheck { facts, risk, outlook, .. } = stock;
        let today = outlook.forecast.chance_empty_today;
        let later = outlook.forecast.chance_empty_before_delivery;
        let at_risk = risk == Risk::High
            || today.map_or(risk != Risk::Low, |chance| chance >= POSSIBLE)
            || later.is_some_and(|chance| chance >= LIKELY);
        let Figures { on_hand, sold_last_24h, at } = facts.figures;
        let hours_left = match outlook.empty_at {
            _ if on_hand <= Units::ZERO => 0.0,
            Some(empty_at) => empty_at.duration_since(at).as_secs_f64() / 3600.0,
            None if today.is_none() => 24.0 * on_hand.to_f64() / sold_last_24h.to_f64(),
            None => f64::INFINITY,
        };
        Self {
            shelf: facts.shelf(),
            figures: facts.figures,
            on_order: facts.cover.as_ref().map(|cover| cover.on_order),
            held: facts.cover.as_ref().map_or(Units::ZERO, |cover| cover.held),
            forecast: outlook.forecast,
            suggested_quantity: outlook.suggested_quantity,
            flags,
            transfer: None,
            transfer_from_name: None,
            at_risk,
            transfer_position: transfer::Shelf {
                store_id: facts.store.id.clone(),
                city: facts.store.city.clone(),
                short: outlook.short_before_delivery,
                can_spare: if at_risk { 0 } else { outlook.can_spare },
            },
            hours_left,
        }
    }

    /// Whether its suggestion is above 0, and nothing blocks an order for it.
    pub fn needs_an_order(&self) -> bool {
        self.priority() <= Priority::OrderAgain
    }

    /// An unknown suggestion is for a buyer to look at, and never counts as covered.
    pub(super) fn priority(&self) -> Priority {
        match self.suggested_quantity {
            Some(0) => Priority::Covered,
            None => Priority::AskBuyer,
            Some(_) if self.flags.contains(&Flag::OrderBlocked) => Priority::AskBuyer,
            Some(_) if self.flags.contains(&Flag::OrderFellThrough) => Priority::OrderAgain,
            Some(_) => Priority::Order,
        }
    }

    /// Soonest empty first; of those already empty, the one that sells most.
    pub(super) fn by_urgency(&self, other: &Self) -> Ordering {
        (self.hours_left.total_cmp(&other.hours_left))
            .then(other.figures.sold_last_24h.cmp(&self.figures.sold_last_24h))
            .then_with(|| self.shelf.store_id.cmp(&other.shelf.store_id))
            .then_with(|| self.shelf.sku.cmp(&other.shelf.sku))
    }
}
