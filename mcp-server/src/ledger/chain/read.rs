//! Links and steps as they are stored, a page at a time.
//!
//! Pages need no common snapshot: a step is committed with its link, and a chain's links in their
//! order.

use sqlx::{Row, any::AnyRow};

use crate::{
    domain::{
        chain::{Head, Link, StoredStep},
        error::Result,
    },
    ledger::{Ledger, sql::Sql},
};

/// What [`stored_step`] reads. The query must call the table `s`.
pub(super) const STEP_COLUMNS: &str = "s.number, s.at, s.trace_id, s.caller, s.action, s.reason, \
    s.outcome, s.store_id, s.sku, s.reference, s.text";
/// What [`link`] reads. The query must call the table `l`.
pub(super) const LINK_COLUMNS: &str = "l.chain, l.position, l.step, l.kind, l.digest, l.hash, \
    l.outcome AS added_outcome, l.text AS added_text";
const PAGE: i64 = 1000;

/// The steps without a link in one stretch of the trail.
#[derive(Debug, Clone, Default)]
pub struct UnlinkedSteps {
    pub steps: Vec<StoredStep>,
    /// Where the next stretch starts, unless this was the last.
    pub next: Option<i64>,
}

impl Ledger {
    /// The links after `past`, by chain and position, each with the row that has its step's number.
    /// Empty after the last.
    pub async fn links(&self, past: Option<&Head>) -> Result<Vec<(Link, Option<StoredStep>)>> {
        let mut sql = Sql::new("SELECT ");
        sql.push(STEP_COLUMNS)
            .push(", ")
            .push(LINK_COLUMNS)
            .push(" FROM (SELECT * FROM step_links");
        if let Some(past) = past {
            sql.push(" WHERE (chain, position) > (").bind(past.chain).push(", ");
            sql.bind(past.position).push(")");
        }
        sql.push(" ORDER BY chain, position LIMIT ").bind(PAGE);
        sql.push(") AS l LEFT JOIN steps s ON s.number = l.step ORDER BY l.chain, l.position");
        let mut links = Vec::new();
        for row in self.rows(sql).await? {
            let number: Option<i64> = row.try_get("number")?;
            let step = number.map(|_| stored_step(&row)).transpose()?;
            links.extend(link(&row)?.map(|link| (link, step)));
        }
        Ok(links)
    }

    /// The heads of every link of these steps, of which there may be a few hundred.
    pub async fn heads_of(&self, steps: impl IntoIterator<Item = i64>) -> Result<Vec<Head>> {
        let mut sql =
            Sql::new("SELECT chain, position, step, hash FROM step_links WHERE step IN (NULL");
        for step in steps {
            sql.push(", ").bind(step);
        }
        sql.push(")");
        Ok(self.rows(sql).await?.iter().map(head).collect::<sqlx::Result<_>>()?)
    }

    /// Looks at a bounded stretch from the number `from`, so that no statement has to read the
    /// whole trail.
    pub async fn unlinked_steps(&self, from: i64) -> Result<UnlinkedSteps> {
        let mut sql = Sql::new("SELECT MAX(number) AS number FROM (SELECT number FROM steps");
        sql.push(" WHERE number >= ").bind(from).push(" ORDER BY number LIMIT ").bind(PAGE);
        sql.push(") AS stretch");
        let Some(last) = self.number(sql).await? else { return Ok(UnlinkedSteps::default()) };
        let mut sql = Sql::new("SELECT ");
        sql.push(STEP_COLUMNS).push(" FROM steps s WHERE number BETWEEN ").bind(from);
        sql.push(" AND ").bind(last).push(" AND number NOT IN (SELECT step FROM step_links");
        sql.push(" WHERE kind = 'step' AND step BETWEEN ").bind(from).push(" AND ").bind(last);
        sql.push(") ORDER BY number");
        let steps = self.rows(sql).await?.iter().map(stored_step).collect::<sqlx::Result<_>>()?;
        Ok(UnlinkedSteps { steps, next: last.checked_add(1) })
    }

    /// The highest number that a step has, or 0.
    pub async fn last_step_number(&self) -> Result<i64> {
        let sql = Sql::new("SELECT MAX(number) AS number FROM steps");
        Ok(self.number(sql).await?.unwrap_or_default())
    }

    /// The column `number` of the first row.
    pub(in crate::ledger) async fn number(&self, sql: Sql) -> Result<Option<i64>> {
        Ok(self.rows(sql).await?.first().map_or(Ok(None), |row| row.try_get("number"))?)
    }
}

/// SQLite lets any column hold any type. Such a value reads as one that no step was stored with, so
/// that the step is named as edited and the check goes on.
pub(super) fn stored_step(row: &AnyRow) -> sqlx::Result<StoredStep> {
    let maybe_text = |column| row.try_get(column).unwrap_or_else(|_| Some("\0".to_owned()));
    let text = |column| maybe_text(column).unwrap_or_else(|| "\0".to_owned());
    Ok(StoredStep {
        number: row.try_get("number")?,
        at: row.try_get("at").unwrap_or(i64::MIN),
        trace_id: text("trace_id"),
        caller: text("caller"),
        action: text("action"),
        reason: maybe_text("reason"),
        outcome: text("outcome"),
        store_id: maybe_text("store_id"),
        sku: maybe_text("sku"),
        reference: maybe_text("reference"),
        text: text("text"),
    })
}

/// `None` where an outer join found no link.
pub(super) fn link(row: &AnyRow) -> sqlx::Result<Option<Link>> {
    if row.try_get::<Option<i64>, _>("chain")?.is_none() {
        return Ok(None);
    }
    Ok(Some(Link {
        head: head(row)?,
        kind: row.try_get("kind")?,
        digest: row.try_get("digest")?,
        outcome: row.try_get("added_outcome")?,
        text: row.try_get("added_text")?,
    }))
}

fn head(row: &AnyRow) -> sqlx::Result<Head> {
    Ok(Head {
        chain: row.try_get("chain")?,
        position: row.try_get("position")?,
        step: row.try_get("step")?,
        hash: row.try_get("hash")?,
    })
}
