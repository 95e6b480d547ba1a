//! The mock's one source of the time.

use std::{fmt, panic::AssertUnwindSafe, sync::Arc};

use jiff::Timestamp;

/// Tells the time: the system's, unless [`Builder::clock`](crate::Builder::clock) gave another.
/// The wrapper keeps `Builder` and `Control` unwind-safe, which a bare `dyn Fn` would not.
#[derive(Clone)]
pub(crate) struct Clock(Arc<AssertUnwindSafe<Box<dyn Fn() -> Timestamp + Send + Sync>>>);

impl Clock {
    /// A clock that asks `now` on every read.
    pub fn new(now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(Arc::new(AssertUnwindSafe(Box::new(now))))
    }

    /// The time, which may be earlier than the last one if a test has moved the clock back.
    pub fn now(&self) -> Timestamp {
        (self.0.0)()
    }
}

impl Default for Clock {
    fn default() -> Self {
        Self::new(Timestamp::now)
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Clock")
    }
}
