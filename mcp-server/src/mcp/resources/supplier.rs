//! The resource for one supplier's terms.

use futures::FutureExt;
use serde_json::json;

use super::{JSON, Page, Resource};
use crate::{
    domain::{caller::Scope, error::Result, units::Units},
    mcp::{
        Toolset,
        parameter::{Given, SUPPLIER_ID},
    },
    service::{Catalog, RequestContext},
};

/// Read by id alone, since StoreLink has no list of suppliers.
pub const RESOURCE: Resource = Resource {
    uri: "storelink://suppliers/{supplier_id}",
    parameters: &[SUPPLIER_ID],
    name: "supplier",
    title: "Supplier",
    description: "A supplier's name, lead time in days and minimum order. A null is unknown.",
    mime_type: JSON,
    intent: "look up a supplier",
    toolset: Some(Toolset::Stock),
    scopes: &[Scope::StockRead],
    ttl_ms: 60_000,
    read: |gateway, context, given| read(&gateway.use_cases.catalog, context, given).boxed(),
};

async fn read(catalog: &Catalog, context: &RequestContext, given: &Given) -> Result<Page> {
    let supplier = catalog.supplier(context, &given.get(&SUPPLIER_ID)?).await?;
    let body = json!({
        "supplier_id": supplier.id,
        "name": supplier.name,
        "lead_time_days": supplier.lead_time_days.and_then(|days| Units::try_from(days).ok()),
        "min_order_quantity": supplier.min_order_quantity,
    });
    Ok(Page::new(body))
}
