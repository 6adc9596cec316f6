//! The files that were removed or moved.

use std::collections::HashMap;

use indexmap::IndexMap;
use truth_syntax::paths;

use super::query::{Commit, GitQuery};
use crate::observed::Partial;
use crate::threads::join;

const ONLY_DELETED: &[&str] = &["--diff-filter=D", "--no-renames", "--name-only"];
const ADDED_OR_DELETED: &[&str] = &["--diff-filter=AD", "--no-renames", "--name-status"];
const ONLY_RENAMED: &[&str] = &["-M", "-l5000", "--diff-filter=R", "--name-status"];

/// The time in which a path was there.
#[derive(Debug)]
pub struct Life {
    /// The position of the oldest commit that added it.
    added: usize,
    /// The newest commit that removed it.
    pub removed_in: Commit,
}

impl Life {
    pub fn includes(&self, commit: &Commit) -> bool {
        (self.added..self.removed_in.position).contains(&commit.position)
    }
}

/// Each removed file, and each folder that lost a file.
#[derive(Debug, Default)]
pub struct Removals {
    by_name: HashMap<String, IndexMap<String, Life>>,
    /// The clone has its whole history, so a path that is not in it never existed.
    pub has_full_history: bool,
}

impl Removals {
    /// Call this with the newest commit first.
    pub fn add(&mut self, file: &str, commit: &Commit) {
        for path in with_folders(file) {
            let namesakes = self
                .by_name
                .entry(paths::file_name(path).to_owned())
                .or_default();
            namesakes.entry(path.to_owned()).or_insert_with(|| Life {
                added: 0,
                removed_in: commit.clone(),
            });
        }
    }

    /// Notes that a commit added a file. Call this with the newest commit first, too.
    fn note_birth(&mut self, file: &str, commit: &Commit) {
        if self.of(file).is_none() {
            return;
        }
        for path in with_folders(file) {
            let namesakes = self.by_name.get_mut(paths::file_name(path));
            if let Some(life) = namesakes.and_then(|namesakes| namesakes.get_mut(path)) {
                life.added = commit.position;
            }
        }
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = (&String, &Life)> {
        self.by_name.get(name).into_iter().flatten()
    }

    pub fn all(&self) -> impl Iterator<Item = (&String, &Life)> {
        self.by_name.values().flatten()
    }

    pub fn of(&self, path: &str) -> Option<(&String, &Life)> {
        self.by_name
            .get(paths::file_name(path))?
            .get_key_value(path)
    }
}

fn with_folders(file: &str) -> impl Iterator<Item = &str> {
    let folders = file.match_indices('/').map(|(slash, _)| &file[..slash]);
    folders.chain([file])
}

pub fn removals(git: GitQuery) -> Partial<Removals> {
    let mut removals = Removals::default();
    std::thread::scope(|scope| {
        let uncommitted = scope.spawn(|| git.uncommitted(ONLY_DELETED, &[]));
        // Each of these waits for a git of its own.
        scope.spawn(|| git.positions());
        let log = git.log(ADDED_OR_DELETED, &[]);

        for file in join(uncommitted).lines() {
            removals.add(file, &Commit::UNCOMMITTED);
        }
        for (commit, changes) in git.commits(&log) {
            for change in changes.lines() {
                match change.split_once('\t') {
                    Some(("D", file)) => removals.add(file, &commit),
                    Some((_, file)) => removals.note_birth(file, &commit),
                    None => {}
                }
            }
        }
    });
    // A repository with one commit has no history to speak of, even if it is not shallow.
    removals.has_full_history = match git.extent() {
        Ok(extent) => !extent.is_shallow && extent.parent.is_some(),
        Err(_) => false,
    };
    git.answer(removals)
}

/// Paths from the root.
#[derive(Clone, Debug)]
pub struct Move {
    pub from: String,
    pub to: String,
}

pub fn moves(git: GitQuery, commit: &Commit) -> Partial<Vec<Move>> {
    let listing = match &commit.id {
        Some(id) => {
            git.text(&[&["diff-tree", "-r"], ONLY_RENAMED, &[&format!("{id}^"), id]].concat())
        }
        None => git.uncommitted(ONLY_RENAMED, &[]),
    };
    git.answer(listing.lines().filter_map(parse_move).collect())
}

/// Reads `R<score>\t<from>\t<to>`.
fn parse_move(line: &str) -> Option<Move> {
    let (_status, both) = line.split_once('\t')?;
    let (from, to) = both.split_once('\t')?;
    Some(Move {
        from: from.to_owned(),
        to: to.to_owned(),
    })
}
