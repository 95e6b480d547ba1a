//! The one place that sends an order: the ledger has it as unconfirmed first, and the reply settles
//! it.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use super::{
    Outcome, RequestContext, Settings,
    context::{cancelled, trace_partial_failure},
};
use crate::{
    domain::{
        actor::Actor,
        error::{Code, Error, Result},
        ids::StoreId,
        order::{Move, Order, OrderWarning, Status, WrongState},
        step::Step,
    },
    ledger::{Ledger, Transaction},
    storelink::{RequestOptions, SendOutcome, Slot, StoreLink},
    wording,
};

/// Attempts start within this, which is long enough to ride out a key rotation.
const SEND_WINDOW: Duration = Duration::from_millis(3500);
/// For writing the outcome down, and for clocks that differ between instances.
const MARGIN: Duration = Duration::from_millis(500);
/// StoreLink's order number is worth waiting for a database that is restarting.
const SETTLE_FOR: Duration = Duration::from_secs(10);

/// The one sending path, shared by `Ordering` and `Review`. No front end has it.
#[derive(Clone)]
pub(super) struct Sender {
    pub settings: Arc<Settings>,
    pub storelink: Arc<StoreLink>,
    pub ledger: Ledger,
}

impl Sender {
    /// Refuses what could not be sent whoever approved it.
    pub async fn require_sendable(&self, store: &StoreId, quantity: u32) -> Result<()> {
        self.settings.policy.check_quantity(quantity)?;
        self.storelink.require_key(store).await
    }

    /// Waits for a turn at StoreLink. Take it before any lock, so that no lock waits in the queue.
    pub async fn reserve(&self, context: &RequestContext) -> Result<Slot> {
        self.storelink.reserve(&context.options).await
    }

    /// Refuses while ordering is paused, and once the request is called off.
    pub async fn may_start(
        &self,
        context: &RequestContext,
        transaction: &mut Transaction,
    ) -> Result<()> {
        if let Some(pause) = transaction.current_pause().await? {
            let note = pause.note.map(|note| format!(" (\"{note}\")")).unwrap_or_default();
            return Err(Error::new(
                Code::Paused,
                format!("Ordering was paused by {}{note}.", pause.by),
            ));
        }
        if context.is_called_off() { Err(cancelled()) } else { Ok(()) }
    }

    /// Marks the order as being sent. No attempt may start after the instant returned.
    pub fn release(&self, context: &RequestContext, order: &mut Order) -> Result<Instant> {
        let start_by = Instant::now() + SEND_WINDOW;
        let now = context.now();
        let last_attempt_ends = now + SEND_WINDOW + self.storelink.settings().timeout + MARGIN;
        let released = order.release(context.caller.actor(), last_attempt_ends, now);
        released.map_err(|WrongState| wording::order::already_decided(order))?;
        Ok(start_by)
    }

    /// An error means that nothing was sent.
    pub async fn commit_and_send(
        &self,
        mut transaction: Transaction,
        context: &RequestContext,
        order: Order,
        slot: Slot,
        start_by: Instant,
    ) -> Result<Outcome> {
        let mut entry = wording::order::sending_entry(&order, context.caller.name());
        entry.result = wording::sending::not_yet_answered(&order.reference);
        let mut step = context.step(entry);
        transaction.add_step(&mut step).await?;
        // The commit comes before the POST, so that a crash can never leave an order in StoreLink
        // that the ledger lacks. It also frees the locks: from here on, the stored order is what
        // stops a repeat.
        if let Err(error) = transaction.commit().await {
            drop(slot);
            self.record_not_sent(context, &order, &error, step).await;
            return Err(error);
        }

        let line = order.line();
        // Not the request's deadline: after the order's own, a person may call it not placed, so no
        // attempt may still be running then.
        let options = RequestOptions { deadline: start_by, ..context.options };
        let sent = self.storelink.send_order(&options, slot, &line, &order.reference).await;

        let mut outcome = match self.settle_with_retries(context, &order, &sent, &mut step).await {
            Some(order) => Outcome::new(order),
            None => unrecorded(context, order, &sent, &mut step),
        };
        context.publish(step);
        metrics::counter!("storelink_orders_sent_total", "state" => <&str>::from(outcome.order.state))
            .increment(1);
        match sent {
            SendOutcome::Accepted(_) => {
                let revised = |confirmed| OrderWarning::Revised { asked: line.quantity, confirmed };
                outcome.warnings.extend(outcome.order.confirmed_quantity.map(revised));
            }
            SendOutcome::Refused(error) | SendOutcome::NotSent(error) => {
                outcome.error = Some(error)
            }
            SendOutcome::Unknown(error) => {
                outcome.warnings.push(OrderWarning::NoClearReply(trace_partial_failure(error)))
            }
        }
        Ok(outcome)
    }

    /// A commit that reports an error may still have gone through. Nothing was sent, so nobody
    /// should have to search StoreLink for the order.
    async fn record_not_sent(
        &self,
        context: &RequestContext,
        order: &Order,
        error: &Error,
        mut step: Step,
    ) {
        let sent = SendOutcome::NotSent(error.clone());
        if self.settle_with_retries(context, order, &sent, &mut step).await.is_some() {
            context.publish(step);
        }
    }

    async fn settle_with_retries(
        &self,
        context: &RequestContext,
        order: &Order,
        sent: &SendOutcome,
        step: &mut Step,
    ) -> Option<Order> {
        let give_up = Instant::now() + SETTLE_FOR;
        loop {
            match self.settle(context, order, sent, step).await {
                Ok(settled) => return settled,
                Err(error) if error.code() == Code::NotFound => return None,
                Err(error) => drop(trace_partial_failure(error)),
            }
            if Instant::now() >= give_up {
                return None;
            }
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }

    /// `None` if the ledger never took this release of the order. Another approver's may be under
    /// way.
    async fn settle(
        &self,
        context: &RequestContext,
        released: &Order,
        sent: &SendOutcome,
        step: &mut Step,
    ) -> Result<Option<Order>> {
        let (mut transaction, mut order) = self.ledger.begin_on(released).await?;
        let Some(since) = order.history.strip_prefix(released.history.as_slice()) else {
            return Ok(None);
        };
        // An earlier try put it back among the held, though its commit reported an error. Someone
        // may be sending it again by now, and this outcome is not theirs.
        if since.iter().any(|change| change.status == Status::PendingApproval) {
            return Ok(Some(order));
        }
        apply(context, &mut order, sent, step);
        transaction.update(&order).await?;
        transaction.add_outcome(step).await?;
        transaction.commit().await?;
        Ok(Some(order))
    }
}

fn apply(context: &RequestContext, order: &mut Order, sent: &SendOutcome, step: &mut Step) {
    let now = context.now();
    // It is refused if the order is settled already: by an earlier try, or by a person while this
    // one stalled.
    let _ = match sent {
        SendOutcome::Accepted(report) => order.accept(Move::Accept, report, Actor::StoreLink, now),
        SendOutcome::Refused(error) => {
            order.apply(Move::Refuse, Actor::Gateway, Some(error.for_buyer()), now)
        }
        SendOutcome::NotSent(error) => order.mark_not_sent(error.for_buyer(), now),
        SendOutcome::Unknown(error) => {
            order.apply(Move::Lose, Actor::Gateway, Some(error.to_string()), now)
        }
    };
    *step = Step {
        number: step.number,
        at: step.at,
        ..context.step(wording::order::sending_entry(order, context.caller.name()))
    };
}

/// The ledger keeps the order as unconfirmed; the caller and the audit stream get what really
/// happened.
fn unrecorded(
    context: &RequestContext,
    mut order: Order,
    sent: &SendOutcome,
    step: &mut Step,
) -> Outcome {
    apply(context, &mut order, sent, step);
    Outcome { warnings: vec![OrderWarning::OutcomeNotRecorded], ..Outcome::new(order) }
}
