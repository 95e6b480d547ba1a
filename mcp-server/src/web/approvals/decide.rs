//! What the buttons on the approvals page do.

use std::{sync::Arc, time::Duration};

use axum::{extract, response::Response};
use futures::{StreamExt, stream};
use moka::future::Cache;
use tokio::{sync::Mutex, time::timeout};

use super::report::{self, Decided};
use crate::{
    domain::{
        error::{Code, Error, Result},
        ids::Reference,
        order::{Order, State},
    },
    service::{
        MAX_PLAN_LINES, ORDERS_AT_ONCE, RequestContext, Resolution, Review, Reviewed, Tracking,
    },
    web::{
        layout::{Tone, link},
        visit::{Fields, Notice, Posted, Visit},
    },
};

/// After this the browser gets its page, and the work goes on.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// Makes the second half of a double click wait for the first, so that it is not audited as a
/// failure. It is the ledger that keeps an order from being sent twice.
pub struct DecisionLocks(Cache<Vec<Reference>, Arc<Mutex<()>>>);

impl Default for DecisionLocks {
    fn default() -> Self {
        Self(Cache::builder().time_to_idle(Duration::from_mins(5)).build())
    }
}

enum Choice {
    Approve { on_top_of: Vec<Reference> },
    Decline(String),
    Resolve { found: Resolution, confirmed: bool },
}

/// Sends the orders that the form names. One whose shelf was ordered for since needs a second yes.
pub async fn approve(
    extract::State(review): extract::State<Arc<Review>>,
    extract::State(tracking): extract::State<Arc<Tracking>>,
    Posted(visit, fields): Posted,
) -> Response {
    let on_top_of = fields.get("on_top_of").split_whitespace().flat_map(str::parse).collect();
    carry_out(visit, review, tracking, &fields, Choice::Approve { on_top_of }).await
}

/// The one note goes on every order that the form names.
pub async fn decline(
    extract::State(review): extract::State<Arc<Review>>,
    extract::State(tracking): extract::State<Arc<Tracking>>,
    Posted(visit, fields): Posted,
) -> Response {
    carry_out(visit, review, tracking, &fields, Choice::Decline(fields.get("note").into())).await
}

/// Takes what the buyer found in StoreLink. "Placed" needs StoreLink's number for the order.
pub async fn resolve(
    extract::State(review): extract::State<Arc<Review>>,
    extract::State(tracking): extract::State<Arc<Tracking>>,
    Posted(visit, fields): Posted,
) -> Response {
    let found = match (fields.get("found"), fields.get("order_id").parse()) {
        ("placed", Ok(id)) => Resolution::Placed(id),
        ("not_placed", _) => Resolution::NotPlaced,
        _ => {
            return visit.go_to(
                "/approvals",
                Error::invalid("Give the order's number from StoreLink.").into(),
            );
        }
    };
    let confirmed = fields.get("confirmed") == "yes";
    carry_out(visit, review, tracking, &fields, Choice::Resolve { found, confirmed }).await
}

async fn carry_out(
    visit: Visit,
    review: Arc<Review>,
    tracking: Arc<Tracking>,
    fields: &Fields,
    choice: Choice,
) -> Response {
    let references: Result<Vec<Reference>, _> =
        fields.get("orders").split_whitespace().map(str::parse).collect();
    let Some(references) = references.ok().filter(|all| (1..=MAX_PLAN_LINES).contains(&all.len()))
    else {
        return visit.go_to(
            "/approvals",
            Error::invalid("The form did not say which orders it is for.").into(),
        );
    };
    let turn =
        visit.site.decision_locks.0.get_with(references.clone(), async { Arc::default() }).await;
    let requests = Arc::clone(&visit.site.requests);
    let person = Arc::clone(&visit.access.approver);
    // A task of its own: a closed tab must not leave half a plan approved.
    let work = tokio::spawn(async move {
        let _turn = turn.lock().await;
        // Each order is a request of its own, whose time runs from when its turn comes.
        let each = stream::iter(references).map(|reference| {
            let context = requests.begin(Arc::clone(&person), "decide_order");
            decide(&review, &tracking, context, reference, &choice)
        });
        each.buffer_unordered(ORDERS_AT_ONCE).collect::<Vec<_>>().await
    });
    let Ok(Ok(results)) = timeout(LONGEST_WAIT, work).await else {
        let text =
            "This is taking a while, and goes on without you. Reload the page to see what is left.";
        return visit.go_to("/approvals", Notice(Tone::Plain, text.into()));
    };
    if let [result] = results.as_slice() {
        return report::one(visit, result, fields.get("order_id"));
    }
    let plan = results.iter().flatten().find_map(|decided| decided.order().plan.as_ref());
    visit.go_to(
        &link("/approvals", &[("plan", plan.map_or("", Reference::as_str))]),
        report::many(&results),
    )
}

async fn decide(
    review: &Arc<Review>,
    tracking: &Tracking,
    context: RequestContext,
    reference: Reference,
    choice: &Choice,
) -> Result<Decided> {
    let read = || tracking.find_order(&context, reference.as_str(), None);
    let is_open = |order: &Order| match choice {
        Choice::Approve { .. } | Choice::Decline(_) => order.state == State::Held,
        Choice::Resolve { found, .. } => found.can_settle(order),
    };
    // What cannot be read goes to `Review` too, which refuses it and leaves an audit step.
    if read().await.ok().is_none_or(|order| is_open(&order)) {
        let reviewed = |reviewed| match reviewed {
            Reviewed::Done(outcome) => Decided::ByThisRequest(outcome.order),
            Reviewed::AskAgain(order, doubt) => Decided::AskAgain(order, doubt),
        };
        let context = context.clone();
        let decided = match choice {
            Choice::Approve { on_top_of } => {
                review.approve(context, &reference, on_top_of).await.map(reviewed)
            }
            Choice::Decline(note) => {
                review.decline(context, &reference, Some(note)).await.map(Decided::ByThisRequest)
            }
            Choice::Resolve { found, confirmed } => {
                review.resolve(context, &reference, found.clone(), *confirmed).await.map(reviewed)
            }
        };
        match decided {
            Err(error) if error.code() == Code::WrongState => {}
            decided => return decided,
        }
    }
    // Someone else decided it first. If they are still sending it, its outcome is worth the wait.
    Ok(Decided::Earlier(tracking.once_settled(&context, read().await?).await))
}
