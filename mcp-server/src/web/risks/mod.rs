//! The scan, as a ranked table.

mod chart;
mod findings;
mod shelf;

use std::sync::Arc;

use axum::{
    extract::Query,
    http::{HeaderValue, header},
    response::Response,
};
use maud::html;
use serde::Deserialize;
pub use shelf::page as shelf;

use super::{
    fields::{self, assortment, product_field, store_field, typed},
    layout::{Tab, empty, link},
    visit::Visit,
};
use crate::{
    assortment::fold,
    domain::error::{Error, Result},
    service::{Intent, Scan, ScanRequest, Selection},
};

const MOST_ROWS: usize = 100;
/// A loose word must not set off thousands of requests to StoreLink.
const MOST_MATCHES: usize = 25;

/// The form's fields.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ScanQuery {
    /// `None` until the form is sent, so that opening the page costs no scan.
    product: Option<String>,
    category: String,
    store: String,
    cursor: String,
}

pub async fn page(visit: Visit, Query(query): Query<ScanQuery>) -> Response {
    let categories = assortment(&visit).map(|list| list.categories()).unwrap_or_default();
    let top = html! {
        h1 { "Shelves at risk" }
        form.filters action="/risks" {
            (product_field(&visit, query.product.as_deref().unwrap_or_default()))
            @if !categories.is_empty() {
                label {
                    "Category"
                    select name="category" {
                        option value="" { "Any" }
                        @for name in categories { option value=(name) selected[fold(name) == fold(&query.category)] { (name) } }
                    }
                }
            }
            (store_field(&visit, &visit.access.viewer, &query.store).await)
            button.primary { "Check the shelves" }
        }
    };
    if query.product.is_none() && query.category.is_empty() {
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
    let content = scan(&visit, &query).await.map(|scan| {
        let next = scan.coverage.next_cursor.as_deref().map(|cursor| address_from(&query, cursor));
        findings::show(&visit.clock, &scan, next)
    });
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

fn request(visit: &Visit, query: &ScanQuery) -> Result<ScanRequest> {
    let products = fields::products(visit, query.product.as_deref().unwrap_or_default())?;
    let mut skus = Vec::from_iter(products.into_iter().map(|(sku, _)| sku));
    let mut category = typed(&query.category);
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
    let stores = Vec::from_iter(fields::store(&query.store)?);
    let cursor = Some(query.cursor.clone());
    Ok(ScanRequest {
        selection: Selection { skus, category, stores, region: None },
        limit: MOST_ROWS,
        list_all: false,
        cursor: cursor.filter(|cursor| !cursor.is_empty()),
    })
}

async fn scan(visit: &Visit, query: &ScanQuery) -> Result<Scan> {
    let request = request(visit, query)?;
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

/// The same scan, from `cursor` on.
fn address_from(query: &ScanQuery, cursor: &str) -> String {
    // A blank, because a missing product means that nothing was asked.
    let product = query.product.as_deref().filter(|product| !product.is_empty()).unwrap_or(" ");
    let ScanQuery { category, store, .. } = query;
    link(
        "/risks",
        &[("product", product), ("category", category), ("store", store), ("cursor", cursor)],
    )
}
