use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use storelink_mock::BUTTER;

use super::{assert_says, butter, order, record, start};
use crate::support::World;

/// Stores 1 to 4 are empty, 5 is in their city and 6 is not. Each sells one an hour.
async fn transfers_when_the_donor_holds(on_hand: u32) -> (Vec<u64>, Value) {
    let world = World::new().await;
    let stores = ["1", "2", "3", "4", "5", "6"];
    for (store, on_hand) in stores.into_iter().zip([0, 0, 0, 0, on_hand, 5000]) {
        world.mock.set_store(store, json!({"city": if store == "6" { "Brno" } else { "Praha" }}));
        world.mock.set_on_hand(store, BUTTER, on_hand);
        let hours =
            (0..28 * 24).map(|hour| Timestamp::now() - SignedDuration::from_mins(60 * hour + 30));
        world.mock.set_sales(store, BUTTER, hours.map(|at| (at, 1)));
    }
    let scan = json!({"skus": [BUTTER], "store_ids": stores});
    let scan = world.gateway().await.call("find_stockout_risks", scan).await.ok();
    let lines = scan["at_risk"].as_array().unwrap();
    assert_eq!(lines.len(), 4);
    let transfers = lines.iter().filter_map(|line| line.get("transfer"));
    let units = transfers.map(|transfer| {
        assert_eq!(transfer["from_store_id"], "5");
        transfer["quantity"].as_u64().unwrap()
    });
    (units.collect(), scan)
}

#[tokio::test]
async fn a_scan_names_a_donor_in_the_same_city_and_promises_no_unit_twice() {
    let (needs, scan) = transfers_when_the_donor_holds(5000).await;
    assert_eq!(needs.len(), 4);
    assert_says(&scan["next_actions"], "StoreLink has no transfer route");

    // The donor sells 48 itself before a delivery can come, and cannot cover all four.
    let spare = 180 - 48;
    assert!(needs.iter().sum::<u64>() > spare, "{needs:?}");
    let promised: u64 = transfers_when_the_donor_holds(180).await.0.iter().sum();
    assert!((1..=spare).contains(&promised), "{promised}");
}

#[tokio::test]
async fn goods_that_have_arrived_count_as_stock_and_not_as_the_next_delivery() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    order(&gateway, BUTTER, 100).await;
    for (number, arrived, chance) in [("DN-1", 1, 0.9..=1.0), ("DN-2", 99, 0.0..=0.0)] {
        record(&gateway, number, butter(arrived)).await.ok();
        let forecast = &gateway.check_butter("47").await.ok()["forecast"];
        assert!(
            chance.contains(&forecast["chance_empty_before_delivery"].as_f64().unwrap()),
            "{forecast}"
        );
        assert_says(&forecast["explanation"], "received, and not yet booked");
    }
}
