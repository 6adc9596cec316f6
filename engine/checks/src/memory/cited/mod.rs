//! References that a document cites.
//!
//! One that does not resolve is stale only with evidence that it is this project's own. Most are
//! examples, other projects' names, or things that are made at run time.

mod command;
mod drawing;
mod history;
mod ignored;
mod name;
mod path;
mod reading;
mod shape;
mod successor;
mod tail;
#[cfg(test)]
mod tests;
mod unclaimed;

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use truth_model::code::Severity;
use truth_model::finding::Finding;
use truth_model::judgement::Judgement;
use truth_model::source_map::SourceFile;
use truth_model::span::Span;
use truth_observe::history::{Commit, Documents};
use truth_observe::search::SearchScope;
use truth_observe::workspace::Project;
use truth_observe::{ObserveError, Pending, ask_all};
use truth_syntax::markdown::{Mention, Mentioned, Stance};
use truth_syntax::paths;

use self::path::CitedPath;
use self::reading::{Reading, Reason};
use super::{MemoryKind, Presence};
use crate::claim::{Announcements, Check, Context};

/// One place where a document cites something.
pub struct Citation {
    pub what: Mentioned,
    pub span: Span,
    stance: Stance,
    line: usize,
    /// The document's text in `span`, with any backticks or link marks.
    written: Box<str>,
}

/// Every place where one document cites one thing. It is the hint of an imported memory claim.
pub struct Citations {
    /// What is cited, as the document first has it.
    pub text: String,
    document: Arc<Path>,
    /// Never empty.
    places: Vec<Citation>,
}

impl Citations {
    /// Groups a document's mentions by what they cite, which gives each claim its key.
    pub fn by_key(
        document: &Path,
        source: &SourceFile,
        mentions: Vec<Mention>,
    ) -> IndexMap<String, Self> {
        let document: Arc<Path> = document.into();
        let mut by_key = IndexMap::new();
        for Mention {
            text,
            what,
            stance,
            span,
            line,
            ..
        } in mentions
        {
            let key = what.key().unwrap_or(&text).to_owned();
            let citations = by_key.entry(key).or_insert_with(|| Self {
                text,
                document: document.clone(),
                places: Vec::new(),
            });
            let written = source.text[source.range(span)].into();
            citations.places.push(Citation {
                what,
                span,
                stance,
                line,
                written,
            });
        }
        by_key
    }

    pub fn first(&self) -> &Citation {
        &self.places[0]
    }
}

pub struct CitedClaim {
    pub text: String,
    pub citations: Arc<Citations>,
    pub scope: Arc<SearchScope>,
    pub defined: bool,
}

/// The documents that cite anything.
#[derive(Default)]
struct CitingDocuments(Documents);

impl Check for CitedClaim {
    fn announce(&self, announcements: &mut Announcements, project: &Project, _: bool) {
        let Ok(document) = self.citations.document.strip_prefix(&project.root) else {
            return;
        };
        let documents = Arc::make_mut(&mut announcements.get_or_default::<CitingDocuments>().0);
        if documents.insert(paths::with_slashes(document)) {
            // Its text may have been written under one of these names first.
            for name in ["AGENTS.md", "CLAUDE.md"] {
                documents.insert(paths::with_slashes(&document.with_file_name(name)));
            }
        }
    }

    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let places = &self.citations.places;
        let readings = ask_all(places.iter().map(|citation| self.read(citation, context)))?;
        let mut first_reason = None;
        let mut first_found = None;
        let mut not_found = Vec::new();
        for (citation, reading) in places.iter().zip(readings) {
            match reading {
                Reading::LeftOut(reason) => first_reason = first_reason.or(Some(reason)),
                Reading::Claimed(presence) if presence.is_there() => {
                    first_found = first_found.or(Some(presence))
                }
                Reading::Claimed(presence) => not_found.push((citation, presence)),
            }
        }
        let worst = not_found
            .first()
            .map(|(_, presence)| presence)
            .or(first_found.as_ref());
        let Some(judgement) = worst.map(Presence::evidence) else {
            let why = first_reason.map(|reason| reason.to_string());
            return Ok(Judgement::no_claim(why.unwrap_or_default()));
        };
        not_found.dedup_by_key(|(citation, _)| citation.line);
        Ok(judgement.with(
            not_found
                .iter()
                .filter_map(|(citation, presence)| self.finding(citation, presence)),
        ))
    }
}

impl CitedClaim {
    fn read(&self, citation: &Citation, context: &Context) -> Result<Reading, Pending> {
        let stance = citation.stance;
        match &citation.what {
            Mentioned::Path { path, form, folder } => {
                // A file that is generated into the tree, and was once there, is gone like any other.
                let is_generated =
                    stance == Stance::ToBeMade && path.trim_start_matches("./").contains('/');
                let cited = CitedPath {
                    claim: self,
                    path,
                    form,
                    folder,
                    is_example: stance == Stance::Example || is_generated,
                    context,
                    tree: context.files.tree.get(&())?,
                };
                cited.read(Reason::of_stance(stance).filter(|_| !is_generated))
            }
            Mentioned::Symbol(name) | Mentioned::Flag(name) => {
                // `new`, `called` and `add` stand before a name in any sentence about code.
                let stance = if stance == Stance::ToBeMade {
                    Stance::Plain
                } else {
                    stance
                };
                self.read_name(MemoryKind::of(&citation.what), name, stance, context)
            }
            Mentioned::Command(invocation) => {
                let is_example = (stance == Stance::Example).then_some(Reason::Example);
                self.read_command(
                    invocation,
                    Reason::of_stance(stance).or(is_example),
                    context,
                )
            }
        }
    }

    fn finding(&self, citation: &Citation, presence: &Presence) -> Option<Finding> {
        let finding = presence.finding(&self.text, true)?.at(citation.span);
        let finding = finding.replace_with(successor::rewritten(citation, presence));
        Some(if finding.is_drift() {
            finding.severity(Severity::Warning)
        } else {
            finding
        })
    }

    /// The folders that its paths may be relative to, from the root: the document's own, then
    /// those above it.
    fn bases(&self, project: &Project) -> Vec<String> {
        let own_folder = self
            .citations
            .document
            .parent()
            .filter(|folder| folder.starts_with(&project.root));
        let folders = own_folder.unwrap_or(&self.scope.folder).ancestors();
        folders
            .map_while(|folder| folder.strip_prefix(&project.root).ok())
            .map(paths::with_slashes)
            .collect()
    }
}

/// The commit that first wrote this text into one of the documents, and why an earlier one may have.
fn first_cited<'a>(
    text: &str,
    context: &Context<'a>,
) -> Result<(Option<&'a Commit>, Option<&'a ObserveError>), Pending> {
    let announced = context.announcements.get::<CitingDocuments>();
    let documents = announced
        .map(|documents| documents.0.clone())
        .unwrap_or_default();
    let (additions, gap) = context.history.additions.get(&documents)?.with_gap();
    Ok((additions.first_with(text), gap))
}
