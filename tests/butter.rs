//! The main job: compare on-hand with a day's sales, and order the gap where it is above 6.

use serde_json::json;
use storelink_mock::BUTTER;

use crate::{on_both_databases, on_both_transports, support::World};

on_both_transports!(only_the_store_with_a_gap_above_six_gets_an_order);
on_both_databases!(an_order_is_remembered_by_the_next_process);

async fn only_the_store_with_a_gap_above_six_gets_an_order(world: World) {
    let gateway = world.gateway().await;
    for (store, on_hand, sold, risk) in [("47", 2, 10, "high"), ("102", 12, 14, "moderate")] {
        let stock = gateway.check_butter(store).await.ok();
        let figures =
            json!([stock["on_hand"], stock["units_sold_last_24h"], stock["stockout_risk"]]);
        assert_eq!(figures, json!([on_hand, sold, risk]));
        if stock["demand_gap"].as_i64().unwrap() > 6 {
            let order = json!({"store_id": store, "sku": BUTTER, "quantity": stock["demand_gap"], "reason": "the gap is above 6"});
            assert_eq!(
                gateway.call("create_replenishment_order", order).await.ok()["status"],
                "submitted"
            );
        }
    }
    let orders: Vec<_> =
        world.mock.orders().into_iter().map(|order| (order.store_id, order.quantity)).collect();
    assert_eq!(orders, [("47".to_owned(), 8)]);
    assert_eq!(
        world.audit()[1]["message"],
        "Step 2. Ordered 8 × Madeta butter 250g for Praha Vinohrady (store 47), which had 2 left and sold 10 in the \
         last day. Why: \"the gap is above 6\". StoreLink accepted it as order R-1042."
    );
}

async fn an_order_is_remembered_by_the_next_process(world: World) {
    let first = world.gateway().await.order_butter("47", 8).await.ok();
    let gateway = world.gateway().await;
    let again = gateway.order_butter("47", 8).await.ok();
    assert_eq!((&again["reference"], &again["duplicate"]), (&first["reference"], &json!(true)));
    assert_eq!(gateway.check_butter("47").await.ok()["on_order"], 8);
    assert_eq!(world.mock.orders().len(), 1);
}
