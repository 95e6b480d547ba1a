//! Reading keys from where Korral IT puts them.

use std::{collections::BTreeMap, fs::File, io::Read, path::PathBuf};

use serde_json::{Map, Value};

use crate::{StoreId, StoreKey};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// One reading of a source: each store's current key.
pub type Keys = BTreeMap<StoreId, StoreKey>;

/// Why the keys could not be read. It never quotes the source, since any part of that may be a key.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SourceError(pub String);

/// Where keys come from. `read` may block.
pub trait KeySource: Send + Sync + 'static {
    fn read(&self) -> Result<Keys, SourceError>;
}

/// One JSON object, `{"47": "key", …}`, of up to 1 MiB.
#[derive(Debug, Clone)]
pub struct KeyFile(pub PathBuf);

impl KeySource for KeyFile {
    fn read(&self) -> Result<Keys, SourceError> {
        let mut text = String::new();
        File::open(&self.0)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_string(&mut text))
            .map_err(|error| format!("cannot be read: {error}"))
            .and_then(|_| parse(&text))
            .map_err(|problem| SourceError(format!("the key file {} {problem}", self.0.display())))
    }
}

fn parse(text: &str) -> Result<Keys, String> {
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err("is larger than 1 MiB".into());
    }
    let entries: Map<String, Value> = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| {
            let line = error.line();
            let column = error.column();
            format!(
                r#"is not one JSON object like {{"47": "key"}}: see line {line}, column {column}"#
            )
        })?;
    let entry = |(index, (store, key)): (usize, (&String, &Value))| {
        let store: StoreId = store
            .parse()
            .map_err(|rule| format!("has a bad store id in entry {}: it {rule}", index + 1))?;
        let key = key.as_str().and_then(StoreKey::new);
        let key = key.ok_or_else(|| {
            format!("has no usable key for store {store}: it must be 1 to 4,096 ASCII characters")
        })?;
        Ok((store, key))
    };
    entries.iter().enumerate().map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_saved_by_notepad_reads() {
        let keys = parse("\u{feff}{\r\n \"47\": \"abc \"\r\n}\r\n").unwrap();
        assert_eq!(keys[&"47".parse().unwrap()].expose(), "abc");
    }

    #[test]
    fn a_broken_file_is_never_quoted() {
        for text in
            [r#""canary""#, r#"{"47": "canary"#, r#"{"47": ["canary"]}"#, r#"{"canary/": "47"}"#]
        {
            assert!(!parse(text).unwrap_err().contains("canary"), "{text}");
        }
    }
}
