//! What StoreLink and the assortment can add to a document. It is best effort, and gathered before
//! any lock.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use futures::future::join_all;
use jiff::Timestamp;

use super::Deliveries;
use crate::{
    domain::{
        actor::Actor,
        catalog::{Store, store_label},
        delivery::{Claim, Comparison, Delivery, Discrepancy, Document, ProductFacts},
        error::{Error, Result},
        ids::{Reference, Sku},
        order::{Order, Report, State},
        units::Units,
    },
    service::{Product, RequestContext, context::trace_partial_failure},
    storelink::{Lane, RequestOptions},
    wording,
};

/// All that recording needs from StoreLink, so that no request is made under a lock.
pub struct DocumentFacts {
    store: Arc<Store>,
    products: HashMap<Sku, Product>,
    known: ProductFacts,
    reports: HashMap<Reference, Report>,
    /// Why some order's latest status is missing.
    not_refreshed: Option<Error>,
}

impl Deliveries {
    /// Also gives the orders that the document can be about, as they were without a lock.
    pub(super) async fn facts(
        &self,
        context: &RequestContext,
        document: &Document,
    ) -> Result<(DocumentFacts, Vec<Order>)> {
        let orders = self.ledger.orders_for(document).await?;
        let store_id = &document.store_id;
        let options = || RequestOptions {
            lane: Lane::Bulk,
            optional: true,
            ..context.options.with_half_the_time()
        };
        let first = options();
        let skus = document.skus();
        let product = |sku: Sku| async move {
            let product = self.catalog.product_as_far_as_known(&first, &sku, Some(store_id)).await;
            (sku, product)
        };
        let products = join_all(Vec::from_iter(skus.iter().copied().cloned().map(product)));
        let (store, products) =
            tokio::join!(self.catalog.store_as_far_as_known(&first, store_id), products);
        let mut known = ProductFacts {
            price_tolerance_percent: self.settings.price_tolerance_percent,
            ..ProductFacts::default()
        };
        for (sku, product) in &products {
            let cost = self.catalog.listed(sku).and_then(|listed| listed.unit_cost);
            known.unit_costs.extend(cost.map(|cost| (sku.clone(), cost)));
            let supplier = product.item.as_ref().and_then(|item| item.supplier_id.clone());
            known.suppliers.extend(supplier.map(|supplier| (sku.clone(), supplier)));
        }

        // An order that was delivered or cancelled since we last heard must not be called missing.
        let findings = document.compare(&orders, &known, context.now()).matching.discrepancies;
        let at_stake: HashSet<&Sku> = findings.iter().map(|found| &found.sku).chain(skus).collect();
        let second = options();
        let mut asked = Vec::new();
        for order in orders
            .iter()
            .filter(|order| order.state == State::Open && at_stake.contains(&order.shelf.sku))
        {
            asked.extend(order.order_id.as_ref().map(|id| async move {
                (order.reference.clone(), self.tracking.report_on(&second, order, id).await)
            }));
        }
        let mut reports = HashMap::new();
        let mut not_refreshed = None;
        for (reference, report) in join_all(asked).await {
            match report {
                Ok(report) => drop(reports.insert(reference, report)),
                Err(_) if not_refreshed.is_some() => {}
                Err(error) => not_refreshed = Some(trace_partial_failure(error)),
            }
        }
        Ok((
            DocumentFacts {
                store,
                products: products.into_iter().collect(),
                known,
                reports,
                not_refreshed,
            },
            orders,
        ))
    }
}

impl DocumentFacts {
    /// The store as a sentence names it.
    pub fn store(&self) -> String {
        store_label(&self.store.id, self.store.name.as_deref())
    }

    /// Brings `orders` up to date with StoreLink's word, in memory, and holds the document against
    /// them.
    pub fn compare(&self, document: &Document, orders: &mut [Order], now: Timestamp) -> Comparison {
        for order in orders.iter_mut() {
            if let Some(report) = self.reports.get(&order.reference) {
                order.follow(report, Actor::StoreLink, now);
            }
        }
        let mut comparison = document.compare(orders, &self.known, now);
        let stale = |cause| wording::order::as_last_heard("Some orders' statuses are", cause);
        comparison.warnings.extend(self.not_refreshed.as_ref().map(stale));
        comparison
    }

    /// Its id is 0 until it is stored. `None` if the product is neither on the document nor in
    /// `order`.
    pub fn claim(
        &self,
        delivery: &Delivery,
        discrepancy: &Discrepancy,
        order: Option<&Order>,
    ) -> Option<Claim> {
        let sku = &discrepancy.sku;
        let product = self.products.get(&discrepancy.sku);
        let described = product.filter(|product| product.item.is_some() || order.is_none());
        let ordered = order.map(|order| &order.background);
        Some(Claim {
            id: 0,
            shelf: described
                .map(|product| product.shelf_at(&self.store, sku))
                .or_else(|| Some(order?.shelf.clone()))?,
            supplier_id: (ordered.and_then(|ordered| ordered.supplier_id.clone()))
                .or_else(|| self.known.suppliers.get(sku).cloned()),
            supplier_name: (ordered.and_then(|ordered| ordered.supplier_name.clone()))
                .or_else(|| Some(product?.supplier.as_ref()?.name.clone())),
            document_number: delivery.document_number.clone(),
            discrepancy: discrepancy.clone(),
            arrived_since: Units::ZERO,
            raised_at: delivery.recorded_at,
            closed: None,
        })
    }
}
