//! What an order still brings once StoreLink, a delivery or a buyer has changed it.

use jiff::SignedDuration;
use storelink_mock::MADETA;

use super::*;
use crate::on_both_databases;

on_both_databases!(
    a_later_cut_counts_and_its_units_can_be_ordered_once,
    a_write_off_frees_its_units_and_a_whole_one_frees_the_shelf,
    received_goods_count_as_stock_for_a_day_and_the_answer_says_when,
);

async fn with_deliveries(world: &mut World) -> Gateway {
    world.set("STORELINK_TOOLSETS", "stock,orders,deliveries").gateway().await
}

fn accepted_as(reply: Value) -> Stub {
    post().status(201).json(reply).times(1)
}

#[tokio::test]
async fn a_cut_in_the_reply_counts_and_both_figures_are_shown() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let reply = json!({"order_id": "R-7", "status": "confirmed", "quantity": 10});
    world.mock.stub(accepted_as(reply.clone()));
    world.mock.stub(Stub::on(Match::order_status()).json(reply));
    let order = assert_new(&gateway.order_butter("47", 70).await, "confirmed");
    let listed = list(&gateway, json!({})).await["orders"][0].clone();
    let printed: Value =
        serde_json::from_str(&buyer(&world, &["list", "--json"]).await.ok()).unwrap();
    for shown in [&order, &listed, &status(&gateway, &order).await, &printed[0]] {
        let figures =
            json!([shown["quantity"], shown["confirmed_quantity"], shown["still_to_arrive"]]);
        assert_eq!(figures, json!([70, 10, 10]), "{shown}");
        assert_says(&shown["message"], "cut it from 70 to 10");
    }
    assert_says(buyer(&world, &["list"]).await.ok(), "cut it from 70 to 10");
    let stock = gateway.check_butter("47").await.ok();
    assert_eq!(stock["on_order"], 10);
    assert!(stock["suggested_quantity"].as_u64() > Some(0), "{stock}");
    assert_says(&stock["warnings"], "from 70 to 10");
}

async fn a_later_cut_counts_and_its_units_can_be_ordered_once(world: World) {
    let gateway = world.gateway().await;
    let first = gateway.order_butter("47", 70).await.ok();
    world.mock.set_order_quantity("R-1042", 10).unwrap();
    world.pass_minutes(15);
    assert_eq!(on_order(&gateway).await, 10);

    assert_repeats(&gateway.order_butter("47", 70).await, &first, "submitted");
    assert_eq!(gateway.call(CREATE, previewed(butter(47, 61))).await.ok()["would"], "hold");
    let second = assert_new(&gateway.order_butter("47", 40).await, "submitted");
    assert_repeats(&gateway.order_butter("47", 40).await, &second, "submitted");
    assert_new(&gateway.order_butter("47", 20).await, "submitted");
    assert_new(&gateway.order_butter("47", 1).await, "pending_approval");
    assert_eq!((on_order(&gateway).await, posts(&world)), (json!(70), 3));
}

#[tokio::test]
async fn a_raise_counts_and_frees_nothing() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let order = gateway.order_butter("47", 8).await.ok();
    world.mock.set_order_quantity("R-1042", 12).unwrap();
    assert_says(&status(&gateway, &order).await["message"], "raised it from 8 to 12");
    assert_eq!(on_order(&gateway).await, 12);
    assert_repeats(&gateway.order_butter("47", 8).await, &order, "submitted");
    assert_new(&gateway.order_butter("47", 4).await, "pending_approval");
}

#[tokio::test]
async fn yesterdays_cancelled_units_can_be_ordered_beside_todays_order() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let yesterdays = gateway.order_butter("47", 30).await.ok();
    world.pass_minutes(24 * HOUR);
    assert_new(&gateway.order_butter("47", 10).await, "submitted");
    world.mock.set_order_status("R-1042", "cancelled").unwrap();
    status(&gateway, &yesterdays).await;
    assert_new(&gateway.order_butter("47", 30).await, "submitted");
    assert_new(&gateway.order_butter("47", 5).await, "pending_approval");
}

#[tokio::test]
async fn every_word_for_a_cancellation_finishes_the_order_at_once() {
    let mut world = World::new().await;
    let gateway = world.config("[storelink.statuses]\nStorno = 'cancelled'").gateway().await;
    for word in ["canceled", "Rejected", " CANCELLED ", "STORNO"] {
        let order = assert_new(&gateway.order_butter("47", 8).await, "submitted");
        world.mock.set_order_status(order["order_id"].as_str().unwrap(), word).unwrap();
        // Nobody has asked for its status, and no time has passed.
        assert_eq!(gateway.call(CREATE, previewed(butter(47, 8))).await.ok()["would"], "send");
        assert_eq!(on_order(&gateway).await, 0);
        let dead = status(&gateway, &order).await;
        assert_eq!(dead["status"], "cancelled");
        assert_says(&dead["next_actions"], "will not come");
    }
    assert_eq!(list(&gateway, json!({"status": "open"})).await["orders"], json!([]));
}

#[tokio::test]
async fn an_order_cut_to_nothing_brings_nothing_and_still_answers_a_repeat() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let first = gateway.order_butter("47", 8).await.ok();
    world.mock.set_order_quantity("R-1042", 0).unwrap();
    assert_repeats(&gateway.order_butter("47", 8).await, &first, "submitted");
    let stock = gateway.check_butter("47").await.ok();
    assert_eq!(stock["on_order"], 0);
    assert_says(&stock["warnings"], "would wait for a buyer");
    assert_new(&gateway.order_butter("47", 6).await, "submitted");
    assert_says(
        &gateway.check_butter("47").await.ok()["warnings"],
        "Up to 2, which an earlier order lost",
    );
}

#[tokio::test]
async fn a_cancellation_that_storelink_takes_back_counts_again_and_stops_a_repeat() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let order = gateway.order_butter("47", 70).await.ok();
    world.mock.set_order_status("R-1042", "cancelled").unwrap();
    assert_eq!(status(&gateway, &order).await["status"], "cancelled");
    world.mock.set_order_status("R-1042", "shipped").unwrap();
    world.pass_minutes(15);
    assert_repeats(&gateway.order_butter("47", 70).await, &order, "shipped");
    assert_new(&gateway.order_butter("47", 30).await, "pending_approval");
    assert_eq!((on_order(&gateway).await, posts(&world)), (json!(70), 1));
}

#[tokio::test]
async fn doctor_lists_the_unknown_statuses_until_they_are_mapped() {
    let mut world = World::new().await;
    let gateway = world.gateway().await;
    for (store, word) in [("47", "Storno"), ("102", "failed"), ("5", "shipped")] {
        let order = gateway.order_butter(store, 8).await.ok();
        world.mock.set_order_status(order["order_id"].as_str().unwrap(), word).unwrap();
        status(&gateway, &order).await;
    }
    let doctor = ["doctor", "--json"];
    assert_says(world.run(&doctor).await.ok(), r#"unknown: \"failed\", \"storno\"."#);
    world.config("[storelink.statuses]\nstorno = 'cancelled'\nfailed = 'Cancelled'");
    assert!(!world.run(&doctor).await.ok().contains("storelink.statuses"));
    world.config("[storelink.statuses]\nstorno = 'failed'");
    assert_says(world.run(&["serve"]).await.err(), "`storno` must map to submitted");
    world.config("[storelink.statuses]\ndelivered = 'cancelled'");
    assert_says(world.run(&["serve"]).await.err(), "cannot be given another meaning");
}

async fn a_write_off_frees_its_units_and_a_whole_one_frees_the_shelf(mut world: World) {
    let gateway = with_deliveries(&mut world).await;
    let write_off = async |claim| world.run(&["claims", "close", claim, "--write-off"]).await.ok();
    gateway.order_butter("47", 24).await.ok();
    deliver(&gateway, "DN-1", 0).await;
    write_off("1").await;
    let second = assert_new(&gateway.order_butter("47", 24).await, "submitted");

    let lines = json!([{"sku": BUTTER, "quantity": 14, "order_id": second["order_id"]}]);
    let note = json!({"store_id": "47", "document_number": "DN-2", "lines": lines});
    gateway.call("record_delivery", note).await.ok();
    write_off("2").await;
    let again = gateway.order_butter("47", 24).await;
    assert_repeats(&again, &second, "submitted");
    assert_says(&again.ok()["message"], "wrote off the 10");
    assert_eq!(gateway.call(CREATE, previewed(butter(47, 11))).await.ok()["would"], "hold");
    assert_new(&gateway.order_butter("47", 10).await, "submitted");
    assert_eq!((on_order(&gateway).await, posts(&world)), (json!(10), 3));
}

#[tokio::test]
async fn a_delivery_is_held_against_the_cut_quantity_and_a_later_cut_is_not_taken_for_goods() {
    let mut world = World::new().await;
    let gateway = with_deliveries(&mut world).await;
    let order = gateway.order_butter("47", 70).await.ok();
    world.mock.set_order_quantity("R-1042", 10).unwrap();
    let short = &deliver(&gateway, "DN-1", 6).await["discrepancies"][0];
    assert_eq!(json!([short["expected"], short["delivered"]]), json!([10, 6]));
    world.mock.set_order_quantity("R-1042", 9).unwrap();
    status(&gateway, &order).await;
    deliver(&gateway, "DN-2", 3).await;
    assert_says(world.run(&["claims", "list"]).await.ok().replace("\n", " "), "3 arrived");
}

async fn received_goods_count_as_stock_for_a_day_and_the_answer_says_when(mut world: World) {
    let gateway = with_deliveries(&mut world).await;
    let cover = async || {
        let stock = gateway.check_butter("47").await.ok();
        (json!([stock["on_order"], stock["received_not_booked"]]), stock["warnings"].clone())
    };
    gateway.order_butter("47", 20).await.ok();
    world.mock.set_order_status("R-1042", "shipped").unwrap();
    assert_says(&deliver(&gateway, "DN-1", 12).await["message"], "24 hours at most");
    let until = (world.now() + SignedDuration::from_hours(24)).in_tz("Europe/Prague").unwrap();
    let day = until.strftime("%a %-d %b").to_string();
    world.pass_minutes(24 * HOUR - 10);
    let (figures, warnings) = cover().await;
    assert_eq!(figures, json!([8, 12]));
    assert_says(warnings, &format!("count as stock until {day}"));
    world.pass_minutes(10);
    let (figures, warnings) = cover().await;
    assert_eq!(figures, json!([8, 0]));
    assert_says(warnings, &format!("stopped counting on {day}"));
}

#[tokio::test]
async fn an_unknown_lead_time_is_not_zero_and_is_looked_up_again() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let reply = json!({"order_id": "R-7", "status": "confirmed"});
    let faults = |supplier_is_down: bool| {
        world.mock.clear_stubs();
        world.mock.stub(Stub::on(Match::order_status()).json(reply.clone()));
        if supplier_is_down {
            world.mock.stub(Stub::on(Match::get("/v1/suppliers/*")).status(404));
        }
    };
    world.mock.set_supplier(MADETA, json!({"lead_time_days": 14}));
    faults(true);
    world.mock.stub(accepted_as(reply.clone()));
    gateway.order_butter("47", 70).await.ok();
    world.pass_minutes(8 * 24 * HOUR);
    let stock = gateway.check_butter("47").await.ok();
    assert_eq!(stock["on_order"], 70);
    assert_says(&stock["warnings"], "will arrive is unknown");

    faults(false);
    world.pass_minutes(12 * 24 * HOUR);
    assert_eq!(on_order(&gateway).await, 70);
    world.pass_minutes(2 * 24 * HOUR);
    assert_eq!(on_order(&gateway).await, 0);
}

#[tokio::test]
async fn one_bad_optional_field_loses_only_itself() {
    for (bad, is_named) in [(json!(""), false), (json!("a dozen"), true), (json!(-1), true)] {
        let world = World::new().await;
        let expected = world.gateway().await.check_butter("47").await.ok();
        world.mock.set_supplier(MADETA, json!({"min_order_quantity": bad}));
        world.mock.set_sku(BUTTER, json!({"shelf_life_days": bad}));
        let stock = world.gateway().await.check_butter("47").await.ok();
        assert!(expected["suggested_quantity"].as_u64() > Some(0));
        assert_eq!(stock["suggested_quantity"], expected["suggested_quantity"]);
        assert_eq!(stock["product_name"], expected["product_name"]);
        for field in ["min_order_quantity", "shelf_life_days"] {
            assert_eq!(stock["warnings"].to_string().contains(field), is_named, "{stock}");
        }
    }
}
