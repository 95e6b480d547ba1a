//! A sale, whether it was generated, replayed or set by a test.

use jiff::Timestamp;

/// One till line. A negative quantity is a return.
#[derive(Clone, Copy)]
pub(crate) struct Sale {
    /// Unique within a position.
    pub id: i64,
    pub at: Timestamp,
    pub quantity: f64,
}

impl Sale {
    /// The id comes from the day and the sale's number in it, so it is the same on every read.
    pub(super) fn generated(day: i64, number: i64, second: i64, quantity: f64) -> Self {
        Self {
            id: day * 100_000 + number,
            at: Timestamp::from_second(second).unwrap_or_default(),
            quantity,
        }
    }
}
