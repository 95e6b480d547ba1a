//! Reads rows by column name, and says on which line a bad cell is.

use std::{cell::OnceCell, fmt::Display, fs::File, io::Read, path::Path, str::FromStr};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{
    Problem, SheetError,
    header::{Header, Layout},
    number::{ParsedNumber, is_formatted_id, split_currency},
    records::{Records, Text},
};
use crate::domain::units::Units;

const MAX_QUOTED_CHARS: usize = 40;
const TOTAL_LABELS: [&str; 8] =
    ["total", "totals", "subtotal", "grand total", "sum", "celkem", "součet", "spolu"];

/// A column of the layout. One that the file lacks reads as blank in every row.
#[derive(Debug, Clone, Copy)]
pub struct Column {
    name: &'static str,
    at: Option<usize>,
}

impl Column {
    /// Tells a column that the file lacks from one whose cells are blank.
    pub fn is_present(self) -> bool {
        self.at.is_some()
    }
}

/// A file whose header has been found.
pub struct Sheet {
    header: Header,
    records: Records,
    /// The position of the first required column.
    key: Option<usize>,
    /// By position. Worked out only when a column has a number that reads two ways.
    decimal_marks: Vec<OnceCell<Option<char>>>,
}

impl Sheet {
    /// As [`Self::read`], but refuses a file that is too large before reading any of it.
    pub fn open(path: &Path, layout: &Layout) -> Result<Self, SheetError> {
        let file = File::open(path).map_err(SheetError::Io)?;
        if file.metadata().map_err(SheetError::Io)?.len() > layout.max_bytes {
            return Err(SheetError::TooLarge { limit: layout.max_bytes });
        }
        Self::read(file, layout)
    }

    /// Takes the whole text into memory, as UTF-8 or as UTF-16 with a byte order mark.
    pub fn read(source: impl Read, layout: &Layout) -> Result<Self, SheetError> {
        let text = decode(source, layout.max_bytes)?;
        let header = Header::find(&text, layout)?;
        let records = Records::new(text, header.separator);
        let known_width = header.columns.last().map_or(0, |&(_, at)| at + 1);
        let key = layout.required.first().and_then(|name| header.position(name));
        Ok(Self { decimal_marks: vec![OnceCell::new(); known_width], key, header, records })
    }

    /// `name` must be in the layout: any other reads as absent.
    pub fn column(&self, name: &'static str) -> Column {
        Column { name, at: self.header.position(name) }
    }

    /// Bytes of text read so far, and in all.
    pub fn progress(&self) -> (usize, usize) {
        (self.records.offset(), self.records.text().len())
    }

    /// The next row below the header that is neither blank nor a total.
    pub fn next_row(&mut self) -> Option<Result<Row<'_>, Problem>> {
        while self.records.advance() {
            if self.records.line > self.header.line
                && !self.header.is_repeated_by(&self.records)
                && !self.is_total()
            {
                return Some(self.checked_row());
            }
        }
        None
    }

    /// A total has its label in the key column, or first in a row with no key. A product may well
    /// be named "Total".
    fn is_total(&self) -> bool {
        let cells = &self.records.cells;
        let key = self.key.and_then(|at| cells.get(at));
        let label = key.into_iter().chain(cells).map(str::trim).find(|cell| !cell.is_empty());
        let label = label.unwrap_or_default().trim_end_matches(':');
        TOTAL_LABELS.iter().any(|known| known.eq_ignore_ascii_case(label))
            && !self.records.has_open_quote()
    }

    fn checked_row(&self) -> Result<Row<'_>, Problem> {
        let row = Row { sheet: self };
        if self.records.has_open_quote() {
            return Err(
                row.problem("a quotation mark is opened and not closed: close it or remove it")
            );
        }
        let cells = &self.records.cells;
        let width = self.header.width;
        if (width..cells.len()).filter_map(|at| cells.get(at)).any(|cell| !cell.trim().is_empty()) {
            return Err(row.problem(format!(
                "the row has {} cells and the header {width}: put quotation marks around a value \
                 that contains {:?}",
                cells.len(),
                char::from(self.header.separator)
            )));
        }
        Ok(row)
    }

    /// The decimal mark on which the column's unambiguous numbers agree.
    fn decimal_mark(&self, at: usize) -> Option<char> {
        *self.decimal_marks.get(at)?.get_or_init(|| {
            let mut records = self.records.restarted();
            let mut seen = None;
            while records.advance() {
                let cell = records.cells.get(at).filter(|_| records.line > self.header.line);
                if let ParsedNumber::Marked(mark, _) =
                    ParsedNumber::of(split_currency(cell.unwrap_or_default().trim()).0)
                    && *seen.get_or_insert(mark) != mark
                {
                    return None;
                }
            }
            seen.or(Some(NO_EVIDENCE))
        })
    }
}

/// Stands for the decimal mark of a column in which no number shows one.
const NO_EVIDENCE: char = ' ';

fn decode(source: impl Read, limit: u64) -> Result<Text, SheetError> {
    let mut source = source.take(limit.saturating_add(1));
    let mut bytes = Vec::new();
    let mut decoder =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&mut source);
    decoder.read_to_end(&mut bytes).map_err(SheetError::Io)?;
    if source.limit() == 0 {
        return Err(SheetError::TooLarge { limit });
    }
    String::from_utf8(bytes).map(Text::new).map_err(|error| {
        let before = error.as_bytes().iter().take(error.utf8_error().valid_up_to());
        SheetError::NotUtf8 { line: 1 + before.filter(|&&byte| byte == b'\n').count() }
    })
}

/// One row of a [`Sheet`].
pub struct Row<'a> {
    sheet: &'a Sheet,
}

impl<'a> Row<'a> {
    /// The line of the file on which the row starts, counting from 1.
    pub fn line(&self) -> usize {
        self.sheet.records.line
    }

    /// The cell, trimmed. Empty if it is blank or absent.
    pub fn text(&self, column: Column) -> &'a str {
        column.at.and_then(|at| self.sheet.records.cells.get(at)).unwrap_or_default().trim()
    }

    /// The cell as an id, refusing one that a spreadsheet has turned into a number such as
    /// `8.85E+06`.
    pub fn id<T: FromStr<Err: Display>>(&self, column: Column) -> Result<T, Problem> {
        let text = self.text(column);
        if is_formatted_id(text) {
            let fix = "was turned into a number by a spreadsheet, and digits may have been lost: \
                       format the column as text and enter it again";
            return Err(self.bad_cell(column, fix));
        }
        text.parse().map_err(|error| self.bad_cell(column, error))
    }

    /// The cell as a number, or `None` if it is blank.
    ///
    /// `1,234` and `1.234` are read with the decimal mark of the column's other numbers. If none
    /// shows one, they are refused, except that `1.234` in a comma-separated file is the plain
    /// decimal.
    pub fn number(&self, column: Column) -> Result<Option<Units>, Problem> {
        self.read_number(column, self.text(column))
    }

    /// As [`Self::number`], for a cell that may show a currency. Gives that currency's code, or
    /// `""`.
    pub fn price(&self, column: Column) -> Result<Option<(Units, &'static str)>, Problem> {
        let (number, currency) = split_currency(self.text(column));
        Ok(self.read_number(column, number)?.map(|price| (price, currency)))
    }

    fn read_number(&self, column: Column, text: &str) -> Result<Option<Units>, Problem> {
        let Some(at) = column.at.filter(|_| !text.is_empty()) else { return Ok(None) };
        match ParsedNumber::of(text) {
            ParsedNumber::Plain(value) | ParsedNumber::Marked(_, value) => Ok(Some(value)),
            ParsedNumber::Invalid => Err(self.bad_cell(
                column,
                "is not a number up to a billion: write digits alone, such as 12.5",
            )),
            ParsedNumber::Ambiguous { point, comma } => match self.sheet.decimal_mark(at) {
                Some('.') => Ok(Some(point)),
                Some(',') => Ok(Some(comma)),
                Some(_) if self.sheet.header.separator == b',' && text.contains('.') => {
                    Ok(Some(point))
                }
                _ => {
                    let whole = text.replace(['.', ','], "");
                    let fix = format!(
                        "is ambiguous: write {whole} for thousands, or {text}0 for a decimal"
                    );
                    Err(self.bad_cell(column, fix))
                }
            },
        }
    }

    /// A problem with the row as a whole, under its line number.
    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem { line: self.line(), message: message.into() }
    }

    /// A problem that reads `line 7: case_pack "six" <complaint>`, with the value escaped and cut
    /// short.
    pub fn bad_cell(&self, column: Column, complaint: impl Display) -> Problem {
        let mut chars = self.text(column).chars();
        let mut value: String = chars.by_ref().take(MAX_QUOTED_CHARS).collect();
        value.extend(chars.next().map(|_| '…'));
        self.problem(format!("{} {value:?} {complaint}", column.name))
    }
}
