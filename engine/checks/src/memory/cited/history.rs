//! What git's history shows of a cited path that is not there.

use truth_observe::history::{Commit, Move, Removals};
use truth_observe::{ObserveError, Observed, Partial, Pending};
use truth_syntax::markdown::PathForm;
use truth_syntax::paths;

use super::first_cited;
use super::path::CitedPath;
use super::tail::has_tail;

/// How many moves of one file are followed.
const MAX_MOVES: usize = 8;

pub struct PathHistory<'a> {
    pub removals: &'a Removals,
    /// The commit that first cited it.
    cited_in: Option<&'a Commit>,
    pub removal: Option<Removal<'a>>,
    /// Why a removal of this path may have been missed.
    pub gap: Option<&'a ObserveError>,
}

/// The path that a citation meant, and the commit that removed it.
#[derive(Clone, Copy)]
pub struct Removal<'a> {
    pub path: &'a String,
    pub commit: &'a Commit,
}

impl<'a> CitedPath<'a> {
    /// `own_folder` is the document's.
    pub fn history(&self, places: &[String], own_folder: &str) -> Result<PathHistory<'a>, Pending> {
        // Both are asked for before either is needed, so that they share one round.
        let removals = self.context.history.removals.get(&());
        let (cited_in, citation_gap) = first_cited(&self.claim.text, self.context)?;
        let (removals, gap) = removals?.with_gap();
        // When it was cited matters only if something of its name was ever removed.
        let has_removed_namesake = removals
            .named(paths::file_name(self.tail()))
            .next()
            .is_some();
        let mut history = PathHistory {
            removals,
            cited_in,
            removal: None,
            gap: gap.or(citation_gap.filter(|_| has_removed_namesake)),
        };
        history.removal = self.meant_removal(places, own_folder, &history);
        Ok(history)
    }

    fn meant_removal(
        &self,
        places: &[String],
        own_folder: &str,
        history: &PathHistory<'a>,
    ) -> Option<Removal<'a>> {
        let tail = self.tail();
        let is_one_name = !tail.contains('/');
        let is_rooted = self.path.starts_with('/');
        // `/users` and `/logo.png` are URLs more often than files at the root.
        if is_one_name && is_rooted && *self.form != PathForm::Link {
            return None;
        }
        // A bare name such as `config.json` fits many things, so it must have been there when it was
        // written down.
        let is_bare = is_one_name
            && matches!(
                self.form,
                PathForm::CodeSpan | PathForm::Pointer | PathForm::Argument
            );
        let is_meant = |Removal { path, commit }: &Removal| {
            let was_there_when_cited = match history.cited_in {
                Some(cited) => cited.time <= commit.time,
                None => history.gap.is_none(),
            };
            if places.contains(path) {
                return was_there_when_cited || !is_bare;
            }
            was_there_when_cited
                && !is_rooted
                && has_tail(path, tail)
                && path.starts_with(own_folder)
        };
        let namesakes = history.removals.named(paths::file_name(tail));
        namesakes
            .map(|(path, commit)| Removal { path, commit })
            .filter(|removal| !self.tree.has(removal.path) && is_meant(removal))
            .max_by_key(|removal| (places.contains(removal.path), removal.commit.time))
    }

    /// Whether a path that ends the same way can stand in for the cited one.
    ///
    /// It cannot for a file that was at exactly the cited place, unless that file is what moved
    /// there and the citation gives only its name.
    pub fn takes_namesake(
        &self,
        places: &[String],
        history: &PathHistory,
    ) -> Result<Observed<bool>, Pending> {
        let unless_missed = || match history.gap {
            Some(gap) if self.may_have_been_at(places, history) => Observed::Unseen(gap.clone()),
            _ => Observed::Seen(true),
        };
        let Some(removal) = history.removal else {
            return Ok(unless_missed());
        };
        let was_there_when_cited = history
            .cited_in
            .is_some_and(|cited| cited.time <= removal.commit.time);
        let was_file_at_cited_place =
            places.contains(removal.path) && paths::has_file_extension(removal.path);
        if !(was_there_when_cited && was_file_at_cited_place) {
            return Ok(unless_missed());
        }
        let gives_only_name =
            !self.path.contains('/') && matches!(self.form, PathForm::CodeSpan | PathForm::Pointer);
        if !gives_only_name {
            return Ok(Observed::Seen(false));
        }
        Ok(match self.moved_to(removal, history)?.with_gap() {
            (Some(place), _) => Observed::Seen(has_tail(place, self.tail())),
            (None, Some(gap)) => Observed::Unseen(gap.clone()),
            (None, None) => Observed::Seen(false),
        })
    }

    /// Whether the history that was not seen may well have had a file at exactly a cited place.
    /// A bare name, or a path whose folder is not there, is nearly always just the end of a path.
    fn may_have_been_at(&self, places: &[String], history: &PathHistory) -> bool {
        let is_in_existing_folder = self.tail().contains('/')
            && places
                .iter()
                .any(|place| self.tree.has(paths::parent(place)));
        let was_removed = places
            .iter()
            .any(|place| history.removals.of(place).is_some());
        let has_git_failed = history.gap.is_some_and(ObserveError::is_failure);
        paths::has_file_extension(self.tail())
            && (is_in_existing_folder || was_removed || has_git_failed)
    }

    /// Where history says that a removed file or folder is now.
    pub fn moved_to(
        &self,
        removal: Removal,
        history: &PathHistory,
    ) -> Result<Partial<Option<String>>, Pending> {
        let mut path = removal.path.clone();
        let mut commit = removal.commit;
        for _ in 0..MAX_MOVES {
            let (moves, gap) = self.context.history.moves.get(commit)?.with_gap();
            let Some(new_path) = moves.iter().find_map(|moved| path_after(moved, &path)) else {
                return Ok(Partial::new(None, gap.cloned()));
            };
            if self.tree.has(&new_path) {
                return Ok(Partial::complete(Some(new_path)));
            }
            let Some(later) = history.removals.of(&new_path) else {
                break;
            };
            path = new_path;
            commit = later;
        }
        Ok(Partial::complete(None))
    }
}

/// Where a move took the path, which is the moved file or a folder above it.
fn path_after(moved: &Move, path: &str) -> Option<String> {
    let below = moved.from.strip_prefix(path)?;
    if !below.is_empty() && !below.starts_with('/') {
        return None;
    }
    moved.to.strip_suffix(below).map(str::to_owned)
}
