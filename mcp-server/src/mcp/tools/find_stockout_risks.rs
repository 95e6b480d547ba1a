use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    domain::{
        caller::Scope,
        error::Result,
        ids::{Sku, StoreId},
        units::Units,
    },
    mcp::tool::{About, Answer, Effect, Tool, Toolset},
    service::{RequestContext, Risky, Scan, ScanRequest, Service},
};

pub struct FindRisks;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Products to check. With no skus and no category, the buyers' watched products.
    #[serde(default)]
    #[schemars(length(max = 20_000))]
    skus: Vec<Sku>,
    /// Check every product in this category, such as "Dairy".
    #[schemars(length(max = 200))]
    category: Option<String>,
    /// Stores to check. Default: all.
    #[serde(default)]
    #[schemars(length(max = 1000))]
    store_ids: Vec<StoreId>,
    /// Only stores in this region.
    #[schemars(length(max = 200))]
    region: Option<String>,
    /// How many shelves to return. Default 25.
    #[schemars(range(min = 1, max = 200))]
    limit: Option<u32>,
    /// next_cursor from a scan that ran out of time, with the same other arguments.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// Soonest empty first.
    at_risk: Vec<Shelf>,
    /// Shelves (a product at a store) checked in this call.
    checked: usize,
    /// Shelves at risk that the limit left out.
    omitted: usize,
    /// Shelves whose state is unknown, by cause.
    not_checked: Vec<Unchecked>,
    /// By region, or by store if there are few.
    summary: Vec<Group>,
    /// Present if time ran out. It goes on to the shelves not yet reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Shelf {
    /// The store.
    store_id: StoreId,
    /// Its name.
    store_name: Option<String>,
    /// The product.
    sku: Sku,
    /// Its name, on the product's first line.
    #[serde(skip_serializing_if = "Option::is_none")]
    product_name: Option<String>,
    /// Stock on StoreLink's books.
    on_hand: Units,
    /// Net of returns and voids.
    units_sold_last_24h: Units,
    /// Still to arrive; null if unknown.
    on_order: Option<Units>,
    /// From 0 to 1; null if unknown.
    chance_empty_today: Option<f64>,
    /// On the store's clock; null if unknown or far off.
    expected_empty_at: Option<String>,
    /// From 0 to 1; null if unknown.
    chance_empty_before_delivery: Option<f64>,
    /// The quantity for a plan's line. 0: order nothing. Null: unknown.
    suggested_quantity: Option<u32>,
    /// Advice only: a store in the same city that can spare units until a delivery comes.
    #[serde(skip_serializing_if = "Option::is_none")]
    transfer: Option<Transfer>,
}

#[derive(Serialize, JsonSchema)]
struct Transfer {
    /// The store that can spare them.
    from_store_id: StoreId,
    /// Units.
    quantity: u32,
}

#[derive(Serialize, JsonSchema)]
struct Unchecked {
    /// The error code.
    code: &'static str,
    /// What happened, at the first of these stores to fail.
    message: String,
    /// Every store affected.
    store_ids: Vec<StoreId>,
    /// How many shelves.
    positions: usize,
}

#[derive(Serialize, JsonSchema)]
struct Group {
    /// The region or store.
    name: String,
    /// Shelves checked there.
    checked: usize,
    /// Of those, how many are at risk.
    at_risk: usize,
}

impl Tool for FindRisks {
    const ABOUT: About = About {
        name: "find_stockout_risks",
        title: "Find shelves about to be empty",
        description: "Scan products or a category across stores, and rank the shelves that will be empty soonest, \
                      each with a suggested quantity. Use it for \"what is running out?\" instead of checking stores \
                      one by one. Its lines feed submit_replenishment_plan. Shelves in not_checked are unknown, not safe.",
        intent: "look for empty shelves",
        toolset: Toolset::Stock,
        scopes: &[Scope::StockRead],
        effect: Effect::Reads,
    };
    type Input = Input;
    type Output = Output;

    async fn run(
        service: &Service,
        context: &RequestContext,
        input: Input,
    ) -> Result<Answer<Output>> {
        let Input { skus, category, store_ids: stores, region, limit, cursor } = input;
        let limit = limit.unwrap_or(25) as usize;
        let scan = service
            .scan(context, ScanRequest { skus, category, stores, region, limit, cursor })
            .await?;
        let next_actions = next_actions(&scan);
        let negative = negative_stock(&scan.at_risk);
        let held = held(&scan.at_risk);
        let mut named = std::collections::HashSet::new();
        let output = Output {
            at_risk: scan
                .at_risk
                .into_iter()
                .map(|line| shelf(named.insert(line.shelf.sku.clone()), line))
                .collect(),
            checked: scan.checked,
            omitted: scan.omitted,
            not_checked: Vec::from_iter(scan.not_checked.into_iter().map(|gap| Unchecked {
                code: gap.error.code().as_str(),
                message: gap.error.to_string(),
                store_ids: gap.stores.into_iter().collect(),
                positions: gap.positions,
            })),
            summary: Vec::from_iter(scan.summary.into_iter().map(|group| Group {
                name: group.name,
                checked: group.checked,
                at_risk: group.at_risk,
            })),
            next_cursor: scan.next_cursor,
        };
        let text = Some(table(&output));
        Ok(Answer { text, ..Answer::new(output, scan.audit_entry) }
            .warn(scan.warnings)
            .warn(negative)
            .warn(held)
            .next(next_actions))
    }
}

fn shelf(with_product_name: bool, line: Risky) -> Shelf {
    Shelf {
        store_id: line.shelf.store_id,
        store_name: line.shelf.store_name,
        sku: line.shelf.sku,
        product_name: line.shelf.product_name.filter(|_| with_product_name),
        on_hand: line.figures.on_hand,
        units_sold_last_24h: line.figures.sold_last_24h,
        on_order: line.on_order,
        chance_empty_today: line.forecast.chance_empty_today,
        expected_empty_at: line.forecast.expected_empty_at,
        chance_empty_before_delivery: line.forecast.chance_empty_before_delivery,
        suggested_quantity: line.suggested_quantity,
        transfer: line
            .transfer
            .map(|transfer| Transfer { from_store_id: transfer.from, quantity: transfer.units }),
    }
}

fn negative_stock(lines: &[Risky]) -> Option<String> {
    let any = lines.iter().any(|line| line.figures.on_hand < Units::ZERO);
    any.then(|| {
        "Where on_hand is negative the books are wrong: it was planned as 0. Ask the store for a count."
            .into()
    })
}

fn held(lines: &[Risky]) -> Option<String> {
    let name = |line: &Risky| {
        format!("{} × {} at store {}", line.held, line.shelf.sku, line.shelf.store_id)
    };
    let held =
        Vec::from_iter(lines.iter().filter(|line| line.held > Units::ZERO).map(name)).join("; ");
    (!held.is_empty()).then(|| {
        format!("These wait for a buyer's approval and are not in on_order. Do not order them again: {held}.")
    })
}

fn next_actions(scan: &Scan) -> Vec<String> {
    let any = |test: fn(&Risky) -> bool| scan.at_risk.iter().any(test);
    [
        (scan.remaining > 0).then(|| {
            format!(
                "{} shelves are left: call again with cursor set to next_cursor.",
                scan.remaining
            )
        }),
        any(|line| line.suggested_quantity > Some(0)).then(|| {
            "Preview the lines with a suggested_quantity above 0 in submit_replenishment_plan."
                .into()
        }),
        any(|line| line.transfer.is_some())
            .then(|| "A transfer is advice for the buyer: StoreLink has no transfer route.".into()),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The same figures as the JSON, in a third of the space.
fn table(output: &Output) -> String {
    fn cell(value: Option<impl ToString>) -> String {
        value.map_or_else(|| "?".into(), |value| value.to_string())
    }
    let mut lines = vec![
        format!(
            "checked: {}, omitted: {}. at_risk (? is unknown):",
            output.checked, output.omitted
        ),
        "store_id|sku|on_hand|units_sold_last_24h|on_order|chance_empty_today|expected_empty_at|\
         chance_empty_before_delivery|suggested_quantity|transfer|names"
            .into(),
    ];
    lines.extend(output.at_risk.iter().map(|shelf| {
        let transfer = shelf
            .transfer
            .as_ref()
            .map(|transfer| format!("{} from {}", transfer.quantity, transfer.from_store_id));
        let names = Vec::from_iter(
            [&shelf.store_name, &shelf.product_name].into_iter().flatten().map(String::as_str),
        );
        [
            shelf.store_id.to_string(),
            shelf.sku.to_string(),
            shelf.on_hand.to_string(),
            shelf.units_sold_last_24h.to_string(),
            cell(shelf.on_order),
            cell(shelf.chance_empty_today),
            cell(shelf.expected_empty_at.as_deref().and_then(|at| at.get(5..16))),
            cell(shelf.chance_empty_before_delivery),
            cell(shelf.suggested_quantity),
            transfer.unwrap_or_default(),
            names.join(", "),
        ]
        .join("|")
    }));
    let groups = output
        .summary
        .iter()
        .map(|group| format!("{} {}/{}", group.name, group.at_risk, group.checked));
    lines.push(format!("summary (at risk/checked): {}", groups.collect::<Vec<_>>().join("; ")));
    lines.extend(output.not_checked.iter().map(|gap| {
        let stores = Vec::from_iter(gap.store_ids.iter().map(StoreId::as_str)).join(",");
        format!(
            "not_checked: {}, {} shelves at stores {stores}. {}",
            gap.code, gap.positions, gap.message
        )
    }));
    lines.extend(output.next_cursor.as_ref().map(|cursor| format!("next_cursor: {cursor}")));
    lines.join("\n")
}
