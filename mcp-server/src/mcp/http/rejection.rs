//! A request that is turned away before it reaches a tool or a page: answered, counted and traced
//! in one place.

use std::borrow::Cow;

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use http::{HeaderName, HeaderValue, StatusCode};
use serde_json::json;
use storelink_observability::TraceContext;

use crate::domain::caller::Caller;

/// It is counted and traced when it becomes a response, so no caller can forget to.
#[derive(Debug)]
pub struct Rejection(Box<Details>);

#[derive(Debug)]
struct Details {
    status: StatusCode,
    code: &'static str,
    why: Cow<'static, str>,
    header: Option<(HeaderName, HeaderValue)>,
    caller: Option<String>,
    cause: Option<String>,
}

impl Rejection {
    /// `code` labels a metric, and `why` is told to the client.
    pub fn new(status: StatusCode, code: &'static str, why: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details {
            status,
            code,
            why: why.into(),
            header: None,
            caller: None,
            cause: None,
        }))
    }

    /// There is room for one: a second replaces the first.
    pub fn with_header(mut self, name: HeaderName, value: impl TryInto<HeaderValue>) -> Self {
        self.0.header = value.try_into().ok().map(|value| (name, value));
        self
    }

    /// Names the caller in the trace.
    pub fn of(mut self, caller: &Caller) -> Self {
        self.0.caller = Some(caller.name().into());
        self
    }

    /// For the technical trace alone.
    pub fn because(mut self, cause: impl Into<String>) -> Self {
        self.0.cause = Some(cause.into());
        self
    }
}

/// Adds to the refusals metric, for a refusal that is not answered by a [`Rejection`].
pub fn count(code: &'static str) {
    metrics::counter!("mcp_http_refusals_total", "code" => code).increment(1);
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let Details { status, code, why, header, caller, cause } = *self.0;
        let trace_id = TraceContext::continuing(None).trace_id();
        count(code);
        tracing::warn!(
            event = "request_refused",
            trace_id,
            leg = "duvo<->mcp",
            status = status.as_u16(),
            code,
            caller,
            cause,
            "Request refused ({code}): {why}"
        );
        let body = json!({"error": code, "error_description": why, "trace_id": trace_id});
        (status, header.map(|header| [header]), Json(body)).into_response()
    }
}
