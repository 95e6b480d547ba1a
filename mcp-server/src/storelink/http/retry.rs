//! Which failures are tried again. `Retry-After` and the deadline are applied by each attempt.

use std::time::Duration;

use reqwest_middleware::Middleware;
use reqwest_retry::{
    Jitter, RetryTransientMiddleware, Retryable, RetryableStrategy, policies::ExponentialBackoff,
};

use super::exchange::{Failure, FailureKind};

/// A read changes nothing, so it may be repeated even when its fate is unknown.
pub const READS: &[FailureKind] =
    &[FailureKind::NotConnected, FailureKind::Throttled, FailureKind::NoAnswer];
/// Only what StoreLink certainly did not process.
pub const ORDERS: &[FailureKind] = &[FailureKind::NotConnected, FailureKind::Throttled];

/// Up to three more attempts after a failure of these kinds, 0.1 to 1 s apart.
pub fn retrying(kinds: &'static [FailureKind]) -> impl Middleware {
    let backoff = ExponentialBackoff::builder()
        .retry_bounds(Duration::from_millis(100), Duration::from_secs(1))
        .jitter(Jitter::Bounded)
        .build_with_max_retries(3);
    RetryTransientMiddleware::new_with_policy_and_strategy(backoff, Transient(kinds))
}

struct Transient(&'static [FailureKind]);

impl RetryableStrategy for Transient {
    fn handle(&self, result: &reqwest_middleware::Result<reqwest::Response>) -> Option<Retryable> {
        let failure = Failure::within(result.as_ref().err()?);
        (self.0.contains(&failure.kind) && !failure.is_last).then_some(Retryable::Transient)
    }
}
