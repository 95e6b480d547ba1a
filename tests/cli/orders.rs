use serde_json::{Value, json};
use storelink_mock::{Match, Stub};

use super::{assert_says, reference};
use crate::{on_both_databases, support::World};

on_both_databases!(an_approval_sends_the_order_once_and_names_who_gave_it);

async fn held(world: &World, store: &str) -> String {
    let order = world.gateway().await.order_butter(store, 600).await.ok();
    assert_eq!(order["status"], "pending_approval");
    reference(&order).into()
}

async fn listed(world: &World, filter: &[&str]) -> Vec<Value> {
    serde_json::from_str(&world.run(&[&["orders", "list", "--json"], filter].concat()).await.ok())
        .unwrap()
}

fn without_storelink(world: &mut World) {
    world.env.retain(|name, _| name != "STORELINK_URL" && name != "STORELINK_KEYS_FILE");
}

async fn an_approval_sends_the_order_once_and_names_who_gave_it(world: World) {
    let order = held(&world, "47").await;
    let ran = world.run(&["orders", "approve", &order.to_lowercase(), "--by", "dairy-buyer"]).await;
    assert_eq!(ran.stderr, "");
    assert_says(&ran.ok(), &[&order, "submitted", "600 × Madeta butter", "R-1042"]);
    assert!(world.last_step().contains("dairy-buyer approved"));
    let refusal = world.run(&["orders", "approve", &order]).await.err();
    assert_says(&refusal, &["already submitted", "Nothing was changed."]);
    world.mock.assert_count(Match::place_order(), 1);
}

#[tokio::test]
async fn one_bad_reference_fails_the_command_but_not_the_other_approvals() {
    let world = World::new().await;
    let first = held(&world, "47").await;
    let second = held(&world, "102").await;
    let refusal = world.run(&["orders", "approve", &first, "KR-TYPO", &second]).await.err();
    assert_says(&refusal, &["KR-TYPO: The gateway has no record", "1 of 3 approvals"]);
    assert_eq!(world.mock.orders().len(), 2);
}

#[tokio::test]
async fn an_approval_whose_reply_is_lost_says_so_and_can_be_resolved() {
    let world = World::new().await;
    let order = held(&world, "47").await;
    world.mock.stub(Stub::on(Match::place_order()).accept_then_drop());
    let said = world.run(&["orders", "approve", &order]).await.ok();
    assert_says(&said, &["is unconfirmed", "may or may not have been placed"]);
    let refusal = world.run(&["orders", "resolve", &order, "--placed", "R-9"]).await.err();
    assert_says(&refusal, &["StoreLink has no order R-9"]);
    world.run(&["orders", "resolve", &order]).await.err();
    world.run(&["orders", "resolve", &order, "--placed", "R-1042", "--not-placed"]).await.err();
    world.run(&["orders", "resolve", &order, "--placed", "R-1042"]).await.ok();
    assert_eq!(listed(&world, &[]).await[0]["order_id"], "R-1042");
}

#[cfg(unix)]
#[tokio::test]
async fn a_signal_lets_the_order_in_flight_finish_and_starts_no_other() {
    use std::{process::Stdio, time::Duration};

    for signal in ["INT", "TERM"] {
        let mut world = World::new().await;
        world.set("STORELINK_TIMEOUT_MS", 60_000);
        let first = held(&world, "47").await;
        let second = held(&world, "102").await;
        world.mock.stub(Stub::on(Match::place_order()).accept_then_delay(Duration::from_secs(4)));
        let mut command = world.command(&["orders", "approve", &first, &second]);
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        crate::support::eventually("the POST", || !world.mock.orders().is_empty()).await;
        let kill = format!("kill -{signal} {}", child.id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(child.wait_with_output().await.unwrap().status.code(), Some(1));
        let statuses: Vec<_> =
            listed(&world, &[]).await.iter().map(|order| order["status"].clone()).collect();
        assert_eq!(statuses, ["pending_approval", "submitted"]);
    }
}

#[tokio::test]
async fn declining_and_resolving_as_not_placed_need_only_the_ledger() {
    let mut world = World::new().await;
    let order = held(&world, "47").await;
    world.mock.stub(Stub::on(Match::place_order()).drop_connection());
    let lost = world.gateway().await.order_butter("102", 5).await.ok();
    without_storelink(&mut world);
    assert_says(
        &world.run(&["orders", "approve", &order]).await.err(),
        &["STORELINK_URL is not set"],
    );

    let said = world.run(&["orders", "resolve", reference(&lost), "--not-placed"]).await.ok();
    assert_says(&said, &["is failed", "can be ordered again"]);
    assert_eq!(world.audit().pop().unwrap()["caller"], "unnamed-user");
    let said = world
        .set("USER", "night-shift")
        .run(&["orders", "decline", &order, "--note", "too many"])
        .await
        .ok();
    assert_says(&said, &["night-shift declined it", "too many"]);
}

#[tokio::test]
async fn a_pause_stops_a_running_gateway_until_it_is_lifted() {
    let mut world = World::new().await;
    let gateway = world.gateway().await;
    without_storelink(&mut world);
    let said =
        world.run(&["orders", "pause", "--note", "stocktake", "--as", "dairy-buyer"]).await.ok();
    assert_says(&said, &["paused, by dairy-buyer", "stocktake", "ledger.db"]);
    gateway.order_butter("47", 8).await.err("ordering_paused");
    assert_says(&world.run(&["orders", "list"]).await.stderr, &["Ordering is paused"]);
    assert_says(&world.run(&["orders", "resume"]).await.ok(), &["has resumed"]);
    assert_says(&world.run(&["orders", "resume"]).await.ok(), &["was not paused"]);
    assert_eq!(gateway.order_butter("47", 8).await.ok()["status"], "submitted");
}

#[tokio::test]
async fn the_list_is_filtered_by_store_product_and_status() {
    let world = World::new().await;
    world.gateway().await.order_butter("47", 8).await.ok();
    let order = held(&world, "102").await;
    for (filter, stores) in [
        (&["--store", "47,102"][..], json!(["102", "47"])),
        (&["--store", "47"], json!(["47"])),
        (&["--status", "Pending_Approval"], json!(["102"])),
        (&["--sku", "8840001"], json!([])),
    ] {
        let found: Value =
            listed(&world, filter).await.iter().map(|order| order["store_id"].clone()).collect();
        assert_eq!(found, stores, "{filter:?}");
    }
    let table = world.run(&["orders", "list", "--status", "open"]).await.ok();
    assert_says(
        &table,
        &["REFERENCE", &order, "pending_approval", "submitted", "R-1042 8 × Madeta butter"],
    );
    assert_says(
        &world.run(&["orders", "list", "--status", "pnding"]).await.stderr,
        &["none of the usual"],
    );
}

#[tokio::test]
async fn a_mistyped_ledger_is_not_passed_off_as_an_empty_one() {
    let mut world = World::new().await;
    world.set("STORELINK_DATABASE_URL", format!("sqlite://{}", world.path("legder.db").display()));
    assert_says(
        &world.run(&["orders", "list", "--json"]).await.stderr,
        &["no ledger at", "legder.db"],
    );
    assert_says(&world.run(&["orders", "list"]).await.ok(), &["No orders", "legder.db"]);
    assert_says(&world.run(&["audit"]).await.ok(), &["legder.db"]);
}

#[tokio::test]
async fn a_broken_database_gives_the_root_cause_and_no_result() {
    let world = World::new().await;
    std::fs::write(world.path("ledger.db"), "This is not SQLite. ".repeat(100)).unwrap();
    for command in [&["orders", "list", "--json"][..], &["orders", "pause"], &["audit", "--csv"]] {
        let ran = world.run(command).await;
        assert_eq!(ran.stdout, "");
        assert_says(&ran.err(), &["cannot be reached", "ledger.db", "not a database"]);
    }
}
