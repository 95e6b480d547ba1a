//! The static tokens in force. Requests prompt the re-reading of their file, so no timer is needed.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use tokio::{
    sync::{Mutex, RwLock, RwLockReadGuard},
    task::spawn_blocking,
    time::{Instant, timeout},
};

use super::token_file::{self, Entry, Hash};
use crate::domain::caller::Caller;

const TRUSTED_FOR: Duration = Duration::from_secs(1);
/// Shorter, so that a new token works as soon as someone can paste it.
const UNKNOWN_FOR: Duration = Duration::from_millis(100);
/// A secret volume is a network service.
const READ_TIMEOUT: Duration = Duration::from_secs(2);

/// Follows the tokens file, so that creating or revoking a token needs no restart.
pub struct Tokens {
    path: PathBuf,
    known: RwLock<LoadedTokens>,
    /// Apart from `known`, so that a read prompted by an unknown token does not hold up known ones.
    reading: Mutex<()>,
}

struct LoadedTokens {
    callers: HashMap<Hash, Arc<Caller>>,
    read_at: Instant,
    /// So that a lasting fault is logged once.
    problem: Option<String>,
}

impl Tokens {
    /// A broken file is an error. A missing one is not: it may be created later.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let entries = token_file::read(path)?;
        let mut known =
            LoadedTokens { callers: HashMap::new(), read_at: Instant::now(), problem: None };
        known.update(path, Ok(entries));
        Ok(Self { path: path.into(), known: known.into(), reading: Mutex::default() })
    }

    /// `None` if the token is unknown or revoked, by a reading of the file at most a second old.
    pub(super) async fn caller(&self, token: &str) -> Option<Arc<Caller>> {
        let hash = token_file::hash(token);
        let good_for = |known: &LoadedTokens| {
            if known.callers.contains_key(&hash) { TRUSTED_FOR } else { UNKNOWN_FOR }
        };
        self.fresh(good_for).await.callers.get(&hash).cloned()
    }

    /// Whether a token with this name is in force.
    pub(super) async fn has_name(&self, name: &str) -> bool {
        self.fresh(|_| TRUSTED_FOR).await.callers.values().any(|caller| caller.name() == name)
    }

    /// The tokens, read again first if they are older than `good_for` allows.
    async fn fresh(
        &self,
        good_for: impl Fn(&LoadedTokens) -> Duration,
    ) -> RwLockReadGuard<'_, LoadedTokens> {
        let if_fresh = async || {
            Some(self.known.read().await).filter(|known| known.read_at.elapsed() < good_for(known))
        };
        if let Some(known) = if_fresh().await {
            return known;
        }
        let _turn = self.reading.lock().await;
        if let Some(known) = if_fresh().await {
            return known;
        }
        let read = self.read().await;
        let mut known = self.known.write().await;
        known.update(&self.path, read);
        known.downgrade()
    }

    async fn read(&self) -> anyhow::Result<Option<Vec<Entry>>> {
        let path = self.path.clone();
        let reading = timeout(READ_TIMEOUT, spawn_blocking(move || token_file::read(&path)));
        reading.await.context("reading the tokens file")??
    }
}

impl LoadedTokens {
    fn update(&mut self, path: &Path, read: anyhow::Result<Option<Vec<Entry>>>) {
        let problem = match &read {
            Ok(Some(_)) => None,
            Ok(None) => {
                Some(format!("There is no {}, so no static token is accepted", path.display()))
            }
            Err(error) => Some(format!("The tokens last read stay in force: {error:#}")),
        };
        if let Some(problem) = problem.as_ref().filter(|_| problem != self.problem) {
            tracing::warn!(event = "tokens_unreadable", "{problem}");
        }
        if let Ok(entries) = read {
            let caller = |entry: Entry| {
                (entry.sha256, Arc::new(Caller::agent(&entry.name, entry.scopes, entry.stores)))
            };
            self.callers = entries.into_iter().flatten().map(caller).collect();
        }
        self.read_at = Instant::now();
        self.problem = problem;
    }
}
