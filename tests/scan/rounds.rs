//! An agent that orders what it is shown, and scans again, reaches every shelf.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use storelink_mock::{BUTTER, Match, Stub};

use super::{decline, has_flag, lines, order, refresh, scan, scan_all, sell_every, skus};
use crate::{
    on_both_databases,
    support::{Gateway, World},
    tools::{assert_says, check, column, fields, minutes_ago, steady_shelf},
};

on_both_databases!(shelves_that_no_order_would_help_do_not_hold_up_the_rest);

/// Submits the lines that the answer says to order, and returns their outcomes.
async fn order_what_is_shown(gateway: &Gateway, found: &Value) -> Vec<Value> {
    let plan = lines(found)
        .into_iter()
        .filter(|line| line["suggested_quantity"].as_u64() > Some(0))
        .filter(|line| !has_flag(line, "order_blocked"))
        .map(|line| {
            let quantity = &line["suggested_quantity"];
            json!({"store_id": line["store_id"], "sku": line["sku"], "quantity": quantity})
        });
    let plan = json!({"lines": Vec::from_iter(plan)});
    let outcomes = gateway.call("submit_replenishment_plan", plan).await.ok();
    outcomes["orders"].as_array().unwrap().clone()
}

/// Scans and orders until nothing needs an order. Every line shown must have StoreLink's amount on
/// order.
async fn order_until_done(world: &World, gateway: &Gateway, arguments: &Value) -> Vec<Value> {
    let mut outcomes = Vec::new();
    for _ in 0..50 {
        let found = scan(gateway, arguments.clone()).await.ok();
        for line in lines(&found) {
            assert_eq!(line["on_order"], on_order_in_storelink(world, line), "{line}");
        }
        if found["to_order"] == 0 {
            return outcomes;
        }
        outcomes.extend(order_what_is_shown(gateway, &found).await);
    }
    panic!("the scan still asks for orders, after {outcomes:#?}");
}

fn on_order_in_storelink(world: &World, shelf: &Value) -> u64 {
    let orders = world.mock.orders().into_iter().filter(|order| {
        shelf["store_id"] == order.store_id
            && shelf["sku"] == order.sku
            && order.status != "cancelled"
    });
    orders.map(|order| order.quantity).sum()
}

fn shelf_of(line: &Value) -> String {
    fields(line, &["store_id", "sku"]).to_string()
}

/// Two products at 127 stores, each with one left and twenty sold a day.
fn many_shelves_at_risk(world: &World) -> Value {
    let stores = Vec::from_iter((1..=127).map(|store| store.to_string()));
    for store in &stores {
        for sku in ["ham", "salami"] {
            let days = (0..8).map(|day| (minutes_ago(day * 24 * 60 + 600), 20));
            world.mock.set_sales(store, sku, days);
            world.mock.set_on_hand(store, sku, 1);
        }
    }
    json!({"skus": ["ham", "salami"], "store_ids": stores, "limit": 200})
}

#[tokio::test]
async fn the_shelves_beyond_the_limit_come_first_once_the_others_are_ordered_for() {
    let world = World::new().await;
    let arguments = many_shelves_at_risk(&world);
    let gateway = world.gateway().await;
    let counts = ["omitted", "to_order", "to_order_omitted"];
    let answer = scan(&gateway, arguments.clone()).await;
    let first = answer.ok();
    assert_eq!(fields(&first, &counts), json!([54, 254, 54]));
    assert_says(&first["next_actions"], "54 more need an order: order those listed, then repeat");
    assert_says(&first["next_actions"], "call with list_all");
    assert!(answer.text().starts_with("checked: 254, omitted: 54, to_order: 254,"));
    assert!(answer.text().find("summary") < answer.text().find("store_id|"));
    assert!(answer.text().chars().count() < 30_000);
    assert_eq!(order_what_is_shown(&gateway, &first).await.len(), 200);

    let second = scan(&gateway, arguments).await.ok();
    assert_eq!(fields(&second, &counts), json!([54, 54, 0]));
    let shown = lines(&first).into_iter().chain(lines(&second).into_iter().take(54));
    assert_eq!(BTreeSet::from_iter(shown.map(shelf_of)).len(), 254);
}

#[tokio::test]
async fn an_agent_that_only_reads_is_shown_every_shelf_once() {
    let world = World::new().await;
    let mut arguments = many_shelves_at_risk(&world);
    arguments["limit"] = 100.into();
    let pages = scan_all(&world.gateway().await, arguments).await;
    assert_eq!(Vec::from_iter(pages.iter().map(|page| lines(page).len())), [100, 100, 54]);
    assert_eq!(column(&json!(pages), "checked"), json!([100, 100, 54]));
    assert_eq!(column(&json!(pages), "omitted"), json!([0, 0, 0]));
    assert_eq!(BTreeSet::from_iter(pages.iter().flat_map(lines).map(shelf_of)).len(), 254);
}

#[tokio::test]
async fn a_shelf_with_a_suggestion_is_listed_or_counted_though_it_is_not_at_risk() {
    let mut world = World::new().await;
    world.assortment("sku,reorder_point\nsaffron,6\n");
    // A little over two days' stock, and a slow seller below its reorder point.
    for (sku, minutes, on_hand) in [("ham", 144, 23), ("saffron", 3 * 24 * 60, 3)] {
        sell_every(&world, "47", sku, minutes, 1, 0);
        world.mock.set_on_hand("47", sku, on_hand);
    }
    let gateway = world.gateway().await;
    let mut arguments = json!({"skus": ["ham", "saffron"], "store_ids": [47]});
    let answer = scan(&gateway, arguments.clone()).await;
    let found = answer.ok();
    assert_eq!(fields(&found, &["at_risk", "omitted", "to_order"]), json!([[], 0, 2]));
    assert_eq!(column(&found["top_ups"], "sku"), json!(["ham", "saffron"]));
    assert_eq!(found["top_ups"][1]["suggested_quantity"], 3);
    assert_says(answer.text(), "\n47|saffron|3|0|3|");

    arguments["limit"] = 1.into();
    let found = scan(&gateway, arguments.clone()).await.ok();
    assert_eq!(fields(&found, &["to_order", "to_order_omitted"]), json!([2, 1]));
    assert_eq!(order_until_done(&world, &gateway, &arguments).await.len(), 2);
}

async fn shelves_that_no_order_would_help_do_not_hold_up_the_rest(mut world: World) {
    world.config("[policy]\nhard_max_units = 1000");
    for store in ["1", "2", "3", "4", "5"] {
        steady_shelf(&world, store, "ham", 0);
    }
    sell_every(&world, "6", "ham", 60, 50, 0);
    world.mock.set_on_hand("6", "ham", 0);
    world.mock.clear_sales("7", "ham");
    world.mock.set_on_hand("7", "ham", 0);
    // The least urgent: one at risk, and one that is not.
    steady_shelf(&world, "8", "ham", 20);
    steady_shelf(&world, "9", "ham", 60);

    let gateway = world.gateway().await;
    order(&gateway, "1", "ham", 600).await;
    decline(&world, &order(&gateway, "2", "ham", 600).await).await;
    // Too little, so that it suggests more straight away.
    order(&gateway, "3", "ham", 5).await;
    // Enough, but due too late to count, or delivered and not in the stock figure.
    for store in ["4", "5"] {
        let quantity = check(&gateway, store, "ham").await.ok()["suggested_quantity"].as_u64();
        let placed = order(&gateway, store, "ham", quantity.unwrap() as u32).await;
        let id = placed["order_id"].as_str().unwrap();
        match store {
            "4" => world.mock.set_expected_delivery(id, minutes_ago(-30 * 24 * 60)).unwrap(),
            _ => world.mock.set_order_status(id, "delivered").unwrap(),
        }
        refresh(&gateway, id).await;
    }

    let arguments = json!({"skus": ["ham"], "store_ids": Vec::from_iter(1..=9), "limit": 1});
    let outcomes = json!(order_until_done(&world, &gateway, &arguments).await);
    assert_eq!(column(&outcomes, "store_id"), json!(["8", "9"]));
    assert_eq!(column(&outcomes, "status"), json!(["submitted", "submitted"]));
    let found = scan(&gateway, arguments).await.ok();
    assert_eq!(fields(&found, &["to_order", "blocked"]), json!([0, 6]));
    assert_says(&found["next_actions"], "Do not order a line flagged order_blocked");
    assert_says(&check(&gateway, "6", "ham").await.ok()["warnings"], "no order may be above 1000");
}

#[tokio::test]
async fn a_shelf_whose_orders_storelink_refuses_goes_behind_the_rest() {
    let world = World::new().await;
    for (store, on_hand) in [("1", 0), ("2", 20), ("3", 60)] {
        steady_shelf(&world, store, "ham", on_hand);
    }
    world.mock.stub(Stub::on(Match::place_order().store("1")).status(422));
    let gateway = world.gateway().await;
    let arguments = json!({"skus": ["ham"], "store_ids": [1, 2, 3], "limit": 1});
    for _ in 0..3 {
        order_what_is_shown(&gateway, &scan(&gateway, arguments.clone()).await.ok()).await;
    }
    let placed = Vec::from_iter(world.mock.orders().into_iter().map(|order| order.store_id));
    assert_eq!(placed, ["2", "3"]);
    let found = scan(&gateway, arguments).await.ok();
    assert_eq!(found["to_order"], 1);
    assert_eq!(found["at_risk"][0]["flags"], json!(["order_fell_through"]));
    assert_says(&found["next_actions"], "once more at most");
}

#[tokio::test]
async fn rounds_of_orders_cover_every_shelf_and_then_make_up_for_cancellations_and_cuts() {
    let world = World::new().await;
    for store in 1..=6 {
        world.mock.set_on_hand(&store.to_string(), BUTTER, 0);
    }
    let gateway = world.gateway().await;
    let products = Vec::from_iter(skus(2).into_iter().chain([BUTTER.to_owned()]));
    let arguments = json!({"skus": products, "store_ids": Vec::from_iter(1..=20), "limit": 4});
    let first = order_until_done(&world, &gateway, &arguments).await;
    assert!(first.len() > 8, "{first:#?}");
    assert_eq!(BTreeSet::from_iter(first.iter().map(shelf_of)).len(), first.len());

    // A cut to one unit leaves the shelf short, whatever the time of day.
    let mut placed = world.mock.orders();
    placed.retain(|order| order.sku == BUTTER);
    placed.sort_by_key(|order| std::cmp::Reverse(order.quantity));
    let mut lacking = BTreeSet::new();
    for (index, order) in placed.iter().take(4).enumerate() {
        match index % 2 {
            0 => world.mock.set_order_quantity(&order.order_id, 1).unwrap(),
            _ => world.mock.set_order_status(&order.order_id, "cancelled").unwrap(),
        }
        refresh(&gateway, &order.order_id).await;
        lacking.insert(json!([order.store_id, order.sku]).to_string());
    }
    assert_eq!(lacking.len(), 4);
    let second = order_until_done(&world, &gateway, &arguments).await;
    assert!(BTreeSet::from_iter(second.iter().map(shelf_of)).is_superset(&lacking), "{second:#?}");

    for outcome in first.iter().chain(&second) {
        assert_eq!(fields(outcome, &["status", "duplicate"]), json!(["submitted", false]));
        let id = |field: &str| outcome[field].as_str().unwrap();
        let shelf = check(&gateway, id("store_id"), id("sku")).await.ok();
        assert_eq!(shelf["on_order"], on_order_in_storelink(&world, &shelf), "{shelf}");
        assert_eq!(shelf["suggested_quantity"], 0, "{shelf}");
    }
}
