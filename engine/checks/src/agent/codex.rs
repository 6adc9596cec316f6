//! What Codex resolves to, read from the records of a capture.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use truth_model::snapshot::Record;

/// A setting that a claim can name.
pub struct CodexSetting {
    /// Its key in a claim.
    pub key: &'static str,
    /// Its name in Codex's own files.
    pub config_name: &'static str,
    /// The files say `workspace-write` where the runtime says `workspaceWrite`.
    has_two_spellings: bool,
    in_thread: fn(&Thread) -> &Value,
}

pub const SETTINGS: &[CodexSetting] = &[
    CodexSetting {
        key: "model",
        config_name: "model",
        has_two_spellings: false,
        in_thread: |thread| &thread.model,
    },
    CodexSetting {
        key: "provider",
        config_name: "model_provider",
        has_two_spellings: false,
        in_thread: |thread| &thread.provider,
    },
    CodexSetting {
        key: "reasoning_effort",
        config_name: "model_reasoning_effort",
        has_two_spellings: false,
        in_thread: |thread| &thread.reasoning_effort,
    },
    CodexSetting {
        key: "approval_policy",
        config_name: "approval_policy",
        has_two_spellings: true,
        in_thread: |thread| &thread.approval_policy,
    },
    CodexSetting {
        key: "sandbox",
        config_name: "sandbox_mode",
        has_two_spellings: true,
        in_thread: |thread| &thread.sandbox.kind,
    },
];

impl CodexSetting {
    pub fn is_same_value(&self, one: &str, other: &str) -> bool {
        let letters = |text: &str| text.replace(['-', '_'], "").to_lowercase();
        if self.has_two_spellings {
            letters(one) == letters(other)
        } else {
            one == other
        }
    }
}

/// The record `codex.thread`. Codex may give a text, null or an object for any value.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Thread {
    model: Value,
    provider: Value,
    reasoning_effort: Value,
    approval_policy: Value,
    sandbox: Sandbox,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sandbox {
    #[serde(rename = "type")]
    kind: Value,
}

/// The record `codex.config`.
#[derive(Default, Deserialize)]
struct Config {
    #[serde(default)]
    mcp_servers: BTreeMap<String, McpServer>,
    #[serde(flatten)]
    settings: BTreeMap<String, ConfigSetting>,
}

#[derive(Deserialize)]
struct McpServer {
    enabled: bool,
}

#[derive(Deserialize)]
struct ConfigSetting {
    /// The name of the layer that gives the value, as Codex wrote it.
    #[serde(default)]
    layer: Value,
}

pub struct Resolved {
    /// The whole record of the thread, to be shown as evidence.
    pub thread_record: Value,
    /// The paths of the instruction files that are loaded.
    pub instructions: BTreeSet<String>,
    /// The names of the MCP servers that are enabled.
    pub mcp_servers: BTreeSet<String>,
    thread: Thread,
    settings: BTreeMap<String, ConfigSetting>,
}

impl Resolved {
    pub fn from_records(records: &[Record]) -> Result<Self, serde_json::Error> {
        let config: Config = read_record(records, "codex.config")?;
        let hashes_by_path: BTreeMap<String, IgnoredAny> =
            read_record(records, "codex.instructions")?;
        let enabled_servers = config
            .mcp_servers
            .into_iter()
            .filter(|(_, server)| server.enabled);
        Ok(Self {
            thread_record: read_record(records, "codex.thread")?,
            instructions: hashes_by_path.into_keys().collect(),
            mcp_servers: enabled_servers.map(|(name, _)| name).collect(),
            thread: read_record(records, "codex.thread")?,
            settings: config.settings,
        })
    }

    /// The setting's value in a new thread. One that is no text is written as JSON.
    pub fn value_of(&self, setting: &CodexSetting) -> String {
        match (setting.in_thread)(&self.thread) {
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }
    }

    /// The layer of Codex's settings that gives this one, unless it has its default.
    pub fn layer_of(&self, setting: &CodexSetting) -> Option<&str> {
        let layer = self.settings.get(setting.config_name)?.layer.as_str()?;
        (layer != "default").then_some(layer)
    }
}

fn read_record<T: DeserializeOwned + Default>(
    records: &[Record],
    kind: &str,
) -> Result<T, serde_json::Error> {
    match records.iter().find(|record| record.kind == kind) {
        Some(record) => T::deserialize(&record.data),
        None => Ok(T::default()),
    }
}
