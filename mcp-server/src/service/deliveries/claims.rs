//! Listing supplier claims. Only `Review` closes one.

use std::collections::BTreeSet;

use super::Deliveries;
use crate::{
    assortment::fold,
    domain::{caller::SEE_ORDERS, delivery::Claim, error::Result, ids::StoreId},
    service::RequestContext,
};

/// Which claims to list.
#[derive(Debug, Clone, Default)]
pub struct ClaimFilter {
    /// `None` means all the caller's.
    pub stores: Option<BTreeSet<StoreId>>,
    /// An id, or part of a name. Case and accents are ignored.
    pub supplier: Option<String>,
    pub open_only: bool,
}

impl Deliveries {
    /// By supplier, then oldest first.
    pub async fn claims(
        &self,
        context: &RequestContext,
        filter: ClaimFilter,
    ) -> Result<Vec<Claim>> {
        context.caller.require_any(SEE_ORDERS)?;
        let mut claims = self
            .ledger
            .claims(context.caller.visible_stores(filter.stores)?.as_ref(), filter.open_only)
            .await?;
        if let Some(wanted) = filter.supplier.as_deref().map(|supplier| fold(supplier.trim())) {
            claims.retain(|claim| {
                claim.supplier_id.as_ref().is_some_and(|id| fold(id.as_str()) == wanted)
                    || claim
                        .supplier_name
                        .as_deref()
                        .is_some_and(|name| fold(name).contains(&wanted))
            });
        }
        claims.sort_by_cached_key(|claim| (fold(&claim.supplier()), claim.supplier_id.clone()));
        Ok(claims)
    }
}
