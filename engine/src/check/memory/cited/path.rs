//! A cited path: where it resolves, or else whether it was ever this project's.

use std::path::Path;

use super::{CitedClaim, Form, Reading, unclaimed};
use crate::check::memory::path::nearest;
use crate::check::memory::{Gone, Presence, Proof};
use crate::import::has_file_extension;
use crate::observe::history::{Commit, Removals};
use crate::observe::tree::Tree;
use crate::observe::{Observations, Pending, all};
use crate::paths;

const MODULE_ENDINGS: [&str; 8] = ["ts", "tsx", "js", "jsx", "py", "rs", "vue", "md"];
/// Names that every tool and project has its own of.
const COMMON_DOCUMENTS: [&str; 6] = ["README.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md", "SKILL.md", "MEMORY.md"];
const LONGEST_TRAIL: usize = 8;

pub struct Cite<'a> {
    pub claim: &'a CitedClaim,
    pub path: &'a str,
    pub form: &'a Form,
    pub folder: &'a Path,
    pub is_example: bool,
    pub seen: &'a Observations,
}

/// The path from the root, unless it leaves it.
fn join(base: &str, path: &str) -> Option<String> {
    let joined = paths::with_slashes(&paths::normalize(&Path::new(base).join(path.trim_start_matches('/'))));
    (!joined.starts_with("..")).then_some(joined)
}

fn ends_with(whole: &str, tail: &str) -> bool {
    whole.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

/// The files and folders whose path ends so. An import's path may lack its extension.
fn by_tail<'t>(tail: &str, tree: &'t Tree) -> Vec<&'t String> {
    let spelt = MODULE_ENDINGS
        .iter()
        .filter(|_| tail.contains('/') && !has_file_extension(tail))
        .map(|ending| format!("{tail}.{ending}"));
    let find = |tail: String| tree.named(paths::file_name(&tail)).iter().filter(move |found| ends_with(found, &tail));
    [tail.to_owned()].into_iter().chain(spelt).flat_map(find).collect()
}

/// The longest start of the path that exists, and the rest.
fn split_at_gap<'p>(path: &'p str, tree: &Tree) -> (&'p str, &'p str) {
    let cut = path.rmatch_indices('/').map(|(at, _)| at).find(|at| tree.has(&path[..*at]));
    cut.map_or(("", path), |at| (&path[..at], &path[at + 1..]))
}

impl Cite<'_> {
    /// The path without what says where it starts.
    fn tail(&self) -> &str {
        self.path.trim_start_matches("@/").trim_start_matches("./").trim_start_matches("../").trim_matches('/')
    }

    fn there(&self, path: &str) -> Reading {
        let files = vec![self.seen.project.name(&self.seen.project.root.join(path))];
        Ok(Presence::There(Proof { files, matches: 1, ..Proof::default() }))
    }

    pub fn read(&self, excuse: Option<&str>) -> Result<Reading, Pending> {
        let (seen, bases) = (self.seen, self.claim.bases(self.seen));
        let tree = seen.tree.get(&())?;
        let places = self.places(&bases, tree);
        if self.path.contains('*') {
            return Ok(self.read_glob(&places, tree));
        }
        if let Some(place) = places.iter().find(|place| tree.has(place)) {
            return Ok(self.there(place));
        }
        // What git ignores is not in the tree, nor is what lies behind a link.
        let entries = seen.entries.get_all(places.iter().map(|place| seen.project.root.join(place)))?;
        if let Some((place, _)) = places.iter().zip(entries).find(|(_, entry)| matches!(entry, Ok(Some(_)))) {
            return Ok(self.there(place));
        }
        let elsewhere = by_tail(self.tail(), tree).into_iter().max_by_key(|found| found.starts_with(&bases[0]));
        let leaves = places.is_empty().then_some("it is outside the project");
        if let Some(why) = excuse.or(leaves).or(unclaimed::never_a_claim(self.path.trim_start_matches("@/"))) {
            return Ok(elsewhere.map_or(Err(why.to_owned()), |found| self.there(found)));
        }
        let (removals, cited_in) = (seen.history.removals.get(&()), CitedClaim::first_cited(&self.claim.text, seen));
        let (removals, cited_in) = (removals?, cited_in?);
        let removal = self.removal(&places, &bases[0], removals, cited_in, tree);
        if let Some(found) = elsewhere.filter(|_| *self.form != Form::Link) {
            // A namesake does not stand in for the file that was meant, unless it is that file, moved.
            let was_exact = removal
                .filter(|(path, commit)| places.contains(path) && cited_in.is_some_and(|it| it.time <= commit.time));
            let is_loose = !self.path.contains('/') && matches!(self.form, Form::Span | Form::Pointer);
            let is_replaced = match was_exact {
                Some((path, commit)) => {
                    self.follow(path, commit, removals, tree)?.is_some_and(|to| is_loose && ends_with(&to, self.tail()))
                        || !has_file_extension(path)
                }
                None => true,
            };
            if is_replaced {
                return Ok(self.there(found));
            }
        }

        if let Form::Drawn(_) = self.form
            && self.tail().contains('/')
            && !places.iter().any(|place| tree.has(paths::parent(place)))
        {
            return Ok(Err("the folder above it is not there either".to_owned()));
        }
        let lead = match removal {
            Some((path, commit)) => Some(match self.follow(path, commit, removals, tree)? {
                Some(to) => format!("moved to `{}` {}", self.show(&to), commit.when()),
                None => format!(
                    "removed {}{}",
                    commit.when(),
                    self.suggestion(path, tree).map(|it| format!("; {it}")).unwrap_or_default()
                ),
            }),
            None => match self.place_by_shape(&places, removals.is_deep, tree) {
                Ok(place) => self.suggestion(place, tree),
                Err(why) => return Ok(Err(why.to_owned())),
            },
        };
        if all(places.iter().map(|place| unclaimed::is_ignored(place, seen)))?.contains(&true) {
            return Ok(Err("git ignores it".to_owned()));
        }
        Ok(Ok(Presence::Gone(Gone {
            how: "does not exist".to_owned(),
            label: "no such file or folder".to_owned(),
            lead,
        })))
    }

    fn show(&self, path: &str) -> String {
        self.seen.project.name(&self.seen.project.root.join(path))
    }

    fn suggestion(&self, path: &str, tree: &Tree) -> Option<String> {
        nearest(path, tree).map(|near| format!("did you mean `{}`?", self.show(&near)))
    }

    /// Where it would be, from the root, the most likely first.
    fn places(&self, bases: &[String], tree: &Tree) -> Vec<String> {
        let root = paths::with_slashes(&self.seen.project.root);
        let path = self.path.strip_prefix(&root).unwrap_or(self.path);
        if let Form::Drawn(entries) = self.form {
            return drawn_at(entries, bases, tree)
                .and_then(|(base, label)| join(&base, format!("{}/", self.tail()).strip_prefix(label)?))
                .into_iter()
                .collect();
        }
        let folder = paths::with_slashes(self.folder);
        let after_cd = bases
            .iter()
            .filter(|_| !folder.is_empty())
            .filter_map(|base| join(base, &folder))
            .filter(|it| tree.has(it));
        let places: indexmap::IndexSet<_> =
            after_cd.chain(bases.iter().cloned()).filter_map(|base| join(&base, path)).collect();
        places.into_iter().collect()
    }

    fn read_glob(&self, places: &[String], tree: &Tree) -> Reading {
        let matching = |pattern: &String| {
            let files = tree.under(paths::parent(&pattern[..=pattern.find(['*', '{', '[']).unwrap_or(0)]));
            let glob = paths::glob(pattern).ok().filter(|_| !files.is_empty())?;
            files.iter().find(|file| glob.is_match(file) || glob.is_match(paths::parent(file)))
        };
        places
            .iter()
            .filter(|place| place.contains('/'))
            .find_map(matching)
            .map_or(Err("it is a pattern".to_owned()), |file| self.there(file))
    }

    /// The path that it meant and the commit that removed that, if history has one.
    fn removal<'r>(
        &self,
        places: &[String],
        base: &str,
        removals: &'r Removals,
        cited_in: Option<&Commit>,
        tree: &Tree,
    ) -> Option<(&'r String, &'r Commit)> {
        let tail = self.tail();
        let is_bare = !tail.contains('/') && matches!(self.form, Form::Span | Form::Pointer | Form::Argument);
        let was_there_when_cited = |commit: &Commit| cited_in.is_none_or(|cited| cited.time <= commit.time);
        // A bare name such as `config.json` fits many things, so it must have been there when it was written down.
        let counts = |path: &String, commit: &Commit| match places.contains(path) {
            true => !is_bare || was_there_when_cited(commit),
            false => {
                ends_with(path, tail)
                    && path.starts_with(base)
                    && was_there_when_cited(commit)
                    && !self.path.starts_with('/')
            }
        };
        let found =
            removals.named(paths::file_name(tail)).filter(|(path, commit)| !tree.has(path) && counts(path, commit));
        // `/users` and `/logo.png` are URLs more often than files at the root.
        let is_wordlike = !tail.contains('/') && self.path.starts_with('/') && *self.form != Form::Link;
        found.filter(|_| !is_wordlike).max_by_key(|(path, commit)| (places.contains(path), commit.time))
    }

    /// Where history says that a removed file or folder is now.
    fn follow(&self, path: &str, commit: &Commit, removals: &Removals, tree: &Tree) -> Result<Option<String>, Pending> {
        let (mut path, mut commit) = (path.to_owned(), commit);
        for _ in 0..LONGEST_TRAIL {
            let moved = |(from, to): &(String, String)| {
                let inside = from.strip_prefix(&path).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
                to.strip_suffix(inside).map(str::to_owned)
            };
            let Some(to) = self.seen.history.moves.get(commit)?.iter().find_map(moved) else { break };
            match removals.of(&to) {
                _ if tree.has(&to) => return Ok(Some(to)),
                Some(later) => (path, commit) = (to, later),
                None => break,
            }
        }
        Ok(None)
    }

    /// With no history of it: the place that its shape alone shows it to claim, or why it shows none.
    fn place_by_shape<'p>(
        &self,
        places: &'p [String],
        has_history: bool,
        tree: &Tree,
    ) -> Result<&'p str, &'static str> {
        let tail = self.tail();
        let anchored = |place: &&String| {
            let (found, missing) = split_at_gap(place, tree);
            (missing.len() < tail.len() && !found.is_empty()).then_some(found.len())
        };
        let anchor = places.iter().filter(|place| anchored(place).is_some()).max_by_key(anchored);
        let place = anchor.or(places.first()).ok_or("it is outside the project")?;
        let (_, missing) = split_at_gap(place, tree);
        if let Some(why) = unclaimed::made_up(missing) {
            return Err(why);
        }
        let is_file = has_file_extension(tail);
        let is_named_folder = self.path.ends_with('/') || self.path.starts_with("./") || tail.matches('/').count() >= 2;
        // Tools keep files of many optional kinds in their dot folders.
        let is_in_tool_folder =
            place.starts_with('.') && place.contains('/') && !place.starts_with(".github/workflows/");
        let is_claimed = match self.form {
            _ if self.is_example => return Err("it is an example, or still to be made"),
            _ if self.path.starts_with('/') && !(is_file && anchor.is_some()) => {
                return Err("it is a URL path, or outside the project");
            }
            Form::Link => is_file || anchor.is_some(),
            Form::Drawn(_) => (is_file || self.path.ends_with('/')) && !is_in_tool_folder,
            Form::Program => {
                is_file && (anchor.is_some() || self.path.starts_with("./") && self.folder.as_os_str().is_empty())
            }
            Form::Argument => anchor.is_some() && (is_file || is_named_folder) && !has_history,
            Form::Pointer if tail.ends_with(".md") && !tail.contains('/') => !COMMON_DOCUMENTS.contains(&tail),
            // A whole folder that history does not know is more likely another project's.
            Form::Span | Form::Pointer if missing.contains('/') && (has_history || !is_file) => false,
            Form::Span | Form::Pointer => anchor.is_some() && (is_file || is_named_folder) && !is_in_tool_folder,
        };
        if is_claimed { Ok(place) } else { Err("nothing shows it to be a path of this project") }
    }
}

/// The folder that a drawing shows, and the label at its top that stands for that folder. Nothing where under half
/// of the entries near its top are there: then it shows something else.
fn drawn_at<'e>(entries: &'e [String], bases: &[String], tree: &Tree) -> Option<(String, &'e str)> {
    let top = entries.first()?;
    let label = entries
        .get(1)
        .and_then(|second| second.get(..top.trim_end_matches('/').len() + 1))
        .filter(|it| it.starts_with(top.trim_end_matches('/')) && it.ends_with('/'));
    let label = label.filter(|label| entries[1..].iter().all(|entry| entry.starts_with(label)));
    let named = label
        .into_iter()
        .flat_map(|label| by_tail(label.trim_start_matches("./").trim_matches('/'), tree))
        .take(20)
        .cloned();
    let inside = named.chain(bases.iter().cloned()).filter_map(|base| Some((base, label?)));
    let readings: Vec<_> = bases.iter().map(|base| (base.clone(), "")).chain(inside).collect();
    let score = |(base, cut): &(String, &str)| {
        let below = entries
            .iter()
            .skip(usize::from(label.is_some()))
            .filter(|it| it.as_str() != "." && unclaimed::never_a_claim(it).is_none())
            .take(60);
        let places: Vec<_> = below.filter_map(|entry| join(base, entry.strip_prefix(cut)?)).collect();
        // What is under a missing folder is not held against the drawing again.
        let missing = places.iter().filter(|it| {
            !tree.has(it) && (tree.has(paths::parent(it)) || !places.iter().any(|other| other == paths::parent(it)))
        });
        (places.iter().filter(|it| tree.has(it)).count(), missing.count())
    };
    let (best, (there, missing)) =
        readings.iter().rev().map(|reading| (reading, score(reading))).max_by_key(|(_, (there, _))| *there)?;
    (there > 0 && there >= missing).then(|| best.clone())
}
