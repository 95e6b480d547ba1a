//! All of a long answer that is not a table: its summary, single values, cursor, warnings and next
//! actions.

use serde_json::{Map, Value};

use super::{
    likeness::{alike, particulars, texts},
    size::{chars, largest},
    table::rows,
};
use crate::domain::text::plain;

/// A line for each, the summary first. If they exceed `budget`, the longest lines are cut and none
/// is dropped.
pub fn of(members: &Map<String, Value>, budget: usize) -> String {
    let mut members = Vec::from_iter(members.iter().filter(|(_, value)| rows(value).is_none()));
    members.sort_by_key(|(name, _)| !matches!(name.as_str(), "summary" | "message"));
    let mut lines = Vec::new();
    for (name, value) in members {
        let said = match (name.as_str(), texts(value)) {
            (_, texts) if texts.is_empty() => vec!["none".into()],
            ("warnings" | "next_actions", sentences) => said_once(&sentences),
            (_, texts) => vec![texts.join(", ")],
        };
        lines.extend(said.into_iter().map(|text| format!("{name}: {text}")));
    }
    let write = |width| Vec::from_iter(lines.iter().map(|line| plain(line, width))).join("\n");
    write(largest(budget, |width| chars(&write(width)) <= budget))
}

/// Of sentences that differ only in their ids and figures, the first whole, and then what differs
/// in the others.
fn said_once(sentences: &[String]) -> Vec<String> {
    let write = |mut group: Vec<&str>| {
        group.dedup();
        let (first, others) = group.split_first()?;
        let differences = Vec::from_iter(others.iter().map(|other| particulars(other))).join("; ");
        Some(match others.len() {
            0 => (*first).to_owned(),
            count => format!("{first} The same for {count} more: {differences}"),
        })
    };
    alike(sentences).into_iter().filter_map(write).collect()
}
