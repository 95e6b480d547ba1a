//! The file of static tokens. It holds their hashes, never the tokens.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use anyhow::{Context, anyhow, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::domain::{caller::Scope, ids::StoreId};

const MAX_FILE_BYTES: usize = 4 << 20;
/// Lets a secret scanner know one.
const PREFIX: &str = "slmcp_";

/// A token's SHA-256.
pub type Hash = [u8; 32];

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    tokens: Vec<Entry>,
}

/// Unknown fields are refused, because a misspelt `stores` would open every store.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub name: String,
    #[serde(with = "hex")]
    pub sha256: Hash,
    pub scopes: BTreeSet<Scope>,
    /// `None` means every store.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stores: Option<BTreeSet<StoreId>>,
    pub created: Timestamp,
}

/// A token has 256 random bits, so a slow or salted hash would add nothing.
pub fn hash(token: &str) -> Hash {
    Sha256::digest(token).into()
}

/// 256 bits from the system's generator, in hex behind a fixed prefix.
pub fn new_token() -> anyhow::Result<String> {
    let mut random = [0; 32];
    getrandom::fill(&mut random)
        .map_err(|error| anyhow!("the system gave no random bytes: {error}"))?;
    Ok(format!("{PREFIX}{}", hex::encode(random)))
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> anyhow::Result<Option<Vec<Entry>>> {
    let read = || {
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file?,
        };
        let text = io::read_to_string(file.take(MAX_FILE_BYTES as u64 + 1))?;
        ensure!(text.len() <= MAX_FILE_BYTES, "it is larger than 4 MiB");
        // The parser's own message may quote a token that was pasted in by mistake.
        let contents: Contents = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| {
                let line = error.line();
                let column = error.column();
                anyhow!(
                    "line {line}, column {column} is not as `storelink-mcp token create` writes it"
                )
            })?;
        Ok(Some(contents.tokens))
    };
    read().with_context(|| format!("the tokens file {}", path.display()))
}

/// Editors take turns, and a reader sees the old file or the new one.
pub fn edit(
    path: &Path,
    change: impl FnOnce(&mut Vec<Entry>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let cannot_write = || format!("cannot write the tokens file {}", path.display());
    // Through a link, to replace the file and not the link.
    let path =
        fs::canonicalize(path).or_else(|_| std::path::absolute(path)).with_context(cannot_write)?;
    let folder = path.parent().with_context(cannot_write)?;
    let _turn = take_turn(&path, folder).with_context(cannot_write)?;
    // Only here, under the lock, is an empty file known not to be a half-written one.
    let is_blank = fs::metadata(&path).is_ok_and(|file| file.is_file() && file.len() == 0);
    let mut tokens = if is_blank { Vec::new() } else { read(&path)?.unwrap_or_default() };
    change(&mut tokens)?;
    replace(&path, folder, &Contents { tokens }).with_context(cannot_write)
}

/// The lock is on a file of its own, since the tokens file is replaced.
fn take_turn(path: &Path, folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::options().create(true).append(true).open(path.with_added_extension("lock"))?;
    lock.lock().map(|()| lock)
}

fn replace(path: &Path, folder: &Path, contents: &Contents) -> anyhow::Result<()> {
    let text = serde_json::to_string_pretty(contents)? + "\n";
    ensure!(text.len() <= MAX_FILE_BYTES, "it would be larger than 4 MiB");
    // Made with mode 0600.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    // After `sudo token revoke`, the gateway must still be able to read the file.
    #[cfg(unix)]
    if let Ok(old) = fs::metadata(path) {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
