//! A list of objects, as a table.

use serde_json::Value;

use super::{column::Column, likeness::Row};
use crate::domain::text::counted;

/// One list of a result.
pub struct Table<'a> {
    pub name: &'a str,
    pub columns: Vec<Column<'a>>,
    pub rows: usize,
    /// How many of the rows are written, from the top.
    pub shown: usize,
}

/// The rows of a value that makes a table.
pub fn rows(value: &Value) -> Option<Vec<&Row>> {
    value.as_array().filter(|items| !items.is_empty())?.iter().map(Value::as_object).collect()
}

impl<'a> Table<'a> {
    /// With every row and all its detail. `None` unless `value` is a list of objects.
    pub fn of(name: &'a str, value: &'a Value) -> Option<Self> {
        let rows = rows(value)?;
        let mut columns: Vec<Column> = Vec::new();
        for field in rows.iter().flat_map(|row| row.keys()) {
            if columns.iter().all(|column| column.name != field) {
                columns.push(Column::of(field, &rows));
            }
        }
        Some(Self { name, columns, rows: rows.len(), shown: rows.len() })
    }

    /// Its title, what its rows share, its header, and its rows.
    pub fn write(&self, how_to_see_more: &str) -> String {
        let mut title = format!("{}: {}.", self.name, counted(self.rows, "row"));
        if self.shown < self.rows {
            title += &format!(" Left out: the last {}. {how_to_see_more}", self.rows - self.shown);
        }
        let mut lines = vec![title];
        lines.extend(self.columns.iter().flat_map(|column| &column.form.notes).cloned());
        let in_rows =
            Vec::from_iter(self.columns.iter().filter(|column| !column.form.cells.is_empty()));
        if !in_rows.is_empty() {
            lines.push(Vec::from_iter(in_rows.iter().map(|column| column.name)).join("|"));
            lines.extend((0..self.shown).map(|row| {
                let cells = in_rows.iter().filter_map(|column| column.form.cells.get(row));
                Vec::from_iter(cells.map(String::as_str)).join("|")
            }));
        }
        lines.join("\n")
    }
}
