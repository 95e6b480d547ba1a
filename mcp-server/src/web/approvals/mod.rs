//! The orders that wait for a person: held ones, and those that StoreLink has not confirmed.

mod cards;
mod decide;
mod report;

use std::{collections::HashMap, sync::Arc};

use axum::{
    extract::{self, Query},
    response::Response,
};
use cards::Cards;
pub use decide::{DecisionLocks, approve, decline, resolve};
use jiff::SignedDuration;
use maud::{Markup, html};
use serde::Deserialize;

use super::{
    digest::paused,
    layout::{Tab, order_title, table},
    visit::Visit,
    words::status,
};
use crate::{
    domain::{
        error::Result,
        ids::Reference,
        order::{Order, State, Status},
    },
    service::{Intent, MAX_PLAN_LINES, OrderFilter, Stock, Tracking},
    wording,
};

/// Of each kind on the page. Deciding these brings up the rest.
const MOST_SHOWN: usize = 1000;
/// The page offers to correct a "not placed" for an order sent this lately. The command always can.
const CORRECTABLE_FOR: SignedDuration = SignedDuration::from_hours(14 * 24);

/// A value that is no reference is ignored.
#[derive(Deserialize)]
pub struct PlanQuery {
    /// A plan whose outcomes to list.
    plan: Option<String>,
}

/// Needs only the ledger. The stock now is unknown where StoreLink does not give it in a moment.
pub async fn page(
    extract::State(tracking): extract::State<Arc<Tracking>>,
    extract::State(stock): extract::State<Arc<Stock>>,
    visit: Visit,
    Query(query): Query<PlanQuery>,
) -> Response {
    let plan = query.plan.and_then(|plan| plan.parse().ok());
    visit.show(Tab::Approvals, "Approvals", content(&visit, &tracking, stock, plan).await)
}

async fn content(
    visit: &Visit,
    tracking: &Tracking,
    stock: Arc<Stock>,
    plan: Option<Reference>,
) -> Result<Markup> {
    let viewer = &visit.as_viewer();
    let all = OrderFilter::default;
    let find = |filter| tracking.orders(viewer, filter, None, MOST_SHOWN);
    let with_status = |status| find(OrderFilter { status: Some(status), ..all() });
    let mut held = with_status(Status::PendingApproval).await?;
    let unconfirmed = with_status(Status::Unconfirmed).await?;
    let beside_held = find(OrderFilter { beside_a_held_order: true, ..all() }).await?.orders;
    let lately = Some((visit.local.now - CORRECTABLE_FOR, visit.local.now));
    let failed = OrderFilter { status: Some(Status::Failed), sent_between: lately, ..all() };
    let mut called_not_placed = find(failed).await?.orders;
    called_not_placed.retain(Order::was_called_not_placed);
    held.orders.reverse();
    let pause = tracking.current_pause(viewer).await?;
    let outcomes = match plan {
        Some(_) => {
            tracking
                .orders(
                    viewer,
                    OrderFilter { plan, ..OrderFilter::default() },
                    None,
                    MAX_PLAN_LINES,
                )
                .await?
                .orders
        }
        None => Vec::new(),
    };
    let groups = by_plan(&held.orders);
    // Small groups first, so that a large plan cannot use up the time before a single order is
    // reached.
    let mut by_size = Vec::from_iter(&groups);
    by_size.sort_by_key(|group| group.len());
    let shelves =
        Vec::from_iter(by_size.into_iter().flatten().map(|order| cards::shelf_key(order)));
    let intent = Intent::to("check the stock behind held orders");
    let work = async move |context| Ok(stock.on_hand_if_quick(&context, shelves).await);
    let on_hand_if_quick = visit.perform(visit.as_viewer(), "view_approvals", intent, work);
    let cards = Cards { visit, beside_held, stock_now: on_hand_if_quick.await.unwrap_or_default() };
    Ok(html! {
        @if let Some(pause) = &pause { (paused(visit, pause)) }
        (plan_outcomes(visit, &outcomes))
        @if !unconfirmed.orders.is_empty() {
            section #unconfirmed {
                h2 { "Not confirmed " span.count { (unconfirmed.orders.len()) } }
                @for order in &unconfirmed.orders { (cards.unconfirmed(order)) }
            }
        }
        section #held {
            h2 { "Waiting for approval " @if !groups.is_empty() { span.count { (held.orders.len()) } } }
            @if groups.is_empty() { p.empty.good { "No order waits for approval." } }
            @for group in &groups {
                @match group.as_slice() { [order] => (cards.held(order)), orders => (cards.plan(orders)) }
            }
        }
        @if !called_not_placed.is_empty() {
            details.more {
                summary { "Orders that were said not to be in StoreLink (" (called_not_placed.len()) ")" }
                @for order in &called_not_placed { (cards.called_not_placed(order)) }
            }
        }
        @if held.next.or(unconfirmed.next).is_some() {
            p.notice.plain { "These are the latest " (MOST_SHOWN) ". Older ones appear as you decide these." }
        }
    })
}

/// Keeps the order of each group's first member.
fn by_plan(orders: &[Order]) -> Vec<Vec<&Order>> {
    let mut groups = HashMap::<_, (usize, Vec<_>)>::new();
    for (place, order) in orders.iter().enumerate() {
        let group = groups.entry(order.plan.as_ref().unwrap_or(&order.reference));
        group.or_insert((place, Vec::new())).1.push(order);
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|(place, _)| *place);
    groups.into_iter().map(|(_, orders)| orders).collect()
}

/// Read from the ledger, so it is right however the request that decided them ended. Problems come
/// first.
fn plan_outcomes(visit: &Visit, orders: &[Order]) -> Markup {
    let mut decided = Vec::from_iter(
        orders
            .iter()
            .rev()
            .filter(|order| order.held_because.is_some() && order.state != State::Held),
    );
    decided.sort_by_key(|order| {
        matches!(order.state, State::Open | State::Delivered | State::Declined)
    });
    let row = |order: &&Order| {
        (
            None,
            [
                order_title(order),
                status(order, visit.local.now),
                html! { p { (wording::order::standing(order)) } },
            ],
        )
    };
    html! {
        @if !decided.is_empty() {
            section { h2 { "What became of the plan" } (table(["Order", "Status", "Outcome"], decided.iter().map(row))) }
        }
    }
}
