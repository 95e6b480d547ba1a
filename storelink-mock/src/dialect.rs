//! The assumed bodies, and a second shape of them that exercises the gateway's field mapping.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The shape of the bodies. Routes, parameters and statuses are the same in each.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Dialect {
    /// The bodies that the gateway assumes by default
    #[default]
    Assumed,
    /// Every field renamed or moved
    Reshaped,
}

/// Where each assumed field of a body sits in the reshaped dialect.
pub(crate) type Shape = &'static [(&'static str, &'static str)];

/// A page of the list of stores, without its rows.
pub(crate) const STORES: Shape = &[("stores", "data"), ("next_cursor", "paging/next")];
/// A store, alone or as a row of the list.
pub(crate) const STORE: Shape = &[
    ("store_id", "id"),
    ("name", "label"),
    ("city", "address/town"),
    ("region", "address/area"),
    ("timezone", "tz"),
];
/// The stock of one product at one store.
pub(crate) const INVENTORY: Shape = &[
    ("store_id", "shop"),
    ("sku", "item"),
    ("on_hand", "stock/units"),
    ("as_of", "stock/counted_at"),
];
/// A product's record.
pub(crate) const SKU: Shape = &[
    ("sku", "item"),
    ("name", "title"),
    ("category", "group/name"),
    ("supplier_id", "vendor/id"),
    ("case_pack", "pack/size"),
    ("unit", "pack/measure"),
    ("shelf_life_days", "keeps_days"),
];
/// A supplier's record, with its terms.
pub(crate) const SUPPLIER: Shape = &[
    ("supplier_id", "vendor/id"),
    ("name", "vendor/title"),
    ("lead_time_days", "terms/lead_days"),
    ("min_order_quantity", "terms/min_units"),
];
/// An order, both when it is accepted and when it is asked about.
pub(crate) const ORDER: Shape = &[
    ("order_id", "order/ref"),
    ("status", "order/state"),
    ("store_id", "order/shop"),
    ("sku", "order/item"),
    ("quantity", "order/units"),
    ("created_at", "order/placed_at"),
    ("expected_delivery", "order/eta"),
];

impl Dialect {
    /// Puts an assumed body into this dialect.
    pub(crate) fn render(self, shape: Shape, body: Value) -> Value {
        if self == Self::Assumed {
            return body;
        }
        let mut reshaped = Map::new();
        for (field, place) in shape {
            let Some(value) = body.get(field).cloned() else { continue };
            let (parent, name) = match place.split_once('/') {
                Some((outer, name)) => (
                    reshaped.entry(outer).or_insert_with(|| Map::new().into()).as_object_mut(),
                    name,
                ),
                None => (Some(&mut reshaped), *place),
            };
            if let Some(parent) = parent {
                parent.insert(name.to_owned(), value);
            }
        }
        reshaped.into()
    }

    /// The names of an order request's SKU and quantity.
    pub(crate) fn order_request_fields(self) -> (&'static str, &'static str) {
        match self {
            Self::Assumed => ("sku", "quantity"),
            Self::Reshaped => ("item", "units"),
        }
    }
}
