//! The order statuses that StoreLink was seen to use, and that mean nothing to us.

use super::report::{Check, Status};
use crate::domain::order::{self, StatusWords};

/// The ledger may hold a word from before it was mapped, so each is looked up again.
pub fn note_unknown(
    check: &mut Check,
    met: impl IntoIterator<Item = order::Status>,
    words: &StatusWords,
) {
    let unmapped = |status: order::Status| {
        Some(format!("\"{}\"", words.status(status.unknown_word()?).unknown_word()?))
    };
    let unmapped = Vec::from_iter(met.into_iter().filter_map(unmapped)).join(", ");
    if !unmapped.is_empty() {
        let finding = format!(
            "StoreLink uses order statuses that count as open because they are unknown: \
             {unmapped}. If one means delivered or cancelled, say so under [storelink.statuses]."
        );
        check.found(Status::Note, finding);
    }
}
