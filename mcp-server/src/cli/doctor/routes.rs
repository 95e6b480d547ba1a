//! Each read route's real reply, against the field mapping.

use jiff::SignedDuration;

use super::{
    expected,
    probe::{Probe, describe_error},
    report::{Check, Report, Status},
    statuses,
};
use crate::{
    domain::{
        error::Code,
        forecast::HISTORY_DAYS,
        ids::{OrderId, Sku, StoreId},
        text::counted,
    },
    storelink::{Field, Route},
};

/// How many stores are asked before giving up on finding the product on sale.
const STORES_TO_TRY: usize = 5;

/// Adds a check for each route. One that lacks a product or an order is marked unchecked.
pub async fn check(
    report: &mut Report,
    probe: &Probe,
    stores: &[StoreId],
    sku: Option<Sku>,
    order: Option<(StoreId, OrderId)>,
) {
    let Some(first) = stores.first() else { return };
    report.add(store_list(probe).await);
    report.add(store(probe, first).await);
    match sku {
        Some(sku) => {
            shelf(report, probe, stores, &sku).await;
            product(report, probe, first, &sku).await;
        }
        None => {
            for name in ["inventory", "pos", "sku", "supplier"] {
                report.add(Check::new(name, Status::Unchecked, "Name a product with --sku."));
            }
        }
    }
    report.add(order_status(probe, order).await);
    let name = |field| probe.storelink.settings().fields.pointer(field).last_key();
    let finding = format!(
        "Only a real order would show it. The gateway sends {{\"{}\": SKU, \"{}\": UNITS}}; ask \
         Korral IT, and set order_request.sku and order_request.quantity if StoreLink's names \
         differ.",
        name(Field::RequestSku),
        name(Field::RequestQuantity)
    );
    report.add(Check::new("order request", Status::Unchecked, finding));
}

async fn store_list(probe: &Probe) -> Check {
    let (mut check, first_page) = probe.inspect(
        ("stores", "GET /v1/stores"),
        probe.get(Route::Stores).await,
        |inspection, body| match inspection
            .page(body, Field::Stores, Field::StoresCursor)
            .map(Vec::as_slice)
        {
            Some([row, ..]) => inspection.record(row, expected::STORE),
            Some([]) => inspection
                .check
                .found(Status::Unchecked, "The list is empty, which checks nothing."),
            None => {}
        },
        |body| body.stores(),
    );
    if first_page.is_some() {
        match probe.storelink.stores(&probe.options()).await {
            Err(error) => {
                check.found(Status::Fault, format!("On a later page: {}", describe_error(&error)))
            }
            Ok(listed) => {
                let keyed = probe.storelink.keyed_stores().await;
                let keyless = listed.iter().filter(|store| !keyed.contains(&store.id)).count();
                if keyless > 0 {
                    let listed = counted(listed.len(), "store");
                    check.found(
                        Status::Note,
                        format!("It lists {listed}; the keys file lacks {keyless} of them."),
                    );
                }
                let zoneless = listed
                    .iter()
                    .filter(|store| store.zone.is_none())
                    .map(|store| store.id.as_str());
                let zoneless: Vec<_> = zoneless.collect();
                if (1..listed.len()).contains(&zoneless.len()) {
                    let which = zoneless.join(", ");
                    check.found(
                        Status::Note,
                        format!(
                            "STORELINK_TIMEZONE is used for stores with no known time zone: \
                            {which}."
                        ),
                    );
                }
            }
        }
    }
    check
}

async fn store(probe: &Probe, id: &StoreId) -> Check {
    let asked = ("store", &*format!("GET /v1/stores/{id}"));
    let reply = probe.get(Route::Store(id)).await;
    probe
        .inspect(
            asked,
            reply,
            |inspection, body| inspection.record(body, expected::STORE),
            |body| body.store(),
        )
        .0
}

/// At the first store that carries the product and has sold some.
async fn shelf(report: &mut Report, probe: &Probe, stores: &[StoreId], sku: &Sku) {
    let mut checks = None;
    for store in stores.iter().take(STORES_TO_TRY) {
        let reply = probe.get(Route::Inventory(store, sku)).await;
        if reply.as_ref().is_err_and(|error| error.code() == Code::NotFound) {
            continue;
        }
        let (inventory, _) = probe.inspect(
            ("inventory", &format!("GET /v1/stores/{store}/inventory?sku={sku}")),
            reply,
            |inspection, body| inspection.record(body, expected::INVENTORY),
            |body| body.inventory(store, sku),
        );
        let sales = sales(probe, store, sku).await;
        let conclusive = sales.status != Status::Unchecked;
        checks = Some([inventory, sales]);
        if conclusive {
            break;
        }
    }
    let tried = counted(stores.len().min(STORES_TO_TRY), "store");
    let absent = format!(
        "StoreLink found no SKU {sku} at the {tried} tried. Give another --sku or --store."
    );
    let absent = || ["inventory", "pos"].map(|name| Check::new(name, Status::Unchecked, &absent));
    checks.unwrap_or_else(absent).into_iter().for_each(|check| report.add(check));
}

async fn sales(probe: &Probe, store: &StoreId, sku: &Sku) -> Check {
    let now = probe.storelink.settings().clock.now();
    let since = |days| Route::Pos(store, sku, now - SignedDuration::from_hours(24 * days));
    let (reply, refusal) = match probe.get(since(HISTORY_DAYS)).await {
        Err(refusal) => (probe.get(since(1)).await, Some(refusal)),
        reply => (reply, None),
    };
    let refusal = refusal.filter(|_| reply.is_ok());
    let (mut check, _) = probe.inspect(
        ("pos", &format!("GET /v1/stores/{store}/pos?sku={sku}&since=…")),
        reply,
        |inspection, body| match inspection
            .page(body, Field::Transactions, Field::PosCursor)
            .map(Vec::as_slice)
        {
            Some([row, ..]) => inspection.record(row, expected::TILL_ROW),
            Some([]) => inspection.check.found(
                Status::Unchecked,
                "The list of sales is empty, which checks nothing. Give a --sku that sells every \
                 day.",
            ),
            None => {}
        },
        |body| body.till_rows(),
    );
    if let Some(refusal) = refusal {
        let finding = format!(
            "StoreLink gave one day of sales, but not the {HISTORY_DAYS} that the forecast needs."
        );
        check.found(Status::Note, format!("{finding} {}", describe_error(&refusal)));
    }
    check
}

async fn product(report: &mut Report, probe: &Probe, via: &StoreId, sku: &Sku) {
    let (check, item) = probe.inspect(
        ("sku", &format!("GET /v1/skus/{sku}")),
        probe.get(Route::Sku(sku, Some(via))).await,
        |inspection, body| inspection.record(body, expected::PRODUCT),
        |body| body.item(sku),
    );
    report.add(check);
    let Some(id) = item.and_then(|item| item.supplier_id) else {
        return report.add(Check::new(
            "supplier",
            Status::Unchecked,
            "It needs the product's supplier id.",
        ));
    };
    let (check, _) = probe.inspect(
        ("supplier", &format!("GET /v1/suppliers/{id}")),
        probe.get(Route::Supplier(&id, Some(via))).await,
        |inspection, body| inspection.record(body, expected::SUPPLIER),
        |body| body.supplier(&id),
    );
    report.add(check);
}

async fn order_status(probe: &Probe, order: Option<(StoreId, OrderId)>) -> Check {
    let Some((store, id)) = order else {
        let finding = "The ledger has no order to ask about. Name any that StoreLink has, with \
            --store and --order.";
        return Check::new("order", Status::Unchecked, finding);
    };
    let settings = probe.storelink.settings();
    let (mut check, found) = probe.inspect(
        ("order", &format!("GET /v1/stores/{store}/replenishment/{id}")),
        probe.get(Route::Order(&store, &id)).await,
        |inspection, body| inspection.record(body, expected::ORDER),
        |body| body.order(&settings.zone, &settings.statuses, settings.clock.now()),
    );
    statuses::note_unknown(&mut check, found.map(|found| found.status), &settings.statuses);
    check
}
