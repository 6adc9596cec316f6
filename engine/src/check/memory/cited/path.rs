//! A cited path: where it resolves, or else whether it was ever this project's.

use std::path::Path;

use indexmap::IndexSet;

use super::past::{Past, Removal};
use super::{CitedClaim, Form, Reading, drawing, no_claim, unclaimed};
use crate::check::memory::path::nearest;
use crate::check::memory::{Gone, Presence, Proof};
use crate::import::has_file_extension;
use crate::observe::tree::Tree;
use crate::observe::{Observations, Pending, all};
use crate::paths;

const MODULE_ENDINGS: [&str; 8] = ["ts", "tsx", "js", "jsx", "py", "rs", "vue", "md"];
/// Names that every tool and project has its own of.
const COMMON_DOCUMENTS: [&str; 6] = [
    "README.md",
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    "SKILL.md",
    "MEMORY.md",
];

pub struct Cite<'a> {
    pub claim: &'a CitedClaim,
    pub path: &'a str,
    pub form: &'a Form,
    pub folder: &'a Path,
    pub is_example: bool,
    pub seen: &'a Observations,
    pub tree: &'a Tree,
}

/// The path from the root, unless it leaves it.
pub fn join(base: &str, path: &str) -> Option<String> {
    let joined = paths::with_slashes(&paths::normalize(
        &Path::new(base).join(path.trim_start_matches('/')),
    ));
    (!joined.starts_with("..")).then_some(joined)
}

pub fn ends_with(whole: &str, tail: &str) -> bool {
    whole
        .strip_suffix(tail)
        .is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

/// The files and folders whose path ends so. An import's path may lack its extension.
pub fn by_tail<'t>(tail: &str, tree: &'t Tree) -> Vec<&'t String> {
    let spelt = MODULE_ENDINGS
        .iter()
        .filter(|_| tail.contains('/') && !has_file_extension(tail))
        .map(|ending| format!("{tail}.{ending}"));
    let find = |tail: String| {
        tree.named(paths::file_name(&tail))
            .iter()
            .filter(move |found| ends_with(found, &tail))
    };
    [tail.to_owned()]
        .into_iter()
        .chain(spelt)
        .flat_map(find)
        .collect()
}

/// The longest start of the path that exists, and the rest.
fn split_at_gap<'p>(path: &'p str, tree: &Tree) -> (&'p str, &'p str) {
    let cut = path
        .rmatch_indices('/')
        .map(|(at, _)| at)
        .find(|at| tree.has(&path[..*at]));
    cut.map_or(("", path), |at| (&path[..at], &path[at + 1..]))
}

impl Cite<'_> {
    /// The path without what says where it starts.
    pub(super) fn tail(&self) -> &str {
        self.path
            .trim_start_matches("@/")
            .trim_start_matches("./")
            .trim_start_matches("../")
            .trim_matches('/')
    }

    fn there(&self, path: &str) -> Result<Reading, Pending> {
        Ok(Ok(Presence::There(Proof::file(
            self.seen.project.name_from_root(path),
        ))))
    }

    pub fn read(&self, excuse: Option<&str>) -> Result<Reading, Pending> {
        let bases = self.claim.bases(self.seen);
        let places = self.places(&bases);
        if self.path.contains('*') {
            return self
                .first_match(&places)
                .map_or_else(|| no_claim("it is a pattern"), |file| self.there(file));
        }
        if let Some(place) = self.first_that_exists(&places)? {
            return self.there(place);
        }
        let namesake = by_tail(self.tail(), self.tree)
            .into_iter()
            .max_by_key(|found| found.starts_with(&bases[0]));
        let leaves = places.is_empty().then_some("it is outside the project");
        if let Some(why) = excuse
            .or(leaves)
            .or(unclaimed::never_a_claim(self.path.trim_start_matches("@/")))
        {
            return namesake.map_or_else(|| no_claim(why), |found| self.there(found));
        }
        let past = self.past(&places, &bases[0])?;
        match namesake {
            Some(found) if *self.form != Form::Link && self.takes_namesake(&places, &past)? => {
                self.there(found)
            }
            _ => self.read_missing(&places, &past),
        }
    }

    /// For a path that resolves in no way.
    fn read_missing(&self, places: &[String], past: &Past) -> Result<Reading, Pending> {
        let is_nested_entry = matches!(self.form, Form::Drawn(_)) && self.tail().contains('/');
        if is_nested_entry
            && !places
                .iter()
                .any(|place| self.tree.has(paths::parent(place)))
        {
            return no_claim("the folder above it is not there either");
        }
        let lead = match past.removal {
            Some(removal) => Some(self.fate(removal, past)?),
            None => match self.place_by_shape(places, past.removals.is_deep) {
                Ok(place) => self.suggestion(place),
                Err(why) => return no_claim(why),
            },
        };
        if all(places
            .iter()
            .map(|place| unclaimed::is_ignored(place, self.seen)))?
        .contains(&true)
        {
            return no_claim("git ignores it");
        }
        Ok(Ok(Presence::Gone(Gone::path(lead))))
    }

    fn fate(&self, removal: Removal, past: &Past) -> Result<String, Pending> {
        let when = removal.commit.when();
        Ok(
            match (self.moved_to(removal, past)?, self.suggestion(removal.path)) {
                (Some(to), _) => format!(
                    "moved to `{}` {when}",
                    self.seen.project.name_from_root(&to)
                ),
                (None, Some(suggestion)) => format!("removed {when}; {suggestion}"),
                (None, None) => format!("removed {when}"),
            },
        )
    }

    fn suggestion(&self, path: &str) -> Option<String> {
        nearest(path, self.tree).map(|near| {
            format!(
                "did you mean `{}`?",
                self.seen.project.name_from_root(&near)
            )
        })
    }

    /// Where it would be, from the root, the most likely first.
    fn places(&self, bases: &[String]) -> Vec<String> {
        if let Form::Drawn(entries) = self.form {
            return Vec::from_iter(drawing::place(self.tail(), entries, bases, self.tree));
        }
        let path = self
            .path
            .strip_prefix(&paths::with_slashes(&self.seen.project.root))
            .unwrap_or(self.path);
        let folder = paths::with_slashes(self.folder);
        let after_cd = bases
            .iter()
            .filter(|_| !folder.is_empty())
            .filter_map(|base| join(base, &folder));
        let starts = after_cd
            .filter(|folder| self.tree.has(folder))
            .chain(bases.iter().cloned());
        starts
            .filter_map(|start| join(&start, path))
            .collect::<IndexSet<_>>()
            .into_iter()
            .collect()
    }

    fn first_that_exists<'p>(&self, places: &'p [String]) -> Result<Option<&'p String>, Pending> {
        if let Some(place) = places.iter().find(|place| self.tree.has(place)) {
            return Ok(Some(place));
        }
        // What git ignores is not in the tree, nor is what lies behind a link.
        let entries = self.seen.entries.get_all(
            places
                .iter()
                .map(|place| self.seen.project.root.join(place)),
        )?;
        Ok(places
            .iter()
            .zip(entries)
            .find(|(_, entry)| matches!(entry, Ok(Some(_))))
            .map(|(place, _)| place))
    }

    fn first_match(&self, patterns: &[String]) -> Option<&String> {
        patterns
            .iter()
            .filter(|pattern| pattern.contains('/'))
            .find_map(|pattern| {
                let files = self
                    .tree
                    .under(paths::parent(&pattern[..=pattern.find(['*', '{', '['])?]));
                let glob = paths::glob(pattern).ok().filter(|_| !files.is_empty())?;
                files
                    .iter()
                    .find(|file| glob.is_match(file) || glob.is_match(paths::parent(file)))
            })
    }

    /// With no history of it: the place that its shape alone shows it to claim, or why it shows none.
    fn place_by_shape<'p>(
        &self,
        places: &'p [String],
        has_history: bool,
    ) -> Result<&'p str, &'static str> {
        let tail = self.tail();
        // How much of the place exists, where that takes in a folder that the citation itself names.
        let anchored = |place: &&String| {
            let (found, missing) = split_at_gap(place, self.tree);
            (missing.len() < tail.len() && !found.is_empty()).then_some(found.len())
        };
        let anchor = places
            .iter()
            .filter(|place| anchored(place).is_some())
            .max_by_key(anchored);
        let place = anchor
            .or(places.first())
            .ok_or("it is outside the project")?;
        let (_, missing) = split_at_gap(place, self.tree);
        if unclaimed::is_stand_in(missing) {
            return Err("it reads as an example");
        }
        if unclaimed::is_made_at_run_time(missing) {
            return Err("it is made at run time");
        }
        let is_file = has_file_extension(tail);
        let is_named_folder = self.path.ends_with('/')
            || self.path.starts_with("./")
            || tail.matches('/').count() >= 2;
        // Tools keep files of many optional kinds in their dot folders.
        let is_in_tool_folder = place.starts_with('.')
            && place.contains('/')
            && !place.starts_with(".github/workflows/");
        let is_claimed = match self.form {
            _ if self.is_example => return Err("it is an example, or still to be made"),
            _ if self.path.starts_with('/') && !(is_file && anchor.is_some()) => {
                return Err("it is a URL path, or outside the project");
            }
            Form::Link => is_file || anchor.is_some(),
            Form::Drawn(_) => (is_file || self.path.ends_with('/')) && !is_in_tool_folder,
            Form::Program => {
                is_file
                    && (anchor.is_some()
                        || self.path.starts_with("./") && self.folder.as_os_str().is_empty())
            }
            Form::Argument => anchor.is_some() && (is_file || is_named_folder) && !has_history,
            Form::Pointer if tail.ends_with(".md") && !tail.contains('/') => {
                !COMMON_DOCUMENTS.contains(&tail)
            }
            // A whole folder that history does not know is more likely another project's.
            Form::Span | Form::Pointer if missing.contains('/') && (has_history || !is_file) => {
                false
            }
            Form::Span | Form::Pointer => {
                anchor.is_some() && (is_file || is_named_folder) && !is_in_tool_folder
            }
        };
        if is_claimed {
            Ok(place)
        } else {
            Err("nothing shows it to be a path of this project")
        }
    }
}
