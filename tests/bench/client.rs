//! A light MCP client. Every server is spoken to in the newest protocol version that all of them
//! know.

use std::{
    cell::Cell,
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;
use reqwest::header::HeaderMap;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    sync::oneshot,
};
use url::Url;

const VERSION: &str = "2025-11-25";
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    wire: Wire,
    last_id: Cell<u64>,
}

enum Wire {
    Pipes(tokio::sync::Mutex<ChildStdin>, Arc<Waiting>),
    Http(reqwest::Client, Url),
}

/// Requests that are not yet answered; `None` once the server has gone.
struct Waiting(Mutex<Option<HashMap<u64, oneshot::Sender<Bytes>>>>);

impl Waiting {
    fn lock(&self) -> MutexGuard<'_, Option<HashMap<u64, oneshot::Sender<Bytes>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn deliver(self: Arc<Self>, output: ChildStdout) {
        #[derive(Deserialize)]
        struct Addressed {
            id: u64,
        }
        let mut lines = BufReader::with_capacity(1 << 16, output).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            let Ok(Addressed { id }) = serde_json::from_str(&line) else { continue };
            if let Some(waiter) = self.lock().as_mut().and_then(|waiting| waiting.remove(&id)) {
                drop(waiter.send(line.into()));
            }
        }
        self.lock().take();
    }
}

pub struct Reply<T> {
    pub value: T,
    pub millis: f64,
    /// Of the whole JSON-RPC message.
    pub bytes: usize,
}

pub fn millis_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

pub fn http() -> reqwest::ClientBuilder {
    reqwest::Client::builder().no_proxy().tls_certs_only([])
}

impl Client {
    pub async fn over_pipes(input: ChildStdin, output: ChildStdout) -> Result<Self> {
        let waiting = Arc::new(Waiting(Some(HashMap::new()).into()));
        tokio::spawn(Arc::clone(&waiting).deliver(output));
        Self::greet(Wire::Pipes(input.into(), waiting)).await
    }

    pub async fn over_http(url: &Url, token: &str) -> Result<Self> {
        let mut headers = HeaderMap::new();
        headers.insert("authorization", format!("Bearer {token}").parse()?);
        headers.insert("accept", "application/json, text/event-stream".parse()?);
        headers.insert("content-type", "application/json".parse()?);
        headers.insert("mcp-protocol-version", VERSION.parse()?);
        Self::greet(Wire::Http(http().default_headers(headers).build()?, url.join("/mcp")?)).await
    }

    async fn greet(wire: Wire) -> Result<Self> {
        let client = Self { wire, last_id: Cell::new(0) };
        let us = json!({"name": "benchmark", "version": "1"});
        let hello = json!({"protocolVersion": VERSION, "capabilities": {}, "clientInfo": us});
        client.request::<Value>("initialize", &hello.to_string()).await?;
        client
            .send(None, r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#.into())
            .await?;
        Ok(client)
    }

    /// A tool's structured result. `arguments` is JSON.
    pub async fn call<T: DeserializeOwned>(&self, tool: &str, arguments: &str) -> Result<Reply<T>> {
        #[derive(Deserialize)]
        struct Called<T> {
            #[serde(rename = "structuredContent")]
            content: T,
        }
        let params = format!(r#"{{"name":"{tool}","arguments":{arguments}}}"#);
        let Reply { value: Called { content }, millis, bytes } =
            self.request("tools/call", &params).await?;
        Ok(Reply { value: content, millis, bytes })
    }

    /// `params` is JSON.
    pub async fn request<T: DeserializeOwned>(
        &self,
        method: &str,
        params: &str,
    ) -> Result<Reply<T>> {
        #[derive(Deserialize)]
        struct Response<T> {
            result: T,
        }
        self.last_id.update(|id| id + 1);
        let id = self.last_id.get();
        let message =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#);
        let start = Instant::now();
        let body = tokio::time::timeout(PATIENCE, self.send(Some(id), message))
            .await
            .context("no answer")??;
        let millis = millis_since(start);
        let Response { result } = serde_json::from_slice(&body).map_err(|error| {
            anyhow!("{params} gave {:.600} ({error})", String::from_utf8_lossy(&body))
        })?;
        Ok(Reply { value: result, millis, bytes: body.len() })
    }

    async fn send(&self, id: Option<u64>, message: String) -> Result<Bytes> {
        match &self.wire {
            Wire::Http(http, url) => Ok(http
                .post(url.clone())
                .body(message)
                .send()
                .await?
                .error_for_status()?
                .bytes()
                .await?),
            Wire::Pipes(input, waiting) => {
                let (waiter, response) = oneshot::channel();
                if let Some(id) = id {
                    waiting.lock().as_mut().context("the server has ended")?.insert(id, waiter);
                }
                input.lock().await.write_all((message + "\n").as_bytes()).await?;
                if id.is_some() {
                    response.await.context("the server has ended")
                } else {
                    Ok(Bytes::new())
                }
            }
        }
    }
}
