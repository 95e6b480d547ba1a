use super::*;
use crate::on_both_databases;

on_both_databases!(
    six_buyers_approving_at_once_send_it_once,
    an_approval_and_a_decline_that_race_have_one_winner,
    a_decline_answers_repeats_for_twelve_hours,
    a_held_order_expires_after_a_day,
    an_approval_whose_reply_is_lost_cannot_be_given_again,
);

async fn six_buyers_approving_at_once_send_it_once(world: World) {
    let gateway = world.gateway().await;
    let held = held_order(&gateway).await;
    let approve = ["approve", reference(&held)];
    let runs = join_all((0..6).map(|_| buyer(&world, &approve))).await;
    assert_eq!((runs.iter().filter(|run| run.success).count(), posts(&world)), (1, 1), "{runs:#?}");
    let history = &status(&gateway, &held).await["history"];
    assert_eq!(each(history, "status"), json!(["pending_approval", "unconfirmed", "submitted"]));
    assert_eq!(each(history, "by"), json!(["agent", BUYER, "StoreLink"]));
    assert_repeats(&gateway.order_butter("47", 600).await, &held, "submitted");
}

async fn an_approval_and_a_decline_that_race_have_one_winner(world: World) {
    let held = held_order(&world.gateway().await).await;
    let approve = ["approve", reference(&held)];
    let decline = ["decline", reference(&held)];
    let (approved, declined) = tokio::join!(buyer(&world, &approve), buyer(&world, &decline));
    assert_ne!(approved.success, declined.success);
    assert_eq!(
        Ledger::of(&world).statuses().await,
        [if approved.success { "submitted" } else { "declined" }]
    );
    assert_eq!(posts(&world), u64::from(approved.success));
}

async fn a_decline_answers_repeats_for_twelve_hours(world: World) {
    let gateway = world.gateway().await;
    let held = held_order(&gateway).await;
    world.pass_minutes(20 * HOUR);
    buyer(&world, &["decline", reference(&held), "--note", "the promotion is off"]).await.ok();
    assert_says(buyer(&world, &["approve", reference(&held)]).await.err(), "declined");
    world.pass_minutes(12 * HOUR - 10);
    let again = gateway.order_butter("47", 600).await;
    assert_repeats(&again, &held, "declined");
    assert_says(&again.ok()["message"], "the promotion is off");
    world.pass_minutes(10);
    held_order(&gateway).await;
    assert_eq!(posts(&world), 0);
}

async fn a_held_order_expires_after_a_day(world: World) {
    let gateway = world.gateway().await;
    let held = held_order(&gateway).await;
    world.pass_minutes(24 * HOUR - 10);
    assert_repeats(&gateway.order_butter("47", 600).await, &held, "pending_approval");
    world.pass_minutes(10);
    assert_eq!(
        each(&status(&gateway, &held).await["history"], "status"),
        json!(["pending_approval", "expired"])
    );
    for (filter, found) in
        [("expired", json!(["expired"])), ("pending_approval", json!([])), ("open", json!([]))]
    {
        assert_eq!(
            each(&list(&gateway, json!({"status": filter})).await["orders"], "status"),
            found
        );
    }
    assert_says(buyer(&world, &["approve", reference(&held)]).await.err(), "expired");
    assert_new(&gateway.order_butter("47", 8).await, "submitted");
    assert_eq!(posts(&world), 1);
}

async fn an_approval_whose_reply_is_lost_cannot_be_given_again(world: World) {
    let held = held_order(&world.gateway().await).await;
    world.mock.stub(post().accept_then_drop().times(1));
    buyer(&world, &["approve", reference(&held)]).await;
    for verb in ["approve", "decline"] {
        assert_says(buyer(&world, &[verb, reference(&held)]).await.err(), "unconfirmed");
    }
    assert_eq!(
        (Ledger::of(&world).statuses().await, posts(&world)),
        (vec!["unconfirmed".into()], 1)
    );
}
