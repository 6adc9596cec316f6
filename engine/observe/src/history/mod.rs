//! What git's history shows of things that are gone. Where the history is missing or incomplete,
//! each answer says so.

mod changes;
mod citations;
mod extent;
mod listings;
mod losses;
mod moves;
mod names;
mod old_code;
mod old_texts;
mod query;
mod remotes;
mod removals;
mod scans;
mod walk;

pub use self::citations::{Additions, LineKey};
pub use self::losses::{Item, ItemInFile, Loss};
pub use self::moves::Move;
pub use self::names::LostName;
pub use self::old_texts::FileAt;
pub use self::query::Commit;
use self::query::{CloneFacts, GitQuery};
pub use self::remotes::Remotes;
pub use self::removals::{Life, Removals};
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
    pub losses: Source<ItemInFile, Partial<Option<Loss>>>,
    /// The commit that last added a file that is there, by its path from the root.
    pub births: Source<String, Partial<Commit>>,
    facts: CloneFacts,
}

impl History {
    pub(crate) fn jobs<'a>(&'a mut self, project: &'a Project) -> impl Iterator<Item = Job<'a>> {
        let facts = &self.facts;
        let git = move || GitQuery::new(project.repository(), facts);
        let listings = listings::Listings::default();
        let jobs = [
            self.removals
                .waiting("git removals", move |()| removals::removals(git())),
            self.moves.waiting("git moves", move |commit| {
                let git = git();
                git.answer(moves::moves_in(&git, project, commit))
            }),
            self.births.batch("git births", move |files| {
                let git = git();
                files
                    .iter()
                    .map(|file| git.answer(removals::birth(&git, file)))
                    .collect()
            }),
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
            self.losses.waiting("git losses", move |lost| {
                losses::loss(git(), project, &listings, lost)
            }),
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
    git.answer(moves::uncommitted_moves(&git, project))
}
