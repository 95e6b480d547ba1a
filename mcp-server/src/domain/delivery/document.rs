//! A supplier's document, held against the ledger's orders.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    DeliveryLine, DiscrepancyKind, ExpectedOrder, Matching, expected::expected, invoice::Billing,
    match_delivery,
};
use crate::domain::{
    ids::{Label, OrderId, Reference, Sku, StoreId, SupplierId},
    order::{Order, State},
    text::counted,
    units::Units,
};

const READ_AS_INVOICE: &str = "These quantities fit a delivery that is already recorded, so this \
    was read as its invoice. If more goods have arrived, check again with document_type \
    delivery_note.";
const SURPLUS: &str = "Units that are over or not ordered count towards no order, so suggested \
    quantities do not allow for them until the store books them in StoreLink.";

/// Read in any letter case, with a space or a hyphen for the underscore.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::EnumString)]
#[serde(try_from = "String")]
#[strum(serialize_all = "snake_case")]
pub enum DocumentType {
    DeliveryNote,
    Confirmation,
    Invoice,
}

impl TryFrom<String> for DocumentType {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let name = name.to_lowercase().replace([' ', '-'], "_");
        name.parse().map_err(|_| "must be delivery_note, confirmation or invoice")
    }
}

/// What an agent read from a supplier's paper for one store.
#[derive(Debug, Clone)]
pub struct Document {
    pub store_id: StoreId,
    pub lines: Vec<DeliveryLine>,
    /// If `None`, the quantities tell a delivery note from an invoice.
    pub kind: Option<DocumentType>,
}

/// What is known of the products on a document.
#[derive(Debug, Clone, Default)]
pub struct ProductFacts {
    pub unit_costs: HashMap<Sku, Units>,
    pub suppliers: HashMap<Sku, SupplierId>,
    pub price_tolerance_percent: f64,
}

/// What a document was found to say. The ledger stores it as JSON, so its shape must stay.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Comparison {
    pub matching: Matching,
    pub warnings: Vec<String>,
}

/// A document that was recorded.
#[derive(Debug, Clone)]
pub struct Delivery {
    pub store_id: StoreId,
    /// As it was first given.
    pub document_number: Label,
    /// See [`Document::contents`].
    pub contents: String,
    pub comparison: Comparison,
    pub recorded_by: String,
    pub recorded_at: Timestamp,
}

impl Delivery {
    /// What stays of a document's number however it is typed.
    pub fn key(number: &Label) -> String {
        number.as_str().split_whitespace().collect::<String>().to_uppercase()
    }
}

impl Document {
    /// Each product once, however many lines it has.
    pub fn skus(&self) -> BTreeSet<&Sku> {
        self.lines.iter().map(|line| &line.sku).collect()
    }

    /// Equal for two readings of one document, however their lines are ordered or split.
    pub fn contents(&self) -> String {
        let mut totals = BTreeMap::<_, Units>::new();
        for DeliveryLine { sku, quantity, order_id, unit_price } in &self.lines {
            let order = order_id.as_ref().map(|id| id.as_str().to_uppercase()).unwrap_or_default();
            let price = unit_price.map(|price| price.to_string()).unwrap_or_default();
            *totals.entry(format!("{sku}\t{order}\t{price}")).or_default() += *quantity;
        }
        totals.into_iter().map(|(goods, quantity)| format!("{goods}\t{quantity}\n")).collect()
    }

    /// `orders` are the store's that were, or may have been, placed.
    pub fn compare(&self, orders: &[Order], known: &ProductFacts, now: Timestamp) -> Comparison {
        let awaited = expected(orders, now);
        let lines = self.lines_as_spelled_in(&awaited);
        let against = |orders: &[ExpectedOrder]| {
            let cost = |sku: &Sku| known.unit_costs.get(sku).copied();
            let supplier = |sku: &Sku| known.suppliers.get(sku).cloned();
            match_delivery(&lines, orders, cost, supplier, known.price_tolerance_percent, now)
        };
        let mut matching = against(&awaited);
        let billing = Billing::of(&lines, orders, now);
        let inferred = self.kind.is_none() && billing.explains(&matching);
        let is_invoice = inferred || self.kind == Some(DocumentType::Invoice);
        if is_invoice {
            matching =
                against(&Vec::from_iter(awaited.into_iter().map(|order| billing.billable(order))));
            billing.reword(&mut matching);
        }
        let surplus = |kind| matches!(kind, DiscrepancyKind::Over | DiscrepancyKind::NotOrdered);
        let has_surplus =
            !is_invoice && matching.discrepancies.iter().any(|found| surplus(found.kind));
        let general = [
            inferred.then(|| READ_AS_INVOICE.into()),
            has_surplus.then(|| SURPLUS.into()),
            self.unpriced(known),
        ];
        let matched: BTreeSet<&Reference> =
            matching.matches.iter().map(|matched| &matched.reference).collect();
        let doubtful =
            orders.iter().filter(|order| matched.contains(&order.reference)).filter_map(doubt);
        Comparison { warnings: general.into_iter().flatten().chain(doubtful).collect(), matching }
    }

    /// An order's name is the same in any letter case.
    fn lines_as_spelled_in(&self, orders: &[ExpectedOrder]) -> Vec<DeliveryLine> {
        let names =
            orders.iter().flat_map(|order| [order.reference.as_str(), order.order_id.as_str()]);
        let exact: BTreeSet<_> = names.collect();
        let spellings: HashMap<_, _> =
            exact.iter().map(|name| (name.to_uppercase(), *name)).collect();
        let respell = |id: &OrderId| {
            let spelling =
                spellings.get(&id.as_str().to_uppercase()).filter(|_| !exact.contains(id.as_str()));
            spelling.and_then(|name| name.parse().ok()).unwrap_or_else(|| id.clone())
        };
        let line = |line: &DeliveryLine| DeliveryLine {
            order_id: line.order_id.as_ref().map(respell),
            ..line.clone()
        };
        self.lines.iter().map(line).collect()
    }

    fn unpriced(&self, known: &ProductFacts) -> Option<String> {
        let priced =
            self.lines.iter().filter(|line| line.unit_price.is_some()).map(|line| &line.sku);
        let skus: BTreeSet<_> = priced.filter(|sku| !known.unit_costs.contains_key(*sku)).collect();
        let some = Vec::from_iter(skus.iter().take(10).map(|sku| sku.as_str())).join(", ");
        let count = counted(skus.len(), "product");
        let more = if skus.len() > 10 { ", …" } else { "" };
        (!skus.is_empty()).then(|| {
            format!(
                "Prices were not checked for {count} ({some}{more}): no product list gives their \
                 unit_cost."
            )
        })
    }
}

impl Comparison {
    /// For the audit trail.
    pub fn summary(&self) -> String {
        let Matching { matches, discrepancies, ambiguous } = &self.matching;
        let mut counts = BTreeMap::<_, usize>::new();
        let kinds = discrepancies.iter().map(|found| found.kind.in_words());
        for kind in kinds.chain(ambiguous.iter().map(|_| "unclear")) {
            *counts.entry(kind).or_default() += 1;
        }
        let problems =
            Vec::from_iter(counts.iter().map(|(kind, count)| format!("{count} {kind}"))).join(", ");
        let problems = if problems.is_empty() { "none".into() } else { problems };
        format!("It covers {}. Differences: {problems}.", counted(matches.len(), "order"))
    }
}

fn doubt(order: &Order) -> Option<String> {
    let reference = &order.reference;
    match order.state {
        State::Sending | State::Unconfirmed => Some(format!(
            "Order {reference} is unconfirmed, but this document suggests that it was placed. A \
             buyer should find it in StoreLink and resolve it."
        )),
        State::Cancelled => Some(format!(
            "StoreLink says that order {reference} was cancelled, so its units are not counted as \
             arrived. Ask the buyer whether to keep them."
        )),
        _ => None,
    }
}
