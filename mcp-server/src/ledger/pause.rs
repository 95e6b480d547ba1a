//! The switch that stops all ordering.

use jiff::Timestamp;
use sqlx::{Row, any::AnyRow};

use super::{
    Ledger, Transaction,
    sql::{Columns, Sql, millis},
};
use crate::domain::error::Result;

const SELECT: &str = "SELECT paused_by, paused_at, note FROM pause";

/// Who stopped all ordering. There is at most one, for every store and instance.
#[derive(Debug, Clone)]
pub struct Pause {
    pub by: String,
    pub at: Timestamp,
    pub note: Option<String>,
}

impl Ledger {
    /// `None` while ordering runs. For showing: a sender asks in its own transaction.
    pub async fn current_pause(&self) -> Result<Option<Pause>> {
        pause(&self.rows(Sql::new(SELECT)).await?)
    }
}

impl Transaction {
    /// `None` while ordering runs. It takes no lock, so an order that has passed this check still
    /// goes out.
    pub async fn current_pause(&mut self) -> Result<Option<Pause>> {
        pause(&self.rows(Sql::new(SELECT)).await?)
    }

    /// Sets or lifts the pause, and returns the one before.
    pub async fn replace_pause(&mut self, new: Option<&Pause>) -> Result<Option<Pause>> {
        self.lock("pause".into()).await?;
        let old = self.current_pause().await?;
        self.rows(Sql::new("DELETE FROM pause")).await?;
        if let Some(Pause { by, at, note }) = new {
            let mut sql =
                Sql::new("INSERT INTO pause (id, paused_by, paused_at, note) VALUES (1, ");
            sql.bind(by.as_str())
                .push(", ")
                .bind(millis(*at))
                .push(", ")
                .bind(note.clone())
                .push(")");
            self.rows(sql).await?;
        }
        Ok(old)
    }
}

fn pause(rows: &[AnyRow]) -> Result<Option<Pause>> {
    let Some(row) = rows.first() else { return Ok(None) };
    Ok(Some(Pause {
        by: row.try_get("paused_by")?,
        at: row.time("paused_at")?,
        note: row.try_get("note")?,
    }))
}
