//! Which shelves are checked, and which are shown.

use serde_json::{Value, json};
use storelink_mock::{BUTTER, Match};

use super::scan;
use crate::{
    on_both_transports,
    support::World,
    tools::{ORDER, assert_says, check, column, fields, minutes_ago, steady_shelf},
};

on_both_transports!(
    the_soonest_empty_come_first_and_the_rest_are_counted,
    a_region_a_category_or_the_watch_list_picks_the_shelves,
    the_lines_feed_a_plan_and_are_not_suggested_twice,
    an_order_that_waits_for_a_buyer_is_pointed_out,
);

fn ham_at_five_stores(world: &World) -> Value {
    for (store, on_hand) in [("1", 20), ("2", 900), ("3", -2), ("47", 3), ("102", 10)] {
        steady_shelf(world, store, "ham", on_hand);
    }
    json!({"skus": ["ham"], "store_ids": [1, 2, 3, 47, 102]})
}

async fn the_soonest_empty_come_first_and_the_rest_are_counted(world: World) {
    let mut arguments = ham_at_five_stores(&world);
    let gateway = world.gateway().await;
    arguments["limit"] = 3.into();
    let answer = scan(&gateway, arguments).await;
    let found = answer.ok();
    assert_eq!(column(&found["at_risk"], "store_id"), json!(["3", "47", "102"]));
    assert_eq!(fields(&found, &["checked", "omitted", "not_checked"]), json!([5, 1, []]));
    assert_eq!(column(&found["summary"], "at_risk"), json!([1, 1, 1, 1, 0]));
    assert_eq!(found["summary"][4]["name"], "Plzeň Slovany (store 2)");
    assert_eq!(found["at_risk"][0]["transfer"]["from_store_id"], "2");
    assert_says(answer.text(), "\n47|ham|3|24|0|");
    assert_says(answer.text(), found["warnings"][0].as_str().unwrap());
    assert_eq!(world.audit().len(), 1);
    assert_says(
        world.last_step(),
        "at 5 stores. 4 of the 5 checked are at risk. The most urgent is",
    );

    let shown = ["on_hand", "units_sold_last_24h", "on_order"];
    assert_eq!(
        fields(&found["at_risk"][1], &shown),
        fields(&check(&gateway, "47", "ham").await.ok(), &shown)
    );
}

async fn a_region_a_category_or_the_watch_list_picks_the_shelves(mut world: World) {
    world.assortment(&format!("sku,category,watch\n{BUTTER},Dairy,yes\nham,Deli,\nsalami,Deli,\n"));
    for sku in ["ham", "salami"] {
        world.mock.set_sku(sku, json!({}));
    }
    let gateway = world.gateway().await;
    let deli = scan(&gateway, json!({"category": "deli", "region": "ZLINSKY"})).await.ok();
    assert_eq!(column(&deli["summary"], "checked"), json!([2, 2, 2, 2, 2, 2]));
    assert_says(&deli["summary"][0]["name"], "Zlín");
    world.mock.assert_count(Match::inventory().query("sku", BUTTER), 0);
    assert_eq!(
        scan(&gateway, json!({"store_ids": [47, 102], "region": "Praha"})).await.ok()["checked"],
        1
    );
    world.mock.assert_count(Match::inventory().query("sku", BUTTER).store("47"), 1);
    assert_says(
        scan(&gateway, json!({"region": "Tirol"})).await.err("invalid_arguments"),
        "Jihočeský",
    );
    assert_says(
        scan(&gateway, json!({"category": "Toys"})).await.err("invalid_arguments"),
        "Dairy, Deli",
    );
}

async fn the_lines_feed_a_plan_and_are_not_suggested_twice(world: World) {
    let arguments = ham_at_five_stores(&world);
    let gateway = world.gateway().await;
    let found = scan(&gateway, arguments.clone()).await.ok()["at_risk"].clone();
    let line = |at: &Value| json!({"store_id": at["store_id"], "sku": at["sku"], "quantity": at["suggested_quantity"]});
    let lines: Value = found.as_array().unwrap().iter().map(line).collect();
    let plan = gateway.call("submit_replenishment_plan", json!({"lines": lines})).await.ok();
    assert_eq!(column(&plan["orders"], "status"), json!(vec!["submitted"; 4]));
    let after = scan(&gateway, arguments).await.ok();
    assert_eq!(column(&after["at_risk"], "on_order"), column(&lines, "quantity"));
    assert_eq!(column(&after["at_risk"], "suggested_quantity"), json!([0, 0, 0, 0]));
}

async fn an_order_that_waits_for_a_buyer_is_pointed_out(world: World) {
    let arguments = ham_at_five_stores(&world);
    let gateway = world.gateway().await;
    let order =
        gateway.call(ORDER, json!({"store_id": "47", "sku": "ham", "quantity": 600})).await.ok();
    assert_eq!(order["status"], "pending_approval");
    assert_says(
        &scan(&gateway, arguments).await.ok()["warnings"],
        "Do not order them again: 600 × ham at store 47.",
    );
}

#[tokio::test]
async fn the_audit_step_names_the_most_urgent_shelf_even_if_it_needs_no_order() {
    let world = World::new().await;
    let mut arguments = ham_at_five_stores(&world);
    arguments["limit"] = 1.into();
    let gateway = world.gateway().await;
    gateway.call(ORDER, json!({"store_id": "3", "sku": "ham", "quantity": 200})).await.ok();
    let found = scan(&gateway, arguments).await.ok();
    assert_eq!(column(&found["at_risk"], "store_id"), json!(["47"]));
    assert_says(world.last_step(), "(store 3). 3 should be ordered for.");
}

#[tokio::test]
async fn a_whole_chain_costs_two_requests_a_store_and_fits_in_12_kb() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    for store in 150..=180 {
        world.mock.set_on_hand(&store.to_string(), BUTTER, 1);
    }
    // A long reply first, so that no shorter one is suspected of having been capped.
    world.mock.set_sales("1", "ham", (1..1000).map(|row| (minutes_ago(row), 1)));
    check(&gateway, "1", "ham").await.ok();
    world.mock.clear_journal();
    let answer = scan(&gateway, json!({"skus": [BUTTER]})).await;
    let found = answer.ok();
    assert_eq!((&found["checked"], found["at_risk"].as_array().unwrap().len()), (&json!(180), 25));
    let total = |name| {
        column(&found["summary"], name)
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_u64)
            .sum::<u64>()
    };
    assert_eq!(
        (total("checked"), total("at_risk")),
        (180, 25 + found["omitted"].as_u64().unwrap())
    );
    assert_eq!(found["summary"].as_array().unwrap().len(), 13);
    world.mock.assert_count(Match::get("/v1/stores/*/*"), 360);
    world.mock.assert_count(Match::any(), 362);
    let bytes = answer.0["result"].to_string().len();
    assert!(bytes < 12_000, "{bytes} bytes");
}
