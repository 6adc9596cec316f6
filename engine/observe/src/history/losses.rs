//! When a file lost a declaration, a task or a heading, and what took its place.

use truth_model::words;
use truth_syntax::diff::Diff;
use truth_syntax::encoding::decode;
use truth_syntax::tasks::Tool;

use super::changes::Version;
use super::listings::{Listed, Listing, Listings};
use super::moves::moves_in;
use super::query::{Commit, GitQuery};
use super::removals::birth;
use crate::limits::DOCUMENT_LIMIT;
use crate::observed::Partial;
use crate::search::{Declarations, Term};
use crate::source::Question;
use crate::workspace::Project;

/// How many renames and moves of one thing are followed.
const MAX_STEPS: usize = 8;
/// A heading or a task may never have been in the file, so its history is read only this far.
const MAX_VERSIONS_ON_A_GUESS: usize = 100;

/// Something that a file has.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    Declared(Term),
    Task(Tool, String),
    Anchor(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemInFile {
    pub item: Item,
    /// From the root.
    pub file: String,
}

impl Question for ItemInFile {
    fn describe(&self) -> String {
        format!("{} in {}", self.item.name(), self.file)
    }
}

#[derive(Clone, Debug)]
pub struct Loss {
    pub commit: Commit,
    /// The name that it has today.
    pub successor: Option<String>,
}

impl Item {
    pub fn name(&self) -> &str {
        match self {
            Self::Declared(term) => term.word(),
            Self::Task(_, name) | Self::Anchor(name) => name,
        }
    }

    fn renamed(&self, name: &str) -> Self {
        let name = name.to_owned();
        match self {
            Self::Declared(Term::Flag(_)) => Self::Declared(Term::Flag(name)),
            Self::Declared(Term::Symbol { .. }) => Self::Declared(Term::definition_of(name)),
            Self::Task(tool, _) => Self::Task(*tool, name),
            Self::Anchor(_) => Self::Anchor(name),
        }
    }

    fn is_in(&self, file: &str, text: &str) -> bool {
        match self {
            Self::Declared(term) => {
                let searches = Declarations::searches_for([term]);
                Declarations::new(&searches)
                    .is_ok_and(|wanted| !wanted.in_file(file, text.as_bytes()).is_empty())
            }
            Self::Task(tool, name) => Listing::of(Some(*tool), file, text).has(name),
            Self::Anchor(anchor) => Listing::of(None, file, text).has(anchor),
        }
    }

    /// What replaced it between these two texts of the file.
    fn successor(&self, file: &str, before: &str, after: &str) -> Option<Self> {
        let diff = Diff::between(before, after);
        let is_new = |item: Self| item.is_in(file, after) && !item.is_in(file, before);
        match self {
            Self::Anchor(anchor) => diff.anchor_after(anchor).map(Self::Anchor),
            // A parser may make `--dry-run` of `dry-run` or of `dry_run`.
            Self::Declared(Term::Flag(flag)) => {
                let bare = flag.trim_start_matches('-');
                let dashes = &flag[..flag.len() - bare.len()];
                let as_flag = |name: &str| {
                    self.renamed(&format!("{dashes}{}", words::in_name(name).join("-")))
                };
                let spellings = [bare.to_owned(), bare.replace('-', "_")];
                let renamed =
                    |spelling: &String| diff.name_after(spelling, |name| is_new(as_flag(name)));
                spellings.iter().find_map(renamed).map(as_flag)
            }
            _ => {
                let name = diff.name_after(self.name(), |name| is_new(self.renamed(name)))?;
                Some(self.renamed(name))
            }
        }
    }
}

/// `None` if the file still has it, or is not known to have had it.
pub fn loss(
    git: GitQuery,
    project: &Project,
    listings: &Listings,
    lost: &ItemInFile,
) -> Partial<Option<Loss>> {
    let trail = Trail {
        git: &git,
        project,
        listings,
    };
    if trail.is_there_today(lost) {
        return git.answer(None);
    }
    let names = std::iter::successors(Some(lost.clone()), |later| trail.under_former_name(later));
    let loss = names.take(MAX_STEPS).find_map(|lost| {
        let step = trail.last_step(&lost)?;
        Some(Loss {
            commit: step.commit.clone(),
            successor: trail.successor(&lost, step),
        })
    });
    git.answer(loss)
}

/// The commit at which a file stopped having something, and the file's version before it.
struct Step {
    commit: Commit,
    before: Version,
}

struct Trail<'a> {
    git: &'a GitQuery<'a>,
    project: &'a Project,
    listings: &'a Listings,
}

impl Trail<'_> {
    fn text_of(&self, version: &Version) -> Option<String> {
        self.git
            .blob(version.blob.filter(|_| version.is_regular)?)
            .map(decode)
    }

    fn text_at(&self, file: &str, commit: &Commit) -> Option<String> {
        if commit.id.is_none() {
            return self
                .project
                .workspace
                .read_text(&self.project.root.join(file), DOCUMENT_LIMIT)
                .ok();
        }
        let versions = self.git.changes().versions(file);
        self.text_of(
            versions
                .iter()
                .rfind(|version| version.position <= commit.position)?,
        )
    }

    fn is_there_today(&self, wanted: &ItemInFile) -> bool {
        self.is_there(wanted, None)
    }

    /// Whether this version of the file has it. With no version, whether today's does.
    fn is_there(&self, ItemInFile { item, file }: &ItemInFile, version: Option<Version>) -> bool {
        let read = || match &version {
            Some(version) => self.text_of(version),
            None => self.text_at(file, &Commit::UNCOMMITTED),
        };
        let tool = match item {
            Item::Declared(_) => return read().is_some_and(|text| item.is_in(file, &text)),
            Item::Task(tool, _) => Some(*tool),
            Item::Anchor(_) => None,
        };
        let listed = Listed {
            tool,
            file: file.clone(),
            version,
        };
        let listing = self.listings.get(listed, read);
        listing.is_some_and(|listing| listing.has(item.name()))
    }

    fn under_former_name(&self, lost: &ItemInFile) -> Option<ItemInFile> {
        let moves = moves_in(self.git, self.project, &birth(self.git, &lost.file));
        Some(ItemInFile {
            item: lost.item.clone(),
            file: moves.into_iter().find(|moved| moved.to == lost.file)?.from,
        })
    }

    fn last_step(&self, lost: &ItemInFile) -> Option<Step> {
        let versions = self.git.changes().versions(&lost.file);
        let depth = match lost.item {
            Item::Declared(_) => versions.len(),
            Item::Task(..) | Item::Anchor(_) => MAX_VERSIONS_ON_A_GUESS,
        };
        let has_it = |index: &usize| self.is_there(lost, Some(versions[*index]));
        let index = self.git.cached(&(lost, versions), || {
            (0..versions.len()).rev().take(depth).find(has_it)
        })?;
        Some(Step {
            commit: match versions.get(index + 1) {
                Some(next) => self.git.commit_at(next.position),
                None => Commit::UNCOMMITTED,
            },
            before: versions[index],
        })
    }

    fn successor(&self, lost: &ItemInFile, first_step: Step) -> Option<String> {
        let mut current = lost.clone();
        let mut step = first_step;
        for _ in 0..MAX_STEPS {
            current = self.after(current, &step)?;
            if self.is_there_today(&current) {
                return (current.item != lost.item).then(|| current.item.name().to_owned());
            }
            step = self.last_step(&current)?;
        }
        None
    }

    /// Where it is after the step, and under which name.
    fn after(&self, ItemInFile { item, mut file }: ItemInFile, step: &Step) -> Option<ItemInFile> {
        let mut text = self.text_at(&file, &step.commit);
        if text.is_none() {
            let moves = moves_in(self.git, self.project, &step.commit);
            file = moves.into_iter().find(|moved| moved.from == file)?.to;
            text = self.text_at(&file, &step.commit);
        }
        let text = text?;
        if item.is_in(&file, &text) {
            return Some(ItemInFile { item, file });
        }
        let item = item.successor(&file, &self.text_of(&step.before)?, &text)?;
        Some(ItemInFile { item, file })
    }
}
