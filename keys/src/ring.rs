//! Chooses which key to send, and learns from what StoreLink makes of it.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::time::Instant;

use crate::{
    KeySource, Keys, SourceError, StoreId, StoreKey,
    pair::{KeyStatus, Pair},
};

/// Keys this old are read again by the next caller. No timer does it: the CPU may stop between
/// requests.
const REFRESH_AFTER: Duration = Duration::from_secs(5);
/// Keys this old are not used until they have been read again.
const STALE_AFTER: Duration = Duration::from_secs(30);
const READ_TIMEOUT: Duration = Duration::from_secs(2);

/// Whose key a request needs.
#[derive(Debug, Clone)]
pub enum Wanted {
    Store(StoreId),
    /// Any store's key will do; this one's, if it has not been refused.
    Any(Option<StoreId>),
}

/// A key, with the store that it was issued for.
#[derive(Debug, Clone, PartialEq)]
pub struct Credential {
    pub store: StoreId,
    pub key: StoreKey,
}

/// Every store's current and previous key. When the source cannot be read, the last good keys stay
/// in use.
pub struct KeyRing {
    source: Arc<dyn KeySource>,
    state: Mutex<State>,
    reloading: tokio::sync::Mutex<()>,
}

struct State {
    pairs: BTreeMap<StoreId, Pair>,
    read_at: Instant,
    problem: Option<SourceError>,
}

impl KeyRing {
    /// Fails if the source cannot be read: there are no good keys yet to fall back on.
    pub fn open(source: impl KeySource) -> Result<Self, SourceError> {
        let pairs =
            source.read()?.into_iter().map(|(store, key)| (store, Pair::new(key))).collect();
        let state = Mutex::new(State { pairs, read_at: Instant::now(), problem: None });
        Ok(Self { source: Arc::new(source), state, reloading: tokio::sync::Mutex::default() })
    }

    /// The stores that the source holds a key for now.
    pub async fn stores(&self) -> Vec<StoreId> {
        self.reload_unless_read_since(Instant::now()).await;
        self.state().pairs.keys().cloned().collect()
    }

    /// The key to try first. A miss reads the source again, so that a key just added is found.
    pub async fn first(&self, wanted: &Wanted) -> Option<Credential> {
        let now = Instant::now();
        let age = now.saturating_duration_since(self.state().read_at);
        if age > STALE_AFTER || (age > REFRESH_AFTER && self.reloading.try_lock().is_ok()) {
            self.reload_unless_read_since(now - REFRESH_AFTER).await;
        }
        if let Some(credential) = self.untried(wanted, &[]) {
            return Some(credential);
        }
        self.reload_unless_read_since(now).await;
        self.untried(wanted, &[])
    }

    /// The likeliest key that is not among `refused`.
    pub fn untried(&self, wanted: &Wanted, refused: &[Credential]) -> Option<Credential> {
        let state = self.state();
        let fresh = |(store, pair): (&StoreId, &Pair)| {
            let mut credentials =
                pair.keys().map(|key| Credential { store: store.clone(), key: key.clone() });
            credentials.find(|credential| !refused.contains(credential))
        };
        match wanted {
            Wanted::Store(store) => state.pairs.get_key_value(store).and_then(fresh),
            Wanted::Any(hint) => {
                let mut pairs: Vec<_> = state.pairs.iter().collect();
                // Refused keys last; before them the hinted store, then keys known to work.
                pairs.sort_by_key(|&(store, pair)| {
                    (pair.status == KeyStatus::Refused, Some(store) != hint.as_ref(), pair.status)
                });
                pairs.into_iter().find_map(fresh)
            }
        }
    }

    /// The key that the source holds for `store`.
    pub fn current(&self, store: &StoreId) -> Option<Credential> {
        self.state()
            .pairs
            .get(store)
            .map(|pair| Credential { store: store.clone(), key: pair.current.clone() })
    }

    /// Notes that StoreLink took this key, which is then the first to be tried for its store.
    pub fn accepted(&self, credential: &Credential) {
        if let Some(pair) = self.state().pairs.get_mut(&credential.store) {
            pair.previous_in_use = pair.previous.as_ref() == Some(&credential.key);
            pair.status = KeyStatus::Accepted;
        }
    }

    /// Notes that StoreLink refused this key. A late refusal of one no longer in use is ignored.
    pub fn refused(&self, credential: &Credential) {
        let mut state = self.state();
        if let Some(pair) =
            state.pairs.get_mut(&credential.store).filter(|pair| *pair.in_use() == credential.key)
        {
            pair.previous_in_use = false;
            pair.status = KeyStatus::Refused;
        }
    }

    /// Reads the source again, unless a read has begun since `since`: callers that meet one
    /// rotation share it.
    pub async fn reload_unless_read_since(&self, since: Instant) {
        let _turn = self.reloading.lock().await;
        if self.state().read_at >= since {
            return;
        }
        let read_at = Instant::now();
        let source = Arc::clone(&self.source);
        let read =
            tokio::time::timeout(READ_TIMEOUT, tokio::task::spawn_blocking(move || source.read()))
                .await;
        let mut state = self.state();
        match read {
            Ok(Ok(Ok(keys))) => state.replace(keys, read_at),
            Ok(Ok(Err(problem))) => state.keep(problem, read_at),
            // Counted from now, so that those who queued behind this read do not each wait for
            // another.
            _ => state.keep(SourceError("the key source did not answer".into()), Instant::now()),
        }
    }

    /// Why the last read of the source failed, if it did.
    pub fn problem(&self) -> Option<SourceError> {
        self.state().problem.clone()
    }

    /// `text` with every key that the ring holds replaced by its fingerprint.
    pub fn redact(&self, text: &str) -> String {
        self.redact_those(text, |_| true)
    }

    /// As [`Self::redact`], for text that is still to be read as data.
    pub fn redact_distinctive(&self, text: &str) -> String {
        self.redact_those(text, StoreKey::is_distinctive)
    }

    fn redact_those(&self, text: &str, wanted: impl Fn(&StoreKey) -> bool) -> String {
        let pairs: Vec<Pair> = self.state().pairs.values().cloned().collect();
        let mut keys: Vec<_> =
            pairs.iter().flat_map(|pair| pair.previous.iter().chain([&pair.current])).collect();
        keys.retain(|key| wanted(key) && key.may_be_in(text));
        // Longest first: one key may be the start of another.
        keys.sort_by_key(|key| std::cmp::Reverse(key.expose().len()));
        keys.into_iter().fold(text.to_owned(), |text, key| key.redact(&text))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn replace(&mut self, keys: Keys, read_at: Instant) {
        let mut old = std::mem::take(&mut self.pairs);
        let mut changed = 0;
        for (store, key) in keys {
            let known = old.remove(&store);
            changed += usize::from(known.as_ref().is_none_or(|pair| pair.current != key));
            let pair = match known {
                Some(pair) => pair.with_current(key),
                None => Pair::new(key),
            };
            self.pairs.insert(store, pair);
        }
        if changed + old.len() > 0 || self.problem.is_some() {
            tracing::info!(
                event = "keys_reloaded",
                changed,
                removed = old.len(),
                "Read the store keys again"
            );
        } else {
            tracing::debug!(
                event = "keys_reloaded",
                changed,
                removed = 0,
                "The store keys are unchanged"
            );
        }
        self.read_at = read_at;
        self.problem = None;
    }

    fn keep(&mut self, problem: SourceError, read_at: Instant) {
        if self.problem.as_ref() != Some(&problem) {
            tracing::warn!(event = "keys_unreadable", "The last good keys stay in use: {problem}");
        }
        self.read_at = read_at;
        self.problem = Some(problem);
    }
}
