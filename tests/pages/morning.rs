use jiff::Timestamp;

use storelink_mock::Match;

use super::{
    buyer::{Buyer, assert_says, text},
    hold_butter,
};
use crate::support::{Ledger, World};

/// Moves everything in the ledger into the past.
async fn let_hours_pass(world: &World, hours: i64) {
    let ledger = Ledger::of(world);
    ledger.age(hours * 60).await;
    ledger.rows(&format!("UPDATE steps SET at = at - {}", hours * 3_600_000)).await;
}

#[tokio::test]
async fn the_digest_has_what_needs_me_then_what_was_ordered_then_what_failed_since_yesterday() {
    let mut world = World::new().await;
    // A zone in which it is about noon, so that no midnight falls within the test.
    let hours_west = (Timestamp::now().as_second() / 3600) % 24 - 12;
    world.set("STORELINK_TIMEZONE", format!("Etc/GMT{hours_west:+}"));
    let gateway = world.gateway().await;
    gateway.order_butter("47", 8).await.ok();
    gateway.check_butter("999").await.err("store_not_available");
    hold_butter(&gateway, "5", "nobody came").await;
    let_hours_pass(&world, 30).await;
    hold_butter(&gateway, "102", "a promotion").await;

    let buyer = Buyer::new(&world).await;
    let page = text(&buyer.page("/").await);
    let parts = [
        "1 order waits for approval",
        "8 × Madeta butter 250g",
        "Yesterday at 0",
        "R-1042",
        "(store 5) expired",
        "for store 999",
    ];
    let places =
        parts.map(|part| page.find(part).unwrap_or_else(|| panic!("no {part:?} in: {page}")));
    assert!(places.is_sorted(), "{page}");
    assert!(world.run(&["audit"]).await.ok().contains("(store 5) expired"));

    let_hours_pass(&world, 48).await;
    assert_says(&buyer.page("/").await, &["Nothing was ordered in this period"]);
    assert_says(&buyer.page("/?days=3").await, &["R-1042", "for store 999"]);
}

#[tokio::test]
async fn a_pause_stops_the_agent_and_approvals_until_it_is_lifted() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let buyer = Buyer::new(&world).await;
    let reference = hold_butter(&gateway, "102", "a promotion").await;
    assert_says(
        &buyer.submit("/pause", &[("note", "stocktake")]).await,
        &["Ordering is paused. dairy-buyer", "stocktake"],
    );
    gateway.order_butter("47", 8).await.err("ordering_paused");
    assert_says(
        &buyer.submit("/approvals/approve", &[("orders", &reference)]).await,
        &["Nothing was sent or queued", &reference],
    );
    world.mock.assert_count(Match::place_order(), 0);

    assert_says(
        &buyer.submit("/resume", &[]).await,
        &["Ordering has resumed", "Pause all ordering"],
    );
    assert_eq!(gateway.order_butter("47", 8).await.ok()["status"], "submitted");
}
