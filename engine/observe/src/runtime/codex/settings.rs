//! Codex's settings as a record: some by value, and all others by fingerprint.

use std::path::Path;

use serde_json::{Map, Value, json};
use truth_model::judgement::Plane;
use truth_model::snapshot::Record;

use super::READ_CONFIG;
use crate::runtime::json::{digest, entries, items, program_or_host, without};
use crate::runtime::{CaptureError, CapturedFolder};

const KIND: &str = "codex.config";
#[rustfmt::skip]
const SETTINGS_KEYS: &[&str] = &[
    "model", "review_model", "model_provider", "model_reasoning_effort", "model_reasoning_summary",
    "model_verbosity", "model_context_window", "service_tier", "profile", "personality",
    "approval_policy", "approvals_reviewer", "sandbox_mode", "default_permissions", "web_search",
    "project_doc_max_bytes", "project_doc_fallback_filenames",
];
/// These settings are free text, so only their fingerprints are stored.
const HASHED_KEYS: [&str; 3] = ["instructions", "developer_instructions", "compact_prompt"];
const WORKSPACE_WRITE_KEYS: &[&str] = &["writable_roots", "network_access"];
/// Codex writes these by itself, to remember which hints it has shown.
const SHOWN_HINTS: &[&str] = &["notice", "model_availability_nux"];

/// The merged settings, and the layer that each one comes from.
pub struct Settings {
    pub values: Value,
    /// By dotted key.
    pub origins: Value,
    /// Each file's own settings, before they are merged.
    pub layers: Value,
}

impl Settings {
    pub fn record(&self, folder: &CapturedFolder) -> Result<Record, CaptureError> {
        let data = self.summary(folder, &|text| folder.fingerprint(KIND, text))?;
        let record = Record::new(Plane::Resolved, KIND, "codex", READ_CONFIG, data);
        let first_form = self.summary(folder, &digest)?;
        let rest = folder.fingerprints(KIND, &self.not_in_summary(folder));
        Ok(record.with_version_1_data(first_form).with_rest(rest))
    }

    fn not_in_summary(&self, folder: &CapturedFolder) -> Value {
        let in_summary = [SETTINGS_KEYS, &HASHED_KEYS, &["model_instructions_file"]].concat();
        let mut others = without(&bearing_on(folder, &self.values), &in_summary);
        if let Some(workspace_write) = others.get_mut("sandbox_workspace_write") {
            *workspace_write = without(workspace_write, WORKSPACE_WRITE_KEYS);
        }
        others["unmerged"] = self.unmerged(folder);
        others
    }

    /// What the files have, and the merged settings do not: keys that Codex does not know or that
    /// another layer overrides, and the whole of a project that is not trusted yet.
    fn unmerged(&self, folder: &CapturedFolder) -> Value {
        let mut by_layer = Map::new();
        for layer in items(&self.layers) {
            let source = &layer["name"];
            let kind = source["type"].as_str().unwrap_or_default();
            let name = match source["dotCodexFolder"].as_str() {
                Some(path) => folder.name(Path::new(path)),
                None => kind.to_owned(),
            };
            if let Some(own) = difference(&bearing_on(folder, &layer["config"]), &self.values) {
                by_layer.insert(name, own);
            }
        }
        by_layer.into()
    }

    fn summary(
        &self,
        folder: &CapturedFolder,
        hash: &dyn Fn(&Value) -> Value,
    ) -> Result<Value, CaptureError> {
        let values = &self.values;
        let mut summary = json!({});
        let mut add = |key: &str, value: Value| {
            summary[key] = json!({ "value": value, "layer": self.layer_of(key) });
        };
        for key in SETTINGS_KEYS {
            add(key, folder.with_portable_paths(&values[key]));
        }
        for key in HASHED_KEYS {
            if !values[key].is_null() {
                add(key, hash(&values[key]));
            }
        }
        let workspace_write = &values["sandbox_workspace_write"];
        add(
            "sandbox_workspace_write",
            folder.keep_fields(workspace_write, WORKSPACE_WRITE_KEYS),
        );
        if let Some(path) = values["model_instructions_file"].as_str() {
            let file = folder.name_and_hash(&folder.path.join(path))?;
            add("model_instructions_file", file.into_iter().collect());
        }
        summary["mcp_servers"] = self.configured_servers();
        Ok(summary)
    }

    fn configured_servers(&self) -> Value {
        let mut servers = json!({});
        for (name, server) in entries(&self.values["mcp_servers"]) {
            servers[name] = json!({
                "enabled": server["enabled"] != false,
                "target": program_or_host(server),
                "layer": self.layer_of(&format!("mcp_servers.{name}")),
            });
        }
        servers
    }

    /// A table has no origin of its own, so it takes that of its first key.
    fn layer_of(&self, key: &str) -> Value {
        let prefix = format!("{key}.");
        let origins =
            entries(&self.origins).filter(|(name, _)| *name == key || name.starts_with(&prefix));
        match origins.min_by_key(|(name, _)| *name) {
            Some((_, origin)) => origin["name"]["type"].clone(),
            None => json!("default"),
        }
    }
}

/// Leaves out other projects, and what says nothing: unset keys and shown hints.
fn bearing_on(folder: &CapturedFolder, settings: &Value) -> Value {
    let mut settings = pruned(settings).unwrap_or(json!({}));
    if let Some(Value::Object(projects)) = settings.get_mut("projects") {
        projects.retain(|path, _| folder.path.starts_with(path));
    }
    pruned(&settings).unwrap_or(json!({}))
}

/// Returns `None` if nothing is left.
fn pruned(value: &Value) -> Option<Value> {
    if !value.is_object() {
        return Some(value.clone()).filter(|value| !value.is_null());
    }
    let fields = entries(value).filter(|(key, _)| !SHOWN_HINTS.contains(&key.as_str()));
    non_empty(
        fields
            .filter_map(|(key, field)| Some((key.clone(), pruned(field)?)))
            .collect(),
    )
}

/// The part of `own` that `merged` does not have in the same place.
fn difference(own: &Value, merged: &Value) -> Option<Value> {
    if !own.is_object() {
        return (own != merged).then(|| own.clone());
    }
    let differing = entries(own)
        .filter_map(|(key, field)| Some((key.clone(), difference(field, &merged[key])?)));
    non_empty(differing.collect())
}

fn non_empty(fields: Map<String, Value>) -> Option<Value> {
    (!fields.is_empty()).then(|| fields.into())
}
