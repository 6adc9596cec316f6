//! What a snapshot can be taken of. Each collector keeps only fields that it names, so nothing private rides along.

mod claude;
mod codex;
mod conversation;
mod system;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::files;
use crate::snapshot::Record;
use crate::{paths, settings};

/// What to observe. Folders are from the project's root. With no target, it stands for a manifest's claims.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Capture {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub codex: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resolve_thread: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resolve_mcp: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claude: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
}

type Collected = Result<Vec<Record>, String>;

impl Capture {
    pub fn main_target(&self) -> (&'static str, String) {
        let pid = self.pid.map(|pid| pid.to_string());
        let targets = [
            ("codex", &self.codex),
            ("claude", &self.claude),
            ("git", &self.git),
            ("systemd", &self.unit),
            ("process", &pid),
        ];
        let first = targets
            .into_iter()
            .find_map(|(kind, target)| Some((kind, target.clone()?)));
        first.unwrap_or_else(|| ("manifest", self.manifest.clone().unwrap_or_default()))
    }

    pub fn is_of_manifest(&self) -> bool {
        self.main_target().0 == "manifest"
    }

    pub fn collect(&self, root: &Path) -> Collected {
        let workspace = |written: &String| {
            let folder =
                Some(paths::real(&paths::resolve(root, written))).filter(|folder| folder.is_dir());
            folder
                .map(Workspace)
                .ok_or_else(|| format!("`{written}` is not a folder"))
        };
        let collected = [
            self.codex.as_ref().map(|folder| {
                codex::collect(&workspace(folder)?, self.resolve_thread, self.resolve_mcp)
            }),
            self.claude
                .as_ref()
                .map(|folder| claude::collect(&workspace(folder)?)),
            self.git
                .as_ref()
                .map(|folder| system::repository(&workspace(folder)?)),
            self.unit.as_ref().map(|name| system::unit(name)),
            self.pid
                .map(|pid| system::process(pid, &Workspace(root.to_owned()))),
        ];
        Ok(collected
            .into_iter()
            .flatten()
            .collect::<Result<Vec<_>, _>>()?
            .concat())
    }
}

struct Workspace(PathBuf);

/// A path as a snapshot stores it, so that it holds in another checkout: from the folder, or else from `~`.
pub fn portable(path: &Path, folder: &Path) -> String {
    if path.starts_with(paths::git_root(folder).unwrap_or(folder)) {
        return paths::relative(path, folder);
    }
    let set = |name: &str| Some((format!("${name}"), settings::path(name)?));
    let homes = [
        set("CODEX_HOME"),
        set("CLAUDE_CONFIG_DIR"),
        std::env::home_dir().map(|home| ("~".to_owned(), home)),
    ];
    let under = |(name, home): (String, PathBuf)| {
        let rest = path
            .strip_prefix(&home)
            .or_else(|_| path.strip_prefix(paths::real(&home)))
            .ok()?;
        Some(format!("{name}/{}", paths::with_slashes(rest)))
    };
    homes
        .into_iter()
        .flatten()
        .find_map(under)
        .unwrap_or_else(|| paths::with_slashes(path))
}

impl Workspace {
    fn name(&self, path: &Path) -> String {
        portable(path, &self.0)
    }

    /// The value with each absolute path made portable.
    fn portable(&self, value: &Value) -> Value {
        match value {
            Value::String(text) if Path::new(text).is_absolute() => {
                self.name(Path::new(text)).into()
            }
            Value::Array(items) => items.iter().map(|item| self.portable(item)).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, value)| (key.clone(), self.portable(value)))
                .collect(),
            other => other.clone(),
        }
    }

    /// These fields of an object, where it has them.
    fn keep(&self, object: &Value, keys: &[&str]) -> Value {
        keys.iter()
            .filter_map(|key| Some((*key, self.portable(object.get(key)?))))
            .collect()
    }

    /// The name and the hash of a file; nothing if there is none.
    fn fingerprint(&self, path: &Path) -> Result<Option<(String, String)>, String> {
        match files::fingerprint(path) {
            Ok(found) => {
                Ok(found.map(|found| (self.name(path), format!("sha256:{}", found.sha256))))
            }
            Err(why) => Err(format!("cannot read `{}`: {why}", self.name(path))),
        }
    }
}

/// The hash of a value in canonical JSON: keys sorted, no white space.
fn digest(value: &Value) -> Value {
    let mut value = value.clone();
    value.sort_all_objects();
    format!("sha256:{}", files::sha256(value.to_string().as_bytes())).into()
}

/// What an MCP server's definition runs or calls, without its arguments, variables, headers or path.
fn mcp_target(server: &Value) -> Value {
    let program = server["command"]
        .as_str()
        .and_then(|command| command.split_whitespace().find(|word| !word.contains('=')));
    let host = || {
        Some(
            url::Url::parse(server["url"].as_str()?)
                .ok()?
                .host_str()?
                .to_owned(),
        )
    };
    program
        .map(|program| paths::file_name(program).to_owned())
        .or_else(host)
        .into()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
