#![cfg(unix)]

use std::process::Stdio;

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

use super::{keys::read_keys, *};

#[tokio::test]
async fn the_binary_prints_its_url_writes_its_files_and_stops_cleanly() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_storelink-mock"))
        .args(["--port", "0", "--keys-file", "keys.json", "--assortment-file", "skus.csv"])
        .current_dir(&folder)
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let url =
        BufReader::new(child.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    assert_eq!(
        std::fs::read_to_string(folder.path().join("skus.csv")).unwrap().lines().count(),
        18_001
    );

    let key = || read_keys(&folder.path().join("keys.json"))["47"].clone();
    let status =
        async |key| client().get(format!("{url}/v1/stores")).header(KEY_HEADER, key).send().await;
    let old = key();
    client().post(format!("{url}/__admin/keys/rotate")).json(&json!({})).send().await.unwrap();
    assert_eq!(status(old).await.unwrap().status(), 401);
    assert_eq!(status(key()).await.unwrap().status(), 200);

    let terminate = format!("kill -TERM {}", child.id().unwrap());
    Command::new("sh").args(["-c", &terminate]).status().await.unwrap();
    assert!(child.wait().await.unwrap().success());
}
