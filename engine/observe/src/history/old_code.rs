//! The source files as they were at earlier commits.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::extent::Extent;
use super::query::{Commit, GitQuery};
use crate::search;

/// The last two commits count as current for every citation.
const CURRENT: u64 = u64::MAX;

pub struct OldFile {
    pub blob: String,
    pub path: String,
    /// The time of the newest of the compared commits that has this content.
    pub time: u64,
}

/// The files of these commits and of the last two that have changed since, the newest first.
/// Only they can have lost a name.
pub fn old_files(git: &GitQuery, extent: &Extent, commits: &BTreeSet<&Commit>) -> Vec<OldFile> {
    let parent = extent.parent.as_deref().map(|id| (id, CURRENT));
    let earlier = commits
        .iter()
        .rev()
        .filter_map(|commit| Some((commit.id.as_deref()?, commit.time)))
        .filter(|(id, _)| *id != extent.head);
    let versions: Vec<(&str, u64)> = parent.into_iter().chain(earlier).collect();

    // Each version is compared with the next newer one, so that no change is listed twice.
    let mut pairs = String::new();
    let mut newer = extent.head.as_str();
    for (id, _) in &versions {
        pairs.push_str(&format!("{newer} {id}\n"));
        newer = id;
    }
    let uncommitted = git.uncommitted(&[], &[]);
    let diffs = git.text_for(&["diff-tree", "-r", "--always", "--stdin"], pairs);

    let mut by_blob = IndexMap::new();
    let mut times = versions.iter().map(|(_, time)| *time);
    let mut time = CURRENT;
    for line in uncommitted.lines().chain(diffs.lines()) {
        // Each diff starts with a commit's id on a line of its own.
        if !line.starts_with(':') {
            time = times.next().unwrap_or(time);
        } else if let Some((blob, path)) = old_source_file(line) {
            by_blob.entry(blob).or_insert_with(|| OldFile {
                blob: blob.to_owned(),
                path: path.to_owned(),
                time,
            });
        }
    }
    by_blob.into_values().collect()
}

/// The old blob and the path in `:<old mode> <new mode> <old blob> <new blob> <status>\t<path>`.
fn old_source_file(line: &str) -> Option<(&str, &str)> {
    let (fields, path) = line.split_once('\t')?;
    let was_regular_file = fields.starts_with(":100");
    let is_source = search::is_code(path) && !path.contains("fixtures/");
    let old_blob = fields.split(' ').nth(2)?;
    (was_regular_file && is_source).then_some((old_blob, path))
}
