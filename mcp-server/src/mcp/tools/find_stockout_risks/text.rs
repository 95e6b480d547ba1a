//! The scan's text form: the same figures as the JSON, in a third of the space.

use std::collections::HashSet;

use super::output::{Output, Shelf, TopUp};
use crate::domain::ids::StoreId;

const AT_RISK_COLUMNS: &str = "store_id|sku|on_hand|units_sold_last_24h|on_order|chance_empty_today|expected_empty_at|chance_empty_before_delivery|suggested_quantity|transfer|names|flags";
const TOP_UP_COLUMNS: &str = "store_id|sku|on_hand|on_order|suggested_quantity|names|flags";

/// The counts, and then the lists, so that a client that cuts the text short keeps the counts.
pub fn tables(output: &Output) -> String {
    let mut lines = counts(output);
    lines.push("at_risk (? is unknown; a name is given once):".into());
    lines.push(AT_RISK_COLUMNS.into());
    let mut named = HashSet::new();
    for shelf in &output.at_risk {
        lines.push(at_risk_row(shelf, named.insert(&shelf.store_id)));
    }
    if !output.top_ups.is_empty() {
        lines.push("top_ups (not at risk):".into());
        lines.push(TOP_UP_COLUMNS.into());
        lines.extend(output.top_ups.iter().map(top_up_row));
    }
    lines.join("\n")
}

fn counts(output: &Output) -> Vec<String> {
    let Output { checked, omitted, to_order, to_order_omitted, blocked, .. } = output;
    let areas = output
        .summary
        .iter()
        .map(|group| format!("{} {}/{}", group.name, group.at_risk, group.checked));
    let mut lines = vec![
        format!(
            "checked: {checked}, omitted: {omitted}, to_order: {to_order}, to_order_omitted: \
             {to_order_omitted}, blocked: {blocked}."
        ),
        format!("summary (at risk/checked): {}", Vec::from_iter(areas).join("; ")),
    ];
    if !output.unlisted_flags.is_empty() {
        let flags = output.unlisted_flags.iter().map(|(flag, count)| format!("{flag} {count}"));
        lines.push(format!("unlisted_flags: {}", Vec::from_iter(flags).join(", ")));
    }
    lines.extend(output.not_checked.iter().map(|group| {
        let stores = Vec::from_iter(group.store_ids.iter().map(StoreId::as_str)).join(",");
        format!(
            "not_checked: {}, {} shelves at stores {stores}. {}",
            group.code, group.positions, group.message
        )
    }));
    lines.extend(output.next_cursor.as_ref().map(|cursor| format!("next_cursor: {cursor}")));
    lines
}

fn at_risk_row(shelf: &Shelf, with_store_name: bool) -> String {
    let transfer = shelf
        .transfer
        .as_ref()
        .map(|transfer| format!("{} from {}", transfer.quantity, transfer.from_store_id));
    let store_name = shelf.store_name.as_deref().filter(|_| with_store_name);
    let names = store_name.into_iter().chain(shelf.product_name.as_deref());
    row([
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
        Vec::from_iter(names).join(", "),
        shelf.flags.join(" "),
    ])
}

fn top_up_row(shelf: &TopUp) -> String {
    row([
        shelf.store_id.to_string(),
        shelf.sku.to_string(),
        shelf.on_hand.to_string(),
        cell(shelf.on_order),
        cell(shelf.suggested_quantity),
        shelf.product_name.clone().unwrap_or_default(),
        shelf.flags.join(" "),
    ])
}

/// A bar in a name must not start another column.
fn row<const N: usize>(cells: [String; N]) -> String {
    cells.map(|cell| cell.replace('|', "¦")).join("|")
}

fn cell(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "?".into(), |value| value.to_string())
}
