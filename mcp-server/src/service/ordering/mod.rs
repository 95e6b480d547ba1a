//! Raising an order: decided under the shelf's lock, committed, and only then sent.

mod briefing;
mod outcome;
mod plan;
mod review;
mod sending;
mod tracking;

use crate::wording;
use std::{
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use briefing::Briefing;
pub use outcome::Outcome;
pub use plan::{LineResult, MAX_PLAN_LINES, status_after};
pub use review::{Resolution, Reviewed};
use sha2::{Digest, Sha256};
pub use tracking::Tracked;

use super::{RequestContext, Service, context::cancelled};
use crate::{
    domain::{
        caller::Scope,
        error::{Code, Error, Result},
        ids::{Label, Reference, StoreId},
        order::{Approval, Decision, Excess, Guard, LIVE_FOR, Line, Order, OrderWarning},
        units::Units,
    },
    ledger::{KeyUse, Transaction},
};

const POLL_FOR_OUTCOME: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, Default)]
pub struct OrderRequest {
    pub preview: bool,
    pub idempotency_key: Option<Label>,
}

/// What the lines of one request share.
struct Batch {
    preview: bool,
    key: Option<KeyUse>,
    plan: Option<Reference>,
    /// Previewed lines that would go out, and so count towards the daily limit of the lines after them.
    would_send: AtomicU32,
}

impl Batch {
    fn new(
        context: &RequestContext,
        lines: &[Line],
        request: OrderRequest,
        plan: Option<Reference>,
    ) -> Self {
        let key = request.idempotency_key.map(|name| {
            let mut lines: Vec<_> = lines
                .iter()
                .map(|line| format!("{} {} {}\n", line.store_id, line.sku, line.quantity))
                .collect();
            lines.sort();
            KeyUse {
                owner: context.caller.identity().clone(),
                name,
                request: hex::encode(Sha256::digest(lines.concat())),
            }
        });
        Self { preview: request.preview, key, plan, would_send: AtomicU32::new(0) }
    }
}

impl Service {
    /// Unless it is a preview, this writes the call's audit step.
    pub async fn order(
        &self,
        context: &RequestContext,
        line: Line,
        request: OrderRequest,
    ) -> Result<Outcome> {
        let batch = Batch::new(context, std::slice::from_ref(&line), request, None);
        self.order_line(context, &line, &batch).await?.or_error()
    }

    pub fn approval_url(&self, order: &Order) -> String {
        format!("{}/approvals#{}", self.settings.public_url, order.reference)
    }

    async fn order_line(
        &self,
        context: &RequestContext,
        line: &Line,
        batch: &Batch,
    ) -> Result<Outcome> {
        self.require_writable()?;
        context.caller.require(Scope::OrdersWrite)?;
        context.caller.require_store(&line.store_id)?;
        if let Err(refusal) = self.require_sendable(&line.store_id, line.quantity).await {
            return Box::pin(self.repeat_or(refusal, context, line, batch)).await;
        }
        let Briefing { mut order, excess, mut warnings } =
            Box::pin(self.brief(context, line)).await?;
        order.plan.clone_from(&batch.plan);

        let slot = if batch.preview {
            None
        } else {
            Some(self.storelink.reserve(&context.options).await?)
        };
        let mut transaction = self.ledger.begin().await?;
        let (decision, freed) = self.decide(&mut transaction, context, line, excess, batch).await?;
        order.background.replaces = Some(freed.min(line.quantity.into()));
        let allowed = match decision {
            // Even while paused: "refused" would tell the agent that an order which exists does not.
            Decision::Repeat(_) => Ok(()),
            _ => self.may_start(context, &mut transaction).await,
        };
        let Some(slot) = slot else {
            warnings.extend(allowed.err().map(OrderWarning::WouldBeRefused));
            let (order, duplicate) = match &decision {
                Decision::Repeat(earlier) => (*earlier.clone(), true),
                _ => (order, false),
            };
            return Ok(Outcome {
                duplicate,
                would: Some(decision),
                warnings,
                ..Outcome::new(order)
            });
        };
        allowed?;
        if let Some(key) = &batch.key {
            let answer = if let Decision::Repeat(earlier) = &decision { earlier } else { &order };
            transaction.bind_key(key, answer).await?;
        }
        let mut outcome = match decision {
            Decision::Repeat(earlier) => {
                drop(slot);
                transaction.commit().await?;
                return Ok(self.repeat(context, *earlier).await);
            }
            Decision::Hold(reason) => {
                let note = wording::order::hold_reason(&reason);
                order.hold(reason, note, self.clock.now());
                transaction.insert(&order).await?;
                let did =
                    format!("Asked to order {}.", wording::order::summary_with_figures(&order));
                self.commit_with_step(transaction, context, wording::order::entry(&order, did))
                    .await?;
                Outcome::new(order)
            }
            Decision::Send => {
                let start_by = self.release(context, &mut order)?;
                transaction.insert(&order).await?;
                Box::pin(self.commit_and_send(transaction, context, order, slot, start_by)).await?
            }
        };
        outcome.warnings.append(&mut warnings);
        Ok(outcome)
    }

    async fn require_sendable(&self, store: &StoreId, quantity: u32) -> Result<()> {
        self.settings.policy.check_quantity(quantity)?;
        self.storelink.require_key(store).await
    }

    /// A key or a limit may have changed since the same order was placed, and a refusal would deny that order.
    async fn repeat_or(
        &self,
        refusal: Error,
        context: &RequestContext,
        line: &Line,
        batch: &Batch,
    ) -> Result<Outcome> {
        let earlier = self.ledger.if_up(async {
            let mut transaction = self.ledger.begin().await?;
            let (Decision::Repeat(earlier), _) =
                self.decide(&mut transaction, context, line, None, batch).await?
            else {
                return Ok(None);
            };
            if let Some(key) = batch.key.as_ref().filter(|_| !batch.preview) {
                transaction.bind_key(key, &earlier).await?;
            }
            transaction.commit().await.map(|()| Some(*earlier))
        });
        match earlier.await {
            Ok(Some(earlier)) if batch.preview => {
                let would = Some(Decision::Repeat(Box::new(earlier.clone())));
                Ok(Outcome { duplicate: true, would, ..Outcome::new(earlier) })
            }
            Ok(Some(earlier)) => Ok(self.repeat(context, earlier).await),
            // In a plan the refusal would read as `failed`, which only the ledger can vouch for.
            Err(error) if batch.plan.is_some() => Err(error),
            Ok(None) | Err(_) => Err(refusal),
        }
    }

    /// Takes the locks, which `transaction` then holds. Also gives the shelf's freed units.
    async fn decide(
        &self,
        transaction: &mut Transaction,
        context: &RequestContext,
        line: &Line,
        excess: Option<Excess>,
        batch: &Batch,
    ) -> Result<(Decision, Units)> {
        let policy = &self.settings.policy;
        let caller = context.caller.name();
        let key = batch.key.as_ref();
        let counted = policy.approval == Approval::AboveLimits;
        transaction.lock_shelf(&line.store_id, &line.sku).await?;
        if counted || key.is_some() {
            transaction.lock_caller(&context.caller.identity().name).await?;
        }
        if let Some(key) = key
            && let Some(order) = transaction.order_for_key(key, line).await?
        {
            return Ok((Decision::Repeat(Box::new(order)), Units::ZERO));
        }
        let now = self.clock.now();
        let orders = &transaction.recent_orders(&line.store_id, &line.sku, now - LIVE_FOR).await?;
        let guard = Guard { orders, now };
        let midnight = self.day(self.today())?.0;
        let limit = policy.max_orders_per_caller_per_day;
        let sent_today =
            if counted { transaction.sent_since(caller, midnight, limit).await? } else { 0 };
        let sent_today = sent_today.saturating_add(batch.would_send.load(Ordering::Relaxed));
        let decision = policy.decide(line.quantity, guard, excess, sent_today);
        if batch.preview && decision == Decision::Send {
            batch.would_send.fetch_add(1, Ordering::Relaxed);
        }
        Ok((decision, guard.freed_units()))
    }

    /// Answers with the earlier order, waiting for its outcome if some process is sending it now.
    async fn repeat(&self, context: &RequestContext, mut order: Order) -> Outcome {
        while order.is_in_flight(self.clock.now()) && !self.is_called_off(context) {
            tokio::time::sleep(POLL_FOR_OUTCOME).await;
            let latest =
                self.ledger.orders_named(order.reference.as_str()).await.unwrap_or_default();
            order = latest
                .into_iter()
                .find(|latest| latest.reference == order.reference)
                .unwrap_or(order);
        }
        let did = format!(
            "Was asked again to order {}, and sent nothing new.",
            wording::order::summary(&order)
        );
        self.record_durably(context, wording::order::entry(&order, did).with_outcome("duplicate"))
            .await;
        Outcome { duplicate: true, ..Outcome::new(order) }
    }

    async fn may_start(
        &self,
        context: &RequestContext,
        transaction: &mut Transaction,
    ) -> Result<()> {
        if let Some(pause) = transaction.pause().await? {
            let note = pause.note.map(|note| format!(" (\"{note}\")")).unwrap_or_default();
            return Err(Error::new(
                Code::Paused,
                format!("Ordering was paused by {}{note}.", pause.by),
            ));
        }
        if self.is_called_off(context) { Err(cancelled()) } else { Ok(()) }
    }

    fn is_called_off(&self, context: &RequestContext) -> bool {
        context.cancel.is_cancelled() || self.stopping.is_cancelled()
    }

    pub(super) fn require_writable(&self) -> Result<()> {
        if let Some(why) = self.settings.no_orders_because {
            return Err(Error::new(Code::ToolUnavailable, why));
        }
        if self.settings.read_only {
            return Err(Error::new(
                Code::ToolUnavailable,
                "This gateway is read-only, so it changes no order.",
            ));
        }
        Ok(())
    }
}

fn new_reference() -> Reference {
    Reference::from_random(getrandom::u64().unwrap_or_else(|_| fastrand::u64(..)))
}
