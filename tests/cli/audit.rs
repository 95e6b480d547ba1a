use jiff::Timestamp;
use serde_json::json;
use storelink_mock::{BUTTER, Match, Stub};

use super::{assert_says, reference};
use crate::support::World;

/// Where it is about noon, so that midnight cannot fall within the test.
async fn world_at_noon() -> World {
    let mut world = World::new().await;
    let hour = Timestamp::now().as_second() / 3600 % 24;
    world.set("STORELINK_TIMEZONE", format!("Etc/GMT{:+}", hour - 12));
    world
}

#[tokio::test]
async fn the_digest_puts_what_needs_the_buyer_first() {
    let world = world_at_noon().await;
    let gateway = world.gateway().await;
    gateway.order_butter("47", 8).await.ok();
    let refused = gateway.check_butter("999").await;
    let held = gateway.order_butter("102", 600).await.ok();
    world.mock.stub(Stub::on(Match::place_order()).accept_then_drop());
    let lost = gateway.order_butter("12", 5).await.ok();

    let digest = world.run(&["audit"]).await.ok();
    let needs_you =
        ["Needs you (2)", reference(&lost), "Unconfirmed", reference(&held), "Waits for approval"];
    let the_rest = [
        "Ordered (1)",
        "R-1042",
        "Could not be done (1)",
        refused.trace_id(),
        "Every step",
        "Step 1.",
    ];
    assert_says(&digest, &[&needs_you[..], &the_rest, &["Step 4."]].concat());
    assert!(digest.lines().all(|line| line.chars().count() <= 100), "{digest}");

    let one_store = world.run(&["audit", "--store", "47", "--sku", BUTTER]).await.ok();
    assert_says(
        &one_store,
        &["store 47", "Needs you: nothing", "Ordered (1)", "Could not be done: nothing"],
    );
    assert!(!one_store.contains("Step 2."));
    for day in ["yesterday", "24.12.2020"] {
        let earlier = world.run(&["audit", "--date", day]).await.ok();
        assert_says(&earlier, &["Needs you (2)", "Ordered: nothing", "Every step None."]);
    }
    assert_says(
        &world.run(&["audit", "--date", "03/04/2026"]).await.err(),
        &["2026-04-03 or 2026-03-04"],
    );
}

#[tokio::test]
async fn an_agents_words_become_neither_a_formula_nor_a_terminal_command() {
    let world = world_at_noon().await;
    let order = json!({"store_id": "47", "sku": BUTTER, "quantity": 8, "reason": "=1+1, \"sure\"\u{1b}[2J"});
    world.gateway().await.call("create_replenishment_order", order).await.ok();
    let csv = world.run(&["audit", "--csv"]).await.ok();
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(
        (rows.len(), &*rows[0]["store_id"], &*rows[0]["reason"]),
        (1, "47", "'=1+1, \"sure\" [2J")
    );
    assert!(!world.run(&["audit"]).await.ok().contains('\u{1b}'));
}

#[tokio::test]
async fn a_day_longer_than_a_page_is_exported_whole_and_in_order() {
    let world = world_at_noon().await;
    let gateway = world.gateway().await;
    for _ in 0..26 {
        futures::future::join_all((0..20).map(|_| gateway.check_butter("999"))).await;
    }
    let csv = world.run(&["audit", "--csv"]).await.ok();
    let numbers: Vec<u32> =
        csv.lines().skip(1).map(|row| row.split(',').next().unwrap().parse().unwrap()).collect();
    assert_eq!(numbers, Vec::from_iter(1..=520));
}
