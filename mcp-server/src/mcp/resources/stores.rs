use futures::FutureExt;
use serde_json::json;

use super::{CURSOR, JSON, Page, Resource};
use crate::{
    domain::{caller::Scope, error::Result, step::AuditEntry, text::counted},
    mcp::{
        Toolset,
        parameter::Given,
        tools::{paging, views::StoreView},
    },
    service::{RequestContext, Service},
};

const PAGE: usize = 100;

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
    read: |gateway, context, given| read(&gateway.service, context, given).boxed(),
};

async fn read(service: &Service, context: &RequestContext, given: &Given) -> Result<Page> {
    let list = service.list_stores(context, None).await?;
    let (page, next_cursor) = paging::page(&list.stores, given.text(CURSOR), PAGE)?;
    let stores = Vec::from_iter(page.iter().map(|store| StoreView::from(&**store)));
    let total = list.stores.len();
    let audit_entry =
        AuditEntry::new("Read the list of stores.", format!("It has {}.", counted(total, "store")));
    Ok(Page {
        body: json!({"stores": stores, "total": total}),
        next_cursor,
        warnings: list.warnings,
        audit_entry,
    })
}
