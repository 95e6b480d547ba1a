use super::*;

const FIRST: &str = "/v1/stores/47/replenishment/R-1042";

#[tokio::test]
async fn a_repeated_idempotency_key_makes_a_second_order_unless_it_is_honoured() {
    for (honour, status, ids) in
        [(false, 201, vec!["R-1042", "R-1043"]), (true, 200, vec!["R-1042"])]
    {
        let rig = Rig::with(MockStoreLink::builder().honour_idempotency_key(honour)).await;
        let send =
            async || rig.order().header("Idempotency-Key", "ref-1").send().await.unwrap().status();
        assert_eq!(send().await, 201);
        assert_eq!(send().await, status);
        let orders = rig.mock.orders();
        assert_eq!(orders.iter().map(|order| &order.order_id).collect::<Vec<_>>(), ids);
        assert_eq!((orders[0].quantity, orders[0].idempotency_key.as_deref()), (8, Some("ref-1")));
    }
}

#[tokio::test]
async fn an_order_is_due_after_the_lead_time_and_only_its_store_sees_it() {
    let rig = Rig::start().await;
    rig.order().send().await.unwrap();
    let order = rig.json(FIRST).await;
    let at = |field: &str| order[field].as_str().unwrap().parse::<Timestamp>().unwrap();
    assert_eq!(
        at("expected_delivery").duration_since(at("created_at")),
        SignedDuration::from_hours(48)
    );
    assert_eq!(order["status"], "submitted");
    assert_eq!(rig.get("/v1/stores/48/replenishment/R-1042").await.status(), 404);
}

#[tokio::test]
async fn a_sped_up_order_is_delivered_unless_a_test_says_otherwise() {
    let rig = Rig::with(MockStoreLink::builder().order_speed(2_000_000)).await;
    rig.order().send().await.unwrap();
    eventually("delivery", async || rig.json(FIRST).await["status"] == "delivered").await;
    rig.mock.set_order_status("R-1042", "cancelled").unwrap();
    rig.mock.set_expected_delivery("R-1042", "2030-01-02").unwrap();
    let order = rig.json(FIRST).await;
    assert_eq!(
        (&order["status"], &order["expected_delivery"]),
        (&json!("cancelled"), &json!("2030-01-02"))
    );
    assert!(rig.mock.set_order_status("R-9", "cancelled").is_err());
}

#[tokio::test]
async fn a_bad_order_is_refused_and_creates_nothing() {
    let rig = Rig::start().await;
    for (sku, quantity, status) in
        [(BUTTER, json!(0), 400), (BUTTER, json!(1.5), 400), ("1", json!(1), 422)]
    {
        let reply =
            rig.order().json(&json!({"sku": sku, "quantity": quantity})).send().await.unwrap();
        assert_eq!(reply.status(), status);
    }
    assert_eq!(rig.mock.orders(), []);
}

#[tokio::test]
async fn an_order_can_be_cut_or_raised() {
    let rig = Rig::start().await;
    rig.order().send().await.unwrap();
    for quantity in [3, 20, 0] {
        rig.mock.set_order_quantity("R-1042", quantity).unwrap();
        assert_eq!(rig.json(FIRST).await["quantity"], quantity);
        assert_eq!(rig.mock.orders()[0].quantity, quantity);
    }
    assert!(rig.mock.set_order_quantity("R-9", 1).is_err());
}
