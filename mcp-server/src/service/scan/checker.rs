//! Checks a scan's shelves, fetching once what they share.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{sync::OnceCell, time::Instant};

use crate::{
    domain::{
        catalog::Store,
        error::{Code, Error, Result},
        ids::{Sku, StoreId},
        order::Order,
        text::counted,
    },
    service::{Product, RequestContext, Service, Stock, context::trace_partial_failure},
    storelink::{Lane, RequestOptions},
};

/// Long, because much of it is spent in the queue. The scan's own deadline comes first.
const SHELF_TIME: Duration = Duration::from_mins(2);

/// What a product's shelves share, fetched by the first of them.
#[derive(Default)]
pub struct Shared {
    product: OnceCell<Arc<Product>>,
    orders: OnceCell<Option<Vec<Order>>>,
}

pub struct Checker<'a> {
    service: &'a Service,
    context: &'a RequestContext,
    /// Then its details skip the queue, since every shelf waits for them. Those of many products at once
    /// would get in the way of single look-ups.
    one_product_at_a_time: bool,
    directory: OnceCell<Option<HashMap<StoreId, Arc<Store>>>>,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    latest: (usize, Arc<Shared>),
    /// Stores with no key that works. Trying each of their shelves would be slow, and look like an attack.
    locked_out: HashMap<StoreId, Error>,
    undescribed: BTreeMap<Sku, Error>,
}

impl<'a> Checker<'a> {
    pub fn new(
        service: &'a Service,
        context: &'a RequestContext,
        one_product_at_a_time: bool,
    ) -> Self {
        Self {
            service,
            context,
            one_product_at_a_time,
            directory: OnceCell::new(),
            notes: Mutex::default(),
        }
    }

    /// Products come in order, so only the latest is kept.
    pub fn shared_by(&self, product: usize) -> Arc<Shared> {
        let latest = &mut self.notes().latest;
        if latest.0 != product {
            *latest = (product, Arc::default());
        }
        Arc::clone(&latest.1)
    }

    pub async fn check(&self, store: &StoreId, sku: &Sku, shared: &Shared) -> Result<Stock> {
        if let Some(error) = self.notes().locked_out.get(store) {
            return Err(error.clone());
        }
        self.read(store, sku, shared).await.inspect_err(|error| {
            if matches!(error.code(), Code::KeyRefused | Code::StoreNotAvailable) {
                self.notes().locked_out.insert(store.clone(), error.clone());
            }
        })
    }

    /// StoreLink's list, if it was given.
    pub fn listed_stores(&self) -> impl Iterator<Item = &Arc<Store>> {
        self.directory.get().into_iter().flatten().flat_map(HashMap::values)
    }

    pub fn product_warning(&self) -> Option<String> {
        let undescribed = &self.notes().undescribed;
        let (sku, problem) = undescribed.first_key_value()?;
        let products = counted(undescribed.len(), "product");
        Some(format!(
            "No quantity can be suggested for {products} with unknown details, such as {sku}. {problem}"
        ))
    }

    async fn read(&self, id: &StoreId, sku: &Sku, shared: &Shared) -> Result<Stock> {
        let service = self.service;
        service.storelink.require_key(id).await?;
        let options = RequestOptions {
            deadline: Instant::now() + SHELF_TIME,
            lane: Lane::Bulk,
            ..self.context.options
        };
        let ahead = RequestOptions {
            lane: Lane::Single,
            ..options.within(service.settings.call_timeout / 2)
        };
        let listed = self.directory.get_or_init(|| {
            Box::pin(async {
                let stores =
                    service.storelink.stores(&ahead).await.map_err(trace_partial_failure).ok()?;
                Some(stores.iter().map(|store| (store.id.clone(), Arc::clone(store))).collect())
            })
        });
        let for_product = if self.one_product_at_a_time { &ahead } else { &options };
        let product = shared.product.get_or_init(|| Box::pin(self.product(for_product, sku)));
        let cover = async {
            let orders = shared
                .orders
                .get_or_init(|| Box::pin(service.unfinished_orders(sku, None)))
                .await
                .as_ref()?;
            let here = orders.iter().filter(|order| order.shelf.store_id == *id).cloned().collect();
            Some(service.cover(&options, here).await)
        };
        let (listed, product, cover, read) =
            tokio::join!(listed, product, cover, service.read_shelf(&options, id, sku));
        let read = read?;
        let store = match listed.as_ref().and_then(|stores| stores.get(id)) {
            Some(store) => Arc::clone(store),
            None => service.store_or_less(&options.at_a_glance(), id).await,
        };
        Ok(service.assess(read, store, sku, Arc::clone(product), cover))
    }

    async fn product(&self, options: &RequestOptions, sku: &Sku) -> Arc<Product> {
        let product = self.service.product_or_less(options, sku, None).await;
        if let Some(problem) = &product.problem {
            self.notes().undescribed.insert(sku.clone(), problem.clone());
        }
        product.into()
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
