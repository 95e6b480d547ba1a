//! What only a person does: approve, decline, resolve and pause. Each is traced and audited as a call.

use crate::wording;
use std::sync::Arc;

use super::Outcome;
use crate::{
    domain::{
        caller::{Caller, SEE_ORDERS, Scope},
        error::{Code, Error, Result},
        ids::{OrderId, Reference},
        order::{Doubt, Guard, LIVE_FOR, Move, Order, State, WrongState},
        step::AuditEntry,
        text,
        units::Units,
    },
    service::{Intent, Pause, RequestContext, Service},
};

/// What a person found in StoreLink.
#[derive(Debug, Clone)]
pub enum Resolution {
    Placed(OrderId),
    NotPlaced,
}

impl Resolution {
    /// Whether the order is still open to this finding.
    pub fn can_settle(&self, order: &Order) -> bool {
        order.state.is_unconfirmed()
            || (matches!(self, Self::Placed(_)) && order.was_called_not_placed())
    }
}

/// What came of a person's decision.
#[derive(Debug, Clone)]
pub enum Reviewed {
    Done(Outcome),
    /// Nothing was changed. The same decision, confirmed, goes through.
    AskAgain(Order, Doubt),
}

impl Service {
    /// Sends a held order. Of several who approve at once, all but one get [`Code::WrongState`].
    /// `on_top_of` names the orders, sent since this one was held, that the person knows of.
    pub async fn approve(
        &self,
        person: &Arc<Caller>,
        reference: &Reference,
        on_top_of: &[Reference],
    ) -> Result<Reviewed> {
        let on_top_of = on_top_of.to_vec();
        self.review(
            person,
            "approve_order",
            "approve",
            reference,
            async move |service, context, order| {
                service.require_sendable(&order.shelf.store_id, order.quantity).await?;
                service.cover_for_a_decision(&context.options.at_a_glance(), &order.line()).await;
                let slot = service.storelink.reserve(&context.options).await?;
                let (mut transaction, mut order) = service.ledger.begin_on(&order).await?;
                if order.state != State::Held {
                    return Err(wording::order::already_decided(&order));
                }
                service.may_start(&context, &mut transaction).await?;
                let since = order.created_at - LIVE_FOR;
                let orders = &transaction
                    .recent_orders(&order.shelf.store_id, &order.shelf.sku, since)
                    .await?;
                let others = Guard { orders, now: service.clock.now() }.sent_since(&order);
                if others.iter().any(|other| !on_top_of.contains(&other.reference)) {
                    drop((transaction, slot));
                    let doubt = Doubt::SentSince(others);
                    return Ok(service.ask_again(&context, "approve", order, doubt).await);
                }
                let start_by = service.release(&context, &mut order)?;
                transaction.update(&order).await?;
                let outcome =
                    service.commit_and_send(transaction, &context, order, slot, start_by).await?;
                outcome.or_error().map(Reviewed::Done)
            },
        )
        .await
    }

    /// Turns a held order down.
    pub async fn decline(
        &self,
        person: &Arc<Caller>,
        reference: &Reference,
        note: Option<&str>,
    ) -> Result<Order> {
        let note = text::note(note).map(|note| format!("Their note: \"{note}\"."));
        self.review(
            person,
            "decline_order",
            "decline",
            reference,
            async |service, context, order| {
                let (mut transaction, mut order) = service.ledger.begin_on(&order).await?;
                let declined =
                    order.apply(Move::Decline, context.caller.actor(), note, service.clock.now());
                declined.map_err(|WrongState| wording::order::already_decided(&order))?;
                transaction.update(&order).await?;
                let audit_entry = wording::order::entry(
                    &order,
                    format!("Reviewed the order of {}.", wording::order::summary(&order)),
                );
                service.commit_with_step(transaction, &context, audit_entry).await.map(|()| order)
            },
        )
        .await
    }

    /// Settles an unconfirmed order, or corrects a "not placed". "Placed" is checked against
    /// StoreLink. `confirmed` is the second yes to a finding that the facts speak against.
    pub async fn resolve(
        &self,
        person: &Arc<Caller>,
        reference: &Reference,
        found: Resolution,
        confirmed: bool,
    ) -> Result<Reviewed> {
        self.review(
            person,
            "resolve_order",
            "resolve",
            reference,
            async move |service, context, order| {
                service.require_resolvable(&order, &found)?;
                let report = match &found {
                    Resolution::Placed(id) => {
                        Some(service.report_on(&context.options, &order, id).await?)
                    }
                    Resolution::NotPlaced => None,
                };
                let (mut transaction, mut order) = service.ledger.begin_on(&order).await?;
                service.require_resolvable(&order, &found)?;
                if let Resolution::Placed(id) = &found
                    && let Some(other) = transaction
                        .claimant(
                            &order.shelf.store_id,
                            report.as_ref().map_or(id, |report| &report.order_id),
                        )
                        .await?
                {
                    let happened =
                        format!("Order {id} is already recorded, as {}.", other.reference);
                    return Err(Error::new(Code::Conflict, happened));
                }
                let doubt = match &report {
                    Some(report) => report
                        .quantity
                        .filter(|theirs| *theirs != order.quantity.into())
                        .map(Doubt::OtherQuantity),
                    None => (order.received > Units::ZERO)
                        .then_some(Doubt::DeliveryRecorded(order.received)),
                };
                if let Some(doubt) = doubt.filter(|_| !confirmed) {
                    drop(transaction);
                    return Ok(service.ask_again(&context, "resolve", order, doubt).await);
                }
                let by = context.caller.actor();
                let now = service.clock.now();
                let resolved = match &report {
                    Some(report) => order.accept(Move::FindPlaced, report, by, now),
                    None => order.apply(
                        Move::FindNotPlaced,
                        by,
                        Some("It can be ordered again.".into()),
                        now,
                    ),
                };
                resolved.map_err(|WrongState| wording::order::already_decided(&order))?;
                transaction.update(&order).await?;
                let did = format!(
                    "{} looked in StoreLink for the unconfirmed order of {}.",
                    context.caller.name(),
                    wording::order::summary(&order)
                );
                service
                    .commit_with_step(transaction, &context, wording::order::entry(&order, did))
                    .await?;
                Ok(Reviewed::Done(Outcome::new(order)))
            },
        )
        .await
    }

    /// Stops all ordering, on every instance. Any approver may.
    pub async fn pause(&self, person: &Arc<Caller>, note: Option<&str>) -> Result<()> {
        let pause =
            Pause { by: person.name().into(), at: self.clock.now(), note: text::note(note) };
        let mut context = self.begin(Arc::clone(person), "pause_ordering");
        context.reason.clone_from(&pause.note);
        self.perform(context, Intent::to("pause ordering"), async move |service, context| {
            context.caller.require(Scope::OrdersApprove)?;
            let mut transaction = service.ledger.begin().await?;
            if let Some(Pause { by, .. }) = transaction.replace_pause(Some(&pause)).await? {
                // The first pause stands, so that nobody can take one over and lift it.
                drop(transaction);
                service
                    .record(
                        &context,
                        AuditEntry::new(format!("Ordering was already paused by {by}."), ""),
                    )
                    .await;
                return Ok(());
            }
            let audit_entry = AuditEntry::new(
                format!("{} paused all ordering.", pause.by),
                "Nothing is sent or queued.",
            );
            service.commit_with_step(transaction, &context, audit_entry).await
        })
        .await
    }

    /// Someone limited to a few stores can lift only their own pause, since it covers every store.
    pub async fn resume(&self, person: &Arc<Caller>) -> Result<()> {
        let context = self.begin(Arc::clone(person), "resume_ordering");
        self.perform(context, Intent::to("resume ordering"), async |service, context| {
            context.caller.require(Scope::OrdersApprove)?;
            let mut transaction = service.ledger.begin().await?;
            let name = context.caller.name();
            let did = match transaction.replace_pause(None).await? {
                Some(Pause { by, .. }) if by != name && context.caller.stores().is_some() => {
                    let happened = format!(
                        "Only {by}, who paused ordering, or a buyer for all stores may resume it."
                    );
                    return Err(Error::new(Code::Forbidden, happened));
                }
                Some(_) => format!("{name} resumed ordering."),
                None => format!("{name} asked to resume ordering, which was not paused."),
            };
            service.commit_with_step(transaction, &context, AuditEntry::new(did, "")).await
        })
        .await
    }

    pub async fn current_pause(&self, caller: &Caller) -> Result<Option<Pause>> {
        caller.require_any(SEE_ORDERS)?;
        self.ledger.pause().await
    }

    async fn review<T, F>(
        &self,
        person: &Arc<Caller>,
        action: &'static str,
        verb: &str,
        reference: &Reference,
        work: impl FnOnce(Service, RequestContext, Order) -> F + Send + 'static,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let order = self.find_order(person, reference.as_str(), None).await;
        let shelf = order.as_ref().ok().map(|order| &order.shelf);
        let intent = Intent {
            store_id: shelf.map(|shelf| shelf.store_id.clone()),
            sku: shelf.map(|shelf| shelf.sku.clone()),
            arguments: serde_json::json!({"reference": reference}),
            ..Intent::to(format!("{verb} order {reference}"))
        };
        self.perform(
            self.begin(Arc::clone(person), action),
            intent,
            |service, context| async move {
                context.caller.require(Scope::OrdersApprove)?;
                service.require_writable()?;
                work(service, context, order?).await
            },
        )
        .await
    }

    async fn ask_again(
        &self,
        context: &RequestContext,
        verb: &str,
        order: Order,
        doubt: Doubt,
    ) -> Reviewed {
        let name = context.caller.name();
        let did =
            format!("{name} was about to {verb} the order of {}.", wording::order::summary(&order));
        let result =
            format!("{} They were asked to confirm.", wording::order::doubt(&order, &doubt));
        self.record(context, AuditEntry { result, ..wording::order::entry(&order, did) }).await;
        Reviewed::AskAgain(order, doubt)
    }

    fn require_resolvable(&self, order: &Order, found: &Resolution) -> Result<()> {
        let reference = &order.reference;
        let happened = if order.is_in_flight(self.clock.now()) {
            format!("Order {reference} may still be on its way to StoreLink. Wait a few seconds.")
        } else if found.can_settle(order) {
            return Ok(());
        } else {
            format!("Order {reference} is not unconfirmed. {}", wording::order::standing(order))
        };
        Err(Error::new(Code::WrongState, happened))
    }
}
