//! Several gateways on one ledger, clients that repeat everything, and everything going wrong at once.
//!
//! `FAULT_ORDERS` and `FAULT_SEED` scale the run. The seed fixes the orders and the dice, but not the timing.

mod clients;
mod fleet;
mod verdict;

use std::time::{Duration, Instant};

use clients::Job;
use fastrand::Rng;
use fleet::Fleet;
use futures::{StreamExt, stream};
use storelink_mock::{Match, MockStoreLink, Rotation, Stub};
use verdict::Verdict;

use crate::support::{Database, World};

const JOBS_AT_ONCE: usize = 48;
/// A long run is judged as it goes.
const ORDERS_A_ROUND: usize = 1000;
/// A run that has missed a kind of fault goes on, by this many orders at a time.
const EXTRA_ORDERS: usize = 100;
const MOST_EXTRA_ORDERS: usize = 2000;

#[tokio::test]
async fn no_order_is_doubled_or_lost_on_sqlite() {
    run(Database::Sqlite).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL at TEST_POSTGRES_URL"]
async fn no_order_is_doubled_or_lost_on_postgres() {
    run(Database::Postgres).await;
}

async fn run(database: Database) {
    let orders = setting("FAULT_ORDERS", 200);
    let seed = setting("FAULT_SEED", 1);
    let started = Instant::now();
    let mock = MockStoreLink::builder().seed(seed).journal_capacity(0).start().await.unwrap();
    let mut world = World::with(mock, database).await;
    world.config("[policy]\napproval = \"never\"");
    world.set("STORELINK_TIMEOUT_MS", 1000).set("STORELINK_LOG", "error");
    break_storelink(&world);

    let fleet = Fleet::start(&world).await;
    let mut dice = Rng::with_seed(seed);
    let mut asked = Vec::new();
    let mut heard = Vec::new();
    let mut wanted = orders as usize;
    loop {
        let jobs = Job::deal(asked.len()..wanted.min(asked.len() + ORDERS_A_ROUND), &mut dice);
        asked.extend(jobs.iter().flat_map(|job| job.lines.clone()));
        let working =
            stream::iter(&jobs).map(|job| job.pursue(&fleet)).buffer_unordered(JOBS_AT_ONCE);
        tokio::select! {
            answers = working.concat() => heard.extend(answers),
            _ = kill_gateways(&world, &fleet, dice.fork()) => {}
            _ = rotate_keys(&world, dice.fork()) => {}
        }

        let verdict = Verdict::reach(&world, &asked, &heard, fleet.kills()).await;
        println!("{database:?}, seed {seed}, {} s\n{verdict}", started.elapsed().as_secs());
        assert!(verdict.breaches.is_empty(), "{verdict}");
        if asked.len() < wanted {
            continue;
        }
        if verdict.met_every_fault() {
            return;
        }
        assert!(
            wanted < orders as usize + MOST_EXTRA_ORDERS,
            "a kind of fault never happened:\n{verdict}"
        );
        wanted += EXTRA_ORDERS;
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

fn break_storelink(world: &World) {
    let post = || Stub::on(Match::place_order());
    for fault in [
        post().accept_then_drop(),
        post().accept_then_status(502),
        post().accept_then_garbage(),
        post().delay(Duration::from_millis(1200)),
        post().drop_connection(),
        post().status(500),
        post().status(429),
        post().status(422),
    ] {
        world.mock.stub(fault.probability(0.03));
    }
    // Time for a kill to fall between StoreLink's yes and the gateway's record of it.
    world.mock.stub(post().accept_then_delay(Duration::from_millis(50)).probability(0.5));
}

/// Faults are paced by orders, not by the clock, so that a slow machine meets as many as a quick one.
async fn after_posts(world: &World, posts: u64) {
    let until = world.mock.totals().posts + posts;
    while world.mock.totals().posts < until {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

async fn kill_gateways(world: &World, fleet: &Fleet, mut dice: Rng) {
    loop {
        after_posts(world, dice.u64(5..100)).await;
        tokio::time::sleep(Duration::from_millis(dice.u64(..30))).await;
        fleet.replace_one(world, &mut dice).await;
    }
}

async fn rotate_keys(world: &World, mut dice: Rng) {
    loop {
        after_posts(world, dice.u64(40..160)).await;
        let rotation = Rotation::all().keys_file(world.keys_file());
        let lag = Duration::from_millis(dice.u64(..400));
        world
            .mock
            .rotate(if dice.bool() { rotation.file_delay(lag) } else { rotation.switch_delay(lag) })
            .unwrap();
        tokio::time::sleep(lag).await;
    }
}
