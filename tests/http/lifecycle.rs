//! Probes, stopping, and Cloud Run.

use std::time::Duration;

use serde_json::json;
use storelink_mock::{Match, Stub};

use super::{events, serve, world};
use crate::support::{Database, Reply, World, eventually};

#[tokio::test]
async fn the_probes_are_open_say_only_a_status_and_ignore_storelink() {
    let world = world().await;
    world.mock.stub(Stub::on(Match::any()).status(503));
    let gateway = world.gateway().await;
    assert!(gateway.check_butter("47").await.is_error());
    for path in ["/health", "/ready"] {
        let reply = Reply::to(gateway.http().get(path)).await;
        assert_eq!((reply.status, reply.json()), (200, json!({"status": "ok"})));
    }
}

#[tokio::test]
async fn it_is_alive_but_not_ready_until_its_database_has_answered() {
    let world = world().await;
    std::fs::create_dir(world.path("ledger.db")).unwrap();
    let http = serve(&world).await;
    assert_eq!(Reply::to(http.get("/health")).await.status, 200);
    let reply = Reply::to(http.get("/ready")).await;
    assert_eq!((reply.status, reply.json()), (503, json!({"status": "unavailable"})));
    std::fs::remove_dir(world.path("ledger.db")).unwrap();
    assert_eq!(Reply::to(http.get("/ready")).await.status, 200);
}

#[tokio::test]
async fn sigterm_lets_an_order_in_flight_be_answered() {
    let world = world().await;
    world.mock.stub(Stub::on(Match::place_order()).accept_then_delay(Duration::from_secs(1)));
    let gateway = world.gateway().await;
    let (answer, exit) = tokio::join!(gateway.order_butter("47", 8), async {
        eventually("the order is sent", || !world.mock.orders().is_empty()).await;
        gateway.http().terminate().await
    });
    assert!(exit.success());
    assert_eq!(answer.ok()["order_id"], "R-1042");
}

#[tokio::test]
async fn sigterm_does_not_wait_for_a_storelink_that_hangs_and_the_order_is_never_resent() {
    let mut world = world().await;
    world.set("STORELINK_TIMEOUT_MS", 600_000);
    world.mock.stub(Stub::on(Match::place_order()).accept_then_delay(Duration::from_secs(600)));
    let gateway = world.gateway().await;
    let (_, exit) = tokio::join!(gateway.order_butter("47", 8), async {
        eventually("the order is sent", || !world.mock.orders().is_empty()).await;
        gateway.http().terminate().await
    });
    assert!(exit.success());
    assert_eq!(events(&world, "stopped_early").len(), 1);
    let next = world.set("STORELINK_TIMEOUT_MS", 1000).gateway().await;
    let listed = next.call("list_replenishment_orders", json!({})).await.ok();
    assert_eq!(listed["orders"][0]["status"], "unconfirmed");
    world.mock.assert_count(Match::place_order(), 1);
}

fn on_cloud_run(mut world: World) -> World {
    world.set("K_SERVICE", "storelink-mcp").set("STORELINK_BIND", "127.0.0.1");
    world.over_http()
}

#[tokio::test]
async fn on_cloud_run_with_sqlite_it_reads_but_says_why_it_will_not_order() {
    let world = on_cloud_run(World::new().await);
    let gateway = world.gateway().await;
    assert_eq!(gateway.check_butter("47").await.ok()["on_hand"], 2);
    assert!(
        gateway
            .order_butter("47", 8)
            .await
            .err("tool_unavailable")
            .contains("Cloud Run with SQLite")
    );
    assert!(
        events(&world, "orders_refused")[0]["message"].as_str().unwrap().contains("PostgreSQL")
    );
    world.mock.assert_count(Match::place_order(), 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL at TEST_POSTGRES_URL"]
async fn on_cloud_run_with_postgres_it_orders() {
    let world = on_cloud_run(World::on(Database::Postgres).await);
    assert_eq!(world.gateway().await.order_butter("47", 8).await.ok()["status"], "submitted");
}

#[tokio::test]
async fn on_cloud_run_it_leaves_loopback_so_even_the_mock_needs_authentication() {
    let mut world = World::new().await;
    let ran = world
        .set("K_SERVICE", "storelink-mcp")
        .run(&["serve", "--http", "--mock", "--port", "0"])
        .await;
    assert!(ran.err().contains("no authentication is configured"));
}
