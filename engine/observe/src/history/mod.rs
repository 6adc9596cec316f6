//! What git's history shows of things that are gone. Each question is narrow, so no run reads all
//! of history. Where history is missing or incomplete, the answer says so.

mod commit;
mod deletions;
mod document_log;
mod extent;
mod graph;
mod item;
mod keyed;
mod line_numbers;
mod memo;
mod moves;
mod old_code;
mod old_routes;
mod old_texts;
mod query;

mod remotes;
mod snapshots;
mod written;

use std::path::{Path, PathBuf};

use truth_syntax::paths;

pub use self::commit::{Commit, CommitId};
pub use self::deletions::{Deleted, Deletion};
pub use self::item::{Item, Place};
pub use self::keyed::Keyed;
pub use self::line_numbers::words_key;
pub use self::moves::Move;
pub use self::old_code::{Declaration, Declared};
pub use self::old_routes::{OldRequest, OldRoute};
use self::query::{CloneFacts, GitQuery};
pub use self::remotes::Remotes;
pub use self::snapshots::{Snapshot, Version};
pub use self::written::{Cited, CitingDocument, DocumentHistory, Moment, Role, line_key};
pub use crate::git::raw::Blob;
use crate::observed::{Observed, Partial};
use crate::source::{Job, Source};
use crate::workspace::Project;

#[derive(Default)]
pub struct History {
    /// When a document's references were written.
    pub documents: Source<CitingDocument, Partial<DocumentHistory>>,
    /// The files of a commit.
    pub snapshots: Source<Commit, Observed<Snapshot>>,
    pub old_texts: Source<Blob, Observed<String>>,
    /// The old files that declare a name.
    pub declarations: Source<Declared, Partial<Vec<Declaration>>>,
    pub old_routes: Source<OldRequest, Partial<Option<OldRoute>>>,
    /// When a thing went, and what became of it.
    pub deletions: Source<Deleted, Partial<Option<Deletion>>>,
    pub remotes: Source<(), Partial<Remotes>>,
    facts: CloneFacts,
}

impl History {
    pub(crate) fn close(&mut self) {
        self.facts = CloneFacts::default();
    }

    pub(crate) fn jobs<'a>(&'a mut self, project: &'a Project) -> impl Iterator<Item = Job<'a>> {
        let facts = &self.facts;
        let git = move || GitQuery::new(project.repository(), facts);
        let jobs = [
            self.documents.batch("git documents", move |documents| {
                written::histories(git(), project, documents)
            }),
            self.snapshots.batch("git snapshots", move |commits| {
                snapshots::snapshots(git(), commits)
            }),
            self.old_texts.batch("git old texts", move |blobs| {
                old_texts::old_texts(git(), blobs)
            }),
            self.declarations.batch("git declarations", move |names| {
                old_code::declarations(git(), names)
            }),
            self.old_routes.batch("git routes", move |requests| {
                old_routes::old_routes(git(), project, requests)
            }),
            self.deletions.batch("git deletions", move |deleted| {
                deletions::deletions(git(), project, deleted)
            }),
            self.remotes
                .waiting("git remotes", move |()| remotes::remotes(git())),
        ];
        jobs.into_iter().flatten()
    }
}

/// The moves between a commit and the files on disk.
pub fn moves_since(project: &Project, commit: &str) -> Partial<Vec<Move>> {
    let facts = CloneFacts::default();
    let repository = project
        .repository()
        .map(|repository| crate::git::Repository {
            head: commit.to_owned(),
            ..repository
        });
    let git = GitQuery::new(repository, &facts);
    git.answer(moves::uncommitted(&git, project).moves)
}

/// The names that a document had before, as far as history shows them.
pub fn former_paths(project: &Project, document: &Path) -> Vec<PathBuf> {
    let facts = CloneFacts::default();
    let document = CitingDocument::citing_nothing(Some(&paths::relative(document, &project.root)));
    let histories = written::histories(
        GitQuery::new(project.repository(), &facts),
        project,
        &[document],
    );
    let former = histories
        .iter()
        .flat_map(|history| history.for_hint().former_paths());
    former.map(|path| project.root.join(path)).collect()
}
