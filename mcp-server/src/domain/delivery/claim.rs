//! A discrepancy on a recorded delivery, which stays open with the supplier until a buyer closes
//! it.

use jiff::Timestamp;

use super::{Discrepancy, DiscrepancyKind};
use crate::domain::{
    catalog::Shelf,
    ids::{Label, SupplierId},
    units::Units,
};

/// The number by which a buyer closes a claim.
pub type ClaimId = i64;

/// It keeps the names and figures of the day it was raised.
#[derive(Debug, Clone)]
pub struct Claim {
    /// Given by the ledger.
    pub id: ClaimId,
    pub shelf: Shelf,
    pub supplier_id: Option<SupplierId>,
    pub supplier_name: Option<String>,
    pub document_number: Label,
    /// The kind, the order and the figures.
    pub discrepancy: Discrepancy,
    /// Of a shortfall, what later deliveries brought.
    pub arrived_since: Units,
    pub raised_at: Timestamp,
    pub closed: Option<Closing>,
}

/// Who closed a claim, when, and what they said.
#[derive(Debug, Clone)]
pub struct Closing {
    pub by: String,
    pub at: Timestamp,
    pub note: Option<String>,
}

impl Claim {
    /// What the supplier got wrong.
    pub fn kind(&self) -> DiscrepancyKind {
        self.discrepancy.kind
    }

    /// Its name, else its id.
    pub fn supplier(&self) -> String {
        let by_id = || self.supplier_id.as_ref().map(|id| format!("Supplier {id}"));
        self.supplier_name.clone().or_else(by_id).unwrap_or_else(|| "Unknown supplier".into())
    }

    /// Of a shortfall, what has still not come.
    pub fn still_owed(&self) -> Option<Units> {
        let owed = self.discrepancy.expected - self.discrepancy.delivered - self.arrived_since;
        (self.kind().is_shortfall() && owed > Units::ZERO).then_some(owed)
    }

    /// Tells suppliers apart exactly: a file that goes to one must hold no other's prices.
    pub fn supplier_key(&self) -> String {
        self.supplier_id.as_ref().map_or_else(|| self.supplier(), ToString::to_string)
    }

    /// The whole claim, for a buyer.
    pub fn sentence(&self) -> String {
        let Discrepancy { kind, expected, delivered, difference, order_id, .. } = &self.discrepancy;
        let product = self.shelf.product();
        let lacking = *expected - *delivered;
        let price = |price: Option<Units>| price.unwrap_or_default();
        let what = match kind {
            DiscrepancyKind::Short => {
                format!("brought {delivered} of {expected} × {product}: {lacking} short")
            }
            DiscrepancyKind::Over => {
                format!(
                    "brought {delivered} × {product} where {expected} were due: {difference} too \
                     many"
                )
            }
            DiscrepancyKind::NotOrdered => {
                format!("brought {delivered} × {product}, for which no order is known")
            }
            DiscrepancyKind::Missing => {
                format!("brought none of the {expected} × {product} that were due")
            }
            DiscrepancyKind::Price => format!(
                "prices {delivered} × {product} at {} each, not {}",
                price(self.discrepancy.unit_price),
                price(self.discrepancy.expected_price)
            ),
        };
        let order = order_id.as_ref().map(|id| format!(" (order {id})")).unwrap_or_default();
        let since = match self.arrived_since {
            none if none == Units::ZERO => String::new(),
            all if all >= lacking => " The rest has since arrived.".into(),
            some => format!(" Since then {some} arrived, which leaves {}.", lacking - some),
        };
        format!("Delivery {} to {} {what}{order}.{since}", self.document_number, self.shelf.store())
    }
}
