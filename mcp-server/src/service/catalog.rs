//! Stores and products, from StoreLink and the buyers' assortment together.

use std::{collections::HashMap, sync::Arc};

use super::{RequestContext, Service, context::trace_partial_failure};
use crate::{
    assortment::{Assortment, fold},
    domain::{
        caller::Scope,
        catalog::{Item, Store, Supplier},
        error::{Code, Error, Result},
        forecast::Terms,
        ids::{Sku, StoreId, SupplierId},
        warning::ShelfWarning,
    },
    storelink::RequestOptions,
    wording::shelf::KEYS_UNREADABLE,
};

pub struct StoreList {
    pub stores: Vec<Arc<Store>>,
    pub warnings: Vec<String>,
}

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
    /// Says what could not be looked up, and why.
    pub fn warning(&self) -> Option<ShelfWarning> {
        self.problem.clone().map(match self.item {
            Some(_) => ShelfWarning::SupplierUnknown,
            None => ShelfWarning::ProductUnknown,
        })
    }
}

impl Service {
    /// The caller's stores that we hold a key for. `query` matches an id, or words of a name, city or region.
    pub async fn list_stores(
        &self,
        context: &RequestContext,
        query: Option<&str>,
    ) -> Result<StoreList> {
        context.caller.require(Scope::StockRead)?;
        let ids = self.stores_of(context).await;
        let mut warnings = Vec::from_iter(self.keys_warning());
        let described = match ids.is_empty() {
            true => Arc::default(),
            false => match self.storelink.stores(&context.options).await {
                Ok(stores) => stores,
                Err(error) if query.is_some() => return Err(error),
                Err(error) => {
                    warnings.push(format!(
                        "The stores' names are unknown. {}",
                        trace_partial_failure(error)
                    ));
                    Arc::default()
                }
            },
        };
        let words = fold(query.unwrap_or_default());
        let matches = |store: &Arc<Store>| {
            let text = [&store.name, &store.city, &store.region]
                .map(|part| fold(part.as_deref().unwrap_or_default()));
            let found = |word| {
                fold(store.id.as_str()) == word || text.iter().any(|part| part.contains(word))
            };
            words.split_whitespace().all(found)
        };
        Ok(StoreList {
            stores: describe(ids, &described).into_iter().filter(matches).collect(),
            warnings,
        })
    }

    /// Fails if StoreLink cannot describe the product. `via` is the store whose key to prefer.
    pub async fn product(
        &self,
        context: &RequestContext,
        sku: &Sku,
        via: Option<&StoreId>,
    ) -> Result<Product> {
        match via {
            Some(store) => self.admit(context, Scope::StockRead, store).await?,
            None => context.caller.require(Scope::StockRead)?,
        }
        let item = self.storelink.item(&context.options, sku, via).await?;
        Ok(self.complete_product(&context.options, sku, Ok(item), via).await)
    }

    pub async fn supplier(
        &self,
        context: &RequestContext,
        id: &SupplierId,
    ) -> Result<Arc<Supplier>> {
        context.caller.require(Scope::StockRead)?;
        self.storelink.supplier(&context.options, id, None).await
    }

    pub fn assortment(&self, context: &RequestContext) -> Result<&Assortment> {
        context.caller.require(Scope::StockRead)?;
        self.assortment.as_ref().ok_or_else(|| {
            let happened = "StoreLink cannot list or search products, and the gateway has no product list of its \
                            own (STORELINK_ASSORTMENT_FILE is not set).";
            Error::new(Code::NoAssortment, happened)
        })
    }

    /// The assortment, once it is known to have `category`.
    pub fn assortment_with(
        &self,
        context: &RequestContext,
        category: Option<&str>,
    ) -> Result<&Assortment> {
        let assortment = self.assortment(context)?;
        match category {
            Some(category) if assortment.in_category(category).next().is_none() => {
                let known =
                    assortment.categories().into_iter().take(60).collect::<Vec<_>>().join(", ");
                Err(Error::invalid(format!(
                    "The product list has no `category` \"{category}\". It has: {known}."
                )))
            }
            _ => Ok(assortment),
        }
    }

    /// The caller's stores that we hold a key for. Makes no request.
    pub async fn stores_of(&self, context: &RequestContext) -> Vec<StoreId> {
        self.storelink
            .keyed_stores()
            .await
            .into_iter()
            .filter(|store| context.caller.sees(store))
            .collect()
    }

    /// Refuses, before any request, a caller without the scope or the store, and a store without a key.
    pub(super) async fn admit(
        &self,
        context: &RequestContext,
        scope: Scope,
        store: &StoreId,
    ) -> Result<()> {
        context.caller.require(scope)?;
        context.caller.require_store(store)?;
        self.storelink.require_key(store).await
    }

    pub(super) async fn product_or_less(
        &self,
        options: &RequestOptions,
        sku: &Sku,
        via: Option<&StoreId>,
    ) -> Product {
        self.complete_product(options, sku, self.storelink.item(options, sku, via).await, via).await
    }

    pub(super) async fn store_or_less(&self, options: &RequestOptions, id: &StoreId) -> Arc<Store> {
        let store = self.storelink.store(options, id).await.map_err(trace_partial_failure);
        store.unwrap_or_else(|_| Arc::new(Store::unnamed(id.clone())))
    }

    pub(super) async fn product_name_if_known(&self, sku: &Sku) -> Option<String> {
        let listed = || Some(self.assortment.as_ref()?.get(sku)?.name.as_deref()?.to_owned());
        self.storelink.item_if_known(sku).await.map(|item| item.name.clone()).or_else(listed)
    }

    pub(super) fn keys_warning(&self) -> Option<String> {
        self.storelink.keys_are_unreadable().then(|| KEYS_UNREADABLE.into())
    }

    async fn complete_product(
        &self,
        options: &RequestOptions,
        sku: &Sku,
        item: Result<Arc<Item>>,
        via: Option<&StoreId>,
    ) -> Product {
        let supplier = match item.as_ref().ok().and_then(|item| item.supplier_id.as_ref()) {
            Some(id) => self.storelink.supplier(options, id, via).await.map(Some),
            None => Ok(None),
        };
        let problem =
            item.as_ref().err().or(supplier.as_ref().err()).cloned().map(trace_partial_failure);
        let item = item.ok();
        let supplier = supplier.ok().flatten();
        let listed = self.assortment.as_ref().and_then(|assortment| assortment.get(sku));
        Product {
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
}

fn describe(ids: Vec<StoreId>, described: &[Arc<Store>]) -> Vec<Arc<Store>> {
    let by_id: HashMap<&StoreId, _> = described.iter().map(|store| (&store.id, store)).collect();
    let store = |id: StoreId| {
        by_id
            .get(&id)
            .map_or_else(|| Arc::new(Store::unnamed(id.clone())), |store| Arc::clone(store))
    };
    ids.into_iter().map(store).collect()
}
