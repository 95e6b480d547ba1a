use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{paging, views::OrderView};
use crate::{
    domain::{
        caller::SEE_ORDERS,
        error::Result,
        ids::{Sku, StoreId},
        step::AuditEntry,
        text::counted,
    },
    mcp::tool::{About, Answer, Effect, Tool, Toolset},
    service::{OrderFilter, RequestContext, Service},
};

const PAGE: usize = 50;

pub struct ListOrders;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Only this store's.
    store_id: Option<StoreId>,
    /// Only this product's.
    sku: Option<Sku>,
    /// Only this status, such as pending_approval, unconfirmed or submitted; or "open" for all not yet finished.
    #[schemars(length(max = 60))]
    status: Option<String>,
    /// next_cursor from the previous page.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// Newest first, each with its status as last heard from StoreLink.
    orders: Vec<OrderView>,
    /// Present if there are more.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

impl Tool for ListOrders {
    const ABOUT: About = About {
        name: "list_replenishment_orders",
        title: "List orders",
        description: "List the orders raised through this gateway, newest first. Use it to see what is already \
                      ordered or waits for a buyer. Orders raised in StoreLink itself are not seen.",
        intent: "list the orders",
        toolset: Toolset::Orders,
        scopes: SEE_ORDERS,
        effect: Effect::Reads,
    };
    type Input = Input;
    type Output = Output;

    async fn run(
        service: &Service,
        context: &RequestContext,
        input: Input,
    ) -> Result<Answer<Output>> {
        let filter = OrderFilter {
            stores: input.store_id.clone().map(|id| [id].into()),
            sku: input.sku.clone(),
            ..OrderFilter::default()
        };
        let filter = filter.with_status(input.status.as_deref());
        let doubt = filter.doubt();
        let page = service
            .orders(&context.caller, filter, paging::number(input.cursor.as_deref())?, PAGE)
            .await?;
        let more = if page.next.is_some() { ", and there are more" } else { "" };
        let audit_entry = AuditEntry::new(
            "Listed orders.",
            format!("Found {}{more}.", counted(page.orders.len(), "order")),
        );
        let orders = page.orders.iter().map(|order| OrderView::new(service, order)).collect();
        let output = Output { orders, next_cursor: page.next.map(|next| next.to_string()) };
        Ok(Answer::new(output, audit_entry.about(input.store_id.as_ref(), input.sku.as_ref()))
            .warn(doubt.filter(|_| page.orders.is_empty())))
    }
}
