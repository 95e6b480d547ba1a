//! The resource for the caller's stores.

use futures::FutureExt;
use serde_json::json;

use super::{CURSOR, JSON, Page, Resource};
use crate::{
    domain::{caller::Scope, error::Result},
    mcp::{
        Toolset,
        parameter::Given,
        tools::{paging, views::StoreView},
    },
    service::{Catalog, RequestContext},
    wording,
};

const PAGE: usize = 100;

/// Has only the stores that the gateway holds a key for.
pub const RESOURCE: Resource = Resource {
    uri: "storelink://stores",
    parameters: &[],
    name: "stores",
    title: "Stores",
    description: "The stores you can act for, with city and region. Follow next_uri for more.",
    mime_type: JSON,
    intent: "list the stores",
    toolset: Some(Toolset::Stock),
    scopes: &[Scope::StockRead],
    ttl_ms: 60_000,
    read: |gateway, context, given| read(&gateway.use_cases.catalog, context, given).boxed(),
};

async fn read(catalog: &Catalog, context: &RequestContext, given: &Given) -> Result<Page> {
    let list = catalog.all_stores(context).await?;
    let (page, next_cursor) = paging::page(&list.stores, given.text(CURSOR), PAGE)?;
    let stores = Vec::from_iter(page.iter().map(|store| StoreView::from(&**store)));
    let total = list.stores.len();
    Ok(Page {
        body: json!({"stores": stores, "total": total}),
        next_cursor,
        warnings: list.warnings.iter().map(wording::stores::warning).collect(),
    })
}
