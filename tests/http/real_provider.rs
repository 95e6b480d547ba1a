//! OAuth against npm's `oidc-provider`, found the way that a client finds it.

use std::process::Stdio;

use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

use super::{call, check, order, serve, status_with, tests_folder, until_status};
use crate::support::{Answer, Reply, World};

#[tokio::test]
#[ignore = "needs Node and the packages in tests/package.json"]
async fn client_credentials_tokens_work_across_a_key_rotation() {
    let mut node = Command::new("node");
    node.arg(tests_folder().join("http/provider.ts")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut provider = node.kill_on_drop(true).spawn().unwrap();
    let mut lines = BufReader::new(provider.stdout.take().unwrap()).lines();
    let issuer = lines.next_line().await.unwrap().expect("the provider did not start");
    let mut world = World::new().await;
    let http = serve(world.config(&format!("[oauth]\nissuer = '{issuer}'"))).await;

    let challenged = Reply::to(http.post("tools/list", json!({}))).await;
    let (_, metadata) =
        challenged.header("www-authenticate").split_once("resource_metadata=").unwrap();
    let metadata = Reply::to(http.client.get(metadata.trim_matches('"'))).await.json();
    assert_eq!(metadata["authorization_servers"], json!([issuer]));
    let resource = metadata["resource"].as_str().unwrap();
    let grant = async |resource: &str, scope: &str| {
        let form = [("grant_type", "client_credentials"), ("resource", resource), ("scope", scope)];
        let request =
            http.client.post(format!("{issuer}/token")).basic_auth("duvo", Some("test-secret"));
        let reply = Reply::to(request.form(&form)).await;
        reply.json()["access_token"].as_str().expect(&reply.body).to_owned()
    };

    let reader = grant(resource, "stock:read").await;
    assert_eq!(Answer(call(&http, &reader, check("47")).await.json()).ok()["on_hand"], 2);
    Answer(call(&http, &reader, check("102")).await.json()).err("forbidden");
    assert_eq!(call(&http, &reader, order("47")).await.status, 403);
    assert_eq!(
        status_with(&http, &grant("https://other.example/mcp", "stock:read").await).await,
        401
    );

    assert_eq!(Reply::to(http.client.post(format!("{issuer}/rotate"))).await.status, 200);
    let buyer = grant(resource, "stock:read orders:write").await;
    until_status(&http, &buyer, 200).await;
    assert_eq!(Answer(call(&http, &buyer, order("47")).await.json()).ok()["status"], "submitted");
    assert_eq!(world.audit().pop().unwrap()["caller"], "duvo");
    assert_eq!(status_with(&http, &reader).await, 401);
}
