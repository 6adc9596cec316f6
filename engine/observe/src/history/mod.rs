//! What git's history shows of things that are gone. Where the history is missing or incomplete,
//! each answer says so.

mod citations;
mod extent;
mod names;
mod old_code;
mod query;
mod removals;

use std::collections::BTreeSet;
use std::sync::Arc;

use truth_model::words;

pub use self::citations::Additions;
pub use self::names::{LostName, NameInFile};
pub use self::query::Commit;
use self::query::{CloneFacts, GitQuery};
pub use self::removals::{Move, Removals};
use crate::observed::Partial;
use crate::source::{Job, Question, Source};
use crate::workspace::Project;

/// Paths from the root.
pub type Documents = Arc<BTreeSet<String>>;

#[derive(Default)]
pub struct History {
    pub removals: Source<(), Partial<Removals>>,
    /// The files that a commit moved.
    pub moves: Source<Commit, Partial<Vec<Move>>>,
    pub additions: Source<Documents, Partial<Additions>>,
    /// A file that once declared the name.
    pub former_homes: Source<LostName, Partial<Option<String>>>,
    /// The commit that took the name out of the file.
    pub name_removals: Source<NameInFile, Partial<Option<Commit>>>,
    facts: CloneFacts,
}

impl Question for Documents {
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        words::count(self.len(), "document")
    }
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
            self.additions.waiting("git additions", move |documents| {
                citations::additions(git(), documents)
            }),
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
