//! Claude Code, from its files. They are kept layer by layer, and not merged: which one wins is its own business.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};
use serde_json::{Value, json};

use super::{Collected, Workspace, digest, entries, items, mcp_target};
use crate::finding::Plane;
use crate::observe::{child, files, globs};
use crate::paths::{self, FileGlob};
use crate::snapshot::Record;
use crate::{file, secret, settings};

#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "model", "effortLevel", "outputStyle", "disableAllHooks", "enableAllProjectMcpServers", "enabledMcpjsonServers",
    "disabledMcpjsonServers", "enabledPlugins", "forceLoginMethod",
];
const SANDBOX: [&str; 3] = [
    "enabled",
    "autoAllowBashIfSandboxed",
    "allowUnsandboxedCommands",
];
const MANAGED_FOLDERS: [&str; 3] = [
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    "C:/Program Files/ClaudeCode",
];
/// As far as Claude Code follows `@` imports.
const IMPORT_HOPS: usize = 5;

pub fn collect(workspace: &Workspace) -> Collected {
    let home = std::env::home_dir().unwrap_or_default();
    let moved = settings::path("CLAUDE_CONFIG_DIR");
    let user = moved.clone().unwrap_or_else(|| home.join(".claude"));
    let managed = MANAGED_FOLDERS
        .iter()
        .map(Path::new)
        .find(|folder| folder.is_dir())
        .unwrap_or(Path::new(MANAGED_FOLDERS[0]));
    let read = |path: PathBuf| match file::read_text(&path, file::DOCUMENT_LIMIT) {
        Err(error) if file::is_absent(&error) => Ok(Value::Null),
        Err(error) => Err(file::cannot_read(workspace.name(&path), &error)),
        Ok(text) if text.trim().is_empty() => Ok(Value::Null),
        Ok(text) => serde_json::from_str(&text)
            .map_err(|error| format!("`{}` is not valid JSON: {error}", workspace.name(&path))),
    };
    let layers = [
        ("managed", read(managed.join("managed-settings.json"))?),
        ("user", read(user.join("settings.json"))?),
        ("project", read(workspace.0.join(".claude/settings.json"))?),
        (
            "local",
            read(workspace.0.join(".claude/settings.local.json"))?,
        ),
    ];
    let state = read(moved.unwrap_or(home).join(".claude.json"))?;
    let servers = [
        ("managed", read(managed.join("managed-mcp.json"))?),
        ("project", read(workspace.0.join(".mcp.json"))?),
        (
            "local",
            state["projects"][paths::with_slashes(&workspace.0)].clone(),
        ),
        ("user", state),
    ];
    let declared = |kind, data| Record::new(Plane::Declared, kind, "claude", "files", data);
    let by_layer = |layers: &[(&str, Value)], keep: &dyn Fn(&Value) -> Value| {
        layers.iter().map(|(name, it)| (*name, keep(it))).collect()
    };
    let mut records = vec![
        declared(
            "claude.config",
            by_layer(&layers, &|layer| settings(layer, workspace)),
        ),
        declared(
            "claude.permissions",
            by_layer(&layers, &|layer| {
                permissions(&layer["permissions"], workspace)
            }),
        ),
        declared(
            "claude.hooks",
            by_layer(&layers, &|layer| hooks(&layer["hooks"], workspace)),
        ),
        declared(
            "claude.mcp",
            by_layer(&servers, &|layer| mcp_servers(&layer["mcpServers"])),
        ),
        declared(
            "claude.instructions",
            memory_files(workspace, &user, managed)?,
        ),
    ];
    let runtime = |it| {
        Record::new(
            Plane::Resolved,
            "claude.runtime",
            "claude",
            "--version",
            json!({ "version": it }),
        )
    };
    records.extend(version()?.map(runtime));
    Ok(records)
}

/// Nothing where Claude Code is not installed.
fn version() -> Result<Option<String>, String> {
    let printed = match child::run(Command::new("claude").arg("--version")) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        printed => file::decode(printed.map_err(|error| error.to_string())?),
    };
    let version = printed
        .split_whitespace()
        .next()
        .filter(|word| word.starts_with(|it: char| it.is_ascii_digit()));
    Ok(Some(
        version
            .ok_or("`claude --version` printed no version")?
            .to_owned(),
    ))
}

fn mcp_servers(servers: &Value) -> Value {
    entries(servers)
        .map(|(name, server)| (name.clone(), json!({ "target": mcp_target(server) })))
        .collect()
}

fn settings(layer: &Value, workspace: &Workspace) -> Value {
    let mut kept = workspace.keep(layer, SETTINGS);
    kept["sandbox"] = workspace.keep(&layer["sandbox"], &SANDBOX);
    kept["env"] = json!(
        entries(&layer["env"])
            .map(|(name, _)| name)
            .collect::<BTreeSet<_>>()
    );
    kept
}

/// A command as it may be stored: people approve whole command lines, tokens and all.
fn stored(text: &str, workspace: &Workspace) -> String {
    let home = std::env::home_dir()
        .map(|home| paths::with_slashes(&home))
        .filter(|home| home.len() > 1);
    let text = secret::mask_command(text).replace(&paths::with_slashes(&workspace.0), ".");
    home.map_or(text.clone(), |home| text.replace(&home, "~"))
}

fn permissions(permissions: &Value, workspace: &Workspace) -> Value {
    let mut kept = workspace.keep(
        permissions,
        &[
            "defaultMode",
            "disableBypassPermissionsMode",
            "additionalDirectories",
        ],
    );
    for list in ["allow", "ask", "deny"] {
        let rules: BTreeSet<_> = items(&permissions[list])
            .filter_map(Value::as_str)
            .map(|rule| stored(rule, workspace))
            .collect();
        kept[list] = json!(rules);
    }
    kept
}

fn hooks(events: &Value, workspace: &Workspace) -> Value {
    let group = |group: &Value| {
        let hook = |hook: &Value| {
            let definition = hook
                .to_string()
                .replace(&paths::with_slashes(&workspace.0), ".");
            let definition = digest(&definition.parse().unwrap_or_default());
            json!({ "type": hook["type"], "target": mcp_target(hook), "definition": definition })
        };
        json!({ "matcher": group["matcher"], "hooks": items(&group["hooks"]).map(hook).collect::<Value>() })
    };
    entries(events)
        .map(|(event, groups)| (event.clone(), items(groups).map(group).collect::<Value>()))
        .collect()
}

/// The memory files that load at the start, and what they import.
fn memory_files(workspace: &Workspace, user: &Path, managed: &Path) -> Result<Value, String> {
    let rules = |folder: PathBuf| {
        FileGlob::new(&folder, "rules/**/*.md")
            .map(|glob| globs::project_files(&glob))
            .unwrap_or_default()
    };
    let above = workspace.0.ancestors().flat_map(|folder| {
        ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"].map(|name| folder.join(name))
    });
    let own = [managed.join("CLAUDE.md"), user.join("CLAUDE.md")]
        .into_iter()
        .chain(above);
    let mut open: Vec<PathBuf> = own
        .chain(rules(user.to_owned()))
        .chain(rules(workspace.0.join(".claude")))
        .collect();
    let mut found = BTreeMap::new();
    for _ in 0..=IMPORT_HOPS {
        for path in std::mem::take(&mut open)
            .into_iter()
            .filter(|path| path.is_file())
        {
            if workspace
                .fingerprint(&path)?
                .is_some_and(|(name, hash)| found.insert(name, hash).is_none())
            {
                let text = files::text(&path).ok().flatten().unwrap_or_default();
                open.extend(
                    imports(&text)
                        .iter()
                        .map(|import| paths::resolve(path.parent().unwrap_or(&path), import)),
                );
            }
        }
    }
    Ok(json!(found))
}

/// Each `@path` outside code.
fn imports(text: &str) -> Vec<String> {
    let (mut found, mut in_code) = (Vec::new(), false);
    for event in TextMergeStream::new(Parser::new(text)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => in_code = !in_code,
            Event::Text(text) if !in_code => {
                let paths = text
                    .split_whitespace()
                    .filter_map(|word| word.strip_prefix('@'));
                found.extend(
                    paths.map(|path| path.trim_end_matches(['.', ',', ';', ':', ')']).to_owned()),
                );
            }
            _ => {}
        }
    }
    found
}
