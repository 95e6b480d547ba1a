//! The prompt for holding a supplier's document against the orders.

use super::{Prompt, Step::*};
use crate::mcp::parameter::{DOCUMENT_NUMBER, STORE_ID};

const RECORD: &str = "record_delivery";

/// It records a delivery note only after a preview, and only if the caller may record.
pub const PROMPT: Prompt = Prompt {
    name: "check_delivery",
    title: "Check a delivery",
    description: "Check a delivery note, confirmation or invoice against a store's orders.",
    tool: "verify_delivery",
    required: &[STORE_ID],
    optional: &[DOCUMENT_NUMBER],
    task: "Check the supplier's document against this store's orders. If you do not have it, ask \
        for it.",
    steps: &[
        Always(
            "Read every line: the SKU, the quantity in units rather than cases, and any order \
             number and unit price. Where the store corrected a quantity, use theirs. Ask about \
             what you cannot read.",
        ),
        With("search_skus", "Where a line gives only a name, find its SKU with `search_skus`."),
        Always(
            "Call `verify_delivery` with the lines and the `document_type`. Check each discrepancy \
             against the document again, and settle each `ambiguous` line from it or with the \
             buyer. Do not guess.",
        ),
        With(
            RECORD,
            "For a delivery note, preview it: `record_delivery` with its `document_number` and \
             `preview: true`. Never record an invoice or a confirmation.",
        ),
        With(
            RECORD,
            "If the preview is right, call it again without `preview`. That cannot be undone.",
        ),
        Without(RECORD, "You cannot record deliveries here, so no claim is opened. Say so."),
        Always(
            "Tell the buyer what matched, and each discrepancy with its `suggested_action`. \
             StoreLink's stock is not changed: the store still books the goods there.",
        ),
    ],
};
