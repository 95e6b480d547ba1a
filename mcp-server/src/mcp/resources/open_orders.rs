//! The resource for the orders that are not finished.

use futures::FutureExt;
use serde_json::json;

use super::{CURSOR, JSON, Page, Resource};
use crate::{
    domain::{caller::SEE_ORDERS, error::Result},
    mcp::{
        Toolset,
        parameter::Given,
        tools::{paging, views::OrderView},
    },
    service::{RequestContext, Tracking},
};

const PAGE: usize = 25;

/// Read from the ledger alone, so it works while StoreLink is down.
pub const RESOURCE: Resource = Resource {
    uri: "storelink://orders/open",
    parameters: &[],
    name: "open_orders",
    title: "Open orders",
    description: "Orders raised through this gateway that are on their way, unconfirmed or waiting \
        for approval, newest first and as last heard from StoreLink. Follow next_uri for more.",
    mime_type: JSON,
    intent: "list the open orders",
    toolset: Some(Toolset::Orders),
    scopes: SEE_ORDERS,
    ttl_ms: 0,
    read: |gateway, context, given| read(&gateway.use_cases.tracking, context, given).boxed(),
};

async fn read(tracking: &Tracking, context: &RequestContext, given: &Given) -> Result<Page> {
    let page = tracking.unfinished(context, paging::number(given.text(CURSOR))?, PAGE).await?;
    let view = |order| OrderView::new(&tracking.settings, order, context.now());
    let orders = Vec::from_iter(page.orders.iter().map(view));
    Ok(Page {
        next_cursor: page.next.map(|next| next.to_string()),
        ..Page::new(json!({"orders": orders}))
    })
}
