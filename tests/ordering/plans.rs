use super::{relay::Relay, *};
use crate::{on_both_databases, on_both_transports, support::eventually};

on_both_transports!(each_line_has_its_own_outcome);
on_both_databases!(
    a_plan_repeated_after_a_crash_sends_only_what_was_never_sent,
    plans_that_race_in_opposite_orders_send_each_line_once,
    five_hundred_lines_are_sent_and_can_be_listed_page_by_page,
);

/// As many as a plan sends at once.
const IN_FLIGHT: usize = 8;

async fn each_line_has_its_own_outcome(world: World) {
    let gateway = world.gateway().await;
    world.mock.stub(Stub::on(Match::place_order().store("3")).accept_then_drop());
    world.mock.stub(Stub::on(Match::place_order().store("4")).status(422));
    let lines = [
        butter(1, 8),
        butter(2, 600),
        butter(3, 8),
        butter(4, 8),
        butter(999, 8),
        butter(5, 100_001),
    ];
    let answer = gateway.call(PLAN, json!({"lines": lines})).await.ok();
    assert_eq!(each(&answer["orders"], "store_id"), each(&json!(lines), "store_id"));
    assert_eq!(
        each(&answer["orders"], "status"),
        json!(["submitted", "pending_approval", "unconfirmed", "failed", "failed", "failed"])
    );
    assert_eq!(
        each(&answer["orders"], "error"),
        json!([null, null, null, "storelink_rejected", "store_not_available", "invalid_arguments"])
    );
    assert_eq!((world.audit().len(), posts(&world)), (lines.len() + 1, 3));
    assert_says(world.last_step(), "3 failed, 1 pending approval, 1 submitted, 1 unconfirmed");
}

#[tokio::test]
async fn a_plan_that_is_empty_too_long_or_lists_a_shelf_twice_is_refused_whole() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    for refused in
        [plan([]), plan(1..=501), json!({"lines": [butter(1, 8), butter(47, 8), butter(47, 9)]})]
    {
        assert_says(gateway.call(PLAN, refused).await.err("invalid_arguments"), "lines");
    }
    assert_eq!(posts(&world), 0);
}

async fn a_plan_repeated_after_a_crash_sends_only_what_was_never_sent(mut world: World) {
    let _relay = Relay::holding_orders(&mut world, IN_FLIGHT).await;
    let doomed = world.gateway().await;
    tokio::join!(doomed.call(PLAN, plan(1..=20)), async {
        eventually("the first lines are in flight", || world.mock.orders().len() == IN_FLIGHT)
            .await;
        doomed.stdio().kill().await;
    });
    world.pass_minutes(5);
    let again = world.gateway().await.call(PLAN, plan(1..=20)).await.ok();
    assert_eq!(
        again["summary"],
        "12 submitted, 8 unconfirmed (8 asked for before, and not sent again)"
    );
    assert_eq!(posts(&world), 20);
}

#[tokio::test]
async fn lines_that_a_stopped_plan_did_not_reach_are_not_called_failed() {
    let mut world = World::new().await;
    let placed = world.gateway().await.order_butter("20", 8).await.ok();
    let relay = Relay::holding_orders(&mut world, IN_FLIGHT).await;
    let gateway = world.set("STORELINK_SCAN_TIMEOUT_MS", 1000).gateway().await;
    let (cut_short, ()) = tokio::join!(gateway.call(PLAN, plan(1..=20)), async {
        eventually("the first lines are in flight", || world.mock.orders().len() > IN_FLIGHT).await;
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        relay.release();
    });
    assert_eq!(cut_short.ok()["summary"], "12 not_sent, 8 submitted");
    assert_says(&cut_short.ok()["next_actions"], "Repeat the plan");

    let again = world
        .set("STORELINK_SCAN_TIMEOUT_MS", 100_000)
        .gateway()
        .await
        .call(PLAN, plan(1..=20))
        .await;
    assert_eq!((&again.ok()["orders"][19]["reference"], posts(&world)), (&placed["reference"], 20));
}

async fn plans_that_race_in_opposite_orders_send_each_line_once(world: World) {
    let plans = [plan(1..=20), plan((1..=20).rev()), keyed(plan(1..=20), "monday")];
    for answer in all_at_once(&world, PLAN, plans).await {
        assert_eq!(how_many(&answer.ok()["orders"], "status", "submitted"), 20);
    }
    assert_eq!(posts(&world), 20);
}

async fn five_hundred_lines_are_sent_and_can_be_listed_page_by_page(mut world: World) {
    let gateway = world.set("STORELINK_SCAN_TIMEOUT_MS", 120_000).gateway().await;
    let line = |number: u32| json!({"store_id": 1 + number % 100, "sku": 8_841_000 + number / 100, "quantity": 8});
    let answer =
        gateway.call(PLAN, json!({"lines": Vec::from_iter((0..500).map(line))})).await.ok();
    assert_eq!((&answer["summary"], posts(&world)), (&json!("500 submitted"), 500));

    let newest_first =
        Ledger::of(&world).texts("SELECT reference FROM orders ORDER BY number DESC").await;
    let mut cursor = Value::Null;
    for (number, expected) in newest_first.chunks(50).enumerate() {
        let page = list(&gateway, json!({"cursor": cursor})).await;
        assert_eq!(each(&page["orders"], "reference"), json!(expected));
        cursor = page["next_cursor"].clone();
        // New orders do not shift the pages.
        gateway.order_butter(&(101 + number).to_string(), 8).await.ok();
    }
    assert_eq!((cursor, newest_first.len()), (Value::Null, 500));
}
