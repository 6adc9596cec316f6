//! The folder that a capture is about, and paths written so that they hold on another machine.

use std::path::{Path, PathBuf};

use serde_json::Value;
use truth_syntax::paths;

use super::CaptureError;
use super::json::stored_hash;
use crate::workspace::Workspace;
use crate::{environment, files};

/// The variables that move an agent's own folder.
const AGENT_HOME_VARIABLES: [&str; 2] = ["CODEX_HOME", "CLAUDE_CONFIG_DIR"];

/// A path as a snapshot stores it, so that it holds in another checkout. It is relative to `folder`
/// if it is in the same checkout. Otherwise it starts with an agent's folder or `~`, if it can.
pub fn portable_in(workspace: &Workspace, path: &Path, folder: &Path) -> String {
    if path.starts_with(workspace.checkout_root(folder).unwrap_or(folder)) {
        return paths::relative(path, folder);
    }
    for (name, home) in named_homes() {
        let below_home = path
            .strip_prefix(&home)
            .or_else(|_| path.strip_prefix(workspace.real_path(&home)));
        if let Ok(below_home) = below_home {
            return format!("{name}/{}", paths::with_slashes(below_home));
        }
    }
    paths::with_slashes(path)
}

/// As `portable_in`, for a path on the disk.
pub fn portable(path: &Path, folder: &Path) -> String {
    portable_in(&Workspace::disk(), path, folder)
}

/// The folders that differ from one user to the next, each with the name that stands for it.
fn named_homes() -> Vec<(String, PathBuf)> {
    let mut homes = Vec::new();
    for variable in AGENT_HOME_VARIABLES {
        if let Some(home) = environment::path_setting(variable) {
            homes.push((format!("${variable}"), home));
        }
    }
    if let Some(home) = std::env::home_dir() {
        homes.push(("~".to_owned(), home));
    }
    homes
}

pub struct CapturedFolder {
    pub path: PathBuf,
    pub disk: Workspace,
}

impl CapturedFolder {
    pub fn at(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            disk: Workspace::disk(),
        }
    }

    /// The folder that a capture names, relative to the project's root.
    pub fn find(root: &Path, written: &str) -> Result<Self, CaptureError> {
        let disk = Workspace::disk();
        let path = disk.real_path(&paths::resolve(root, written));
        if !disk.is_folder(&path) {
            return Err(CaptureError::NotAFolder(written.to_owned()));
        }
        Ok(Self { path, disk })
    }

    /// The portable name of a path.
    pub fn name(&self, path: &Path) -> String {
        portable(path, &self.path)
    }

    /// Writes this folder as `.` wherever a text names it.
    pub fn shorten_in(&self, text: &str) -> String {
        text.replace(&paths::with_slashes(&self.path), ".")
    }

    /// The value with each absolute path in it made portable.
    pub fn with_portable_paths(&self, value: &Value) -> Value {
        match value {
            Value::String(text) if Path::new(text).is_absolute() => {
                self.name(Path::new(text)).into()
            }
            Value::Array(items) => items
                .iter()
                .map(|item| self.with_portable_paths(item))
                .collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, field)| (key, self.with_portable_paths(field)))
                .collect(),
            other => other.clone(),
        }
    }

    /// Those of the fields that the object has, with portable paths.
    pub fn keep_fields(&self, object: &Value, keys: &[&str]) -> Value {
        let present = keys.iter().filter_map(|key| Some((*key, object.get(key)?)));
        present
            .map(|(key, field)| (key, self.with_portable_paths(field)))
            .collect()
    }

    /// The portable name and the hash of a file, or `None` if there is no such file.
    pub fn name_and_hash(&self, path: &Path) -> Result<Option<(String, String)>, CaptureError> {
        let name = self.name(path);
        match files::hash_file(&self.disk, path) {
            Ok(hashes) => Ok(hashes.map(|hashes| (name, stored_hash(&hashes.sha256)))),
            Err(cause) => Err(CaptureError::Unreadable { name, cause }),
        }
    }
}
