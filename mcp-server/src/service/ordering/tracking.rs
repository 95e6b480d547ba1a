//! Following orders after they are raised.

use crate::wording;
use futures::future::join_all;
use jiff::Timestamp;

use crate::{
    domain::{
        actor::Actor,
        caller::{Caller, SEE_ORDERS},
        catalog::Shelf,
        error::{Code, Error, Result},
        ids::{OrderId, StoreId},
        order::{Cover, CoverWarning, Line, Order, Report, State},
    },
    service::{
        OrderFilter, OrderPage, RequestContext, Service, activity::visible,
        context::trace_partial_failure,
    },
    storelink::{RequestOptions, same_id},
};

pub enum Tracked {
    /// With why StoreLink's latest word is missing, if it is.
    Ours(Box<Order>, Option<Error>),
    /// StoreLink has it, and the ledger does not or cannot say.
    Elsewhere(StoreId, Report),
}

impl Service {
    /// Newest first, as last heard from StoreLink.
    pub async fn orders(
        &self,
        caller: &Caller,
        filter: OrderFilter,
        before: Option<i64>,
        limit: usize,
    ) -> Result<OrderPage> {
        caller.require_any(SEE_ORDERS)?;
        let stores = visible(caller, filter.stores)?;
        self.ledger.orders(&OrderFilter { stores, ..filter }, before, limit).await
    }

    /// `name` is our reference or StoreLink's id. Another store's order is as good as unknown.
    pub async fn find_order(
        &self,
        caller: &Caller,
        name: &str,
        store: Option<&StoreId>,
    ) -> Result<Order> {
        caller.require_any(SEE_ORDERS)?;
        let mut orders = self.ledger.orders_named(name).await?;
        orders.retain(|order| {
            caller.sees(&order.shelf.store_id) && store.is_none_or(|id| *id == order.shelf.store_id)
        });
        match orders.as_slice() {
            [] => Err(Error::new(
                Code::NotFound,
                format!("The gateway has no record of an order {name}."),
            )),
            [newest, rest @ ..]
                if rest.iter().all(|other| other.shelf.store_id == newest.shelf.store_id) =>
            {
                Ok(newest.clone())
            }
            _ => Err(Error::invalid(format!(
                "Several stores have an order {name}. Give `store_id` too."
            ))),
        }
    }

    /// The order as StoreLink has it now.
    pub async fn track(
        &self,
        context: &RequestContext,
        name: &OrderId,
        store: Option<&StoreId>,
    ) -> Result<Tracked> {
        context.caller.require_any(SEE_ORDERS)?;
        store.map(|store| context.caller.require_store(store)).transpose()?;
        let found = self.ledger.if_up(self.find_order(&context.caller, name.as_str(), store)).await;
        match (found, store) {
            (Ok(mut order), _) => {
                let problem = self.refresh(&context.options, &mut order).await.err();
                Ok(Tracked::Ours(Box::new(order), problem))
            }
            (Err(error), Some(store)) => {
                self.storelink.require_key(store).await?;
                let report = self.storelink.order(&context.options, store, name).await;
                // With the ledger down, StoreLink's "no such order" says nothing about a reference of ours.
                let ledger_down = error.code() == Code::LedgerUnavailable;
                let report =
                    report.map_err(|storelinks| if ledger_down { error } else { storelinks })?;
                Ok(Tracked::Elsewhere(store.clone(), report))
            }
            (Err(error), None) if error.code() == Code::NotFound => {
                let happened =
                    format!("{error} If it was raised in StoreLink itself, give `store_id` too.");
                Err(error.restated(Code::NotFound, happened))
            }
            (Err(error), None) => Err(error),
        }
    }

    /// What a shelf's orders will bring, after asking StoreLink about those not heard of lately.
    pub(in crate::service) async fn cover(
        &self,
        options: &RequestOptions,
        orders: &mut [Order],
    ) -> Cover {
        self.cover_asking(options, orders, Order::is_due_a_check).await
    }

    /// As [`Self::cover`], and it asks about every order that could stand in a new one's way,
    /// however lately it was heard of. `None` when the ledger is down.
    pub(super) async fn cover_for_a_decision(
        &self,
        options: &RequestOptions,
        line: &Line,
    ) -> Option<Cover> {
        let mut orders = self.current_orders(&line.sku, Some(&line.store_id)).await?;
        let matters = |order: &Order, now| order.is_live(now) || order.is_due_a_check(now);
        Some(self.cover_asking(options, &mut orders, matters).await)
    }

    async fn cover_asking(
        &self,
        options: &RequestOptions,
        orders: &mut [Order],
        should_ask: impl Fn(&Order, Timestamp) -> bool,
    ) -> Cover {
        let now = self.clock.now();
        let lacks_date = |order: &Order| order.state.is_on_its_way() && order.due().is_none();
        for order in orders.iter_mut().filter(|order| lacks_date(order)) {
            let Shelf { store_id, sku, .. } = &order.shelf;
            let product = Box::pin(self.product_or_less(options, sku, Some(store_id))).await;
            order.background.lead_time_days = product.terms.lead_time_days;
        }
        let asked =
            orders.iter_mut().filter(|order| order.state == State::Open && should_ask(order, now));
        let checks = join_all(asked.map(|order| Box::pin(self.refresh(options, order)))).await;
        let mut cover = Cover::of(orders, now);
        cover
            .warnings
            .extend(checks.into_iter().find_map(Result::err).map(CoverWarning::NotRefreshed));
        cover
    }

    /// Brings `order`, and the ledger if it answers, up to StoreLink's latest word.
    async fn refresh(&self, options: &RequestOptions, order: &mut Order) -> Result<()> {
        let Some(id) = &order.order_id else { return Ok(()) };
        let report = self.report_on(options, order, id).await.map_err(trace_partial_failure);
        if report
            .as_ref()
            .is_err_and(|error| !matches!(error.code(), Code::NotFound | Code::Conflict))
        {
            return report.map(drop);
        }
        let before = order.clone();
        let follow = |order: &mut Order| {
            order.background.lead_time_days =
                order.background.lead_time_days.or(before.background.lead_time_days);
            match &report {
                Ok(report) => order.follow(report, Actor::StoreLink, self.clock.now()),
                // StoreLink has forgotten it. Unless that counts as a check, it is asked about for ever.
                Err(_) => order.checked_at = Some(self.clock.now()),
            }
        };
        follow(order);
        let is_news = *order != Order { checked_at: order.checked_at, ..before.clone() };
        if is_news || before.is_due_a_check(self.clock.now()) {
            let saved = self.ledger.if_up(async {
                let (mut transaction, mut latest) = self.ledger.begin_on(&before).await?;
                follow(&mut latest);
                transaction.update(&latest).await?;
                transaction.commit().await.map(|()| latest)
            });
            if let Ok(latest) = saved.await.map_err(trace_partial_failure) {
                *order = latest;
            }
        }
        report.map(drop)
    }

    /// StoreLink's order `id`, unless that is for another shelf. An id may be given out again, and the other
    /// order's status must not free this shelf.
    pub(in crate::service) async fn report_on(
        &self,
        options: &RequestOptions,
        order: &Order,
        id: &OrderId,
    ) -> Result<Report> {
        let Shelf { store_id, sku, .. } = &order.shelf;
        let report = self.storelink.order(options, store_id, id).await?;
        let differs = |theirs: &Option<String>, ours: &str| {
            theirs.as_ref().is_some_and(|id| !same_id(id, ours))
        };
        if differs(&report.store_id, store_id.as_str()) || differs(&report.sku, sku.as_str()) {
            let happened =
                format!("In StoreLink, order {id} is not {}.", wording::order::summary(order));
            return Err(Error::new(Code::Conflict, happened).on_storelink_leg());
        }
        Ok(report)
    }
}
