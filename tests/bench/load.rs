//! Stock checks, one at a time or many. Every answer is checked.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use anyhow::ensure;
use futures::future::join_all;
use jiff::Timestamp;

use crate::{
    rig::Rig,
    server::{Kind, Server},
    shelves::{Shelf, Stock},
};

pub const IN_FLIGHT: usize = 32;

/// How many milliseconds it took, if the answer was right.
pub async fn check_stock(rig: &Rig, server: &Server<'_>, shelf: &Shelf) -> Option<f64> {
    let asked_at = Timestamp::now();
    let reply =
        server.client.call::<Stock>("get_store_inventory_and_sales", &shelf.arguments).await;
    rig.tally.count(reply.and_then(|reply| {
        shelf.verify(&reply.value, asked_at)?;
        let complete = server.kind() != Kind::Gateway || reply.value.suggested_quantity.is_some();
        ensure!(complete, "{} gave no suggested quantity", shelf.arguments);
        Ok(reply.millis)
    }))
}

/// Asks about every shelf once, with StoreLink at no latency, which fills the gateway's caches.
pub async fn warm_up(rig: &Rig, server: &Server<'_>) {
    rig.storelink_takes(0);
    keep_busy(rig, server, |turn| turn < rig.shelves.len()).await;
}

/// How many right answers came, and in how many seconds, the last calls included.
pub async fn for_a_while(rig: &Rig, server: &Server<'_>, length: Duration) -> (f64, f64) {
    let start = Instant::now();
    (keep_busy(rig, server, |_| start.elapsed() < length).await, start.elapsed().as_secs_f64())
}

async fn keep_busy(rig: &Rig, server: &Server<'_>, go_on: impl Fn(usize) -> bool) -> f64 {
    let turn = Cell::new(0);
    let right = Cell::new(0.0);
    let caller = async |_| {
        while go_on(turn.get()) {
            match check_stock(rig, server, rig.shelf(turn.replace(turn.get() + 1))).await {
                Some(_) => right.update(|right| right + 1.0),
                // A dead server fails at once, and this loop would never let a timer or Ctrl-C in.
                None => tokio::time::sleep(Duration::from_millis(1)).await,
            }
        }
    };
    join_all((0..IN_FLIGHT).map(caller)).await;
    right.get()
}
