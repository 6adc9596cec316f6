//! References that a document cites. One that does not resolve is stale only with evidence that it is this
//! project's own: most are examples, other projects' names, or things made at run time.

mod command;
mod drawing;
mod name;
mod past;
mod path;
mod unclaimed;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::command::Invocation;
use super::{MemoryKind, Presence};
use crate::claim::Check;
use crate::code::Severity;
use crate::finding::Judgement;
use crate::observe::history::Commit;
use crate::observe::search::Reach;
use crate::observe::{Observations, Pending, all};
use crate::paths;
use crate::source::Span;

/// What the words around a reference say of it, from claiming it to denying it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    #[default]
    Plain,
    /// It is a claim only if history shows that it was real.
    Example,
    ToBeMade,
    Optional,
    Denied,
}

/// How a path is written, which says how surely it is meant as one of this project.
#[derive(Clone, PartialEq)]
pub enum Form {
    Span,
    /// After "see".
    Pointer,
    /// A link or an `@` import.
    Link,
    /// The script that a command runs.
    Program,
    Argument,
    /// An entry of a drawn tree, with all the tree's entries.
    Drawn(Arc<[String]>),
}

#[derive(Clone)]
pub enum Mentioned {
    /// `folder` is where a `cd` before it leads.
    Path {
        path: String,
        form: Form,
        folder: PathBuf,
    },
    Symbol(String),
    Flag(String),
    Command(Invocation),
}

impl Mentioned {
    pub fn path(path: &str, form: Form) -> Self {
        Self::Path {
            path: path.to_owned(),
            form,
            folder: PathBuf::new(),
        }
    }

    pub fn kind(&self) -> MemoryKind {
        match self {
            Self::Path { .. } => MemoryKind::Path,
            Self::Symbol(_) => MemoryKind::Symbol,
            Self::Flag(_) => MemoryKind::Flag,
            Self::Command(_) => MemoryKind::Command,
        }
    }

    /// What tells it from others, where that is not its text: two folders of a drawing may each have an `index.ts`.
    pub fn key(&self) -> Option<&str> {
        if let Self::Path {
            path,
            form: Form::Drawn(_),
            ..
        } = self
        {
            Some(path)
        } else {
            None
        }
    }
}

pub struct Citation {
    pub what: Mentioned,
    pub stance: Stance,
    pub span: Span,
    pub line: usize,
}

/// Every place where one document cites one thing.
pub struct Cited {
    pub document: Arc<Path>,
    pub citations: Vec<Citation>,
}

pub struct CitedClaim {
    pub text: String,
    pub cited: Arc<Cited>,
    pub reach: Arc<Reach>,
    pub defined: bool,
}

/// What a citation came to, or why it is no claim.
type Reading = Result<Presence, String>;

fn no_claim(why: impl Into<String>) -> Result<Reading, Pending> {
    Ok(Err(why.into()))
}

/// The documents that cite anything, from the root.
#[derive(Default)]
struct Documents(Arc<BTreeSet<String>>);

impl CitedClaim {
    /// The folders that its paths may be relative to, from the root: the document's and those above it.
    fn bases(&self, seen: &Observations) -> Vec<String> {
        let root = &seen.project.root;
        let folder = self
            .cited
            .document
            .parent()
            .filter(|folder| folder.starts_with(root))
            .unwrap_or(&self.reach.folder);
        folder
            .ancestors()
            .map_while(|folder| folder.strip_prefix(root).ok())
            .map(paths::with_slashes)
            .collect()
    }

    /// The commit that first wrote this text into an instruction file.
    fn first_cited<'a>(text: &str, seen: &'a Observations) -> Result<Option<&'a Commit>, Pending> {
        let documents = seen
            .announced::<Documents>()
            .map(|documents| documents.0.clone())
            .unwrap_or_default();
        Ok(seen.history.writing.get(&documents)?.first(text))
    }

    fn read(&self, citation: &Citation, seen: &Observations) -> Result<Reading, Pending> {
        let excuse = match citation.stance {
            Stance::Denied => Some("the text says that it is gone, or not to be used"),
            Stance::Optional => Some("the text says that it may not be there"),
            Stance::ToBeMade => Some("the text says that it is still to be made"),
            Stance::Plain | Stance::Example => None,
        };
        let is_example = citation.stance == Stance::Example;
        match &citation.what {
            Mentioned::Path { path, form, folder } => {
                // A file that is generated into the tree, and was once there, is gone like any other.
                let was_made = citation.stance == Stance::ToBeMade
                    && path.trim_start_matches("./").contains('/');
                let is_example = is_example || was_made;
                path::Cite {
                    claim: self,
                    path,
                    form,
                    folder,
                    is_example,
                    seen,
                    tree: seen.tree.get(&())?,
                }
                .read(excuse.filter(|_| !was_made))
            }
            // `new`, `called` and `add` stand before a name in any sentence about code.
            Mentioned::Symbol(name) | Mentioned::Flag(name) => {
                let excuse = excuse.filter(|_| citation.stance != Stance::ToBeMade);
                self.read_name(citation.what.kind(), name, excuse, is_example, seen)
            }
            Mentioned::Command(invocation) => self.read_command(
                invocation,
                excuse.or(is_example.then_some("it is an example")),
                seen,
            ),
        }
    }
}

impl Check for CitedClaim {
    fn announce(&self, seen: &mut Observations, _: bool) {
        let Ok(document) = self.cited.document.strip_prefix(&seen.project.root) else {
            return;
        };
        let documents = Arc::make_mut(&mut seen.announce::<Documents>().0);
        // Its text may have been written under one of these names first.
        if documents.insert(paths::with_slashes(document)) {
            documents.extend(
                ["AGENTS.md", "CLAUDE.md"]
                    .map(|name| paths::with_slashes(&document.with_file_name(name))),
            );
        }
    }

    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        let citations = &self.cited.citations;
        let readings = all(citations.iter().map(|citation| self.read(citation, seen)))?;
        let mut claimed: Vec<_> = citations
            .iter()
            .zip(&readings)
            .filter_map(|(citation, it)| Some((citation, it.as_ref().ok()?)))
            .collect();
        let Some((_, worst)) = claimed
            .iter()
            .min_by_key(|(_, presence)| matches!(presence, Presence::There(_)))
        else {
            return Ok(Judgement::no_claim(
                readings
                    .into_iter()
                    .find_map(Result::err)
                    .unwrap_or_default(),
            ));
        };
        let judgement = worst.evidence();
        claimed.retain(|(_, presence)| !matches!(presence, Presence::There(_)));
        claimed.dedup_by_key(|(citation, _)| citation.line);
        let findings = claimed.into_iter().filter_map(|(citation, presence)| {
            let finding = presence.finding(&self.text, true)?.at(citation.span);
            Some(if finding.is_drift() {
                finding.severity(Severity::Warning)
            } else {
                finding
            })
        });
        Ok(judgement.with(findings))
    }
}
