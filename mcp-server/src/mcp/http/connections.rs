//! Accepting connections, and letting them go.

use std::{pin::pin, time::Duration};

use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::{Instant, sleep, timeout_at},
};

use super::Server;

/// More wait in the kernel's queue.
const MAX_CONNECTIONS: usize = 4096;
const MAX_HEAD_BYTES: usize = 64 << 10;
/// After the signal to stop. Cloud Run kills the process at ten seconds.
const ANSWER_WITHIN: Duration = Duration::from_millis(7000);
const RECORD_WITHIN: Duration = Duration::from_millis(8000);

impl Server {
    /// Serves until `shutdown` completes, and then lets the calls in flight end.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(self.limits.client_timeout)
            .max_buf_size(MAX_HEAD_BYTES);
        let graceful = GracefulShutdown::new();
        let mut connections = JoinSet::new();
        let mut shutdown = pin!(shutdown);
        loop {
            tokio::select! {
                () = &mut shutdown => break,
                Some(_) = connections.join_next() => {}
                stream = self.accept(&listener), if connections.len() < MAX_CONNECTIONS => {
                    let routes = TowerToHyperService::new(self.router.clone());
                    let connection = http.serve_connection(TokioIo::new(stream), routes);
                    connections.spawn(graceful.watch(connection));
                }
            }
        }

        let signalled = Instant::now();
        self.requests.begin_stopping();
        drop(listener);
        tracing::info!(event = "stopping", "Stopping: no new request is taken");
        let _ = timeout_at(signalled + ANSWER_WITHIN, graceful.shutdown()).await;
        // This cancels the reads that remain. An order runs on without its connection.
        connections.shutdown().await;
        if timeout_at(signalled + RECORD_WITHIN, self.requests.stop()).await.is_err() {
            tracing::error!(
                event = "stopped_early",
                "Stopped with a call still running. If it was sending an order, that order is \
                 unconfirmed"
            );
        }
    }

    async fn accept(&self, listener: &TcpListener) -> TcpStream {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let _ = stream.set_nodelay(true);
                    // Drops a client that stops reading its answer.
                    #[cfg(target_os = "linux")]
                    let _ = socket2::SockRef::from(&stream)
                        .set_tcp_user_timeout(Some(self.limits.client_timeout));
                    return stream;
                }
                Err(error) => {
                    // Most likely out of file descriptors, until a connection closes.
                    tracing::warn!(event = "accept_failed", "Cannot accept a connection: {error}");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }
}
