//! The mock's own keys, and plans for changing them.

use std::{
    collections::{BTreeMap, HashMap},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Deserialize;

use crate::{settings::millis, world::seeded_rng};

/// A change of key, and the order in which StoreLink and the keys file learn of it.
///
/// ```
/// # use {std::time::Duration, storelink_mock::Rotation};
/// // StoreLink changes at the third request from now, and the file a second later.
/// let rotation = Rotation::of("47")
///     .on_request(3)
///     .keys_file("keys.json")
///     .file_delay(Duration::from_secs(1));
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Rotation {
    pub(crate) store_id: Option<String>,
    pub(crate) key: Option<String>,
    pub(crate) on_request: u64,
    // Not settable over HTTP, where it would let any caller overwrite any file.
    #[serde(skip)]
    pub(crate) keys_file: Option<PathBuf>,
    pub(crate) leave_file: bool,
    pub(crate) file_delay_ms: u64,
    pub(crate) switch_delay_ms: u64,
}

impl Rotation {
    /// Gives this store a new key.
    pub fn of(store_id: impl Into<String>) -> Self {
        Self { store_id: Some(store_id.into()), ..Self::default() }
    }

    /// Gives every store a new key.
    pub fn all() -> Self {
        Self::default()
    }

    /// Uses this key instead of a generated one. Only for a single store.
    pub fn to(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Happens as the `n`th request from now arrives, for any store, before its key is checked.
    pub fn on_request(self, n: u64) -> Self {
        Self { on_request: n, ..self }
    }

    /// Writes all keys here, instead of to the builder's [`keys_file`](crate::Builder::keys_file).
    pub fn keys_file(self, path: impl Into<PathBuf>) -> Self {
        Self { keys_file: Some(path.into()), ..self }
    }

    /// Writes no file.
    pub fn leave_file(self) -> Self {
        Self { leave_file: true, ..self }
    }

    /// StoreLink changes first, and the file this much later.
    pub fn file_delay(self, delay: Duration) -> Self {
        Self { file_delay_ms: millis(delay), ..self }
    }

    /// The file changes first, and StoreLink this much later.
    pub fn switch_delay(self, delay: Duration) -> Self {
        Self { switch_delay_ms: millis(delay), ..self }
    }
}

/// What IT has issued and what StoreLink accepts, which differ during a rotation.
pub(crate) struct Keys {
    seed: u64,
    generations: HashMap<String, u64>,
    pub issued: BTreeMap<String, String>,
    owners: HashMap<String, String>,
}

impl Keys {
    /// No store has a key until it is enrolled.
    pub fn new(seed: u64) -> Self {
        Self { seed, generations: HashMap::new(), issued: BTreeMap::new(), owners: HashMap::new() }
    }

    /// Gives a store its first key, if it has none.
    pub fn enrol(&mut self, store_id: &str) {
        if !self.issued.contains_key(store_id) {
            let key = self.issue(store_id, None);
            self.accept(store_id, key);
        }
    }

    /// Makes `key`, or a generated one, the store's latest. StoreLink does not accept it yet.
    pub fn issue(&mut self, store_id: &str, key: Option<String>) -> String {
        let generation = self.generations.entry(store_id.to_owned()).or_default();
        *generation += 1;
        let mut rng = seeded_rng(self.seed.wrapping_add(*generation << 32), &["key", store_id]);
        let key = key.unwrap_or_else(|| format!("korral_mock_{:032x}", rng.u128(..)));
        self.issued.insert(store_id.to_owned(), key.clone());
        key
    }

    /// Lets `key` open the store, beside any keys that already do.
    pub fn accept(&mut self, store_id: &str, key: String) {
        self.owners.insert(key, store_id.to_owned());
    }

    /// Stops every key of the store from opening it. The latest stays issued.
    pub fn revoke(&mut self, store_id: &str) {
        self.owners.retain(|_, owner| owner != store_id);
    }

    /// The store that this key opens now.
    pub fn owner(&self, key: &str) -> Option<&str> {
        self.owners.get(key).map(String::as_str)
    }

    /// Replaces the file in one step, so that no reader sees half of it.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let draft = path.with_added_extension("new");
        std::fs::write(&draft, serde_json::to_vec_pretty(&self.issued)?)
            .and_then(|()| std::fs::rename(&draft, path))
            .map_err(|error| {
                io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
            })
    }
}
