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
        step::{AuditEntry, FAILED, Step},
    },
    storelink::{Lane, RequestOptions},
};

#[derive(Clone)]
pub struct RequestContext {
    pub caller: Arc<Caller>,
    /// A tool's name, or the like. Fixed text, because it labels metrics.
    pub action: &'static str,
    pub request_id: Option<String>,
    pub reason: Option<String>,
    pub cancel: CancellationToken,
    /// Takes how much is done, and of how much.
    pub progress: Option<watch::Sender<(usize, usize)>>,
    pub(super) options: RequestOptions,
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

impl RequestContext {
    pub fn continuing(mut self, traceparent: Option<&str>) -> Self {
        self.options.trace = TraceContext::continuing(traceparent);
        self
    }

    pub fn trace_id(&self) -> String {
        self.options.trace.trace_id()
    }

    /// For reads, which may stop anywhere.
    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.cancel.run_until_cancelled(work).await.unwrap_or_else(|| Err(cancelled()))
    }

    /// One of many parts, with a deadline and an audit step of its own.
    pub(super) fn part(&self, deadline: Instant) -> Self {
        let options = RequestOptions { deadline, lane: Lane::Bulk, ..self.options };
        Self { options, audited: Arc::default(), ..self.clone() }
    }

    pub(super) fn report_progress(&self, done: usize, total: usize) {
        if let Some(progress) = &self.progress {
            progress.send_replace((done, total));
        }
    }

    pub(super) fn step(&self, audit_entry: AuditEntry) -> Step {
        let why =
            self.reason.as_ref().map(|reason| format!("Why: \"{reason}\".")).unwrap_or_default();
        let sentences = [audit_entry.did, why, audit_entry.result];
        Step {
            number: None,
            head: None,
            at: Timestamp::now(),
            trace_id: self.trace_id(),
            caller: self.caller.name().into(),
            action: self.action.into(),
            reason: self.reason.clone(),
            outcome: audit_entry.outcome,
            store_id: audit_entry.store_id,
            sku: audit_entry.sku,
            reference: audit_entry.reference,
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
    pub fn begin(&self, caller: Arc<Caller>, action: &'static str) -> RequestContext {
        let deadline = Instant::now() + self.settings.call_timeout;
        RequestContext {
            caller,
            action,
            request_id: None,
            reason: None,
            cancel: CancellationToken::new(),
            progress: None,
            options: RequestOptions {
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
        context: RequestContext,
        intent: Intent,
        work: impl FnOnce(Service, RequestContext) -> F,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let span = call_span(
            &context.options.trace,
            context.request_id.as_deref(),
            context.action,
            context.caller.name(),
        );
        let service = self.clone();
        let work = work(self.clone(), context.clone()).boxed();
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
                    Box::pin(service.record_failure(&context, &intent, error)).await;
                }
            }
            let outcome = result.as_ref().map_or_else(|error| error.code().as_str(), |_| "ok");
            metrics::counter!("mcp_calls_total", "tool" => context.action, "outcome" => outcome)
                .increment(1);
            metrics::histogram!("mcp_server_operation_duration_seconds", "tool" => context.action)
                .record(started.elapsed());
            export_span(
                &context.options.trace,
                context.action,
                started.elapsed(),
                result.is_err().then_some(outcome),
            );
            result
        };
        self.calls.spawn(task.instrument(span)).await.unwrap_or_else(|_| Err(crashed()))
    }

    /// Stores and publishes a step. `false` if the ledger is down, and only the audit stream has it.
    pub async fn record(&self, context: &RequestContext, audit_entry: AuditEntry) -> bool {
        let mut step = context.step(audit_entry);
        let added = self.ledger.if_up(self.ledger.add_step(step.clone())).await;
        let stored = added.map(|head| step.stored_as(head)).map_err(trace_partial_failure).is_ok();
        context.publish(step);
        stored
    }

    /// As [`Self::record`], and synced to disk.
    pub(super) async fn record_durably(&self, context: &RequestContext, audit_entry: AuditEntry) {
        let mut step = context.step(audit_entry);
        let stored = async {
            let mut transaction = self.ledger.begin().await?;
            transaction.add_step(&mut step).await?;
            transaction.commit().await
        };
        if stored.await.map_err(trace_partial_failure).is_err() {
            step.number = None;
        }
        context.publish(step);
    }

    pub(super) async fn record_failure(
        &self,
        context: &RequestContext,
        intent: &Intent,
        error: &Error,
    ) {
        if context.audited.load(Ordering::Relaxed) {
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
            let store = self.storelink.store_if_known(id).await.filter(|_| context.caller.sees(id));
            did += &format!(
                " for {}",
                store_label(id, store.as_ref().and_then(|store| store.name.as_deref()))
            );
        }
        let audit_entry =
            AuditEntry::new(did + ", but this step could not be completed.", error.for_buyer());
        self.record(
            context,
            audit_entry.with_outcome(FAILED).about(intent.store_id.as_ref(), intent.sku.as_ref()),
        )
        .await;
    }
}

/// Traces a failure that does not fail the call.
pub(super) fn trace_partial_failure(error: Error) -> Error {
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
