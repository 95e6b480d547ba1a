//! The chain's heads in a copy of the audit stream.

use std::{fs::File, io, path::Path};

use anyhow::{Context, ensure};
use serde::Deserialize;
use storelink_observability::AUDIT_LOGGER;
use tokio::sync::mpsc::Sender;

use crate::{
    cli::{log::each_entry, screen::remark},
    domain::{chain::Head, text::counted},
};

/// An audit record, or the Cloud Logging entry around one.
#[derive(Deserialize)]
struct Entry {
    chain_head: Option<String>,
    #[serde(rename = "jsonPayload")]
    payload: Option<Box<Entry>>,
}

/// Sends each head in the file at `path`, or on standard input for `-`. It blocks.
pub fn send_all(path: &Path, heads: &Sender<Head>) -> anyhow::Result<()> {
    let mut found = 0_usize;
    let mut unreadable = 0;
    let take = |json: &str| {
        if !json.contains(AUDIT_LOGGER) {
            return;
        }
        let Ok(entry) = serde_json::from_str::<Entry>(json) else { return unreadable += 1 };
        // A step has no head if the database was down, or an earlier version wrote it.
        match entry.payload.map_or(entry.chain_head, |ours| ours.chain_head).map(|it| it.parse()) {
            Some(Ok(head)) => found += usize::from(heads.blocking_send(head).is_ok()),
            Some(Err(_)) => unreadable += 1,
            None => {}
        }
    };
    let name = path.display();
    let read = if path == Path::new("-") {
        each_entry(io::stdin(), take)
    } else {
        File::open(path).and_then(|file| each_entry(file, take))
    };
    read.with_context(|| format!("cannot read {name}"))?;
    if unreadable > 0 {
        remark(&format!("warning: {} in {name} cannot be read.", counted(unreadable, "record")));
    }
    ensure!(found > 0, "{name} has no audit record with a chain_head, so it vouches for nothing");
    Ok(())
}
