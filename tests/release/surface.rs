//! Nothing that the release offered has gone missing.

use std::{collections::BTreeSet, fs, path::Path};

use clap::CommandFactory;
use serde_json::{Value, json};
use storelink_mock::KEY_HEADER;

use super::{
    json,
    schemas::{Side, breaks},
    text, use_released_settings,
};
use crate::support::{Http, Reply, World};

#[track_caller]
fn assert_none(breaks: &[String]) {
    assert!(breaks.is_empty(), "since the release:\n{}", breaks.join("\n"));
}

/// The list's item of this name, or null.
fn named<'a>(list: &'a Value, name: &Value) -> &'a Value {
    items(list).find(|item| item["name"] == *name).unwrap_or(&Value::Null)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[tokio::test]
async fn every_tool_resource_and_prompt_is_still_offered() {
    let mut world = World::new().await;
    use_released_settings(&mut world);
    let gateway = world.gateway().await;
    let mut found = Vec::new();
    for (list, method) in [
        ("tools", "tools/list"),
        ("resources", "resources/list"),
        ("resourceTemplates", "resources/templates/list"),
        ("prompts", "prompts/list"),
    ] {
        let offered = gateway.request(method, json!({})).await;
        for released in json("surface/mcp.json")[list].as_array().unwrap() {
            let name = released["name"].as_str().unwrap();
            let today = named(&offered["result"][list], &released["name"]);
            for field in ["name", "uri", "uriTemplate", "mimeType"] {
                let differs = today[field] != released[field];
                found.extend(differs.then(|| format!("{name} has lost its {field}")));
            }
            for (field, side) in [("inputSchema", Side::Arguments), ("outputSchema", Side::Result)]
            {
                if let Some(schema) = released.get(field) {
                    found.extend(breaks(&today[field], schema, side, &format!("{name}.{field}")));
                }
            }
            found.extend(breaks(&arguments(today), &arguments(released), Side::Arguments, name));
        }
    }
    assert_none(&found);
}

/// A prompt's arguments, as a schema.
fn arguments(prompt: &Value) -> Value {
    let all = || items(&prompt["arguments"]);
    let properties = all().map(|one| (one["name"].as_str().unwrap(), json!({"type": "string"})));
    let required = all().filter(|one| one["required"] == true).map(|one| &one["name"]);
    json!({"type": "object", "properties": Value::from_iter(properties), "required": Vec::from_iter(required)})
}

/// The flags and variables that a help text declares, as opposed to those that its sentences
/// mention.
fn declared(help: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut flag = "";
    for line in help.lines().map(str::trim) {
        let words = line.split([' ', ',', '[']).filter(|word| !word.is_empty());
        for word in words.take_while(|word| word.starts_with('-') && word.len() > 1) {
            flag = word;
            found.insert(flag.to_owned());
        }
        let variable =
            line.split_once("[env: ").and_then(|(_, rest)| rest.split(['=', ']']).next());
        found.extend(variable.map(|variable| format!("{variable}, for {flag}")));
    }
    found
}

#[tokio::test]
async fn every_command_flag_and_variable_is_still_there() {
    let world = World::new().await;
    let mut found = Vec::new();
    for page in format!("\n{}", text("surface/help.txt")).split("\n$ ").skip(1) {
        let (command, released) = page.split_once('\n').unwrap();
        let today = match command.strip_prefix("storelink-mcp ") {
            Some(args) => world.run(&Vec::from_iter(args.split(' '))).await.ok(),
            None => storelink_mock::cli::Args::command().render_long_help().to_string(),
        };
        let released = declared(released);
        assert!(released.contains("--help"), "{command}");
        found.extend(
            released.difference(&declared(&today)).map(|gone| format!("{command}: {gone}")),
        );
    }

    // These are read by name, and no help text lists them.
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let source = source_in(&root.join("src")) + &source_in(&root.join("../observability/src"));
    let variables = text("surface/variables.txt");
    let unread = variables.lines().filter(|name| !source.contains(&format!("\"{name}\"")));
    found.extend(unread.map(|name| format!("nothing reads {name}")));
    assert_none(&found);
}

fn source_in(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source_in(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap_or_default(),
    }
}

/// An unknown key stops start-up, so a gateway that starts has taken every released key.
#[tokio::test]
async fn every_config_key_is_taken_and_every_route_answers_as_it_did() {
    let mut world = World::new().await;
    use_released_settings(&mut world);
    let token = text("token.txt");
    let http = Http::start(world.command(&["serve", "--http"]), Some(token.trim())).await;
    // This makes the gateway ready, and gives the mock the order that its routes name.
    let order = json!({"store_id": "47", "sku": storelink_mock::BUTTER, "quantity": 8});
    http.request("tools/call", json!({"name": "create_replenishment_order", "arguments": order}))
        .await;

    let key = world.mock.key("47").unwrap();
    let mut found = Vec::new();
    for (server, file) in [(&http.url, "routes.txt"), (&world.mock.url(), "mock-routes.txt")] {
        for line in text(&format!("surface/{file}")).lines() {
            let [method, path, released] = Vec::from_iter(line.split(' ')).try_into().unwrap();
            let mut request =
                http.client.request(method.parse().unwrap(), format!("{server}{path}"));
            if matches!(method, "POST" | "PATCH") {
                request = request.json(&json!({}));
            }
            let status = Reply::to(request.header(KEY_HEADER, &key)).await.status.to_string();
            found.extend((status != released).then(|| format!("{line} is now {status}")));
        }
    }
    assert_none(&found);
}
