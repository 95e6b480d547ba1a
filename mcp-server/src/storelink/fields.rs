//! Where each assumed field is in StoreLink's bodies: the config file's `[storelink.fields]` table.

use std::collections::BTreeMap;

use serde::Deserialize;
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::json::Pointer;

/// A value that the gateway reads from StoreLink's bodies, or writes into an order.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr, VariantArray,
)]
pub enum Field {
    #[strum(serialize = "stores.stores")]
    Stores,
    #[strum(serialize = "stores.next_cursor")]
    StoresCursor,
    #[strum(serialize = "store.store_id")]
    StoreId,
    #[strum(serialize = "store.name")]
    StoreName,
    #[strum(serialize = "store.city")]
    StoreCity,
    #[strum(serialize = "store.region")]
    StoreRegion,
    #[strum(serialize = "store.timezone")]
    StoreZone,
    #[strum(serialize = "inventory.store_id")]
    InventoryStore,
    #[strum(serialize = "inventory.sku")]
    InventorySku,
    #[strum(serialize = "inventory.on_hand")]
    OnHand,
    #[strum(serialize = "inventory.as_of")]
    CountedAt,
    #[strum(serialize = "pos.transactions")]
    Transactions,
    #[strum(serialize = "pos.next_cursor")]
    PosCursor,
    #[strum(serialize = "pos.transaction_id")]
    TransactionId,
    #[strum(serialize = "pos.timestamp")]
    SoldAt,
    #[strum(serialize = "pos.quantity")]
    SoldQuantity,
    #[strum(serialize = "order_request.sku")]
    RequestSku,
    #[strum(serialize = "order_request.quantity")]
    RequestQuantity,
    #[strum(serialize = "order.order_id")]
    OrderId,
    #[strum(serialize = "order.status")]
    OrderStatus,
    #[strum(serialize = "order.store_id")]
    OrderStore,
    #[strum(serialize = "order.sku")]
    OrderSku,
    #[strum(serialize = "order.quantity")]
    OrderQuantity,
    #[strum(serialize = "order.created_at")]
    OrderCreatedAt,
    #[strum(serialize = "order.expected_delivery")]
    ExpectedDelivery,
    #[strum(serialize = "sku.sku")]
    SkuSku,
    #[strum(serialize = "sku.name")]
    SkuName,
    #[strum(serialize = "sku.category")]
    SkuCategory,
    #[strum(serialize = "sku.supplier_id")]
    SkuSupplier,
    #[strum(serialize = "sku.case_pack")]
    CasePack,
    #[strum(serialize = "sku.shelf_life_days")]
    ShelfLife,
    #[strum(serialize = "sku.unit")]
    SkuUnit,
    #[strum(serialize = "supplier.supplier_id")]
    SupplierId,
    #[strum(serialize = "supplier.name")]
    SupplierName,
    #[strum(serialize = "supplier.lead_time_days")]
    LeadTime,
    #[strum(serialize = "supplier.min_order_quantity")]
    MinOrder,
}

impl Field {
    /// `body.field`, as the config file spells it.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Which of StoreLink's bodies it is in, such as `inventory`.
    pub fn body(self) -> &'static str {
        self.name().split_once('.').map_or("", |(body, _)| body)
    }

    /// Unless it is mapped, the field is at the top of its body under this key.
    pub fn default_key(self) -> &'static str {
        self.name().split_once('.').map_or("", |(_, key)| key)
    }
}

/// A pointer for every [`Field`], in the order of its variants, which index the list.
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
    /// As the config file maps it, else the default.
    pub fn pointer(&self, field: Field) -> &Pointer {
        self.0.get(field as usize).unwrap_or(Pointer::WHOLE)
    }

    fn set(&mut self, name: &str, place: &str) -> Result<(), String> {
        let known =
            || Field::VARIANTS.iter().map(|field| field.name()).collect::<Vec<_>>().join(", ");
        let field: Field = name
            .parse()
            .map_err(|_| format!("unknown field `{name}`; the fields are {}", known()))?;
        let pointer = match field {
            Field::RequestSku | Field::RequestQuantity
                if place.is_empty() || place.starts_with('/') =>
            {
                return Err(format!("`{name}` takes a plain name, such as \"units\""));
            }
            Field::RequestSku | Field::RequestQuantity => Pointer::key(place),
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
        Self(Field::VARIANTS.iter().map(|field| Pointer::key(field.default_key())).collect())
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
