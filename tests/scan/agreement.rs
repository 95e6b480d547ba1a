//! The scan and the single check never disagree about a shelf.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use futures::future::join_all;
use serde_json::{Value, json};
use storelink_mock::{Match, Stub};

use super::{decline, lines, order, refresh, scan, scan_all, sell_every};
use crate::{
    support::{Gateway, World},
    tools::{ORDER, check, fields, minutes_ago, steady_shelf},
};

const STORES: [&str; 8] = ["1", "2", "3", "4", "5", "6", "7", "8"];
const SKUS: [&str; 4] = ["ham", "milk", "rice", "tea"];
const DAY: i64 = 24 * 60;
const COMPARED: [&str; 4] = ["on_hand", "on_order", "suggested_quantity", "flags"];

fn shelves() -> impl Iterator<Item = (&'static str, &'static str)> {
    STORES.into_iter().flat_map(|store| SKUS.map(|sku| (store, sku)))
}

fn make_up_terms(world: &mut World, rng: &mut Rng) {
    for store in STORES {
        let zone = rng.choice(["Europe/Prague", "Asia/Tokyo", "America/Denver"]);
        world.mock.set_store(store, json!({"timezone": zone}));
    }
    let mut assortment = String::from("sku,reorder_point\n");
    for sku in SKUS {
        let terms = json!({"lead_time_days": rng.u32(1..5), "min_order_quantity": rng.u32(1..9)});
        world.mock.set_supplier(sku, terms);
        let item = json!({"supplier_id": sku, "case_pack": rng.u32(1..7), "shelf_life_days": rng.u32(2..30)});
        world.mock.set_sku(sku, item);
        assortment += &format!("{sku},{}\n", rng.choice(["", "", "6"]).unwrap());
    }
    world.assortment(&assortment);
}

fn make_up_shelf(world: &World, rng: &mut Rng, store: &str, sku: &str) {
    let minutes = rng.choice([120, 240, 3 * DAY]).unwrap();
    let quiet_hours = rng.choice([0, 0, 0, 96, 28 * 24]).unwrap();
    sell_every(world, store, sku, minutes, rng.u32(1..4), quiet_hours);
    if rng.u32(..6) == 0 {
        world.mock.add_sales(store, sku, [(minutes_ago(90), 150)]);
    }
    let on_hand = rng.choice([-3, 0, 2, 9, 30, 70, 900]).unwrap();
    let counted = minutes_ago(rng.choice([1, 1, 1, 3 * DAY]).unwrap());
    world.mock.set_on_hand_as_of(store, sku, on_hand, counted);
}

async fn make_up_order(world: &World, gateway: &Gateway, rng: &mut Rng, store: &str, sku: &str) {
    let post = Stub::on(Match::place_order()).times(1);
    let kind = rng.u32(..13);
    match kind {
        0 => world.mock.stub(post.accept_then_drop()),
        1 => {
            world.mock.stub(post.status(422));
            let line = json!({"store_id": store, "sku": sku, "quantity": 5});
            gateway.call(ORDER, line).await.err("storelink_rejected");
            return;
        }
        10.. => return,
        _ => {}
    }
    let quantity = if matches!(kind, 2 | 3) { 600 } else { rng.u32(2..120) };
    let placed = order(gateway, store, sku, quantity).await;
    let id = placed["order_id"].as_str().unwrap_or_default();
    let changed = match kind {
        3 => return decline(world, &placed).await,
        4 => world.mock.set_expected_delivery(id, minutes_ago(rng.choice([2, 9]).unwrap() * DAY)),
        5 => world.mock.set_order_quantity(id, 1),
        6 => world.mock.set_order_status(id, "cancelled"),
        7 => world.mock.set_order_status(id, "delivered"),
        _ => return,
    };
    changed.unwrap();
    // Otherwise the first to look at the shelf finds out.
    if rng.bool() {
        refresh(gateway, id).await;
    }
}

/// What a scan says: each listed shelf's figures, and how often the other shelves have each flag.
#[derive(Debug, Default, PartialEq)]
struct Verdicts {
    listed: BTreeMap<String, Value>,
    unlisted_flags: BTreeMap<String, u64>,
}

fn name(shelf: &Value) -> String {
    fields(shelf, &["store_id", "sku"]).to_string()
}

async fn by_scan(gateway: &Gateway, limit: u32) -> Verdicts {
    let mut verdicts = Verdicts::default();
    for page in scan_all(gateway, json!({"skus": SKUS, "store_ids": STORES, "limit": limit})).await
    {
        assert_eq!(page["not_checked"], json!([]));
        for line in lines(&page) {
            assert_eq!(verdicts.listed.insert(name(line), fields(line, &COMPARED)), None);
        }
        for (flag, count) in page["unlisted_flags"].as_object().unwrap() {
            *verdicts.unlisted_flags.entry(flag.clone()).or_default() += count.as_u64().unwrap();
        }
    }
    verdicts
}

/// What the scan should have said. It must list a shelf with a suggestion, and may list any other.
async fn by_single_checks(gateway: &Gateway, scanned: &Verdicts) -> Verdicts {
    let mut verdicts = Verdicts::default();
    for answer in join_all(shelves().map(|(store, sku)| check(gateway, store, sku))).await {
        let shelf = answer.ok();
        let name = name(&shelf);
        if shelf["suggested_quantity"].as_u64() > Some(0) || scanned.listed.contains_key(&name) {
            verdicts.listed.insert(name, fields(&shelf, &COMPARED));
            continue;
        }
        for flag in shelf["flags"].as_array().unwrap() {
            *verdicts.unlisted_flags.entry(flag.as_str().unwrap().into()).or_default() += 1;
        }
    }
    verdicts
}

/// Compares the two on one made-up chain, and returns the flags that it met.
async fn compare(seed: u64) -> BTreeSet<String> {
    let rng = &mut Rng::with_seed(seed);
    let mut world = World::new().await;
    make_up_terms(&mut world, rng);
    let orderer = world.gateway().await;
    for (store, sku) in shelves() {
        make_up_shelf(&world, rng, store, sku);
        make_up_order(&world, &orderer, rng, store, sku).await;
    }
    world.pass_minutes(20);
    for store in STORES.into_iter().filter(|_| rng.u32(..4) == 0) {
        world.mock.stub(Stub::on(Match::order_status().store(store)).status(400));
    }
    for route in ["/v1/stores", "/v1/suppliers/tea", "/v1/skus/rice"] {
        if rng.u32(..3) == 0 {
            world.mock.stub(Stub::on(Match::get(route)).status(400));
        }
    }

    // A process each, so that neither leans on what the other has looked up.
    let scanner = world.gateway().await;
    let checker = world.gateway().await;
    let mut scanned = by_scan(&scanner, rng.u32(5..40)).await;
    for _ in 0..5 {
        let checked = by_single_checks(&checker, &scanned).await;
        if checked == scanned {
            let listed = checked.listed.values().flat_map(|shelf| shelf[3].as_array().unwrap());
            let listed = listed.map(|flag| flag.as_str().unwrap().to_owned());
            return listed.chain(checked.unlisted_flags.keys().cloned()).collect();
        }
        // A forecast moves with the clock. That excuses a difference only if the scan has moved
        // too.
        let again = by_scan(&scanner, 200).await;
        assert_ne!(again, scanned, "seed {seed}: the single checks say {checked:#?}");
        scanned = again;
    }
    panic!("seed {seed}: the scan does not agree with itself");
}

#[tokio::test]
async fn both_give_any_shelf_the_same_suggestion_and_the_same_flags() {
    let mut met = BTreeSet::new();
    for seed in 1..=4 {
        met.extend(compare(seed).await);
    }
    let wanted = "order_blocked order_held order_unconfirmed order_late order_revised order_fell_through \
                  order_not_refreshed terms_unknown negative_stock stale_count no_sales sales_spike";
    for flag in wanted.split(' ') {
        assert!(met.contains(flag), "no shelf was flagged {flag}");
    }
}

#[tokio::test]
async fn both_use_the_stores_own_clock_when_the_list_of_stores_is_missing_and_the_store_is_slow() {
    let world = World::new().await;
    world.mock.set_store("47", json!({"timezone": "Asia/Tokyo"}));
    world.mock.stub(Stub::on(Match::get("/v1/stores")).status(400));
    let slowly = std::time::Duration::from_millis(1700);
    world.mock.stub(Stub::on(Match::get("/v1/stores/47")).delay(slowly));
    steady_shelf(&world, "47", "ham", 3);
    let gateway = world.gateway().await;
    let found = scan(&gateway, json!({"skus": ["ham"], "store_ids": [47]})).await.ok();
    let single = check(&gateway, "47", "ham").await.ok();
    for shelf in [&found["at_risk"][0], &single["forecast"]] {
        assert!(shelf["expected_empty_at"].as_str().unwrap().ends_with("+09:00"), "{shelf}");
    }
}

#[tokio::test]
async fn both_look_a_product_up_with_the_key_of_the_store_in_question() {
    let world = World::new().await;
    steady_shelf(&world, "47", "ham", 3);
    scan(&world.gateway().await, json!({"skus": ["ham"], "store_ids": [47]})).await.ok();
    check(&world.gateway().await, "47", "ham").await.ok();
    let requests = world.mock.requests(Match::get("/v1/skus/ham"));
    let keys = Vec::from_iter(requests.into_iter().map(|request| request.key));
    assert_eq!(keys, [world.mock.key("47"), world.mock.key("47")]);
}

#[tokio::test]
async fn both_call_the_suggestion_unknown_while_the_ledger_is_down() {
    let mut world = World::new().await;
    std::fs::write(world.path("ledger.db"), "This is not a database.".repeat(100)).unwrap();
    world.set("STORELINK_TOOLSETS", "stock");
    steady_shelf(&world, "47", "ham", 3);
    let gateway = world.gateway().await;
    let found = scan(&gateway, json!({"skus": ["ham"], "store_ids": [47]})).await.ok();
    for shelf in [&found["at_risk"][0], &check(&gateway, "47", "ham").await.ok()] {
        assert_eq!(fields(shelf, &COMPARED), json!([3, null, null, ["orders_unknown"]]));
    }
}
