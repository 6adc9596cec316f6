//! Reads the changes from git, or only the new ones if an earlier run left the others.

use std::collections::HashMap;

use super::changes::Changes;
use super::query::GitQuery;
use crate::threads::map_on_threads;

const CACHE_KEY: &str = "changes";
/// A shorter history is read about as fast as a cache would be.
pub const MIN_COMMITS_TO_CACHE: usize = 200;
/// Most runs come a few commits after the last one.
const RECENT: &str = "--max-count=50";
/// Each git gets at least the first number of commits, and at most the second.
const COMMITS_FOR_ONE_GIT: (usize, usize) = (200, 2000);

pub fn changes(git: &GitQuery) -> Changes {
    let Ok(extent) = git.extent() else {
        return Changes::default();
    };
    let cache = git.cache_of_clone();
    let mut changes: Changes = cache
        .and_then(|cache| cache.load(&CACHE_KEY))
        .unwrap_or_default();
    let (shared, new_ids) = compare(git, &extent.head, &changes);
    changes.truncate(shared);
    if new_ids.is_empty() {
        return changes;
    }

    let cores = rayon::current_num_threads();
    let (fewest, most) = COMMITS_FOR_ONE_GIT;
    let parts: Vec<&[String]> = new_ids
        .chunks(new_ids.len().div_ceil(cores).clamp(fewest, most))
        .collect();
    for parts in parts.chunks(cores) {
        let read = |ids: &&[String]| git.show(&["--raw", "--no-abbrev"], ids, &[]);
        for (ids, log) in parts.iter().zip(map_on_threads(parts, cores, read)) {
            let by_id: HashMap<&str, &str> = GitQuery::entries(&log).collect();
            for id in *ids {
                changes.push(id, by_id.get(id.as_str()).unwrap_or(&""));
            }
        }
    }
    if let Some(cache) =
        cache.filter(|_| changes.ids.len() >= MIN_COMMITS_TO_CACHE && !git.has_failed())
    {
        cache.save(&CACHE_KEY, &changes);
    }
    changes
}

/// How many of the known commits lead to the head, and the commits that follow them.
fn compare(git: &GitQuery, head: &str, known: &Changes) -> (usize, Vec<String>) {
    if let Some(position) = known.ids.iter().rposition(|id| id == head) {
        return (position + 1, Vec::new());
    }
    let positions = known.positions();
    let list = |limit: &[&str]| {
        git.text(&[&["rev-list", "--first-parent"], limit, &[head, "--"]].concat())
    };
    let shared_with = |listing: &str| listing.lines().find_map(|id| Some(positions.get(id)? + 1));
    let recent = (!positions.is_empty()).then(|| list(&[RECENT]));
    let listing = recent
        .filter(|recent| shared_with(recent).is_some())
        .unwrap_or_else(|| list(&[]));
    let new_ids = listing
        .lines()
        .rev()
        .filter(|id| !positions.contains_key(id));
    (
        shared_with(&listing).unwrap_or(0),
        new_ids.map(str::to_owned).collect(),
    )
}
