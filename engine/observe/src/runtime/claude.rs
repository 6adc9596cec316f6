//! Claude Code, read from its files.
//!
//! Each layer of settings is stored by itself, because only Claude Code knows how they merge.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use truth_model::judgement::Plane;
use truth_model::secret;
use truth_model::snapshot::Record;
use truth_syntax::glob::FileGlob;
use truth_syntax::{encoding, markdown, paths};

use super::json::{digest, entries, items, program_or_host};
use super::{CaptureError, CapturedFolder};
use crate::environment;
use crate::io_error::if_present;
use crate::limits::{DOCUMENT_LIMIT, MANIFEST_LIMIT};
use crate::os::child;

#[rustfmt::skip]
const SETTINGS_KEYS: &[&str] = &[
    "model", "effortLevel", "outputStyle", "disableAllHooks", "enableAllProjectMcpServers",
    "enabledMcpjsonServers", "disabledMcpjsonServers", "enabledPlugins", "forceLoginMethod",
];
const SANDBOX_KEYS: &[&str] = &[
    "enabled",
    "autoAllowBashIfSandboxed",
    "allowUnsandboxedCommands",
];
const PERMISSION_KEYS: &[&str] = &[
    "defaultMode",
    "disableBypassPermissionsMode",
    "additionalDirectories",
];
const PERMISSION_LISTS: [&str; 3] = ["allow", "ask", "deny"];
const MANAGED_FOLDERS: [&str; 3] = [
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    "C:/Program Files/ClaudeCode",
];
/// These load from the working folder and from every folder above it.
const MEMORY_FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
/// How far Claude Code follows `@` imports.
const MAX_IMPORT_HOPS: usize = 5;

/// The name of each layer, with its JSON.
type Layers = [(&'static str, Value); 4];

pub fn collect(folder: &CapturedFolder) -> Result<Vec<Record>, CaptureError> {
    let claude = Claude::find(folder);
    let settings = claude.settings_layers()?;
    let servers = claude.mcp_layers()?;
    let declared = |kind, data| Record::new(Plane::Declared, kind, "claude", "files", data);
    let mut records = vec![
        declared(
            "claude.config",
            by_layer(&settings, |layer| claude.config(layer)),
        ),
        declared(
            "claude.permissions",
            by_layer(&settings, |layer| claude.permissions(layer)),
        ),
        declared(
            "claude.hooks",
            by_layer(&settings, |layer| claude.hooks(layer)),
        ),
        declared("claude.mcp", by_layer(&servers, mcp_servers)),
        declared("claude.instructions", claude.memory_hashes()?),
    ];
    if let Some(version) = installed_version()? {
        let data = json!({ "version": version });
        records.push(Record::new(
            Plane::Resolved,
            "claude.runtime",
            "claude",
            "--version",
            data,
        ));
    }
    Ok(records)
}

fn by_layer(layers: &Layers, summarize: impl Fn(&Value) -> Value) -> Value {
    layers
        .iter()
        .map(|(name, layer)| (*name, summarize(layer)))
        .collect()
}

/// Where Claude Code looks for its files when it runs in a folder.
struct Claude<'a> {
    folder: &'a CapturedFolder,
    user_folder: PathBuf,
    managed_folder: &'static Path,
    /// The file in which Claude Code keeps its state, MCP servers among it.
    state_file: PathBuf,
}

impl<'a> Claude<'a> {
    fn find(folder: &'a CapturedFolder) -> Self {
        let home = std::env::home_dir().unwrap_or_default();
        let configured = environment::path_setting("CLAUDE_CONFIG_DIR");
        let candidates = MANAGED_FOLDERS.map(Path::new);
        let existing = candidates
            .into_iter()
            .find(|path| folder.disk.is_folder(path));
        Self {
            folder,
            state_file: configured.as_ref().unwrap_or(&home).join(".claude.json"),
            user_folder: configured.unwrap_or_else(|| home.join(".claude")),
            managed_folder: existing.unwrap_or(candidates[0]),
        }
    }

    fn settings_layers(&self) -> Result<Layers, CaptureError> {
        let project = &self.folder.path;
        Ok([
            (
                "managed",
                self.read_json(self.managed_folder.join("managed-settings.json"))?,
            ),
            (
                "user",
                self.read_json(self.user_folder.join("settings.json"))?,
            ),
            (
                "project",
                self.read_json(project.join(".claude/settings.json"))?,
            ),
            (
                "local",
                self.read_json(project.join(".claude/settings.local.json"))?,
            ),
        ])
    }

    fn mcp_layers(&self) -> Result<Layers, CaptureError> {
        let project = &self.folder.path;
        let state = self.read_json(self.state_file.clone())?;
        Ok([
            (
                "managed",
                self.read_json(self.managed_folder.join("managed-mcp.json"))?,
            ),
            ("project", self.read_json(project.join(".mcp.json"))?),
            (
                "local",
                state["projects"][paths::with_slashes(project)].clone(),
            ),
            ("user", state),
        ])
    }

    /// A missing or empty file reads as `null`.
    fn read_json(&self, path: PathBuf) -> Result<Value, CaptureError> {
        let name = || self.folder.name(&path);
        let text = if_present(self.folder.disk.read_text(&path, DOCUMENT_LIMIT))
            .map_err(|error| CaptureError::Unreadable {
                name: name(),
                cause: error.into(),
            })?
            .unwrap_or_default();
        if text.trim().is_empty() {
            return Ok(Value::Null);
        }
        serde_json::from_str(&text).map_err(|error| CaptureError::InvalidJson {
            name: name(),
            cause: error.to_string(),
        })
    }

    fn config(&self, layer: &Value) -> Value {
        let variables: BTreeSet<&String> = entries(&layer["env"]).map(|(name, _)| name).collect();
        let mut kept = self.folder.keep_fields(layer, SETTINGS_KEYS);
        kept["sandbox"] = self.folder.keep_fields(&layer["sandbox"], SANDBOX_KEYS);
        kept["env"] = json!(variables);
        kept
    }

    fn permissions(&self, layer: &Value) -> Value {
        let permissions = &layer["permissions"];
        let mut kept = self.folder.keep_fields(permissions, PERMISSION_KEYS);
        for list in PERMISSION_LISTS {
            let rules = items(&permissions[list]).filter_map(Value::as_str);
            let stored: BTreeSet<String> = rules.map(|rule| self.stored_rule(rule)).collect();
            kept[list] = json!(stored);
        }
        kept
    }

    /// People approve whole command lines, tokens included, so a rule is masked before it is
    /// stored.
    fn stored_rule(&self, rule: &str) -> String {
        let rule = self.folder.shorten_in(&secret::mask_command(rule));
        match std::env::home_dir().map(|home| paths::with_slashes(&home)) {
            // A home folder of `/` would match in every path.
            Some(home) if home.len() > 1 => rule.replace(&home, "~"),
            _ => rule,
        }
    }

    fn hooks(&self, layer: &Value) -> Value {
        let mut events = json!({});
        for (event, groups) in entries(&layer["hooks"]) {
            events[event] = items(groups).map(|group| self.hook_group(group)).collect();
        }
        events
    }

    fn hook_group(&self, group: &Value) -> Value {
        let hooks: Value = items(&group["hooks"]).map(|hook| self.hook(hook)).collect();
        json!({ "matcher": group["matcher"], "hooks": hooks })
    }

    fn hook(&self, hook: &Value) -> Value {
        let portable_json = self.folder.shorten_in(&hook.to_string());
        let definition = digest(&portable_json.parse().unwrap_or_default());
        json!({ "type": hook["type"], "target": program_or_host(hook), "definition": definition })
    }

    /// The hashes of the memory files that load at the start, and of the files that they import.
    fn memory_hashes(&self) -> Result<Value, CaptureError> {
        let mut hashes = BTreeMap::new();
        let mut paths = self.memory_paths()?;
        for _ in 0..=MAX_IMPORT_HOPS {
            let mut imported = Vec::new();
            for path in paths.iter().filter(|path| self.may_be_file(path)) {
                let Some((name, hash)) = self.folder.name_and_hash(path)? else {
                    continue;
                };
                let is_new = hashes.insert(name, hash).is_none();
                if is_new {
                    imported.extend(self.imports_of(path));
                }
            }
            paths = imported;
        }
        Ok(json!(hashes))
    }

    /// A path that cannot be looked at is kept, so that hashing it reports why.
    fn may_be_file(&self, path: &Path) -> bool {
        match self.folder.disk.stat(path) {
            Ok(stat) => stat.kind == crate::workspace::FileKind::File,
            Err(error) => !crate::io_error::is_absent(&error),
        }
    }

    /// Every path from which a memory file would load at the start.
    fn memory_paths(&self) -> Result<Vec<PathBuf>, CaptureError> {
        let mut paths = vec![
            self.managed_folder.join("CLAUDE.md"),
            self.user_folder.join("CLAUDE.md"),
        ];
        for above in self.folder.path.ancestors() {
            paths.extend(MEMORY_FILES.map(|name| above.join(name)));
        }
        for claude_folder in [&self.user_folder, &self.folder.path.join(".claude")] {
            if let Ok(rules) = FileGlob::new(claude_folder, "rules/**/*.md") {
                let files = self.folder.disk.project_files(&rules);
                paths.extend(files.map_err(|unlisted| CaptureError::Unreadable {
                    name: unlisted.folder.display().to_string(),
                    cause: unlisted.error,
                })?);
            }
        }
        Ok(paths)
    }

    /// A file that is not text, such as an image, imports nothing.
    fn imports_of(&self, path: &Path) -> Vec<PathBuf> {
        let text = self
            .folder
            .disk
            .read_text(path, MANIFEST_LIMIT)
            .unwrap_or_default();
        let folder = path.parent().unwrap_or(path);
        let imports = markdown::at_imports(&text);
        imports
            .iter()
            .map(|import| paths::resolve(folder, import))
            .collect()
    }
}

fn mcp_servers(layer: &Value) -> Value {
    entries(&layer["mcpServers"])
        .map(|(name, server)| (name, json!({ "target": program_or_host(server) })))
        .collect()
}

/// Returns `None` if Claude Code is not installed.
fn installed_version() -> Result<Option<String>, CaptureError> {
    let output = match child::run(Command::new("claude").arg("--version")) {
        Ok(output) => encoding::decode(output),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(CaptureError::of_child(error)),
    };
    match output.split_whitespace().next() {
        Some(word) if word.starts_with(|first: char| first.is_ascii_digit()) => {
            Ok(Some(word.to_owned()))
        }
        _ => Err(CaptureError::NoClaudeVersion),
    }
}
