//! The official conformance suite: the scenarios that apply to a product, against `--mock`.

use serde_json::Value;
use tokio::process::Command;

use super::tests_folder;
use crate::support::{Http, World};

const ON_EVERY_VERSION: &[&str] = &[
    "tools-list",
    "resources-list",
    "prompts-list",
    "completion-complete",
    "dns-rebinding-protection",
];

/// They call tools that only the suite's own example server has.
const NEED_FIXTURE_TOOLS: &[&str] = &[
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
];

async fn conforms(version: &str, scenarios: &[&str]) {
    let world = World::new().await;
    let http = Http::start(world.command(&["serve", "--http", "--mock"]), None).await;
    let url = format!("{}/mcp", http.url);
    let mut faults = Vec::new();
    for scenario in ON_EVERY_VERSION.iter().chain(scenarios) {
        let mut suite = Command::new("node");
        suite.arg(tests_folder().join("node_modules/.bin/conformance"));
        suite.args(["server", "--url", &url, "--scenario", scenario, "--spec-version", version]);
        suite.args(["--timeout", "120000", "--output-dir"]).arg(world.path(scenario));
        let output = suite.kill_on_drop(true).output().await.unwrap();
        let run =
            std::fs::read_dir(world.path(scenario)).unwrap_or_else(|_| panic!("{output:?}")).next();
        let checks = std::fs::read(run.unwrap().unwrap().path().join("checks.json")).unwrap();
        let checks: Vec<Value> = serde_json::from_slice(&checks).unwrap();
        if !checks.iter().any(|check| check["status"] == "SUCCESS") {
            faults.push(format!("{scenario}: no check passed"));
        }
        let failed = checks
            .iter()
            .filter(|check| check["status"] == "FAILURE" || check["status"] == "WARNING");
        let failed = failed.filter(|check| !NEED_FIXTURE_TOOLS.iter().any(|id| check["id"] == *id));
        faults.extend(
            failed.map(|check| format!("{scenario}: {} {}", check["id"], check["errorMessage"])),
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[tokio::test]
#[ignore = "needs Node and the packages in tests/package.json"]
async fn it_conforms_to_2025_11_25() {
    conforms("2025-11-25", &["server-initialize", "ping"]).await;
}

#[tokio::test]
#[ignore = "needs Node and the packages in tests/package.json"]
async fn it_conforms_to_2026_07_28() {
    let scenarios = [
        "caching",
        "sep-2164-resource-not-found",
        "server-sse-multiple-streams",
        "http-header-validation",
        "server-stateless",
    ];
    conforms("2026-07-28", &scenarios).await;
}
