use std::sync::{Arc, Mutex};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::State,
    http::{HeaderMap, Method, Response},
    routing::any,
};
use serde_json::Value;
use tokio::{net::TcpListener, task::JoinSet};

/// A load balancer that sends each message to the instance after the last one's, with its headers
/// unchanged.
pub struct Balancer {
    shared: Arc<Shared>,
    _serving: JoinSet<std::io::Result<()>>,
}

struct Shared {
    instances: Vec<String>,
    client: reqwest::Client,
    /// Each message, with the instance that it went to.
    sent: Mutex<Vec<(usize, Value)>>,
}

impl Balancer {
    pub fn start(listener: TcpListener, instances: Vec<String>) -> Self {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let shared = Arc::new(Shared { instances, client, sent: Mutex::default() });
        let router = Router::new().route("/mcp", any(forward)).with_state(Arc::clone(&shared));
        Self { shared, _serving: JoinSet::from_iter([axum::serve(listener, router).into_future()]) }
    }

    /// The instances that got the calls of this tool, in order.
    pub fn instances_for(&self, tool: &str) -> Vec<usize> {
        let sent = self.shared.sent.lock().unwrap();
        sent.iter()
            .filter(|(_, message)| message["params"]["name"] == tool)
            .map(|(to, _)| *to)
            .collect()
    }
}

async fn forward(
    State(shared): State<Arc<Shared>>,
    method: Method,
    headers: HeaderMap,
    body: Bytes,
) -> Response<Body> {
    let instance = {
        let mut sent = shared.sent.lock().unwrap();
        let instance = sent.len() % shared.instances.len();
        // A client's GET for a stream comes at no fixed moment, so it takes no turn.
        sent.extend(serde_json::from_slice(&body).ok().map(|message| (instance, message)));
        instance
    };
    let request = shared.client.request(method, format!("{}/mcp", shared.instances[instance]));
    Response::from(request.headers(headers).body(body).send().await.unwrap()).map(Body::new)
}
