use storelink_mock::{HistoryLimit, MADETA, Match, Stub};

use super::*;

#[tokio::test]
async fn a_position_can_be_set_and_added_to() {
    let rig = Rig::start().await;
    rig.mock.set_on_hand("5", "007", 1.969);
    rig.mock.set_sales("5", "007", [(hours_ago(2), 0.25), (hours_ago(-2), 100.0)]);
    rig.mock.add_sales("5", "007", [(hours_ago(3), -1)]);
    rig.mock.add_sales("47", BUTTER, [(hours_ago(3), 5)]);
    assert_eq!(rig.on_hand("5", "007").await, 1.969);
    assert_eq!(units(&rig.sales("5", "007", hours_ago(24)).await), -0.75);
    assert_eq!(units(&rig.sales("47", BUTTER, hours_ago(24)).await), 15.0);
    rig.mock.set_carried("5", "007", false);
    assert_eq!(rig.get("/v1/stores/5/inventory?sku=007").await.status(), 404);
}

#[tokio::test]
async fn records_can_be_changed_and_added() {
    let rig = Rig::start().await;
    rig.mock.set_sku(BUTTER, json!({"case_pack": 10, "shelf_life_days": null}));
    rig.mock.set_supplier(MADETA, json!({"min_order_quantity": 24}));
    rig.mock.set_store("new", json!({"name": "Nová"}));
    let butter = rig.json("/v1/skus/8847291").await;
    assert_eq!((&butter["case_pack"], butter.get("shelf_life_days")), (&json!(10), None));
    assert!(
        rig.mock.assortment_csv().contains("\n8847291,Madeta butter 250g,Dairy,10,,,42.90,yes\n")
    );
    assert_eq!(rig.json("/v1/suppliers/S-1").await["min_order_quantity"], 24);
    assert_eq!(rig.json("/v1/stores/new").await["name"], "Nová");
}

#[tokio::test]
async fn history_can_be_refused_clamped_or_capped() {
    let rig = Rig::start().await;
    rig.mock.set_sales(
        "5",
        BUTTER,
        [(hours_ago(1), 1), (hours_ago(100), 10), (hours_ago(200), 100)],
    );
    let sold = async |hours| units(&rig.sales("5", BUTTER, hours_ago(hours)).await);
    rig.mock.set_history_limit(HistoryLimit::ClampToDays(7));
    assert_eq!(sold(300).await, 11.0);
    rig.mock.set_history_limit(HistoryLimit::CapRows(2));
    assert_eq!(sold(300).await, 110.0);
    rig.mock.set_history_limit(HistoryLimit::RefuseBeyondDays(7));
    assert_eq!(sold(167).await, 11.0);
    assert_eq!(
        rig.get(&format!("/v1/stores/5/pos?sku={BUTTER}&since={}", hours_ago(169))).await.status(),
        400
    );
}

#[tokio::test]
async fn a_reset_returns_to_the_start() {
    let rig = Rig::start().await;
    let keys = rig.mock.keys();
    rig.order().send().await.unwrap();
    rig.mock.set_on_hand("47", BUTTER, 99);
    rig.mock.rotate_key("47");
    rig.mock.stub(Stub::on(Match::any()).status(500));
    rig.mock.reset();
    assert_eq!((rig.mock.orders().len(), rig.mock.journal().len(), rig.mock.keys()), (0, 0, keys));
    assert_eq!(rig.on_hand("47", BUTTER).await, 2);
}
