//! The database fails.

use std::time::Duration;

use super::{
    relay::{Relay, Trap},
    *,
};
use crate::{
    on_both_databases,
    support::{Database, eventually},
};

on_both_databases!(
    without_its_tables_the_gateway_reads_but_sends_nothing,
    an_order_whose_step_cannot_be_stored_is_not_sent,
    an_outcome_waits_for_the_database_to_come_back,
);

async fn rename(ledger: &Ledger, tables: &[&str], from: &str, to: &str) {
    for table in tables {
        ledger.rows(&format!("ALTER TABLE {table}{from} RENAME TO {table}{to}")).await;
    }
}

async fn assert_reads_but_sends_nothing(world: &World, gateway: &Gateway) {
    let before = posts(world);
    let stock = gateway.check_butter("47").await.ok();
    assert_eq!(json!([stock["on_hand"], stock["on_order"]]), json!([2, null]));
    assert_says(&stock["warnings"], "what is on order is unknown");
    assert_says(world.last_step(), "an unknown amount on order");
    assert_eq!(world.audit().pop().unwrap()["step_number"], Value::Null);
    gateway.order_butter("102", 8).await.err("ledger_unavailable");
    gateway.call(PLAN, plan([47, 102])).await.err("ledger_unavailable");
    assert_eq!(posts(world), before);
}

async fn assert_recovers(gateway: &Gateway) {
    for _ in 0..600 {
        if !on_order(gateway).await.is_null() {
            break;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    assert_new(&gateway.order_butter("102", 8).await, "submitted");
}

async fn ledger_failure_is_traced(world: &World) {
    eventually("the ledger fails", || {
        json!(world.trace()).to_string().contains("ledger_unavailable")
    })
    .await;
}

async fn without_its_tables_the_gateway_reads_but_sends_nothing(world: World) {
    let gateway = world.gateway().await;
    let ledger = Ledger::of(&world);
    let tables = ["orders", "steps", "locks"];
    gateway.order_butter("47", 8).await.ok();
    rename(&ledger, &tables, "", "_gone").await;
    assert_reads_but_sends_nothing(&world, &gateway).await;
    rename(&ledger, &tables, "_gone", "").await;
    assert_recovers(&gateway).await;
    assert_eq!(on_order(&gateway).await, 8);
}

async fn an_order_whose_step_cannot_be_stored_is_not_sent(world: World) {
    let gateway = world.gateway().await;
    let ledger = Ledger::of(&world);
    list(&gateway, json!({})).await;
    rename(&ledger, &["steps"], "", "_gone").await;
    gateway.order_butter("47", 8).await.err("ledger_unavailable");
    let lines = gateway.call(PLAN, plan([47, 102])).await.ok();
    assert_eq!(each(&lines["orders"], "status"), json!(["not_sent", "not_sent"]));
    assert_eq!((ledger.statuses().await.len(), posts(&world)), (0, 0));
}

async fn an_outcome_waits_for_the_database_to_come_back(mut world: World) {
    let relay = Relay::holding_orders(&mut world, 1).await;
    let gateway = world.gateway().await;
    let ledger = Ledger::of(&world);
    let (answer, ()) = tokio::join!(gateway.order_butter("47", 8), async {
        eventually("the order is in flight", || posts(&world) == 1).await;
        rename(&ledger, &["locks"], "", "_gone").await;
        relay.release();
        ledger_failure_is_traced(&world).await;
        rename(&ledger, &["locks"], "_gone", "").await;
    });
    assert_new(&answer, "submitted");
    assert_eq!(ledger.statuses().await, ["submitted"]);
}

#[tokio::test]
async fn an_outcome_that_cannot_be_stored_is_told_and_stays_unconfirmed() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let ledger = Ledger::of(&world);
    list(&gateway, json!({})).await;
    // SQLite ends the transaction by itself, as it does on a full disk.
    ledger
        .rows("CREATE TRIGGER no_room BEFORE UPDATE ON orders BEGIN SELECT RAISE(ROLLBACK, 'full'); END")
        .await;
    let order = assert_new(&gateway.order_butter("47", 8).await, "submitted");
    assert_says(&order["warnings"], "could not record this outcome");
    assert_says(world.last_step(), "accepted it as order R-1042");

    ledger.rows("DROP TRIGGER no_room").await;
    assert_repeats(&gateway.order_butter("47", 8).await, &order, "unconfirmed");
    gateway.order_butter("102", 8).await.ok();
    assert_eq!(ledger.statuses().await, ["unconfirmed", "submitted"]);
}

#[tokio::test]
async fn while_another_program_locks_sqlite_no_order_is_sent() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    list(&gateway, json!({})).await;
    let other_program = Ledger::of(&world).holding("BEGIN IMMEDIATE").await;
    gateway.order_butter("47", 8).await.err("ledger_unavailable");
    assert_eq!(posts(&world), 0);
    drop(other_program);
    assert_recovers(&gateway).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL at TEST_POSTGRES_URL"]
async fn postgres_may_be_down_at_the_start_and_again_later() {
    let mut world = World::on(Database::Postgres).await;
    let relay = Relay::in_front_of_postgres(&mut world).await;
    relay.set_down(true);
    let gateway = world.gateway().await;
    assert_reads_but_sends_nothing(&world, &gateway).await;
    relay.set_down(false);
    assert_recovers(&gateway).await;

    relay.set_down(true);
    assert_reads_but_sends_nothing(&world, &gateway).await;
    relay.set_down(false);
    assert_eq!(gateway.order_butter("102", 8).await.ok()["duplicate"], true);
}

#[tokio::test]
#[ignore = "needs PostgreSQL at TEST_POSTGRES_URL"]
async fn a_commit_in_doubt_sends_nothing_and_leaves_nothing_to_resolve() {
    let mut world = World::on(Database::Postgres).await;
    let ledger = Ledger::of(&world);
    let relay = Relay::in_front_of_postgres(&mut world).await;
    let gateway = world.gateway().await;
    list(&gateway, json!({})).await;
    for (trap, left) in [(Trap::LoseRequest, vec![]), (Trap::LoseReply, vec!["failed"])] {
        relay.trap("COMMIT", trap, 1);
        gateway.order_butter("47", 8).await.err("ledger_unavailable");
        assert_eq!(ledger.statuses().await, left);
    }
    assert_new(&gateway.order_butter("47", 8).await, "submitted");
    assert_eq!(posts(&world), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL at TEST_POSTGRES_URL"]
async fn an_approval_whose_commit_is_lost_leaves_the_order_waiting() {
    let mut world = World::on(Database::Postgres).await;
    let relay = Relay::in_front_of_postgres(&mut world).await;
    let held = held_order(&world.gateway().await).await;
    relay.trap("COMMIT", Trap::LoseRequest, 1);
    assert_says(buyer(&world, &["approve", reference(&held)]).await.err(), "cannot be reached");
    buyer(&world, &["approve", reference(&held)]).await.ok();
    assert_eq!(posts(&world), 1);
}
