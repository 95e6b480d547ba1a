//! Where each assumed field is in StoreLink's bodies: the config file's `[storelink.fields]` table.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::json::Pointer;

macro_rules! fields {
    ($($field:ident = $name:literal,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Field { $($field),+ }

        impl Field {
            pub const ALL: &[Self] = &[$(Self::$field),+];

            /// `body.field`. By default the field is at the top of its body, under that name.
            pub fn name(self) -> &'static str {
                match self { $(Self::$field => $name),+ }
            }
        }
    };
}

fields! {
    Stores = "stores.stores",
    StoresCursor = "stores.next_cursor",
    StoreId = "store.store_id",
    StoreName = "store.name",
    StoreCity = "store.city",
    StoreRegion = "store.region",
    StoreZone = "store.timezone",
    InventoryStore = "inventory.store_id",
    InventorySku = "inventory.sku",
    OnHand = "inventory.on_hand",
    CountedAt = "inventory.as_of",
    Transactions = "pos.transactions",
    PosCursor = "pos.next_cursor",
    TransactionId = "pos.transaction_id",
    SoldAt = "pos.timestamp",
    SoldQuantity = "pos.quantity",
    RequestSku = "order_request.sku",
    RequestQuantity = "order_request.quantity",
    OrderId = "order.order_id",
    OrderStatus = "order.status",
    OrderStore = "order.store_id",
    OrderSku = "order.sku",
    OrderQuantity = "order.quantity",
    OrderCreatedAt = "order.created_at",
    ExpectedDelivery = "order.expected_delivery",
    SkuSku = "sku.sku",
    SkuName = "sku.name",
    SkuCategory = "sku.category",
    SkuSupplier = "sku.supplier_id",
    CasePack = "sku.case_pack",
    ShelfLife = "sku.shelf_life_days",
    SkuUnit = "sku.unit",
    SupplierId = "supplier.supplier_id",
    SupplierName = "supplier.name",
    LeadTime = "supplier.lead_time_days",
    MinOrder = "supplier.min_order_quantity",
}

impl Field {
    pub fn body(self) -> &'static str {
        self.name().split_once('.').map_or("", |(body, _)| body)
    }

    pub fn default_key(self) -> &'static str {
        self.name().split_once('.').map_or("", |(_, key)| key)
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "BTreeMap<String, Entry>")]
pub struct Fields(Vec<Pointer>);

/// TOML reads `inventory.on_hand = …` without quotes as a nested table.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a JSON pointer in quotes")]
enum Entry {
    Place(String),
    Body(BTreeMap<String, String>),
}

impl Fields {
    pub fn pointer(&self, field: Field) -> &Pointer {
        self.0.get(field as usize).unwrap_or(Pointer::WHOLE)
    }

    fn set(&mut self, name: &str, place: &str) -> Result<(), String> {
        let known = || Field::ALL.iter().map(|field| field.name()).collect::<Vec<_>>().join(", ");
        let field = Field::ALL.iter().find(|field| field.name() == name);
        let field =
            *field.ok_or_else(|| format!("unknown field `{name}`; the fields are {}", known()))?;
        let pointer = match field.body() {
            "order_request" if place.is_empty() || place.starts_with('/') => {
                return Err(format!("`{name}` takes a plain name, such as \"units\""));
            }
            "order_request" => Pointer::key(place),
            _ => place
                .parse()
                .map_err(|()| format!("`{name}` takes a JSON pointer, such as \"/{place}\""))?,
        };
        if let Some(slot) = self.0.get_mut(field as usize) {
            *slot = pointer;
        }
        Ok(())
    }
}

impl Default for Fields {
    fn default() -> Self {
        Self(Field::ALL.iter().map(|field| Pointer::key(field.default_key())).collect())
    }
}

impl TryFrom<BTreeMap<String, Entry>> for Fields {
    type Error = String;

    fn try_from(table: BTreeMap<String, Entry>) -> Result<Self, String> {
        let mut fields = Self::default();
        for (name, entry) in table {
            match entry {
                Entry::Place(place) => fields.set(&name, &place)?,
                Entry::Body(places) => {
                    places
                        .iter()
                        .try_for_each(|(key, place)| fields.set(&format!("{name}.{key}"), place))?;
                }
            }
        }
        if fields.pointer(Field::RequestSku) == fields.pointer(Field::RequestQuantity) {
            return Err("the order request's two fields need different names".into());
        }
        Ok(fields)
    }
}
