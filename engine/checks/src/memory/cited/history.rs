//! What git's history shows of a cited path that is not there.

use truth_observe::history::{Life, Removals};
use truth_observe::{ObserveError, Observed, Pending};
use truth_syntax::markdown::{PathForm, Stance};
use truth_syntax::paths;

use super::Genre;
use super::path::CitedPath;
use super::tail::has_tail;
use super::written::Written;
use crate::memory::successor::moved_to;

pub struct PathHistory<'a> {
    pub removals: &'a Removals,
    written: Written<'a>,
    pub removal: Option<Removal<'a>>,
    /// Why a removal of this path may have been missed.
    pub gap: Option<&'a ObserveError>,
}

/// The path that a citation meant, and when it was there.
#[derive(Clone, Copy)]
pub struct Removal<'a> {
    pub path: &'a String,
    pub life: &'a Life,
}

impl PathHistory<'_> {
    pub fn resolved_when_written(&self, stance: Stance) -> bool {
        self.removal
            .is_some_and(|removal| self.was_there_when_written(removal, stance))
    }

    fn was_there_when_written(&self, removal: Removal, stance: Stance) -> bool {
        let mut commits = self.written.telling_commits(stance);
        commits.any(|commit| removal.life.includes(commit))
    }

    /// `None` if no commit is known to have cited it.
    fn was_cited_before(&self, removal: Removal) -> Option<bool> {
        Some(self.written.first?.position <= removal.life.removed_in.position)
    }
}

impl<'a> CitedPath<'a> {
    /// `own_folder` is the document's.
    pub fn history(&self, places: &[String], own_folder: &str) -> Result<PathHistory<'a>, Pending> {
        let (removals, gap) = self.context.history.removals.get(&())?.with_gap();
        let at_places = places.iter().filter_map(|place| removals.of(place));
        let namesakes: Vec<Removal> = at_places
            .chain(removals.named(paths::file_name(self.tail())))
            .map(|(path, life)| Removal { path, life })
            .filter(|removal| places.contains(removal.path) || has_tail(removal.path, self.tail()))
            .filter(|removal| !self.tree.has(removal.path))
            .collect();
        // When it was cited matters only if something of its name was ever removed.
        let written = if namesakes.is_empty() {
            Written::default()
        } else {
            self.claim
                .written(&self.claim.text, self.citation, self.context)?
        };
        let mut history = PathHistory {
            removals,
            removal: None,
            gap: gap.or(written.gap),
            written,
        };
        history.removal = namesakes
            .into_iter()
            .filter(|removal| self.means(*removal, places, own_folder, &history))
            .max_by_key(|removal| {
                (
                    places.contains(removal.path),
                    removal.life.removed_in.position,
                )
            });
        Ok(history)
    }

    /// Whether the citation is of this removed path, which ends as the citation does.
    fn means(
        &self,
        removal: Removal,
        places: &[String],
        own_folder: &str,
        history: &PathHistory,
    ) -> bool {
        let tail = self.tail();
        let is_one_name = !tail.contains('/');
        let is_rooted = self.path.starts_with('/');
        // `/users` and `/logo.png` are URLs more often than files at the root.
        if is_one_name && is_rooted && !self.is_link() {
            return false;
        }
        let is_at_cited_place = places.contains(removal.path);
        if self.is_link() {
            return is_at_cited_place;
        }
        let is_for_agents = self.citation.genre == Genre::Instructions;
        let was_there_when_cited = match history.was_cited_before(removal) {
            Some(was_cited_before) if is_for_agents => was_cited_before,
            Some(_) => history.was_there_when_written(removal, Stance::Plain),
            None => history.gap.is_none(),
        };
        // A bare name such as `config.json` fits many things, so it must have been there when it was
        // written down.
        let is_bare = is_one_name
            && matches!(
                self.form,
                PathForm::CodeSpan
                    | PathForm::Pointer
                    | PathForm::Argument
                    | PathForm::Word
                    | PathForm::Listed
            );
        // A reader's project may well have a `src/main.ts`, but hardly a longer path of this one.
        let is_telling = match self.citation.genre {
            Genre::Instructions | Genre::Notes => !is_bare,
            Genre::Skill | Genre::Guide => {
                self.form.is_followed() || tail.matches('/').count() >= 2
            }
        };
        if is_at_cited_place {
            // What was gone with its whole folder before anybody cited it is some other thing.
            let has_folder = self.form.is_followed() || self.tree.has(paths::parent(removal.path));
            return was_there_when_cited || (is_telling && has_folder);
        }
        let is_within_reach = removal.path.starts_with(own_folder)
            || (!is_one_name && history.was_there_when_written(removal, Stance::Plain));
        // In a guide, `acme/cli` is more likely a name than the end of a folder's path.
        let is_path = !self.citation.is_for_users || paths::has_file_extension(tail);
        let is_in_sample = self
            .claim
            .is_in_other_sample(removal.path, self.citation, self.context);
        was_there_when_cited && !is_rooted && is_within_reach && is_path && !is_in_sample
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
        let was_there_when_cited = history.was_cited_before(removal) == Some(true);
        let was_file_at_cited_place =
            places.contains(removal.path) && paths::has_file_extension(removal.path);
        if !(was_there_when_cited && was_file_at_cited_place) {
            return Ok(unless_missed());
        }
        let gives_only_name = !self.path.contains('/')
            && matches!(
                self.form,
                PathForm::CodeSpan | PathForm::Pointer | PathForm::Word
            );
        if !gives_only_name || self.citation.genre != Genre::Instructions {
            return Ok(Observed::Seen(gives_only_name));
        }
        Ok(
            match moved_to(removal.path, history.removals, self.context)?.with_gap() {
                (Some(place), _) => Observed::Seen(has_tail(place, self.tail())),
                (None, Some(gap)) => Observed::Unseen(gap.clone()),
                (None, None) => Observed::Seen(false),
            },
        )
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
}
