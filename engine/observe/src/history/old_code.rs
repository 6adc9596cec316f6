//! The source files as they were at earlier commits.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use truth_syntax::paths;

use super::changes::Blob;
use super::query::GitQuery;
use crate::search;

/// The last two commits count as current for every citation.
pub const CURRENT: usize = usize::MAX;

/// About so many bytes of old files are in memory together.
const BYTES_AT_A_TIME: usize = 8 << 20;
const FEW_FILES: usize = 50;
/// A file with one of these in its path was not written for this project, or not by hand.
#[rustfmt::skip]
const BORROWED: &[&str] = &[
    "fixtures/", "vendor/", "third_party/", "node_modules/", ".yarn/", "dist/", ".min.", "imports.d.ts",
];

#[derive(Clone, Copy)]
pub struct OldFile<'a> {
    pub blob: Blob,
    pub path: &'a str,
    /// The position of the newest of the compared commits that has this content.
    pub position: usize,
}

/// The files of the commits at these positions, and of the last two, that have changed since. Only
/// they can have lost a name. The newest come first.
pub fn old_files<'a>(git: &GitQuery<'a>, positions: &BTreeSet<usize>) -> Vec<OldFile<'a>> {
    let edited = git
        .uncommitted()
        .filter(|change| change.was_regular && is_handwritten_code(change.path));
    let mut files: Vec<OldFile> = edited
        .filter_map(|change| {
            Some(OldFile {
                blob: change.old_blob?,
                path: change.path,
                position: CURRENT,
            })
        })
        .collect();

    let changes = git.changes();
    for (path, versions) in &changes.by_path {
        let replaced = versions.array_windows().filter(|[old, _]| old.is_regular);
        let compared = replaced.filter_map(|[old, next]| {
            let position = if next.position + 1 == changes.ids.len() {
                CURRENT
            } else {
                *positions.range(old.position..next.position).next_back()?
            };
            Some(OldFile {
                blob: old.blob?,
                path,
                position,
            })
        });
        let mut compared = compared.peekable();
        if compared.peek().is_some() && is_handwritten_code(path) {
            files.extend(compared);
        }
    }
    files.sort_by_key(|file| Reverse(file.position));
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.blob));
    files
}

pub fn blob_names<'f>(files: impl IntoIterator<Item = &'f OldFile<'f>>) -> String {
    files
        .into_iter()
        .map(|file| file.blob.name() + "\n")
        .collect()
}

/// Splits the files so that each part's contents fit in memory.
pub fn batches<'f, 'a>(git: &GitQuery, files: &'f [OldFile<'a>]) -> Vec<&'f [OldFile<'a>]> {
    // So few are not worth one more git.
    if files.len() <= FEW_FILES {
        return Vec::from_iter((!files.is_empty()).then_some(files));
    }
    let arguments = ["cat-file", "--batch-check=%(objectsize)", "--buffer"];
    let sizes = git.text_for(&arguments, blob_names(files));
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

fn is_handwritten_code(path: &str) -> bool {
    // Data declares nothing, and is often large.
    let is_data = matches!(
        paths::extension(path),
        Some("json" | "yaml" | "yml" | "ipynb")
    );
    search::is_code(path) && !is_data && !BORROWED.iter().any(|sign| path.contains(sign))
}
