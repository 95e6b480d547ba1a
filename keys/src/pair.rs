//! The two keys that a store may have while a rotation is under way.

use crate::StoreKey;

/// What StoreLink last made of a store's keys, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum KeyStatus {
    Accepted,
    Untested,
    Refused,
}

/// A store's current key and the one before it.
#[derive(Debug, Clone)]
pub(crate) struct Pair {
    pub current: StoreKey,
    pub previous: Option<StoreKey>,
    /// The file has moved on, and StoreLink has not yet.
    pub previous_in_use: bool,
    pub status: KeyStatus,
}

impl Pair {
    /// A key that has not been tried, with none before it.
    pub fn new(current: StoreKey) -> Self {
        Self { current, previous: None, previous_in_use: false, status: KeyStatus::Untested }
    }

    /// The pair after the source was read again. An unchanged key keeps its status.
    pub fn with_current(self, current: StoreKey) -> Self {
        if current == self.current {
            return self;
        }
        // If the file changes twice before StoreLink does, the key to keep is the one that works.
        let previous =
            Some(self.in_use()).filter(|key| **key != current).unwrap_or(&self.current).clone();
        Self { previous: Some(previous), ..Self::new(current) }
    }

    /// The key to send first: the current one, unless StoreLink still wants the previous.
    pub fn in_use(&self) -> &StoreKey {
        self.previous.as_ref().filter(|_| self.previous_in_use).unwrap_or(&self.current)
    }

    /// The keys in the order to try them. One may come twice.
    pub fn keys(&self) -> impl Iterator<Item = &StoreKey> {
        [self.in_use(), &self.current].into_iter().chain(&self.previous)
    }
}
