//! Replies and faults that a test asks for.

use std::{collections::BTreeMap, time::Duration};

use serde::Deserialize;
use serde_json::Value;

use crate::{Match, Request, settings::millis};

/// Overrides the reply to matching requests, or injects a fault.
///
/// A stub sees only requests whose key was accepted. The first one added that matches, and is not
/// used up, applies. With no status, body or drop, the reply is the normal one.
///
/// ```
/// # use storelink_mock::{Match, Stub};
/// let busy = Stub::on(Match::pos().store("47")).status(429).header("Retry-After", "1").times(1);
/// let lossy = Stub::on(Match::place_order()).accept_then_drop().probability(0.1);
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Stub {
    #[serde(rename = "match")]
    when: Match,
    times: Option<u64>,
    probability: Option<f64>,
    pub(crate) accept: bool,
    pub(crate) delay_ms: u64,
    pub(crate) drop: bool,
    pub(crate) status: Option<u16>,
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) json: Option<Value>,
    pub(crate) body: Option<String>,
}

impl Stub {
    /// A stub for these requests.
    pub fn on(when: Match) -> Self {
        Self { when, ..Self::default() }
    }

    /// Replies with this status (200 if only a body is given). The request is not processed.
    pub fn status(self, status: u16) -> Self {
        Self { status: Some(status), ..self }
    }

    /// Sets a header on the reply.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.insert(name.into(), value.into());
        self
    }

    /// Replies with this JSON.
    pub fn json(self, json: Value) -> Self {
        Self { json: Some(json), ..self }
    }

    /// Replies with this text, as it is.
    pub fn body(self, body: impl Into<String>) -> Self {
        Self { body: Some(body.into()), ..self }
    }

    /// Waits first. A delayed order is still created afterwards, even if the client has gone.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay_ms: millis(delay), ..self }
    }

    /// Closes the connection with no reply. The request is not processed.
    pub fn drop_connection(self) -> Self {
        Self { drop: true, ..self }
    }

    /// Processes the request, so that an order is created, before the rest of the stub applies.
    pub fn accept(self) -> Self {
        Self { accept: true, ..self }
    }

    /// Creates the order, then closes the connection.
    pub fn accept_then_drop(self) -> Self {
        self.accept().drop_connection()
    }

    /// Creates the order, then replies with this status.
    pub fn accept_then_status(self, status: u16) -> Self {
        self.accept().status(status)
    }

    /// Creates the order, then waits before the normal reply.
    pub fn accept_then_delay(self, delay: Duration) -> Self {
        self.accept().delay(delay)
    }

    /// Creates the order, then replies 201 with a body that is not JSON.
    pub fn accept_then_garbage(self) -> Self {
        self.accept().status(201).body("<html><body>OK</body></html>")
    }

    /// Applies this many times, then no more.
    pub fn times(self, times: u64) -> Self {
        Self { times: Some(times), ..self }
    }

    /// Applies to this share of matching requests (0 to 1), drawn from the mock's seed.
    pub fn probability(self, probability: f64) -> Self {
        Self { probability: Some(probability), ..self }
    }

    /// Whether the stub applies to this request; if so, one use is spent.
    pub(crate) fn claim(&mut self, request: &Request, rng: &mut fastrand::Rng) -> bool {
        let applies = self.times != Some(0)
            && self.when.matches(request)
            && self.probability.is_none_or(|probability| rng.f64() < probability);
        if applies {
            self.times = self.times.map(|left| left - 1);
        }
        applies
    }
}
