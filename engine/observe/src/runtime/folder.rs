//! The folder that a capture is about, and paths written so that they hold on another machine.

use std::path::{Path, PathBuf};

use serde_json::Value;
use truth_syntax::paths;

use super::CaptureError;
use super::json::stored_hash;
use crate::io_error::if_present;
use crate::limits::DOCUMENT_LIMIT;
use crate::observed::ObserveError;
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

    /// Writes this folder, its checkout and the home folders by their portable names, wherever a
    /// text has them.
    pub fn with_portable_folders(&self, text: &str) -> String {
        if !text.contains(['/', '\\']) {
            return text.to_owned();
        }
        let checkout = self.disk.checkout_root(&self.path).unwrap_or(&self.path);
        let own = [
            (".".to_owned(), self.path.clone()),
            (self.name(checkout), checkout.to_owned()),
        ];
        let mut folders: Vec<_> = own.into_iter().chain(named_homes()).collect();
        // `/` would match in every path, and an outer folder would hide one inside it.
        folders.retain(|(_, folder)| folder.parent().is_some());
        folders.sort_by_key(|(_, folder)| std::cmp::Reverse(folder.components().count()));
        folders
            .iter()
            .fold(text.to_owned(), |text, (name, folder)| {
                text.replace(&paths::with_slashes(folder), name)
            })
    }

    /// This folder and those above it, up to the top of its checkout.
    pub fn up_to_checkout(&self) -> impl Iterator<Item = &Path> {
        let checkout = self.disk.checkout_root(&self.path).unwrap_or(&self.path);
        self.path
            .ancestors()
            .take_while(move |above| above.starts_with(checkout))
    }

    /// A missing or empty file reads as `null`.
    pub fn read_json(&self, path: &Path) -> Result<Value, CaptureError> {
        let read = if_present(self.disk.read_text(path, DOCUMENT_LIMIT));
        let text = read
            .map_err(|error| self.unreadable(path, error))?
            .unwrap_or_default();
        if text.trim().is_empty() {
            return Ok(Value::Null);
        }
        serde_json::from_str(&text).map_err(|error| CaptureError::InvalidJson {
            name: self.name(path),
            cause: error.to_string(),
        })
    }

    pub fn unreadable(&self, path: &Path, cause: impl Into<ObserveError>) -> CaptureError {
        CaptureError::Unreadable {
            name: self.name(path),
            cause: cause.into(),
        }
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
