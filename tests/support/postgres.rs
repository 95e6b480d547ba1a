use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

/// The URL of a new, empty database in the throw-away cluster at `TEST_POSTGRES_URL`.
pub async fn fresh_database() -> String {
    let cluster =
        std::env::var("TEST_POSTGRES_URL").expect("TEST_POSTGRES_URL names a throw-away cluster");
    let name = format!("test_{:016x}", getrandom::u64().unwrap());
    let mut connection = PgConnection::connect(&cluster).await.unwrap();
    connection.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
    let mut url: url::Url = cluster.parse().unwrap();
    url.set_path(&name);
    url.into()
}
