use serde_json::json;
use storelink_mock::BUTTER;

use super::assert_says;
use crate::support::World;

#[tokio::test]
async fn a_short_delivery_stays_before_the_buyer_until_its_claim_is_closed() {
    let mut world = World::new().await;
    let gateway = world.set("STORELINK_TOOLSETS", "orders,deliveries").gateway().await;
    gateway.order_butter("47", 8).await.ok();
    let delivery = json!({"store_id": "47", "document_number": "DN-1", "lines": [{"sku": BUTTER, "quantity": 5}]});
    gateway.call("record_delivery", delivery).await.ok();

    assert_says(
        &world.run(&["audit"]).await.ok(),
        &["Needs you (1)", "Claim 1 Madeta", "3 short", "Ordered"],
    );
    assert_says(&world.run(&["audit", "--sku", "8840001"]).await.ok(), &["Needs you: nothing"]);
    let csv = world.run(&["claims", "list", "--supplier", "madeta", "--csv"]).await.ok();
    assert_says(&csv, &["supplier,", "Madeta", ",open,", ",DN-1,R-1042,"]);
    assert_says(
        &world.run(&["claims", "list", "--supplier", "nobody"]).await.ok(),
        &["No claims match"],
    );

    world.run(&["claims", "close", "1", "--note", "credited", "--as", "dairy-buyer"]).await.ok();
    assert_says(
        &world.run(&["claims", "close", "1"]).await.err(),
        &["already closed by dairy-buyer"],
    );
    assert_says(&world.run(&["claims", "list"]).await.ok(), &["No claims match"]);
    assert_says(
        &world.run(&["claims", "list", "--all"]).await.ok(),
        &["Closed by dairy-buyer: \"credited\""],
    );
    assert_says(&world.run(&["audit"]).await.ok(), &["Needs you: nothing"]);
}

#[tokio::test]
async fn a_file_for_one_supplier_never_holds_anothers_claims() {
    let mut world = World::new().await;
    world.mock.set_supplier("S-2", json!({"name": "Madeta Logistics"}));
    world.mock.set_sku("8840001", json!({"supplier_id": "S-2"}));
    let gateway = world.set("STORELINK_TOOLSETS", "deliveries").gateway().await;
    let lines = json!([{"sku": BUTTER, "quantity": 5}, {"sku": "8840001", "quantity": 5}]);
    gateway
        .call(
            "record_delivery",
            json!({"store_id": "47", "document_number": "DN-1", "lines": lines}),
        )
        .await
        .ok();

    let export =
        async |supplier| world.run(&["claims", "list", "--csv", "--supplier", supplier]).await;
    assert_says(&export("madeta").await.err(), &["several suppliers", "S-1, S-2"]);
    assert!(!export("S-1").await.ok().contains("Logistics"));
}
