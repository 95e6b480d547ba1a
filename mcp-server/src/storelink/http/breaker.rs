//! Fails fast while StoreLink, or one store's part of it, is down.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use http::Extensions;
use reqwest::{Request, Response};
use reqwest_middleware::{Middleware, Next};
use storelink_keys::Wanted;
use tokio::time::{Instant, timeout};

use super::exchange::{Exchange, Failure, FailureKind};
use crate::domain::{
    error::{Code, Error},
    ids::StoreId,
};

/// Requests in a row that failed, retries and all. It is more than one stock check makes.
const FAILURES: u32 = 6;
/// A few bad stores are not an outage.
const STORES: usize = 6;
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// How long others wait to hear how the probe went, so that a call of several requests can succeed
/// whole.
const PROBE_WAIT: Duration = Duration::from_millis(500);

/// `None` stands for the routes without a store.
type Part = Option<StoreId>;

/// The outermost layer, so it counts whole requests and not attempts. Reads and orders share it.
#[derive(Default)]
pub struct Breaker {
    state: Mutex<State>,
    probe: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    /// By part: since the last success there.
    streaks: HashMap<Part, Streak>,
    /// Since the last success anywhere.
    overall: Streak,
    failing_parts: Vec<Part>,
    last_success: Option<Instant>,
}

#[derive(Default)]
struct Streak {
    failures: u32,
    paused_until: Option<Instant>,
}

#[async_trait::async_trait]
impl Middleware for Breaker {
    async fn handle(
        &self,
        request: Request,
        extensions: &mut Extensions,
        next: Next<'_>,
    ) -> reqwest_middleware::Result<Response> {
        let exchange = Exchange::of(extensions)?;
        let part = match &exchange.wanted {
            Wanted::Store(store) => Some(store.clone()),
            Wanted::Any(_) => None,
        };
        let mut probe = None;
        if self.is_due_a_probe(&part)? {
            let turn = timeout(PROBE_WAIT, self.probe.lock()).await.map_err(|_| down())?;
            probe = self.is_due_a_probe(&part)?.then_some(turn);
        }
        exchange.probing = probe.is_some();
        let started = Instant::now();
        let counts = exchange.probing || !exchange.optional;
        let result = next.run(request, extensions).await;
        match result.as_ref().map_err(|error| Failure::within(error).kind) {
            Err(kind @ (FailureKind::NotConnected | FailureKind::NoAnswer)) if counts => {
                self.state().failed(part, kind, started)
            }
            Err(FailureKind::NotStarted | FailureKind::NotConnected | FailureKind::NoAnswer) => {}
            _ => self.state().answered(&part),
        }
        result
    }
}

impl Breaker {
    /// An error during a pause; after one, `true` until a request succeeds.
    fn is_due_a_probe(&self, part: &Part) -> Result<bool, Failure> {
        let state = self.state();
        match state
            .overall
            .paused_until
            .max(state.streaks.get(part).and_then(|streak| streak.paused_until))
        {
            Some(until) if Instant::now() < until => Err(down()),
            until => Ok(until.is_some()),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn answered(&mut self, part: &Part) {
        if self.overall.paused_until.is_some() {
            tracing::info!(event = "storelink_back", "StoreLink answers again");
        }
        self.streaks.remove(part);
        self.failing_parts.clear();
        self.overall = Streak::default();
        self.last_success = Some(Instant::now());
    }

    fn failed(&mut self, part: Part, kind: FailureKind, started: Instant) {
        // The slower the failure, the more a pause saves.
        let until = Instant::now() + started.elapsed().clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let streak = self.streaks.entry(part.clone()).or_default();
        streak.failures += 1;
        streak.paused_until = (streak.failures >= FAILURES).then_some(until);
        // In a scan, the bad stores finish last, together. Others were answered in the meantime.
        if self.last_success.is_some_and(|success| success > started) {
            return;
        }
        self.overall.failures += 1;
        if !self.failing_parts.contains(&part) {
            self.failing_parts.push(part);
        }
        let widespread = kind == FailureKind::NotConnected || self.failing_parts.len() >= STORES;
        let was_up = self.overall.paused_until.is_none();
        if self.overall.failures >= FAILURES && (widespread || !was_up) {
            if was_up {
                tracing::error!(
                    event = "storelink_down",
                    "StoreLink is down: calls fail fast until it is back"
                );
            }
            self.overall.paused_until = Some(until);
        }
    }
}

#[track_caller]
fn down() -> Failure {
    let error = Error::new(Code::Unavailable, "StoreLink is not answering at the moment.")
        .because("CircuitOpen", "recent requests all failed, so this one was not sent");
    Failure::new(FailureKind::NotStarted, error)
}
