//! The gateway processes.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use fastrand::Rng;
use futures::future::join_all;

use crate::support::{Gateway, Stdio, World};

/// One gateway for each. Orders of one caller share idempotency keys, but also queue at that
/// caller's lock. Only between two callers does the shelf's lock stand alone.
const CALLERS: [&str; 3] = ["dairy-agent", "dairy-agent", "night-agent"];

/// The gateways that are running.
pub struct Fleet(RefCell<Vec<Rc<Member>>>);

/// One process.
pub struct Member {
    pub gateway: Gateway,
    killed: Cell<bool>,
}

impl Member {
    async fn start(world: &World, caller: &str) -> Rc<Self> {
        let command = world.command(&["serve", "--stdio-caller", caller]);
        let gateway = Gateway::Stdio(Stdio::start(command, "2025-11-25").await);
        Rc::new(Self { gateway, killed: Cell::new(false) })
    }

    /// Whether the test has killed it.
    pub fn is_killed(&self) -> bool {
        self.killed.get()
    }
}

impl Fleet {
    /// Starts them all together.
    pub async fn start(world: &World) -> Self {
        Self(join_all(CALLERS.map(|caller| Member::start(world, caller))).await.into())
    }

    /// One of them, at random.
    pub fn any(&self, dice: &mut Rng) -> Rc<Member> {
        Rc::clone(&self.0.borrow()[dice.usize(..CALLERS.len())])
    }

    /// Starts a successor for one of them, waits for `moment`, and kills that one with SIGKILL.
    pub async fn replace_one(
        &self,
        world: &World,
        moment: impl Future<Output = ()>,
        dice: &mut Rng,
    ) {
        let place = dice.usize(..CALLERS.len());
        let successor = Member::start(world, CALLERS[place]).await;
        moment.await;
        let victim = std::mem::replace(&mut self.0.borrow_mut()[place], successor);
        victim.killed.set(true);
        victim.gateway.stdio().kill().await;
    }
}
