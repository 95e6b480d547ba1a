//! The switch that stops all ordering.

use std::sync::Arc;

use super::Review;
use crate::{
    domain::{
        error::{Code, Error, Result},
        step::AuditEntry,
        text,
    },
    ledger::Pause,
    service::{Intent, RequestContext},
};

impl Review {
    /// Stops all ordering, on every instance. Any approver may.
    pub async fn pause(
        self: &Arc<Self>,
        mut context: RequestContext,
        note: Option<&str>,
    ) -> Result<()> {
        let pause =
            Pause { by: context.caller.name().into(), at: context.now(), note: text::note(note) };
        context.reason.clone_from(&pause.note);
        let intent = Intent::to("pause ordering");
        self.perform(context, "pause_ordering", intent, async move |review, context| {
            let mut transaction = review.ledger.begin().await?;
            if let Some(Pause { by, .. }) = transaction.replace_pause(Some(&pause)).await? {
                // No commit: the first pause stands, so that nobody can take it over and lift it.
                context
                    .describe(AuditEntry::new(format!("Ordering was already paused by {by}."), ""));
                return Ok(());
            }
            let did = format!("{} paused all ordering.", pause.by);
            let entry = AuditEntry::new(did, "Nothing is sent or queued.");
            review.trail.commit(transaction, &context, entry).await
        })
        .await
    }

    /// Someone limited to a few stores can lift only their own pause, since it covers every store.
    pub async fn resume(self: &Arc<Self>, context: RequestContext) -> Result<()> {
        let intent = Intent::to("resume ordering");
        self.perform(context, "resume_ordering", intent, async |review, context| {
            let mut transaction = review.ledger.begin().await?;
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
            review.trail.commit(transaction, &context, AuditEntry::new(did, "")).await
        })
        .await
    }
}
