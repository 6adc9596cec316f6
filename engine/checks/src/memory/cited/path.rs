//! A cited path: where it resolves, or else whether it was ever this project's.

use std::path::Path;

use indexmap::IndexSet;
use truth_observe::workspace::Tree;
use truth_observe::{ObserveError, Observed, Partial, Pending, ask_all};
use truth_syntax::markdown::PathForm;
use truth_syntax::{glob, paths};

use super::history::{PathHistory, Removal};
use super::ignored::is_ignored;
use super::tail::{join, with_tail};
use super::{CitedClaim, Reading, Reason, drawing, unclaimed};
use crate::claim::Context;
use crate::memory::Presence;
use crate::memory::nearest::nearest_path;
use crate::memory::presence::Gone;

/// In its methods, a place is a path from the root that the citation may mean.
pub struct CitedPath<'a> {
    pub claim: &'a CitedClaim,
    pub path: &'a str,
    pub form: &'a PathForm,
    /// Where a `cd` before the path leads.
    pub folder: &'a Path,
    pub is_example: bool,
    pub context: &'a Context<'a>,
    pub tree: &'a Tree,
}

impl CitedPath<'_> {
    /// `excuse` is why the path is no claim if it does not resolve.
    pub fn read(&self, excuse: Option<Reason>) -> Result<Reading, Pending> {
        let bases = self.claim.bases(self.context.project);
        let places = self.places(&bases);
        if self.path.contains('*') {
            let first_match = places.iter().find_map(|pattern| self.first_match(pattern));
            return Ok(self.found_or(first_match, Reason::Pattern));
        }
        let existing = self.first_that_exists(&places)?;
        let (existing, gap) = existing.with_gap();
        if let Some(place) = existing {
            return Ok(self.found_at(place));
        }

        let own_folder = bases.first().map_or("", String::as_str);
        let namesake = with_tail(self.tail(), self.tree)
            .into_iter()
            .max_by_key(|found| found.starts_with(own_folder));
        let reason = excuse
            .or(places.is_empty().then_some(Reason::OutsideProject))
            .or(unclaimed::never_a_claim(self.path.trim_start_matches("@/")));
        if let Some(reason) = reason {
            return Ok(self.found_or(namesake, reason));
        }

        if let Some(gap) = gap {
            return Ok(Reading::unseen(gap));
        }

        let history = self.history(&places, own_folder)?;
        // A link is followed as it is written, so no namesake can stand in for it.
        if let Some(namesake) = namesake
            && *self.form != PathForm::Link
        {
            match self.takes_namesake(&places, &history)? {
                Observed::Seen(true) => return Ok(self.found_at(namesake)),
                Observed::Seen(false) => {}
                Observed::Unseen(gap) => return Ok(Reading::unseen(&gap)),
            }
        }
        self.read_missing(&places, &history)
    }

    /// The path without what says where it starts.
    pub fn tail(&self) -> &str {
        self.path
            .trim_start_matches("@/")
            .trim_start_matches("./")
            .trim_start_matches("../")
            .trim_matches('/')
    }

    fn found_at(&self, place: &str) -> Reading {
        Reading::Claimed(Presence::in_file(
            self.context.project.name_from_root(place),
        ))
    }

    fn found_or(&self, place: Option<&String>, reason: Reason) -> Reading {
        place.map_or(Reading::LeftOut(reason), |place| self.found_at(place))
    }

    /// For a path that resolves in no way.
    fn read_missing(&self, places: &[String], history: &PathHistory) -> Result<Reading, Pending> {
        let is_nested_in_drawing =
            matches!(self.form, PathForm::Drawn(_)) && self.tail().contains('/');
        let has_parent = places
            .iter()
            .any(|place| self.tree.has(paths::parent(place)));
        if is_nested_in_drawing && !has_parent {
            return Ok(Reading::LeftOut(Reason::DrawnUnderMissingFolder));
        }
        // Where git failed, only what is stale whatever the history may be called stale.
        let may_be_full_history =
            history.removals.has_full_history || history.gap.is_some_and(ObserveError::is_failure);
        let reading = match history.removal {
            Some(removal) => Reading::Claimed(Presence::Gone(self.removed(removal, history)?)),
            None => match self.place_by_shape(places, may_be_full_history) {
                Ok(place) => Reading::Claimed(Presence::Gone(Gone::path(self.suggestion(place)))),
                Err(reason) => Reading::left_out_unless(history.gap, reason),
            },
        };
        match reading {
            Reading::Claimed(_) => self.unless_ignored(places, reading),
            Reading::LeftOut(_) => Ok(reading),
        }
    }

    fn unless_ignored(&self, places: &[String], mut reading: Reading) -> Result<Reading, Pending> {
        for ignored in ask_all(places.iter().map(|place| is_ignored(place, self.context)))? {
            match ignored {
                Observed::Seen(true) => return Ok(Reading::LeftOut(Reason::Ignored)),
                Observed::Seen(false) => {}
                Observed::Unseen(error) => reading = Reading::unseen(&error),
            }
        }
        Ok(reading)
    }

    fn removed(&self, removal: Removal, history: &PathHistory) -> Result<Gone, Pending> {
        let when = removal.commit.when();
        if let Some(new_place) = self.moved_to(removal, history)?.for_hint() {
            let help = format!(
                "moved to `{}` {when}",
                self.context.project.name_from_root(new_place)
            );
            return Ok(Gone {
                successor: self.successor(removal.path, new_place),
                ..Gone::path(Some(help))
            });
        }
        Ok(Gone::path(Some(match self.suggestion(removal.path) {
            Some(suggestion) => format!("removed {when}; {suggestion}"),
            None => format!("removed {when}"),
        })))
    }

    fn suggestion(&self, place: &str) -> Option<String> {
        let nearest = nearest_path(place, self.tree)?;
        Some(format!(
            "did you mean `{}`?",
            self.context.project.name_from_root(&nearest)
        ))
    }

    /// The most likely first.
    fn places(&self, bases: &[String]) -> Vec<String> {
        if let PathForm::Drawn(entries) = self.form {
            return Vec::from_iter(drawing::place(self.tail(), entries, bases, self.tree));
        }
        let root = paths::with_slashes(&self.context.project.root);
        let path = self.path.strip_prefix(&root).unwrap_or(self.path);

        let mut starts = Vec::new();
        let cd = paths::with_slashes(self.folder);
        if !cd.is_empty() {
            let after_cd = bases.iter().filter_map(|base| join(base, &cd));
            starts.extend(after_cd.filter(|folder| self.tree.has(folder)));
        }
        starts.extend_from_slice(bases);
        let places: IndexSet<String> = starts
            .iter()
            .filter_map(|start| join(start, path))
            .collect();
        places.into_iter().collect()
    }

    fn first_that_exists<'p>(
        &self,
        places: &'p [String],
    ) -> Result<Partial<Option<&'p String>>, Pending> {
        if let Some(place) = places.iter().find(|place| self.tree.has(place)) {
            return Ok(Partial::complete(Some(place)));
        }
        // What git ignores is not in the tree, nor is what lies behind a link.
        let root = &self.context.project.root;
        let infos = self
            .context
            .files
            .paths
            .get_all(places.iter().map(|place| root.join(place)))?;
        let mut gaps = Vec::new();
        for (place, info) in places.iter().zip(infos) {
            match info {
                Observed::Seen(Some(_)) => return Ok(Partial::complete(Some(place))),
                Observed::Seen(None) => {}
                Observed::Unseen(error) => gaps.push(error.clone()),
            }
        }
        Ok(Partial::new(None, ObserveError::worst(gaps)))
    }

    /// A pattern with no folder in it, such as `*.rs`, is about no place in particular.
    fn first_match(&self, pattern: &str) -> Option<&String> {
        if !pattern.contains('/') {
            return None;
        }
        let first_wildcard = pattern.find(['*', '{', '['])?;
        let files = self.tree.under(paths::parent(&pattern[..=first_wildcard]));
        if files.is_empty() {
            return None;
        }
        let matcher = glob::compile(pattern).ok()?;
        files
            .iter()
            .find(|file| matcher.is_match(file) || matcher.is_match(paths::parent(file)))
    }
}
