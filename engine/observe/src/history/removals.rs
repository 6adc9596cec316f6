//! The files that were removed.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexMap;
use truth_syntax::paths;

use super::query::{Commit, GitQuery};
use crate::observed::Partial;
use crate::threads::join;

/// The time in which a path was there.
#[derive(Debug)]
pub struct Life {
    /// The position of the oldest commit that added it.
    pub added: usize,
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
    /// `added` is the position of the file's first commit. Call this with the newest removal first.
    pub fn add(&mut self, file: &str, added: usize, removed_in: &Commit) {
        for path in with_folders(file) {
            let name = paths::file_name(path);
            match self
                .by_name
                .get_mut(name)
                .and_then(|namesakes| namesakes.get_mut(path))
            {
                Some(life) => life.added = life.added.min(added),
                None => {
                    let removed_in = removed_in.clone();
                    let namesakes = self.by_name.entry(name.to_owned()).or_default();
                    namesakes.insert(path.to_owned(), Life { added, removed_in });
                }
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
    let (changes, uncommitted) = std::thread::scope(|scope| {
        let uncommitted = scope.spawn(|| git.uncommitted());
        (git.changes(), join(uncommitted))
    });
    let first_position = |file: &str| {
        changes
            .versions(file)
            .first()
            .map_or(0, |first| first.position)
    };
    let mut removals = Removals::default();
    for change in uncommitted.filter(|change| change.is_removal) {
        removals.add(
            change.path,
            first_position(change.path),
            &Commit::UNCOMMITTED,
        );
    }
    let mut committed = Vec::new();
    for (file, versions) in &changes.by_path {
        if let Some(removal) = versions.iter().rfind(|version| version.blob.is_none()) {
            committed.push((removal.position, file, versions[0].position));
        }
    }
    committed.sort_by_key(|(position, ..)| Reverse(*position));
    for (position, file, added) in committed {
        removals.add(file, added, &git.commit_at(position));
    }
    // A repository with one commit has no history to speak of, even if it is not shallow.
    removals.has_full_history = match git.extent() {
        Ok(extent) => !extent.is_shallow && extent.parent.is_some(),
        Err(_) => false,
    };
    git.answer(removals)
}

pub fn birth(git: &GitQuery, file: &str) -> Commit {
    let versions = git.changes().versions(file).iter().rev();
    let first = versions.take_while(|version| version.blob.is_some()).last();
    first.map_or(Commit::UNCOMMITTED, |first| git.commit_at(first.position))
}
