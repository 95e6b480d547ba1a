//! Arguments as models really send them.

use serde_json::json;
use storelink_mock::{BUTTER, Match};

use super::{CHECK, ORDER, SCAN, assert_says, column, fields};
use crate::{on_both_transports, support::World};

on_both_transports!(
    numbers_and_text_are_read_as_what_was_meant,
    a_quantity_that_cannot_be_ordered_is_refused_by_name,
    a_list_may_come_as_text,
    null_and_empty_text_are_as_if_absent,
    an_undeclared_argument_is_refused_with_the_real_ones,
    an_id_that_would_change_the_url_is_refused,
);

async fn numbers_and_text_are_read_as_what_was_meant(world: World) {
    let gateway = world.gateway().await;
    for (store, quantity) in [(47, json!("12")), (102, json!(12.0))] {
        let order = gateway
            .call(ORDER, json!({"store_id": store, "sku": 8847291, "quantity": quantity}))
            .await;
        assert_eq!(
            fields(&order.ok(), &["store_id", "sku", "quantity"]),
            json!([store.to_string(), BUTTER, 12])
        );
    }
    assert_eq!(column(&json!(world.mock.orders()), "quantity"), json!([12, 12]));
}

async fn a_quantity_that_cannot_be_ordered_is_refused_by_name(world: World) {
    let gateway = world.gateway().await;
    for quantity in
        json!([12.5, 0, -5, 1_000_000, 1e30, "1.000", "1,000", "twelve", true, [8], null])
            .as_array()
            .unwrap()
    {
        let answer = gateway
            .call(ORDER, json!({"store_id": "47", "sku": BUTTER, "quantity": quantity}))
            .await;
        assert_says(answer.err("invalid_arguments"), "`quantity`");
    }
    world.mock.assert_count(Match::any(), 0);
}

async fn a_list_may_come_as_text(world: World) {
    let gateway = world.gateway().await;
    for stores in [json!("[47,102]"), json!("47, 102"), json!([47, "102", 47])] {
        let scan = gateway.call(SCAN, json!({"skus": BUTTER, "store_ids": stores})).await.ok();
        assert_eq!(fields(&scan, &["checked", "not_checked"]), json!([2, []]));
    }
}

async fn null_and_empty_text_are_as_if_absent(world: World) {
    let gateway = world.gateway().await;
    let plain = gateway.call("get_sku_report", json!({"sku": BUTTER})).await.ok();
    for blank in [json!(null), json!(""), json!(" ")] {
        let arguments = json!({"sku": BUTTER, "store_id": blank, "reason": blank});
        assert_eq!(gateway.call("get_sku_report", arguments).await.ok(), plain);
        assert_says(
            gateway
                .call(CHECK, json!({"sku": BUTTER, "store_id": blank}))
                .await
                .err("invalid_arguments"),
            "`store_id` is required",
        );
    }
    assert!(world.audit().iter().all(|step| step["reason"].is_null()));
}

async fn an_undeclared_argument_is_refused_with_the_real_ones(world: World) {
    let gateway = world.gateway().await;
    let order = json!({"store_id": "47", "sku": BUTTER, "quantity": 8, "dry_run": true});
    assert_says(
        gateway.call(ORDER, order.clone()).await.err("invalid_arguments"),
        "no argument `dry_run`. The arguments are: store_id, sku, quantity, preview, idempotency_key, reason.",
    );
    let plan = gateway.call("submit_replenishment_plan", json!({"lines": [order]})).await;
    assert_says(plan.err("invalid_arguments"), "`lines[0].dry_run`");
    world.mock.assert_count(Match::any(), 0);
}

async fn an_id_that_would_change_the_url_is_refused(world: World) {
    let gateway = world.gateway().await;
    for id in ["1/../2?x", "..", "47#", "4 7", "47%2F", "4\r\n7"] {
        assert_says(super::check(&gateway, "47", id).await.err("invalid_arguments"), "`sku`");
        assert_says(
            super::check(&gateway, id, BUTTER).await.err("invalid_arguments"),
            "`store_id`",
        );
    }
    world.mock.assert_count(Match::any(), 0);
}
