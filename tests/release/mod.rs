//! Release 125f92d: what it stored still opens, what it offered still exists, and it still runs on
//! today's schema.

mod crates;
mod ledgers;
mod printed;
mod rollback;
mod schemas;
mod surface;

use std::{fs, path::PathBuf};

use serde_json::Value;

use crate::support::{Ledger, World};

const DATABASE_URL: &str = "STORELINK_DATABASE_URL";

fn fixture(name: &str) -> PathBuf {
    PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/release/125f92d")).join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(fixture(name)).expect(name)
}

fn json(name: &str) -> Value {
    serde_json::from_str(&text(name)).expect(name)
}

/// From now on, the release's files give every setting but the database.
fn use_released_settings(world: &mut World) {
    for name in ["keys.json", "tokens.json", "assortment.csv", "secret.txt"] {
        fs::copy(fixture(name), world.path(name)).unwrap();
    }
    world.env.retain(|variable, _| variable == DATABASE_URL);
    world.config(&text("config.toml").replace("http://127.0.0.1:8090", &world.mock.url()));
}

/// Fills the world's empty database with the release's ledger, and gives the folder that it came
/// from.
pub async fn load_released_ledger(world: &World) -> &'static str {
    if world.env[DATABASE_URL].starts_with("sqlite") {
        fs::copy(fixture("sqlite/ledger.db"), world.path("ledger.db")).unwrap();
        return "sqlite";
    }
    Ledger::of(world).rows(&text("postgres/ledger.sql")).await;
    "postgres"
}
