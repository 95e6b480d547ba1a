//! Picks one trace's records out of a log of any size, holding nothing else.

use std::io::{self, Read};

use jiff::Timestamp;
use serde_json::Value;
use storelink_observability::TECHNICAL_LOGGER;
use strum::EnumString;

use crate::{cli::log::each_entry, domain::text::plain};

/// How many ids are named when a prefix fits several.
const MAX_IDS: usize = 5;

/// The events that a timeline tells in its own words.
#[derive(Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum EventKind {
    CallStarted,
    CallFinished,
    CallFailed,
    PartFailed,
    Attempt,
    /// Shown by its message, so that a newer version's records still read.
    Other,
}

/// Cloud Logging's levels, as far as a timeline colours them.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Severity {
    Error,
    Warning,
    Other,
}

/// One technical record, from our own file or from a Cloud Logging export.
pub struct Record {
    pub at: Timestamp,
    /// Tells apart the calls that continue one trace.
    pub span: String,
    pub severity: Severity,
    pub fields: Value,
}

/// What a log has yielded for a prefix, with enough to explain why it was nothing.
#[derive(Default)]
pub struct Search {
    prefix: String,
    pub ids: Vec<String>,
    /// Complete only if there is one id.
    pub records: Vec<Record>,
    /// Technical records of any trace.
    pub ours: usize,
}

/// Reads JSON lines, or a JSON list of entries. Other programs' lines are skipped.
pub fn find(prefix: &str, input: impl Read) -> io::Result<Search> {
    let mut found = Search { prefix: prefix.into(), ..Search::default() };
    each_entry(input, |json| found.consider(json))?;
    Ok(found)
}

impl Search {
    fn consider(&mut self, json: &str) {
        if !json.contains(TECHNICAL_LOGGER) {
            return;
        }
        self.ours += 1;
        let wanted = self.ids.len() < MAX_IDS && json.contains(&self.prefix);
        let Some(record) = wanted.then(|| Record::parse(json)).flatten() else { return };
        let id = plain(record.text("trace_id"), 64);
        if id.starts_with(&self.prefix) {
            if !self.ids.contains(&id) {
                self.ids.push(id);
            }
            self.records.extend((self.ids.len() == 1).then_some(record));
        }
    }
}

impl Record {
    /// Cloud Logging moves the time, severity and span out of our record and into the entry around
    /// it.
    fn parse(json: &str) -> Option<Self> {
        let mut entry: Value = serde_json::from_str(json).ok()?;
        let fields = entry.get_mut("jsonPayload").map(Value::take).unwrap_or_else(|| entry.take());
        let either =
            |ours: &str, theirs: &str| fields.get(ours).or_else(|| entry.get(theirs))?.as_str();
        let at = either("time", "timestamp")?.parse().ok()?;
        let span = either("logging.googleapis.com/spanId", "spanId").unwrap_or_default().into();
        let severity = either("severity", "severity").and_then(|name| name.parse().ok());
        let severity = severity.unwrap_or(Severity::Other);
        Some(Self { at, span, severity, fields })
            .filter(|record| record.text("logger") == TECHNICAL_LOGGER)
    }

    /// [`EventKind::Other`] if the record names no event, or one that this version does not know.
    pub fn event(&self) -> EventKind {
        self.text("event").parse().unwrap_or(EventKind::Other)
    }

    /// Empty if it is absent.
    pub fn text(&self, name: &str) -> &str {
        self.fields.get(name).and_then(Value::as_str).unwrap_or_default()
    }
}
