//! What is known about a shelf when it is ordered for. It is best effort, and never stops the order.

use jiff::Timestamp;

use super::new_reference;
use crate::{
    domain::{
        error::Result,
        forecast::Terms,
        order::{Background, Cover, Figures, Line, Order},
        units::Units,
    },
    service::{RequestContext, Service, context::trace_partial_failure, stock::shelf},
    storelink::RequestOptions,
};

impl Service {
    /// A new order with the stock behind it, and warnings about it. It fails only if the ledger is down.
    pub(super) async fn draft(
        &self,
        context: &RequestContext,
        line: &Line,
    ) -> Result<(Order, Vec<String>)> {
        let options = context.options.at_a_glance();
        let Line { store_id, sku, quantity } = line;
        let (store, product, figures, cover) = tokio::join!(
            self.store_or_less(&options, store_id),
            self.product_or_less(&options, sku, Some(store_id)),
            self.figures(&options, line),
            // This also learns of a cancellation, which frees the shelf for a new order.
            async {
                Some(self.cover(&options, self.unfinished_orders(sku, Some(store_id)).await?).await)
            },
        );
        if cover.is_none() {
            // Orders that waited for a dead ledger in their request slots would leave none for reads.
            self.ledger.check().await?;
        }
        let mut warnings = warnings(*quantity, &product.terms, cover);
        warnings.extend(product.warning());
        warnings.extend(
            figures
                .as_ref()
                .err()
                .map(|error| format!("The stock behind this order is unknown. {error}")),
        );
        let shelf = shelf(&store, sku, &product);
        let mut order = Order::draft(
            new_reference(),
            shelf,
            *quantity,
            context.caller.name(),
            Timestamp::now(),
        );
        order.reason.clone_from(&context.reason);
        order.background = Background {
            figures: figures.ok(),
            supplier_id: product.item.as_ref().and_then(|item| item.supplier_id.clone()),
            supplier_name: product.supplier.as_ref().map(|supplier| supplier.name.clone()),
            lead_time_days: product.terms.lead_time_days,
        };
        Ok((order, warnings))
    }

    async fn figures(
        &self,
        options: &RequestOptions,
        Line { store_id, sku, .. }: &Line,
    ) -> Result<Figures> {
        if let Some(seen) = self.last_seen.get(&(store_id.clone(), sku.clone())).await {
            return Ok(seen);
        }
        let at = Timestamp::now();
        let read = tokio::try_join!(
            self.storelink.inventory(options, store_id, sku),
            self.day_of_sales(options, store_id, sku, at),
        );
        let (inventory, sales) = read.map_err(trace_partial_failure)?;
        Ok(Figures { on_hand: inventory.on_hand, sold_last_24h: sales.last_24h, at })
    }
}

fn warnings(quantity: u32, terms: &Terms, cover: Option<Cover>) -> Vec<String> {
    let coming = cover.map(|cover| cover.on_order).filter(|units| *units > Units::ZERO);
    let pack = terms.case_pack.filter(|pack| !quantity.is_multiple_of(*pack));
    let minimum = terms.min_order_quantity.filter(|minimum| quantity < *minimum);
    [
        coming.map(|units| format!("This store has {units} already on order.")),
        pack.map(|pack| format!("{quantity} is not a whole number of cases: a case holds {pack}.")),
        minimum.map(|minimum| format!("{quantity} is below the supplier's minimum of {minimum}.")),
    ]
    .into_iter()
    .flatten()
    .collect()
}
