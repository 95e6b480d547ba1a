use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use storelink_mock::{BUTTER, HistoryLimit, Match, Stub};

use super::{listed, read, start, text, try_read};
use crate::{
    on_both_transports,
    support::{Gateway, Stdio, World},
};

const SALES: &str = "storelink://stores/47/skus/8847291/sales";

on_both_transports!(a_read_is_traced_and_audited_as_a_tool_call_is);

async fn a_read_is_traced_and_audited_as_a_tool_call_is(world: World) {
    let supplier = read(&world.gateway().await, "storelink://suppliers/S%2D1").await;
    assert_eq!(json!([supplier["supplier_id"], supplier["lead_time_days"]]), json!(["S-1", 2]));
    let [step] = world.audit().try_into().unwrap();
    assert_eq!(step["action"], "read_resource");
    let traced: Vec<_> =
        world.trace().into_iter().filter(|record| record["trace_id"] == step["trace_id"]).collect();
    assert!(
        traced.iter().any(|record| record["arguments"]["uri"] == "storelink://suppliers/S%2D1")
    );
    assert!(traced.iter().any(|record| record["path"] == "/v1/suppliers/S-1"), "{traced:#?}");
}

/// The `items` of every page, each of which must be small.
async fn all_pages(gateway: &Gateway, uri: &str, items: &str) -> (Vec<Value>, usize) {
    let mut all = Vec::new();
    let mut pages = 0;
    let mut next = Some(uri.to_owned());
    while let Some(uri) = next {
        let page = read(gateway, &uri).await;
        assert!(page.to_string().len() < 16_000, "{page}");
        all.extend(page[items].as_array().unwrap().clone());
        pages += 1;
        next = page["next_uri"].as_str().map(Into::into);
    }
    (all, pages)
}

#[tokio::test]
async fn the_stores_and_the_open_orders_come_in_pages() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    let (stores, pages) = all_pages(&gateway, "storelink://stores", "stores").await;
    assert_eq!((stores.len(), pages), (180, 2));

    let lines = Vec::from_iter(
        (1..=31).map(|store| json!({"store_id": store, "sku": BUTTER, "quantity": 8})),
    );
    gateway.call("submit_replenishment_plan", json!({"lines": lines})).await.ok();
    world.mock.set_order_status("R-1042", "delivered").unwrap();
    gateway.call("get_replenishment_order_status", json!({"order_id": "R-1042"})).await.ok();
    let (orders, pages) = all_pages(&gateway, "storelink://orders/open", "orders").await;
    assert_eq!((orders.len(), pages), (30, 2));
}

#[tokio::test]
async fn a_snapshot_has_the_watched_products_and_names_those_it_could_not_check() {
    let mut world = World::new().await;
    world.mock.set_carried("47", "8840001", false);
    let snapshot = read(&start(&mut world).await, "storelink://stores/47/stock").await;
    let [butter] = snapshot["shelves"].as_array().unwrap().as_slice() else {
        panic!("{snapshot:#}")
    };
    assert_eq!(
        json!([butter["sku"], butter["on_hand"], butter["demand_gap"]]),
        json!([BUTTER, 2, 8])
    );
    assert_eq!(snapshot["not_checked"][0]["code"], "not_carried");
    assert_eq!(world.audit().len(), 1);

    let skus = Vec::from_iter((8_840_100..8_840_145).map(|sku| sku.to_string()));
    skus.iter().for_each(|sku| world.mock.set_carried("47", sku, true));
    let gateway =
        world.assortment(&format!("sku,watch\n{},yes\n", skus.join(",yes\n"))).gateway().await;
    let (shelves, pages) = all_pages(&gateway, "storelink://stores/47/stock", "shelves").await;
    assert_eq!(
        (
            Vec::from_iter(shelves.iter().map(|shelf| shelf["sku"].as_str().unwrap().to_owned())),
            pages
        ),
        (skus, 3)
    );
}

#[tokio::test]
async fn daily_sales_are_net_totals_on_the_stores_clock_and_never_a_guessed_zero() {
    let world = World::new().await;
    world.mock.set_store("47", json!({"timezone": "Asia/Tokyo"}));
    let midnight = Timestamp::now().in_tz("Asia/Tokyo").unwrap().start_of_day().unwrap();
    let at = |hours| &midnight + SignedDuration::from_hours(hours);
    let sales = [(-73, 1.5), (-71, 4.0), (-70, -1.0), (-12, 2.0)];
    world.mock.set_sales("47", BUTTER, sales.map(|(hours, units)| (at(hours).timestamp(), units)));
    let page = read(&world.gateway().await, SALES).await;
    let days = page["days"].as_array().unwrap();
    assert_eq!(
        days[0],
        json!({"date": at(-73).date().to_string(), "units": 1.5, "complete": true})
    );
    assert_eq!(
        Value::from_iter(days[..4].iter().map(|day| day["units"].clone())),
        json!([1.5, 3, 0, 2])
    );
    assert_eq!(days.last().unwrap()["complete"], false);
    assert!(page["warnings"].to_string().contains("before the first sale"));

    world.mock.set_history_limit(HistoryLimit::RefuseBeyondDays(2));
    let page = read(&world.gateway().await, SALES).await;
    assert!(page["days"].is_null() && page["warnings"].to_string().contains("unknown"), "{page:#}");
}

#[tokio::test]
async fn what_cannot_be_read_is_an_error_with_its_uri_and_an_audit_step() {
    let world = World::new().await;
    let gateway = world.gateway().await;
    world.mock.stub(Stub::on(Match::any().store("102")).status(400));
    let cases = [
        ("test://nothing", -32002, "not_found"),
        ("storelink://stores/47", -32002, "not_found"),
        ("storelink://stores?page=2", -32002, "not_found"),
        ("storelink://suppliers/S-99999", -32002, "not_found"),
        ("storelink://stores/999/skus/1/sales", -32002, "store_not_available"),
        ("storelink://stores/47/stock", -32002, "no_assortment"),
        ("storelink://stores/47/skus/1%2F..%2F2/sales", -32602, "invalid_arguments"),
        ("storelink://stores?cursor=x", -32602, "invalid_arguments"),
        ("storelink://stores/102/skus/8847291/sales", -32603, "storelink_rejected"),
    ];
    for (uri, number, code) in cases {
        let error = &try_read(&gateway, uri).await["error"];
        assert_eq!(
            (&error["code"], &error["data"]),
            (&json!(number), &json!({"uri": uri, "code": code}))
        );
    }
    assert_eq!(
        world.audit().iter().filter(|step| step["outcome"] == "failed").count(),
        cases.len()
    );
}

#[tokio::test]
async fn the_newest_protocol_gets_private_cache_hints_and_its_own_not_found_code() {
    let world = World::new().await;
    let gateway = Gateway::Stdio(Stdio::start(world.command(&["serve"]), "2026-07-28").await);
    for method in ["resources/list", "resources/templates/list", "prompts/list", "resources/read"] {
        let result = &gateway.request(method, json!({"uri": SALES})).await["result"];
        assert!(
            result["ttlMs"].is_u64() && result["cacheScope"] == "private",
            "{method}: {result}"
        );
    }
    assert_eq!(try_read(&gateway, "test://nothing").await["error"]["code"], -32602);
}

#[tokio::test]
async fn a_toolset_that_is_off_takes_its_resources_and_prompts_with_it() {
    let mut world = World::new().await;
    let gateway = start(world.set("STORELINK_TOOLSETS", "orders")).await;
    assert_eq!(
        listed(&gateway, "resources/list", "resources", "name").await,
        json!(["open_orders", "help"])
    );
    assert_eq!(
        listed(&gateway, "resources/templates/list", "resourceTemplates", "name").await,
        json!([])
    );
    assert_eq!(listed(&gateway, "prompts/list", "prompts", "name").await, json!([]));
    assert_eq!(try_read(&gateway, SALES).await["error"]["code"], -32002);
    let help = text(&gateway, "storelink://help").await;
    assert!(
        help.contains("create_replenishment_order") && !help.contains("find_stockout_risks"),
        "{help}"
    );
}
