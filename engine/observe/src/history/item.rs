//! The things inside a file that can be deleted: declarations, tasks and headings.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use truth_model::words;
use truth_syntax::diff::{self, Diff, Successor};
use truth_syntax::markdown::{Anchors, SlugStyle};
use truth_syntax::paths;
use truth_syntax::source_code::subcommand;
use truth_syntax::tasks::Tool;

use crate::search::{Declarations, Term};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    /// The file or folder itself.
    Path,
    Declared(Term),
    Task(Tool, String),
    Anchor(SlugStyle, String),
}

/// A file or folder, and for an item inside it, that item's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    pub name: String,
    /// It took the old thing's place, and may be another thing.
    pub is_guess: bool,
}

/// All tasks or headings of one text. Many questions share one parse.
pub enum Listing {
    Tasks(HashSet<String>),
    Anchors(Anchors),
}

impl Listing {
    pub fn has(&self, name: &str) -> bool {
        match self {
            Self::Tasks(tasks) => tasks.contains(name),
            Self::Anchors(anchors) => anchors.has(name),
        }
    }
}

impl Item {
    pub fn name(&self) -> &str {
        match self {
            Self::Path => "",
            Self::Declared(term) => term.word(),
            Self::Task(_, name) | Self::Anchor(_, name) => name,
        }
    }

    pub(super) fn renamed(&self, name: &str) -> Self {
        let name = name.to_owned();
        match self {
            Self::Path => Self::Path,
            Self::Declared(Term::Flag(_)) => Self::Declared(Term::Flag(name)),
            Self::Declared(Term::Subcommand(_)) => Self::Declared(Term::Subcommand(name)),
            Self::Declared(_) => Self::Declared(Term::definition_of(name)),
            Self::Task(tool, _) => Self::Task(*tool, name),
            Self::Anchor(style, _) => Self::Anchor(*style, name),
        }
    }

    /// `None` for a declaration, which is searched for.
    pub(super) fn listing(&self, file: &str, text: &str) -> Option<Listing> {
        match self {
            Self::Path | Self::Declared(_) => None,
            Self::Task(tool, _) => {
                let tasks = tool.tasks_in(paths::file_name(file), text);
                Some(Listing::Tasks(tasks.into_iter().collect()))
            }
            Self::Anchor(style, _) => Some(Listing::Anchors(Anchors::of(text, *style))),
        }
    }

    pub(super) fn is_declared_in(&self, file: &str, text: &str) -> bool {
        let Self::Declared(term) = self else {
            return false;
        };
        // To build a searcher takes longer than this.
        if matches!(term, Term::Symbol { name, .. } if !text.contains(name)) {
            return false;
        }
        let searches = Declarations::searches_for([term]);
        !Declarations::new(&searches)
            .in_file(file, text.as_bytes())
            .is_empty()
    }

    /// What it is made of, which tells it from another thing that takes its name later.
    pub(super) fn parts(&self, text: &str) -> HashSet<String> {
        match self {
            // In a folder's listing, each name stands between a space and a zero.
            Self::Path if text.contains('\0') => {
                let names = text.split('\0').filter_map(|entry| entry.rsplit_once(' '));
                names.map(|(_, name)| name.to_owned()).collect()
            }
            Self::Path => {
                let lines = text
                    .lines()
                    .filter(|line| line.contains(char::is_alphanumeric));
                lines.map(|line| line.trim().to_owned()).collect()
            }
            Self::Anchor(style, anchor) => diff::words_below(text, anchor, *style),
            Self::Declared(_) | Self::Task(..) => diff::body_words(text, self.name()),
        }
    }

    /// The name that replaced it in this change. `is_new` says whether only the later text has one.
    pub(super) fn successor(
        &self,
        diff: &Diff,
        is_new: impl Fn(Self) -> bool,
    ) -> Option<Successor> {
        match self {
            Self::Path => None,
            Self::Anchor(style, anchor) => diff.anchor_after(anchor, *style),
            // A parser may make `--dry-run` of `dry-run` or of `dry_run`.
            Self::Declared(Term::Flag(flag)) => {
                let bare = flag.trim_start_matches('-');
                let dashes = &flag[..flag.len() - bare.len()];
                let as_flag = |name: &str| format!("{dashes}{}", words::in_name(name).join("-"));
                let spellings = [bare.to_owned(), bare.replace('-', "_")];
                let is_new_flag = |name: &str| is_new(self.renamed(&as_flag(name)));
                let renamed = |spelling: &String| diff.name_after(spelling, is_new_flag);
                let found = spellings.iter().find_map(renamed)?;
                Some(Successor {
                    name: as_flag(&found.name),
                    ..found
                })
            }
            Self::Declared(Term::Subcommand(name)) => {
                let as_typed = |name: &str| {
                    if name.contains(char::is_uppercase) || name.contains('_') {
                        words::in_name(name).join("-")
                    } else {
                        name.to_owned()
                    }
                };
                let renamed = |spelling: &String| {
                    diff.name_after(spelling, |new| is_new(self.renamed(&as_typed(new))))
                };
                let found = subcommand::spellings(name).iter().find_map(renamed)?;
                Some(Successor {
                    name: as_typed(&found.name),
                    ..found
                })
            }
            _ => diff.name_after(self.name(), |name| is_new(self.renamed(name))),
        }
    }
}
