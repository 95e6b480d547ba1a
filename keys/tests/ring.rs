#![allow(clippy::unwrap_used)]

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use storelink_keys::{Credential, KeyRing, KeySource, Keys, SourceError, StoreKey, Wanted};
use tokio::time::Instant;

#[derive(Clone, Default)]
struct Source(Arc<Mutex<(Keys, usize)>>);

impl Source {
    fn set(&self, keys: &[(&str, &str)]) {
        let keys =
            keys.iter().map(|(store, key)| (store.parse().unwrap(), StoreKey::new(key).unwrap()));
        self.0.lock().unwrap().0 = keys.collect();
    }

    fn reads(&self) -> usize {
        self.0.lock().unwrap().1
    }
}

impl KeySource for Source {
    fn read(&self) -> Result<Keys, SourceError> {
        let mut state = self.0.lock().unwrap();
        state.1 += 1;
        Ok(state.0.clone())
    }
}

fn ring(keys: &[(&str, &str)]) -> (Source, KeyRing) {
    let source = Source::default();
    source.set(keys);
    (source.clone(), KeyRing::open(source).unwrap())
}

fn store_47() -> Wanted {
    Wanted::Store("47".parse().unwrap())
}

async fn first(ring: &KeyRing, wanted: &Wanted) -> Credential {
    ring.first(wanted).await.unwrap()
}

#[tokio::test]
async fn a_hundred_callers_share_one_reload() {
    let (source, ring) = ring(&[("47", "old")]);
    source.set(&[("47", "new")]);
    let sent_at = Instant::now();
    futures::future::join_all((0..100).map(|_| ring.reload_unless_read_since(sent_at))).await;
    assert_eq!(source.reads(), 2);
    assert_eq!(first(&ring, &store_47()).await.key.expose(), "new");
}

#[tokio::test]
async fn the_key_that_works_survives_two_changes_of_the_file() {
    let (source, ring) = ring(&[("47", "a")]);
    for next in ["b", "c"] {
        source.set(&[("47", next)]);
        ring.reload_unless_read_since(Instant::now()).await;
        let newest = first(&ring, &store_47()).await;
        assert_eq!(newest.key.expose(), next);
        ring.refused(&newest);
        ring.accepted(&ring.untried(&store_47(), &[newest]).unwrap());
        assert_eq!(first(&ring, &store_47()).await.key.expose(), "a");
    }
}

#[tokio::test]
async fn a_route_for_any_store_avoids_a_refused_key() {
    let (_, ring) = ring(&[("1", "revoked"), ("47", "good")]);
    let wanted = Wanted::Any(Some("1".parse().unwrap()));
    ring.refused(&first(&ring, &wanted).await);
    assert_eq!(first(&ring, &wanted).await.key.expose(), "good");
}

#[tokio::test]
async fn a_removed_store_loses_both_keys_with_no_refusal_to_prompt_it() {
    let (source, ring) = ring(&[("47", "old")]);
    source.set(&[("47", "new")]);
    ring.reload_unless_read_since(Instant::now()).await;
    source.set(&[]);
    tokio::time::sleep(Duration::from_millis(5100)).await;
    assert_eq!(ring.first(&store_47()).await, None);
}
