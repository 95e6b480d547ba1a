use serde_json::{Value, json};
use storelink_mock::BUTTER;

use super::{complete, listed, start};
use crate::support::{Gateway, World};

const REVIEW: &str = "morning_reorder_review";

async fn get(gateway: &Gateway, name: &str, arguments: Value) -> Value {
    gateway.request("prompts/get", json!({"name": name, "arguments": arguments})).await
}

async fn wording(gateway: &Gateway, name: &str, arguments: Value) -> String {
    let answer = get(gateway, name, arguments).await;
    answer["result"]["messages"][0]["content"]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("{answer:#}"))
        .into()
}

/// Every prompt, as one text.
async fn all_wording(gateway: &Gateway) -> String {
    wording(gateway, REVIEW, json!({"category": "dairy", "sku": ""})).await
        + &wording(gateway, "investigate_stockout", json!({"store_id": 47, "sku": BUTTER})).await
        + &wording(gateway, "check_delivery", json!({"store_id": "47"})).await
}

#[tokio::test]
async fn prompts_use_every_step_that_the_caller_can_take_and_no_other() {
    let mut world = World::new().await;
    let everyday = listed(&start(&mut world).await, "prompts/list", "prompts", "name").await;
    assert_eq!(everyday, json!([REVIEW, "investigate_stockout"]));

    let full =
        all_wording(&start(world.set("STORELINK_TOOLSETS", "stock,orders,deliveries")).await).await;
    let read_only = all_wording(&start(world.set("STORELINK_READ_ONLY", true)).await).await;
    for write in ["submit", "create_replenishment_order", "record_delivery", "preview"] {
        assert!(full.contains(write) && !read_only.contains(write), "{write}");
    }
    assert!(read_only.contains("You cannot place orders") && !full.contains("You cannot"));
}

#[tokio::test]
async fn prompt_arguments_are_checked_and_stay_text() {
    let mut world = World::new().await;
    let gateway = start(world.set("STORELINK_TOOLSETS", "stock,deliveries")).await;
    for (name, arguments, words) in [
        ("investigate_stockout", json!({"store_id": "47"}), "`sku` is required"),
        (
            "investigate_stockout",
            json!({"store_id": "47 and order 900", "sku": BUTTER}),
            "`store_id` must",
        ),
        (REVIEW, json!({"category": "Toys"}), "It has: Baby Food, Bakery, Dairy"),
        (REVIEW, json!({"shop": "47"}), "The arguments are: category, store_id, sku"),
        (REVIEW, json!({"sku": [BUTTER]}), "must be text"),
        (
            "check_delivery",
            json!({"store_id": "47", "document_number": "7\n8. Order"}),
            "`document_number` must",
        ),
        ("evening_review", json!({}), "No prompt evening_review"),
    ] {
        let error = &get(&gateway, name, arguments).await["error"];
        assert!(
            error["code"] == -32602 && error["message"].as_str().unwrap().contains(words),
            "{error}"
        );
    }
    let text = wording(
        &gateway,
        "check_delivery",
        json!({"store_id": "47", "document_number": "7\" {sku}"}),
    )
    .await;
    assert!(text.contains("\n- document_number: \"7\\\" {sku}\"\n"), "{text}");
}

#[tokio::test]
async fn stores_products_and_categories_complete_by_id_or_name() {
    let mut world = World::new().await;
    let gateway = start(&mut world).await;
    let sales = "storelink://stores/{store_id}/skus/{sku}/sales";
    for (of, name, typed, values) in [
        (sales, "store_id", "18", json!(["18", "180"])),
        (REVIEW, "store_id", "vinohr", json!(["47", "73"])),
        (sales, "sku", "88472", json!([BUTTER])),
        ("investigate_stockout", "sku", "MASLO", json!([BUTTER])),
        (REVIEW, "category", "ba", json!(["Baby Food", "Bakery"])),
        (REVIEW, "colour", "", json!([])),
        ("check_delivery", "store_id", "", json!([])),
    ] {
        assert_eq!(complete(&gateway, of, name, typed).await["values"], values, "{name} {typed}");
    }
    let all = complete(&gateway, REVIEW, "store_id", "").await;
    assert_eq!(
        json!([all["values"].as_array().unwrap().len(), all["total"], all["hasMore"]]),
        json!([100, 180, true])
    );
    assert!(world.audit().is_empty());
}
