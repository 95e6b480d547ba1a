//! The technical trace: one JSON line a record, in the form that Cloud Logging reads.

use std::fmt;

use serde::Serialize;
use tracing::{
    Level, Subscriber,
    field::{Field, Visit},
    level_filters::LevelFilter,
    span,
};
use tracing_subscriber::{
    Layer,
    filter::{FilterExt, Targets},
    layer::Context,
    registry::LookupSpan,
};

use crate::{AUDIT_LOGGER, Sink};

/// The `logger` of every technical record, by which it is found in a mixed log.
pub const TECHNICAL_LOGGER: &str = "storelink_mcp.trace.technical";

/// What every record says about the program that wrote it.
#[derive(Debug, Clone, Serialize)]
pub struct Identity {
    pub name: &'static str,
    pub version: &'static str,
    /// The Google Cloud project, which Cloud Logging wants in a trace's name.
    #[serde(skip)]
    pub project: Option<String>,
}

/// Writes the events that `filter` lets through, each with the ids of its call.
pub fn technical_layer<S>(sink: Sink, identity: Identity, filter: Targets) -> impl Layer<S>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
{
    let mut constant = Members::default();
    constant.add("logger", TECHNICAL_LOGGER);
    constant.add("mcp_server", &identity);
    let trace_prefix =
        identity.project.map(|name| format!("projects/{name}/traces/")).unwrap_or_default();
    // Audit records hold the agent's `reason`, and below `warn` the MCP SDK quotes whole messages.
    // This is a filter of its own, because within one a more specific directive would win.
    let at_most = Targets::new()
        .with_default(LevelFilter::TRACE)
        .with_target(AUDIT_LOGGER, LevelFilter::OFF)
        .with_target("rmcp", LevelFilter::WARN);
    TechnicalLayer { sink, constant, trace_prefix }.with_filter(filter.and(at_most))
}

struct TechnicalLayer {
    sink: Sink,
    constant: Members,
    trace_prefix: String,
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for TechnicalLayer {
    fn on_new_span(
        &self,
        attributes: &span::Attributes<'_>,
        id: &span::Id,
        context: Context<'_, S>,
    ) {
        if let Some(span) =
            context.span(id).filter(|span| span.metadata().target() == TECHNICAL_LOGGER)
        {
            let mut call =
                CallFields { members: Members::default(), trace_prefix: &self.trace_prefix };
            attributes.record(&mut call);
            span.extensions_mut().insert(call.members);
        }
    }

    fn on_event(&self, event: &tracing::Event<'_>, context: Context<'_, S>) {
        let metadata = event.metadata();
        let mut line = Members(Vec::with_capacity(768));
        line.0.extend(
            b"{\"severity\":\"".iter().chain(severity(*metadata.level()).as_bytes()).chain(b"\""),
        );
        line.add("time", &jiff::Timestamp::now());
        event.record(&mut line);
        if metadata.target() != TECHNICAL_LOGGER {
            line.add("source", metadata.target());
        }
        for span in context.event_scope(event).into_iter().flatten() {
            if let Some(call) = span.extensions().get::<Members>() {
                line.0.extend(&call.0);
                break;
            }
        }
        line.0.extend(&self.constant.0);
        line.0.extend(b"}\n");
        self.sink.write(&line.0);
    }
}

/// Cloud Logging's name for a level.
fn severity(level: Level) -> &'static str {
    match level {
        Level::ERROR => "ERROR",
        Level::WARN => "WARNING",
        Level::INFO => "INFO",
        _ => "DEBUG",
    }
}

/// Members of a JSON object, each with a comma before it. A call's are written out once and copied
/// to each record.
#[derive(Default)]
struct Members(Vec<u8>);

impl Members {
    fn add(&mut self, name: &str, value: &(impl Serialize + ?Sized)) {
        self.0.push(b',');
        let _ = serde_json::to_writer(&mut self.0, name);
        self.0.push(b':');
        let _ = serde_json::to_writer(&mut self.0, value);
    }
}

impl Visit for Members {
    fn record_str(&mut self, field: &Field, value: &str) {
        let typed_event = value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        match typed_event.filter(|_| field.name() == "json") {
            Some(members) => {
                self.0.push(b',');
                self.0.extend(members.as_bytes());
            }
            None => self.add(field.name(), value),
        }
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.add(field.name(), &value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.add(field.name(), &value);
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.add(field.name(), &format_args!("{value:?}"));
    }
}

struct CallFields<'a> {
    members: Members,
    trace_prefix: &'a str,
}

impl Visit for CallFields<'_> {
    fn record_str(&mut self, field: &Field, value: &str) {
        match field.name() {
            "span_id" => self.members.add("logging.googleapis.com/spanId", value),
            "trace_id" => {
                self.members.add("trace_id", value);
                self.members.add(
                    "logging.googleapis.com/trace",
                    &format_args!("{}{value}", self.trace_prefix),
                );
            }
            name => self.members.add(name, value),
        }
    }

    fn record_debug(&mut self, _: &Field, _: &dyn fmt::Debug) {}
}
