//! A StoreLink whose bodies are not as assumed needs configuration, and no new build.

use std::collections::BTreeSet;

use serde_json::json;
use storelink_mock::{BUTTER, Dialect, MockStoreLink};

use super::{assert_says, doctor::two_stores};
use crate::support::{Database, World};

const PAGE: &str = include_str!("../../docs/field-mapping.md");
/// What Korral IT would have to tell us, since doctor never orders.
const ORDER_REQUEST: &str = "[storelink.fields]\n\"order_request.sku\" = \"item\"\n\"order_request.quantity\" = \"units\"\n";

async fn reshaped() -> World {
    let mock =
        MockStoreLink::builder().dialect(Dialect::Reshaped).page_size(100).start().await.unwrap();
    two_stores(World::with(mock, Database::Sqlite).await)
}

async fn assert_the_butter_task_runs(world: &World) {
    let gateway = world.gateway().await;
    for (store, figures) in [("47", json!([2, 10, 8])), ("102", json!([12, 14, 2]))] {
        let stock = gateway.check_butter(store).await.ok();
        assert_eq!(
            json!([stock["on_hand"], stock["units_sold_last_24h"], stock["demand_gap"]]),
            figures
        );
    }
    let report = gateway.call("get_sku_report", json!({"sku": BUTTER})).await.ok();
    assert_eq!(
        json!([report["product_name"], report["lead_time_days"].as_f64()]),
        json!(["Madeta butter 250g", 2.0])
    );
    let order = gateway.order_butter("47", 8).await.ok();
    let real = world.mock.orders().pop().unwrap();
    assert_eq!(
        (&order["status"], &order["order_id"]),
        (&json!("submitted"), &json!(real.order_id))
    );
    assert_eq!((&*real.store_id, real.quantity), ("47", 8));
}

#[tokio::test]
async fn the_documented_mapping_does_the_butter_task() {
    let mut world = reshaped().await;
    world.gateway().await.check_butter("47").await.err("storelink_bad_reply");
    world.config(PAGE.split_once("```toml\n").unwrap().1.split_once("```").unwrap().0);
    assert_the_butter_task_runs(&world).await;
    assert_says(
        &world.run(&["doctor", "--sku", BUTTER]).await.ok(),
        &["ok order GET", "No faults"],
    );
}

#[tokio::test]
async fn every_field_is_documented() {
    // The refusal of an unknown field lists all the real ones.
    let mut world = World::new().await;
    let ran = world.config("[storelink.fields]\nunknown = '/x'").run(&["serve"]).await;
    let refusal = ran.err();
    let (_, list) = refusal.split_once("the fields are ").unwrap();
    let names: Vec<_> = list.trim().trim_end_matches(" in `fields`").split(", ").collect();
    assert!(names.contains(&"inventory.on_hand"), "{list}");
    for name in names {
        let (body, key) = name.split_once('.').unwrap();
        let row = PAGE.lines().find(|row| row.starts_with(&format!("| `{body}` |"))).unwrap();
        assert!(row.contains(&format!("`{key}`")), "{name}");
    }
}

#[tokio::test]
async fn following_doctor_gets_to_a_working_mapping() {
    let mut world = reshaped().await;
    let mut config = ORDER_REQUEST.to_owned();
    world.config(&config).gateway().await.order_butter("102", 6).await.ok();
    let doctor = ["doctor", "--sku", BUTTER, "--store", "102", "--order", "R-1042"];

    let first = world.run(&doctor).await;
    assert_says(
        &first.stdout,
        &["inventory.on_hand (at \"/on_hand\") is missing", "/stock/units = 12"],
    );
    assert_says(
        &first.stdout,
        &["pos.transactions", "pos.quantity", "pos.timestamp", "unchecked supplier"],
    );
    let mut ran = first;
    // The second round reaches the supplier, whose id the first round found.
    for _ in 0..2 {
        assert!(!ran.success);
        let lines =
            ran.stdout.split_once("[storelink.fields]\n").unwrap().1.split_once("\n\n").unwrap().0;
        config += &format!("{lines}\n");
        ran = world.config(&config).run(&doctor).await;
    }
    assert!(!ran.ok().contains("[storelink.fields]"));
    assert_the_butter_task_runs(&world).await;
    let documented: BTreeSet<_> = PAGE.lines().collect();
    assert_eq!(config.lines().find(|line| !documented.contains(line)), None);
}
