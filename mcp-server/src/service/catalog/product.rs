//! A product, as StoreLink and the assortment describe it together.

use std::sync::Arc;

use crate::{
    assortment,
    domain::{
        catalog::{Item, Shelf, Store, Supplier, TermsWarning},
        error::Error,
        forecast::Terms,
        ids::Sku,
    },
};

/// All that could be found out about a product.
#[derive(Debug, Clone)]
pub struct Product {
    pub name: Option<String>,
    pub category: Option<String>,
    pub item: Option<Arc<Item>>,
    pub supplier: Option<Arc<Supplier>>,
    /// StoreLink's, with the assortment's overrides.
    pub terms: Terms,
    /// Why `item` or `supplier` is missing.
    pub problem: Option<Error>,
}

impl Product {
    /// StoreLink's name and category win, but the assortment's case pack and shelf life do.
    pub(super) fn new(
        item: Option<Arc<Item>>,
        supplier: Option<Arc<Supplier>>,
        listed: Option<&assortment::Product>,
        problem: Option<Error>,
    ) -> Self {
        Self {
            name: item
                .as_ref()
                .map(|item| item.name.clone())
                .or_else(|| Some(listed?.name.as_deref()?.into())),
            category: (item.as_ref().and_then(|item| item.category.clone()))
                .or_else(|| Some(listed?.category.as_deref()?.into())),
            terms: Terms {
                lead_time_days: supplier.as_ref().and_then(|supplier| supplier.lead_time_days),
                min_order_quantity: supplier
                    .as_ref()
                    .and_then(|supplier| supplier.min_order_quantity),
                case_pack: listed
                    .and_then(|listed| listed.case_pack)
                    .or_else(|| item.as_ref()?.case_pack),
                shelf_life_days: (listed.and_then(|listed| listed.shelf_life_days))
                    .or_else(|| item.as_ref()?.shelf_life_days),
                reorder_point: listed.and_then(|listed| listed.reorder_point),
            },
            item,
            supplier,
            problem,
        }
    }

    /// The product at `store`, with both their names.
    pub fn shelf_at(&self, store: &Store, sku: &Sku) -> Shelf {
        Shelf {
            store_id: store.id.clone(),
            sku: sku.clone(),
            store_name: store.name.clone(),
            product_name: self.name.clone(),
        }
    }

    /// Says what could not be looked up, and why.
    pub fn warnings(&self) -> impl Iterator<Item = TermsWarning> {
        let unknown = self.problem.clone().map(match self.item {
            Some(_) => TermsWarning::SupplierUnknown,
            None => TermsWarning::ProductUnknown,
        });
        let of_item = self.item.iter().flat_map(|item| &item.unreadable);
        let of_supplier = self.supplier.iter().flat_map(|supplier| &supplier.unreadable);
        unknown.into_iter().chain(of_item.chain(of_supplier).cloned().map(TermsWarning::Unreadable))
    }
}
