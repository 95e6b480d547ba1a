//! A loopback proxy, so that a test decides what happens when, and no test races a timer.

use std::sync::{Arc, Mutex};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::watch,
    task::JoinSet,
};
use url::Url;

use crate::support::World;

#[derive(Clone, Copy, PartialEq)]
pub enum Trap {
    /// The reply waits for [`Relay::release`].
    HoldReply,
    LoseReply,
    LoseRequest,
}

pub struct Relay {
    switches: Arc<Switches>,
    _serving: JoinSet<()>,
}

#[derive(Default)]
struct Switches {
    down: watch::Sender<bool>,
    released: watch::Sender<bool>,
    /// What a request must contain, its fate, and for how many more requests.
    trap: Mutex<Option<(&'static str, Trap, usize)>>,
}

impl Relay {
    /// Holds back StoreLink's reply to this many orders. The gateway will wait for them.
    pub async fn holding_orders(world: &mut World, orders: usize) -> Self {
        let relay =
            Self::in_front_of(world.set("STORELINK_TIMEOUT_MS", 100_000), "STORELINK_URL").await;
        relay.trap("POST /v1/", Trap::HoldReply, orders);
        relay
    }

    pub async fn in_front_of_postgres(world: &mut World) -> Self {
        let plain = format!("{}?sslmode=disable", world.env["STORELINK_DATABASE_URL"]);
        Self::in_front_of(world.set("STORELINK_DATABASE_URL", plain), "STORELINK_DATABASE_URL")
            .await
    }

    async fn in_front_of(world: &mut World, variable: &str) -> Self {
        let mut url: Url = world.env[variable].parse().unwrap();
        let target = url.socket_addrs(|| Some(5432)).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        world.set(variable, url);
        let switches = Arc::<Switches>::default();
        let mut serving = JoinSet::new();
        let shared = Arc::clone(&switches);
        serving.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                let server = TcpStream::connect(&*target).await.unwrap();
                let switches = Arc::clone(&shared);
                connections.spawn(async move {
                    let mut down = switches.down.subscribe();
                    tokio::select! {
                        biased;
                        _ = down.wait_for(|down| *down) => {}
                        _ = switches.carry(client, server) => {}
                    }
                });
            }
        });
        Self { switches, _serving: serving }
    }

    pub fn trap(&self, request_contains: &'static str, trap: Trap, times: usize) {
        *self.switches.trap.lock().unwrap() = Some((request_contains, trap, times));
    }

    pub fn release(&self) {
        self.switches.released.send_replace(true);
    }

    /// While it is down, every connection is closed, old or new.
    pub fn set_down(&self, down: bool) {
        self.switches.down.send_replace(down);
    }
}

impl Switches {
    async fn carry(&self, mut client: TcpStream, mut server: TcpStream) -> Option<()> {
        client.set_nodelay(true).and(server.set_nodelay(true)).ok()?;
        let mut request = vec![0; 1 << 16];
        let mut reply = vec![0; 1 << 16];
        let mut trap = None;
        loop {
            tokio::select! {
                read = client.read(&mut request) => {
                    let request = &request[..read.ok().filter(|length| *length > 0)?];
                    trap = trap.or_else(|| self.spring(request));
                    if trap == Some(Trap::LoseRequest) {
                        return None;
                    }
                    server.write_all(request).await.ok()?;
                }
                read = server.read(&mut reply) => {
                    let reply = &reply[..read.ok().filter(|length| *length > 0)?];
                    match trap {
                        Some(Trap::HoldReply) => drop(self.released.subscribe().wait_for(|it| *it).await.ok()?),
                        Some(_) => return None,
                        None => {}
                    }
                    client.write_all(reply).await.ok()?;
                }
            }
        }
    }

    fn spring(&self, request: &[u8]) -> Option<Trap> {
        let mut set = self.trap.lock().unwrap();
        let (words, trap, left) = set.as_mut()?;
        (*left > 0 && String::from_utf8_lossy(request).contains(*words)).then(|| {
            *left -= 1;
            *trap
        })
    }
}
