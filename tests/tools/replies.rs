//! What StoreLink may send back. A number is right, or it is said to be unknown.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp, tz::Offset};
use serde_json::json;
use storelink_mock::{BUTTER, Match, MockStoreLink, Stub};

use super::{assert_says, column, fields, minutes_ago};
use crate::{on_both_transports, support::World};

on_both_transports!(
    a_missing_or_malformed_figure_is_an_error_that_names_it,
    every_page_of_sales_is_counted,
    a_time_with_an_offset_is_the_same_instant,
    a_redirect_is_not_followed,
    a_product_that_is_not_carried_is_not_zero_stock,
    returns_are_netted_but_sales_never_go_below_zero,
    the_stock_answer_outlives_the_names_and_terms,
);

async fn a_missing_or_malformed_figure_is_an_error_that_names_it(world: World) {
    let gateway = world.gateway().await;
    let at = minutes_ago(5);
    for (route, body, field) in [
        (Match::inventory(), json!({"on_hand": null}), "`on_hand`"),
        (Match::inventory(), json!({"on_hand": ""}), "`on_hand`"),
        (Match::inventory(), json!({"on_hand": "1,5"}), "`on_hand`"),
        (Match::inventory(), json!({"on_hand": 5, "sku": "1"}), "`sku`"),
        (Match::inventory(), json!({"on_hand": 5, "store_id": 102}), "`store_id`"),
        (Match::pos(), json!({"transactions": [{"timestamp": at}]}), "`quantity`"),
        (
            Match::pos(),
            json!({"transactions": [{"timestamp": "2026-01-01 10:00", "quantity": 1}]}),
            "`timestamp`",
        ),
        (Match::pos(), json!({"transactions": null}), "`transactions`"),
        (Match::pos(), json!({"transactions": [], "next_cursor": {}}), "`next_cursor`"),
        (Match::pos(), json!({"transactions": [], "next_cursor": "again"}), "circle"),
    ] {
        world.mock.clear_stubs();
        world.mock.stub(Stub::on(route).json(body));
        assert_says(gateway.check_butter("47").await.err("storelink_bad_reply"), field);
    }
}

async fn every_page_of_sales_is_counted(world: World) {
    world.mock.set_sales("47", BUTTER, (0..1001).map(|row| (minutes_ago(row + 1), 1)));
    assert_eq!(world.gateway().await.check_butter("47").await.ok()["units_sold_last_24h"], 1001);
    world.mock.assert_count(Match::pos(), 2);
}

#[tokio::test]
async fn a_row_pushed_on_to_the_next_page_is_counted_once() {
    let world = World::new().await;
    let at = minutes_ago(5);
    let row = |id: u32| json!({"transaction_id": id, "timestamp": at, "quantity": id});
    world.mock.stub(
        Stub::on(Match::pos().query("cursor", "a+b"))
            .json(json!({"transactions": [row(2), row(4)]})),
    );
    world.mock.stub(
        Stub::on(Match::pos())
            .json(json!({"transactions": [row(1), row(2)], "next_cursor": "a+b"})),
    );
    assert_eq!(world.gateway().await.check_butter("47").await.ok()["units_sold_last_24h"], 7);
}

async fn a_time_with_an_offset_is_the_same_instant(world: World) {
    let row = |minutes, hours, quantity| {
        let timestamp =
            minutes_ago(minutes).display_with_offset(Offset::constant(hours)).to_string();
        json!({"timestamp": timestamp, "quantity": quantity})
    };
    let rows =
        [row(24 * 60 + 20, 1, 100), row(24 * 60 - 20, -1, 3), row(20, 1, 4), row(-90, 1, 1000)];
    world.mock.stub(Stub::on(Match::pos()).json(json!({"transactions": rows})));
    let before = Timestamp::now() - SignedDuration::from_secs(1);
    let stock = world.gateway().await.check_butter("47").await.ok();
    assert_eq!(stock["units_sold_last_24h"], 7);
    assert_says(&stock["warnings"], "dated in the future were left out (1)");
    let since: Timestamp = world.mock.requests(Match::pos())[0].query["since"].parse().unwrap();
    assert!(
        (before..Timestamp::now()).contains(&(since + Duration::from_hours(28 * 24))),
        "{since}"
    );
}

async fn a_redirect_is_not_followed(world: World) {
    let elsewhere = MockStoreLink::start().await.unwrap();
    let location = format!("{}/v1/stores/47/inventory?sku={BUTTER}", elsewhere.url());
    world.mock.stub(Stub::on(Match::inventory()).status(307).header("Location", location));
    assert_says(
        world.gateway().await.check_butter("47").await.err("storelink_bad_reply"),
        "redirects",
    );
    elsewhere.assert_count(Match::any(), 0);
}

async fn a_product_that_is_not_carried_is_not_zero_stock(world: World) {
    world.mock.set_carried("47", BUTTER, false);
    assert_says(
        world.gateway().await.check_butter("47").await.err("not_carried"),
        "not zero stock",
    );
}

async fn returns_are_netted_but_sales_never_go_below_zero(world: World) {
    world.mock.set_sales(
        "47",
        BUTTER,
        [(minutes_ago(9), 0.1), (minutes_ago(8), 2.2), (minutes_ago(7), -2.0)],
    );
    world.mock.set_sales("102", BUTTER, [(minutes_ago(30 * 60), 5), (minutes_ago(7), -5)]);
    let gateway = world.gateway().await;
    let both =
        json!([gateway.check_butter("47").await.ok(), gateway.check_butter("102").await.ok()]);
    assert_eq!(column(&both, "units_sold_last_24h"), json!([0.3, 0]));
    assert_eq!(column(&both, "demand_gap"), json!([-1.7, -12]));
}

async fn the_stock_answer_outlives_the_names_and_terms(world: World) {
    for path in ["/v1/skus/*", "/v1/stores/*"] {
        world.mock.stub(Stub::on(Match::get(path)).body("<html>").times(1));
    }
    let gateway = world.gateway().await;
    let stock = gateway.check_butter("47").await.ok();
    let shown = ["demand_gap", "store_name", "product_name", "suggested_quantity"];
    assert_eq!(fields(&stock, &shown), json!([8, null, null, null]));
    assert_says(&stock["warnings"], "The product's details are unknown");
    assert_eq!(gateway.check_butter("47").await.ok()["product_name"], "Madeta butter 250g");
}
