//! The ledger as the audit record, and its schema.

use super::{
    relay::{Relay, Trap},
    *,
};
use crate::{
    audit::verify_with_stream,
    on_both_databases,
    support::{Database, eventually},
};

on_both_databases!(
    steps_are_stored_before_the_reply_and_numbered_across_processes,
    a_ledger_that_a_newer_version_has_changed_still_works,
    eight_first_starts_at_once_all_take_an_order,
);

async fn steps_are_stored_before_the_reply_and_numbered_across_processes(world: World) {
    let survivor = world.gateway().await;
    for (tool, arguments) in
        [("list_stores", json!({})), (CREATE, butter(47, 8)), (CREATE, butter(47, 0))]
    {
        survivor.check_butter("47").await.ok();
        let doomed = world.gateway().await;
        doomed.call(tool, arguments).await;
        doomed.stdio().kill().await;
    }
    let streamed = json!(world.audit());
    let sql = "SELECT 'Step ' || CAST(number AS TEXT) || '. ' || COALESCE(added.text, steps.text) FROM steps \
        LEFT JOIN step_links added ON step = number AND kind = 'outcome' ORDER BY number";
    let stored = Ledger::of(&world).texts(sql).await;
    assert_eq!((stored.len(), json!(stored)), (6, each(&streamed, "message")));
}

async fn a_ledger_that_a_newer_version_has_changed_still_works(world: World) {
    let running = world.gateway().await;
    let ledger = Ledger::of(&world);
    let first = running.order_butter("47", 8).await.ok();
    for change in [
        "ALTER TABLE orders ADD COLUMN pallet TEXT",
        "ALTER TABLE steps ADD COLUMN mood TEXT",
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) \
         SELECT 9999, 'newer', success, checksum, 1 FROM _sqlx_migrations LIMIT 1",
    ] {
        ledger.rows(change).await;
    }
    for (gateway, store) in [(running, "1"), (world.gateway().await, "2")] {
        assert_repeats(&gateway.order_butter("47", 8).await, &first, "submitted");
        assert_new(&gateway.order_butter(store, 8).await, "submitted");
    }
}

async fn eight_first_starts_at_once_all_take_an_order(world: World) {
    let start_and_order =
        async |store: u32| world.gateway().await.call(CREATE, butter(store, 8)).await;
    let orders = results(&join_all((1..=8).map(start_and_order)).await);
    assert_eq!(how_many(&orders, "status", "submitted"), 8);
}

#[tokio::test]
#[ignore = "needs PostgreSQL at TEST_POSTGRES_URL"]
async fn a_commit_in_doubt_adds_one_outcome_and_breaks_no_chain() {
    let mut world = World::on(Database::Postgres).await;
    let ledger = Ledger::of(&world);
    let storelink = Relay::holding_orders(&mut world, 1).await;
    let database = Relay::in_front_of_postgres(&mut world).await;
    let gateway = world.gateway().await;
    let (answer, ()) = tokio::join!(gateway.order_butter("47", 8), async {
        eventually("the order is in flight", || posts(&world) == 1).await;
        database.trap("COMMIT", Trap::LoseReply, 1);
        storelink.release();
    });
    assert_new(&answer, "submitted");
    assert_says(json!(world.trace()), "ledger_unavailable");
    for (trap, store) in [(Trap::LoseRequest, "1"), (Trap::LoseReply, "2")] {
        database.trap("COMMIT", trap, 1);
        gateway.order_butter(store, 8).await.err("ledger_unavailable");
    }
    let added = "SELECT outcome FROM step_links WHERE kind = 'outcome' ORDER BY step";
    assert_eq!(ledger.texts(added).await, ["submitted", "failed"]);
    assert_says(verify_with_stream(&world, 0).await, "the 3 heads given, and 3 steps");
}
