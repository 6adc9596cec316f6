//! A missing path that history does not know: whether its shape alone shows it to be a claim.

use truth_observe::workspace::Tree;
use truth_syntax::markdown::{PathForm, Stance};
use truth_syntax::paths;

use super::path::CitedPath;
use super::{Genre, Reason, unclaimed};

/// Every tool and project has its own of these.
const COMMON_DOCUMENTS: [&str; 6] = [
    "README.md",
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    "SKILL.md",
    "MEMORY.md",
];

/// A place, cut where it stops existing.
struct Split<'p> {
    place: &'p str,
    existing: &'p str,
    missing: &'p str,
}

impl<'p> Split<'p> {
    fn of(place: &'p str, tree: &Tree) -> Self {
        let mut slashes = place.rmatch_indices('/').map(|(slash, _)| slash);
        match slashes.find(|slash| tree.has(&place[..*slash])) {
            Some(slash) => Self {
                place,
                existing: &place[..slash],
                missing: &place[slash + 1..],
            },
            None => Self {
                place,
                existing: "",
                missing: place,
            },
        }
    }
}

/// What can be told of a missing path from its text and the tree.
struct Shape {
    /// A folder that the citation itself names exists.
    is_anchored: bool,
    is_file: bool,
    /// It is written as a path, as against two words such as `and/or`.
    is_plainly_folder: bool,
    /// More than its last name is missing.
    lacks_folder: bool,
    /// Tools keep files of many optional kinds in their dot folders.
    is_in_tool_folder: bool,
    /// The clone has its whole history, and the path is not in it.
    never_existed: bool,
}

impl CitedPath<'_> {
    /// The place that the citation claims, or why it claims none.
    pub fn place_by_shape<'p>(
        &self,
        places: &'p [String],
        has_full_history: bool,
    ) -> Result<&'p str, Reason> {
        let anchored = self.deepest_anchored(places);
        let is_anchored = anchored.is_some();
        let first = || places.first().map(|place| Split::of(place, self.tree));
        let Split { place, missing, .. } = anchored.or_else(first).ok_or(Reason::OutsideProject)?;

        let tail = self.tail();
        // As in `pkg/upgrade.Checker`.
        let last_part = tail.rsplit(['/', '.']).next().unwrap_or(tail);
        let ends_in_type_name = last_part.starts_with(char::is_uppercase);
        let shape = Shape {
            is_anchored,
            is_file: paths::has_file_extension(tail),
            is_plainly_folder: self.path.ends_with('/')
                || self.path.starts_with("./")
                || (tail.matches('/').count() >= 2 && !ends_in_type_name),
            lacks_folder: missing.contains('/'),
            is_in_tool_folder: place.starts_with('.')
                && place.contains('/')
                && !place.starts_with(".github/workflows/"),
            never_existed: has_full_history,
        };
        if self.is_link() {
            self.link_by_shape(&shape).map(|()| place)
        } else if *self.form == PathForm::Hook {
            Ok(place)
        } else if unclaimed::is_stand_in(missing) {
            Err(Reason::StandIn)
        } else if unclaimed::is_made_at_run_time(missing) {
            Err(Reason::MadeAtRunTime)
        } else if self.stance() == Stance::Example {
            Err(Reason::ExampleOrToBeMade)
        } else if self.path.starts_with('/') && !(shape.is_file && shape.is_anchored) {
            Err(Reason::UrlPath)
        } else if self.is_claim_in_its_form(&shape) && self.is_claim_in_its_genre(place, &shape) {
            Ok(place)
        } else {
            Err(Reason::NotShownToBeOwnPath)
        }
    }

    fn link_by_shape(&self, shape: &Shape) -> Result<(), Reason> {
        let tail = self.tail();
        // In `[text](url)` the target is only a word.
        let is_plainly_path =
            self.path.starts_with('.') || self.path.ends_with('/') || tail == "LICENSE";
        if unclaimed::is_placeholder(tail) {
            Err(Reason::StandIn)
        } else if self.path.starts_with('/') && !(shape.is_file && shape.is_anchored) {
            Err(Reason::UrlPath)
        } else if shape.is_file || shape.is_anchored || is_plainly_path {
            Ok(())
        } else {
            Err(Reason::NotShownToBeOwnPath)
        }
    }

    /// Outside instructions, most paths that never existed are somebody else's.
    fn is_claim_in_its_genre(&self, place: &str, shape: &Shape) -> bool {
        let bases = self.claim.bases(self.context.project);
        let is_in =
            |folder: &String| !folder.is_empty() && place.starts_with(&format!("{folder}/"));
        let is_part_of_skill = shape.is_anchored && self.skill_folder(&bases).is_some_and(is_in);
        match (self.citation.genre, self.form) {
            (Genre::Instructions, _) | (_, PathForm::Behind(_)) => true,
            (Genre::Notes, PathForm::Program) => shape.is_anchored,
            (_, PathForm::Drawn(_)) => false,
            _ => is_part_of_skill,
        }
    }

    /// Among the places where a folder that the citation names exists, the one that exists furthest.
    fn deepest_anchored<'p>(&self, places: &'p [String]) -> Option<Split<'p>> {
        let is_anchored =
            |split: &Split| !split.existing.is_empty() && split.missing.len() < self.tail().len();
        let splits = places.iter().map(|place| Split::of(place, self.tree));
        splits
            .filter(is_anchored)
            .max_by_key(|split| split.existing.len())
    }

    fn is_claim_in_its_form(&self, shape: &Shape) -> bool {
        let tail = self.tail();
        let is_anchored_path = shape.is_anchored && (shape.is_file || shape.is_plainly_folder);
        let is_bare_document = tail.ends_with(".md") && !tail.contains('/');
        match self.form {
            PathForm::Link | PathForm::Url(_) | PathForm::Import => {
                shape.is_file || shape.is_anchored
            }
            PathForm::Behind(_) | PathForm::Hook => shape.is_file,
            PathForm::Word | PathForm::Listed => false,
            PathForm::Drawn(_) => {
                (shape.is_file || self.path.ends_with('/')) && !shape.is_in_tool_folder
            }
            PathForm::Program => {
                let runs_from_here =
                    self.path.starts_with("./") && self.folder.as_os_str().is_empty();
                shape.is_file && (shape.is_anchored || runs_from_here)
            }
            PathForm::Argument => is_anchored_path && !shape.never_existed,
            PathForm::Pointer if is_bare_document => !COMMON_DOCUMENTS.contains(&tail),
            PathForm::CodeSpan | PathForm::Pointer => {
                // A whole folder that history does not know is more likely another project's.
                let is_foreign = shape.lacks_folder && (shape.never_existed || !shape.is_file);
                is_anchored_path && !shape.is_in_tool_folder && !is_foreign
            }
        }
    }
}
