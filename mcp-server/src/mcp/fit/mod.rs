//! Makes any answer's text fit a model's context. A text that already fits is never touched.

mod column;
mod heading;
mod likeness;
mod size;
mod table;

use serde_json::{Map, Value};

use self::{
    size::{MAX_TEXT_CHARS, chars, largest},
    table::Table,
};
use crate::domain::text::plain;

/// The summary, cursor and warnings may take this much, and the tables get the rest.
const HEADING_CHARS: usize = 12_000;
const HOW_TO_READ: &str = "This answer is long, so its lists are tables here; structuredContent \
    has all of it. #1 stands for the text given above the table, {sku} for the row's own sku, and \
    … for a cut.";
const TEXTS_ARE_CUT: &str = "This page is long, so each text that ends in … is cut short.";

/// A tool's `text` if it fits. Otherwise `output` as its summary and tables, with `how_to_see_more`
/// beside any table that lacks rows.
pub fn answer(text: String, output: &Value, how_to_see_more: &str) -> String {
    let Some(members) = output.as_object().filter(|_| !fits(&text)) else { return message(text) };
    let heading = heading::of(members, HEADING_CHARS);
    let mut tables =
        Vec::from_iter(members.iter().filter_map(|(name, value)| Table::of(name, value)));
    let write = |tables: &[Table]| {
        let (summary, others): (Vec<_>, Vec<_>) =
            tables.iter().partition(|table| table.name == "summary");
        let write = |table: &Table| table.write(how_to_see_more);
        let parts = (summary.into_iter().map(write))
            .chain([heading.clone(), HOW_TO_READ.into()])
            .chain(others.into_iter().map(write));
        Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n\n")
    };

    // Detail goes before any row does.
    while !fits(&write(&tables)) {
        let columns = tables.iter_mut().flat_map(|table| &mut table.columns);
        let next = columns.filter_map(|column| Some((column.turn_to_shrink()?, column)));
        match next.min_by_key(|(turn, _)| *turn) {
            Some((_, column)) => column.shrink(),
            None => break,
        }
    }
    // Results list their bulk first and their exceptions after it, so the first table loses rows
    // first.
    for index in 0..tables.len() {
        let rows = tables.get(index).map_or(0, |table| table.rows);
        let mut show = |shown| {
            tables.iter_mut().skip(index).take(1).for_each(|table| table.shown = shown);
            fits(&write(&tables))
        };
        if show(rows) {
            break;
        }
        let most = largest(rows, &mut show);
        if show(most) {
            break;
        }
    }
    message(write(&tables))
}

/// A failure's `text`, less its middle if it is too long: the code opens it, and the advice and
/// trace id end it.
pub fn message(text: String) -> String {
    const KEPT_AT_EACH_END: usize = 2000;
    if fits(&text) {
        return text;
    }
    let left_out = chars(&text) - 2 * KEPT_AT_EACH_END;
    let start = String::from_iter(text.chars().take(KEPT_AT_EACH_END));
    let end = String::from_iter(text.chars().skip(KEPT_AT_EACH_END + left_out));
    format!("{start}… ({left_out} characters are left out) …{end}")
}

/// A resource's page as JSON. It must stay JSON, and its `next_uri` must skip no row, so only its
/// texts are cut.
pub fn page(members: Map<String, Value>) -> String {
    let whole = serde_json::to_string(&members).unwrap_or_default();
    if fits(&whole) {
        return whole;
    }
    let write = |width| {
        let mut page = members.clone();
        page.iter_mut().for_each(|(name, value)| cut_texts(name, value, width));
        if let Value::Array(warnings) = page.entry("warnings").or_insert(Value::Array(Vec::new())) {
            warnings.push(TEXTS_ARE_CUT.into());
        }
        Value::Object(page).to_string()
    };
    write(largest(MAX_TEXT_CHARS, |width| fits(&write(width))))
}

fn cut_texts(name: &str, value: &mut Value, width: usize) {
    let is_address = name.ends_with("_id") || name.ends_with("_url") || name == "next_uri";
    match value {
        Value::String(_) if is_address || column::ALWAYS_KEPT.contains(&name) => {}
        Value::String(text) => *text = plain(text, width),
        Value::Array(items) => items.iter_mut().for_each(|item| cut_texts(name, item, width)),
        Value::Object(members) => {
            members.iter_mut().for_each(|(name, value)| cut_texts(name, value, width));
        }
        _ => {}
    }
}

fn fits(text: &str) -> bool {
    text.len() <= MAX_TEXT_CHARS || chars(text) <= MAX_TEXT_CHARS
}
