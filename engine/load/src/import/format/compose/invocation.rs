//! What a plain `docker compose up` would read in a folder: its files, variables and profiles.

use std::path::{Path, PathBuf};

use truth_checks::process::COMPOSE_FILES;
use truth_syntax::paths;

use super::variables::Variables;
use crate::import::format::reader::{Problem, Reader};

/// Compose takes the first of these that is there, whatever the main file is called.
const OVERRIDE_FILES: [&str; 4] = [
    "compose.override.yml",
    "compose.override.yaml",
    "docker-compose.override.yml",
    "docker-compose.override.yaml",
];
const PATH_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

pub struct Invocation {
    /// Each is laid over those before it. There is at least one.
    pub files: Vec<PathBuf>,
    pub variables: Variables,
    profiles: Vec<String>,
}

impl Invocation {
    pub fn of(imported: &Path, reader: &Reader) -> Result<Self, Problem> {
        let folder = imported.parent().unwrap_or(imported);
        let shell = Variables::default();
        let variables = shell.with_files(&env_files(folder, &shell), reader)?;
        let profiles = variables.setting("COMPOSE_PROFILES").unwrap_or_default();
        Ok(Self {
            files: files(imported, folder, &variables, reader),
            profiles: profiles
                .split(',')
                .map(|name| name.trim().to_owned())
                .collect(),
            variables,
        })
    }

    /// The project's folder, which is that of its first file.
    pub fn folder(&self) -> &Path {
        self.files[0].parent().unwrap_or(&self.files[0])
    }

    /// Whether a service with these profiles is started.
    pub fn starts(&self, profiles: &[String]) -> bool {
        let is_chosen = |chosen: &String| chosen == "*" || profiles.contains(chosen);
        profiles.is_empty() || self.profiles.iter().any(is_chosen)
    }
}

fn env_files(folder: &Path, shell: &Variables) -> Vec<PathBuf> {
    let is_disabled = shell.setting("COMPOSE_DISABLE_ENV_FILE");
    match shell.setting("COMPOSE_ENV_FILES") {
        Some(list) => list
            .split(',')
            .map(|name| paths::resolve(folder, name))
            .collect(),
        None if matches!(is_disabled.as_deref(), Some("1" | "true")) => Vec::new(),
        None => vec![folder.join(".env")],
    }
}

/// A file that Compose would not pick by itself is read alone, as with `-f`.
fn files(imported: &Path, folder: &Path, variables: &Variables, reader: &Reader) -> Vec<PathBuf> {
    let first_present = |names: [&str; 4]| {
        let mut candidates = names.into_iter().map(|name| folder.join(name));
        candidates.find(|path| reader.project.workspace.is_file(path))
    };
    let is_default = first_present(COMPOSE_FILES).as_deref() == Some(imported);
    if let Some(list) = variables.setting("COMPOSE_FILE") {
        let separator = variables.setting("COMPOSE_PATH_SEPARATOR");
        let names = list.split(separator.as_deref().unwrap_or(PATH_SEPARATOR));
        let listed: Vec<PathBuf> = names.map(|name| paths::resolve(folder, name)).collect();
        if is_default || listed.iter().any(|path| path == imported) {
            return listed;
        }
    }
    let override_file = first_present(OVERRIDE_FILES).filter(|_| is_default);
    [imported.to_owned()]
        .into_iter()
        .chain(override_file)
        .collect()
}
