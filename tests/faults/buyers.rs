//! People who run the `orders` commands two at a time, and whose commands get killed.

use std::{
    cell::Cell,
    future::pending,
    process::Stdio,
    time::{Duration, Instant},
};

use fastrand::Rng;
use futures::future::join_all;
use storelink_mock::Match;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{sleep, timeout},
};

use super::diary::{Decision, Deed, Diary, Ending, Heard, references};
use crate::support::World;

/// Each command is a process, so only a few jobs are reviewed at a time.
const JOBS_AT_ONCE: usize = 4;
/// Only stops a broken command from hanging the test.
const PATIENCE: Duration = Duration::from_secs(120);

/// Those who approve, decline and resolve.
pub struct Buyers<'a> {
    world: &'a World,
    diary: &'a Diary,
    turns: Semaphore,
    /// How long the last successful command took, so that kills fall within one on any machine.
    lifetime: Cell<Duration>,
}

impl<'a> Buyers<'a> {
    /// Buyers who share the gateways' settings.
    pub fn new(world: &'a World, diary: &'a Diary) -> Self {
        Self { world, diary, turns: Semaphore::new(JOBS_AT_ONCE), lifetime: Cell::default() }
    }

    /// Waits until some are free.
    pub async fn turn(&self) -> SemaphorePermit<'_> {
        self.turns.acquire().await.unwrap()
    }

    /// Sets two buyers on each of these held or unconfirmed orders, all at once.
    pub async fn review(&self, _turn: SemaphorePermit<'_>, orders: &[Heard], mut dice: Rng) {
        let mut deciding = Vec::new();
        for order in orders {
            for decision in self.choose(order, &mut dice) {
                deciding.push(self.decide(order, decision, dice.fork()));
            }
        }
        join_all(deciding).await;
    }

    fn choose(&self, order: &Heard, dice: &mut Rng) -> [Decision; 2] {
        if order.status == "unconfirmed" {
            let mut real = self.world.mock.orders().into_iter();
            let finding = match real.find(|real| real.idempotency_key == order.reference) {
                Some(real) => Decision::ResolvePlaced { order_id: real.order_id },
                None => Decision::ResolveNotPlaced,
            };
            return [finding.clone(), finding];
        }
        [(); 2].map(|()| match dice.usize(..4) {
            0 => Decision::Decline,
            _ => Decision::Approve { on_top_of: Vec::new() },
        })
    }

    /// Told that other orders have gone out for the shelf, every second buyer says yes again.
    async fn decide(&self, order: &Heard, decision: Decision, mut dice: Rng) {
        let approves = matches!(decision, Decision::Approve { .. });
        if let Ending::Refused { naming } = self.run(order, decision, &mut dice).await
            && approves
            && !naming.is_empty()
            && dice.bool()
        {
            self.run(order, Decision::Approve { on_top_of: naming }, &mut dice).await;
        }
    }

    async fn run(&self, order: &Heard, decision: Decision, dice: &mut Rng) -> Ending {
        let reference = order.reference.clone().unwrap();
        let name = self.diary.new_name("buyer");
        let mut command = self.world.command(&["orders", "--as", &name]);
        match &decision {
            Decision::Approve { on_top_of } if on_top_of.is_empty() => {
                command.args(["approve", &reference])
            }
            Decision::Approve { on_top_of } => {
                command.args(["approve", &reference, "--on-top-of", &on_top_of.join(",")])
            }
            Decision::Decline => command.args(["decline", &reference]),
            Decision::ResolvePlaced { order_id } => {
                command.args(["resolve", &reference, "--placed", order_id])
            }
            Decision::ResolveNotPlaced => command.args(["resolve", &reference, "--not-placed"]),
        };
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());

        let started = Instant::now();
        let mut child = command.spawn().unwrap();
        let killed = tokio::select! {
            ended = timeout(PATIENCE, child.wait()) => ended.map(|_| false).expect("it ends"),
            () = self.time_to_kill(order, dice) => child.start_kill().is_ok(),
        };
        let output = child.wait_with_output().await.unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        let ending = match output.status.code() {
            Some(0) => {
                self.lifetime.set(started.elapsed());
                Ending::Done
            }
            Some(1) => {
                let others = references(&message).filter(|other| *other != reference);
                let mut naming: Vec<_> = others.map(String::from).collect();
                naming.sort();
                naming.dedup();
                Ending::Refused { naming }
            }
            None if killed => Ending::Killed,
            _ => Ending::Died(format!("{}: {message}", output.status)),
        };
        self.diary.note_act(name, Deed::Command { reference, decision }, ending.clone());
        ending
    }

    /// Never for most commands. For some it is any moment, and for some the store's next POST.
    async fn time_to_kill(&self, order: &Heard, dice: &mut Rng) {
        match dice.usize(..8) {
            0 => sleep(self.lifetime.get().mul_f64(dice.f64())).await,
            1 => {
                let store = &order.line.store_id;
                let posts = || self.world.mock.count(Match::place_order().store(store));
                let before = posts();
                while posts() == before {
                    sleep(Duration::from_millis(10)).await;
                }
            }
            _ => pending().await,
        }
    }
}
