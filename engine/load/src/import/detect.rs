//! Finds the documents of a project that has no manifest.

use std::path::{Path, PathBuf};

use truth_checks::claim::Scope;
use truth_checks::process::COMPOSE_FILES;
use truth_model::span::Span;
use truth_observe::workspace::{Project, Tree};
use truth_syntax::paths;

use crate::notes::Notes;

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
const FOREIGN_FOLDERS: [&str; 8] = [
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
/// ShipGate, another tool, writes its lists of routes and variables to these files.
const SHIPGATE_ROUTES: &str = ".shipgate/truthpack/routes.json";
const SHIPGATE_ENV: &str = ".shipgate/truthpack/env.json";
const SPEC_FOLDERS: [&str; 6] = ["", "api", "docs", "openapi", "spec", "public"];
const SPEC_NAMES: [&str; 6] = [
    "openapi.yaml",
    "openapi.yml",
    "openapi.json",
    "swagger.yaml",
    "swagger.yml",
    "swagger.json",
];

pub fn route_list(project: &Project) -> Option<PathBuf> {
    first_file(project, route_list_names())
}

pub fn compose_file(project: &Project) -> Option<PathBuf> {
    first_file(project, COMPOSE_FILES)
}

pub fn env_example(project: &Project) -> Option<PathBuf> {
    first_file(project, ENV_EXAMPLES)
}

pub fn instruction_files(project: &Project) -> Vec<PathBuf> {
    instruction_files_in(&project.list_ahead(), project)
}

fn instruction_files_in(tree: &Tree, project: &Project) -> Vec<PathBuf> {
    // Those at the top count even if git ignores them.
    let at_top = INSTRUCTION_FILES
        .iter()
        .map(|name| project.folder.join(name));
    let in_tree = tree.files.iter().filter(|file| is_instruction_file(file));
    at_top
        .chain(in_tree.map(|file| project.root.join(file)))
        .filter(|path| path.starts_with(&project.folder) && may_be_file(path, project))
        .collect()
}

/// The documents whose claims can be checked without further settings.
pub(super) fn documents(scope: &Scope, has_server: bool, notes: &mut Notes) -> Vec<PathBuf> {
    let project = &scope.project;
    let has_env_values = !scope.env_files.is_empty() || first_file(project, [".env"]).is_some();
    let mut documents = Vec::new();
    if has_server {
        documents.extend(route_list(project));
    }
    documents.extend(first_file(project, [SHIPGATE_ENV]));
    if has_env_values {
        documents.extend(env_example(project));
    }
    let tree = project.list_ahead();
    documents.extend(instruction_files_in(&tree, project));
    for unlisted in &tree.unlisted {
        if !is_foreign(&paths::relative(&unlisted.folder, &project.root)) {
            notes.could_not_list(unlisted, project, Span::NOWHERE);
        }
    }
    documents
}

/// Orders documents: first the well-known ones at the top of `folder`, then the rest by name.
pub(super) fn rank(document: &Path, folder: &Path) -> impl Ord + use<> {
    let name = paths::relative(document, folder);
    let others = [SHIPGATE_ENV]
        .into_iter()
        .chain(ENV_EXAMPLES)
        .chain(INSTRUCTION_FILES);
    let mut well_known = route_list_names().chain(others.map(PathBuf::from));
    let position = well_known.position(|known| known == Path::new(&name));
    (position.unwrap_or(usize::MAX), name)
}

fn route_list_names() -> impl Iterator<Item = PathBuf> {
    let in_folder = |folder| SPEC_NAMES.map(|name| Path::new(folder).join(name));
    std::iter::once(SHIPGATE_ROUTES.into()).chain(SPEC_FOLDERS.into_iter().flat_map(in_folder))
}

fn first_file(
    project: &Project,
    names: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Option<PathBuf> {
    let mut candidates = names.into_iter().map(|name| project.folder.join(name));
    candidates.find(|path| project.workspace.is_file(path))
}

/// A file whose name is listed and that cannot be looked at is kept, so that reading it says why.
fn may_be_file(path: &Path, project: &Project) -> bool {
    match project.workspace.stat(path) {
        Ok(stat) => stat.kind == truth_observe::workspace::FileKind::File,
        Err(error) => error.kind() == std::io::ErrorKind::PermissionDenied,
    }
}

fn is_foreign(folder: &str) -> bool {
    folder
        .split('/')
        .any(|name| FOREIGN_FOLDERS.contains(&name))
}

fn is_instruction_file(path: &str) -> bool {
    let is_inside =
        |folder: &&str| path.starts_with(folder) || path.contains(&format!("/{folder}"));
    let is_called = |name: &&str| {
        let folder = path.strip_suffix(name);
        folder.is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    };
    let is_rule =
        matches!(paths::extension(path), Some("md" | "mdc")) && RULE_FOLDERS.iter().any(is_inside);
    (is_rule || INSTRUCTION_FILES.iter().any(is_called)) && !is_foreign(paths::parent(path))
}
