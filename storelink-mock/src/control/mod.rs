//! What a test can do to a running mock, one file a subject.

mod data;
mod keys;
mod traffic;

use std::{
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use jiff::Timestamp;
use tokio::runtime::Handle;

use crate::state::{Start, State};

/// Sets up and inspects a running mock. `/__admin` offers the same over HTTP.
#[derive(Clone)]
pub struct Control(Arc<Shared>);

struct Shared {
    start: Start,
    state: Mutex<State>,
    runtime: Handle,
}

impl Control {
    /// `runtime` is the server's, so that delayed rotations do not depend on the test's.
    pub(crate) fn new(start: Start, runtime: Handle) -> Self {
        Self(Arc::new(Shared { state: Mutex::new(State::new(&start)), start, runtime }))
    }

    /// The one lock. It survives a test that panicked while holding it.
    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The time by the mock's clock.
    pub(crate) fn now(&self) -> Timestamp {
        self.0.start.clock.now()
    }

    /// Returns to the state at start: keys, data, settings, and no stubs, orders or journal.
    pub fn reset(&self) {
        *self.state() = State::new(&self.0.start);
        report(self.write_own_keys_file());
    }

    /// How many weeks of 604,800 seconds were added to every time in the sales file.
    pub fn sales_shift_weeks(&self) -> Option<i64> {
        self.0.start.sales_shift_weeks
    }
}

/// For a failure that has no caller to go back to.
fn report(outcome: io::Result<()>) {
    if let Err(error) = outcome {
        eprintln!("storelink-mock: {error}");
    }
}
