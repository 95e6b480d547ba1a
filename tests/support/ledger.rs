//! The gateway's database, seen from outside.

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor, Row, any::AnyRow};

use super::World;

pub struct Ledger(String);

impl Ledger {
    pub fn of(world: &World) -> Self {
        sqlx::any::install_default_drivers();
        Self(world.env["STORELINK_DATABASE_URL"].clone())
    }

    /// A connection that has run `sql`, and keeps any lock until it is dropped.
    pub async fn holding(&self, sql: &'static str) -> AnyConnection {
        let mut connection = AnyConnection::connect(&self.0).await.unwrap();
        connection.execute(sql).await.unwrap();
        connection
    }

    pub async fn rows(&self, sql: &str) -> Vec<AnyRow> {
        let mut connection = AnyConnection::connect(&self.0).await.unwrap();
        let rows = connection.fetch_all(AssertSqlSafe(sql.to_owned())).await.expect(sql);
        connection.close().await.unwrap();
        rows
    }

    /// The first column of each row.
    pub async fn texts(&self, sql: &str) -> Vec<String> {
        self.rows(sql).await.iter().map(|row| row.get(0)).collect()
    }

    /// Oldest first.
    pub async fn statuses(&self) -> Vec<String> {
        self.texts("SELECT status FROM orders ORDER BY number").await
    }
}
