//! References that a document cites.
//!
//! One that does not resolve is stale only with evidence that it is this project's own. Most are
//! examples, other projects' names, or things that are made at run time.

mod borrowed;
mod citation;
mod command;
mod drawing;
mod glob;
mod history;
mod ignored;
mod link;
mod name;
mod own_repository;
mod part;
mod path;
mod places;
mod reading;
mod shape;
mod site;
mod successor;
mod tail;
#[cfg(test)]
mod tests;
mod unclaimed;
mod written;

use std::sync::Arc;

use truth_model::code::Severity;
use truth_model::finding::Finding;
use truth_model::judgement::Judgement;
use truth_observe::search::SearchScope;
use truth_observe::workspace::Project;
use truth_observe::{Pending, ask_all};
use truth_syntax::markdown::Mentioned;
use truth_syntax::paths;

pub use self::citation::{Citation, Citations, Genre};
use self::own_repository::is_in_other_clone;
use self::path::CitedPath;
use self::reading::{Reading, Reason};
use super::{Presence, edit};
use crate::claim::{Check, Context};

pub struct CitedClaim {
    pub text: String,
    pub citations: Arc<Citations>,
    pub scope: Arc<SearchScope>,
    pub defined: bool,
}

impl Check for CitedClaim {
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
        Ok(match self.read_by_kind(citation, context)? {
            Reading::Claimed(Presence::Gone(_)) if is_in_other_clone(citation, context)? => {
                Reading::LeftOut(Reason::InOtherClone)
            }
            reading => reading,
        })
    }

    fn read_by_kind(&self, citation: &Citation, context: &Context) -> Result<Reading, Pending> {
        match &citation.what {
            Mentioned::Path {
                path,
                form,
                folder,
                part,
            } => {
                let cited = CitedPath {
                    claim: self,
                    citation,
                    path,
                    form,
                    folder,
                    context,
                    tree: context.files.tree.get(&())?,
                };
                cited.read(part.as_deref())
            }
            Mentioned::Glob { pattern, all } => self.read_glob(pattern, all, citation, context),
            Mentioned::Symbol(name) | Mentioned::Flag { name, .. } => {
                self.read_name(name, citation, context)
            }
            Mentioned::Command(invocation) => self.read_command(invocation, citation, context),
        }
    }

    fn finding(&self, citation: &Citation, presence: &Presence) -> Option<Finding> {
        let mut finding = presence.finding(&self.text, true)?.at(citation.span);
        if let Presence::Gone(gone) = presence
            && let Some(new_text) = edit::apply(&gone.edits, &citation.written)
        {
            finding = finding.replace_within(citation.span, &citation.written, new_text);
        }
        Some(if finding.is_drift() {
            finding.severity(Severity::Warning)
        } else {
            finding
        })
    }

    /// The document's path from the root, if it is in the project.
    fn document(&self, project: &Project) -> Option<String> {
        let from_root = self.citations.document.strip_prefix(&project.root).ok()?;
        Some(paths::with_slashes(from_root))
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
