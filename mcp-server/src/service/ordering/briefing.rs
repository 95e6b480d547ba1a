//! What is known about a shelf when it is ordered for. It is best effort, and never stops the order.

use super::new_reference;
use crate::{
    domain::{
        catalog::Store,
        error::Result,
        forecast::{Position, Terms, far_less_would_sell, sells_at_yesterdays_pace},
        order::{Background, Cover, Excess, Figures, Line, Order, OrderWarning},
        units::Units,
    },
    service::{RequestContext, Service, context::trace_partial_failure, stock::shelf},
    storelink::RequestOptions,
};

/// A new order, with what was found out about its shelf.
pub(super) struct Briefing {
    pub order: Order,
    pub excess: Option<Excess>,
    pub warnings: Vec<OrderWarning>,
}

impl Service {
    /// It fails only if the ledger is down.
    pub(super) async fn brief(&self, context: &RequestContext, line: &Line) -> Result<Briefing> {
        let options = context.options.at_a_glance();
        let Line { store_id, sku, quantity } = line;
        let (store, product, figures, cover) = tokio::join!(
            self.store_or_less(&options, store_id),
            self.product_or_less(&options, sku, Some(store_id)),
            self.figures(&options, line),
            self.cover_for_a_decision(&options, line),
        );
        if cover.is_none() {
            // Orders that waited for a dead ledger in their request slots would leave none for reads.
            self.ledger.check().await?;
        }
        let excess = match &figures {
            Ok(figures) => self.excess(context, line, &store, &product.terms, figures).await,
            Err(_) => None,
        };
        let mut warnings = warnings(*quantity, &product.terms, cover);
        warnings.extend(excess.map(OrderWarning::Implausible));
        warnings.extend(product.problem.clone().map(match product.item {
            Some(_) => OrderWarning::SupplierUnknown,
            None => OrderWarning::ProductUnknown,
        }));
        warnings.extend(figures.clone().err().map(OrderWarning::StockUnknown));

        let shelf = shelf(&store, sku, &product);
        let caller = context.caller.name();
        let mut order = Order::new(new_reference(), shelf, *quantity, caller, self.clock.now());
        order.reason.clone_from(&context.reason);
        order.background = Background {
            figures: figures.ok(),
            supplier_id: product.item.as_ref().and_then(|item| item.supplier_id.clone()),
            supplier_name: product.supplier.as_ref().map(|supplier| supplier.name.clone()),
            lead_time_days: product.terms.lead_time_days,
            replaces: None,
        };
        Ok(Briefing { order, excess, warnings })
    }

    async fn figures(&self, options: &RequestOptions, line: &Line) -> Result<Figures> {
        let Line { store_id, sku, .. } = line;
        if let Some(seen) = self.last_seen.get(&(store_id.clone(), sku.clone())).await {
            return Ok(seen);
        }
        let at = self.clock.now();
        let read = tokio::try_join!(
            self.storelink.inventory(options, store_id, sku),
            self.day_of_sales(options, store_id, sku, at),
        );
        let (inventory, sales) = read.map_err(trace_partial_failure)?;
        Ok(Figures { on_hand: inventory.on_hand, sold_last_24h: sales.last_24h, at })
    }

    /// Reads the sales history only for an order that the last day's sales do not justify.
    async fn excess(
        &self,
        context: &RequestContext,
        line: &Line,
        store: &Store,
        terms: &Terms,
        figures: &Figures,
    ) -> Option<Excess> {
        let quantity = line.quantity;
        if sells_at_yesterdays_pace(quantity, figures.sold_last_24h, terms) {
            return None;
        }
        let options = context.options.at_a_glance();
        let now = self.clock.now();
        let sales = self.sales(&options, &line.store_id, &line.sku, now).await;
        let history = sales.map_err(trace_partial_failure).ok().and_then(|sales| sales.history);
        let position = Position {
            now,
            zone: store.zone.as_ref().unwrap_or(&self.settings.zone),
            on_hand: figures.on_hand,
            received_not_booked: Units::ZERO,
            counted_at: None,
            sold_last_24h: figures.sold_last_24h,
            history: history.as_deref(),
            terms,
            incoming: None,
        };
        let would_sell = far_less_would_sell(quantity, &position, &self.settings.planning)?;
        Some(Excess { quantity, would_sell, shelf_life_days: terms.shelf_life_days? })
    }
}

fn warnings(quantity: u32, terms: &Terms, cover: Option<Cover>) -> Vec<OrderWarning> {
    let coming = cover.map(|cover| cover.on_order).filter(|units| *units > Units::ZERO);
    let pack = terms.case_pack.filter(|pack| !quantity.is_multiple_of(*pack));
    let minimum = terms.min_order_quantity.filter(|minimum| quantity < *minimum);
    [
        coming.map(OrderWarning::AlreadyOnOrder),
        pack.map(|case_pack| OrderWarning::PartCase { quantity, case_pack }),
        minimum.map(|minimum| OrderWarning::BelowMinimum { quantity, minimum }),
    ]
    .into_iter()
    .flatten()
    .collect()
}
