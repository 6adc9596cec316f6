//! Codex, through its own resolver. No model turn is started.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::conversation::Conversation;
use super::{Collected, Workspace, digest, entries, items, mcp_target};
use crate::finding::Plane;
use crate::observe::TIMEOUT;
use crate::snapshot::Record;

#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "model", "review_model", "model_provider", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity",
    "model_context_window", "service_tier", "profile", "personality", "approval_policy", "approvals_reviewer",
    "sandbox_mode", "default_permissions", "web_search", "project_doc_max_bytes", "project_doc_fallback_filenames",
];
/// Kept as a hash.
const TEXTS: [&str; 3] = ["instructions", "developer_instructions", "compact_prompt"];
const THREAD: [(&str, &str); 4] = [
    ("model", "model"),
    ("provider", "modelProvider"),
    ("reasoning_effort", "reasoningEffort"),
    ("approval_policy", "approvalPolicy"),
];
const SANDBOX: [&str; 5] = [
    "type",
    "networkAccess",
    "writableRoots",
    "excludeTmpdirEnvVar",
    "excludeSlashTmp",
];
/// Servers may first have to be downloaded.
const MCP_PATIENCE: Duration = Duration::from_secs(30);
const MOST_TOOL_NAMES: usize = 200;

struct Codex<'a> {
    conversation: Conversation,
    workspace: &'a Workspace,
}

fn record(kind: &str, method: &str, data: Value) -> Record {
    Record::new(Plane::Resolved, kind, "codex", method, data)
}

pub fn collect(workspace: &Workspace, resolve_thread: bool, resolve_mcp: bool) -> Collected {
    // Started in the workspace, since a `cwd` in `thread/start` would mark it as trusted in the user's settings.
    let conversation = Conversation::start(
        "codex",
        Command::new("codex")
            .arg("app-server")
            .current_dir(&workspace.0),
    )?;
    let mut codex = Codex {
        conversation,
        workspace,
    };
    let client = json!({ "name": "truth", "version": env!("CARGO_PKG_VERSION") });
    let hello = codex.ask(
        "initialize",
        json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } }),
        "userAgent",
    )?;
    codex.conversation.tell(&json!({ "method": "initialized" }));
    let version = hello["userAgent"]
        .as_str()
        .and_then(|agent| agent.split(['/', ' ']).nth(1));
    let read = codex.ask(
        "config/read",
        json!({ "includeLayers": true, "cwd": workspace.0.to_string_lossy() }),
        "config",
    )?;
    let mut records = vec![
        Record::new(
            Plane::Live,
            "codex.runtime",
            "codex",
            "initialize",
            json!({ "version": version }),
        ),
        record("codex.config", "config/read", codex.config(&read)?),
    ];
    if !resolve_thread && !resolve_mcp {
        return Ok(records);
    }
    // A thread starts every MCP server, those of plugins too, and runs the user's shell to copy its state.
    let off: Map<_, _> = entries(&read["config"]["mcp_servers"])
        .map(|(name, _)| (name.clone(), json!({ "enabled": false })))
        .collect();
    let mut config = json!({ "features.shell_snapshot": false });
    if !resolve_mcp {
        config["mcp_servers"] = off.into();
        ["features.plugins", "features.apps"]
            .into_iter()
            .for_each(|feature| config[feature] = false.into());
    }
    let thread = codex.ask(
        "thread/start",
        json!({ "ephemeral": true, "config": config }),
        "instructionSources",
    )?;
    let mut data: Value = THREAD
        .into_iter()
        .map(|(key, theirs)| (key, thread[theirs].clone()))
        .collect();
    data["sandbox"] = workspace.keep(&thread["sandbox"], &SANDBOX);
    let source = |path: &Value| {
        workspace
            .fingerprint(Path::new(path.as_str().unwrap_or_default()))?
            .ok_or("an instruction file went while it was read".to_owned())
    };
    let sources = items(&thread["instructionSources"])
        .map(source)
        .collect::<Result<Value, _>>()?;
    records.extend([
        record("codex.thread", "thread/start", data),
        record("codex.instructions", "thread/start", sources),
    ]);
    if resolve_mcp {
        records.push(record(
            "codex.mcp",
            "mcpServerStatus/list",
            codex.mcp_servers(&thread["thread"]["id"])?,
        ));
    }
    Ok(records)
}

impl Codex<'_> {
    /// A result that has the `required` field.
    fn ask(&mut self, method: &str, params: Value, required: &str) -> Result<Value, String> {
        let timeout = if method.starts_with("mcp") {
            MCP_PATIENCE
        } else {
            TIMEOUT
        };
        match self.conversation.ask(method, params, timeout)? {
            Ok(result) if !result[required].is_null() => Ok(result),
            Ok(_) => Err(format!("Codex answered `{method}` without `{required}`")),
            Err(complaint) => Err(self.refusal(method, &complaint)),
        }
    }

    /// A complaint may quote the settings, so only the file that it names is passed on.
    fn refusal(&self, method: &str, complaint: &str) -> String {
        let mut words = complaint
            .split([' ', '\n', '`'])
            .map(|word| word.trim_end_matches(':'));
        match words.find(|word| word.contains(".toml") && Path::new(word).is_absolute()) {
            Some(place) => format!(
                "Codex cannot load its settings: see {}",
                self.workspace.name(Path::new(place))
            ),
            None if method == "config/read" => {
                "Codex cannot load a config.toml; run `codex` here to see why".to_owned()
            }
            None => format!("Codex refused `{method}`; run `codex` here to see why"),
        }
    }

    fn config(&self, read: &Value) -> Result<Value, String> {
        let (config, workspace) = (&read["config"], self.workspace);
        let layer = |key: &str| {
            let origin = entries(&read["origins"])
                .filter(|(name, _)| *name == key || name.starts_with(&format!("{key}.")))
                .min_by_key(|it| it.0);
            origin.map_or(json!("default"), |(_, origin)| {
                origin["name"]["type"].clone()
            })
        };
        let sourced = |key: &str, value: Value| {
            (
                key.to_owned(),
                json!({ "value": value, "layer": layer(key) }),
            )
        };
        let mut data: Map<_, _> = SETTINGS
            .iter()
            .map(|key| sourced(key, workspace.portable(&config[key])))
            .collect();
        data.extend(
            TEXTS
                .iter()
                .filter(|key| !config[key].is_null())
                .map(|key| sourced(key, digest(&config[key]))),
        );
        let write = workspace.keep(
            &config["sandbox_workspace_write"],
            &["writable_roots", "network_access"],
        );
        data.extend([sourced("sandbox_workspace_write", write)]);
        if let Some(path) = config["model_instructions_file"].as_str() {
            let file = workspace.fingerprint(&workspace.0.join(path))?;
            data.extend([sourced(
                "model_instructions_file",
                file.into_iter().collect(),
            )]);
        }
        let server = |(name, server): (&String, &Value)| {
            let (enabled, layer) = (
                server["enabled"] != false,
                layer(&format!("mcp_servers.{name}")),
            );
            (
                name.clone(),
                json!({ "enabled": enabled, "target": mcp_target(server), "layer": layer }),
            )
        };
        data.insert(
            "mcp_servers".to_owned(),
            entries(&config["mcp_servers"]).map(server).collect(),
        );
        Ok(data.into())
    }

    fn mcp_servers(&mut self, thread: &Value) -> Result<Value, String> {
        let deadline = Instant::now() + MCP_PATIENCE;
        let (mut servers, mut cursor) = (Vec::new(), Value::Null);
        while Instant::now() < deadline {
            let params = json!({ "threadId": thread, "detail": "toolsAndAuthOnly", "limit": 20, "cursor": cursor });
            let mut page = self.ask("mcpServerStatus/list", params, "data")?;
            servers.extend(items(&page["data"]).cloned());
            cursor = page["nextCursor"].take();
            if cursor.is_null()
                && servers
                    .iter()
                    .all(|server| server["runtimeStatus"] != "starting")
            {
                return Ok(servers.iter().map(catalogue).collect());
            } else if cursor.is_null() {
                servers.clear();
                std::thread::sleep(Duration::from_millis(100));
            }
        }
        Err(format!(
            "Codex had not listed its MCP servers after {} s",
            MCP_PATIENCE.as_secs()
        ))
    }
}

fn catalogue(server: &Value) -> (String, Value) {
    let names: std::collections::BTreeSet<_> =
        entries(&server["tools"]).map(|(name, _)| name).collect();
    let tools: Vec<_> = names.into_iter().take(MOST_TOOL_NAMES).collect();
    let (status, auth) = (&server["runtimeStatus"], &server["authStatus"]);
    let data = json!({ "status": status, "auth": auth, "tools": tools, "catalogue": digest(&server["tools"]) });
    (server["name"].as_str().unwrap_or_default().to_owned(), data)
}
