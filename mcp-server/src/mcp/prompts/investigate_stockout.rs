//! The prompt for explaining one empty shelf.

use super::{Prompt, Step::*};
use crate::mcp::parameter::{SKU, STORE_ID};

/// It previews an order at most, unless the buyer asks for one.
pub const PROMPT: Prompt = Prompt {
    name: "investigate_stockout",
    title: "Investigate a stockout",
    description: "Work out why one product ran out at one store, and what to do about it.",
    tool: "get_store_inventory_and_sales",
    required: &[STORE_ID, SKU],
    optional: &[],
    task: "Find out why this shelf is empty, or about to be.",
    steps: &[
        Always(
            "Call `get_store_inventory_and_sales`. Its warnings point to wrong books: negative \
             stock, stock that does not sell, or an old count.",
        ),
        Always(
            "Read the resource `storelink://stores/{store_id}/skus/{sku}/sales`. Look for a spike, \
             a trend, and days without sales, when the shelf may have been empty already.",
        ),
        Always("Get the supplier's lead time, minimum and case size from `get_sku_report`."),
        With(
            "list_replenishment_orders",
            "Call `list_replenishment_orders` for the store and SKU, and \
             `get_replenishment_order_status` for any order that is late, cancelled, unconfirmed \
             or waiting for approval.",
        ),
        Always(
            "Scan the SKU across stores with `find_stockout_risks`. Many short stores point to the \
             supplier or to demand, and one to the store. Note any `transfer`.",
        ),
        Always(
            "Tell the buyer the likeliest cause, the figures for it, what is unknown and what you \
             recommend.",
        ),
        With(
            "create_replenishment_order",
            "If an order would help, show it with `create_replenishment_order` and `preview: \
             true`. Place it only if the buyer asks.",
        ),
    ],
};
