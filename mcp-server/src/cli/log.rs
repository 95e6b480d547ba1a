//! Reads a log of any size, one JSON entry at a time: our own files, a container's output or a
//! Cloud Logging export.

use std::{
    fmt,
    io::{self, BufRead, BufReader, Read},
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{
    Deserialize, Deserializer,
    de::{SeqAccess, Visitor},
};
use serde_json::value::RawValue;

use super::screen::remark;

/// Far more than any record of ours. The rest of a longer line is skipped like any other
/// stranger's.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// Gives `take` the text of each entry, which need be neither ours nor whole.
pub fn each_entry(input: impl Read, mut take: impl FnMut(&str)) -> io::Result<()> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let mut input = BufReader::new(decoded);
    let mut line = Vec::new();
    // A line that opens a list or an object starts a document of many lines.
    while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        let mut onwards = serde_json::Deserializer::from_reader(line.as_slice().chain(&mut input));
        let document = match line.trim_ascii() {
            [b'[', rest @ ..] if matches!(rest.trim_ascii_start(), [] | [b'{', ..]) => {
                onwards.deserialize_seq(Entries(&mut take))
            }
            b"{" => Box::<RawValue>::deserialize(&mut onwards).map(|entry| take(entry.get())),
            _ => {
                // `docker compose logs` and the like put their own words first.
                let text = String::from_utf8_lossy(&line);
                take(text.find('{').and_then(|start| text.get(start..)).unwrap_or_default());
                Ok(())
            }
        };
        if let Err(error) = document {
            remark(&format!(
                "warning: some JSON is broken or cut short, so records may be missing: {error}"
            ));
        }
        line.clear();
    }
    Ok(())
}

struct Entries<F>(F);

impl<'de, F: FnMut(&str)> Visitor<'de> for Entries<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of log entries")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        while let Some(entry) = entries.next_element::<Box<RawValue>>()? {
            (self.0)(entry.get());
        }
        Ok(())
    }
}
