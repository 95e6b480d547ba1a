use super::*;

fn at(hours: i64) -> Timestamp {
    "2026-03-02T08:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hours)
}

fn draft() -> Order {
    let store_id = "47".parse().unwrap();
    let sku = "8847291".parse().unwrap();
    let shelf = Shelf { store_id, sku, store_name: None, product_name: None };
    Order::draft(Reference::from_random(1), shelf, 8, "agent", at(0))
}

fn report(status: &str) -> Report {
    let order_id = "R-1".parse().unwrap();
    let expected_delivery = Some(at(48));
    Report {
        order_id,
        status: status.into(),
        store_id: None,
        sku: None,
        quantity: None,
        expected_delivery,
    }
}

fn sent() -> Order {
    let mut order = draft();
    order.release("agent", at(0), at(0)).unwrap();
    order
}

fn accepted(status: &str) -> Order {
    let mut order = sent();
    order.accept(Move::Accept, &report(status), "StoreLink", at(0)).unwrap();
    order
}

fn held() -> Order {
    let mut order = draft();
    order.hold("A rule.".into(), at(0));
    order
}

fn decide(quantity: u32, earlier: Order, hours: i64) -> &'static str {
    let never = Policy { approval: Approval::Never, ..Policy::default() };
    match never.decide(quantity, &[earlier.aged(at(hours))], 0, at(hours)) {
        Decision::Repeat(_) => "repeat",
        Decision::Hold(_) => "hold",
        Decision::Send => "send",
    }
}

#[test]
fn an_accepted_order_is_live_for_twelve_hours_unless_cancelled() {
    for status in ["submitted", "delivered", "picking"] {
        assert_eq!(decide(8, accepted(status), 11), "repeat");
        assert_eq!(decide(9, accepted(status), 11), "hold");
        assert_eq!(decide(8, accepted(status), 12), "send");
    }
    assert_eq!(decide(8, accepted("cancelled"), 1), "send");
}

#[test]
fn an_unconfirmed_order_is_live_at_any_age() {
    assert_eq!((decide(8, sent(), 9000), decide(9, sent(), 9000)), ("repeat", "hold"));
    assert_eq!(Cover::of(&[sent()], at(9000)).on_order, 8.into());
}

#[test]
fn a_held_order_expires_after_a_day_and_cannot_then_be_approved() {
    assert_eq!((decide(8, held(), 23), decide(8, held(), 24)), ("repeat", "send"));
    let error = held().aged(at(24)).release("buyer", at(25), at(24)).unwrap_err();
    assert_eq!(error.code(), Code::WrongState);
}

#[test]
fn a_decline_answers_the_same_order_for_twelve_hours_from_the_decline() {
    let mut declined = held();
    declined.apply(Move::Decline, "buyer", None, at(5)).unwrap();
    let decisions =
        [(8, 16), (9, 16), (8, 17)].map(|(units, hours)| decide(units, declined.clone(), hours));
    assert_eq!(decisions, ["repeat", "send", "send"]);
}

#[test]
fn limits_hold_only_what_is_above_them() {
    let held = |units, sent| {
        matches!(Policy::default().decide(units, &[], sent, at(0)), Decision::Hold(_))
    };
    assert_eq!([held(500, 499), held(501, 0), held(1, 500)], [false, true, true]);
}

#[test]
fn storelinks_own_failed_is_not_mistaken_for_ours() {
    let order = accepted("failed");
    assert_eq!((order.status.as_str(), order.state), ("storelink_failed", State::Open));
}

#[test]
fn a_long_overdue_order_stops_counting_but_what_arrived_does_not() {
    let order = Order { received: 3.into(), ..accepted("shipped") };
    let counts = |hours| {
        let cover = Cover::of(std::slice::from_ref(&order), at(hours));
        (cover.on_order, cover.received_not_booked)
    };
    assert_eq!(counts(48 + 7 * 24), (5.into(), 3.into()));
    assert_eq!(counts(49 + 7 * 24), (0.into(), 3.into()));
}

#[test]
fn a_slow_reply_does_not_reopen_a_delivered_order() {
    let mut order = accepted("delivered");
    order.follow(&report("shipped"), "StoreLink", at(1));
    assert_eq!((order.status.as_str(), order.history.len()), ("delivered", 2));
}
