//! A few shelves of one store, each with its own outcome.

use futures::future::join_all;

use super::{RequestContext, Service, Stock, context::trace_partial_failure};
use crate::domain::{
    caller::Scope,
    error::{Code, Result},
    ids::{Sku, StoreId},
};

impl Service {
    /// One result for each of `skus`. It fails as a whole if the store is barred, or nothing could be read.
    pub async fn snapshot(
        &self,
        context: &RequestContext,
        store: &StoreId,
        skus: &[Sku],
    ) -> Result<Vec<Result<Stock>>> {
        self.admit(context, Scope::StockRead, store).await?;
        let shelves =
            join_all(Vec::from_iter(skus.iter().map(|sku| self.stock(context, store, sku)))).await;
        let failures = shelves.iter().filter_map(|shelf| shelf.as_ref().err());
        let failures: Vec<_> =
            failures.filter(|error| error.code() != Code::NotCarried).cloned().collect();
        match failures.first() {
            Some(first) if failures.len() == shelves.len() => Err(first.clone()),
            _ => {
                Ok(shelves.into_iter().map(|shelf| shelf.map_err(trace_partial_failure)).collect())
            }
        }
    }
}
