//! The prompt for the daily round of scanning and ordering.

use super::{Prompt, Step::*};
use crate::mcp::parameter::{CATEGORY, SKU, STORE_ID};

const SUBMIT: &str = "submit_replenishment_plan";

/// It submits a plan only after the buyer has seen the preview.
pub const PROMPT: Prompt = Prompt {
    name: "morning_reorder_review",
    title: "Morning reorder review",
    description: "Find the shelves that will run out before a delivery can come, and propose what \
        to order.",
    tool: "find_stockout_risks",
    required: &[],
    optional: &[CATEGORY, STORE_ID, SKU],
    task: "Do this morning's reorder review.",
    steps: &[
        Always(
            "Scan with `find_stockout_risks`, narrowed by the values given, as `category`, \
             `store_ids` and `skus`. With none it covers the watched products at every store. \
             If any are `omitted` or `to_order_omitted`, scan again with `list_all`. Follow \
             `next_cursor`.",
        ),
        Always(
            "Rank with the lead time in mind: `chance_empty_before_delivery` allows for it, and \
             `get_sku_report` gives it. An order does not save a shelf that empties first, so pass \
             on any `transfer` as advice.",
        ),
        Always(
            "Propose a table of store, product, stock, when it runs out and `suggested_quantity`, \
             which already allows for what is on order. Include the `top_ups`, and pass on any \
             `flags`. Leave out a 0. List apart a line flagged `order_blocked`, and a null, which \
             is unknown: do not guess.",
        ),
        With(
            SUBMIT,
            "Preview those lines with `submit_replenishment_plan` and `preview: true`. Read the \
             warnings.",
        ),
        With(
            SUBMIT,
            "Show the buyer the preview. Once they agree, submit the same lines without `preview`. \
             Never change or split a line to get round `pending_approval` or `unconfirmed`.",
        ),
        Without(SUBMIT, "You cannot place orders here. Hand the proposal to the buyer."),
        Always(
            "Report each outcome, what waits for the buyer, and all of `not_checked`: unknown is \
             not safe.",
        ),
    ],
};
