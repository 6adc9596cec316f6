//! The sets of files that `agents = true` and `docs = true` stand for.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use truth_checks::claim::Scope;
use truth_checks::memory::Genre;
use truth_model::span::Span;
use truth_observe::Observed;
use truth_observe::workspace::{FileKind, Project, Tree};
use truth_syntax::agents::{self, Loaded, PLUGIN_MARK};
use truth_syntax::markdown::is_about_development;
use truth_syntax::paths;

use super::records::{self, is_record};
use crate::notes::Notes;

/// A document in one of these is about another project.
#[rustfmt::skip]
const FOREIGN_FOLDERS: &[&str] = &[
    "fixtures", "__fixtures__", "testdata", "template", "templates", "vendor", "third_party",
    "node_modules",
];
/// Markdown in these, other than a README, is what tests read or write.
#[rustfmt::skip]
const TEST_FOLDERS: &[&str] = &[
    "test", "tests", "__tests__", "spec", "e2e", "snapshots", "__snapshots__", "test_data",
    "test-data", "fixture", "golden",
];
/// A forge shows these in an issue or a pull request, where their links lead elsewhere.
const FORM_NAMES: [&str; 3] = [
    "issue_template",
    "pull_request_template",
    "merge_request_templates",
];
const DOCS_FOLDERS: [&str; 6] = ["docs", "doc", "documentation", "website", "site", "content"];

pub struct AgentFile {
    pub path: PathBuf,
    pub loaded: Loaded,
    pub genre: Genre,
}

/// The files in `folder` that agents load, the instruction files first.
pub fn agent_files(tree: &Tree, folder: &Path, project: &Project) -> Vec<AgentFile> {
    let from_root = paths::with_slashes(folder.strip_prefix(&project.root).unwrap_or(folder));
    let plugins = plugins(tree);
    // Those at the top count even if git ignores them.
    let names = agents::FILES
        .iter()
        .filter(|(name, _)| !name.ends_with('/') && !name.contains('*'));
    let at_top: Vec<String> = names
        .map(|(name, _)| paths::inside(&from_root, name))
        .collect();
    let mut files = IndexMap::new();
    for file in at_top.iter().chain(tree.under(&from_root)) {
        let Some((loaded, genre)) = classify(file, &plugins) else {
            continue;
        };
        let path = project.root.join(file);
        if (at_top.contains(file) || !is_foreign(paths::parent(file)))
            && may_be_file(&path, project)
        {
            files.entry(file).or_insert(AgentFile {
                path,
                loaded,
                genre,
            });
        }
    }
    let mut files: Vec<AgentFile> = files.into_values().collect();
    files.sort_by_key(|file| file.loaded > Loaded::Rule);
    files
}

/// The tracked Markdown files in `folder`. Notes each record of the past that it leaves out.
pub fn docs(
    tree: &Tree,
    scope: &Scope,
    with_untracked: bool,
    notes: &mut Notes,
) -> Vec<(PathBuf, Genre)> {
    let Scope {
        folder, project, ..
    } = scope;
    let from_root = paths::with_slashes(folder.strip_prefix(&project.root).unwrap_or(folder));
    // Outside git, nothing is tracked, and every file counts.
    let is_tracked = |file: &String| match &tree.tracked {
        Observed::Seen(tracked) if !tracked.is_empty() => tracked.binary_search(file).is_ok(),
        _ => true,
    };
    let plugins = plugins(tree);
    let mut docs = Vec::new();
    for file in tree.under(&from_root) {
        let path = project.root.join(file);
        if !paths::is_markdown(file)
            || !(with_untracked || is_tracked(file))
            || is_foreign(paths::parent(file))
            || is_no_document(file)
        {
            continue;
        }
        match classify(file, &plugins) {
            Some((_, genre)) => docs.push((path, genre)),
            None if is_record(file) => {
                notes.leave_out(project.name(&path), Span::NOWHERE, records::WHY)
            }
            None => docs.push((path, genre_of_doc(file, tree))),
        }
    }
    docs.retain(|(path, _)| may_be_file(path, project));
    docs
}

/// Notes each folder that may hide documents.
pub fn note_unlisted(tree: &Tree, project: &Project, notes: &mut Notes) {
    if let Some(gap) = tree.tracked_gap() {
        notes.could_not_read(project.name_from_root(".git"), gap, Span::NOWHERE);
    }
    for unlisted in &tree.unlisted {
        if !is_foreign(&paths::relative(&unlisted.folder, &project.root)) {
            notes.could_not_list(unlisted, project, Span::NOWHERE);
        }
    }
}

/// The folders of plugins, each with its `/`.
fn plugins(tree: &Tree) -> Vec<&str> {
    let folders = tree
        .files
        .iter()
        .filter_map(|file| Some(file.split_once(PLUGIN_MARK)?.0));
    let mut folders: Vec<&str> = folders.collect();
    folders.dedup();
    folders
}

fn classify(file: &str, plugins: &[&str]) -> Option<(Loaded, Genre)> {
    let in_plugin = |plugin: &&str| agents::loaded_from_plugin(file.strip_prefix(plugin)?);
    Some(
        match (plugins.iter().find_map(in_plugin), agents::loaded_as(file)) {
            (Some(Loaded::Settings), _) => (Loaded::Settings, Genre::Skill),
            // A plugin runs in its user's project.
            (Some(loaded), _) => (loaded, Genre::Guide),
            (None, Some((Loaded::Skill, _))) => (Loaded::Skill, Genre::Skill),
            (None, Some((loaded, _))) => (loaded, Genre::Instructions),
            (None, None) => return None,
        },
    )
}

fn genre_of_doc(file: &str, tree: &Tree) -> Genre {
    let is_in_skill =
        paths::folders_above(file).any(|folder| tree.has(&paths::inside(folder, "SKILL.md")));
    let is_in_docs = file.split('/').any(|name| DOCS_FOLDERS.contains(&name));
    let is_beside_code = file.contains('/') && !is_in_docs && !file.starts_with('.');
    if !is_in_skill && (is_beside_code || is_about_development(file)) {
        Genre::Notes
    } else {
        Genre::Guide
    }
}

fn is_no_document(file: &str) -> bool {
    let lower_case = file.to_lowercase();
    let is_in_tests = paths::parent(file)
        .split('/')
        .any(|name| TEST_FOLDERS.contains(&name));
    let is_in_docs = file.split('/').any(|name| DOCS_FOLDERS.contains(&name));
    let is_readme = paths::file_name(&lower_case).starts_with("readme");
    let is_template =
        lower_case.contains("template.") || FORM_NAMES.iter().any(|name| lower_case.contains(name));
    is_template || (is_in_tests && !is_in_docs && !is_readme)
}

fn is_foreign(folder: &str) -> bool {
    folder
        .split('/')
        .any(|name| FOREIGN_FOLDERS.contains(&name) || name.ends_with("_template"))
}

/// A file whose name is listed and that cannot be looked at is kept, so that reading it says why.
fn may_be_file(path: &Path, project: &Project) -> bool {
    match project.workspace.stat(path) {
        Ok(stat) => stat.kind == FileKind::File,
        Err(error) => error.kind() == std::io::ErrorKind::PermissionDenied,
    }
}
