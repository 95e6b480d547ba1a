//! Closing a supplier claim.

use std::sync::Arc;

use super::Review;
use crate::{
    domain::{
        delivery::{Claim, ClaimId, Closing},
        error::{Code, Error, Result},
        step::AuditEntry,
        text,
    },
    service::{Intent, RequestContext},
    wording,
};

impl Review {
    /// Of several who close it at once, all but one get [`Code::WrongState`]. With `write_off`,
    /// what the supplier still owes no longer counts as on order.
    pub async fn close_claim(
        self: &Arc<Self>,
        context: RequestContext,
        id: ClaimId,
        note: Option<&str>,
        write_off: bool,
    ) -> Result<Claim> {
        let note = text::note(note);
        let intent = Intent {
            arguments: serde_json::json!({"claim": id}),
            ..Intent::to(format!("close claim {id}"))
        };
        self.perform(context, "close_claim", intent, async move |review, context| {
            review.close(&context, id, note, write_off).await
        })
        .await
    }

    async fn close(
        &self,
        context: &RequestContext,
        id: ClaimId,
        note: Option<String>,
        write_off: bool,
    ) -> Result<Claim> {
        self.settings.require_writable()?;
        let mut transaction = self.ledger.begin().await?;
        // Another store's claim is as good as unknown.
        let claim =
            transaction.claim(id).await?.filter(|claim| context.caller.sees(&claim.shelf.store_id));
        let claim =
            claim.ok_or_else(|| Error::new(Code::NotFound, format!("There is no claim {id}.")))?;
        if let Some(Closing { by, .. }) = &claim.closed {
            return Err(Error::new(
                Code::WrongState,
                format!("Claim {id} was already closed by {by}."),
            ));
        }
        let closing = Closing { by: context.caller.name().into(), at: context.now(), note };
        transaction.close_claim(id, &closing).await?;
        let did = format!(
            "{} closed claim {id} ({}). {}",
            closing.by,
            claim.supplier(),
            claim.sentence()
        );
        let mut result = Vec::from_iter(closing.note.as_deref().map(wording::order::their_note));
        let reference = claim.discrepancy.reference.clone();
        if let Some(reference) =
            reference.as_ref().filter(|_| write_off && claim.still_owed().is_some())
        {
            transaction.lock_shelf(&claim.shelf.store_id, &claim.shelf.sku).await?;
            let mut order = transaction.order(reference).await?;
            let remaining = order.outstanding();
            let note = format!("The remaining {remaining} will not come.");
            order.write_off(context.caller.actor(), note, closing.at);
            transaction.update(&order).await?;
            result.push(format!("The remaining {remaining} no longer count as on order."));
        }
        let entry = AuditEntry { reference, ..AuditEntry::new(did, result.join(" ")) };
        let entry = entry.about(Some(&claim.shelf.store_id), Some(&claim.shelf.sku));
        self.trail.commit(transaction, context, entry).await?;
        Ok(Claim { closed: Some(closing), ..claim })
    }
}
