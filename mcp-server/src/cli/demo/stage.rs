//! What the demo runs on: a mock StoreLink, the real gateway as a child process, and a real MCP client.

use std::{path::PathBuf, process::Stdio};

use anyhow::{Context, bail};
use rmcp::{
    RoleClient, ServiceExt,
    model::{CallToolRequestParams, CallToolResult},
    service::RunningService,
    transport::TokioChildProcess,
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use storelink_mock::MockStoreLink;
use tempfile::TempDir;
use tokio::process::Command;

use crate::config::{Config, Flags};

/// A slow machine should make the demo slow, not wrong.
const PATIENCE_MS: u64 = 120_000;
/// All that the gateway inherits, so that no setting of the user's can point it at anything real.
const INHERITED: [&str; 5] =
    ["PATH", "SYSTEMROOT", "TZDIR", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];

pub struct Stage {
    pub mock: MockStoreLink,
    client: RunningService<RoleClient, ()>,
    folder: Folder,
}

pub struct Folder(TempDir);

impl Folder {
    pub fn settings(&self) -> PathBuf {
        self.0.path().join("gateway.toml")
    }

    pub fn keys(&self) -> PathBuf {
        self.0.path().join("keys.json")
    }

    pub fn assortment(&self) -> PathBuf {
        self.0.path().join("assortment.csv")
    }

    pub fn trace(&self) -> PathBuf {
        self.0.path().join("trace.jsonl")
    }
}

impl Stage {
    pub async fn start() -> anyhow::Result<Self> {
        let folder = Folder(tempfile::tempdir().context("cannot make a temporary folder")?);
        let mock = MockStoreLink::builder().keys_file(folder.keys()).start().await?;
        let settings = format!(
            "url = \"{}\"\nkeys_file = \"keys.json\"\ndatabase_url = \"sqlite://ledger.db\"\n\
             trace_file = \"trace.jsonl\"\naudit_file = \"audit.jsonl\"\n\
             timeout_ms = {PATIENCE_MS}\nscan_timeout_ms = {PATIENCE_MS}\n",
            mock.url()
        );
        std::fs::write(folder.settings(), settings)?;
        let mut gateway = Command::new(std::env::current_exe()?);
        let inherited =
            INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        gateway.arg("serve").arg("--config").arg(folder.settings()).env_clear().envs(inherited);
        let (transport, _) =
            TokioChildProcess::builder(gateway).stderr(Stdio::inherit()).spawn()?;
        let client = ().serve(transport).await.context("the gateway did not start")?;
        Ok(Self { mock, client, folder })
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// The gateway's own settings, for the buyer who shares its ledger.
    pub fn config(&self, flags: Flags) -> anyhow::Result<Config> {
        Config::load(Flags { config: Some(self.folder.settings()), ..flags })
    }

    pub async fn call<T: DeserializeOwned>(
        &self,
        tool: &'static str,
        arguments: Value,
    ) -> anyhow::Result<T> {
        let result = self.send(tool, arguments).await?;
        match result.structured_content {
            Some(answer) => {
                serde_json::from_value(answer).with_context(|| format!("{tool}'s answer"))
            }
            None => bail!("{tool} failed: {}", text(&result)),
        }
    }

    /// The text of a call that should fail.
    pub async fn refusal(&self, tool: &'static str, arguments: Value) -> anyhow::Result<String> {
        let result = self.send(tool, arguments).await?;
        (result.is_error == Some(true))
            .then(|| text(&result))
            .with_context(|| format!("{tool} was not refused"))
    }

    /// Closes the gateway's input, and waits for it to leave.
    pub async fn hang_up(&mut self) -> anyhow::Result<()> {
        Ok(self.client.close().await.map(drop)?)
    }

    async fn send(&self, tool: &'static str, arguments: Value) -> anyhow::Result<CallToolResult> {
        let request =
            CallToolRequestParams::new(tool).with_arguments(serde_json::from_value(arguments)?);
        self.client.call_tool(request).await.with_context(|| format!("no answer to {tool}"))
    }
}

fn text(result: &CallToolResult) -> String {
    result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str())).collect()
}
