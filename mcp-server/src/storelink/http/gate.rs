//! The one cap on requests in flight to StoreLink.

use std::sync::Arc;

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout_at},
};

use crate::domain::error::{Code, Error, Result};

/// Which queue a request waits in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// Someone is waiting for this one answer.
    Single,
    /// Part of a scan or a plan.
    Bulk,
}

/// The right to have one request in flight.
#[derive(Debug)]
pub struct Slot {
    _of_all: OwnedSemaphorePermit,
    _of_bulk: Option<OwnedSemaphorePermit>,
}

/// Bulk work queues at a narrower gate of its own first, so a single look-up never waits behind it.
pub struct Gate {
    all: Arc<Semaphore>,
    bulk: Arc<Semaphore>,
}

impl Gate {
    /// Keeps a sixteenth of `cap`, rounded down, out of the reach of bulk work.
    pub fn new(cap: usize) -> Self {
        Self { all: Arc::new(Semaphore::new(cap)), bulk: Arc::new(Semaphore::new(cap - cap / 16)) }
    }

    /// Waits for a slot, in order of arrival. It never hands one out after `deadline`.
    pub async fn enter(&self, lane: Lane, deadline: Instant) -> Result<Slot> {
        let queue = async {
            let bulk = match lane {
                Lane::Bulk => Some(Arc::clone(&self.bulk).acquire_owned().await.ok()?),
                Lane::Single => None,
            };
            Some(Slot {
                _of_all: Arc::clone(&self.all).acquire_owned().await.ok()?,
                _of_bulk: bulk,
            })
        };
        timeout_at(deadline, queue)
            .await
            .ok()
            .flatten()
            .filter(|_| Instant::now() < deadline)
            .ok_or_else(|| {
                Error::new(Code::Busy, "Time ran out while waiting for a turn at StoreLink.")
                    .on_storelink_leg()
            })
    }
}
