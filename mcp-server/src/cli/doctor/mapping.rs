//! Holds a real body against the field mapping, and finds every difference in one go.

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use serde_json::Value;

use super::{
    expected::{Expected, Importance, NEXT_PAGE, ValueKind},
    report::{Check, ReceivedField, Status, Suggestion},
};
use crate::{
    domain::text::plain,
    storelink::{Field, Fields, Mismatch},
};

/// Of one body's fields.
const MAX_LISTED: usize = 40;

/// A JSON pointer, and the value there.
type JsonField<'v> = (String, &'v Value);

/// The comparison of one reply with the mapping.
pub struct Inspection<'a> {
    fields: &'a Fields,
    pub check: &'a mut Check,
    /// The fields that already have a finding, so that none is reported twice.
    reported: Vec<Field>,
}

impl<'a> Inspection<'a> {
    /// Adds whatever it finds to `check`.
    pub fn new(fields: &'a Fields, check: &'a mut Check) -> Self {
        Self { fields, check, reported: Vec::new() }
    }

    /// The rows of a page: where the mapping says, else where they seem to be, so that they are
    /// checked too.
    pub fn page<'v>(
        &mut self,
        body: &'v Value,
        rows: Field,
        cursor: Field,
    ) -> Option<&'v Vec<Value>> {
        let mut json_fields = json_fields(body);
        json_fields.retain(|(pointer, _)| !pointer.contains("/0/"));
        let mut list = self.mapped(body, rows).and_then(Value::as_array);
        if list.is_none() {
            self.missing(rows, Status::Fault, "");
            let lists = json_fields
                .iter()
                .filter_map(|(pointer, value)| Some((pointer, value.as_array()?)));
            let longest = lists.max_by_key(|(_, list)| list.len());
            self.suggest(rows, longest.map(|(pointer, _)| pointer));
            self.list(&json_fields);
            list = longest.map(|(_, list)| list);
        }
        let says_more =
            |value: &Value| !matches!(value, Value::Null | Value::Bool(false)) && *value != "";
        let unread = json_fields.iter().filter(|(_, value)| !value.is_array());
        let is_mapped = body.pointer(&self.fields.pointer(cursor).to_string()).is_some();
        if let Some((pointer, value)) = likeliest(unread, NEXT_PAGE, false).filter(|_| !is_mapped) {
            let (status, harm) = match says_more(value) {
                true => (Status::Fault, "so the first page is taken for the whole"),
                false => (Status::Note, "so a longer list would be cut short"),
            };
            let name = cursor.name();
            self.check.found(
                status,
                format!("{pointer} looks like paging, and is not read as {name}, {harm}."),
            );
            self.suggest(cursor, Some(pointer).filter(|_| !value.is_boolean()));
        }
        list
    }

    /// A body, or one row of a page.
    pub fn record(&mut self, body: &Value, expected: &[Expected]) {
        let arrived = json_fields(body);
        let taken: Vec<_> =
            expected.iter().map(|field| self.fields.pointer(field.0).to_string()).collect();
        let mut free: Vec<_> =
            arrived.iter().filter(|(pointer, _)| !taken.contains(pointer)).collect();
        let mut differs = false;
        let mut spare = Vec::new();
        let mut absent = Vec::new();
        for &Expected(field, importance, kind, words) in expected {
            let value = self.mapped(body, field);
            if let Some(value) = value.filter(|value| !value.is_object() && !value.is_array()) {
                differs |= !self.readable(field, importance, kind, value);
                continue;
            }
            let fitting = free.iter().copied().filter(|(_, value)| fits(kind, value));
            let guess =
                likeliest(fitting, words, kind == ValueKind::Name).map(|(pointer, _)| pointer);
            free.retain(|(pointer, _)| Some(pointer) != guess);
            match importance {
                Importance::Required => self.missing(field, Status::Fault, ""),
                Importance::Important(loss) => {
                    self.missing(field, Status::Note, &format!(", so {loss}"))
                }
                Importance::Optional if guess.is_some() => spare.push(field.name()),
                Importance::Optional => {
                    absent.push(field.name());
                    continue;
                }
            }
            differs = true;
            self.suggest(field, guess);
        }
        if !spare.is_empty() {
            self.check.found(
                Status::Note,
                format!("Optional, and perhaps under another name: {}.", spare.join(", ")),
            );
        }
        if !absent.is_empty() {
            self.check.found(
                Status::Ok,
                format!("Optional, and not in this reply, so unchecked: {}.", absent.join(", ")),
            );
        }
        if differs {
            self.list(&arrived);
        }
    }

    /// The gateway's own reader has the last word: it sees every row, and knows each field's
    /// limits.
    pub fn verdict(&mut self, body: &Value, read: Result<(), Mismatch>) {
        let (field, finding) = match read {
            Ok(()) => return,
            Err(Mismatch::NotJson) => {
                return self.check.found(Status::Fault, "The reply is not JSON.");
            }
            Err(Mismatch::Missing(field)) => (field, "is missing from some of the reply".into()),
            Err(Mismatch::Malformed(field, wanted)) => (field, format!("is not {wanted}")),
        };
        if self.check.status < Status::Fault || !self.reported.contains(&field) {
            self.report(field, Status::Fault, &finding);
        }
        if self.check.arrived.is_empty() {
            self.list(&json_fields(body));
        }
    }

    fn readable(
        &mut self,
        field: Field,
        importance: Importance,
        kind: ValueKind,
        value: &Value,
    ) -> bool {
        let (status, wanted) = match kind {
            ValueKind::Id | ValueKind::Name => return true,
            _ if fits(kind, value) => return true,
            ValueKind::Zone => {
                (Status::Note, "a known IANA time zone, so STORELINK_TIMEZONE is used instead")
            }
            ValueKind::Number => (Status::Note, "a number"),
            ValueKind::Instant => (Status::Note, "a timestamp with an offset"),
            ValueKind::Day => (Status::Note, "a date or a timestamp"),
        };
        let status = if importance == Importance::Required { Status::Fault } else { status };
        self.report(field, status, &format!("is {}, which is not {wanted}", example(value)));
        false
    }

    fn mapped<'v>(&self, body: &'v Value, field: Field) -> Option<&'v Value> {
        body.pointer(&self.fields.pointer(field).to_string()).filter(|value| !value.is_null())
    }

    fn report(&mut self, field: Field, status: Status, finding: &str) {
        let pointer = self.fields.pointer(field);
        self.check.found(status, format!("{} (at \"{pointer}\") {finding}.", field.name()));
        self.reported.push(field);
    }

    fn missing(&mut self, field: Field, status: Status, consequence: &str) {
        self.report(field, status, &format!("is missing{consequence}"));
    }

    fn suggest(&mut self, field: Field, pointer: Option<&String>) {
        self.check.add.push(Suggestion { field, pointer: pointer.cloned() });
    }

    fn list(&mut self, json_fields: &[JsonField<'_>]) {
        let arrived = json_fields.iter().take(MAX_LISTED).map(|(pointer, value)| ReceivedField {
            pointer: if pointer.is_empty() { "\"\"".into() } else { plain(pointer, 200) },
            example: example(value),
        });
        self.check.arrived.extend(arrived);
        if json_fields.len() > MAX_LISTED {
            self.check.found(
                Status::Note,
                format!("Only {MAX_LISTED} of {} fields are listed.", json_fields.len()),
            );
        }
    }
}

/// Every value that is not an object, with its pointer. A list counts as one, unless it has a
/// single object in it.
fn json_fields(body: &Value) -> Vec<JsonField<'_>> {
    let mut found = Vec::new();
    let mut waiting = vec![(String::new(), body)];
    while let Some((pointer, value)) = waiting.pop() {
        if let Value::Object(members) = value {
            let escaped =
                |key: &str| format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
            waiting.extend(members.iter().rev().map(|(key, member)| (escaped(key), member)));
            continue;
        }
        if let Some([only @ Value::Object(_)]) = value.as_array().map(Vec::as_slice) {
            waiting.push((format!("{pointer}/0"), only));
        }
        found.push((pointer, value));
    }
    found
}

fn fits(kind: ValueKind, value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default().trim();
    match kind {
        ValueKind::Id => value.is_number() || !text.is_empty(),
        ValueKind::Name => !text.is_empty(),
        ValueKind::Number => value.is_number() || text.parse::<f64>().is_ok(),
        ValueKind::Instant => text.parse::<Timestamp>().is_ok(),
        ValueKind::Day => text.parse::<Timestamp>().is_ok() || text.parse::<Date>().is_ok(),
        ValueKind::Zone => TimeZone::get(text).is_ok(),
    }
}

/// The field whose pointer has the earliest of `words`. For a name, depth counts first: a deeper
/// one is another thing's.
fn likeliest<'l, 'v>(
    json_fields: impl Iterator<Item = &'l JsonField<'v>>,
    words: &str,
    shallowest: bool,
) -> Option<&'l JsonField<'v>> {
    let ranked = json_fields.filter_map(|found| {
        let pointer = found.0.to_lowercase();
        let parts: Vec<_> = pointer.split(|c: char| !c.is_alphanumeric()).collect();
        let joined = parts.concat();
        let depth = pointer.matches('/').count();
        let rank = words
            .split(' ')
            .position(|word| parts.contains(&word) || word.len() > 3 && joined.contains(word))?;
        Some((if shallowest { (depth, rank) } else { (rank, depth) }, found))
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, found)| found)
}

fn example(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("a list of {}", items.len()),
        scalar => plain(&scalar.to_string(), 40),
    }
}
