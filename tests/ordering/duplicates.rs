use super::*;
use crate::{on_both_databases, on_both_transports};

on_both_transports!(
    the_same_order_twice_is_one_post,
    an_order_shows_as_on_order_and_is_not_suggested_again
);
on_both_databases!(
    a_lost_reply_stays_unconfirmed_across_a_restart_at_any_age,
    repeats_racing_on_three_new_processes_are_one_post,
    of_racing_quantities_one_is_sent_and_the_rest_are_held,
    an_accepted_order_answers_repeats_for_twelve_hours_even_once_delivered,
    a_cancelled_order_frees_the_shelf,
    another_caller_gets_the_same_order,
    a_repeat_gets_its_order_after_the_key_is_gone_or_the_limit_is_lowered,
);

async fn the_same_order_twice_is_one_post(world: World) {
    let gateway = world.gateway().await;
    let first = assert_new(&gateway.order_butter("47", 8).await, "submitted");
    let again = gateway.order_butter("47", 8).await;
    assert_repeats(&again, &first, "submitted");
    assert_eq!((&again.ok()["order_id"], posts(&world)), (&json!("R-1042"), 1));
    assert_says(world.last_step(), "sent nothing new");
    assert_eq!(world.mock.orders()[0].idempotency_key.as_deref(), Some(reference(&first)));
}

async fn an_order_shows_as_on_order_and_is_not_suggested_again(world: World) {
    let gateway = world.gateway().await;
    let suggested = gateway.check_butter("47").await.ok()["suggested_quantity"].as_u64().unwrap();
    gateway.order_butter("47", suggested as u32).await.ok();
    let stock = gateway.check_butter("47").await.ok();
    assert_eq!(json!([stock["on_order"], stock["suggested_quantity"]]), json!([suggested, 0]));
}

async fn a_lost_reply_stays_unconfirmed_across_a_restart_at_any_age(world: World) {
    let first = lost_order(&world, &world.gateway().await).await;
    assert_says(&first["next_actions"], "Do not retry");
    let gateway = world.gateway().await;
    assert_repeats(&gateway.order_butter("47", 8).await, &first, "unconfirmed");
    world.pass_minutes(90 * 24 * HOUR);
    assert_repeats(&gateway.order_butter("47", 8).await, &first, "unconfirmed");
    assert_new(&gateway.order_butter("47", 9).await, "pending_approval");
    assert_eq!((on_order(&gateway).await, posts(&world)), (json!(8), 1));
}

async fn repeats_racing_on_three_new_processes_are_one_post(world: World) {
    let orders = results(&all_at_once(&world, CREATE, vec![butter(47, 8); 24]).await);
    assert_eq!(how_many(&orders, "order_id", "R-1042"), 24);
    assert_eq!((how_many(&orders, "duplicate", false), posts(&world)), (1, 1));
}

async fn of_racing_quantities_one_is_sent_and_the_rest_are_held(mut world: World) {
    world.config("[policy]\napproval = \"never\"");
    let orders =
        results(&all_at_once(&world, CREATE, (1..=9).map(|units| butter(47, units))).await);
    assert_eq!((how_many(&orders, "status", "pending_approval"), posts(&world)), (8, 1));
    assert_says(each(&orders, "held_because"), "already has an order");
}

async fn an_accepted_order_answers_repeats_for_twelve_hours_even_once_delivered(world: World) {
    let gateway = world.gateway().await;
    let first = gateway.order_butter("47", 8).await.ok();
    world.mock.set_order_status("R-1042", "delivered").unwrap();
    status(&gateway, &first).await;
    world.pass_minutes(12 * HOUR - 10);
    assert_repeats(&gateway.order_butter("47", 8).await, &first, "delivered");
    world.pass_minutes(10);
    assert_new(&gateway.order_butter("47", 8).await, "submitted");
    assert_eq!(posts(&world), 2);
}

async fn a_cancelled_order_frees_the_shelf(world: World) {
    let gateway = world.gateway().await;
    let first = gateway.order_butter("47", 8).await.ok();
    world.mock.set_order_status("R-1042", "cancelled").unwrap();
    assert_eq!(status(&gateway, &first).await["status"], "cancelled");
    assert_new(&gateway.order_butter("47", 8).await, "submitted");
}

async fn another_caller_gets_the_same_order(mut world: World) {
    let first = world.gateway().await.order_butter("47", 8).await.ok();
    let other = world.set("STORELINK_CALLER", "night-agent").gateway().await;
    assert_repeats(&other.order_butter("47", 8).await, &first, "submitted");
}

async fn a_repeat_gets_its_order_after_the_key_is_gone_or_the_limit_is_lowered(mut world: World) {
    let lines = json!({"lines": [butter(47, 8), butter(102, 80)]});
    let first = world.gateway().await.call(PLAN, lines.clone()).await.ok();
    remove_key(&world, "47");
    let gateway = world.config("[policy]\nhard_max_units = 50").gateway().await;
    let again = gateway.call(PLAN, lines).await.ok();
    assert_eq!(each(&again["orders"], "order_id"), each(&first["orders"], "order_id"));
    assert_repeats(&gateway.order_butter("47", 8).await, &first["orders"][0], "submitted");
    gateway.order_butter("47", 9).await.err("store_not_available");
    assert_eq!(posts(&world), 2);
}
