//! Chooses the key, and rides out a rotation whichever side changes first.

use std::{sync::Arc, time::Duration};

use http::Extensions;
use reqwest::{Request, Response};
use reqwest_middleware::{Middleware, Next};
use storelink_keys::{Credential, KeyRing, Wanted};
use storelink_observability::Event;
use tokio::time::{Instant, sleep_until};

use super::exchange::{Exchange, Failure, FailureKind};
use crate::domain::{
    error::{Code, Error},
    ids::StoreId,
};

/// After the first refusal. The last outlasts a key file that is 2 s behind StoreLink.
const RETRIES: [Duration; 3] =
    [Duration::ZERO, Duration::from_millis(500), Duration::from_millis(2500)];
/// A timed retry shares a reload this recent.
const RECENT: Duration = Duration::from_millis(400);

/// Repeats a request after a refused key. That is safe for an order, which was not processed.
pub struct Rotation(pub Arc<KeyRing>);

#[async_trait::async_trait]
impl Middleware for Rotation {
    async fn handle(
        &self,
        request: Request,
        extensions: &mut Extensions,
        next: Next<'_>,
    ) -> reqwest_middleware::Result<Response> {
        let exchange = Exchange::of(extensions)?;
        let wanted = exchange.wanted.clone();
        let deadline = exchange.deadline;
        let mut credential = self.0.first(&wanted).await.ok_or_else(|| missing(&wanted))?;
        let chosen_at = Instant::now();
        let mut refused = Vec::new();
        let mut first_refusal = None;
        let mut retries = RETRIES.into_iter();
        loop {
            Exchange::of(extensions)?.credential = Some(credential.clone());
            let copy = request
                .try_clone()
                .ok_or_else(|| Failure::internal("a request cannot be copied"))?;
            let failure = match next.clone().run(copy, extensions).await {
                Ok(response) => {
                    self.0.accepted(&credential);
                    return Ok(response);
                }
                Err(error) => Failure::within(&error),
            };
            if failure.kind != FailureKind::KeyRefused {
                return Err(failure.into());
            }
            self.0.refused(&credential);
            refused.push(credential.clone());
            let first_refusal = *first_refusal.get_or_insert_with(Instant::now);
            let other = loop {
                let Some(delay) = retries.next().filter(|delay| first_refusal + *delay < deadline)
                else {
                    metrics::counter!("storelink_key_refusals_total").increment(1);
                    return Err(
                        still_refused(failure, refused.first().unwrap_or(&credential)).into()
                    );
                };
                sleep_until(first_refusal + delay).await;
                let since = if delay.is_zero() { chosen_at } else { Instant::now() - RECENT };
                self.0.reload_unless_read_since(since).await;
                if let Some(other) = self.another(&wanted, &credential, &refused, delay)? {
                    break other;
                }
            };
            metrics::counter!("storelink_key_rotations_total").increment(1);
            let refused_key = credential.key.fingerprint();
            let next_key = other.key.fingerprint();
            Event::KeyRotation { store_id: credential.store.as_str(), refused_key, next_key }
                .emit();
            credential = other;
        }
    }
}

impl Rotation {
    /// The store's other key; else another store's, where any will do; else, after a wait, the same
    /// again.
    fn another(
        &self,
        wanted: &Wanted,
        last: &Credential,
        refused: &[Credential],
        waited: Duration,
    ) -> Result<Option<Credential>, Failure> {
        let own = self.0.untried(&Wanted::Store(last.store.clone()), refused);
        if let Some(untried) = own.or_else(|| self.0.untried(wanted, refused)) {
            return Ok(Some(untried));
        }
        let current = self.0.current(&last.store).ok_or_else(|| missing(wanted))?;
        Ok(Some(current).filter(|_| !waited.is_zero()))
    }
}

fn still_refused(failure: Failure, Credential { store, key }: &Credential) -> Failure {
    let happened = format!(
        "The key for store {store} was refused by StoreLink, even after the keys were read again. \
         Ask Korral IT: \"Please check that the gateway's key file holds the current StoreLink key \
         for store {store}. The key it tried has the fingerprint {}.\"",
        key.fingerprint()
    );
    Failure { error: failure.error.restated(Code::KeyRefused, happened), ..failure }
}

fn missing(wanted: &Wanted) -> Failure {
    let error = match wanted {
        Wanted::Store(store) => no_key(store),
        Wanted::Any(_) => no_keys(),
    };
    Failure { kind: FailureKind::NotStarted, error, is_last: true }
}

/// For a caller none of whose stores has a key.
#[track_caller]
pub fn no_keys() -> Error {
    let happened = "No store is available: the gateway holds a key for none of yours. Ask Korral \
        IT to provision a key for each store.";
    Error::new(Code::StoreNotAvailable, happened)
}

/// For a store without a key, with the words to send to Korral IT.
#[track_caller]
pub fn no_key(store: &StoreId) -> Error {
    let happened = format!(
        "Store {store} is not among the available stores, because the gateway holds no key for it. \
         To get access, write to Korral IT: \"Please provision a StoreLink key for store {store} \
         and add it to the key file of the Duvo gateway (storelink-mcp).\" It works as soon as \
         they have, with no restart."
    );
    Error::new(Code::StoreNotAvailable, happened)
}
