//! The one source of the time of day. Deadlines and caches use the monotonic clock instead.

use std::{fmt, sync::Arc};

use jiff::Timestamp;

/// Handed to whatever needs to know the time.
#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl Clock {
    /// The system's clock.
    #[cfg(not(feature = "test-clock"))]
    pub fn system() -> Self {
        Self(Arc::new(Timestamp::now))
    }

    /// The system's clock, ahead by the duration in the file that `TEST_CLOCK_FILE` names. Only
    /// the tests' build has this: a clock that can be moved would defeat the duplicate guard.
    #[cfg(feature = "test-clock")]
    pub fn system() -> Self {
        let file = std::env::var_os("TEST_CLOCK_FILE");
        Self(Arc::new(move || {
            let ahead = file.as_ref().and_then(|file| std::fs::read_to_string(file).ok());
            let ahead = ahead.and_then(|text| text.parse::<jiff::SignedDuration>().ok());
            Timestamp::now() + ahead.unwrap_or_default()
        }))
    }

    /// Read it after taking a lock, not before: the wait may be long.
    pub fn now(&self) -> Timestamp {
        (self.0)()
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Clock")
    }
}
