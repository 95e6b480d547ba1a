//! The typed records of the technical trace.

use serde::Serialize;
use serde_json::Value;
use tracing::{Level, Span};

use crate::{TECHNICAL_LOGGER, TraceContext};

/// The span that gives every record within a call its ids. It is at the highest level, so no filter
/// drops it and keeps its events.
pub fn call_span(trace: &TraceContext, request_id: Option<&str>, tool: &str, caller: &str) -> Span {
    let trace_id = trace.trace_id();
    let span_id = trace.span_id();
    tracing::error_span!(
        target: TECHNICAL_LOGGER, "call", trace_id, span_id, request_id, tool, caller
    )
}

/// Which side of the gateway something happened on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Leg {
    #[serde(rename = "duvo<->mcp")]
    Agent,
    #[serde(rename = "mcp<->storelink")]
    StoreLink,
}

/// One error in a chain.
#[derive(Debug, Clone, Serialize)]
pub struct Link {
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
}

/// An error, root cause first.
#[derive(Debug, Clone, Serialize)]
pub struct ErrorReport {
    #[serde(flatten)]
    pub root: Link,
    /// The types of the errors around the root, from the inside out.
    pub wrapped_by: Vec<String>,
    pub chain: Vec<Link>,
    /// Source locations, from where the error arose outwards.
    pub stack: Vec<String>,
}

/// One request to StoreLink.
#[derive(Debug, Serialize)]
pub struct Attempt<'a> {
    pub leg: Leg,
    pub method: &'a str,
    pub path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<&'a str>,
    /// `None` when no reply came.
    pub status: Option<u16>,
    pub latency_ms: f64,
    pub attempt: u32,
    pub key_fingerprint: &'a str,
    /// Why it failed, with the start of the reply's body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// What the technical trace records. The variant's name is the record's `event`.
#[derive(Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event<'a> {
    CallStarted {
        arguments: &'a Value,
    },
    CallFinished {
        duration_ms: f64,
    },
    CallFailed {
        code: &'a str,
        duration_ms: f64,
        leg: Leg,
        error: ErrorReport,
    },
    /// A failure that the call went on without.
    PartFailed {
        code: &'a str,
        leg: Leg,
        error: ErrorReport,
    },
    Attempt(Attempt<'a>),
    KeyRotation {
        store_id: &'a str,
        refused_key: &'a str,
        next_key: &'a str,
    },
}

impl Event<'_> {
    /// Writes the record at the level that its kind deserves, with the current call's ids.
    pub fn emit(&self) {
        macro_rules! emit {
            ($level:ident, $($message:tt)+) => {
                tracing::event!(
                    target: TECHNICAL_LOGGER, Level::$level, json = self.json(), $($message)+
                )
            };
        }
        match self {
            Self::CallStarted { .. } => emit!(INFO, "Call started"),
            Self::CallFinished { .. } => emit!(INFO, "Call finished"),
            Self::CallFailed { code, error, .. } => {
                emit!(ERROR, "Call failed ({code}): {}", error.root.message)
            }
            Self::PartFailed { code, error, .. } => {
                emit!(WARN, "Part of the call failed ({code}): {}", error.root.message);
            }
            Self::Attempt(Attempt { method, path, problem: Some(problem), .. }) => {
                emit!(WARN, "{method} {path}: {problem}");
            }
            Self::Attempt(Attempt { method, path, .. }) => emit!(INFO, "{method} {path}"),
            Self::KeyRotation { store_id, refused_key, next_key } => {
                emit!(
                    WARN,
                    "Key rotation at store {store_id}: key {refused_key} was refused, trying \
                     {next_key}"
                );
            }
        }
    }

    fn json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}
