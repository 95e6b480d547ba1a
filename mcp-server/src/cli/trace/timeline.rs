//! A trace's records as an engineer reads them: call by call, in order of time.

use std::{collections::HashMap, io};

use serde_json::Value;

use super::records::{EventKind, Record, Severity};
use crate::{
    cli::screen::{Screen, Tone},
    domain::text::{counted, plain},
};

/// A plan's arguments run to many screens.
const MAX_ARGUMENT_CHARS: usize = 600;

/// `records` are one trace's, in any order.
pub fn print(screen: &mut Screen, mut records: Vec<Record>) -> io::Result<()> {
    let place = |record: &Record| match record.event() {
        EventKind::CallStarted => 0,
        EventKind::CallFinished | EventKind::CallFailed => 2,
        _ => 1,
    };
    records.sort_by_key(|record| (record.at, place(record)));
    // Stable, so each call stays in order of time, and the calls in order of their starts.
    let mut calls = HashMap::new();
    records.sort_by_cached_key(|record| {
        let next = calls.len();
        *calls.entry(record.span.clone()).or_insert(next)
    });
    records
        .chunk_by(|one, other| one.span == other.span)
        .try_for_each(|call| print_call(screen, call))
}

fn print_call(screen: &mut Screen, call: &[Record]) -> io::Result<()> {
    let Some(first) = call.first() else { return Ok(()) };
    let show = |pointer| shown(&first.fields, pointer);
    screen.heading(&format!("Trace {}: {}", show("/trace_id"), show("/tool")))?;
    let caller = show("/caller");
    let version = show("/mcp_server/version");
    let request =
        first.fields.get("request_id").map(|_| format!(", request {}", show("/request_id")));
    let request = request.unwrap_or_default();
    screen
        .indented(&format!("Called by {caller} at {:.3}{request}, gateway {version}", first.at))?;
    for record in call {
        let tone = match record.severity {
            Severity::Error => Tone::Bad,
            Severity::Warning => Tone::Notable,
            Severity::Other => Tone::Quiet,
        };
        let offset = format!("+{:.1} ms", record.at.duration_since(first.at).as_millis_f64());
        screen.item(tone, &format!("{offset:>11}"), &describe(record, call))?;
        if let Some(error) = record.fields.get("error").filter(|error| error.is_object()) {
            print_error(screen, error)?;
        }
    }
    if !call
        .iter()
        .any(|record| matches!(record.event(), EventKind::CallFinished | EventKind::CallFailed))
    {
        screen.indented(
            "The call's end is not among these records: it is still running, its process died, or \
             the log level or the export left it out.",
        )?;
    }
    Ok(())
}

fn describe(record: &Record, call: &[Record]) -> String {
    let show = |pointer| shown(&record.fields, pointer);
    let took = |name| {
        record.fields.get(name).and_then(Value::as_f64).map_or("?".into(), |ms| format!("{ms:.1}"))
    };
    let requests = || {
        counted(
            call.iter().filter(|record| record.event() == EventKind::Attempt).count(),
            "request",
        )
    };
    match record.event() {
        EventKind::CallStarted => {
            format!("Started with {}", plain(&show("/arguments"), MAX_ARGUMENT_CHARS))
        }
        EventKind::CallFinished => {
            format!("Finished after {} ms and {} to StoreLink", took("duration_ms"), requests())
        }
        EventKind::CallFailed => format!(
            "Failed with {} on {}, after {} ms and {} to StoreLink",
            show("/code"),
            show("/leg"),
            took("duration_ms"),
            requests()
        ),
        EventKind::PartFailed => format!("Went on after {} on {}", show("/code"), show("/leg")),
        EventKind::Attempt => {
            let after = |mark, name| match record.text(name) {
                "" => String::new(),
                text => format!("{mark}{text}"),
            };
            let status = record.fields.get("status").filter(|status| !status.is_null());
            format!(
                "{} {}{} → {} in {} ms, attempt {}, key {}{}",
                show("/method"),
                show("/path"),
                after("?", "query"),
                status.map_or("no reply".into(), Value::to_string),
                took("latency_ms"),
                show("/attempt"),
                show("/key_fingerprint"),
                after(": ", "problem"),
            )
        }
        EventKind::Other => show("/message"),
    }
}

fn print_error(screen: &mut Screen, error: &Value) -> io::Result<()> {
    let list = |name| error.get(name).and_then(Value::as_array).into_iter().flatten();
    let link = |link| format!("{}: {}", shown(link, "/type"), shown(link, "/message"));
    screen.item(Tone::Bad, " Root cause", &link(error))?;
    list("chain")
        .skip(1)
        .try_for_each(|outer| screen.item(Tone::Quiet, " wrapped by", &link(outer)))?;
    list("stack").try_for_each(|frame| screen.item(Tone::Quiet, "         at", &shown(frame, "")))
}

fn shown(fields: &Value, pointer: &str) -> String {
    match fields.pointer(pointer) {
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
        None => "?".into(),
    }
}
