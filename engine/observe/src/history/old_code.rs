//! The source files as they were at earlier commits.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use truth_syntax::paths;

use super::extent::Extent;
use super::query::{Commit, GitQuery};
use crate::search;

/// The last two commits count as current for every citation.
const CURRENT: usize = usize::MAX;

/// About so many bytes of old files are in memory together.
const BYTES_AT_A_TIME: usize = 16 << 20;
const FEW_FILES: usize = 50;
/// A file with one of these in its path was not written for this project, or not by hand.
#[rustfmt::skip]
const BORROWED: &[&str] = &[
    "fixtures/", "vendor/", "third_party/", "node_modules/", ".yarn/", "dist/", ".min.", "imports.d.ts",
];

pub struct OldFile {
    pub blob: String,
    pub path: String,
    /// The position of the newest of the compared commits that has this content.
    pub position: usize,
}

/// The files of these commits and of the last two that have changed since, the newest first.
/// Only they can have lost a name.
pub fn old_files(git: &GitQuery, extent: &Extent, commits: &BTreeSet<&Commit>) -> Vec<OldFile> {
    let parent = extent.parent.as_deref().map(|id| (id, CURRENT));
    let earlier = commits
        .iter()
        .rev()
        .filter_map(|commit| Some((commit.id.as_deref()?, commit.position)))
        .filter(|(id, _)| *id != extent.head);
    let versions: Vec<(&str, usize)> = parent.into_iter().chain(earlier).collect();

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
    let mut positions = versions.iter().map(|(_, position)| *position);
    let mut position = CURRENT;
    for line in uncommitted.lines().chain(diffs.lines()) {
        // Each diff starts with a commit's id on a line of its own.
        if !line.starts_with(':') {
            position = positions.next().unwrap_or(position);
        } else if let Some((blob, path)) = old_source_file(line) {
            by_blob.entry(blob).or_insert_with(|| OldFile {
                blob: blob.to_owned(),
                path: path.to_owned(),
                position,
            });
        }
    }
    by_blob.into_values().collect()
}

/// Splits the files so that each part's contents fit in memory.
pub fn batches<'f>(git: &GitQuery, files: &'f [OldFile]) -> Vec<&'f [OldFile]> {
    // So few are not worth one more git.
    if files.len() <= FEW_FILES {
        return Vec::from_iter((!files.is_empty()).then_some(files));
    }
    let blob_ids: String = files.iter().flat_map(|file| [&file.blob, "\n"]).collect();
    let sizes = git.text_for(
        &["cat-file", "--batch-check=%(objectsize)", "--buffer"],
        blob_ids,
    );
    let mut batches = Vec::new();
    let (mut start, mut total) = (0, 0);
    for (index, size) in sizes.lines().enumerate().take(files.len()) {
        if total > BYTES_AT_A_TIME {
            batches.push(&files[start..index]);
            (start, total) = (index, 0);
        }
        total += size.parse::<usize>().unwrap_or_default();
    }
    batches.push(&files[start..]);
    batches
}

/// The old blob and the path in `:<old mode> <new mode> <old blob> <new blob> <status>\t<path>`.
fn old_source_file(line: &str) -> Option<(&str, &str)> {
    let (fields, path) = line.split_once('\t')?;
    let was_regular_file = fields.starts_with(":100");
    // Data declares nothing, and is often large.
    let is_data = matches!(
        paths::extension(path),
        Some("json" | "yaml" | "yml" | "ipynb")
    );
    let is_source =
        search::is_code(path) && !is_data && !BORROWED.iter().any(|sign| path.contains(sign));
    let old_blob = fields.split(' ').nth(2)?;
    (was_regular_file && is_source).then_some((old_blob, path))
}
