//! One call's life, whoever makes it: traced, kept running if its caller goes away, and audited.

use std::{
    borrow::Cow,
    panic::AssertUnwindSafe,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use futures::FutureExt;
use jiff::Timestamp;
use serde_json::Value;
use storelink_observability::{Event, TraceContext, call_span, export_span};
use tokio::{sync::watch, time::Instant};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::Service;
use crate::{
    domain::{
        caller::Caller,
        catalog::{product_label, store_label},
        error::{Code, Error, Result},
        ids::{Sku, StoreId},
        step::{Account, FAILED, Step},
    },
    storelink::{Errand, Lane},
};

#[derive(Clone)]
pub struct Call {
    pub caller: Arc<Caller>,
    /// A tool's name, or the like. Fixed text, because it labels metrics.
    pub action: &'static str,
    pub request_id: Option<String>,
    pub reason: Option<String>,
    pub cancel: CancellationToken,
    /// Takes how much is done, and of how much.
    pub progress: Option<watch::Sender<(usize, usize)>>,
    pub(super) errand: Errand,
    audited: Arc<AtomicBool>,
}

/// What a call sets out to do, for the trace and for the audit step if it fails.
#[derive(Default)]
pub struct Intent {
    /// Follows "Tried to": "check the stock".
    pub to: Cow<'static, str>,
    pub store_id: Option<StoreId>,
    pub sku: Option<Sku>,
    pub arguments: Value,
}

impl Intent {
    pub fn to(what: impl Into<Cow<'static, str>>) -> Self {
        Self { to: what.into(), ..Self::default() }
    }
}

impl Call {
    pub fn continuing(mut self, traceparent: Option<&str>) -> Self {
        self.errand.trace = TraceContext::continuing(traceparent);
        self
    }

    pub fn trace_id(&self) -> String {
        self.errand.trace.trace_id()
    }

    /// For reads, which may stop anywhere.
    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.cancel.run_until_cancelled(work).await.unwrap_or_else(|| Err(cancelled()))
    }

    /// One of many parts, with a deadline and an audit step of its own.
    pub(super) fn part(&self, deadline: Instant) -> Self {
        let errand = Errand { deadline, lane: Lane::Bulk, ..self.errand };
        Self { errand, audited: Arc::default(), ..self.clone() }
    }

    pub(super) fn report_progress(&self, done: usize, total: usize) {
        if let Some(progress) = &self.progress {
            progress.send_replace((done, total));
        }
    }

    pub(super) fn step(&self, account: Account) -> Step {
        let why =
            self.reason.as_ref().map(|reason| format!("Why: \"{reason}\".")).unwrap_or_default();
        let sentences = [account.did, why, account.result];
        Step {
            number: None,
            at: Timestamp::now(),
            trace_id: self.trace_id(),
            caller: self.caller.name().into(),
            action: self.action.into(),
            reason: self.reason.clone(),
            outcome: account.outcome,
            store_id: account.store_id,
            sku: account.sku,
            reference: account.reference,
            text: sentences
                .into_iter()
                .filter(|text| !text.is_empty())
                .collect::<Vec<_>>()
                .join(" "),
        }
    }

    /// Puts a step in the audit stream, once the ledger has it or has failed to take it.
    pub(super) fn publish(&self, step: Step) {
        self.audited.store(true, Ordering::Relaxed);
        step.into_record().emit();
    }
}

impl Service {
    pub fn call(&self, caller: Arc<Caller>, action: &'static str) -> Call {
        let deadline = Instant::now() + self.rules.call_timeout;
        Call {
            caller,
            action,
            request_id: None,
            reason: None,
            cancel: CancellationToken::new(),
            progress: None,
            errand: Errand {
                deadline,
                lane: Lane::Single,
                trace: TraceContext::continuing(None),
                optional: false,
            },
            audited: Arc::default(),
        }
    }

    /// Runs `work` in a task that shutdown waits for, so that dropping the returned future abandons nothing.
    /// A failure or a panic is traced here, once, and gets an audit step if the call has none yet.
    pub async fn perform<T, F>(
        &self,
        call: Call,
        intent: Intent,
        work: impl FnOnce(Service, Call) -> F,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let span = call_span(
            &call.errand.trace,
            call.request_id.as_deref(),
            call.action,
            call.caller.name(),
        );
        let service = self.clone();
        let work = work(self.clone(), call.clone()).boxed();
        let task = async move {
            let started = Instant::now();
            Event::CallStarted { arguments: &intent.arguments }.emit();
            let result =
                AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_| Err(crashed()));
            let duration_ms = started.elapsed().as_micros() as f64 / 1000.0;
            match &result {
                Ok(_) => Event::CallFinished { duration_ms }.emit(),
                Err(error) => {
                    let code = error.code().as_str();
                    let leg = error.leg();
                    let report = error.clone().traced().for_engineer();
                    Event::CallFailed { code, duration_ms, leg, error: report }.emit();
                    Box::pin(service.record_failure(&call, &intent, error)).await;
                }
            }
            let outcome = result.as_ref().map_or_else(|error| error.code().as_str(), |_| "ok");
            metrics::counter!("mcp_calls_total", "tool" => call.action, "outcome" => outcome)
                .increment(1);
            metrics::histogram!("mcp_server_operation_duration_seconds", "tool" => call.action)
                .record(started.elapsed());
            export_span(
                &call.errand.trace,
                call.action,
                started.elapsed(),
                result.is_err().then_some(outcome),
            );
            result
        };
        self.calls.spawn(task.instrument(span)).await.unwrap_or_else(|_| Err(crashed()))
    }

    /// Stores and publishes a step. `false` if the ledger is down, and only the audit stream has it.
    pub async fn record(&self, call: &Call, account: Account) -> bool {
        let mut step = call.step(account);
        step.number = self
            .ledger
            .if_up(self.ledger.add_step(step.clone()))
            .await
            .map_err(went_on_without)
            .ok();
        let stored = step.number.is_some();
        call.publish(step);
        stored
    }

    /// As [`Self::record`], and synced to disk.
    pub(super) async fn record_durably(&self, call: &Call, account: Account) {
        let mut step = call.step(account);
        let stored = async {
            let mut transaction = self.ledger.begin().await?;
            transaction.save_step(&mut step).await?;
            transaction.commit().await
        };
        if stored.await.map_err(went_on_without).is_err() {
            step.number = None;
        }
        call.publish(step);
    }

    pub(super) async fn record_failure(&self, call: &Call, intent: &Intent, error: &Error) {
        if call.audited.load(Ordering::Relaxed) {
            return;
        }
        let mut did = format!("Tried to {}", intent.to);
        if let Some(sku) = &intent.sku {
            did += &format!(
                " of {}",
                product_label(sku, self.product_name_if_known(sku).await.as_deref())
            );
        }
        if let Some(id) = &intent.store_id {
            let store = self.storelink.store_if_known(id).await.filter(|_| call.caller.sees(id));
            did += &format!(
                " for {}",
                store_label(id, store.as_ref().and_then(|store| store.name.as_deref()))
            );
        }
        let account =
            Account::new(did + ", but this step could not be completed.", error.for_buyer());
        self.record(
            call,
            account.with_outcome(FAILED).about(intent.store_id.as_ref(), intent.sku.as_ref()),
        )
        .await;
    }
}

/// Traces a failure that does not fail the call.
pub(super) fn went_on_without(error: Error) -> Error {
    Event::PartFailed {
        code: error.code().as_str(),
        leg: error.leg(),
        error: error.for_engineer(),
    }
    .emit();
    error
}

#[track_caller]
pub(super) fn cancelled() -> Error {
    Error::new(Code::Cancelled, "The request was cancelled, or the gateway is stopping.")
}

#[track_caller]
fn crashed() -> Error {
    Error::new(Code::Internal, "The gateway made a mistake.")
        .because("panic", "see the record before this one")
}
