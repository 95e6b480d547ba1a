//! JSON pointers over unparsed text. A month of till rows is read without building a tree of it.

use std::{borrow::Cow, fmt, str::FromStr};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use serde_json::value::RawValue;

/// RFC 6901.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pointer(Vec<String>);

impl Pointer {
    /// The empty pointer, which means the body itself.
    pub const WHOLE: &Self = &Self(Vec::new());

    /// One member at the top. A `/` in `key` is part of its name.
    pub fn key(key: &str) -> Self {
        Self(vec![key.into()])
    }

    /// The member's own name, without the path to it. Empty for the whole body.
    pub fn last_key(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }
}

impl FromStr for Pointer {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let mut keys = text.split('/');
        let well_formed = keys.next() == Some("");
        well_formed
            .then(|| Self(keys.map(|key| key.replace("~1", "/").replace("~0", "~")).collect()))
            .ok_or(())
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|key| write!(f, "/{}", key.replace('~', "~0").replace('/', "~1")))
    }
}

/// Valid JSON. An object's members are set apart once, so that reading several does not go over its
/// text again.
pub struct Node<'a> {
    text: &'a str,
    members: Option<Members<'a>>,
}

impl<'a> Node<'a> {
    /// `None` unless all of `text` is valid JSON.
    pub fn parse(text: &'a str) -> Option<Self> {
        let members = if text.trim_start().starts_with('{') {
            Some(serde_json::from_str(text).ok()?)
        } else {
            serde_json::from_str::<IgnoredAny>(text).ok().map(|_| None)?
        };
        Some(Self { text, members })
    }

    /// `None` for `null` too.
    pub fn find(&self, pointer: &Pointer) -> Option<&'a RawValue> {
        let found = match pointer.0.split_first() {
            None => serde_json::from_str(self.text).ok(),
            Some((first, rest)) => rest
                .iter()
                .try_fold(self.child(first)?, |json, key| Self::parse(json.get())?.child(key)),
        };
        found.filter(|json| json.get() != "null")
    }

    fn child(&self, key: &str) -> Option<&'a RawValue> {
        match &self.members {
            Some(Members(members)) => {
                members.iter().rfind(|(name, _)| name.0 == key).map(|(_, json)| *json)
            }
            None => serde_json::from_str::<Vec<_>>(self.text)
                .ok()?
                .get(key.parse::<usize>().ok()?)
                .copied(),
        }
    }
}

/// A list's items, still unparsed. `None` for anything but a list.
pub fn items(json: &RawValue) -> Option<Vec<&RawValue>> {
    json.get().starts_with('[').then(|| Vec::deserialize(json).ok()).flatten()
}

/// A string's text, or a number's digits.
pub fn scalar(json: &RawValue) -> Option<Cow<'_, str>> {
    if json.get().starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return Some(json.get().into());
    }
    Text::deserialize(json).ok().map(|text| text.0)
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

struct Members<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(8)))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut members: M) -> Result<Self, M::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pointers_follow_rfc_6901() {
        let json = Node::parse(r#" {"a/b": [ {"n\u0061me": "x\ty"}, 7 ], "z": null} "#).unwrap();
        let find = |pointer: &str| json.find(&pointer.parse().unwrap()).and_then(scalar);
        assert_eq!(
            (find("/a~1b/0/name"), find("/a~1b/1")),
            (Some("x\ty".into()), Some("7".into()))
        );
        assert_eq!(
            [find("/z"), find("/a~1b/2"), find("/a~1b/1/deeper"), find("")],
            [None, None, None, None]
        );
        assert!("no-slash".parse::<Pointer>().is_err());
    }
}
