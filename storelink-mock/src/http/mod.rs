//! The listener. It drives hyper itself, because a router alone cannot drop a connection.

mod admin;
mod exchange;
mod routes;

use std::{io, net::SocketAddr, thread::JoinHandle, time::Duration};

use axum::{
    Router,
    extract::State,
    http::{HeaderValue, header::DATE},
    middleware::map_response_with_state,
    response::Response,
};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use jiff::fmt::rfc2822::DateTimePrinter;
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream},
    sync::oneshot,
};

use crate::{Control, state::Start};

/// Marks a response that must not be sent: the connection is closed instead.
#[derive(Clone)]
struct HangUp;

/// Runs on a thread of its own, so that a test which blocks or pauses its runtime still gets
/// replies.
pub(crate) struct Server {
    pub address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// Returns once the socket is listening, or with the reason why it cannot.
    pub async fn start(address: SocketAddr, start: Start) -> io::Result<(Self, Control)> {
        let (stop, stopped) = oneshot::channel();
        let (announce, announced) = oneshot::channel();
        let thread =
            std::thread::Builder::new().name("storelink-mock".to_owned()).spawn(move || {
                let runtime =
                    match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                        Ok(runtime) => runtime,
                        Err(error) => return drop(announce.send(Err(error))),
                    };
                runtime.block_on(async {
                    let (listener, address) = match listen(address) {
                        Ok(listening) => listening,
                        Err(error) => return drop(announce.send(Err(error))),
                    };
                    let control = Control::new(start, runtime.handle().clone());
                    tokio::spawn(accept(listener, control.clone()));
                    let _ = announce.send(Ok((address, control)));
                    let _ = stopped.await;
                });
            })?;
        let (address, control) = announced.await.map_err(io::Error::other)?.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on {address}: {error}"))
        })?;
        Ok((Self { address, running: Some((stop, thread)) }, control))
    }
}

impl Drop for Server {
    /// Waits, so that the port and every connection are closed by the time this returns.
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn listen(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    let address = socket.local_addr()?;
    Ok((socket.listen(1024)?, address))
}

async fn accept(listener: TcpListener, control: Control) {
    let storelink = exchange::StoreLink::new(control.clone());
    let router = Router::new()
        .fallback(exchange::serve)
        .with_state(storelink)
        .nest("/__admin", admin::router(control.clone()))
        .layer(map_response_with_state(control, add_date));
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(serve_client(stream, router.clone()))),
            // Most likely out of file descriptors, which passes.
            Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}

/// Without this, hyper would write the system's time. A `Date` that a stub has set stays.
async fn add_date(State(control): State<Control>, mut response: Response) -> Response {
    if let Ok(date) = DateTimePrinter::new().timestamp_to_rfc9110_string(&control.now())
        && let Ok(date) = HeaderValue::try_from(date)
    {
        response.headers_mut().entry(DATE).or_insert(date);
    }
    response
}

async fn serve_client(stream: TcpStream, router: Router) {
    let _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |request| {
        let reply = router.call(request);
        async move {
            let Ok(response) = reply.await;
            match response.extensions().get::<HangUp>() {
                Some(HangUp) => Err(io::Error::from(io::ErrorKind::ConnectionAborted)),
                None => Ok(response),
            }
        }
    });
    // A broken connection is the client's business, or our own doing.
    let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
}
