//! Ids that are safe to put in a URL's path.

use std::{cmp::Ordering, fmt, str::FromStr, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The longest store id or SKU, in bytes.
pub const MAX_ID_LEN: usize = 64;

/// Text that cannot be an id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "must be 1 to {MAX_ID_LEN} letters, digits, '-', '_' or '.', starting with a letter or digit"
)]
pub struct InvalidId;

/// Trims `text` and checks that it can stand in a URL path as it is.
pub fn checked_id(text: &str) -> Result<&str, InvalidId> {
    let id = text.trim();
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    let valid = id.len() <= MAX_ID_LEN
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(plain);
    if valid { Ok(id) } else { Err(InvalidId) }
}

/// A Korral store. Shorter ids sort first, so that store 47 comes before store 102.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct StoreId(Arc<str>);

impl StoreId {
    /// The id, trimmed. `047` and `47` are different stores.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for StoreId {
    type Err = InvalidId;

    fn from_str(text: &str) -> Result<Self, InvalidId> {
        checked_id(text).map(|id| Self(id.into()))
    }
}

impl TryFrom<String> for StoreId {
    type Error = InvalidId;

    fn try_from(text: String) -> Result<Self, InvalidId> {
        text.parse()
    }
}

impl Ord for StoreId {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0.len(), &self.0).cmp(&(other.0.len(), &other.0))
    }
}

impl PartialOrd for StoreId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for StoreId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
