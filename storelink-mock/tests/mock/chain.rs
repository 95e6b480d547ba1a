use std::collections::{BTreeMap, BTreeSet};

use storelink_mock::Dialect;

use super::*;

#[tokio::test]
async fn butter_has_the_figures_of_the_butter_task() {
    let rig = Rig::start().await;
    for (store, on_hand, sold) in [("47", 2, 10.0), ("102", 12, 14.0)] {
        assert_eq!(rig.on_hand(store, BUTTER).await, on_hand);
        assert_eq!(units(&rig.sales(store, BUTTER, hours_ago(24)).await), sold);
        assert!(
            (units(&rig.sales(store, BUTTER, hours_ago(28 * 24)).await) - 28.0 * sold).abs() <= 1.0
        );
    }
    assert_eq!(rig.json("/v1/stores/47").await["name"], "Praha Vinohrady");
    assert_eq!(rig.json("/v1/stores/102").await["city"], "Brno");
    assert_eq!(
        rig.json("/v1/skus/8847291").await,
        json!({"sku": BUTTER, "name": "Madeta butter 250g", "category": "Dairy", "supplier_id": "S-1", "shelf_life_days": 21})
    );
    assert_eq!(
        rig.json("/v1/suppliers/S-1").await,
        json!({"supplier_id": "S-1", "name": "Madeta", "lead_time_days": 2})
    );
}

#[tokio::test]
async fn the_180_stores_come_in_pages_and_have_distinct_names() {
    let rig = Rig::with(MockStoreLink::builder().page_size(100)).await;
    let first = rig.json("/v1/stores").await;
    let second =
        rig.json(&format!("/v1/stores?cursor={}", first["next_cursor"].as_str().unwrap())).await;
    assert!(second.get("next_cursor").is_none());
    let stores = [&first, &second].into_iter().flat_map(|page| page["stores"].as_array().unwrap());
    assert_eq!(
        stores.map(|store| store["name"].as_str().unwrap()).collect::<BTreeSet<_>>().len(),
        180
    );
    assert_eq!(rig.get("/v1/stores?cursor=nonsense").await.status(), 400);
}

#[tokio::test]
async fn the_assortment_lists_18000_distinct_products_as_the_api_has_them() {
    let rig = Rig::start().await;
    let text = rig.mock.assortment_csv();
    let rows: Vec<BTreeMap<String, String>> =
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 18_000);
    assert_eq!(rows.iter().map(|row| &row["name"]).collect::<BTreeSet<_>>().len(), 18_000);
    assert!(rows.iter().any(|row| row["name"].contains("Máslo")));
    let watched: Vec<_> =
        rows.iter().filter(|row| row["watch"] == "yes").map(|row| &*row["sku"]).collect();
    assert!(watched.len() == 5 && watched.contains(&BUTTER));
    for row in rows.iter().step_by(457) {
        let product = rig.json(&format!("/v1/skus/{}", row["sku"])).await;
        assert_eq!(product["name"], row["name"]);
        let supplier =
            rig.json(&format!("/v1/suppliers/{}", product["supplier_id"].as_str().unwrap())).await;
        assert!(supplier["lead_time_days"].is_u64());
    }
    assert_eq!(rig.get("/v1/skus/8858000").await.status(), 404);
}

#[tokio::test]
async fn sales_are_the_same_whatever_the_window_or_page_size_and_never_in_the_future() {
    let rig = Rig::start().await;
    let since = hours_ago(100);
    let until = Timestamp::now();
    let long = rig.sales("3", BUTTER, hours_ago(28 * 24)).await;
    assert!(long.iter().all(|row| time(row) <= Timestamp::now()));
    rig.mock.set_page_size(3);
    let mut short = rig.sales("3", BUTTER, since).await;
    short.retain(|row| time(row) < until);
    assert!(short.len() > 3);
    assert_eq!(
        short,
        long.into_iter().filter(|row| (since..until).contains(&time(row))).collect::<Vec<_>>()
    );
}

#[tokio::test]
async fn a_minority_of_positions_is_short_and_a_few_are_not_carried() {
    let rig = Rig::start().await;
    let mut short = 0;
    let mut missing = 0;
    let mut weighed = 0;
    let mut returns = 0;
    for n in 0..400 {
        let store = (n % 180 + 1).to_string();
        let sku = (8_840_000 + n * 43).to_string();
        if rig.get(&format!("/v1/stores/{store}/inventory?sku={sku}")).await.status() == 404 {
            missing += 1;
            continue;
        }
        let on_hand = rig.on_hand(&store, &sku).await.as_f64().unwrap();
        let week = rig.sales(&store, &sku, hours_ago(7 * 24)).await;
        short += i32::from(on_hand < units(&week) / 7.0);
        weighed += i32::from(on_hand.fract() != 0.0);
        returns += week.iter().filter(|row| row["quantity"].as_f64().unwrap() < 0.0).count();
    }
    assert!((35..=65).contains(&short), "{short} of 400 are short");
    assert!((1..=25).contains(&missing), "{missing} of 400 are not carried");
    assert!(weighed > 0 && returns > 0);
}

#[tokio::test]
async fn since_may_have_an_offset_if_it_is_encoded() {
    let rig = Rig::start().await;
    let noon: Timestamp = "2020-01-01T12:00:00Z".parse().unwrap();
    rig.mock.set_sales("47", BUTTER, [(noon - SignedDuration::from_secs(1), 1), (noon, 2)]);
    let path = "/v1/stores/47/pos?sku=8847291&since=2020-01-01T13:00:00";
    assert_eq!(
        units(rig.json(&format!("{path}%2B01:00")).await["transactions"].as_array().unwrap()),
        2.0
    );
    assert_eq!(rig.get(&format!("{path}+01:00")).await.status(), 400);
}

#[tokio::test]
async fn the_reshaped_dialect_changes_every_body() {
    let rig = Rig::with(MockStoreLink::builder().dialect(Dialect::Reshaped)).await;
    assert_eq!(rig.json("/v1/stores/47/inventory?sku=8847291").await["stock"]["units"], 2);
    let sales = rig.json(&format!("/v1/stores/47/pos?sku=8847291&since={}", hours_ago(24))).await;
    assert_eq!((sales.as_array().unwrap().len(), &sales[0]["qty"]), (10, &json!(1)));
    assert_eq!(rig.json("/v1/stores").await["data"][46]["address"]["town"], "Praha");
    assert_eq!(rig.json("/v1/skus/8847291").await["group"]["name"], "Dairy");
    assert_eq!(rig.json("/v1/suppliers/S-1").await["terms"]["lead_days"], 2);
    assert_eq!(rig.order().send().await.unwrap().status(), 400);
    let reply = rig.order().json(&json!({"item": BUTTER, "units": 8})).send().await.unwrap();
    assert_eq!(reply.json::<Value>().await.unwrap()["order"]["ref"], "R-1042");
}
