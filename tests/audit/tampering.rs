//! Somebody changes rows, and `audit verify` names the first.

use super::*;
use crate::on_both_databases;

on_both_databases!(
    an_edit_of_any_column_is_named,
    a_removed_moved_or_relinked_step_is_named,
    a_step_without_a_link_is_listed_under_its_own_exit_code,
);

async fn an_edit_of_any_column_is_named(world: World) {
    six_steps(&world).await;
    let backup = Backup::of(&world).await;
    backup.restore_and("").await;
    assert_says(&verify(&world, &[], INTACT).await, "The chain is intact: 6 steps.");
    let texts = [
        "trace_id",
        "caller",
        "action",
        "reason",
        "outcome",
        "store_id",
        "sku",
        "reference",
        "text",
    ];
    let edits = texts.map(|column| format!("{column} = ''"));
    let others = ["at = at + 1", "sku = NULL", "store_id = ' 4'"];
    for edit in edits.iter().map(String::as_str).chain(others) {
        backup.restore_and(&format!("UPDATE steps SET {edit} WHERE number IN (4, 6)")).await;
        assert_first_fault(&world, "Step 4 was edited. Step 6 was edited.").await;
    }
    for edit in [
        "UPDATE steps SET text = 'Nothing.' WHERE number = 3",
        "UPDATE step_links SET outcome = 'failed' WHERE kind = 'outcome'",
        "UPDATE step_links SET text = NULL WHERE kind = 'outcome'",
    ] {
        backup.restore_and(edit).await;
        assert_first_fault(&world, "Step 3 was edited.").await;
    }
}

async fn a_removed_moved_or_relinked_step_is_named(world: World) {
    six_steps(&world).await;
    let backup = Backup::of(&world).await;
    let renumber = |from, to| format!("UPDATE steps SET number = {to} WHERE number = {from};");
    let remove = |step| {
        format!(
            "DELETE FROM steps WHERE number = {step}; DELETE FROM step_links WHERE step = {step}"
        )
    };
    for (change, fault) in [
        ("DELETE FROM steps WHERE number = 1".into(), "Step 1 was removed."),
        ("DELETE FROM steps WHERE number > 4".into(), "Step 5 was removed. Step 6 was removed."),
        (renumber(6, 60), "Step 6 was moved: it now has the number 60."),
        (
            [renumber(2, 99), renumber(5, 2), renumber(99, 5)].concat(),
            "Step 2 was moved: it now has the number 5. Step 5 was moved: it now has the number 2.",
        ),
        (
            renumber(6, 60) + "UPDATE step_links SET step = 60 WHERE step = 6",
            "Step 5 is where the chain breaks: its link or the next, that of step 60, was rewritten.",
        ),
        (remove(1), "Step 2 follows a gap: its chain lacks 1 link before it."),
        (remove(5), "Step 4 is followed by a gap: the chain lacks 1 link between it and step 6."),
        ("DELETE FROM step_links WHERE kind = 'outcome'".into(), "Step 3 is followed by a gap"),
        (
            "INSERT INTO steps SELECT 7, at, trace_id, caller, action, reason, outcome, store_id, sku, reference, \
             text FROM steps WHERE number = 6; INSERT INTO step_links \
             SELECT chain, position + 1, 7, kind, digest, hash, outcome, text FROM step_links WHERE step = 6"
                .into(),
            "Step 6 is where the chain breaks: its link or the next, that of step 7, was rewritten.",
        ),
        (
            "INSERT INTO step_links VALUES (5000, 1, 2, 'outcome', '', '', 'failed', 'Nothing.')".into(),
            "Step 2 was inserted.",
        ),
        ("UPDATE seal SET last_step = 6".into(), "Step 1 starts a chain, and its link or the seal"),
    ] {
        backup.restore_and(&change).await;
        assert_first_fault(&world, fault).await;
    }
}

async fn a_step_without_a_link_is_listed_under_its_own_exit_code(world: World) {
    let gateway = six_steps(&world).await;
    let ledger = Ledger::of(&world);
    ledger.rows(UNLINKED_STEP).await;
    list_stores(&gateway).await;
    ledger.rows(&UNLINKED_STEP.replace("Listed", "\u{1b}[2J")).await;
    // No later start takes them into the chain.
    list_stores(&world.gateway().await).await;

    let said = verify_with_stream(&world, OUTSIDE).await;
    assert_says(&said, "The chain is intact: 8 steps.");
    assert_says(&said, "Outside the chain: 2 steps");
    assert_says(&said, "Step 7 2026-12-26 20:38. Listed the stores. [agent] Step 9 ");
    assert!(!said.contains('\u{1b}'));

    ledger.rows("DELETE FROM steps WHERE number = 8").await;
    assert_first_fault(&world, "Step 8 was removed.").await;
}

#[tokio::test]
async fn a_value_of_another_type_in_sqlite_is_an_edit() {
    let world = World::new().await;
    six_steps(&world).await;
    let edits = "UPDATE steps SET at = 'noon' WHERE number = 2; \
        UPDATE steps SET reason = x'00ff' WHERE number = 5";
    Ledger::of(&world).rows(edits).await;
    assert_first_fault(&world, "Step 2 was edited. Step 5 was edited.").await;
}

#[tokio::test]
async fn a_reader_that_leaves_does_not_turn_a_change_into_success() {
    let world = World::new().await;
    six_steps(&world).await;
    Ledger::of(&world).rows("DELETE FROM steps").await;
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = world.command(&["audit", "verify"]).stdout(writer).status().await.unwrap();
    assert_eq!(status.code(), Some(CHANGED));
}

#[tokio::test]
async fn a_check_that_cannot_be_made_does_not_pass() {
    let world = World::new().await;
    six_steps(&world).await;
    assert_says(&world.run(&["audit", "--store", "47", "verify"]).await.err(), "the whole trail");
    Ledger::of(&world).rows("DROP TABLE step_links").await;
    assert_says(&verify(&world, &[], NOT_CHECKED).await, "step_links");
}
