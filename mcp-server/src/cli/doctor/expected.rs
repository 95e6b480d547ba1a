//! What each body should hold, and what else a field is often called. The names only feed
//! suggestions.

use crate::storelink::Field::{self, *};

/// Whether a missing field is a fault, a note or only a remark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Importance {
    Required,
    /// With what is lost without it.
    Important(&'static str),
    Optional,
}

/// What a field's value must look like, to be read or to be suggested.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueKind {
    /// Text or a number.
    Id,
    Name,
    Number,
    Instant,
    /// An instant or a date.
    Day,
    Zone,
}

/// A field, how much it matters, its kind of value, and words for it, likeliest first.
pub struct Expected(pub Field, pub Importance, pub ValueKind, pub &'static str);

use Importance::*;
use ValueKind::*;

const A_STORE: &str = "storeid store shop branch site location";
const A_SKU: &str = "sku item article product";
const A_NAME: &str = "name title label description";
const A_QUANTITY: &str = "quantity qty units count";

// In each body, a field with telling names comes before one with vague names, and so has first
// pick.

/// A store, alone or as a row of the list.
pub const STORE: &[Expected] = &[
    Expected(StoreId, Required, Id, "storeid id code number no"),
    Expected(
        StoreZone,
        Important("every store is taken to be on the clock of STORELINK_TIMEZONE"),
        Zone,
        "zone tz",
    ),
    Expected(StoreCity, Optional, Name, "city town"),
    Expected(StoreRegion, Optional, Name, "region area district"),
    Expected(StoreName, Required, Name, A_NAME),
];

/// The stock of one product at one store.
pub const INVENTORY: &[Expected] = &[
    Expected(OnHand, Required, Number, "onhand instock quantity qty units stock available level"),
    Expected(CountedAt, Optional, Instant, "asof counted updated time at"),
    Expected(InventorySku, Optional, Id, A_SKU),
    Expected(InventoryStore, Optional, Id, A_STORE),
];

/// One row of a page of sales.
pub const TILL_ROW: &[Expected] = &[
    Expected(SoldQuantity, Required, Number, A_QUANTITY),
    Expected(SoldAt, Required, Instant, "sold time at date ts"),
    Expected(TransactionId, Optional, Id, "transactionid txnid txid receipt"),
];

/// The reply of `/v1/skus/{sku}`.
pub const PRODUCT: &[Expected] = &[
    Expected(
        SkuSupplier,
        Important("the supplier and its lead time are unknown"),
        Id,
        "supplierid vendorid suppliercode vendorcode supplier vendor",
    ),
    Expected(SkuCategory, Optional, Name, "category group department"),
    Expected(CasePack, Optional, Number, "casepack casesize packsize percase"),
    Expected(ShelfLife, Optional, Number, "shelflife keeps expiry"),
    Expected(SkuUnit, Optional, Name, "unit uom measure"),
    Expected(SkuName, Required, Name, A_NAME),
    Expected(SkuSku, Optional, Id, A_SKU),
];

/// The reply of `/v1/suppliers/{id}`.
pub const SUPPLIER: &[Expected] = &[
    Expected(
        LeadTime,
        Important("the forecast cannot know when a delivery would come"),
        Number,
        "leadtimedays leaddays days",
    ),
    Expected(MinOrder, Optional, Number, "minorder minunits minqty moq"),
    Expected(SupplierName, Required, Name, A_NAME),
];

/// The reply about an order that already exists.
pub const ORDER: &[Expected] = &[
    Expected(OrderId, Required, Id, "orderid ordernumber orderno reference ref id number"),
    Expected(
        OrderStatus,
        Important("every order stays submitted, even once it is delivered"),
        Name,
        "status state",
    ),
    Expected(ExpectedDelivery, Optional, Day, "expected eta due"),
    Expected(OrderQuantity, Optional, Number, A_QUANTITY),
    Expected(OrderSku, Optional, Id, A_SKU),
    Expected(OrderStore, Optional, Id, A_STORE),
];

/// Words for a field that leads to, or tells of, a next page.
pub const NEXT_PAGE: &str = "nextcursor next cursor continuation pagetoken more";
