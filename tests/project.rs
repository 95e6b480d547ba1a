//! Rules about the tree itself, and the files that it ships.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::support::World;

/// Top first. A module may import from the layers below its own.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["app"],
    &["config"],
    &["mcp", "web"],
    &["service", "auth"],
    &["storelink", "ledger", "assortment"],
    &["sheet", "wording", "clock"],
    &["domain"],
];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn files(path: &Path, extension: &str) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path(), extension)).collect(),
        Err(_) => Vec::from_iter(
            path.extension().filter(|found| *found == extension).map(|_| path.into()),
        ),
    }
}

/// The first word of each path after `crate::`, inside braces or not.
fn imported_modules(source: &str) -> Vec<&str> {
    let mut modules = Vec::new();
    for rest in source.split("crate::").skip(1) {
        let mut depth = 0;
        for piece in rest.split_inclusive(['{', '}', ',']) {
            if depth == 1 || !rest.starts_with('{') {
                modules.extend(piece.trim_start().split(|c: char| !c.is_alphanumeric()).next());
            }
            depth += i32::from(piece.ends_with('{')) - i32::from(piece.ends_with('}'));
            if depth <= 0 || !rest.starts_with('{') {
                break;
            }
        }
    }
    modules.retain(|module| !module.is_empty());
    modules
}

#[test]
fn imports_point_down() {
    assert_eq!(imported_modules("use crate::{a::{b, c}, d}; crate::e::f(g, h)"), ["a", "d", "e"]);
    let source = root().join("mcp-server/src");
    let layer = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    for file in files(&source, "rs") {
        let top = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        let module = top.trim_end_matches(".rs");
        if matches!(module, "lib" | "main") {
            continue;
        }
        let own = layer(module).unwrap_or_else(|| panic!("{module} is in no layer"));
        let text = fs::read_to_string(&file).unwrap();
        for imported in imported_modules(&text).into_iter().filter(|imported| *imported != module) {
            assert!(
                layer(imported).is_none_or(|theirs| theirs > own),
                "{file:?} imports {imported}"
            );
        }
        assert!(module == "ledger" || !text.contains("sqlx"), "{file:?} uses sqlx");
    }
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    for page in files(&root().join("docs"), "md").into_iter().chain([root().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{page:?} links to {link}");
            let slug = |heading: &str| {
                heading
                    .to_lowercase()
                    .replace(['`', ',', '\'', ':', '[', ']', '.'], "")
                    .replace(' ', "-")
            };
            let target = fs::read_to_string(target).unwrap_or_default();
            let mut headings = target
                .lines()
                .filter_map(|line| Some(line.strip_prefix('#')?.trim_start_matches(['#', ' '])));
            assert!(
                anchor.is_empty() || headings.any(|heading| slug(heading) == anchor),
                "{page:?} links to {link}"
            );
        }
    }
}

#[tokio::test]
async fn the_example_config_runs_the_gateway() {
    let mut world = World::new().await;
    world.env.retain(|variable, _| variable == "STORELINK_URL");
    fs::write(world.path("assortment.csv"), "sku,name\n8847291,Máslo\n").unwrap();
    world.config(&fs::read_to_string(root().join("storelink.example.toml")).unwrap());
    assert_eq!(world.gateway().await.order_butter("47", 8).await.ok()["status"], "submitted");
    assert!(world.path("ledger.db").exists() && world.last_step().contains("Ordered 8"));
}

#[tokio::test]
async fn an_unknown_key_stops_start_up_and_is_named() {
    let mut world = World::new().await;
    for (toml, key) in [
        ("timout_ms = 1", "timout_ms"),
        ("[policy]\naproval = 'never'", "aproval"),
        ("[polcy]", "polcy"),
    ] {
        assert!(world.config(toml).run(&["serve"]).await.err().contains(key), "{key}");
    }
}

#[tokio::test]
async fn a_flag_overrides_the_environment_which_overrides_the_file() {
    let mut world = World::new().await;
    world.config("timeout_ms = 700001");
    assert!(world.run(&["serve"]).await.err().contains("700001"));
    world.set("STORELINK_TIMEOUT_MS", 700_002);
    assert!(world.run(&["serve"]).await.err().contains("700002"));
    assert!(world.run(&["serve", "--timeout-ms", "700003"]).await.err().contains("700003"));
}

#[tokio::test]
async fn completions_know_the_subcommands() {
    let world = World::new().await;
    for shell in ["bash", "zsh", "fish"] {
        assert!(world.run(&["completions", shell]).await.ok().contains("approve"), "{shell}");
    }
}
