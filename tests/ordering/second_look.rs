//! A decision is made on today's facts, and what was certainly not sent keeps its place.

use super::*;
use crate::on_both_databases;

on_both_databases!(
    an_order_sent_since_needs_a_second_informed_yes,
    of_two_held_orders_approved_at_once_one_is_sent,
    a_decline_holds_any_other_quantity_for_twelve_hours,
    approved_lines_that_were_certainly_not_sent_stay_held,
    not_placed_asks_again_after_a_delivery_and_can_be_corrected,
);

async fn held(gateway: &Gateway, quantity: u32) -> Value {
    assert_new(&gateway.order_butter("47", quantity).await, "pending_approval")
}

async fn an_order_sent_since_needs_a_second_informed_yes(world: World) {
    let gateway = world.gateway().await;
    let orders = [held(&gateway, 600).await, held(&gateway, 700).await, held(&gateway, 800).await];
    let [first, second, third] = orders.each_ref().map(reference);
    buyer(&world, &["approve", second]).await.ok();
    let refusal = buyer(&world, &["approve", first]).await.err();
    assert_says(&refusal, "1300 on order in all");
    assert_says(&refusal, &format!("--on-top-of {second}"));

    // A yes covers only the orders that it names.
    buyer(&world, &["approve", third, "--on-top-of", second]).await.ok();
    assert_says(buyer(&world, &["approve", first, "--on-top-of", second]).await.err(), third);
    assert_eq!(posts(&world), 2);
    world.mock.set_order_status("R-1043", "cancelled").unwrap();
    buyer(&world, &["approve", first, "--on-top-of", second]).await.ok();
    assert_eq!(on_order(&gateway).await, 1300);
}

async fn of_two_held_orders_approved_at_once_one_is_sent(world: World) {
    let gateway = world.gateway().await;
    let orders = [held(&gateway, 600).await, held(&gateway, 700).await];
    let approve = async |order| buyer(&world, &["approve", reference(order)]).await.success;
    let approved = join_all(orders.iter().map(approve)).await;
    assert_eq!((approved[0] != approved[1], posts(&world)), (true, 1));
}

#[tokio::test]
async fn an_order_that_the_hold_already_named_needs_one_yes() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    gateway.order_butter("47", 8).await.ok();
    buyer(&world, &["approve", reference(&held(&gateway, 9).await)]).await.ok();
    assert_eq!(on_order(&gateway).await, 17);
}

#[tokio::test]
async fn an_order_that_was_raised_while_another_was_held_needs_a_second_yes() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    gateway.order_butter("47", 70).await.ok();
    let waiting = held(&gateway, 30).await;
    world.mock.set_order_quantity("R-1042", 700).unwrap();
    assert_says(
        buyer(&world, &["approve", reference(&waiting)]).await.err(),
        "730 on order in all",
    );
}

#[tokio::test]
async fn an_order_that_is_found_after_all_stops_the_approval_of_its_replacement() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let lost = lost_order(&world, &gateway).await;
    buyer(&world, &["resolve", reference(&lost), "--not-placed"]).await.ok();
    let waiting = held(&gateway, 600).await;
    buyer(&world, &["resolve", reference(&lost), "--placed", "R-1042"]).await.ok();
    assert_says(buyer(&world, &["approve", reference(&waiting)]).await.err(), reference(&lost));
    assert_eq!(posts(&world), 1);
}

#[tokio::test]
async fn a_hold_names_the_largest_order_that_is_out_and_approval_asks_about_the_rest() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let small = held(&gateway, 600).await;
    let large = held(&gateway, 700).await;
    buyer(&world, &["approve", reference(&large)]).await.ok();
    assert_says(&held(&gateway, 5).await["held_because"], reference(&large));
    buyer(&world, &["approve", reference(&small), "--on-top-of", reference(&large)]).await.ok();
    let last = held(&gateway, 6).await;
    assert_says(buyer(&world, &["approve", reference(&last)]).await.err(), reference(&small));
}

async fn a_decline_holds_any_other_quantity_for_twelve_hours(mut world: World) {
    let declined = held_order(&world.gateway().await).await;
    buyer(&world, &["decline", reference(&declined)]).await.ok();
    let gateway = world.config("[policy]\napproval = 'never'").gateway().await;
    world.pass_minutes(12 * HOUR - 10);
    let smaller = gateway.call(CREATE, previewed(butter(47, 500))).await.ok();
    assert_eq!(smaller["would"], "hold");
    assert_says(&smaller["held_because"], "declined an order for 600");
    world.pass_minutes(10);
    assert_new(&gateway.order_butter("47", 500).await, "submitted");
}

async fn approved_lines_that_were_certainly_not_sent_stay_held(mut world: World) {
    let gateway = world.config("[policy]\napproval = 'always'").gateway().await;
    let orders = gateway.call(PLAN, plan(1..=12)).await.ok()["orders"].clone();
    let references = Vec::from_iter(orders.as_array().unwrap().iter().map(reference));
    let approve = [&["approve"], references.as_slice()].concat();
    let ledger = Ledger::of(&world);
    let statuses = async || json!(ledger.statuses().await);
    let count = |statuses: Value, status| {
        statuses.as_array().unwrap().iter().filter(|s| *s == status).count()
    };

    world.mock.stub(post().status(429).header("Retry-After", "60"));
    assert_says(buyer(&world, &approve).await.err(), "still waits for approval");
    assert_says(world.last_step(), "but it could not be sent");
    assert_eq!(count(statuses().await, "pending_approval"), 12);

    // A 503 may have placed its order. After a few, the rest are not even tried.
    world.mock.clear_stubs();
    world.mock.clear_journal();
    world.mock.stub(post().status(503));
    buyer(&world, &approve).await;
    let tried = posts(&world) as usize;
    assert_eq!(count(statuses().await, "unconfirmed"), tried);
    assert_eq!(count(statuses().await, "pending_approval"), 12 - tried);

    world.mock.clear_stubs();
    buyer(&world, &approve).await;
    assert_eq!(count(statuses().await, "submitted"), 12 - tried);
    assert_eq!(posts(&world), 12);
}

#[tokio::test]
async fn an_approval_waits_out_a_storelink_that_is_down_but_not_one_that_says_no() {
    let mut world = World::new().await;
    let order = held_order(&world.gateway().await).await;
    let approve = ["approve", reference(&order)];
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    world.set("STORELINK_URL", format!("http://{}", closed.local_addr().unwrap()));
    buyer(&world, &approve).await.err();
    assert_eq!(Ledger::of(&world).statuses().await, ["pending_approval"]);
    world.set("STORELINK_URL", world.mock.url()).mock.stub(post().status(422));
    buyer(&world, &approve).await.err();
    assert_eq!(Ledger::of(&world).statuses().await, ["failed"]);
}

async fn not_placed_asks_again_after_a_delivery_and_can_be_corrected(mut world: World) {
    let gateway = world.set("STORELINK_TOOLSETS", "stock,orders,deliveries").gateway().await;
    let lost = lost_order(&world, &gateway).await;
    let resolve = async |finding: &[&str]| {
        buyer(&world, &[&["resolve", reference(&lost)], finding].concat()).await
    };
    deliver(&gateway, "DN-1", 5).await;
    assert_says(resolve(&["--not-placed"]).await.err(), "A delivery of 5 is recorded");
    assert_eq!(status(&gateway, &lost).await["status"], "unconfirmed");
    resolve(&["--not-placed", "--confirm"]).await.ok();
    assert_eq!(status(&gateway, &lost).await["status"], "failed");
    resolve(&["--placed", "R-1042"]).await.ok();
    assert_repeats(&gateway.order_butter("47", 8).await, &lost, "submitted");
    assert_eq!(on_order(&gateway).await, 3);
}

#[tokio::test]
async fn a_lost_order_that_storelink_cut_can_be_resolved_as_placed() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let lost = lost_order(&world, &gateway).await;
    world.mock.set_order_quantity("R-1042", 6).unwrap();
    let placed = ["resolve", reference(&lost), "--placed", "R-1042"];
    assert_says(buyer(&world, &placed).await.err(), "--confirm");
    buyer(&world, &[&placed[..], &["--confirm"]].concat()).await.ok();
    assert_eq!(on_order(&gateway).await, 6);
}

#[tokio::test]
async fn a_plan_never_calls_a_line_failed_that_an_earlier_call_placed() {
    let mut world = World::new().await.over_http();
    world.gateway().await.call(PLAN, plan([47, 102])).await.ok();
    let narrower = world.token("narrower", "orders:write", Some("47")).await;
    let gateway =
        Gateway::Http(Http::start(world.command(&["serve", "--http"]), Some(&narrower)).await);
    let again = gateway.call(PLAN, plan([47, 102])).await.ok();
    assert_eq!(each(&again["orders"], "status"), json!(["submitted", "not_sent"]));
    assert_eq!(each(&again["orders"], "error"), json!([null, "forbidden"]));

    remove_key(&world, "102");
    let gateway = world.config("[policy]\nhard_max_units = 5").gateway().await;
    let preview = gateway.call(PLAN, previewed(plan([47, 102, 5]))).await.ok();
    assert_eq!(each(&preview["orders"], "would"), json!(["repeat", "repeat", null]));
    assert_eq!(each(&preview["orders"], "status"), json!(["preview", "preview", "failed"]));
}

#[tokio::test]
async fn the_agent_is_told_for_how_long_a_repeat_is_safe() {
    let gateway = World::new().await.gateway().await;
    assert_says(&gateway.stdio().hello["instructions"], "for 12 hours");
    let mut tools = gateway.tools().await;
    tools.retain(|tool| tool["name"] == CREATE || tool["name"] == PLAN);
    assert_eq!(each(&each(&json!(tools), "annotations"), "idempotentHint"), json!([false, false]));
    for tool in tools {
        assert_says(&tool["description"], "for 12 hours, or for good with an idempotency_key");
    }
}

#[tokio::test]
async fn far_more_than_would_sell_is_warned_of_or_held() {
    let mut world = World::new().await;
    world.mock.set_sku(BUTTER, json!({"shelf_life_days": 4}));
    let preview = async |gateway: &Gateway, quantity| {
        let answer = gateway.call(CREATE, previewed(butter(47, quantity))).await.ok();
        let warning = "400 is far more than would sell within the shelf life of 4 days: about 40";
        json!([answer["would"], answer["warnings"].to_string().contains(warning)])
    };
    assert_eq!(preview(&world.gateway().await, 400).await, json!(["send", true]));
    let gateway = world.config("[policy]\nhold_implausible = true").gateway().await;
    assert_eq!(preview(&gateway, 60).await, json!(["send", false]));
    assert_eq!(preview(&gateway, 400).await, json!(["hold", true]));
    assert_says(&held(&gateway, 400).await["held_because"], "far more than would sell");
}
