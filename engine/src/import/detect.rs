//! Telling a document's format, and finding the documents of a project that has no manifest.

use std::path::{Path, PathBuf};

use super::{Format, lists};
use crate::document::Node;
use crate::manifest::{Project, Scope};
use crate::paths;

const INSTRUCTION_FILES: [&str; 7] = [
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    "AGENTS.override.md",
    "CLAUDE.local.md",
    ".cursorrules",
    ".github/copilot-instructions.md",
];
const RULE_FOLDERS: [&str; 3] = [".claude/rules/", ".cursor/rules/", ".github/instructions/"];
/// An instruction file in one of these is about another project.
const OTHERS_FOLDERS: [&str; 8] = [
    "fixtures",
    "__fixtures__",
    "testdata",
    "template",
    "templates",
    "vendor",
    "third_party",
    "node_modules",
];
const ENV_EXAMPLES: [&str; 4] = [".env.example", ".env.sample", ".env.template", ".env.dist"];
const SPEC_FOLDERS: [&str; 6] = ["", "api", "docs", "openapi", "spec", "public"];
const SPEC_NAMES: [&str; 6] = [
    "openapi.yaml",
    "openapi.yml",
    "openapi.json",
    "swagger.yaml",
    "swagger.yml",
    "swagger.json",
];

pub fn by_name(path: &Path) -> Option<Format> {
    let name = path.file_name()?.to_str()?.to_lowercase();
    let parts: Vec<&str> = name.split('.').collect();
    match parts.as_slice() {
        [
            "compose" | "docker-compose" | "podman-compose",
            ..,
            "yaml" | "yml",
        ] => Some(Format::Compose),
        [.., "md" | "mdc" | "mdx" | "markdown" | "cursorrules"] => Some(Format::Markdown),
        [.., "json" | "yaml" | "yml"] => None,
        _ => parts.contains(&"env").then_some(Format::Dotenv),
    }
}

pub fn by_content(root: &Node) -> Option<Format> {
    let has = |key: &str| root.get(key).is_some();
    let first_has = |key: &str| {
        root.items()
            .first()
            .is_some_and(|first| first.get(key).is_some())
    };
    let signs = [
        (has("openapi") || has("swagger"), Format::Openapi),
        (has("routes") || first_has("path"), Format::RouteMap),
        (has("processes"), Format::Expectations),
        (has("services"), Format::Compose),
        (
            lists::VARIABLE_LISTS.into_iter().any(has) || first_has("name"),
            Format::EnvList,
        ),
    ];
    signs
        .into_iter()
        .find(|(fits, _)| *fits)
        .map(|(_, format)| format)
}

fn first_in(folder: &Path, names: impl IntoIterator<Item = impl AsRef<Path>>) -> Option<PathBuf> {
    names
        .into_iter()
        .map(|name| folder.join(name))
        .find(|path| path.is_file())
}

pub fn route_list(folder: &Path) -> Option<PathBuf> {
    let specs = SPEC_FOLDERS
        .iter()
        .flat_map(|folder| SPEC_NAMES.map(|name| Path::new(folder).join(name)));
    first_in(
        folder,
        [".shipgate/truthpack/routes.json".into()]
            .into_iter()
            .chain(specs),
    )
}

pub fn compose_file(folder: &Path) -> Option<PathBuf> {
    first_in(folder, super::COMPOSE_FILES)
}

pub fn env_example(folder: &Path) -> Option<PathBuf> {
    first_in(folder, ENV_EXAMPLES)
}

pub fn documents(scope: &Scope) -> Vec<PathBuf> {
    let folder = &scope.folder;
    let has_values = folder.join(".env").is_file() || !scope.env_files.is_empty();
    let routes = route_list(folder).filter(|_| !scope.servers.is_empty());
    let lists = [
        routes,
        first_in(folder, [".shipgate/truthpack/env.json"]),
        env_example(folder).filter(|_| has_values),
    ];
    lists
        .into_iter()
        .flatten()
        .chain(instruction_files(folder, &scope.project))
        .collect()
}

fn is_instruction_file(path: &str) -> bool {
    let is_in = |folder: &&str| path.starts_with(folder) || path.contains(&format!("/{folder}"));
    let is_rule =
        RULE_FOLDERS.iter().any(is_in) && matches!(paths::extension(path), Some("md" | "mdc"));
    let is_named = INSTRUCTION_FILES.iter().any(|name| {
        path.strip_suffix(name)
            .is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    });
    (is_rule || is_named)
        && !paths::parent(path)
            .split('/')
            .any(|folder| OTHERS_FOLDERS.contains(&folder))
}

pub fn instruction_files(folder: &Path, project: &Project) -> Vec<PathBuf> {
    // Those at the top count even if git ignores them.
    let at_top = INSTRUCTION_FILES.iter().map(|name| folder.join(name));
    let tree = project.walk_ahead();
    let below = tree
        .files
        .iter()
        .filter(|file| is_instruction_file(file))
        .map(|file| project.root.join(file));
    at_top
        .chain(below)
        .filter(|path| path.starts_with(folder) && path.is_file())
        .collect()
}
