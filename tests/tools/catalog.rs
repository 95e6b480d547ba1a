//! Turning names into ids.

use serde_json::json;
use storelink_mock::{BUTTER, Match, Stub};

use super::{SCAN, assert_says, column, fields, hold_keys_for};
use crate::{on_both_transports, support::World};

on_both_transports!(
    only_stores_with_a_key_are_listed,
    stores_are_found_whatever_the_case_and_accents,
    one_bad_store_record_does_not_hide_the_others,
    a_product_report_has_its_terms_and_a_stores_stock,
    products_are_searched_ranked_and_paged,
    without_an_assortment_only_explicit_skus_work,
);

async fn only_stores_with_a_key_are_listed(world: World) {
    hold_keys_for(&world, &["47", "102"]);
    world.mock.set_page_size(50);
    world.mock.stub(Stub::on(Match::any()).status(400).times(1));
    let gateway = world.gateway().await;
    let nameless = gateway.call("list_stores", json!({})).await.ok();
    assert_eq!(
        nameless["stores"],
        json!([{"store_id": "47", "name": null}, {"store_id": "102", "name": null}])
    );
    assert_says(&nameless["warnings"], "names are unknown");
    let named = gateway.call("list_stores", json!({})).await.ok();
    assert_eq!(column(&named["stores"], "city"), json!(["Praha", "Brno"]));
}

async fn stores_are_found_whatever_the_case_and_accents(world: World) {
    let gateway = world.gateway().await;
    for (query, ids) in [
        (json!("ZIZKOV praha"), json!(["38", "64"])),
        (json!(47), json!(["47"])),
        (json!("Wien"), json!([])),
    ] {
        let found = gateway.call("list_stores", json!({"query": query})).await.ok();
        assert_eq!(column(&found["stores"], "store_id"), ids);
    }
    world.mock.assert_count(Match::any(), 1);
}

async fn one_bad_store_record_does_not_hide_the_others(world: World) {
    hold_keys_for(&world, &["47", "102"]);
    let stores = json!([{"store_id": 47, "city": "Praha"}, {"name": "Depot"}, null, {"store_id": 102, "name": "Brno"}]);
    world.mock.stub(Stub::on(Match::any()).json(json!({"stores": stores})));
    assert_eq!(
        world.gateway().await.call("list_stores", json!({})).await.ok()["stores"],
        json!([{"store_id": "47", "name": null, "city": "Praha"}, {"store_id": "102", "name": "Brno"}])
    );
}

async fn a_product_report_has_its_terms_and_a_stores_stock(world: World) {
    let gateway = world.gateway().await;
    let report =
        gateway.call("get_sku_report", json!({"sku": BUTTER, "store_id": "47"})).await.ok();
    assert_eq!(
        fields(&report, &["product_name", "category", "supplier_name", "lead_time_days"]),
        json!(["Madeta butter 250g", "Dairy", "Madeta", 2])
    );
    assert_eq!(report["stock"]["demand_gap"], 8);
    assert_says(
        gateway.call("get_sku_report", json!({"sku": "404"})).await.err("not_found"),
        "SKU 404",
    );
}

async fn products_are_searched_ranked_and_paged(mut world: World) {
    world.assortment(
        "\u{feff}Spring list;;\r\nSKU;Name;Category\r\n\r\n003;Máslové sušenky;Biscuits\r\n002;Arašídové máslo;Spreads\r\n\
         001;Máslo;Dairy\r\n004;Mléko;Dairy\r\n",
    );
    let gateway = world.gateway().await;
    let search = async |arguments| gateway.call("search_skus", arguments).await;
    let first = search(json!({"query": "MASLO", "limit": 2})).await.ok();
    assert_eq!(
        (column(&first["skus"], "sku"), &first["total"]),
        (json!(["001", "002"]), &json!(3))
    );
    let rest = search(json!({"query": "MASLO", "cursor": first["next_cursor"]})).await.ok();
    assert_eq!((column(&rest["skus"], "sku"), rest.get("next_cursor")), (json!(["003"]), None));
    assert_eq!(search(json!({"query": "maslo", "category": "dairy"})).await.ok()["total"], 1);
    assert_says(&search(json!({"query": "butter"})).await.ok()["next_actions"], "in Czech");
    assert_says(
        search(json!({"query": "a", "category": "Toys"})).await.err("invalid_arguments"),
        "Biscuits, Dairy, Spreads",
    );
    assert_says(
        search(json!({"query": "a", "cursor": "soon"})).await.err("invalid_arguments"),
        "`cursor`",
    );
    world.mock.assert_count(Match::any(), 0);
}

async fn without_an_assortment_only_explicit_skus_work(world: World) {
    let gateway = world.gateway().await;
    for (tool, arguments) in [
        ("search_skus", json!({"query": "maslo"})),
        (SCAN, json!({"category": "Dairy"})),
        (SCAN, json!({})),
    ] {
        assert_says(
            gateway.call(tool, arguments).await.err("no_assortment"),
            "STORELINK_ASSORTMENT_FILE",
        );
    }
    assert_eq!(
        gateway.call(SCAN, json!({"skus": [BUTTER], "store_ids": [47]})).await.ok()["checked"],
        1
    );
}
