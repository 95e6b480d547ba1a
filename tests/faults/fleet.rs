use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use fastrand::Rng;
use futures::future::join_all;

use crate::support::{Gateway, World};

const SIZE: usize = 3;

/// The gateway processes.
pub struct Fleet {
    gateways: RefCell<Vec<Rc<Gateway>>>,
    kills: Cell<usize>,
}

impl Fleet {
    pub async fn start(world: &World) -> Self {
        let gateways = join_all((0..SIZE).map(|_| world.gateway())).await;
        Self {
            gateways: RefCell::new(gateways.into_iter().map(Rc::new).collect()),
            kills: Cell::new(0),
        }
    }

    pub fn any(&self, dice: &mut Rng) -> Rc<Gateway> {
        Rc::clone(&self.gateways.borrow()[dice.usize(..SIZE)])
    }

    /// Kills one with SIGKILL, and starts another in its place.
    pub async fn replace_one(&self, world: &World, dice: &mut Rng) {
        let place = dice.usize(..SIZE);
        let victim = Rc::clone(&self.gateways.borrow()[place]);
        let successor = Rc::new(world.gateway().await);
        self.gateways.borrow_mut()[place] = successor;
        self.kills.set(self.kills.get() + 1);
        victim.stdio().kill().await;
    }

    pub fn kills(&self) -> usize {
        self.kills.get()
    }
}
