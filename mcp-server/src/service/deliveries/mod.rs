//! Checking a supplier's document against a store's orders, and recording what arrived.

mod survey;

use std::collections::HashMap;

use survey::Survey;

use super::{RequestContext, Service};
use crate::{
    domain::{
        actor::Actor,
        caller::{SEE_ORDERS, Scope},
        delivery::{
            Ambiguous, Claim, Comparison, Delivery, DeliveryLine, DiscrepancyKind, Document,
            DocumentType,
        },
        error::{Code, Error, Result},
        ids::{Label, StoreId},
        order::{Order, Receipt},
        step::AuditEntry,
        text::counted,
    },
    ledger::Transaction,
};

pub const MAX_DELIVERY_LINES: usize = 500;
/// A refusal spells out this many ambiguous lines.
const AMBIGUITIES_SHOWN: usize = 5;

pub struct Recorded {
    pub comparison: Comparison,
    /// The document was recorded before, and `comparison` is from then.
    pub duplicate: bool,
    /// The audit step, unless it was stored with the delivery.
    pub audit_entry: Option<AuditEntry>,
}

impl Service {
    /// Changes nothing.
    pub async fn verify_delivery(
        &self,
        context: &RequestContext,
        document: &Document,
    ) -> Result<(Comparison, AuditEntry)> {
        context.caller.require_any(SEE_ORDERS)?;
        context.caller.require_store(&document.store_id)?;
        self.storelink.require_key(&document.store_id).await?;
        let (survey, mut orders) = self.survey(context, document).await?;
        let comparison = survey.compare(document, &mut orders, self.clock.now());
        let did =
            format!("Checked a supplier's document against the orders of {}.", survey.store());
        let audit_entry = AuditEntry::new(did, comparison.summary() + " Nothing was recorded.");
        Ok((comparison, audit_entry.about(Some(&document.store_id), None)))
    }

    /// All of the document, or none of it.
    pub async fn record_delivery(
        &self,
        context: &RequestContext,
        store_id: StoreId,
        number: &Label,
        lines: Vec<DeliveryLine>,
        preview: bool,
    ) -> Result<Recorded> {
        self.require_writable()?;
        self.admit(context, Scope::OrdersWrite, &store_id).await?;
        let document = Document { store_id, lines, kind: Some(DocumentType::DeliveryNote) };
        let (survey, mut orders) = self.survey(context, &document).await?;
        let store_id = &document.store_id;
        let name = format!("delivery {number} to {}", survey.store());
        if preview {
            if let Some(earlier) = self.ledger.delivery(store_id, number).await? {
                return repeat(earlier, &document, &name);
            }
            let comparison = survey.compare(&document, &mut orders, self.clock.now());
            let audit_entry = AuditEntry::new(
                format!("Previewed {name}."),
                comparison.summary() + " Nothing was recorded.",
            );
            let audit_entry = audit_entry.with_outcome("preview").about(Some(store_id), None);
            return Ok(Recorded { comparison, duplicate: false, audit_entry: Some(audit_entry) });
        }

        let mut transaction = self.ledger.begin().await?;
        transaction.lock_document(&document).await?;
        if let Some(earlier) = transaction.delivery(store_id, number).await? {
            return repeat(earlier, &document, &name);
        }
        let mut orders = transaction.orders_for(&document).await?;
        let delivery = Delivery {
            store_id: store_id.clone(),
            document_number: number.clone(),
            contents: document.contents(),
            comparison: survey.compare(&document, &mut orders, self.clock.now()),
            recorded_by: context.caller.name().into(),
            recorded_at: self.clock.now(),
        };
        refuse_ambiguous(&delivery.comparison.matching.ambiguous)?;
        transaction.insert_delivery(&delivery).await?;
        let raised = raise_claims(&mut transaction, &delivery, &survey, &orders).await?;
        receive(&mut transaction, &delivery, orders).await?;
        let claims = if raised > 0 {
            format!(" Opened {} for a buyer.", counted(raised, "claim"))
        } else {
            String::new()
        };
        let result =
            format!("{}{claims} StoreLink's stock was not changed.", delivery.comparison.summary());
        let audit_entry =
            AuditEntry::new(format!("Recorded {name}."), result).about(Some(store_id), None);
        self.commit_with_step(transaction, context, audit_entry).await?;
        Ok(Recorded { comparison: delivery.comparison, duplicate: false, audit_entry: None })
    }
}

fn repeat(earlier: Delivery, document: &Document, name: &str) -> Result<Recorded> {
    if earlier.contents != document.contents() {
        let happened = format!(
            "The document_number \"{}\" was already recorded for this store, by {}, with other lines. If this is \
             another supplier's document with the same number, put the supplier's name before it.",
            earlier.document_number, earlier.recorded_by
        );
        return Err(Error::new(Code::Conflict, happened));
    }
    let audit_entry =
        AuditEntry::new(format!("Was asked again to record {name}, and changed nothing."), "");
    let audit_entry = audit_entry.with_outcome("duplicate").about(Some(&earlier.store_id), None);
    Ok(Recorded { comparison: earlier.comparison, duplicate: true, audit_entry: Some(audit_entry) })
}

/// Recording the other lines would use up the document's number, and these could never follow.
fn refuse_ambiguous(ambiguous: &[Ambiguous]) -> Result<()> {
    if ambiguous.is_empty() {
        return Ok(());
    }
    let explain = |line: &Ambiguous| {
        let open = line
            .candidates
            .iter()
            .map(|order| format!("{} awaits {}", order.order_id, order.outstanding));
        let open = Some(Vec::from_iter(open).join(", ")).filter(|open| !open.is_empty());
        let open = open.unwrap_or_else(|| "no open order".into());
        format!(" {} of SKU {} ({open}): {}", line.quantity, line.sku, line.suggested_action)
    };
    let lines: String = ambiguous.iter().take(AMBIGUITIES_SHOWN).map(explain).collect();
    let more = if ambiguous.len() > AMBIGUITIES_SHOWN { " A preview lists them all." } else { "" };
    let count = counted(ambiguous.len(), "line");
    Err(Error::invalid(format!(
        "Nothing was recorded, because the order is unclear for {count}.{lines}{more}"
    )))
}

async fn receive(
    transaction: &mut Transaction,
    delivery: &Delivery,
    orders: Vec<Order>,
) -> Result<()> {
    let matches = delivery.comparison.matching.matches.iter();
    let arrived: HashMap<_, _> =
        matches.map(|matched| (&matched.reference, matched.quantity)).collect();
    for mut order in orders {
        let Some(&quantity) = arrived.get(&order.reference) else { continue };
        let note = format!("Delivery {} brought {quantity}.", delivery.document_number);
        let receipt = Receipt { at: delivery.recorded_at, units: quantity };
        order.receive(receipt, Actor::Caller(delivery.recorded_by.clone()), note);
        transaction.update(&order).await?;
    }
    Ok(())
}

/// Gives how many it raised.
async fn raise_claims(
    transaction: &mut Transaction,
    delivery: &Delivery,
    survey: &Survey,
    orders: &[Order],
) -> Result<usize> {
    let orders: HashMap<_, _> = orders.iter().map(|order| (&order.reference, order)).collect();
    let mut raised = 0;
    for found in &delivery.comparison.matching.discrepancies {
        let order = found.reference.as_ref().and_then(|reference| orders.get(reference).copied());
        // An open claim already shows what is still owed. After a closed one, only a delivery that is short again
        // reopens the matter.
        let covers = |claim: &Claim| {
            claim.kind().is_shortfall()
                && (claim.closed.is_none() || found.kind == DiscrepancyKind::Missing)
        };
        if let Some(order) = order.filter(|_| found.kind.is_shortfall())
            && transaction.claims_on(&order.reference).await?.iter().any(covers)
        {
            continue;
        }
        if let Some(claim) = survey.claim(delivery, found, order) {
            transaction.insert_claim(&claim, order.map(Order::agreed_quantity)).await?;
            raised += 1;
        }
    }
    Ok(raised)
}
