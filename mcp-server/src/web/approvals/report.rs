//! What the buyer is told after a decision.

use axum::response::Response;
use maud::html;

use super::cards::naming;
use crate::{
    domain::{
        error::Result,
        order::{Doubt, Order, State},
        text::counted,
    },
    web::{
        layout::{Tab, Tone, order_title},
        visit::{Notice, Visit},
    },
    wording,
};

/// An order as it stands after a decision was asked for.
pub enum Decided {
    ByThisRequest(Order),
    Earlier(Order),
    /// Nothing was done yet.
    AskAgain(Order, Doubt),
}

impl Decided {
    /// Whoever decided it, and also if nobody has yet.
    pub fn order(&self) -> &Order {
        let (Self::ByThisRequest(order) | Self::Earlier(order) | Self::AskAgain(order, _)) = self;
        order
    }
}

/// `order_id` is the number that the buyer typed, if any.
pub fn one(visit: Visit, result: &Result<Decided>, order_id: &str) -> Response {
    let (order, tone, again) = match result {
        Err(error) => return visit.go_to("/approvals", error.clone().into()),
        Ok(Decided::AskAgain(order, doubt)) => return ask_again(&visit, order, doubt, order_id),
        Ok(decided) if is_bad_news(decided.order()) => (decided.order(), Tone::Warn, ""),
        Ok(Decided::ByThisRequest(order)) => (order, Tone::Good, ""),
        Ok(Decided::Earlier(order)) => {
            (order, Tone::Plain, " This was already decided, so nothing was done twice.")
        }
    };
    let summary = wording::order::summary(order);
    let text = format!("{summary}: {}{again}", wording::order::standing(order));
    visit.go_to("/approvals", Notice(tone, text))
}

/// Green only if every order was placed in full, or declined.
pub fn many(results: &[Result<Decided>]) -> Notice {
    let orders = || results.iter().flatten().map(Decided::order);
    let count = |states: &[State]| orders().filter(|order| states.contains(&order.state)).count();
    let errors = Vec::from_iter(results.iter().filter_map(|result| result.as_ref().err()));
    let placed = count(&[State::Open, State::Delivered]);
    let declined = count(&[State::Declined]);
    let parts = [
        (placed, "placed"),
        (declined, "declined"),
        (count(&[State::Sending, State::Unconfirmed]), "not confirmed"),
        (
            count(&[State::Held]),
            "to be approved one by one, because their shelves have other orders",
        ),
        (count(&[State::Expired]), "expired"),
        (count(&[State::Failed]), "not placed"),
        (count(&[State::Cancelled]), "cancelled by StoreLink"),
        (errors.len(), "could not be done"),
    ];
    let parts =
        parts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
    let cause = errors.first().map(|error| error.for_buyer()).unwrap_or_default();
    let all = counted(results.len(), "order");
    let text = format!("Of {all}: {}. {cause}", Vec::from_iter(parts).join(", "));
    let went_well = placed + declined == results.len() && !orders().any(is_bad_news);
    Notice(if went_well { Tone::Good } else { Tone::Warn }, text)
}

fn is_bad_news(order: &Order) -> bool {
    order.state.is_unconfirmed() || order.is_reduced()
}

/// The form is the first one again, with what the buyer has now been told.
fn ask_again(visit: &Visit, order: &Order, doubt: &Doubt, order_id: &str) -> Response {
    let hidden = |name: &str, value: &str| html! { input type="hidden" name=(name) value=(value); };
    let resolved = |found| html! { (hidden("found", found)) (hidden("confirmed", "yes")) };
    let (action, fields, yes) = match doubt {
        Doubt::OtherOrders { others, .. } => {
            let references = Vec::from_iter(others.iter().map(|other| other.reference.as_str()));
            let fields = hidden("on_top_of", &references.join(" "));
            ("/approvals/approve", fields, format!("Yes, send {} on top", order.quantity))
        }
        Doubt::DeliveryRecorded(_) => {
            ("/approvals/resolve", resolved("not_placed"), "Yes, it is not there".into())
        }
        Doubt::OtherQuantity(_) => {
            let fields = html! { (resolved("placed")) (hidden("order_id", order_id)) };
            ("/approvals/resolve", fields, "Yes, it is this order".into())
        }
    };
    let content = html! {
        article.card {
            header { h2 { (order_title(order)) } }
            p.notice.warn { (wording::order::doubt(order, doubt)) " Nothing has been changed yet." }
            div.actions {
                a.button.primary href={ "/approvals#" (order.reference) } { "No, go back" }
                (visit.form(action, html! {
                    (naming(&[order])) (fields)
                    // The second tap of a double tap may land on the button, but not on both.
                    label.check { input type="checkbox" required; " I have read this" }
                    button { (yes) }
                }))
            }
        }
    };
    visit.show(Tab::Approvals, "Are you sure?", Ok(content))
}
