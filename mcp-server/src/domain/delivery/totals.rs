//! The sum of a document's lines that belong together.

use std::collections::BTreeMap;

use crate::domain::units::Units;

/// Lines added up, so that neither their order nor how they are split matters.
#[derive(Default)]
pub(super) struct LineTotals {
    pub quantity: Units,
    /// Units by unit price. Lines without a price are only in `quantity`.
    pub by_price: BTreeMap<Units, Units>,
}

impl LineTotals {
    /// Adds one line, or other totals. `by_price` is pairs of a price and its units.
    pub fn add(&mut self, quantity: Units, by_price: impl IntoIterator<Item = (Units, Units)>) {
        self.quantity += quantity;
        for (price, units) in by_price {
            *self.by_price.entry(price).or_default() += units;
        }
    }
}
