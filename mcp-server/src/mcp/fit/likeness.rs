//! Finds the texts that are alike, so that each is said once.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::domain::text::plain;

/// What makes one sentence differ from row to row. The first two are never in a text by chance.
const PLACEHOLDERS: [&str; 5] = ["reference", "order_id", "sku", "quantity", "store_id"];
const CERTAIN: usize = 2;

/// One item of a list in a result.
pub type Row = Map<String, Value>;

/// A value's texts, each on one line: one for each item of a list.
pub fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::String(text) => vec![plain(text, usize::MAX)],
        other => vec![other.to_string()],
    }
}

/// Groups the texts that differ only in their [`particulars`], in the order in which they first
/// come.
pub fn alike<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<Vec<&'a str>> {
    let mut groups = HashMap::<_, (usize, Vec<&str>)>::new();
    for (index, text) in texts.into_iter().enumerate() {
        let wording = Vec::from_iter(text.split(' ').filter(|word| !is_particular(word)));
        groups.entry(wording).or_insert((index, Vec::new())).1.push(text);
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort();
    groups.into_iter().map(|(_, group)| group).collect()
}

/// A text's ids and figures.
pub fn particulars(text: &str) -> String {
    Vec::from_iter(text.split(' ').filter(|word| is_particular(word))).join(" ")
}

fn is_particular(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
}

/// Each row's texts, with the placeholders that make most rows share them and no others: "a case
/// holds 10" stays so at store 10.
pub fn patterns(column: &str, texts: &[Vec<String>], rows: &[&Row]) -> Vec<Vec<String>> {
    let choices = Vec::from_iter(texts.iter().zip(rows).map(|(texts, row)| {
        Vec::from_iter(texts.iter().map(|text| ever_more_general(column, text, row)))
    }));
    let mut counts = HashMap::<_, usize>::new();
    for choice in choices.iter().flatten().flatten() {
        *counts.entry(choice).or_default() += 1;
    }
    // Of equals, `max_by_key` takes the last.
    let best = |choices: &Vec<String>| {
        choices.iter().rev().max_by_key(|choice| counts.get(choice)).cloned()
    };
    choices.iter().map(|row| row.iter().filter_map(best).collect()).collect()
}

fn ever_more_general(column: &str, text: &str, row: &Row) -> Vec<String> {
    let mut text = text.to_owned();
    let mut choices = Vec::new();
    for name in PLACEHOLDERS {
        if let Some(value) = row.get(name).filter(|value| name != column && !value.is_null()) {
            replace_word(&mut text, &texts(value).concat(), &format!("{{{name}}}"));
        }
        choices.push(text.clone());
    }
    choices.drain(..CERTAIN - 1);
    choices.dedup();
    choices
}

fn replace_word(text: &mut String, word: &str, with: &str) {
    let in_word = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '{');
    let found = text.match_indices(word).map(|(at, _)| at..at + word.len()).find(|found| {
        text.get(..found.start).is_some_and(|before| !before.ends_with(in_word))
            && text.get(found.end..).is_some_and(|after| !after.starts_with(in_word))
    });
    if let Some(found) = found {
        text.replace_range(found, with);
    }
}
