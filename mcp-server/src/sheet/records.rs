//! CSV records with the line numbers that an editor shows.

use std::{io::Cursor, sync::Arc};

use csv::StringRecord;

/// Text whose every line ends in `\n`, shared between passes over it.
#[derive(Clone)]
pub(super) struct Text(Arc<String>);

impl Text {
    /// Evens out the line ends, since the parser counts lines by `\n` alone.
    pub fn new(mut text: String) -> Self {
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        if !text.ends_with('\n') {
            text.push('\n');
        }
        Self(Arc::new(text))
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

/// One pass over a text with one separator. It knows nothing of headers.
pub(super) struct Records {
    csv: csv::Reader<Cursor<Text>>,
    pub separator: u8,
    /// The current record, and the line on which it starts.
    pub cells: StringRecord,
    pub line: usize,
    start: usize,
}

impl Records {
    /// Starts before the first record: call [`Self::advance`] to reach it.
    pub fn new(text: Text, separator: u8) -> Self {
        let csv = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(Cursor::new(text));
        Self { csv, separator, cells: StringRecord::new(), line: 0, start: 0 }
    }

    /// Another pass over the same text, from the top.
    pub fn restarted(&self) -> Self {
        Self::new(self.csv.get_ref().get_ref().clone(), self.separator)
    }

    /// Moves to the next record that is not blank.
    pub fn advance(&mut self) -> bool {
        loop {
            let before = self.csv.position().clone();
            // Valid UTF-8 in memory, split at ASCII bytes into rows of any length, leaves no way to
            // fail.
            if !self.csv.read_record(&mut self.cells).unwrap_or(false) {
                return false;
            }
            self.start = before.byte() as usize;
            // The parser skips empty lines, but reports the position from before them.
            self.line =
                before.line() as usize + self.raw().iter().take_while(|&&b| b == b'\n').count();
            if self.cells.iter().any(|cell| !cell.trim().is_empty()) {
                return true;
            }
        }
    }

    /// The byte just past the current record.
    pub fn offset(&self) -> usize {
        self.csv.position().byte() as usize
    }

    /// Whether a stray quotation mark has swallowed the lines after it, which the parser accepts
    /// silently.
    pub fn has_open_quote(&self) -> bool {
        self.cells.as_slice().contains('\n')
            && self.raw().iter().filter(|&&b| b == b'"').count() % 2 == 1
    }

    /// All of it, not only what is still to be read.
    pub fn text(&self) -> &[u8] {
        self.csv.get_ref().get_ref().as_ref()
    }

    fn raw(&self) -> &[u8] {
        self.text().get(self.start..self.offset()).unwrap_or_default()
    }
}
