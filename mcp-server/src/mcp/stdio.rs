//! MCP over standard input and output.

use rmcp::{
    ServiceExt,
    service::ServerInitializeError,
    transport::{async_rw::AsyncRwTransport, io::stdio_pipes},
};

use super::{Gateway, MAX_MESSAGE_BYTES};

/// Serves until standard input closes or `shutdown` completes, then waits for every order in
/// flight.
pub async fn serve(gateway: Gateway, shutdown: impl Future<Output = ()>) -> anyhow::Result<()> {
    let requests = gateway.use_cases.requests.clone();
    let (input, output) = stdio_pipes();
    let transport = AsyncRwTransport::new(input, output).with_max_line_length(MAX_MESSAGE_BYTES);
    let mut shutdown = std::pin::pin!(shutdown);
    let started = tokio::select! {
        started = gateway.serve(transport) => started,
        () = &mut shutdown => Err(ServerInitializeError::Cancelled),
    };
    let running = match started {
        Ok(running) => running,
        Err(error) => {
            requests.stop().await;
            let left_early = matches!(
                error,
                ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled
            );
            return if left_early { Ok(()) } else { Err(error.into()) };
        }
    };
    let cancel = running.cancellation_token();
    let mut ended = std::pin::pin!(running.waiting());
    tokio::select! {
        _ = &mut ended => requests.stop().await,
        () = shutdown => {
            // Calls end first, so that their answers still go out.
            requests.stop().await;
            cancel.cancel();
            let _ = ended.await;
        }
    }
    Ok(())
}
