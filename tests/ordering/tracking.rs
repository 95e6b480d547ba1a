//! Status, history, lists and what is on order.

use super::*;
use crate::on_both_databases;

on_both_databases!(
    checks_made_together_each_see_their_own_shelfs_orders,
    status_is_fresh_and_keeps_each_change_once,
    a_stock_check_asks_about_an_order_every_fifteen_minutes,
    a_long_overdue_order_stops_counting,
    lists_filter_by_store_product_and_status,
);

const STATUS: &str = "get_replenishment_order_status";

async fn status_is_fresh_and_keeps_each_change_once(world: World) {
    let gateway = world.gateway().await;
    let order = gateway.order_butter("47", 8).await.ok();
    for (now, coming) in [("picking", 8), ("picking", 8), ("shipped", 8), ("delivered", 0)] {
        world.mock.set_order_status("R-1042", now).unwrap();
        assert_eq!(gateway.call(STATUS, json!({"order_id": "R-1042"})).await.ok()["status"], now);
        assert_eq!(on_order(&gateway).await, coming);
    }
    let history = each(&status(&world.gateway().await, &order).await["history"], "status");
    assert_eq!(history, json!(["unconfirmed", "submitted", "picking", "shipped", "delivered"]));
}

async fn a_stock_check_asks_about_an_order_every_fifteen_minutes(world: World) {
    let gateway = world.gateway().await;
    let ledger = Ledger::of(&world);
    for (store_order, ending) in [("R-1042", "cancelled"), ("R-1043", "delivered")] {
        gateway.order_butter("47", 8).await.ok();
        world.mock.set_order_status(store_order, ending).unwrap();
        world.pass_minutes(12);
        assert_eq!(on_order(&gateway).await, 8);
        world.pass_minutes(3);
        assert_eq!(on_order(&gateway).await, 0);
    }
    world.mock.assert_count(Match::order_status(), 2);
    assert_eq!(ledger.statuses().await, ["cancelled", "delivered"]);
}

async fn a_long_overdue_order_stops_counting(world: World) {
    let gateway = world.gateway().await;
    gateway.order_butter("47", 8).await.ok();
    world.mock.set_order_status("R-1042", "shipped").unwrap();
    world.pass_minutes(10 * 24 * HOUR);
    let stock = gateway.check_butter("47").await.ok();
    assert_eq!(stock["on_order"], 0);
    assert_says(&stock["warnings"], "over a week late");
}

async fn lists_filter_by_store_product_and_status(world: World) {
    let gateway = world.gateway().await;
    lost_order(&world, &gateway).await;
    held_order(&gateway).await;
    gateway.call(CREATE, json!({"store_id": 102, "sku": 8_841_000, "quantity": 5})).await.ok();
    for (filter, quantities) in [
        (json!({}), json!([5, 600, 8])),
        (json!({"store_id": 47}), json!([600, 8])),
        (json!({"sku": 8_841_000}), json!([5])),
        (json!({"status": " Unconfirmed "}), json!([8])),
        (json!({"status": "pending_approval", "store_id": 102}), json!([])),
        (json!({"status": "a\0' OR 1 = 1"}), json!([])),
    ] {
        assert_eq!(each(&list(&gateway, filter).await["orders"], "quantity"), quantities);
    }
    gateway
        .call("list_replenishment_orders", json!({"cursor": "next"}))
        .await
        .err("invalid_arguments");
}

#[tokio::test]
async fn a_status_that_cannot_be_trusted_is_as_last_heard() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let order = gateway.order_butter("47", 8).await.ok();
    let asked = || Stub::on(Match::order_status());
    let id_given_out_again = json!({"order_id": "R-1042", "sku": "8841000", "status": "cancelled"});
    for reply in [asked().status(404), asked().json(id_given_out_again), asked().status(500)] {
        world.mock.clear_stubs();
        world.mock.stub(reply);
        let answer = status(&gateway, &order).await;
        assert_eq!(answer["status"], "submitted");
        assert_says(&answer["warnings"], "as last heard");
    }
    assert_repeats(&gateway.order_butter("47", 8).await, &order, "submitted");
}

#[tokio::test]
async fn an_order_raised_elsewhere_can_be_looked_up_but_is_not_on_order() {
    let mut world = World::new().await;
    world.gateway().await.order_butter("47", 8).await.ok();
    let other_ledger = format!("sqlite://{}", world.path("other.db").display());
    let gateway = world.set("STORELINK_DATABASE_URL", other_ledger).gateway().await;
    assert_says(
        gateway.call(STATUS, json!({"order_id": "R-1042"})).await.err("not_found"),
        "store_id",
    );
    let found = gateway.call(STATUS, json!({"order_id": "R-1042", "store_id": 47})).await.ok();
    let got = json!([found["status"], found["reference"], on_order(&gateway).await]);
    assert_eq!(got, json!(["submitted", null, 0]));
}

#[tokio::test]
async fn a_slip_in_a_status_an_id_or_a_sku_is_forgiven_or_named() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    gateway.order_butter("47", 8).await.ok();
    assert_says(
        &list(&gateway, json!({"status": "submited"})).await["warnings"],
        "none of the usual statuses",
    );
    assert_eq!(
        gateway.call(STATUS, json!({"order_id": "r-1042"})).await.ok()["status"],
        "submitted"
    );
    let unknown = json!({"store_id": "47", "sku": "88472911", "quantity": 6});
    let refused = gateway.call("create_replenishment_order", unknown).await;
    assert!(refused.is_error());
    assert_says(refused.text(), "SKU 88472911");
}

async fn checks_made_together_each_see_their_own_shelfs_orders(world: World) {
    let gateway = world.gateway().await;
    for store in 1..=20 {
        gateway.order_butter(&store.to_string(), store).await.ok();
    }
    let stores = Vec::from_iter((0..80).map(|turn| turn % 40 + 1));
    let checks =
        join_all(stores.iter().map(async |store| gateway.check_butter(&store.to_string()).await))
            .await;
    for (store, check) in stores.into_iter().zip(checks) {
        assert_eq!(check.ok()["on_order"], if store <= 20 { store } else { 0 });
    }
}
