//! Writing steps with their links, sealing older steps, and reading both back for a check.
//!
//! A chain's end is only ever its last stored link, and a step is committed with its link. So a
//! crash or a failed commit loses both or neither, and the next writer goes on from whatever is
//! there. A writer takes the first chain that nobody is writing: SQLite has one, and PostgreSQL as
//! many as it ever had writers at one moment.

mod append;
mod read;
mod seal;
mod write;

use std::sync::{Mutex, atomic::AtomicU64};

pub use read::UnlinkedSteps;
pub use seal::Sealing;

/// What one process remembers about the chains.
#[derive(Default)]
pub(super) struct Memory {
    /// Where the last batch of steps ended. Only a guess at where the next one goes.
    after_last_batch: Mutex<Option<append::Place>>,
    /// How many older steps this process has sealed.
    sealed: AtomicU64,
}
