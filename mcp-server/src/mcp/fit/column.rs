//! One field of a table's rows, and the ever shorter ways to write it.

use std::{cmp::Reverse, collections::HashMap};

use serde_json::Value;

use super::{
    likeness::{Row, alike, patterns, texts},
    size::{MAX_TEXT_CHARS, chars},
};
use crate::domain::text::{counted, plain};

/// What says which row this is and how it stands. Like figures, these are in every row that is
/// shown, uncut.
pub const ALWAYS_KEPT: [&str; 6] = ["store_id", "sku", "status", "reference", "kind", "cause"];
/// These shrink after all the others, in this order.
const LAST_TO_SHRINK: [&str; 6] =
    ["order_id", "duplicate", "would", "error", "message", "warnings"];
/// A text cut shorter than this says nothing.
const LEAST_WIDTH: usize = 24;
const TALLY_CHARS: usize = 600;
/// A column stays in the rows unless taking it out saves this much.
const LEAST_SAVING: usize = 400;

/// A field, in the form that it has shrunk to.
pub struct Column<'a> {
    pub name: &'a str,
    pub form: Form,
    /// For each row. A list has several texts, and an absent field has none.
    texts: Vec<Vec<String>>,
    /// The same, with placeholders wherever they make rows alike.
    patterns: Vec<Vec<String>>,
    /// The longest text that `form` has. `None` once it can shrink no further.
    width: Option<usize>,
}

/// How a column is written.
pub struct Form {
    /// Lines above the table.
    pub notes: Vec<String>,
    /// One for each row, or none if the notes stand in for the column.
    pub cells: Vec<String>,
}

impl Form {
    fn size(&self) -> usize {
        self.notes.iter().chain(&self.cells).map(|text| chars(text) + 1).sum()
    }
}

impl<'a> Column<'a> {
    /// In its shortest form that loses nothing.
    pub fn of(name: &'a str, rows: &[&Row]) -> Self {
        let values = || rows.iter().map(|row| row.get(name));
        let texts = Vec::from_iter(values().map(|value| value.map(texts).unwrap_or_default()));
        let is_kept = ALWAYS_KEPT.contains(&name) || values().flatten().any(Value::is_number);
        let longest = texts.iter().map(|texts| chars(&texts.join(", "))).max();
        let mut column = Self {
            name,
            form: inline(&texts, usize::MAX),
            patterns: if is_kept { texts.clone() } else { patterns(name, &texts, rows) },
            texts,
            width: longest.filter(|_| !is_kept),
        };
        if let Some(shared) = column.shared() {
            column.form = shared;
        } else if !is_kept {
            column.form = column.cut_to(usize::MAX);
        }
        if column.form.size() < column.tally().size() + LEAST_SAVING {
            column.width = None;
        }
        column
    }

    /// The column with the least of these shrinks next. `None` if it cannot.
    pub fn turn_to_shrink(&self) -> Option<impl Ord + Copy + use<>> {
        let size = self.form.size();
        // Sparing a huge column would cost all the others, and still not make room for it.
        let is_spared = size <= MAX_TEXT_CHARS / 4;
        let rank = LAST_TO_SHRINK.iter().position(|name| *name == self.name);
        self.width.map(|_| (is_spared, rank, Reverse(size)))
    }

    /// Halves its longest texts or, once they are short, takes it out of the rows.
    pub fn shrink(&mut self) {
        let width = self.width.map(|width| width / 2).filter(|width| *width >= LEAST_WIDTH);
        // A cut that leaves every row alike says less than the tally's whole example.
        let tells_rows_apart =
            |form: &Form| form.cells.iter().any(|cell| Some(cell) != form.cells.first());
        let cut = width.map(|width| self.cut_to(width)).filter(tells_rows_apart);
        self.width = width.filter(|_| cut.is_some());
        self.form = cut.unwrap_or_else(|| self.tally());
    }

    /// Said once, if every row has the same.
    fn shared(&self) -> Option<Form> {
        let (first, others) = self.patterns.split_first()?;
        let is_shared = !others.is_empty() && others.iter().all(|other| other == first);
        let note = || format!("{}, in every row: {}", self.name, first.join(", "));
        is_shared.then(|| Form { notes: vec![note()], cells: Vec::new() })
    }

    fn cut_to(&self, width: usize) -> Form {
        std::cmp::min_by_key(inline(&self.texts, width), self.numbered(width), Form::size)
    }

    /// Each different text once, and its number in the rows.
    fn numbered(&self, width: usize) -> Form {
        let mut notes = Vec::new();
        let mut numbers = HashMap::new();
        let mut number = |pattern: &String| {
            let text = plain(pattern, width);
            let number = *numbers.entry(text).or_insert_with_key(|text| {
                notes.push(format!("{} #{}: {text}", self.name, notes.len() + 1));
                notes.len()
            });
            format!("#{number}")
        };
        let cells = self.patterns.iter().map(|row| row.iter().map(&mut number).collect()).collect();
        Form { notes, cells }
    }

    /// The commonest kinds of text, each with an example and how often it comes.
    fn tally(&self) -> Form {
        let mut kinds = alike(self.patterns.iter().flatten());
        kinds.sort_by_key(|kind| Reverse(kind.len()));
        let mut notes = vec![format!("{} is left out of the rows. It has:", self.name)];
        let mut size = 0;
        for (told, kind) in kinds.iter().enumerate() {
            let Some(example) = kind.first() else { continue };
            let like = if kind.iter().all(|text| text == example) { "" } else { " like" };
            let note = format!("- {} ×{like} {}", kind.len(), plain(example, TALLY_CHARS / 2));
            size += chars(&note);
            if size > TALLY_CHARS {
                notes.push(format!("- {}", counted(kinds.len() - told, "other kind")));
                break;
            }
            notes.push(note);
        }
        Form { notes, cells: Vec::new() }
    }
}

fn inline(texts: &[Vec<String>], width: usize) -> Form {
    let cell = |texts: &Vec<String>| plain(&texts.join(", "), width).replace('|', "\\|");
    Form { notes: Vec::new(), cells: texts.iter().map(cell).collect() }
}
