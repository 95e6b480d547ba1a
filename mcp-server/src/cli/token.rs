//! `token`: creates, lists and revokes the static bearer tokens.

use std::{
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, ensure};
use jiff::{Timestamp, Unit};

use crate::{
    auth::token_file::{self, Entry},
    config::{Config, Flags},
    domain::{caller::Scope, ids::StoreId, text::plain},
};

const MAX_NAME_CHARS: usize = 64;
const EXAMPLES: &str = "\
Examples:
  storelink-mcp token create duvo --scopes stock:read,orders:write
  storelink-mcp token create prague-agent --scopes stock:read --stores 47,102
  storelink-mcp token revoke prague-agent";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Print a new token, once, and keep its hash in STORELINK_TOKENS_FILE
    Create(New),
    /// List the tokens' names, scopes and stores
    List,
    /// Withdraw a token. A running gateway refuses it within 5 seconds
    Revoke { name: String },
}

#[derive(Debug, clap::Args)]
struct New {
    /// The caller's name in both traces
    name: String,
    /// Any of stock:read,orders:write,audit:read
    #[arg(long, required = true, value_delimiter = ',', value_name = "LIST", value_parser = agent_scope)]
    scopes: Vec<Scope>,
    /// The only stores that it may see or order for [default: every store]
    #[arg(long, value_delimiter = ',', value_name = "LIST")]
    stores: Option<Vec<StoreId>>,
}

/// Touches only the tokens file, so it works whether or not a gateway is running.
pub async fn run(args: Args, flags: Flags) -> anyhow::Result<()> {
    let Config { tokens_file: path, clock, .. } = Config::load(flags)?;
    let path =
        path.context("STORELINK_TOKENS_FILE is not set. It names the file of token hashes")?;
    match args.action {
        Action::Create(new) => create(&path, new, clock.now()),
        Action::List => list(&path),
        Action::Revoke { name } => revoke(&path, name.trim()),
    }
}

fn agent_scope(text: &str) -> Result<Scope, &'static str> {
    match text.parse() {
        Ok(Scope::OrdersApprove) => {
            Err("a token cannot have orders:approve, or an agent could approve its own orders. \
             A person approves, on the /approvals page or with `storelink-mcp orders approve`")
        }
        Ok(scope) => Ok(scope),
        Err(_) => Err("a token's scopes are stock:read, orders:write and audit:read"),
    }
}

fn create(path: &Path, New { name, scopes, stores }: New, now: Timestamp) -> anyhow::Result<()> {
    let name = name.trim();
    ensure!(
        !name.is_empty() && plain(name, MAX_NAME_CHARS) == name,
        "a token's name must be 1 to {MAX_NAME_CHARS} characters on one line"
    );
    let token = token_file::new_token()?;
    let entry = Entry {
        name: name.into(),
        sha256: token_file::hash(&token),
        scopes: scopes.into_iter().collect(),
        stores: stores.map(|stores| stores.into_iter().collect()),
        created: now.round(Unit::Second)?,
    };
    token_file::edit(path, |tokens| {
        let is_taken = tokens.iter().any(|other| other.name == name);
        ensure!(
            !is_taken,
            "there is already a token named {name}. Revoke it, or choose another name"
        );
        tokens.push(entry);
        Ok(())
    })?;
    writeln!(io::stdout(), "{token}")?;
    Ok(writeln!(io::stderr(), "Created the token {name}. It cannot be shown again.")?)
}

fn revoke(path: &Path, name: &str) -> anyhow::Result<()> {
    token_file::edit(path, |tokens| {
        let before = tokens.len();
        tokens.retain(|entry| entry.name != name);
        // The name is not repeated: it may be the token itself.
        ensure!(tokens.len() < before, "no token has that name. See `storelink-mcp token list`");
        Ok(())
    })?;
    Ok(writeln!(io::stdout(), "Revoked the token {name}.")?)
}

fn list(path: &Path) -> anyhow::Result<()> {
    fn joined(items: impl IntoIterator<Item: ToString>) -> String {
        items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
    }
    let tokens = token_file::read(path)?.unwrap_or_default();
    let mut out = io::stdout().lock();
    if tokens.is_empty() {
        return Ok(writeln!(out, "There are no tokens in {}.", path.display())?);
    }
    let width = tokens
        .iter()
        .map(|entry| entry.name.chars().count())
        .fold(4, usize::max)
        .min(MAX_NAME_CHARS);
    writeln!(out, "{:width$}  {:20}  {:34}  STORES", "NAME", "CREATED", "SCOPES")?;
    for Entry { name, created, scopes, stores, .. } in tokens {
        let name = plain(&name, MAX_NAME_CHARS);
        let stores = stores.map_or_else(|| "all".into(), joined);
        writeln!(
            out,
            "{name:width$}  {:20}  {:34}  {stores}",
            created.to_string(),
            joined(scopes)
        )?;
    }
    Ok(())
}
