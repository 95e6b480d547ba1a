//! A request, as the journal keeps it and as stubs see it.

use std::{collections::BTreeMap, fmt};

use jiff::Timestamp;
use serde::Serialize;

/// A request that reached the mock, `/__admin` aside.
#[derive(Clone, Debug, Serialize)]
pub struct Request {
    /// In capitals.
    pub method: String,
    /// As sent, without the query.
    pub path: String,
    /// The query, decoded.
    pub query: BTreeMap<String, String>,
    /// Names are in lower case.
    pub headers: BTreeMap<String, String>,
    /// The body, as text.
    pub body: String,
    /// The store key that it carried.
    pub key: Option<String>,
    /// The store in its path.
    pub store_id: Option<String>,
    /// `None` until it is answered, and for good if the connection was dropped.
    pub status: Option<u16>,
    /// When it arrived.
    pub arrived_at: Timestamp,
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)?;
        self.query.iter().try_for_each(|(name, value)| write!(f, " {name}={value:?}"))?;
        if !self.body.is_empty() {
            write!(f, " {:.200}", self.body)?;
        }
        match self.status {
            Some(status) => write!(f, " -> {status}"),
            None => write!(f, " -> no reply"),
        }
    }
}
