//! The files that `docs = true` stands for.

use std::path::PathBuf;

use truth_checks::claim::Scope;
use truth_checks::references::DocumentKind;
use truth_model::span::Span;
use truth_observe::Observed;
use truth_observe::workspace::{Project, Tree};
use truth_syntax::markdown::is_about_development;
use truth_syntax::origin::Origin;
use truth_syntax::paths;

use super::agent_files::{KnownFiles, may_be_file};
use super::records::{self, is_record};
use crate::notes::Notes;

const DOCS_FOLDERS: [&str; 6] = ["docs", "doc", "documentation", "website", "site", "content"];

/// The tracked Markdown files in `folder`. Notes each record of the past that it leaves out.
pub fn find(
    tree: &Tree,
    scope: &Scope,
    with_untracked: bool,
    known: &KnownFiles,
    notes: &mut Notes,
) -> Vec<(PathBuf, DocumentKind)> {
    let Scope {
        folder, project, ..
    } = scope;
    let from_root = paths::with_slashes(folder.strip_prefix(&project.root).unwrap_or(folder));
    // Outside git, nothing is tracked, and every file counts.
    let is_tracked = |file: &String| match &tree.tracked {
        Observed::Seen(tracked) if !tracked.is_empty() => tree.tracks(file),
        _ => true,
    };
    let mut docs = Vec::new();
    for file in tree.under(&from_root) {
        if !paths::is_markdown(file)
            || !(with_untracked || is_tracked(file))
            || is_no_document(file)
        {
            continue;
        }
        let path = project.root.join(file);
        match known.classify(file) {
            Some((_, kind)) => docs.push((path, kind)),
            None if is_record(file) || records::is_of_old_version(file, tree) => {
                notes.leave_out(project.name(&path), Span::NOWHERE, records::WHY)
            }
            None => docs.push((path, kind_of(file, tree))),
        }
    }
    docs.retain(|(path, _)| may_be_file(path, project));
    docs
}

/// Notes each folder that may hide documents. No agent reads a submodule that is not checked out.
pub fn note_unlisted(tree: &Tree, project: &Project, notes: &mut Notes) {
    if let Some(gap) = tree.tracked_gap() {
        notes.could_not_read(project.name_from_root(".git"), gap, Span::NOWHERE);
    }
    for unlisted in &tree.unlisted {
        if unlisted.is_submodule {
            notes.leave_out(
                project.name(&unlisted.folder),
                Span::NOWHERE,
                "the submodule is not checked out",
            );
        } else if !is_foreign(&paths::relative(&unlisted.folder, &project.root)) {
            notes.could_not_list(unlisted, project, Span::NOWHERE);
        }
    }
}

fn kind_of(file: &str, tree: &Tree) -> DocumentKind {
    let is_in_skill =
        paths::folders_above(file).any(|folder| tree.has(&paths::inside(folder, "SKILL.md")));
    let is_beside_code = file.contains('/') && !is_in_docs(file) && !file.starts_with('.');
    if !is_in_skill && (is_beside_code || is_about_development(file)) {
        DocumentKind::Notes
    } else {
        DocumentKind::Guide
    }
}

fn is_in_docs(file: &str) -> bool {
    file.split('/').any(|name| DOCS_FOLDERS.contains(&name))
}

/// Tests read and write Markdown. A template is shown elsewhere, where its links lead elsewhere.
fn is_no_document(file: &str) -> bool {
    let (folder, lower_case) = (paths::parent(file), file.to_lowercase());
    let is_in_tests = Origin::of(&paths::inside(folder, "_")) == Origin::Test;
    let is_template = ["template.", "template/", "templates/"]
        .iter()
        .any(|mark| lower_case.contains(mark));
    is_template
        || is_foreign(folder)
        || (is_in_tests && !is_in_docs(file) && !paths::is_readme(file))
}

fn is_foreign(folder: &str) -> bool {
    matches!(
        Origin::of(&paths::inside(folder, "_")),
        Origin::Fixture | Origin::Vendored
    )
}
