//! What only a person does: approve, decline, resolve and pause. Each is traced and audited as a call.

use std::sync::Arc;

use jiff::Timestamp;

use super::Outcome;
use crate::{
    domain::{
        caller::{Caller, SEE_ORDERS, Scope},
        error::{Code, Error, Result},
        ids::{OrderId, Reference},
        order::{Move, Order, Report},
        step::AuditEntry,
        text,
    },
    service::{Intent, Pause, RequestContext, Service},
};

/// What a person found in StoreLink.
#[derive(Debug, Clone)]
pub enum Resolution {
    Placed(OrderId),
    NotPlaced,
}

impl Service {
    /// Sends a held order. Of several who approve at once, all but one get [`Code::WrongState`].
    pub async fn approve(&self, person: &Arc<Caller>, reference: &Reference) -> Result<Outcome> {
        self.review(
            person,
            "approve_order",
            "approve",
            reference,
            async |service, context, order| {
                service.require_sendable(&order.shelf.store_id, order.quantity).await?;
                let slot = service.storelink.reserve(&context.options).await?;
                let (mut transaction, mut order) = service.ledger.begin_on(&order).await?;
                let start_by = service.release(&context, &mut order)?;
                service.may_start(&context, &mut transaction).await?;
                transaction.update(&order).await?;
                service
                    .commit_and_send(transaction, &context, order, slot, start_by)
                    .await?
                    .or_error()
            },
        )
        .await
    }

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
                order.apply(Move::Decline, context.caller.name(), note, Timestamp::now())?;
                transaction.update(&order).await?;
                let audit_entry =
                    order.audit_entry(format!("Reviewed the order of {}.", order.summary()));
                service.commit_with_step(transaction, &context, audit_entry).await.map(|()| order)
            },
        )
        .await
    }

    /// Settles an unconfirmed order. "Placed" is checked against StoreLink.
    pub async fn resolve(
        &self,
        person: &Arc<Caller>,
        reference: &Reference,
        found: Resolution,
    ) -> Result<Order> {
        self.review(
            person,
            "resolve_order",
            "resolve",
            reference,
            async move |service, context, order| {
                require_resolvable(&order)?;
                let report = match &found {
                    Resolution::Placed(id) => Some(service.confirm(&context, &order, id).await?),
                    Resolution::NotPlaced => None,
                };
                let (mut transaction, mut order) = service.ledger.begin_on(&order).await?;
                let name = context.caller.name();
                let now = Timestamp::now();
                require_resolvable(&order)?;
                match report {
                    Some(report) => {
                        let id = &report.order_id;
                        if let Some(other) = transaction.claimant(&order.shelf.store_id, id).await?
                        {
                            let happened =
                                format!("Order {id} is already recorded, as {}.", other.reference);
                            return Err(Error::new(Code::Conflict, happened));
                        }
                        order.accept(Move::FindPlaced, &report, name, now)?
                    }
                    None => order.apply(
                        Move::FindNotPlaced,
                        name,
                        Some("It can be ordered again.".into()),
                        now,
                    )?,
                }
                transaction.update(&order).await?;
                let did = format!(
                    "{name} looked in StoreLink for the unconfirmed order of {}.",
                    order.summary()
                );
                service
                    .commit_with_step(transaction, &context, order.audit_entry(did))
                    .await
                    .map(|()| order)
            },
        )
        .await
    }

    /// Stops all ordering, on every instance. Any approver may.
    pub async fn pause(&self, person: &Arc<Caller>, note: Option<&str>) -> Result<()> {
        let pause =
            Pause { by: person.name().into(), at: Timestamp::now(), note: text::note(note) };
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

    /// StoreLink's order `id`, if it can be this one.
    async fn confirm(
        &self,
        context: &RequestContext,
        order: &Order,
        id: &OrderId,
    ) -> Result<Report> {
        let report = self.report_on(&context.options, order, id).await?;
        if report.quantity.is_some_and(|quantity| quantity != order.quantity.into()) {
            let happened = format!("In StoreLink, order {id} is not {}.", order.summary());
            return Err(Error::new(Code::Conflict, happened));
        }
        Ok(report)
    }
}

fn require_resolvable(order: &Order) -> Result<()> {
    let reference = &order.reference;
    if order.is_in_flight(Timestamp::now()) {
        let happened =
            format!("Order {reference} may still be on its way to StoreLink. Wait a few seconds.");
        return Err(Error::new(Code::WrongState, happened));
    }
    if !order.state.is_unconfirmed() {
        return Err(Error::new(
            Code::WrongState,
            format!("Order {reference} is not unconfirmed. {}", order.standing()),
        ));
    }
    Ok(())
}
