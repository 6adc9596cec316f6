//! What a kind of reference must provide. History, `--since` and `fix` then work for it.

use truth_observe::history::{Deleted, Deletion, Item};
use truth_observe::{ObserveError, Pending};
use truth_syntax::markdown::Mention;
use truth_syntax::origin::Origin;
use truth_syntax::text::before_first;
use truth_syntax::{agents, paths};

use super::citation::{Document, DocumentKind};
use super::decide::Clues;
use super::look::Look;
use super::presence::Gone;
use super::reason::Reason;
use super::view::View;

pub trait Target {
    /// What it resolves to, today or at an earlier commit.
    fn resolve(&self, view: &View) -> Look<Resolution>;

    /// False if it surely resolved at that commit as it does today. That saves resolving it there.
    fn may_differ(&self, _then: &View) -> bool {
        true
    }

    /// For one that is missing today, or whose meaning is gone.
    fn clues(&self, _held: Option<&Held>) -> Look<Clues> {
        Ok(Clues::default())
    }

    /// What the finding says, and how to correct the reference.
    fn describe(&self, held: Option<&Held>) -> Look<Gone>;

    /// Whether what it meant at that commit is what it resolves to today.
    fn means_the_same(&self, held: &Held, now: &Found) -> Look<bool> {
        Ok(held.found.files.iter().any(|file| now.files.contains(file)))
    }
}

pub enum Resolution {
    Found(Found),
    Missing,
    NoClaim(Reason),
}

#[derive(Clone)]
pub struct Found {
    /// The files and folders that fit it equally well, from the root. There is at least one.
    pub files: Vec<String>,
    pub fit: Fit,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    /// It can have meant nothing else.
    Exact,
    /// History may show that it meant something else.
    Likely,
    /// Without history, it cannot be told whether it did.
    Doubtful,
}

impl Resolution {
    pub fn at(file: impl Into<String>, fit: Fit) -> Self {
        Self::Found(Found {
            files: vec![file.into()],
            fit,
        })
    }

    pub fn among<'f>(files: impl IntoIterator<Item = &'f str>, fit: Fit) -> Self {
        let files: Vec<String> = files.into_iter().map(str::to_owned).collect();
        match files.is_empty() {
            true => Self::Missing,
            false => Self::Found(Found { files, fit }),
        }
    }
}

/// A commit at which the reference resolved.
pub struct Held<'a> {
    pub view: View<'a>,
    pub found: Found,
}

impl<'a> Held<'a> {
    pub fn file(&self) -> &str {
        &self.found.files[0]
    }

    /// When the thing went, for a hint or an edit. `None` if it is still there.
    pub fn deletion(&self, item: Item) -> Result<Option<&'a Deletion>, Pending> {
        Ok(self.trace(item)?.0)
    }

    /// As `deletion`, and why history may not have shown all of it.
    pub fn trace(
        &self,
        item: Item,
    ) -> Result<(Option<&'a Deletion>, Option<&'a ObserveError>), Pending> {
        let Some(snapshot) = self.view.snapshot() else {
            return Ok((None, None));
        };
        let deleted = Deleted {
            item,
            path: self.file().to_owned(),
            held_at: snapshot.commit,
        };
        let (deletion, gap) = self
            .view
            .context
            .history
            .deletions
            .get(&deleted)?
            .with_gap();
        Ok((deletion.as_ref(), gap))
    }
}

/// When the thing went, if it ever held.
pub fn deletion_of<'a>(
    held: Option<&Held<'a>>,
    item: Item,
) -> Result<Option<&'a Deletion>, Pending> {
    held.map_or(Ok(None), |held| held.deletion(item))
}

/// A mention in its document. Each kind of reference is made from one.
#[derive(Clone, Copy)]
pub struct Citing<'a> {
    pub mention: &'a Mention,
    pub line: &'a str,
    /// A program writes this part of the document.
    pub is_generated: bool,
    pub document: &'a Document,
    pub today: &'a View<'a>,
}

impl Citing<'_> {
    pub fn kind(&self) -> DocumentKind {
        self.document.kind
    }

    /// For a reference that will most likely need history. So git starts beside the search.
    pub fn ask_history_ahead(&self) {
        let _pending = self
            .today
            .context
            .history
            .documents
            .get(&self.document.citing);
    }

    /// Whether its reader is in a project of their own: in a guide, outside the sections for developers,
    /// or after a step such as `npm create`.
    pub fn is_for_users(&self) -> bool {
        (self.kind() == DocumentKind::Guide && !self.mention.is_for_developers)
            || (self.is_for_people() && self.mention.is_in_new_project)
    }

    /// As against a file that an agent loads, or a program reads.
    pub fn is_for_people(&self) -> bool {
        matches!(self.kind(), DocumentKind::Notes | DocumentKind::Guide)
    }

    pub fn is_in_readme(&self) -> bool {
        paths::is_readme(self.today.document)
    }

    /// Whether its reader may be at work in another project.
    pub fn is_for_any_project(&self) -> bool {
        self.is_for_users() || self.kind() == DocumentKind::Skill
    }

    /// Whether it is written for this project alone, so that it names nobody else's things.
    pub fn is_about_project(&self) -> bool {
        matches!(
            self.kind(),
            DocumentKind::Instructions | DocumentKind::Notes
        )
    }

    /// Whether the document sends its reader to one of these folders, as in "in `web/`, run" or `cd shop/web`.
    pub fn names_any_folder<'f>(&self, folders: impl Iterator<Item = &'f str>) -> Look<bool> {
        let text = self.today.context.files.texts.get(&self.document.path)?;
        let text = text.seen()?.as_deref().unwrap_or_default();
        let after_cd = text
            .split("cd ")
            .skip(1)
            .filter_map(|rest| rest.split([' ', '`', '\n', '\r']).next());
        let destinations = Vec::from_iter(after_cd.map(|folder| folder.trim_end_matches('/')));
        let below = |folder: &'f str| {
            self.today
                .bases()
                .find_map(|base| folder.strip_prefix(&paths::inside(base, "")))
        };
        let is_named = |folder: &str| {
            [format!("{folder}/`"), format!("{folder}`")]
                .iter()
                .any(|spelling| text.contains(spelling))
                || destinations.iter().any(|destination| {
                    paths::has_tail(destination, folder) || paths::is_within(destination, folder)
                })
        };
        Ok(folders
            .filter_map(below)
            .filter(|folder| !folder.is_empty())
            .any(is_named))
    }

    /// Whether it may have been copied here, with references that never held. Tools install their
    /// own guides in dot folders.
    pub fn may_be_copy(&self) -> bool {
        let document = self.today.document;
        let top = before_first(document, "/");
        let is_of_tool = top.starts_with('.') && !agents::may_load_from(top);
        self.kind() == DocumentKind::Template || self.kind() == DocumentKind::Guide && is_of_tool
    }

    /// Whether a thing in this file, which the reference does not name, is likely what it means.
    /// That a fixture or another sample had the same name is a coincidence.
    pub fn may_mean(&self, file: &str, view: &View) -> bool {
        let is_other_skill = |folder: &str| {
            !paths::is_within(view.document, folder) && view.has(&paths::inside(folder, "SKILL.md"))
        };
        if self.kind() != DocumentKind::Instructions
            && file.contains("skills/")
            && paths::folders_above(file).any(is_other_skill)
        {
            return false;
        }
        match Origin::seen_from(paths::parent(view.document), file) {
            // What is in a dot folder serves those who work on the project.
            Origin::Own => !(self.is_for_users() && file.starts_with('.')),
            Origin::Test => !self.is_for_users(),
            Origin::Sample => self.kind() == DocumentKind::Instructions,
            Origin::Fixture | Origin::Generated | Origin::Vendored => false,
        }
    }
}
