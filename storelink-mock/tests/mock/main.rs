//! The mock, through real sockets.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "test helpers fail by panicking")]

mod admin;
mod binary;
mod chain;
mod clock;
mod faults;
mod keys;
mod orders;
mod replay;
mod setup;

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use reqwest::{Client, Method, RequestBuilder, Response};
use serde_json::{Value, json};
use storelink_mock::{BUTTER, Builder, KEY_HEADER, MockStoreLink};

/// A mock, and a client that holds its keys.
struct Rig {
    mock: MockStoreLink,
    client: Client,
}

fn client() -> Client {
    Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}

impl Rig {
    async fn start() -> Self {
        Self::with(MockStoreLink::builder()).await
    }

    async fn with(builder: Builder) -> Self {
        Self { mock: builder.start().await.unwrap(), client: client() }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let store =
            path.strip_prefix("/v1/stores/").and_then(|rest| rest.split('/').next()).unwrap_or("1");
        let key = self.mock.key(store).unwrap();
        self.client.request(method, self.mock.url() + path).header(KEY_HEADER, key)
    }

    async fn get(&self, path: &str) -> Response {
        self.request(Method::GET, path).send().await.unwrap()
    }

    async fn json(&self, path: &str) -> Value {
        self.get(path).await.error_for_status().unwrap().json().await.unwrap()
    }

    async fn on_hand(&self, store: &str, sku: &str) -> Value {
        self.json(&format!("/v1/stores/{store}/inventory?sku={sku}")).await["on_hand"].take()
    }

    /// Every page of a position's sales.
    async fn sales(&self, store: &str, sku: &str, since: Timestamp) -> Vec<Value> {
        let mut rows = Vec::new();
        let mut cursor = String::new();
        loop {
            let page =
                self.json(&format!("/v1/stores/{store}/pos?sku={sku}&since={since}{cursor}")).await;
            rows.extend_from_slice(page["transactions"].as_array().unwrap());
            let Some(next) = page["next_cursor"].as_str() else { return rows };
            cursor = format!("&cursor={next}");
        }
    }

    /// An order for 8 butter at store 47, yet to be sent.
    fn order(&self) -> RequestBuilder {
        self.request(Method::POST, "/v1/stores/47/replenishment")
            .json(&json!({"sku": BUTTER, "quantity": 8}))
    }

    /// The status that store 47 gives this key.
    async fn status_for(&self, key: &str) -> u16 {
        let request = self.client.get(self.mock.url() + "/v1/stores/47").header(KEY_HEADER, key);
        request.send().await.unwrap().status().as_u16()
    }
}

fn hours_ago(hours: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(hours)
}

fn time(row: &Value) -> Timestamp {
    row["timestamp"].as_str().unwrap().parse().unwrap()
}

fn units(rows: &[Value]) -> f64 {
    rows.iter().map(|row| row["quantity"].as_f64().unwrap()).sum()
}

async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    assert!(
        tokio::time::timeout(Duration::from_secs(60), waiting).await.is_ok(),
        "never happened: {what}"
    );
}
