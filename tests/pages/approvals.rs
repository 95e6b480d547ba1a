use std::time::Duration;

use serde_json::json;
use storelink_mock::{BUTTER, Match, Stub};

use super::{
    MARKUP,
    buyer::{Buyer, assert_says, between, text},
    hold_butter, hold_plan,
};
use crate::{
    on_both_databases,
    support::{World, eventually},
};

const APPROVE: &str = "/approvals/approve";

on_both_databases!(a_double_click_sends_one_order_and_both_clicks_hear_that_it_was_placed);

async fn a_double_click_sends_one_order_and_both_clicks_hear_that_it_was_placed(world: World) {
    let reference = hold_butter(&world.gateway().await, "47", "a promotion").await;
    world.mock.stub(Stub::on(Match::place_order()).accept_then_delay(Duration::from_millis(300)));
    let buyer = Buyer::new(&world).await;
    let form = [("orders", reference.as_str())];
    let clicks = tokio::join!(
        buyer.send(buyer.form(APPROVE, &form)),
        buyer.send(buyer.form(APPROVE, &form))
    );
    assert_eq!((clicks.0.status, clicks.1.status), (303, 303));
    assert_says(
        &buyer.page("/approvals").await,
        &["StoreLink accepted it as order R-1042", "No order waits"],
    );
    assert!(!buyer.page("/approvals").await.contains("R-1042"), "a notice shows once");
    assert_says(&buyer.submit(APPROVE, &form).await, &["order R-1042. This was already decided"]);
    world.mock.assert_count(Match::place_order(), 1);
    assert_eq!(world.audit().len(), 2);
    assert!(
        world
            .last_step()
            .starts_with("Step 2. dairy-buyer approved the order of 600 × Madeta butter")
    );
}

#[tokio::test]
async fn a_held_order_shows_its_rule_its_reason_and_the_stock_then_and_now() {
    let world = World::new().await;
    let reference = hold_butter(&world.gateway().await, "47", "a promotion").await;
    let buyer = Buyer::new(&world).await;
    world.mock.set_on_hand("47", BUTTER, 31);
    let page = buyer.page("/approvals").await;
    assert!(page.contains(&format!("id=\"{reference}\"")));
    assert_says(
        &page,
        &["above the limit of 500", "a promotion", "Stock then 2 Sold in the 24 h before 10"],
    );
    // The look is best effort, so a loaded machine may need another.
    for tries in 1.. {
        if text(&buyer.page("/approvals").await).contains("Stock now 31") {
            break;
        }
        assert!(tries < 30, "the stock now was never shown");
    }
    world.mock.stub(Stub::on(Match::inventory()).delay(Duration::from_secs(600)));
    assert_says(&buyer.page("/approvals").await, &["Stock now unknown"]);
}

#[tokio::test]
async fn markup_in_a_reason_a_name_a_note_or_a_filter_stays_text() {
    let world = World::new().await;
    world.mock.set_sku(BUTTER, json!({"name": MARKUP}));
    world.mock.set_store("47", json!({"name": MARKUP}));
    let gateway = world.gateway().await;
    hold_butter(&gateway, "47", MARKUP).await;
    gateway.order_butter("102", 8).await.ok();
    let buyer = Buyer::new(&world).await;
    buyer.submit("/pause", &[("note", MARKUP)]).await;
    let scan = format!("/risks?product={BUTTER}&store=47");
    let shelf = format!("/risks/shelf?product={BUTTER}&store=47");
    for path in ["/", "/approvals", "/activity", &scan, &shelf, &format!("/activity?day={MARKUP}")]
    {
        let page = buyer.get(path).await.body;
        assert!(
            page.contains("&lt;img src=x onerror=&quot;") && !page.contains("<img src=x"),
            "{path}: {page}"
        );
    }
}

#[tokio::test]
async fn a_declined_order_keeps_the_note_and_cannot_then_be_approved() {
    let world = World::new().await;
    let reference = hold_butter(&world.gateway().await, "47", "a promotion").await;
    let buyer = Buyer::new(&world).await;
    let form = [("orders", reference.as_str()), ("note", "too many")];
    assert_says(
        &buyer.submit("/approvals/decline", &form).await,
        &["dairy-buyer declined it", "too many"],
    );
    assert_says(
        &buyer.submit(APPROVE, &form).await,
        &["declined it, so it was not sent", "already decided"],
    );
    world.mock.assert_count(Match::place_order(), 0);
}

#[tokio::test]
async fn approving_a_plan_sends_only_what_was_shown_and_reports_each_outcome() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let references = hold_plan(&gateway, 1..=4).await;
    let buyer = Buyer::new(&world).await;
    let page = buyer.page("/approvals").await;
    let shown = between(&page, "name=\"orders\" value=\"", "\"").pop().unwrap();
    assert_eq!(shown.split(' ').count(), 4);

    let later = hold_butter(&gateway, "47", "after the page was drawn").await;
    buyer.submit("/approvals/decline", &[("orders", &references[0])]).await;
    world.mock.stub(Stub::on(Match::place_order().store("2")).status(422));
    let page = buyer.submit(APPROVE, &[("orders", shown)]).await;
    assert_says(
        &page,
        &[
            "Of 4 orders: 2 placed, 1 declined, 1 could not be done.",
            "(store 2) Not placed",
            &later,
        ],
    );
    assert_says(&page, &["(store 1) Declined", "(store 3) Ordered", "(store 4) Ordered"]);
    assert_eq!(world.mock.orders().len(), 2);
}

#[tokio::test]
async fn a_plan_is_finished_even_if_the_browser_goes_away() {
    let world = World::new().await;
    let references = hold_plan(&world.gateway().await, 1..=20).await.join(" ");
    world.mock.stub(Stub::on(Match::place_order()).accept_then_delay(Duration::from_millis(200)));
    let buyer = Buyer::new(&world).await;
    tokio::select! {
        biased;
        () = eventually("the first order", || !world.mock.orders().is_empty()) => {}
        reply = buyer.send(buyer.form(APPROVE, &[("orders", &references)])) => assert_eq!(reply.status, 303),
    }
    eventually("every approval", || {
        world.audit().iter().filter(|step| step["outcome"] == "submitted").count() == 20
    })
    .await;
    world.mock.assert_count(Match::place_order(), 20);
}

#[tokio::test]
async fn an_unconfirmed_order_is_resolved_either_way_and_a_wrong_number_is_refused() {
    let world = World::new().await;
    world.mock.stub(Stub::on(Match::place_order().store("47")).accept_then_drop());
    world.mock.stub(Stub::on(Match::place_order().store("102")).drop_connection());
    let gateway = world.gateway().await;
    let placed = gateway.order_butter("47", 8).await.ok();
    let lost = gateway.order_butter("102", 9).await.ok();
    let buyer = Buyer::new(&world).await;
    assert_says(&buyer.page("/").await, &["2 orders are not confirmed"]);
    assert_says(
        &buyer.page("/approvals").await,
        &["In StoreLink, open", "Look for 8 of product 8847291"],
    );
    for (order, found, id, answer) in [
        (&placed, "placed", "", "Give the order's number"),
        (&placed, "placed", "R-9", "Check that the number is right"),
        (&placed, "placed", " R-1042 ", "StoreLink accepted it as order R-1042"),
        (&lost, "not_placed", "", "It was not placed. It can be ordered again."),
    ] {
        let form =
            [("orders", order["reference"].as_str().unwrap()), ("found", found), ("order_id", id)];
        assert_says(&buyer.submit("/approvals/resolve", &form).await, &[answer]);
    }
    assert_says(&buyer.page("/").await, &["No order needs you"]);
    world.mock.assert_count(Match::place_order(), 2);
}
