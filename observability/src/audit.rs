//! The audit stream: one JSON record for each step.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;
use tracing::{
    Level, Subscriber,
    field::{Field, Visit},
};
use tracing_subscriber::{Layer, filter::Targets, layer::Context, registry::LookupSpan};

use crate::Sink;

/// The `logger` of every audit record, by which a log router tells them from technical ones.
pub const AUDIT_LOGGER: &str = "storelink_mcp.trace.audit";

/// One step, as a buyer would say it.
#[derive(Debug, Clone, Serialize)]
pub struct AuditRecord {
    pub time: Timestamp,
    /// `None` when the ledger could not store the step, so that this record is its only copy.
    pub step_number: Option<i64>,
    pub trace_id: String,
    pub caller: String,
    pub action: String,
    pub reason: Option<String>,
    pub outcome: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub store_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sku: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    pub message: String,
}

impl AuditRecord {
    /// Writes it to the audit stream.
    pub fn emit(&self) {
        emit(self);
    }
}

/// A step, and where it stands in the hash chain over the stored steps.
#[derive(Debug, Clone, Serialize)]
pub struct ChainedAuditRecord {
    /// The step.
    #[serde(flatten)]
    pub record: AuditRecord,
    /// The chain's head just after the step. `None` when the step is not known to be stored as it
    /// reads here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chain_head: Option<String>,
}

impl ChainedAuditRecord {
    /// Writes it to the audit stream, as one line.
    pub fn emit(&self) {
        emit(self);
    }
}

fn emit(record: &impl Serialize) {
    #[derive(Serialize)]
    struct Line<'a, R> {
        logger: &'static str,
        severity: &'static str,
        #[serde(flatten)]
        record: &'a R,
    }
    let line = Line { logger: AUDIT_LOGGER, severity: "NOTICE", record };
    if let Ok(line) = serde_json::to_string(&line) {
        tracing::info!(target: AUDIT_LOGGER, line = (line + "\n").as_str());
    }
}

/// Writes every [`AuditRecord`], whatever the log level.
pub fn audit_layer<S: Subscriber + for<'a> LookupSpan<'a>>(sink: Sink) -> impl Layer<S> {
    AuditLayer(sink).with_filter(Targets::new().with_target(AUDIT_LOGGER, Level::TRACE))
}

struct AuditLayer(Sink);

impl<S: Subscriber> Layer<S> for AuditLayer {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        event.record(&mut &*self);
    }
}

impl Visit for &AuditLayer {
    fn record_str(&mut self, _: &Field, line: &str) {
        self.0.write(line.as_bytes());
    }

    fn record_debug(&mut self, _: &Field, _: &dyn fmt::Debug) {}
}
