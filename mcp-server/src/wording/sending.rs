//! What the audit trail says of an order at the moment that it is sent.

use crate::domain::ids::Reference;

/// Stored for good before StoreLink answers, and shown by whatever knows of no later outcome: after
/// a crash, or in the previous version. So it must stay true however the order ends.
pub fn not_yet_answered(reference: &Reference) -> String {
    format!(
        "StoreLink had not answered yet, and order {reference} shows how it ended. If that is \
         still unconfirmed, it may or may not have been placed: it will not be sent again, and a \
         buyer needs to look for it in StoreLink and resolve it."
    )
}
