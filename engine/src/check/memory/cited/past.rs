//! What git's history shows of a cited path that is not there.

use super::path::{Cite, ends_with};
use super::{CitedClaim, Form};
use crate::import::has_file_extension;
use crate::observe::Pending;
use crate::observe::history::{Commit, Removals};
use crate::paths;

/// How many moves of one file are followed.
const LONGEST_TRAIL: usize = 8;

pub struct Past<'a> {
    pub removals: &'a Removals,
    /// The commit that first cited it.
    cited_in: Option<&'a Commit>,
    pub removal: Option<Removal<'a>>,
}

/// The path that a citation meant, and the commit that removed it.
#[derive(Clone, Copy)]
pub struct Removal<'a> {
    pub path: &'a String,
    pub commit: &'a Commit,
}

impl<'a> Cite<'a> {
    /// `places` are where it would be, and `base` is the document's folder.
    pub(super) fn past(&self, places: &[String], base: &str) -> Result<Past<'a>, Pending> {
        let (removals, cited_in) = (
            self.seen.history.removals.get(&()),
            CitedClaim::first_cited(&self.claim.text, self.seen),
        );
        let (removals, cited_in, tail) = (removals?, cited_in?, self.tail());
        let (is_one_name, is_rooted) = (!tail.contains('/'), self.path.starts_with('/'));
        // `/users` and `/logo.png` are URLs more often than files at the root.
        if is_one_name && is_rooted && *self.form != Form::Link {
            return Ok(Past {
                removals,
                cited_in,
                removal: None,
            });
        }
        // A bare name such as `config.json` fits many things, so it must have been there when it was written down.
        let is_bare =
            is_one_name && matches!(self.form, Form::Span | Form::Pointer | Form::Argument);
        let is_meant = |Removal { path, commit }: &Removal| {
            let was_there_when_cited = cited_in.is_none_or(|cited| cited.time <= commit.time);
            match places.contains(path) {
                true => was_there_when_cited || !is_bare,
                false => {
                    was_there_when_cited
                        && !is_rooted
                        && ends_with(path, tail)
                        && path.starts_with(base)
                }
            }
        };
        let namesakes = removals
            .named(paths::file_name(tail))
            .map(|(path, commit)| Removal { path, commit });
        let meant = namesakes
            .filter(|removal| !self.tree.has(removal.path))
            .filter(is_meant);
        let removal =
            meant.max_by_key(|removal| (places.contains(removal.path), removal.commit.time));
        Ok(Past {
            removals,
            cited_in,
            removal,
        })
    }

    /// Whether a path that ends the same way can stand in for it. It cannot for a file that was at exactly the cited
    /// place, unless that file is what moved there and the citation gives only its name.
    pub(super) fn takes_namesake(&self, places: &[String], past: &Past) -> Result<bool, Pending> {
        let was_exact = |removal: &Removal| {
            places.contains(removal.path)
                && past
                    .cited_in
                    .is_some_and(|cited| cited.time <= removal.commit.time)
        };
        let Some(removal) = past
            .removal
            .filter(was_exact)
            .filter(|removal| has_file_extension(removal.path))
        else {
            return Ok(true);
        };
        let is_loose = !self.path.contains('/') && matches!(self.form, Form::Span | Form::Pointer);
        Ok(is_loose
            && self
                .moved_to(removal, past)?
                .is_some_and(|to| ends_with(&to, self.tail())))
    }

    /// Where history says that a removed file or folder is now.
    pub(super) fn moved_to(
        &self,
        removal: Removal,
        past: &Past,
    ) -> Result<Option<String>, Pending> {
        let (mut path, mut commit) = (removal.path.clone(), removal.commit);
        for _ in 0..LONGEST_TRAIL {
            let moved = |(from, to): &(String, String)| {
                let inside = from
                    .strip_prefix(&path)
                    .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
                to.strip_suffix(inside).map(str::to_owned)
            };
            let Some(to) = self.seen.history.moves.get(commit)?.iter().find_map(moved) else {
                break;
            };
            match past.removals.of(&to) {
                _ if self.tree.has(&to) => return Ok(Some(to)),
                Some(later) => (path, commit) = (to, later),
                None => break,
            }
        }
        Ok(None)
    }
}
