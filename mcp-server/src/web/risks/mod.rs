//! The scan, as a ranked table.

mod chart;
mod shelf;

use std::sync::Arc;

use axum::{
    extract::Query,
    http::{HeaderValue, header},
    response::Response,
};
use jiff::Timestamp;
use maud::{Markup, html};
use serde::Deserialize;
pub use shelf::page as shelf;

use super::{
    fields::{self, assortment, product_field, store_field, typed},
    layout::{Tab, Tone, badge, empty, known, link, notice, table},
    visit::Visit,
    words::{Clock, capital, percent, shelves},
};
use crate::{
    assortment::fold,
    domain::{
        catalog::store_label,
        error::{Error, Result},
        forecast::Forecast,
        text::counted,
        units::Units,
    },
    service::{Gap, Intent, Risky, Scan, ScanRequest},
};

const MOST_ROWS: usize = 100;
/// A loose word must not set off thousands of requests to StoreLink.
const MOST_MATCHES: usize = 25;
const MOST_STORES_NAMED: usize = 10;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Question {
    /// `None` until the form is sent, so that opening the page costs no scan.
    product: Option<String>,
    category: String,
    store: String,
    cursor: String,
}

pub async fn page(visit: Visit, Query(question): Query<Question>) -> Response {
    let categories = assortment(&visit).map(|list| list.categories()).unwrap_or_default();
    let top = html! {
        h1 { "Shelves at risk" }
        form.filters action="/risks" {
            (product_field(&visit, question.product.as_deref().unwrap_or_default()))
            @if !categories.is_empty() {
                label {
                    "Category"
                    select name="category" {
                        option value="" { "Any" }
                        @for name in categories { option value=(name) selected[fold(name) == fold(&question.category)] { (name) } }
                    }
                }
            }
            (store_field(&visit, &visit.access.viewer, &question.store).await)
            button.primary { "Check the shelves" }
        }
    };
    if question.product.is_none() && question.category.is_empty() {
        let hint = match has_watched(&visit) {
            true => {
                "Choose a product or a category, or leave both blank for the products that you watch."
            }
            false => {
                "Choose what to check, and the shelves that will be empty soonest are listed here."
            }
        };
        return visit.show_under(Tab::Risks, "Risks", top, Ok(empty(hint)));
    }
    let content = scan(&visit, &question).await.map(|scan| findings(&visit, &question, &scan));
    let mut response = visit.show_under(Tab::Risks, "Risks", top, content);
    // Going back from a chart may then show the same list, without another scan.
    response
        .headers_mut()
        .insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    response
}

fn has_watched(visit: &Visit) -> bool {
    assortment(visit).is_some_and(|list| list.watched().next().is_some())
}

fn request(visit: &Visit, question: &Question) -> Result<ScanRequest> {
    let products = fields::products(visit, question.product.as_deref().unwrap_or_default())?;
    let mut skus = Vec::from_iter(products.into_iter().map(|(sku, _)| sku));
    let mut category = typed(&question.category);
    if let Some(category) = category.take_if(|_| !skus.is_empty()) {
        let category_of = |sku: &_| assortment(visit)?.get(sku)?.category.as_deref().map(fold);
        skus.retain(|sku| category_of(sku) == Some(fold(&category)));
        if skus.is_empty() {
            return Err(Error::invalid(format!(
                "That product is not in {category}. Set the category to Any."
            )));
        }
    }
    if skus.len() > MOST_MATCHES {
        return Err(Error::invalid(format!(
            "{} products match. Add a word, or check a whole category.",
            skus.len()
        )));
    }
    if skus.is_empty() && category.is_none() && !has_watched(visit) {
        return Err(Error::invalid("Choose what to check first."));
    }
    let stores = Vec::from_iter(fields::store(&question.store)?);
    let cursor = Some(question.cursor.clone());
    Ok(ScanRequest {
        skus,
        category,
        stores,
        region: None,
        limit: MOST_ROWS,
        cursor: cursor.filter(|cursor| !cursor.is_empty()),
    })
}

async fn scan(visit: &Visit, question: &Question) -> Result<Scan> {
    let request = request(visit, question)?;
    let context = visit.service.begin(Arc::clone(&visit.access.viewer), "find_stockout_risks");
    let _stops_if_the_browser_leaves = context.cancel.clone().drop_guard();
    let scan = visit.service.perform(
        context,
        Intent::to("look for empty shelves"),
        async |service, context| {
            let scan = service.scan(&context, request).await?;
            service.record(&context, scan.audit_entry.clone()).await;
            Ok(scan)
        },
    );
    scan.await
}

fn findings(visit: &Visit, question: &Question, scan: &Scan) -> Markup {
    let found = scan.at_risk.len() + scan.omitted;
    let one_product =
        scan.at_risk.windows(2).all(|pair| matches!(pair, [a, b] if a.shelf.sku == b.shelf.sku));
    let columns =
        ["Shelf", "Empty", "Chance today", "Stock", "Sold in 24 h", "On order", "Suggested"];
    html! {
        @if scan.checked > 0 {
            h2 { (found) " of " (shelves(scan.checked)) " checked " (if found == 1 { "is" } else { "are" }) " at risk" }
        } @else { h2 { "No shelf could be checked" } }
        @for warning in &scan.warnings { (notice(Tone::Warn, warning)) }
        @if let Some(cursor) = &scan.next_cursor {
            @let (product, Question { category, store, .. }) = (question.product.as_deref().unwrap_or_default(), question);
            // A blank, because a missing product means that nothing was asked.
            @let product = if product.is_empty() { " " } else { product };
            p.notice.warn {
                "Time ran out with " (shelves(scan.remaining)) " to go. "
                a href=(link("/risks", &[("product", product), ("category", category), ("store", store), ("cursor", cursor)])) { "Check those next" } "."
            }
        }
        @if !scan.at_risk.is_empty() {
            (table(columns, scan.at_risk.iter().map(|line| (None, row(&visit.clock, line, one_product)))))
        }
        @if scan.omitted > 0 { p.quiet { "These are the " (scan.at_risk.len()) " most urgent. Choose a store to see further." } }
        @if scan.at_risk.iter().any(|line| line.transfer.is_some()) {
            p.quiet { "A transfer is only advice: StoreLink cannot book one, so arrange it with the two stores." }
        }
        @if !scan.not_checked.is_empty() {
            section {
                h2 { "Not checked, so not known to be safe" }
                ul.list { @for gap in &scan.not_checked { (unchecked(gap)) } }
            }
        }
    }
}

fn row(clock: &Clock, line: &Risky, one_product: bool) -> [Markup; 7] {
    let Risky { shelf, figures, forecast, .. } = line;
    let chart = link(
        "/risks/shelf",
        &[("store", shelf.store_id.as_str()), ("product", shelf.sku.as_str())],
    );
    let (first, second) = if one_product {
        (shelf.store(), shelf.product())
    } else {
        (shelf.product(), shelf.store())
    };
    let title = html! {
        a href=(chart) { strong { (first) } " " small { (second) } }
        @if let Some(transfer) = &line.transfer {
            small.transfer {
                b { "Transfer " (transfer.units) } " from "
                (store_label(&transfer.from, line.transfer_from_name.as_deref()))
            }
        }
    };
    [
        title,
        runs_out(clock, figures.on_hand, forecast),
        html! {
            (known(forecast.chance_empty_today.map(percent)))
            @if let Some(later) = forecast.chance_empty_before_delivery.filter(|later| Some(*later) > forecast.chance_empty_today) {
                " " small { (percent(later)) " by delivery" }
            }
        },
        html! { (figures.on_hand) @if figures.on_hand < Units::ZERO { " " small { "needs a count" } } },
        html! { (figures.sold_last_24h) },
        known(line.on_order),
        known(line.suggested_quantity),
    ]
}

fn runs_out(clock: &Clock, on_hand: Units, forecast: &Forecast) -> Markup {
    match forecast.expected_empty_at.as_ref().and_then(|at| at.parse::<Timestamp>().ok()) {
        _ if on_hand <= Units::ZERO => badge(Tone::Bad, "Already"),
        Some(at) if clock.date(at) == clock.date(clock.now) => {
            badge(Tone::Warn, &capital(&clock.when(at)))
        }
        Some(at) if clock.date(at).yesterday().ok() == Some(clock.date(clock.now)) => {
            html! { (capital(&clock.when(at))) }
        }
        // Further off, the hour would claim more than the forecast knows.
        Some(at) => html! { "About " (clock.day(at)) },
        None => known(forecast.chance_empty_today.map(|_| "Not for weeks")),
    }
}

fn unchecked(Gap { error, stores, positions }: &Gap) -> Markup {
    let named =
        Vec::from_iter(stores.iter().take(MOST_STORES_NAMED).map(|id| id.as_str())).join(", ");
    html! {
        li {
            p { strong { (shelves(*positions)) " at " (counted(stores.len(), "store")) } " (" (named) @if stores.len() > MOST_STORES_NAMED { ", …" } ")" }
            small { @if *positions > 1 { "For example: " } (error.for_buyer()) }
        }
    }
}
