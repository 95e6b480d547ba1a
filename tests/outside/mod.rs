//! The official Python and TypeScript MCP clients do the butter task.

mod balancer;

use std::{path::Path, process::Stdio, time::Duration};

use balancer::Balancer;
use serde_json::{Value, json};
use tokio::{net::TcpListener, process::Command, time::timeout};

use crate::support::{Database, Http, World};

/// An interpreter, and its script in this folder.
type Client = (&'static str, &'static str);
const PYTHON: Client = ("python3", "butter.py");
const TYPESCRIPT: Client = ("node", "butter.ts");

#[tokio::test]
#[ignore = "needs Python with tests/requirements.txt"]
async fn the_python_client_does_the_butter_task_over_stdio() {
    over_stdio(PYTHON).await;
}

#[tokio::test]
#[ignore = "needs Node with tests/package.json"]
async fn the_typescript_client_does_the_butter_task_over_stdio() {
    over_stdio(TYPESCRIPT).await;
}

#[tokio::test]
#[ignore = "needs Python, Node and PostgreSQL at TEST_POSTGRES_URL"]
async fn two_instances_serve_both_clients_in_alternation_and_place_one_order() {
    let mut world = World::on(Database::Postgres).await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let public_url = format!("http://{}", listener.local_addr().unwrap());
    world.set("STORELINK_PUBLIC_URL", &public_url).set_path("STORELINK_TOKENS_FILE", "tokens.json");
    let token =
        world.run(&["token", "create", "agent", "--scopes", "stock:read,orders:write"]).await.ok();
    let instance = || Http::start(world.command(&["serve", "--http"]), None);
    let instances = tokio::join!(instance(), instance());
    let balancer =
        Balancer::start(listener, vec![instances.0.url.clone(), instances.1.url.clone()]);

    world.set("MCP_TOKEN", token.trim());
    let url = format!("{public_url}/mcp");
    let first = butter_task(&world, PYTHON, &[&url]).await;
    let second = butter_task(&world, TYPESCRIPT, &[&url]).await;

    assert_eq!((&first["duplicate"], &second["duplicate"]), (&json!(false), &json!(true)));
    assert_eq!(first["reference"], second["reference"]);
    // Each client read its order back from the instance that it had not ordered through.
    let ordered_at = balancer.instances_for("create_replenishment_order");
    assert_eq!(
        balancer.instances_for("get_replenishment_order_status"),
        [1 - ordered_at[0], 1 - ordered_at[1]]
    );
}

async fn over_stdio(client: Client) {
    let world = World::new().await;
    let order = butter_task(&world, client, &[env!("CARGO_BIN_EXE_storelink-mcp"), "serve"]).await;
    assert_eq!(order["duplicate"], false);
}

/// Gives the order as the client saw it, which must be the only one that StoreLink has been sent.
async fn butter_task(world: &World, (interpreter, script): Client, target: &[&str]) -> Value {
    let mut command = Command::new(interpreter);
    command
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/outside").join(script))
        .args(target);
    // The gateway inherits this environment, so it must have none of the user's own settings.
    command
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME"));
    let running = command.envs(&world.env).stdin(Stdio::null()).kill_on_drop(true).output();
    let output = timeout(Duration::from_secs(180), running)
        .await
        .expect("the client ends")
        .expect(interpreter);
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));

    let seen: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(seen["gaps"], json!({"47": 8, "102": 2}));
    let at_storelink = world.mock.orders();
    let ([placed], [order]) = (&at_storelink[..], &seen["orders"].as_array().unwrap()[..]) else {
        panic!("wanted one order: StoreLink has {at_storelink:?}, and the client saw {seen:#}");
    };
    assert_eq!(
        (placed.store_id.as_str(), placed.quantity, world.mock.totals().posts),
        ("47", 8, 1)
    );
    assert_eq!(
        (&order["order_id"], &order["status"]),
        (&json!(placed.order_id), &json!("submitted"))
    );
    order.clone()
}
