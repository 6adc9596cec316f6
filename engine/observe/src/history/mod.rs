//! What git's history shows of things that are gone. Where the history is missing or incomplete,
//! each answer says so.

mod citations;
mod extent;
mod names;
mod old_code;
mod old_texts;
mod query;
mod remotes;
mod removals;

pub use self::citations::{Additions, LineKey};
pub use self::names::{LostName, NameInFile};
pub use self::old_texts::FileAt;
pub use self::query::Commit;
use self::query::{CloneFacts, GitQuery};
pub use self::remotes::Remotes;
pub use self::removals::{Life, Move, Removals};
use crate::observed::Partial;
use crate::source::{Job, Source};
use crate::workspace::Project;

#[derive(Default)]
pub struct History {
    pub removals: Source<(), Partial<Removals>>,
    /// The files that a commit moved.
    pub moves: Source<Commit, Partial<Vec<Move>>>,
    /// By a document's path from the root.
    pub additions: Source<String, Partial<Additions>>,
    pub old_texts: Source<FileAt, Partial<Option<String>>>,
    pub remotes: Source<(), Partial<Remotes>>,
    /// A file that once declared the name.
    pub former_homes: Source<LostName, Partial<Option<String>>>,
    /// The commit that took the name out of the file.
    pub name_removals: Source<NameInFile, Partial<Option<Commit>>>,
    facts: CloneFacts,
}

impl History {
    pub(crate) fn jobs<'a>(&'a mut self, project: &'a Project) -> impl Iterator<Item = Job<'a>> {
        let facts = &self.facts;
        let git = move || GitQuery::new(project.repository(), facts);
        let jobs = [
            self.removals
                .waiting("git removals", move |()| removals::removals(git())),
            self.moves
                .busy("git moves", move |commit| removals::moves(git(), commit)),
            self.additions.batch("git additions", move |documents| {
                citations::additions(git(), documents)
            }),
            self.old_texts.batch("git old texts", move |files| {
                old_texts::old_texts(git(), files)
            }),
            self.remotes
                .waiting("git remotes", move |()| remotes::remotes(git())),
            self.former_homes.batch("git former homes", move |names| {
                names::former_homes(git(), names)
            }),
            self.name_removals.busy("git name removal", move |name| {
                names::removal_of(git(), name)
            }),
        ];
        jobs.into_iter().flatten()
    }
}
