//! The resource for a store's watched products.

use futures::FutureExt;
use serde_json::{Value, json};

use super::{CURSOR, JSON, Page, Resource};
use crate::{
    domain::{caller::Scope, error::Result, ids::StoreId},
    mcp::{
        AgentUseCases, Toolset,
        parameter::{Given, STORE_ID},
        tools::paging,
    },
    service::{Catalog, RequestContext, ShelfCheck, Stock},
};

const PAGE: usize = 20;

/// Needs the product list. Each product on a page costs a stock check, so pages are short.
pub const RESOURCE: Resource = Resource {
    uri: "storelink://stores/{store_id}/stock",
    parameters: &[STORE_ID],
    name: "stock_snapshot",
    title: "Stock snapshot",
    description: "A store's stock, sales and suggested quantity for the products that the buyers \
        watch. A null is unknown. Follow next_uri for more.",
    mime_type: JSON,
    intent: "read the stock snapshot",
    toolset: Some(Toolset::Stock),
    scopes: &[Scope::StockRead],
    ttl_ms: 0,
    read: |gateway, context, given| {
        let AgentUseCases { catalog, stock, .. } = &*gateway.use_cases;
        read(catalog, stock, context, given).boxed()
    },
};

async fn read(
    catalog: &Catalog,
    stock: &Stock,
    context: &RequestContext,
    given: &Given,
) -> Result<Page> {
    let store: StoreId = given.get(&STORE_ID)?;
    let watched =
        Vec::from_iter(catalog.assortment(context)?.watched().map(|product| product.sku.clone()));
    let (skus, next_cursor) = paging::page(&watched, given.text(CURSOR), PAGE)?;
    let mut name = None;
    let mut shelves = Vec::new();
    let mut not_checked = Vec::new();
    for (sku, stock) in skus.iter().zip(stock.snapshot(context, &store, skus, watched.len()).await?)
    {
        match stock {
            Ok(stock) => {
                name = name.or_else(|| stock.facts.store.name.clone());
                shelves.push(shelf(&stock));
            }
            Err(error) => {
                not_checked
                    .push(json!({"sku": sku, "code": error.code().as_str(), "message": error.to_string()}));
            }
        }
    }
    let warning =
        watched.is_empty().then(|| "The buyers' product list marks no product as watched.".into());
    let body = json!({
        "store_id": store, "store_name": name, "shelves": shelves, "not_checked": not_checked, "total": watched.len(),
    });
    Ok(Page { body, next_cursor, warnings: Vec::from_iter(warning) })
}

fn shelf(stock: &ShelfCheck) -> Value {
    let ShelfCheck { facts, risk, outlook, .. } = stock;
    json!({
        "sku": facts.sku,
        "product_name": facts.product.name,
        "on_hand": facts.figures.on_hand,
        "units_sold_last_24h": facts.figures.sold_last_24h,
        "demand_gap": facts.demand_gap(),
        "stockout_risk": risk,
        "on_order": facts.cover.as_ref().map(|cover| cover.on_order),
        "chance_empty_today": outlook.forecast.chance_empty_today,
        "suggested_quantity": outlook.suggested_quantity,
        "flags": Vec::from_iter(stock.flags().iter().map(|flag| flag.as_str())),
        "warnings": stock.warning_sentences(),
    })
}
