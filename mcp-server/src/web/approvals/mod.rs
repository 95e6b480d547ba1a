//! The orders that wait for a person: held ones, and those that StoreLink has not confirmed.

mod cards;
mod decide;

use std::{collections::HashMap, sync::Arc};

use axum::{extract::Query, response::Response};
use cards::Cards;
pub use decide::{Turns, approve, decline, resolve};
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
        order::{Order, State},
    },
    service::{Intent, MAX_PLAN_LINES, OrderFilter},
};

/// Of each kind on the page. Deciding these brings up the rest.
const MOST_SHOWN: usize = 1000;

#[derive(Deserialize)]
pub struct Decided {
    /// A plan whose outcomes to list.
    plan: Option<String>,
}

pub async fn page(visit: Visit, Query(decided): Query<Decided>) -> Response {
    let plan = decided.plan.and_then(|plan| plan.parse().ok());
    visit.show(Tab::Approvals, "Approvals", content(&visit, plan).await)
}

async fn content(visit: &Visit, plan: Option<Reference>) -> Result<Markup> {
    let service = &visit.service;
    let viewer = &visit.access.viewer;
    let with_status = |status| {
        service.orders(viewer, OrderFilter::default().with_status(Some(status)), None, MOST_SHOWN)
    };
    let mut held = with_status("pending_approval").await?;
    let unconfirmed = with_status("unconfirmed").await?;
    held.orders.reverse();
    let pause = service.current_pause(viewer).await?;
    let outcomes = match plan {
        Some(_) => {
            service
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
    // Small groups first, so that a large plan cannot use up the time before a single order is reached.
    let mut by_size = Vec::from_iter(&groups);
    by_size.sort_by_key(|group| group.len());
    let shelves =
        Vec::from_iter(by_size.into_iter().flatten().map(|order| cards::shelf_key(order)));
    let context = service.begin(Arc::clone(viewer), "view_approvals");
    let glance = service.perform(
        context,
        Intent::to("check the stock behind held orders"),
        async |service, context| Ok(service.glance_at_stock(&context, shelves).await),
    );
    let cards = Cards { visit, stock_now: glance.await.unwrap_or_default() };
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

/// Read from the ledger, so it is right however the request that decided them ended. Problems come first.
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
                order_title(order.quantity, &order.shelf),
                status(order, visit.clock.now),
                html! { p { (order.standing()) } },
            ],
        )
    };
    html! {
        @if !decided.is_empty() {
            section { h2 { "What became of the plan" } (table(["Order", "Status", "Outcome"], decided.iter().map(row))) }
        }
    }
}
