//! Arbitrary replies, on each of StoreLink's routes.

use fastrand::Rng;
use serde_json::{Value, json};
use storelink_mock::{Match, Stub};

use super::{
    Judge, assert_clean_traces, capped_gateway,
    junk::{junk, spoil},
};
use crate::{
    support::World,
    tools::{CHECK, ORDER, SCAN, minutes_ago},
};

const ROUNDS: u32 = 36;

fn spoilt(dice: &mut Rng, route: Match, mut body: Value, key: &str) -> Stub {
    for _ in 0..dice.u8(1..3) {
        let with = if dice.u8(..8) == 0 { key.into() } else { junk(dice, 1) };
        spoil(dice, &mut body, with);
    }
    let mut text = body.to_string();
    if dice.u8(..12) == 0 {
        text.truncate(text.floor_char_boundary(dice.usize(..text.len())));
    }
    // Those that are retried have tests of their own, and would only make this one slow.
    let status = if dice.u8(..10) == 0 { dice.choice([204, 304, 400, 404]).unwrap() } else { 200 };
    Stub::on(route).status(status).header("Retry-After", dice.u64(..).to_string()).body(text)
}

/// Each round has a store, a product and a supplier of its own, so that no cache spares a reader.
async fn throw_at(route: Match, sound: impl Fn(&str) -> Value, tools: &[&str]) {
    let world = World::new().await;
    let mut dice = Rng::with_seed(8);
    let mut gateway = capped_gateway(&world).await;
    let judge = Judge::of(&gateway.tools().await);
    let mut unspoilt = 0;
    for round in 1..=ROUNDS {
        let id = round.to_string();
        world.mock.set_supplier(&id, json!({"name": "Dairy", "lead_time_days": 2}));
        world.mock.set_sku(&id, json!({"supplier_id": id}));
        let stub = spoilt(&mut dice, route.clone(), sound(&id), &world.mock.key("180").unwrap());
        let input = format!("{stub:?}");
        world.mock.clear_stubs();
        world.mock.stub(stub);
        world.mock.clear_journal();
        for tool in tools {
            let arguments = match *tool {
                "list_stores" => json!({}),
                SCAN => json!({"store_ids": [id], "skus": [id]}),
                ORDER => json!({"store_id": id, "sku": id, "quantity": 8}),
                STATUS => json!({"store_id": id, "order_id": format!("R-{}", 1041 + round)}),
                _ => json!({"store_id": id, "sku": id}),
            };
            let answer = gateway.call(tool, arguments).await;
            judge.check(tool, &answer, &input);
            unspoilt += usize::from(!answer.is_error());
        }
        // An order that StoreLink turned down may be asked for again.
        let mut posts = world.mock.requests(Match::any().method("POST"));
        posts.retain(|post| post.status < Some(400));
        assert!(posts.len() <= usize::from(tools.contains(&ORDER)), "{input}");
        if world.mock.count(route.clone()) == 0 {
            // The list of stores is cached whole.
            gateway = capped_gateway(&world).await;
        }
    }
    assert!(unspoilt > 0);
    assert_clean_traces(&world);
}

const STATUS: &str = "get_replenishment_order_status";

fn store(id: &str) -> Value {
    json!({"store_id": id, "name": "Shop", "city": "Brno", "region": "South", "timezone": "Europe/Prague"})
}

fn order(id: &str) -> Value {
    json!({
        "order_id": format!("X-{id}"), "status": "shipped", "store_id": id, "sku": id, "quantity": 8,
        "created_at": minutes_ago(5), "expected_delivery": minutes_ago(-3000),
    })
}

#[tokio::test]
async fn any_list_of_stores_is_survived() {
    let stores = |id: &str| json!({"stores": [store(id), store("47")], "next_cursor": null});
    throw_at(Match::get("/v1/stores"), stores, &["list_stores", SCAN]).await;
}

#[tokio::test]
async fn any_store_is_survived() {
    throw_at(Match::get("/v1/stores/*"), store, &[CHECK]).await;
}

#[tokio::test]
async fn any_inventory_is_survived() {
    let inventory =
        |id: &str| json!({"store_id": id, "sku": id, "on_hand": 3, "as_of": minutes_ago(5)});
    throw_at(Match::inventory(), inventory, &[CHECK, SCAN]).await;
}

#[tokio::test]
async fn any_sales_are_survived() {
    let row = |day: i64| json!({"transaction_id": day, "timestamp": minutes_ago(day * 1440 + 90), "quantity": 3});
    let sales =
        |_: &str| json!({"transactions": Vec::from_iter((0..27).map(row)), "next_cursor": null});
    throw_at(Match::pos(), sales, &[CHECK, SCAN]).await;
}

#[tokio::test]
async fn any_product_is_survived() {
    let product = |id: &str| json!({"sku": id, "name": "Ham", "category": "Deli", "supplier_id": id, "case_pack": 6, "shelf_life_days": 9, "unit": "kg"});
    throw_at(Match::get("/v1/skus/*"), product, &["get_sku_report", ORDER]).await;
}

#[tokio::test]
async fn any_supplier_is_survived() {
    let supplier = |id: &str| json!({"supplier_id": id, "name": "Dairy", "lead_time_days": 2, "min_order_quantity": 6});
    throw_at(Match::get("/v1/suppliers/*"), supplier, &["get_sku_report", ORDER]).await;
}

#[tokio::test]
async fn any_answer_to_an_order_is_survived_and_the_order_is_not_sent_again() {
    throw_at(Match::place_order(), order, &[ORDER, ORDER, CHECK]).await;
}

#[tokio::test]
async fn any_order_status_is_survived() {
    throw_at(Match::order_status(), order, &[ORDER, STATUS, CHECK]).await;
}
