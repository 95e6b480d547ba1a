//! What to know about a list of stores.

use super::shelf::KEYS_UNREADABLE;
use crate::domain::catalog::StoreListWarning;

/// The same sentence for the tool and for the resource.
pub fn warning(warning: &StoreListWarning) -> String {
    match warning {
        StoreListWarning::KeysUnreadable => KEYS_UNREADABLE.into(),
        StoreListWarning::NamesUnknown(cause) => format!("The stores' names are unknown. {cause}"),
    }
}
