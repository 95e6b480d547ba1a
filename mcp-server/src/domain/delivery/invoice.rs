//! An invoice bills goods that may be recorded already, so it is held against what arrived, not
//! what is left.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{
    DeliveryLine, DiscrepancyKind, ExpectedOrder, Matching,
    expected::{PAPERWORK_LAG, arrival},
};
use crate::domain::{
    ids::{Reference, Sku},
    order::Order,
    units::Units,
};

/// What a document bills, beside the deliveries that are already recorded.
pub(super) struct Billing<'a> {
    billed: HashMap<&'a Sku, Units>,
    /// The orders for which a delivery was recorded.
    arrived: HashMap<&'a Reference, &'a Order>,
    /// For each product, the one of those that a line without an order id bills.
    likeliest: HashMap<&'a Sku, &'a Order>,
}

impl<'a> Billing<'a> {
    /// Of several recorded orders, the likeliest is one whose quantity fits, and then the newest.
    pub fn of(lines: &'a [DeliveryLine], orders: &'a [Order], now: Timestamp) -> Self {
        let mut billed = HashMap::<_, Units>::new();
        for line in lines {
            *billed.entry(&line.sku).or_default() += line.quantity;
        }
        let mut arrived: Vec<_> =
            orders.iter().filter(|order| order.received > Units::ZERO).collect();
        let mut billing = Self { billed, arrived: HashMap::new(), likeliest: HashMap::new() };
        arrived.sort_by_key(|order| (billing.fits(order), order.created_at));
        for order in arrived {
            billing.arrived.insert(&order.reference, order);
            if now <= arrival(order) + PAPERWORK_LAG {
                billing.likeliest.insert(&order.shelf.sku, order);
            }
        }
        billing
    }

    /// Whether what looks like a surplus on a delivery note is just the bill for a recorded
    /// delivery.
    pub fn explains(&self, as_note: &Matching) -> bool {
        as_note.discrepancies.iter().any(|found| {
            matches!(found.kind, DiscrepancyKind::Over | DiscrepancyKind::NotOrdered)
                && self.is_settled(&found.sku)
        })
    }

    /// What may be billed: the units that arrived or, where nothing is recorded yet, those ordered.
    pub fn billable(&self, order: ExpectedOrder) -> ExpectedOrder {
        if !self.arrived.contains_key(&order.reference) {
            return ExpectedOrder {
                due: None,
                open: order.open && !self.is_settled(&order.sku),
                ..order
            };
        }
        let open = self
            .likeliest
            .get(&order.sku)
            .is_some_and(|likeliest| likeliest.reference == order.reference);
        ExpectedOrder { ordered: order.received, received: Units::ZERO, due: None, open, ..order }
    }

    /// Says in an invoice's terms what was found against [`Self::billable`] orders.
    pub fn reword(&self, matching: &mut Matching) {
        for matched in &mut matching.matches {
            matched.order_open |= self.arrived.contains_key(&matched.reference);
        }
        matching.discrepancies.retain_mut(|found| {
            let Some(order) =
                found.reference.as_ref().and_then(|reference| self.arrived.get(reference))
            else {
                return true;
            };
            if found.kind == DiscrepancyKind::Over {
                let billed = found.delivered;
                let arrived = order.received;
                found.suggested_action = format!(
                    "The invoice bills {billed}, and {arrived} are recorded as received on this \
                     order. Do not pay for the other {} before they are accounted for.",
                    billed - arrived
                );
                if billed <= order.agreed_quantity() {
                    found.kind = DiscrepancyKind::Short;
                    found.expected = billed;
                    found.delivered = arrived;
                    found.difference = arrived - billed;
                }
                return true;
            }
            // Part of a delivery may be on another invoice.
            !found.kind.is_shortfall()
        });
    }

    fn fits(&self, order: &Order) -> bool {
        let billed = self.billed.get(&order.shelf.sku);
        billed.is_some_and(|billed| [order.received, order.agreed_quantity()].contains(billed))
    }

    fn is_settled(&self, sku: &Sku) -> bool {
        self.likeliest.get(sku).is_some_and(|order| self.fits(order))
    }
}
