//! What the ledger alone cannot show, a head from outside it does.

use std::fs;

use super::*;
use crate::on_both_databases;

on_both_databases!(a_head_finds_a_cut_tail_and_a_chain_that_is_gone, a_head_finds_a_rebuilt_chain);

const NOT_AS_HEAD_SAYS: &str = "is not in the chain as a given head says";

fn last_head(world: &World) -> String {
    world.audit().pop().unwrap()["chain_head"].as_str().unwrap().into()
}

async fn cut_from(world: &World, step: i64) {
    let cut = format!(
        "DELETE FROM steps WHERE number >= {step}; DELETE FROM step_links WHERE step >= {step}"
    );
    Ledger::of(world).rows(&cut).await;
}

async fn a_head_finds_a_cut_tail_and_a_chain_that_is_gone(world: World) {
    six_steps(&world).await;
    let head = last_head(&world);
    let said = verify(&world, &["--head", &head], INTACT).await;
    assert_says(&said, &format!("next check: --head {head}"));
    assert!(!said.contains("No head vouches"), "{said}");

    for (first, without_heads) in [(5, INTACT), (1, NOT_CHECKED)] {
        cut_from(&world, first).await;
        verify(&world, &[], without_heads).await;
        let said = verify(&world, &["--head", &head], CHANGED).await;
        assert_says(&said, &format!("changed. Step 6 {NOT_AS_HEAD_SAYS}"));
        let said = verify_with_stream(&world, CHANGED).await;
        assert_says(&said, &format!("changed. Step {first} {NOT_AS_HEAD_SAYS}"));
    }
}

async fn a_head_finds_a_rebuilt_chain(mut world: World) {
    six_steps(&world).await;
    let head = last_head(&world);
    // The gateway's own sealing rebuilds it as well as any forger could.
    let rebuild = "UPDATE steps SET caller = 'nobody' WHERE number = 2; DELETE FROM step_links; \
        UPDATE seal SET last_step = 6";
    Ledger::of(&world).rows(rebuild).await;
    list_stores(&world.set_path("STORELINK_AUDIT_FILE", "other.jsonl").gateway().await).await;

    let said = verify(&world, &[], INTACT).await;
    assert_says(&said, "None was given, so a cut tail or a rebuilt chain would not show.");
    assert_says(&verify(&world, &["--head", &head], CHANGED).await, NOT_AS_HEAD_SAYS);
    verify_with_stream(&world, CHANGED).await;
}

#[tokio::test]
async fn links_that_no_head_vouches_for_are_counted() {
    let mut world = World::new().await;
    six_steps(&world).await;
    let unseen = world.set_path("STORELINK_AUDIT_FILE", "other.jsonl").gateway().await;
    list_stores(&unseen).await;
    list_stores(&unseen).await;
    let said = verify_with_stream(&world, INTACT).await;
    assert_says(&said, "the 6 heads given, and 8 steps since the chain began");
    assert_says(&said, "No head vouches for the last 2 links of chain 1.");
}

#[tokio::test]
async fn the_stream_may_be_a_mixed_log_or_an_export_but_must_have_a_head() {
    let world = World::new().await;
    six_steps(&world).await;
    let records = world.audit();
    let lines =
        String::from_iter(records.iter().map(|record| format!("gateway-1 | {record}\nhello\n")));
    let entries = Vec::from_iter(records.iter().map(|record| json!({"jsonPayload": record})));
    let path = world.path("log");
    let args = ["--stream", path.to_str().unwrap()];
    assert_says(&verify(&world, &args, NOT_CHECKED).await, "cannot read");
    for log in [lines.clone(), serde_json::to_string_pretty(&entries).unwrap()] {
        fs::write(&path, log).unwrap();
        assert_says(&verify(&world, &args, INTACT).await, "the 6 heads given");
    }
    fs::write(&path, &lines[..lines.len() - 20]).unwrap();
    let said = verify(&world, &args, INTACT).await;
    assert_says(&said, "the 5 heads given");
    assert_says(&said, "warning: 1 record in");

    fs::copy(world.path("trace.jsonl"), &path).unwrap();
    assert_says(&verify(&world, &args, NOT_CHECKED).await, "vouches for nothing");
    assert_says(&verify(&world, &["--head", "1:2:3:abc"], 2).await, "CHAIN:POSITION:STEP:HASH");
}
