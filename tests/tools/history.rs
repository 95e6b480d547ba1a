//! Four weeks of sales, at no more cost to StoreLink than one day's.

use jiff::Timestamp;
use serde_json::json;
use storelink_mock::{HistoryLimit, Match, Stub};

use super::{assert_says, check, minutes_ago, steady_shelf};
use crate::{on_both_transports, support::World};

on_both_transports!(a_repeat_asks_only_for_the_recent_part_and_sees_late_sales);

async fn a_repeat_asks_only_for_the_recent_part_and_sees_late_sales(world: World) {
    steady_shelf(&world, "47", "ham", 5);
    let gateway = world.gateway().await;
    assert_says(
        &check(&gateway, "47", "ham").await.ok()["forecast"]["explanation"],
        "Sells about 24 a day",
    );
    world.mock.assert_count(Match::get("/v1/stores/47/*"), 2);

    world.mock.clear_journal();
    world.mock.add_sales("47", "ham", [(minutes_ago(20 * 60), 3)]);
    let again = check(&gateway, "47", "ham").await.ok();
    assert_eq!(again["units_sold_last_24h"], 27);
    assert!(again["forecast"]["chance_empty_today"].is_number());
    world.mock.assert_count(Match::any(), 2);
    let since: Timestamp = world.mock.requests(Match::pos())[0].query["since"].parse().unwrap();
    assert!((minutes_ago(50 * 60)..minutes_ago(47 * 60)).contains(&since), "{since}");
}

#[tokio::test]
async fn the_last_24_hours_are_right_however_the_history_is_held_back() {
    let world = World::new().await;
    steady_shelf(&world, "47", "ham", 5);
    let caps = [25, 50, 99, 100, 137, 512, 650].map(HistoryLimit::CapRows);
    let days = [
        HistoryLimit::RefuseBeyondDays(7),
        HistoryLimit::ClampToDays(2),
        HistoryLimit::ClampToDays(14),
    ];
    for limit in caps.into_iter().chain(days) {
        world.mock.set_history_limit(limit);
        let gateway = world.gateway().await;
        assert_eq!(check(&gateway, "47", "ham").await.ok()["units_sold_last_24h"], 24, "{limit:?}");
        world.mock.clear_journal();
        assert_eq!(
            check(&gateway, "47", "ham").await.ok()["units_sold_last_24h"],
            24,
            "{limit:?}, again"
        );
        world.mock.assert_count(Match::any(), 2);
    }
}

#[tokio::test]
async fn a_cap_found_at_one_shelf_is_recognised_at_the_next() {
    let world = World::new().await;
    world.mock.set_history_limit(HistoryLimit::CapRows(137));
    steady_shelf(&world, "47", "ham", 5);
    // Here the cap falls within the last day, where nothing in the reply gives it away.
    world.mock.set_sales("102", "ham", (0..140).map(|hour| (minutes_ago(hour * 60 + 30), 1)));
    let gateway = world.gateway().await;
    for store in ["47", "102"] {
        assert_eq!(check(&gateway, store, "ham").await.ok()["units_sold_last_24h"], 24);
    }
}

#[tokio::test]
async fn a_cap_below_one_days_rows_makes_the_day_unknown() {
    let world = World::new().await;
    world.mock.set_history_limit(HistoryLimit::CapRows(20));
    steady_shelf(&world, "47", "ham", 5);
    assert_says(
        check(&world.gateway().await, "47", "ham").await.err("storelink_bad_reply"),
        "only 20 till rows",
    );
}

#[tokio::test]
async fn a_slow_seller_costs_two_requests_once_storelink_has_given_a_longer_reply() {
    let world = World::new().await;
    steady_shelf(&world, "47", "ham", 5);
    world.mock.set_sales("102", "ham", (2..20).map(|day| (minutes_ago(day * 24 * 60), 1)));
    let gateway = world.gateway().await;
    check(&gateway, "47", "ham").await.ok();
    assert_eq!(check(&gateway, "102", "ham").await.ok()["units_sold_last_24h"], 0);
    world.mock.assert_count(Match::pos(), 2);
}

#[tokio::test]
async fn without_the_history_the_forecast_says_so_and_comes_back_later() {
    let world = World::new().await;
    world.mock.stub(Stub::on(Match::pos()).body("cut off").times(1));
    let gateway = world.gateway().await;
    let stock = gateway.check_butter("47").await.ok();
    assert_eq!(
        json!([stock["demand_gap"], stock["forecast"]["chance_empty_today"]]),
        json!([8, null])
    );
    assert_says(&stock["forecast"]["explanation"], "did not give the sales history");
    assert!(gateway.check_butter("47").await.ok()["forecast"]["chance_empty_today"].is_number());
}
