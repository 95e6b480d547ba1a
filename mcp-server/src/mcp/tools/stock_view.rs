//! One shelf, as the stock check and the product report give it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    domain::{
        forecast::{Forecast, Risk},
        ids::{Sku, StoreId},
        units::Units,
    },
    service::ShelfCheck,
};

/// A shelf's figures, forecast and suggestion.
#[derive(Serialize, JsonSchema)]
pub struct StockView {
    /// The store.
    store_id: StoreId,
    /// Its name; null if unknown.
    store_name: Option<String>,
    /// The product.
    sku: Sku,
    /// Its name; null if unknown.
    product_name: Option<String>,
    /// Stock on StoreLink's books. It can be negative or fractional.
    on_hand: Units,
    /// Net of returns and voids.
    units_sold_last_24h: Units,
    /// units_sold_last_24h less on_hand.
    demand_gap: Units,
    /// By demand_gap alone.
    stockout_risk: Risk,
    /// Accepted or unconfirmed orders raised through this gateway and still to arrive; null if unknown.
    on_order: Option<Units>,
    /// Units in orders that wait for a buyer. Not part of on_order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pending_approval: Option<Units>,
    /// Units that have arrived and are not yet in on_hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    received_not_booked: Option<Units>,
    /// From four weeks of sales.
    forecast: Forecast,
    /// Units to order now, allowing for what is on order; null if unknown.
    suggested_quantity: Option<u32>,
    /// How suggested_quantity was worked out.
    suggestion_working: String,
    /// The warnings in short, such as order_held or stale_count, as a scan gives them.
    flags: Vec<&'static str>,
}

impl StockView {
    /// The view of a shelf that was just checked.
    pub fn new(stock: &ShelfCheck) -> Self {
        let facts = &stock.facts;
        let shelf = stock.facts.shelf();
        let cover = facts.cover.as_ref();
        Self {
            store_id: shelf.store_id,
            store_name: shelf.store_name,
            sku: shelf.sku,
            product_name: shelf.product_name,
            on_hand: facts.figures.on_hand,
            units_sold_last_24h: facts.figures.sold_last_24h,
            demand_gap: facts.demand_gap(),
            stockout_risk: stock.risk,
            on_order: cover.map(|cover| cover.on_order),
            pending_approval: cover.map(|cover| cover.held),
            received_not_booked: cover.map(|cover| cover.received_not_booked),
            forecast: stock.outlook.forecast.clone(),
            suggested_quantity: stock.outlook.suggested_quantity,
            suggestion_working: stock.outlook.working.clone(),
            flags: stock.flags().iter().map(|flag| flag.as_str()).collect(),
        }
    }
}
