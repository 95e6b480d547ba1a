//! The steps that release 125f92d left.

use futures::future::join_all;
use sqlx::Row;

use super::*;
use crate::{on_both_databases, release::load_released_ledger};

on_both_databases!(
    the_first_command_seals_the_old_steps_and_a_later_change_is_named,
    instances_that_start_together_or_are_killed_seal_each_step_once,
    a_step_that_the_old_release_may_still_rewrite_waits_to_be_sealed,
);

/// Returns how many steps it has.
async fn load_old_ledger(world: &World) -> i64 {
    load_released_ledger(world).await;
    count(world, "steps").await
}

async fn count(world: &World, rows: &str) -> i64 {
    Ledger::of(world).rows(&format!("SELECT COUNT(*) FROM {rows}")).await[0].get(0)
}

async fn the_first_command_seals_the_old_steps_and_a_later_change_is_named(world: World) {
    let old = load_old_ledger(&world).await - 1;
    Ledger::of(&world).rows("DELETE FROM steps WHERE number = 10").await;
    world.run(&["orders", "resume"]).await.ok();
    let said = verify_with_stream(&world, INTACT).await;
    assert_says(
        &said,
        &format!("intact: {} steps. Sealed from an earlier version: {old} steps. Heads", old + 1),
    );
    assert!(!said.contains("No head vouches"), "{said}");

    let backup = Backup::of(&world).await;
    let into_the_gap =
        UNLINKED_STEP.replace("(at,", "(number, at,").replace("VALUES (", "VALUES (10, ");
    for (change, fault) in [
        ("UPDATE steps SET text = 'Nothing.' WHERE number = 12", "Step 12 was edited."),
        ("DELETE FROM steps WHERE number = 3", "Step 3 was removed."),
        (&into_the_gap, "Step 10 was inserted."),
    ] {
        backup.restore_and(change).await;
        assert_first_fault(&world, fault).await;
    }
}

async fn instances_that_start_together_or_are_killed_seal_each_step_once(world: World) {
    let old = load_old_ledger(&world).await + 5000;
    let more = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) \
        INSERT INTO steps (at, trace_id, caller, action, outcome, text) \
        SELECT 1798313912164 + i, 't', 'agent', 'list_stores', 'ok', 'Listed the stores.' FROM n";
    Ledger::of(&world).rows(more).await;
    let start_and_die = async |_| {
        let gateway = world.gateway().await;
        list_stores(&gateway).await;
        gateway.stdio().kill().await;
    };
    join_all((0..2).map(start_and_die)).await;
    let new = count(&world, "steps").await - old;
    let whole =
        format!("intact: {} steps. Sealed from an earlier version: {old} steps.", old + new);
    for said in join_all([verify(&world, &[], INTACT), verify(&world, &[], INTACT)]).await {
        assert_says(&said, &whole);
    }
}

async fn a_step_that_the_old_release_may_still_rewrite_waits_to_be_sealed(world: World) {
    let old = load_old_ledger(&world).await;
    let ledger = Ledger::of(&world);
    // The order of step 8 is the one that says `sending`.
    ledger.rows("UPDATE orders SET send_deadline = 32503680000000 WHERE state = 'sending'").await;
    world.run(&["orders", "list"]).await.ok();
    assert_eq!(count(&world, "step_links").await, 7);

    let settle = "UPDATE steps SET outcome = 'submitted', text = 'Ordered.' WHERE number = 8; \
        UPDATE orders SET state = 'open', status = 'submitted' WHERE state = 'sending'";
    ledger.rows(settle).await;
    let said = verify(&world, &[], INTACT).await;
    assert_says(
        &said,
        &format!("version: {old} steps. This check itself sealed {} steps", old - 7),
    );
}
