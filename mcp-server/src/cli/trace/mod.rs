//! `trace`: one call's timeline, from the technical trace.

mod records;
mod timeline;

use std::{
    fs::File,
    io::{self, BufRead, IsTerminal, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};

use super::screen::{Screen, remark};
use crate::{
    config::{Config, Flags},
    domain::text::counted,
};

const EXAMPLES: &str = "\
Examples:
  storelink-mcp trace 4bf92f3577b34da6a3ce929d0e0e4736 trace.jsonl
  STORELINK_TRACE_FILE=trace.jsonl storelink-mcp trace 4bf92f35
  gcloud logging read 'jsonPayload.trace_id:\"4bf92f35\"' --format=json | storelink-mcp trace 4bf92f35";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The trace id from an error or an audit step, or enough of its start to be unique
    #[arg(value_parser = trace_id)]
    id: String,
    /// JSON lines or a Cloud Logging export; - is standard input [default: what is piped in, else
    /// STORELINK_TRACE_FILE]
    #[arg(value_name = "FILE")]
    path: Option<PathBuf>,
    /// The same as FILE
    #[arg(long, conflicts_with = "path")]
    file: Option<PathBuf>,
}

/// Reads the file that is named, else what is piped in, else the configured trace file.
pub async fn run(Args { id, path, file }: Args, flags: Flags) -> anyhow::Result<()> {
    let nothing_piped =
        || io::stdin().is_terminal() || io::stdin().lock().fill_buf().is_ok_and(<[u8]>::is_empty);
    let path = match path.or(file) {
        Some(path) => Some(path).filter(|path| path != Path::new("-")),
        None if nothing_piped() => Config::load(flags)?.trace_file,
        None => None,
    };
    let mut screen = Screen::new();
    match path {
        Some(path) => print_from_file(&mut screen, &id, &path)?,
        None => {
            if io::stdin().is_terminal() {
                remark("No file was named, so paste the records here and end with Ctrl-D.");
            }
            print(&mut screen, &id, io::stdin().lock(), "standard input")?;
        }
    }
    Ok(screen.flush()?)
}

/// Fails unless exactly one trace in the file has an id that starts with `id`.
pub fn print_from_file(screen: &mut Screen, id: &str, path: &Path) -> anyhow::Result<()> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    print(screen, id, file, &path.display().to_string())
}

fn print(screen: &mut Screen, id: &str, input: impl Read, source: &str) -> anyhow::Result<()> {
    let found = records::find(id, input).with_context(|| format!("cannot read {source}"))?;
    match found.ids.as_slice() {
        [] if found.ours == 0 => {
            bail!("no record of trace {id}: {source} holds no technical records at all")
        }
        [] => {
            bail!(
                "no record of trace {id} among the {} in {source}",
                counted(found.ours, "technical record")
            )
        }
        [_] => Ok(timeline::print(screen, found.records)?),
        several => bail!("more than one trace id starts with {id}, such as {}", several.join(", ")),
    }
}

/// As it is pasted: in capitals, with the bracket after it, or as Cloud Logging's
/// `projects/…/traces/ID`.
fn trace_id(text: &str) -> Result<String, &'static str> {
    let id = text.rsplit('/').next().unwrap_or(text).trim_matches(|c: char| !c.is_alphanumeric());
    let valid = (1..=32).contains(&id.len()) && id.chars().all(|c| c.is_ascii_hexdigit());
    valid
        .then(|| id.to_ascii_lowercase())
        .ok_or("a trace id is up to 32 of the characters 0-9 and a-f")
}
