//! One shelf: what it holds, what it sells, what is coming, and what to order.

use std::{pin::pin, sync::Arc, time::Duration};

use jiff::{Timestamp, tz::TimeZone};
use moka::future::Cache;

use super::{Call, Product, Service, call::went_on_without, sales::Sales};
use crate::{
    domain::{
        caller::Scope,
        catalog::{Shelf, Store},
        error::Result,
        forecast::{HourlySales, Outlook, Planning, Position, Risk, assess},
        ids::{Sku, StoreId},
        order::{Cover, Figures, Order},
        step::Account,
        units::Units,
    },
    storelink::{Errand, Inventory},
};

const LEDGER_DOWN: &str =
    "The gateway's record of orders cannot be reached, so what is on order is unknown.";

/// The figures that callers were just shown, kept as the record of why they order. Never served as stock.
pub type LastSeen = Cache<(StoreId, Sku), Figures>;

pub fn last_seen() -> LastSeen {
    Cache::builder().max_capacity(5_000).time_to_live(Duration::from_mins(5)).build()
}

/// What was read about a shelf.
pub struct Reading {
    pub store: Arc<Store>,
    pub sku: Sku,
    pub product: Arc<Product>,
    pub zone: TimeZone,
    pub figures: Figures,
    pub counted_at: Option<Timestamp>,
    pub history: Option<Arc<HourlySales>>,
    /// `None` when the ledger is down.
    pub cover: Option<Cover>,
}

impl Reading {
    pub fn shelf(&self) -> Shelf {
        shelf(&self.store, &self.sku, &self.product)
    }

    pub fn demand_gap(&self) -> Units {
        self.figures.sold_last_24h - self.figures.on_hand
    }

    pub fn position(&self) -> Position<'_> {
        Position {
            now: self.figures.at,
            zone: &self.zone,
            on_hand: self.figures.on_hand,
            received_not_booked: self
                .cover
                .as_ref()
                .map_or(Units::ZERO, |cover| cover.received_not_booked),
            counted_at: self.counted_at,
            sold_last_24h: self.figures.sold_last_24h,
            history: self.history.as_deref(),
            terms: &self.product.terms,
            incoming: self.cover.as_ref().map(|cover| cover.incoming.as_slice()),
        }
    }
}

pub struct Stock {
    pub reading: Reading,
    /// By the 24-hour rule.
    pub risk: Risk,
    pub outlook: Outlook,
    /// The outlook's, and all others.
    pub warnings: Vec<String>,
}

impl Stock {
    fn new(reading: Reading, planning: &Planning, mut warnings: Vec<String>) -> Self {
        let mut outlook = assess(&reading.position(), planning);
        warnings.append(&mut outlook.warnings);
        warnings.extend(reading.product.warning());
        warnings.extend(
            reading
                .cover
                .as_ref()
                .map_or_else(|| vec![LEDGER_DOWN.into()], |cover| cover.warnings.clone()),
        );
        Self { risk: planning.risk(reading.demand_gap()), reading, outlook, warnings }
    }

    pub fn account(&self) -> Account {
        let shelf = self.reading.shelf();
        let Figures { on_hand, sold_last_24h, .. } = self.reading.figures;
        let on_order = match &self.reading.cover {
            Some(cover) if cover.on_order == Units::ZERO => String::new(),
            Some(cover) => format!(", with {} on order", cover.on_order),
            None => ", with an unknown amount on order".into(),
        };
        let gap = self.reading.demand_gap();
        let risk = self.risk;
        let result = format!(
            "It had {on_hand} left and sold {sold_last_24h} in the last day{on_order}: a gap of {gap}, so the risk \
             of running out is {risk}."
        );
        Account::new(format!("Checked {} at {}.", shelf.product(), shelf.store()), result)
            .about(Some(&shelf.store_id), Some(&shelf.sku))
    }
}

impl Service {
    pub async fn stock(&self, call: &Call, store_id: &StoreId, sku: &Sku) -> Result<Stock> {
        self.admit(call, Scope::StockRead, store_id).await?;
        let errand = &call.errand;
        let side = call.errand.with_half_the_time();
        let (till, store, product, orders) = tokio::join!(
            self.read_shelf(errand, store_id, sku),
            self.store_or_less(&side, store_id),
            self.product_or_less(&side, sku, Some(store_id)),
            async {
                Some(self.cover(&side, self.unfinished_orders(sku, Some(store_id)).await?).await)
            },
        );
        let mut stock = self.assess(till?, store, sku, Arc::new(product), orders);
        stock.warnings.extend(self.keys_warning());
        self.note_seen(&stock.reading.shelf(), stock.reading.figures).await;
        Ok(stock)
    }

    /// The two requests that a shelf costs, made together.
    pub(super) async fn read_shelf(
        &self,
        errand: &Errand,
        store: &StoreId,
        sku: &Sku,
    ) -> Result<ShelfRead> {
        let now = Timestamp::now();
        let mut inventory = pin!(self.storelink.inventory(errand, store, sku));
        let mut sales = pin!(self.sales(errand, store, sku, now));
        // When both fail, the inventory's error says more: it knows what the store does not carry.
        let (inventory, sales) = tokio::select! {
            biased;
            inventory = &mut inventory => (inventory?, sales.await?),
            sales = &mut sales => (inventory.await?, sales?),
        };
        Ok(ShelfRead { now, inventory, sales })
    }

    pub(super) fn assess(
        &self,
        ShelfRead { now, inventory, sales }: ShelfRead,
        store: Arc<Store>,
        sku: &Sku,
        product: Arc<Product>,
        cover: Option<Cover>,
    ) -> Stock {
        let reading = Reading {
            zone: store.zone.clone().unwrap_or_else(|| self.rules.zone.clone()),
            store,
            sku: sku.clone(),
            product,
            figures: Figures { on_hand: inventory.on_hand, sold_last_24h: sales.last_24h, at: now },
            counted_at: inventory.counted_at,
            history: sales.history,
            cover,
        };
        Stock::new(reading, &self.rules.planning, Vec::from_iter(sales.warning))
    }

    /// `None` when the ledger is down.
    pub(super) async fn unfinished_orders(
        &self,
        sku: &Sku,
        store: Option<&StoreId>,
    ) -> Option<Vec<Order>> {
        self.ledger
            .if_up(self.ledger.unfinished_orders(sku, store))
            .await
            .map_err(went_on_without)
            .ok()
    }

    pub(super) async fn note_seen(&self, shelf: &Shelf, figures: Figures) {
        self.last_seen.insert((shelf.store_id.clone(), shelf.sku.clone()), figures).await;
    }
}

pub(super) struct ShelfRead {
    now: Timestamp,
    inventory: Inventory,
    sales: Sales,
}

pub(super) fn shelf(store: &Store, sku: &Sku, product: &Product) -> Shelf {
    let store_name = store.name.clone();
    let product_name = product.name.clone();
    Shelf { store_id: store.id.clone(), sku: sku.clone(), store_name, product_name }
}
