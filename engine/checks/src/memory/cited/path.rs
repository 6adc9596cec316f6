//! A cited path: where it resolves, or else whether it was ever this project's.

use std::path::Path;

use truth_observe::workspace::Tree;
use truth_observe::{ObserveError, Observed, Pending, ask_all};
use truth_syntax::markdown::{Part, PathForm, Stance};
use truth_syntax::paths;

use super::history::PathHistory;
use super::ignored::is_ignored;
use super::tail::with_tail;
use super::{Citation, CitedClaim, Genre, Reading, Reason, unclaimed};
use crate::claim::Context;
use crate::memory::Presence;
use crate::memory::nearest::nearest_path;
use crate::memory::presence::Gone;

/// A file is made from the one that has such an ending added to its name.
#[rustfmt::skip]
const TEMPLATE_ENDINGS: &[&str] =
    &["t", "in", "tpl", "tmpl", "template", "j2", "jinja", "tera", "hbs", "erb", "example", "sample", "dist"];

/// In its methods, a place is a path from the root that the citation may mean.
pub struct CitedPath<'a> {
    pub claim: &'a CitedClaim,
    pub citation: &'a Citation,
    pub path: &'a str,
    pub form: &'a PathForm,
    /// Where a `cd` before the path leads.
    pub folder: &'a Path,
    pub context: &'a Context<'a>,
    pub tree: &'a Tree,
}

pub enum Resolved {
    At(String),
    /// One of several files that the citation fits.
    Perhaps(String),
    Not(Reading),
}

impl From<Reason> for Resolved {
    fn from(reason: Reason) -> Self {
        Self::Not(Reading::LeftOut(reason))
    }
}

impl CitedPath<'_> {
    pub fn read(&self, part: Option<&Part>) -> Result<Reading, Pending> {
        let resolved = match self.form {
            PathForm::Link => self.resolve_link()?,
            PathForm::Url(url) => self.resolve_url(url)?,
            _ => self.resolve()?,
        };
        Ok(match (resolved, part) {
            (Resolved::At(place), Some(part)) => self.read_part(part, &place)?,
            (Resolved::At(place) | Resolved::Perhaps(place), _) => self.found_at(&place),
            (Resolved::Not(reading), Some(part)) => self.read_part_of_missing(part, reading)?,
            (Resolved::Not(reading), None) => reading,
        })
    }

    pub fn is_link(&self) -> bool {
        matches!(self.form, PathForm::Link | PathForm::Url(_))
    }

    /// No words excuse a link.
    pub fn stance(&self) -> Stance {
        match self.citation.stance {
            _ if self.is_link() => Stance::Plain,
            // A file that is generated into the tree, and was once there, is gone like any other.
            Stance::ToBeMade if self.tail().contains('/') => Stance::Example,
            stance => stance,
        }
    }

    pub fn resolve(&self) -> Result<Resolved, Pending> {
        let bases = self.claim.bases(self.context.project);
        let places = self.places(&bases);
        if self.path.contains('*') {
            let first_match = places.iter().find_map(|pattern| self.first_match(pattern));
            return Ok(first_match
                .cloned()
                .map_or(Reason::Pattern.into(), Resolved::Perhaps));
        }
        let existing = self.first_that_exists(&places)?;
        let (existing, gap) = existing.with_gap();
        if let Some(place) = existing {
            return Ok(Resolved::At((*place).clone()));
        }

        let own_folder = bases.first().map_or("", String::as_str);
        let namesake = self.namesake(own_folder);
        if let Some(reason) = self.excuse(&places) {
            return Ok(namesake.unwrap_or(reason.into()));
        }
        if let Some(gap) = gap {
            return Ok(Resolved::Not(Reading::unseen(gap)));
        }

        let history = self.history(&places, own_folder)?;
        if let Some(reason) = self.excuse_unless_it_resolved()
            && !history.resolved_when_written(self.stance())
        {
            let failure = history.gap.filter(|gap| gap.is_failure());
            return Ok(namesake.unwrap_or(Resolved::Not(Reading::left_out_unless(failure, reason))));
        }
        if let Some(namesake) = namesake {
            match self.takes_namesake(&places, &history)? {
                Observed::Seen(true) => return Ok(namesake),
                Observed::Seen(false) => {}
                Observed::Unseen(gap) => return Ok(Resolved::Not(Reading::unseen(&gap))),
            }
        }
        self.read_missing(&places, &history).map(Resolved::Not)
    }

    /// A path that ends as the cited one does. None stands in for a path that a program follows.
    fn namesake(&self, own_folder: &str) -> Option<Resolved> {
        if self.form.is_followed() {
            return None;
        }
        let namesakes = with_tail(self.tail(), self.tree);
        let nearest = namesakes
            .iter()
            .max_by_key(|found| found.starts_with(own_folder))?;
        Some(match namesakes.len() {
            1 => Resolved::At((*nearest).clone()),
            _ => Resolved::Perhaps((*nearest).clone()),
        })
    }

    /// Why the path is no claim, whatever history shows.
    fn excuse(&self, places: &[String]) -> Option<Reason> {
        let by_text = unclaimed::never_a_claim(self.path.trim_start_matches("@/"));
        let is_readers_own = self.citation.is_for_users
            && !self.is_link()
            && !matches!(self.form, PathForm::Behind(_))
            && unclaimed::is_in_any_project(self.tail());
        let is_illustration = match self.form {
            PathForm::Listed => true,
            PathForm::Drawn(_) => {
                self.stance() == Stance::Example || unclaimed::is_stand_in(self.tail())
            }
            _ => false,
        };
        let is_output =
            is_illustration && matches!(self.citation.genre, Genre::Guide | Genre::Skill);
        Reason::of_statement(self.stance())
            .or(places.is_empty().then_some(Reason::OutsideProject))
            .or(by_text.filter(|reason| !(self.is_link() && *reason == Reason::BuildOutput)))
            .or(is_readers_own.then_some(Reason::ReadersOwn))
            .or(is_output.then_some(Reason::Example))
            .or_else(|| self.has_source(places).then_some(Reason::BuildOutput))
    }

    /// Whether what it is made from is there.
    fn has_source(&self, places: &[String]) -> bool {
        let has_one = |place: &String| {
            let stem = format!("{place}.");
            let files = self.tree.starting_with(&stem).iter();
            let mut endings = files.filter_map(|file| file[stem.len()..].split('/').next());
            endings.any(|ending| TEMPLATE_ENDINGS.contains(&ending))
        };
        // Go names a program after its folder.
        let is_go_program = |place: &String| {
            let folder = paths::parent(place);
            paths::file_name(place) == paths::file_name(folder)
                && self.tree.has(&paths::inside(folder, "main.go"))
        };
        !self.form.is_followed()
            && places
                .iter()
                .any(|place| has_one(place) || is_go_program(place))
    }

    /// Why the path is no claim, unless it resolved when its line was written.
    fn excuse_unless_it_resolved(&self) -> Option<Reason> {
        let is_word = *self.form == PathForm::Word;
        Reason::of_hint(self.stance()).or(is_word.then_some(Reason::NotShownToBeOwnPath))
    }

    /// The path without what says where it starts.
    pub fn tail(&self) -> &str {
        self.path
            .trim_start_matches("@/")
            .trim_start_matches("./")
            .trim_start_matches("../")
            .trim_matches('/')
    }

    pub fn found_at(&self, place: &str) -> Reading {
        Reading::Claimed(Presence::in_file(
            self.context.project.name_from_root(place),
        ))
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
        let gone = match history.removal {
            Some(removal) => self.removed(removal, history)?,
            None => match self.place_by_shape(places, may_be_full_history) {
                Ok(place) => self.never_there(place, history)?,
                Err(reason) => return Ok(Reading::left_out_unless(history.gap, reason)),
            },
        };
        if let Some(reading) = self.unless_code_names_it()? {
            return Ok(reading);
        }
        self.unless_ignored(places, gone)
    }

    /// A program's docs tell of the files that it reads and writes in its users' projects. Its own
    /// repository may well have had one of them for a time.
    fn unless_code_names_it(&self) -> Result<Option<Reading>, Pending> {
        let is_loose = matches!(
            self.form,
            PathForm::CodeSpan | PathForm::Word | PathForm::Argument
        );
        let is_short = self.tail().matches('/').count() < 2 || self.tail().starts_with('.');
        if self.citation.genre == Genre::Instructions || !is_loose || !is_short {
            return Ok(None);
        }
        self.claim.unless_code_names(self.tail(), self.context)
    }

    pub fn unless_ignored(&self, places: &[String], gone: Gone) -> Result<Reading, Pending> {
        let mut reading = Reading::Claimed(Presence::Gone(gone));
        for ignored in ask_all(places.iter().map(|place| is_ignored(place, self.context)))? {
            match ignored {
                Observed::Seen(true) => return Ok(Reading::LeftOut(Reason::Ignored)),
                Observed::Seen(false) => {}
                Observed::Unseen(error) => reading = Reading::unseen(&error),
            }
        }
        Ok(reading)
    }

    pub fn suggestion(&self, place: &str) -> Option<String> {
        Some(self.did_you_mean(&nearest_path(place, self.tree)?))
    }

    pub fn did_you_mean(&self, nearest: &str) -> String {
        let project = self.context.project;
        let name = match self.claim.citations.document.parent() {
            // What is to be written in a link is the way from its document.
            Some(folder) if *self.form == PathForm::Link => {
                paths::relative(&project.root.join(nearest), folder)
            }
            _ => project.name_from_root(nearest),
        };
        format!("did you mean `{name}`?")
    }
}
