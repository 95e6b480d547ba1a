//! Idempotency keys.

use super::*;
use crate::{on_both_databases, on_both_transports};

on_both_transports!(a_key_with_other_arguments_is_a_conflict);
on_both_databases!(
    a_key_gives_its_order_long_after_it_stopped_being_live,
    a_key_belongs_to_its_caller,
    a_preview_binds_no_key_and_a_duplicate_answer_does,
    a_failed_or_expired_order_releases_its_key,
    of_requests_racing_for_one_key_one_wins,
    a_plans_key_covers_each_line,
);

async fn a_key_with_other_arguments_is_a_conflict(world: World) {
    let gateway = world.gateway().await;
    let first = gateway.call(CREATE, keyed(butter(47, 8), "monday")).await.ok();
    for other in [butter(47, 9), butter(102, 8), previewed(butter(47, 9))] {
        assert_says(
            gateway.call(CREATE, keyed(other, "monday")).await.err("conflict"),
            reference(&first),
        );
    }
    assert_eq!(Ledger::of(&world).statuses().await, ["submitted"]);
}

async fn a_key_gives_its_order_long_after_it_stopped_being_live(world: World) {
    let order = keyed(butter(47, 8), "monday");
    let first = world.gateway().await.call(CREATE, order.clone()).await.ok();
    world.mock.set_order_status("R-1042", "submitted").unwrap();
    world.pass_minutes(48 * HOUR);
    assert_repeats(&world.gateway().await.call(CREATE, order).await, &first, "submitted");
}

async fn a_key_belongs_to_its_caller(mut world: World) {
    world.gateway().await.call(CREATE, keyed(butter(47, 8), "monday")).await.ok();
    let other = world.set("STORELINK_CALLER", "night-agent").gateway().await;
    assert_new(&other.call(CREATE, keyed(butter(102, 5), "monday")).await, "submitted");
}

async fn a_preview_binds_no_key_and_a_duplicate_answer_does(world: World) {
    let gateway = world.gateway().await;
    let first = gateway.order_butter("47", 8).await.ok();
    for preview in [butter(102, 3), butter(47, 8), butter(102, 4)] {
        gateway.call(CREATE, keyed(previewed(preview), "monday")).await.ok();
    }
    let order = keyed(butter(47, 8), "monday");
    assert_repeats(&gateway.call(CREATE, order.clone()).await, &first, "submitted");
    gateway.call(CREATE, keyed(butter(47, 9), "monday")).await.err("conflict");
    world.mock.set_order_status("R-1042", "submitted").unwrap();
    world.pass_minutes(13 * HOUR);
    assert_repeats(&gateway.call(CREATE, order).await, &first, "submitted");
}

async fn a_failed_or_expired_order_releases_its_key(world: World) {
    let gateway = world.gateway().await;
    let order = async |quantity| gateway.call(CREATE, keyed(butter(47, quantity), "monday")).await;
    world.mock.stub(post().status(422).times(2));
    for _ in 0..2 {
        order(7).await.err("storelink_rejected");
    }
    assert_new(&order(600).await, "pending_approval");
    order(8).await.err("conflict");
    world.pass_minutes(24 * HOUR);
    assert_new(&order(8).await, "submitted");
    order(7).await.err("conflict");
    assert_eq!(posts(&world), 3);
}

async fn of_requests_racing_for_one_key_one_wins(mut world: World) {
    world.config("[policy]\napproval = \"never\"");
    let answers =
        all_at_once(&world, CREATE, (1..=9).map(|store| keyed(butter(store, 8), "monday"))).await;
    let conflicts = answers.iter().filter(|answer| answer.text().starts_with("conflict: "));
    assert_eq!((conflicts.count(), posts(&world)), (8, 1));
}

async fn a_plans_key_covers_each_line(world: World) {
    let gateway = world.gateway().await;
    world.mock.stub(Stub::on(Match::place_order().store("2")).status(422).times(1));
    let first = gateway.call(PLAN, keyed(plan([1, 2, 3]), "monday")).await.ok();
    assert_eq!(each(&first["orders"], "status"), json!(["submitted", "failed", "submitted"]));
    world.pass_minutes(13 * HOUR);
    let reordered = gateway.call(PLAN, keyed(plan([2, 3, 1]), "monday")).await.ok();
    assert_eq!(each(&reordered["orders"], "duplicate"), json!([false, true, true]));
    gateway.call(PLAN, keyed(plan([1, 2, 3, 4]), "monday")).await.err("conflict");
    assert_eq!(world.mock.orders().len(), 3);
}
