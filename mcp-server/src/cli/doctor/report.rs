//! What `doctor` found, shown check by check as it goes.

use std::{
    collections::BTreeSet,
    fmt,
    io::{self, Write},
};

use anyhow::ensure;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::{
    cli::screen::{Screen, Tone, remark},
    domain::text::{counted, plain},
    storelink::Field,
};

/// From best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Note,
    Unchecked,
    Fault,
}

/// A field that a reply did have, shown so that the reader can map it by hand.
#[derive(Debug, Serialize)]
pub struct ReceivedField {
    pub pointer: String,
    pub example: String,
}

/// Where a field seems to be. It prints, and is serialised, as a line of `[storelink.fields]`.
#[derive(Debug)]
pub struct Suggestion {
    pub field: Field,
    /// `None` if nothing in the reply looks like it.
    pub pointer: Option<String>,
}

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.field.name();
        match &self.pointer {
            // A JSON string is a TOML string too.
            Some(pointer) => write!(f, "\"{name}\" = {}", Value::from(pointer.as_str())),
            None => write!(f, "# \"{name}\" = \"/…\"  (nothing that arrived looks like it)"),
        }
    }
}

impl Serialize for Suggestion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One subject of the report. Its field names are those of `--json`.
#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Status,
    pub findings: Vec<String>,
    /// The fields that did arrive, where some did not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arrived: Vec<ReceivedField>,
    /// Lines for `[storelink.fields]`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub add: Vec<Suggestion>,
}

impl Check {
    /// A check with its first finding.
    pub fn new(name: &'static str, status: Status, finding: impl AsRef<str>) -> Self {
        let mut check =
            Self { name, status, findings: Vec::new(), arrived: Vec::new(), add: Vec::new() };
        check.found(status, finding);
        check
    }

    /// Adds a finding. The check's status is the worst of its findings'.
    pub fn found(&mut self, status: Status, finding: impl AsRef<str>) {
        self.status = self.status.max(status);
        self.findings.push(plain(finding.as_ref(), 2000));
    }
}

/// Prints each check as it is added, since trying every key takes a while.
pub struct Report {
    json: bool,
    screen: Screen,
    checks: Vec<Check>,
}

impl Report {
    /// With `json`, standard output gets one object at the end, and nothing else.
    pub fn new(json: bool) -> Self {
        Self { json, screen: Screen::new(), checks: Vec::new() }
    }

    /// A reader that leaves early must not turn a fault into success, so this does not fail.
    pub fn add(&mut self, check: Check) {
        match self.json {
            true => remark(&format!("{:9}  {}", badge(check.status).1, check.name)),
            false => drop(self.print(&check)),
        }
        self.checks.push(check);
    }

    /// Prints the conclusion. Fails if any check found a fault, which sets the exit status.
    pub fn finish(mut self) -> anyhow::Result<()> {
        let count = |status| self.checks.iter().filter(|check| check.status == status).count();
        let faults = count(Status::Fault);
        let unchecked = count(Status::Unchecked);
        let printed = if self.json {
            let report = serde_json::json!({
                "ok": faults == 0,
                "faults": faults,
                "unchecked": unchecked,
                "checks": self.checks,
            });
            writeln!(io::stdout(), "{report:#}")
        } else {
            self.conclude(faults, unchecked)
        };
        ensure!(faults == 0, "{} found", counted(faults, "fault"));
        Ok(printed?)
    }

    fn print(&mut self, check: &Check) -> io::Result<()> {
        let (tone, badge) = badge(check.status);
        let mut label = format!("{badge:9}  {:13}", check.name);
        let arrived =
            check.arrived.iter().map(|field| format!("  {} = {}", field.pointer, field.example));
        let hang = " ".repeat(label.len());
        for finding in &check.findings {
            self.screen.item(tone, &std::mem::replace(&mut label, hang.clone()), finding)?;
        }
        if !check.arrived.is_empty() {
            self.screen.item(tone, &hang, "These fields did arrive:")?;
        }
        arrived
            .into_iter()
            .try_for_each(|field| self.screen.line(&format!("  {hang}  {field}")))?;
        self.screen.flush()
    }

    fn conclude(&mut self, faults: usize, unchecked: usize) -> io::Result<()> {
        let mut lines: Vec<_> = self.checks.iter().flat_map(|check| &check.add).collect();
        // The list of stores and the single store share their fields, and TOML takes a key only
        // once.
        let mut named = BTreeSet::new();
        lines.retain(|line| named.insert(line.field));
        if !lines.is_empty() {
            self.screen.heading("To add to the config file (STORELINK_CONFIG)")?;
            self.screen.paragraph(
                "These are suggestions, from each field's name and kind of value. Check what each \
                 one means, add it, and run doctor again.",
            )?;
            self.screen.gap()?;
            self.screen.line("[storelink.fields]")?;
            lines.into_iter().try_for_each(|line| self.screen.line(&line.to_string()))?;
        }
        let faults = if faults == 0 { "No faults".into() } else { counted(faults, "fault") };
        self.screen.heading(&format!(
            "{faults}; {unchecked} of {} unchecked. Nothing was ordered.",
            self.checks.len()
        ))?;
        self.screen.flush()
    }
}

fn badge(status: Status) -> (Tone, &'static str) {
    match status {
        Status::Ok => (Tone::Good, "ok"),
        Status::Note => (Tone::Notable, "note"),
        Status::Unchecked => (Tone::Quiet, "unchecked"),
        Status::Fault => (Tone::Bad, "FAULT"),
    }
}
