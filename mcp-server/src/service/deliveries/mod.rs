//! Checking a supplier's document against a store's orders, and recording what arrived.

mod claims;
mod facts;

use std::{collections::HashMap, sync::Arc};

pub use claims::ClaimFilter;
use facts::DocumentFacts;

use super::{Catalog, RequestContext, Settings, Tracking, trail::Trail};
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
        order::{DatedUnits, Order, Status},
        step::{AuditEntry, StepOutcome},
        text::counted,
    },
    ledger::{Ledger, Transaction},
};

/// A longer document is refused.
pub const MAX_DELIVERY_LINES: usize = 500;
/// A refusal spells out this many ambiguous lines.
const AMBIGUITIES_SHOWN: usize = 5;

/// What came of recording a delivery note.
pub struct Recorded {
    pub comparison: Comparison,
    /// The document was recorded before, and `comparison` is from then.
    pub duplicate: bool,
}

/// Holds suppliers' documents against orders, records what arrived, and lists the claims.
pub struct Deliveries {
    pub(super) settings: Arc<Settings>,
    pub(super) ledger: Ledger,
    pub(super) trail: Trail,
    pub(super) catalog: Arc<Catalog>,
    pub(super) tracking: Arc<Tracking>,
}

impl Deliveries {
    /// Changes nothing.
    pub async fn verify_delivery(
        &self,
        context: &RequestContext,
        document: &Document,
    ) -> Result<Comparison> {
        context.caller.require_any(SEE_ORDERS)?;
        self.catalog.admit_to(context, &document.store_id).await?;
        let (facts, mut orders) = self.facts(context, document).await?;
        let comparison = facts.compare(document, &mut orders, context.now());
        let did = format!("Checked a supplier's document against the orders of {}.", facts.store());
        let audit_entry = AuditEntry::new(did, comparison.summary() + " Nothing was recorded.");
        context.describe(audit_entry.about(Some(&document.store_id), None));
        Ok(comparison)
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
        self.settings.require_writable()?;
        self.catalog.admit(context, Scope::OrdersWrite, &store_id).await?;
        let document = Document { store_id, lines, kind: Some(DocumentType::DeliveryNote) };
        let (facts, mut orders) = self.facts(context, &document).await?;
        let store_id = &document.store_id;
        let name = format!("delivery {number} to {}", facts.store());
        if preview {
            if let Some(earlier) = self.ledger.delivery(store_id, number).await? {
                return repeat(context, earlier, &document, &name);
            }
            let comparison = facts.compare(&document, &mut orders, context.now());
            let audit_entry = AuditEntry::new(
                format!("Previewed {name}."),
                comparison.summary() + " Nothing was recorded.",
            );
            context.describe(audit_entry.with_outcome(Status::Preview).about(Some(store_id), None));
            return Ok(Recorded { comparison, duplicate: false });
        }

        let mut transaction = self.ledger.begin().await?;
        transaction.lock_document(&document).await?;
        if let Some(earlier) = transaction.delivery(store_id, number).await? {
            return repeat(context, earlier, &document, &name);
        }
        // Read again under the locks: another delivery may have been recorded since `facts` looked.
        let mut orders = transaction.orders_for(&document).await?;
        let delivery = Delivery {
            store_id: store_id.clone(),
            document_number: number.clone(),
            contents: document.contents(),
            comparison: facts.compare(&document, &mut orders, context.now()),
            recorded_by: context.caller.name().into(),
            recorded_at: context.now(),
        };
        refuse_ambiguous(&delivery.comparison.matching.ambiguous)?;
        transaction.insert_delivery(&delivery).await?;
        // In the same transaction as the receipts, because a repeat of the document changes
        // nothing.
        let raised = raise_claims(&mut transaction, &delivery, &facts, &orders).await?;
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
        self.trail.commit(transaction, context, audit_entry).await?;
        Ok(Recorded { comparison: delivery.comparison, duplicate: false })
    }
}

fn repeat(
    context: &RequestContext,
    earlier: Delivery,
    document: &Document,
    name: &str,
) -> Result<Recorded> {
    if earlier.contents != document.contents() {
        let happened = format!(
            "The document_number \"{}\" was already recorded for this store, by {}, with other \
             lines. If this is another supplier's document with the same number, put the \
             supplier's name before it.",
            earlier.document_number, earlier.recorded_by
        );
        return Err(Error::new(Code::Conflict, happened));
    }
    let audit_entry =
        AuditEntry::new(format!("Was asked again to record {name}, and changed nothing."), "");
    context.describe(
        audit_entry.with_outcome(StepOutcome::Duplicate).about(Some(&earlier.store_id), None),
    );
    Ok(Recorded { comparison: earlier.comparison, duplicate: true })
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
        let receipt = DatedUnits { at: delivery.recorded_at, units: quantity };
        order.receive(receipt, Actor::Caller(delivery.recorded_by.clone()), note);
        transaction.update(&order).await?;
    }
    Ok(())
}

/// Gives how many it raised.
async fn raise_claims(
    transaction: &mut Transaction,
    delivery: &Delivery,
    facts: &DocumentFacts,
    orders: &[Order],
) -> Result<usize> {
    let orders: HashMap<_, _> = orders.iter().map(|order| (&order.reference, order)).collect();
    let mut raised = 0;
    for found in &delivery.comparison.matching.discrepancies {
        let order = found.reference.as_ref().and_then(|reference| orders.get(reference).copied());
        // An open claim already shows what is still owed. After a closed one, only a delivery that
        // is short again reopens the matter.
        let covers = |claim: &Claim| {
            claim.kind().is_shortfall()
                && (claim.closed.is_none() || found.kind == DiscrepancyKind::Missing)
        };
        if let Some(order) = order.filter(|_| found.kind.is_shortfall())
            && transaction.claims_on(&order.reference).await?.iter().any(covers)
        {
            continue;
        }
        if let Some(claim) = facts.claim(delivery, found, order) {
            transaction.insert_claim(&claim, order.map(Order::agreed_quantity)).await?;
            raised += 1;
        }
    }
    Ok(raised)
}
