//! The files that were removed or moved.

use std::collections::HashMap;

use indexmap::IndexMap;
use truth_syntax::paths;

use super::query::{Commit, GitQuery, commits};
use crate::observed::Partial;
use crate::threads::join;

const ONLY_DELETED: &[&str] = &["--diff-filter=D", "--no-renames", "--name-only"];
const ONLY_RENAMED: &[&str] = &["-M", "-l5000", "--diff-filter=R", "--name-status"];

/// Each removed file, and each folder that lost a file, with the newest commit that did it.
#[derive(Debug, Default)]
pub struct Removals {
    by_name: HashMap<String, IndexMap<String, Commit>>,
    /// The clone has its whole history, so a path that is not in it never existed.
    pub has_full_history: bool,
}

impl Removals {
    /// Call this with the newest commit first.
    pub fn add(&mut self, file: &str, commit: &Commit) {
        let folders = file.match_indices('/').map(|(slash, _)| &file[..slash]);
        for path in folders.chain([file]) {
            let namesakes = self
                .by_name
                .entry(paths::file_name(path).to_owned())
                .or_default();
            namesakes
                .entry(path.to_owned())
                .or_insert_with(|| commit.clone());
        }
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = (&String, &Commit)> {
        self.by_name.get(name).into_iter().flatten()
    }

    pub fn of(&self, path: &str) -> Option<&Commit> {
        self.by_name.get(paths::file_name(path))?.get(path)
    }
}

pub fn removals(git: GitQuery) -> Partial<Removals> {
    let mut removals = Removals::default();
    std::thread::scope(|scope| {
        let uncommitted = scope.spawn(|| git.uncommitted(ONLY_DELETED, &[]));
        let log = git.log(ONLY_DELETED, &[]);

        for file in join(uncommitted).lines() {
            removals.add(file, &Commit::UNCOMMITTED);
        }
        for (commit, files) in commits(&log) {
            for file in files.lines().filter(|line| !line.is_empty()) {
                removals.add(file, &commit);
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
