//! One shelf: what it holds, what it sells, what is coming, and what to order.

use std::{collections::BTreeSet, pin::pin, sync::Arc, time::Duration};

use jiff::{Timestamp, tz::TimeZone};
use moka::future::Cache;

use super::{Product, RequestContext, Service, context::trace_partial_failure, sales::Sales};
use crate::{
    domain::{
        caller::Scope,
        catalog::{Shelf, Store},
        error::Result,
        forecast::{HourlySales, Outlook, Position, Risk, assess},
        ids::{Sku, StoreId},
        order::{Cover, Figures, Guard, Order},
        step::AuditEntry,
        units::Units,
        warning::{Flag, ShelfWarning},
    },
    storelink::{Inventory, RequestOptions},
    wording::shelf::shelf_warning,
};

/// The figures that callers were just shown, kept as the record of why they order. Never served as stock.
pub type LastSeen = Cache<(StoreId, Sku), Figures>;

pub fn last_seen() -> LastSeen {
    Cache::builder().max_capacity(5_000).time_to_live(Duration::from_mins(5)).build()
}

/// What was read about a shelf.
pub struct ShelfFacts {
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

impl ShelfFacts {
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

/// A shelf that has been checked.
pub struct Stock {
    pub facts: ShelfFacts,
    /// By the 24-hour rule.
    pub risk: Risk,
    pub outlook: Outlook,
    /// The outlook's, and all others.
    pub warnings: Vec<ShelfWarning>,
}

impl Stock {
    /// Its warnings, in short.
    pub fn flags(&self) -> BTreeSet<Flag> {
        Flag::all_of(&self.warnings)
    }

    /// Its warnings, with times on the store's clock.
    pub fn warning_sentences(&self) -> Vec<String> {
        let ShelfFacts { figures, zone, .. } = &self.facts;
        self.warnings.iter().map(|warning| shelf_warning(warning, figures.at, zone)).collect()
    }

    /// The step of a single check.
    pub fn audit_entry(&self) -> AuditEntry {
        let shelf = self.facts.shelf();
        let Figures { on_hand, sold_last_24h, .. } = self.facts.figures;
        let on_order = match &self.facts.cover {
            Some(cover) if cover.on_order == Units::ZERO => String::new(),
            Some(cover) => format!(", with {} on order", cover.on_order),
            None => ", with an unknown amount on order".into(),
        };
        let gap = self.facts.demand_gap();
        let risk = self.risk;
        let result = format!(
            "It had {on_hand} left and sold {sold_last_24h} in the last day{on_order}: a gap of {gap}, so the risk \
             of running out is {risk}."
        );
        AuditEntry::new(format!("Checked {} at {}.", shelf.product(), shelf.store()), result)
            .about(Some(&shelf.store_id), Some(&shelf.sku))
    }
}

impl Service {
    /// The single check.
    pub async fn stock(
        &self,
        context: &RequestContext,
        store_id: &StoreId,
        sku: &Sku,
    ) -> Result<Stock> {
        self.admit(context, Scope::StockRead, store_id).await?;
        let options = &context.options;
        let side = context.options.with_half_the_time();
        let (till, store, product, orders) = tokio::join!(
            self.read_shelf(options, store_id, sku),
            self.store_or_less(&side, store_id),
            self.product_or_less(&side, sku, Some(store_id)),
            async {
                let orders = self.current_orders(sku, Some(store_id)).await?;
                Some(self.refreshed_orders(&side, orders).await)
            },
        );
        let stock = self.assess(till?, store, sku, Arc::new(product), orders);
        self.note_seen(&stock.facts.shelf(), stock.facts.figures).await;
        Ok(stock)
    }

    /// The two requests that a shelf costs, made together.
    pub(super) async fn read_shelf(
        &self,
        options: &RequestOptions,
        store: &StoreId,
        sku: &Sku,
    ) -> Result<ShelfRead> {
        let now = self.clock.now();
        let mut inventory = pin!(self.storelink.inventory(options, store, sku));
        let mut sales = pin!(self.sales(options, store, sku, now));
        // When both fail, the inventory's error says more: it knows what the store does not carry.
        let (inventory, sales) = tokio::select! {
            biased;
            inventory = &mut inventory => (inventory?, sales.await?),
            sales = &mut sales => (inventory.await?, sales?),
        };
        Ok(ShelfRead { now, inventory, sales })
    }

    /// Judges what was read. The single check and the sweep both end here, and add nothing of their own,
    /// so they cannot disagree about a shelf.
    pub(super) fn assess(
        &self,
        ShelfRead { now, inventory, sales }: ShelfRead,
        store: Arc<Store>,
        sku: &Sku,
        product: Arc<Product>,
        orders: Option<ShelfOrders>,
    ) -> Stock {
        let (orders, cover) = orders.map(|shelf| (shelf.orders, shelf.cover)).unzip();
        let facts = ShelfFacts {
            zone: store.zone.clone().unwrap_or_else(|| self.settings.zone.clone()),
            store,
            sku: sku.clone(),
            product,
            figures: Figures { on_hand: inventory.on_hand, sold_last_24h: sales.last_24h, at: now },
            counted_at: inventory.counted_at,
            history: sales.history,
            cover,
        };
        let outlook = assess(&facts.position(), &self.settings.planning);

        let rows = sales.future_rows;
        let mut warnings = Vec::from_iter((rows > 0).then_some(ShelfWarning::FutureSales { rows }));
        warnings.extend(outlook.warnings.iter().copied().map(ShelfWarning::Forecast));
        warnings.extend(facts.product.warning());
        match &facts.cover {
            Some(cover) => warnings.extend(cover.warnings.iter().cloned().map(ShelfWarning::Cover)),
            None => warnings.push(ShelfWarning::OrdersUnknown),
        }
        if let (Some(suggested), Some(orders)) = (outlook.suggested_quantity, &orders) {
            let guard = Guard { orders, now };
            warnings.extend(ShelfWarning::about_ordering(suggested, guard, &self.settings.policy));
        }
        warnings
            .extend(self.storelink.keys_are_unreadable().then_some(ShelfWarning::KeysUnreadable));
        Stock { risk: self.settings.planning.risk(facts.demand_gap()), facts, outlook, warnings }
    }

    /// A product's orders that are unfinished or changed lately. `None` when the ledger is down.
    pub(super) async fn current_orders(
        &self,
        sku: &Sku,
        store: Option<&StoreId>,
    ) -> Option<Vec<Order>> {
        self.ledger
            .if_up(self.ledger.current_orders(sku, store))
            .await
            .map_err(trace_partial_failure)
            .ok()
    }

    /// One shelf's orders, after asking StoreLink about those not heard of lately.
    pub(super) async fn refreshed_orders(
        &self,
        options: &RequestOptions,
        mut orders: Vec<Order>,
    ) -> ShelfOrders {
        let cover = self.cover(options, &mut orders).await;
        ShelfOrders { orders, cover }
    }

    pub(super) async fn note_seen(&self, shelf: &Shelf, figures: Figures) {
        self.last_seen.insert((shelf.store_id.clone(), shelf.sku.clone()), figures).await;
    }
}

/// A shelf's current orders, and what they will bring.
pub(super) struct ShelfOrders {
    orders: Vec<Order>,
    cover: Cover,
}

/// A shelf's stock and sales, as StoreLink gave them at `now`.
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
