use futures::FutureExt;
use serde_json::json;

use super::{CURSOR, JSON, Page, Resource};
use crate::{
    domain::{caller::SEE_ORDERS, error::Result, step::AuditEntry, text::counted},
    mcp::{
        Toolset,
        parameter::Given,
        tools::{paging, views::OrderView},
    },
    service::{OrderFilter, RequestContext, Service},
};

const PAGE: usize = 25;

pub const RESOURCE: Resource = Resource {
    uri: "storelink://orders/open",
    parameters: &[],
    name: "open_orders",
    title: "Open orders",
    description: "Orders raised through this gateway that are on their way, unconfirmed or waiting for approval, \
                  newest first and as last heard from StoreLink. Follow next_uri for more.",
    mime_type: JSON,
    intent: "list the open orders",
    toolset: Some(Toolset::Orders),
    scopes: SEE_ORDERS,
    ttl_ms: 0,
    read: |gateway, context, given| read(&gateway.service, context, given).boxed(),
};

async fn read(service: &Service, context: &RequestContext, given: &Given) -> Result<Page> {
    let open = OrderFilter { unfinished: true, ..OrderFilter::default() };
    let page =
        service.orders(&context.caller, open, paging::number(given.text(CURSOR))?, PAGE).await?;
    let orders = Vec::from_iter(page.orders.iter().map(|order| OrderView::new(service, order)));
    let audit_entry = AuditEntry::new(
        "Read the open orders.",
        format!("The page has {}.", counted(orders.len(), "order")),
    );
    Ok(Page {
        next_cursor: page.next.map(|next| next.to_string()),
        ..Page::new(json!({"orders": orders}), audit_entry)
    })
}
