use serde_json::json;
use storelink_mock::{BUTTER, Match, Stub};

use super::buyer::{Buyer, assert_says, between, text};
use crate::{
    support::World,
    tools::{minutes_ago, steady_shelf},
};

/// With keys for a few stores only, which keeps a scan short.
async fn world_of(stores: &[&str]) -> World {
    let mut world = World::new().await;
    let keys = serde_json::Map::from_iter(
        stores.iter().map(|id| (id.to_string(), json!(world.mock.key(id)))),
    );
    std::fs::write(world.keys_file(), json!(keys).to_string()).unwrap();
    world.assortment(&format!("sku,name,category\n{BUTTER},Máslo Madeta,Dairy\n"));
    world
}

#[tokio::test]
async fn a_scan_ranks_shelves_names_a_donor_and_admits_what_it_could_not_check() {
    let world = world_of(&["1", "2", "47", "102"]).await;
    world.mock.set_store("1", json!({"name": "Praha Anděl", "city": "Praha"}));
    world.mock.set_on_hand("1", BUTTER, 900);
    world.mock.set_on_hand("102", BUTTER, 0);
    world.mock.stub(Stub::on(Match::inventory().store("2")).json(json!({"on_hand": null})));
    let buyer = Buyer::new(&world).await;
    buyer.page("/risks").await;
    world.mock.assert_count(Match::inventory(), 0);

    for query in ["product=maslo", "product=8847291&category=dairy", "product=&category=Dairy"] {
        let page = buyer.page(&format!("/risks?{query}")).await;
        assert_eq!(between(&page, "/risks/shelf?store=", "&"), ["102", "47"]);
        assert_says(
            &page,
            &["2 of 3 shelves checked are at risk", "from Praha Anděl (store 1)", "only advice"],
        );
        assert_says(&page, &["not known to be safe", "1 shelf at 1 store (2)"]);
    }
    let steps =
        Vec::from_iter(world.audit().iter().map(|step| json!([step["caller"], step["action"]])));
    assert_eq!(steps, vec![json!(["dairy-buyer", "find_stockout_risks"]); 3]);
}

#[tokio::test]
async fn a_row_shows_its_flags_and_those_of_other_shelves_are_counted() {
    let world = world_of(&["1", "2", "47"]).await;
    steady_shelf(&world, "1", BUTTER, 60);
    steady_shelf(&world, "2", BUTTER, 900);
    world.mock.set_on_hand_as_of("2", BUTTER, 900, minutes_ago(3000));
    world.gateway().await.order_butter("47", 600).await.ok();
    let page = Buyer::new(&world).await.page("/risks?product=maslo").await;
    assert_eq!(between(&page, "/risks/shelf?store=", "&"), ["47", "1"]);
    assert_says(
        &page,
        &[
            "1 of 3 shelves checked is at risk",
            "1 shelf needs an order.",
            "Order waits for approval",
            "Not at risk, but due a top-up",
            "not listed Stale count 1 shelf",
        ],
    );
}

#[tokio::test]
async fn a_shelf_has_charts_of_its_sales_its_forecast_and_its_delivery() {
    let world = world_of(&["47"]).await;
    let buyer = Buyer::new(&world).await;
    let shelf = format!("/risks/shelf?store=47&product={BUTTER}");
    let page = buyer.page(&shelf).await;
    assert_eq!([page.matches("<rect").count(), page.matches("<polygon").count()], [14, 2]);
    assert_says(&page, &["Stock 2 Sold in 24 h 10 On order 0", "Earliest delivery"]);
    assert!(!page.contains("NaN"));

    world.gateway().await.order_butter("47", 40).await.ok();
    assert_says(&buyer.page(&shelf).await, &["On order 40", "40 due"]);
    assert!(
        world
            .trace()
            .iter()
            .any(|record| record["tool"] == "view_shelf" && record["leg"] == "mcp<->storelink")
    );
}

#[tokio::test]
async fn a_shelf_without_history_or_figures_says_so() {
    let world = world_of(&["47", "102"]).await;
    world.mock.clear_sales("47", BUTTER);
    world.mock.set_carried("102", BUTTER, false);
    let buyer = Buyer::new(&world).await;
    assert_says(
        &buyer.page(&format!("/risks/shelf?store=47&product={BUTTER}")).await,
        &["if nothing comes unknown", "Without a forecast"],
    );
    let missing = buyer.get(&format!("/risks/shelf?store=102&product={BUTTER}")).await;
    assert!(missing.status == 404 && !text(&missing.body).contains("Stock 0"), "{missing:#?}");
    assert_says(&buyer.get("/risks?product=").await.body, &["Choose what to check"]);
}
