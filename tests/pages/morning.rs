use jiff::Timestamp;

use storelink_mock::Match;

use super::{
    buyer::{Buyer, assert_says, text},
    hold_butter,
};
use crate::support::World;

#[tokio::test]
async fn the_digest_has_what_needs_me_then_what_was_ordered_then_what_failed_since_yesterday() {
    let mut world = World::new().await;
    // A zone in which it is about six in the morning, so that no midnight falls within the test.
    let hours_west = (Timestamp::now().as_second() / 3600) % 24 - 6;
    let hours_west = if hours_west > 12 { hours_west - 24 } else { hours_west };
    world.set("STORELINK_TIMEZONE", format!("Etc/GMT{hours_west:+}"));
    let gateway = world.gateway().await;
    gateway.order_butter("47", 8).await.ok();
    gateway.check_butter("999").await.err("store_not_available");
    hold_butter(&gateway, "5", "nobody came").await;
    world.pass_minutes(30 * 60);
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

    world.pass_minutes(48 * 60);
    let buyer = Buyer::new(&world).await;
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
