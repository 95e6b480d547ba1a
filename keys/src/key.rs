//! One store's secret, and how to keep it out of any text.

use std::{fmt, sync::Arc};

use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

const MAX_KEY_LEN: usize = 4096;
/// Text this long does not turn up in an honest reply by chance.
const DISTINCTIVE_LEN: usize = 12;

/// A store's secret. `Debug` and `Display` show its fingerprint only.
#[derive(Clone)]
pub struct StoreKey(Arc<Inner>);

struct Inner {
    secret: SecretString,
    fingerprint: String,
}

impl StoreKey {
    /// `None` unless `text` can be sent as a header value.
    pub fn new(text: &str) -> Option<Self> {
        let text = text.trim();
        let sendable = (1..=MAX_KEY_LEN).contains(&text.len())
            && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        sendable.then(|| {
            let fingerprint = hex::encode(Sha256::digest(text)).chars().take(8).collect();
            Self(Arc::new(Inner { secret: text.into(), fingerprint }))
        })
    }

    /// The first eight hex digits of the key's SHA-256.
    pub fn fingerprint(&self) -> &str {
        &self.0.fingerprint
    }

    /// For the header of a request to StoreLink, and nothing else.
    pub fn expose(&self) -> &str {
        self.0.secret.expose_secret()
    }

    /// A quick test that no escaping defeats: whether the key's longest run of letters and digits
    /// is in `text`.
    pub fn may_be_in(&self, text: &str) -> bool {
        self.runs().max_by_key(|run| run.len()).is_none_or(|run| text.contains(run))
    }

    /// Whether it can be masked in data without spoiling an id or a number that happens to spell
    /// it.
    pub fn is_distinctive(&self) -> bool {
        self.expose().len() >= DISTINCTIVE_LEN
    }

    /// Replaces the key in `text`, where a server echoed it as it is or escaped for JSON, a URL or
    /// HTML. Under any other escaping, its long runs of letters and digits are replaced.
    pub fn redact(&self, text: &str) -> String {
        let key = self.expose();
        let json = key.replace('\\', "\\\\").replace('"', "\\\"");
        let spellings = [
            key.to_owned(),
            json.replace('/', "\\/"),
            json,
            key.replace('%', "%25").replace('+', "%2B").replace('/', "%2F").replace('=', "%3D"),
            key.replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;")
                .replace('"', "&quot;"),
        ];
        let mask = format!("[{self}]");
        let long_runs = self.runs().filter(|run| run.len() >= DISTINCTIVE_LEN);
        let secrets = spellings.iter().map(String::as_str).chain(long_runs);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, &mask))
    }

    fn runs(&self) -> impl Iterator<Item = &str> {
        self.expose().split(|c: char| !c.is_ascii_alphanumeric())
    }
}

impl PartialEq for StoreKey {
    fn eq(&self, other: &Self) -> bool {
        self.expose() == other.expose()
    }
}

impl fmt::Display for StoreKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "key {}", self.fingerprint())
    }
}

impl fmt::Debug for StoreKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_prints_as_its_fingerprint() {
        let key = StoreKey::new(" abc\n").unwrap();
        assert_eq!(format!("{key} {key:?}"), "key ba7816bf key ba7816bf");
    }

    #[test]
    fn an_echo_is_redacted_however_it_was_escaped() {
        let key = StoreKey::new("s3/cr+et==").unwrap();
        let redacted = key.redact(r"s3/cr+et== s3\/cr+et== s3%2Fcr%2Bet%3D%3D");
        assert_eq!(redacted, format!("[{key}] [{key}] [{key}]"));
    }
}
