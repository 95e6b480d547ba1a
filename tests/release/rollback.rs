//! What lets the release run on today's schema, tested without building it.

use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};

use super::{
    DATABASE_URL, load_released_ledger, printed::assert_reads_as_released, text,
    use_released_settings,
};
use crate::{
    on_both_databases,
    support::{Database, Ledger, World},
};

on_both_databases!(
    the_released_migrations_have_their_checksums,
    the_releases_statements_run_and_their_rows_are_read,
);

/// The release refuses a database in which a migration that it knows has another checksum.
async fn the_released_migrations_have_their_checksums(released: World) {
    let is_sqlite = load_released_ledger(&released).await == "sqlite";
    let today = World::on(if is_sqlite { Database::Sqlite } else { Database::Postgres }).await;
    today.run(&["orders", "list"]).await.ok();
    let checksums = async |world| {
        let sql =
            "SELECT checksum FROM _sqlx_migrations WHERE success AND version <= 2 ORDER BY version";
        Vec::<Vec<u8>>::from_iter(Ledger::of(world).rows(sql).await.iter().map(|row| row.get(0)))
    };
    assert_eq!(checksums(&released).await.len(), 2);
    assert_eq!(checksums(&today).await, checksums(&released).await);
}

async fn the_releases_statements_run_and_their_rows_are_read(mut world: World) {
    use_released_settings(&mut world);
    world.run(&["orders", "list"]).await.ok();

    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(&world.env[DATABASE_URL]).await.unwrap();
    for line in text("statements/statements.jsonl").lines() {
        let statement: Value = serde_json::from_str(line).unwrap();
        let mut query = sqlx::query(AssertSqlSafe(statement["sql"].as_str().unwrap().to_owned()));
        for value in statement["values"].as_array().unwrap() {
            let is_number = value.is_number() || value["null"] == "bigint";
            query = match is_number {
                true => query.bind(value.as_i64()),
                false => query.bind(value.as_str().map(str::to_owned)),
            };
        }
        query.fetch_all(&mut connection).await.expect(line);
    }
    connection.close().await.unwrap();

    assert_reads_as_released(&world, "statements").await;
}
