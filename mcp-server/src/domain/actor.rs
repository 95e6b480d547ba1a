//! Who changed an order.

use serde::{Deserialize, Serialize};

/// The author of a change in an order's history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
pub enum Actor {
    /// The gateway, by a rule or on meeting a fault.
    #[serde(rename = "gateway")]
    #[strum(serialize = "gateway")]
    Gateway,
    StoreLink,
    /// An agent or a person, by name.
    #[serde(untagged)]
    #[strum(transparent)]
    Caller(String),
}
