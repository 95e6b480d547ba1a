//! Conditions on requests.

use std::{collections::BTreeMap, fmt};

use serde::Deserialize;

use crate::Request;

/// Selects requests, for a [`Stub`](crate::Stub) or a count. Every condition given must hold.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Match {
    method: Option<String>,
    path: Option<String>,
    query: BTreeMap<String, String>,
    store_id: Option<String>,
}

impl Match {
    /// Every request.
    pub fn any() -> Self {
        Self::default()
    }

    /// A GET of this [path](Self::path).
    pub fn get(path: impl Into<String>) -> Self {
        Self::any().method("GET").path(path)
    }

    /// A POST to this [path](Self::path).
    pub fn post(path: impl Into<String>) -> Self {
        Self::any().method("POST").path(path)
    }

    /// A read of on-hand.
    pub fn inventory() -> Self {
        Self::get("/v1/stores/*/inventory")
    }

    /// A read of till transactions.
    pub fn pos() -> Self {
        Self::get("/v1/stores/*/pos")
    }

    /// The POST that raises an order.
    pub fn place_order() -> Self {
        Self::post("/v1/stores/*/replenishment")
    }

    /// A read of an order's status.
    pub fn order_status() -> Self {
        Self::get("/v1/stores/*/replenishment/*")
    }

    /// Only this method.
    pub fn method(self, method: impl Into<String>) -> Self {
        Self { method: Some(method.into()), ..self }
    }

    /// Only this path. `*` stands for one segment, and a final `**` for all the rest.
    pub fn path(self, path: impl Into<String>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    /// Only requests whose query parameter, decoded, has this value.
    pub fn query(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.query.insert(name.into(), value.into());
        self
    }

    /// Only requests with this store in their path.
    pub fn store(self, store_id: impl Into<String>) -> Self {
        Self { store_id: Some(store_id.into()), ..self }
    }

    /// Whether the request meets every condition.
    pub fn matches(&self, request: &Request) -> bool {
        self.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&request.method))
            && self.path.as_ref().is_none_or(|pattern| path_matches(pattern, &request.path))
            && (self.store_id.is_none() || self.store_id == request.store_id)
            && self.query.iter().all(|(name, value)| request.query.get(name) == Some(value))
    }
}

fn path_matches(pattern: &str, path: &str) -> bool {
    let mut segments = path.split('/');
    for wanted in pattern.split('/') {
        if wanted == "**" {
            return true;
        }
        if !segments.next().is_some_and(|segment| wanted == "*" || wanted == segment) {
            return false;
        }
    }
    segments.next().is_none()
}

impl fmt::Display for Match {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {}",
            self.method.as_deref().unwrap_or("ANY"),
            self.path.as_deref().unwrap_or("/**")
        )?;
        self.query.iter().try_for_each(|(name, value)| write!(f, " {name}={value:?}"))?;
        self.store_id.iter().try_for_each(|store| write!(f, " at store {store}"))
    }
}
