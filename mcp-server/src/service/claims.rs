//! Supplier claims: listing and closing them.

use std::{collections::BTreeSet, sync::Arc};

use super::{Intent, Service, activity::visible};
use crate::{
    assortment::fold,
    domain::{
        caller::{Caller, SEE_ORDERS, Scope},
        delivery::{Claim, ClaimId, Closing},
        error::{Code, Error, Result},
        ids::StoreId,
        step::AuditEntry,
        text,
    },
};

#[derive(Debug, Clone, Default)]
pub struct ClaimFilter {
    /// `None` means all the caller's.
    pub stores: Option<BTreeSet<StoreId>>,
    /// An id, or part of a name. Case and accents are ignored.
    pub supplier: Option<String>,
    pub open_only: bool,
}

impl Service {
    /// By supplier, then oldest first.
    pub async fn claims(&self, caller: &Caller, filter: ClaimFilter) -> Result<Vec<Claim>> {
        caller.require_any(SEE_ORDERS)?;
        let mut claims =
            self.ledger.claims(visible(caller, filter.stores)?.as_ref(), filter.open_only).await?;
        if let Some(wanted) = filter.supplier.as_deref().map(|supplier| fold(supplier.trim())) {
            claims.retain(|claim| {
                claim.supplier_id.as_ref().is_some_and(|id| fold(id.as_str()) == wanted)
                    || claim
                        .supplier_name
                        .as_deref()
                        .is_some_and(|name| fold(name).contains(&wanted))
            });
        }
        claims.sort_by_cached_key(|claim| (fold(&claim.supplier()), claim.supplier_id.clone()));
        Ok(claims)
    }

    /// Of several who close it at once, all but one get [`Code::WrongState`]. With `write_off`, what the supplier
    /// still owes no longer counts as on order.
    pub async fn close_claim(
        &self,
        person: &Arc<Caller>,
        id: ClaimId,
        note: Option<&str>,
        write_off: bool,
    ) -> Result<Claim> {
        let note = text::note(note);
        let intent = Intent {
            arguments: serde_json::json!({"claim": id}),
            ..Intent::to(format!("close claim {id}"))
        };
        self.perform(
            self.begin(Arc::clone(person), "close_claim"),
            intent,
            async move |service, context| {
                context.caller.require(Scope::OrdersApprove)?;
                service.require_writable()?;
                let mut transaction = service.ledger.begin().await?;
                // Another store's claim is as good as unknown.
                let claim = transaction
                    .claim(id)
                    .await?
                    .filter(|claim| context.caller.sees(&claim.shelf.store_id));
                let claim = claim.ok_or_else(|| {
                    Error::new(Code::NotFound, format!("There is no claim {id}."))
                })?;
                if let Some(Closing { by, .. }) = &claim.closed {
                    return Err(Error::new(
                        Code::WrongState,
                        format!("Claim {id} was already closed by {by}."),
                    ));
                }
                let closing =
                    Closing { by: context.caller.name().into(), at: service.clock.now(), note };
                transaction.close_claim(id, &closing).await?;
                let did = format!(
                    "{} closed claim {id} ({}). {}",
                    closing.by,
                    claim.supplier(),
                    claim.sentence()
                );
                let mut result = Vec::from_iter(
                    closing.note.as_ref().map(|note| format!("Their note: \"{note}\".")),
                );
                if let Some(reference) = claim
                    .discrepancy
                    .reference
                    .as_ref()
                    .filter(|_| write_off && claim.still_owed().is_some())
                {
                    transaction.lock_shelf(&claim.shelf.store_id, &claim.shelf.sku).await?;
                    let mut order = transaction.order(reference).await?;
                    let note = format!("The remaining {} will not come.", order.outstanding());
                    order.write_off(context.caller.actor(), note, closing.at);
                    transaction.update(&order).await?;
                    result.push(format!(
                        "The remaining {} no longer count as on order.",
                        order.outstanding()
                    ));
                }
                let mut audit_entry = AuditEntry::new(did, result.join(" "))
                    .about(Some(&claim.shelf.store_id), Some(&claim.shelf.sku));
                audit_entry.reference.clone_from(&claim.discrepancy.reference);
                service.commit_with_step(transaction, &context, audit_entry).await?;
                Ok(Claim { closed: Some(closing), ..claim })
            },
        )
        .await
    }
}
