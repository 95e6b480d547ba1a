//! `/health`, `/ready` and `/metrics`.

use std::{
    fmt::Write,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use axum::{Json, extract::State, response::IntoResponse};
use http::{HeaderMap, StatusCode, header};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use serde_json::{Value, json};
use strum::VariantArray;

use super::{Shared, rejection::Rejection};
use crate::{
    domain::{caller::Scope, order::State as OrderState},
    service::Health,
};

const BUCKET_SECONDS: &[f64] =
    &[0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0];

/// The state behind the probes and the metrics.
pub struct Monitor {
    health: Arc<Health>,
    recorder: PrometheusHandle,
    ledger_has_answered: AtomicBool,
}

impl Monitor {
    /// Becomes the process's one metrics recorder, so a second call fails.
    pub fn install(health: Arc<Health>) -> anyhow::Result<Self> {
        let recorder = PrometheusBuilder::new().set_buckets(BUCKET_SECONDS)?.install_recorder()?;
        // An alert on an increase misses the first one unless the series starts at zero.
        metrics::counter!("storelink_key_rotations_total").increment(0);
        metrics::counter!("storelink_key_refusals_total").increment(0);
        Ok(Self { health, recorder, ledger_has_answered: false.into() })
    }

    /// The recorder keeps every sample until this or a scrape puts it in its bucket.
    pub fn fold_samples(&self) {
        self.recorder.run_upkeep();
    }

    /// Read from the ledger at each scrape. While that is down they are absent, not zero or stale.
    async fn order_gauges(&self) -> String {
        let counts = self.health.order_counts().await;
        let mut text = format!(
            "# TYPE storelink_ledger_up gauge\nstorelink_ledger_up {}\n",
            u8::from(counts.is_ok())
        );
        text += "\n# TYPE storelink_orders gauge\n";
        let Ok(counts) = counts else { return text };
        for state in OrderState::VARIANTS.iter().copied() {
            let count =
                counts.iter().find(|(counted, _)| *counted == state).map_or(0, |(_, count)| *count);
            let _ =
                writeln!(text, "storelink_orders{{status=\"{}\"}} {count}", <&str>::from(state));
        }
        text
    }
}

/// Checks nothing outside the process, since a restart would not mend StoreLink or the ledger.
pub(super) async fn health() -> Json<Value> {
    Json(json!({"status": "ok"}))
}

/// Ready once the ledger has answered, which holds back a release with a wrong database setting. A
/// later outage leaves it ready: reads still work, and every other instance has the same database.
pub(super) async fn ready(State(shared): State<Arc<Shared>>) -> (StatusCode, Json<Value>) {
    if !shared.monitor.ledger_has_answered.load(Ordering::Relaxed) {
        // In a task, so that a probe which gives up does not interrupt a migration.
        let checked = tokio::spawn(async move {
            let answered = shared.monitor.health.check_ledger().await.is_ok();
            shared.monitor.ledger_has_answered.fetch_or(answered, Ordering::Relaxed);
            answered
        });
        if !checked.await.unwrap_or(false) {
            return (StatusCode::SERVICE_UNAVAILABLE, Json(json!({"status": "unavailable"})));
        }
    }
    (StatusCode::OK, health().await)
}

/// In Prometheus's format. They cover every store, so the caller must be allowed every store.
pub(super) async fn metrics(
    State(shared): State<Arc<Shared>>,
    mut headers: HeaderMap,
) -> Result<impl IntoResponse, Rejection> {
    shared.guards.check_origin(&headers)?;
    let caller = shared.admission.admit(&mut headers).await?;
    if !caller.has(Scope::AuditRead) || caller.stores().is_some() {
        let why = "The metrics need a token with audit:read for every store.";
        return Err(Rejection::new(StatusCode::FORBIDDEN, "insufficient_scope", why)
            .with_header(
                header::WWW_AUTHENTICATE,
                shared.admission.scope_challenge(&caller, Scope::AuditRead),
            )
            .of(&caller));
    }
    let orders = shared.monitor.order_gauges().await;
    let text = shared.monitor.recorder.render() + &orders;
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text))
}
