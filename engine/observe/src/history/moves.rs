//! The files that a commit, or the work since the last one, has moved.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use truth_syntax::encoding::decode;
use truth_syntax::paths;

use super::query::{Commit, GitQuery};
use crate::limits::MANIFEST_LIMIT;
use crate::workspace::Project;

const ONLY_RENAMED: &[&str] = &["-M", "-l5000", "--diff-filter=R", "--name-status"];
/// With more pairs than this, only files of the same name are compared.
const MAX_PAIRS: usize = 10_000;

/// Paths from the root.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Move {
    pub from: String,
    pub to: String,
}

pub fn moves_in(git: &GitQuery, project: &Project, commit: &Commit) -> Vec<Move> {
    let Some(id) = &commit.id else {
        return uncommitted_moves(git, project);
    };
    if commit.position == 0 {
        return Vec::new();
    }
    git.cached(&("moves", id), || {
        parse(&git.text(&[&["diff-tree", "-r"], ONLY_RENAMED, &[&format!("{id}^"), id]].concat()))
    })
}

/// The moves between the commit from which history is read and the files on disk.
pub fn uncommitted_moves(git: &GitQuery, project: &Project) -> Vec<Move> {
    let mut removed: Vec<_> = git
        .uncommitted()
        .filter(|change| change.is_removal)
        .collect();
    if removed.is_empty() {
        return Vec::new();
    }
    let mut moves =
        parse(&git.text(&[&["diff-index"], ONLY_RENAMED, &[git.head(), "--"]].concat()));
    let moved: HashSet<&str> = moves.iter().map(|moved| moved.from.as_str()).collect();
    removed.retain(|change| change.was_regular && !moved.contains(change.path));
    if removed.is_empty() {
        return moves;
    }

    // git does not see where a plain `mv` went until that file is staged.
    let listing = git.text(crate::git::LIST_UNTRACKED);
    let untracked: Vec<&str> = listing.split_terminator('\0').collect();
    let compares_all = removed.len() * untracked.len() <= MAX_PAIRS;
    for change in removed {
        let may_be_it = |path: &&&str| {
            paths::file_name(path) == paths::file_name(change.path)
                || (compares_all && paths::extension(path) == paths::extension(change.path))
        };
        let candidates: Vec<&str> = untracked.iter().filter(may_be_it).copied().collect();
        let old_text = change
            .old_blob
            .filter(|_| !candidates.is_empty())
            .and_then(|blob| git.blob(blob))
            .map(decode);
        if let Some(path) = old_text.and_then(|text| most_alike(&text, &candidates, project)) {
            moves.push(Move {
                from: change.path.to_owned(),
                to: path.to_owned(),
            });
        }
    }
    moves
}

/// The one file that shares the most lines with the text, and at least half of them, as for git.
fn most_alike<'p>(text: &str, paths: &[&'p str], project: &Project) -> Option<&'p str> {
    let old_lines: HashSet<&str> = text.lines().collect();
    let shared_percent = |path: &str| {
        let bytes = project
            .workspace
            .read_bytes(&project.root.join(path), MANIFEST_LIMIT)
            .ok()?;
        let text = decode(bytes);
        let lines: HashSet<&str> = text.lines().collect();
        (100 * lines.intersection(&old_lines).count()).checked_div(lines.len().max(old_lines.len()))
    };
    let mut scored: Vec<(usize, &str)> = paths
        .iter()
        .filter_map(|path| Some((shared_percent(path)?, *path)))
        .collect();
    scored.sort_unstable();
    let (best, path) = scored.pop()?;
    let has_rival = scored.last().is_some_and(|(second, _)| *second == best);
    (best >= 50 && !has_rival).then_some(path)
}

/// Each line is `R<score>\t<from>\t<to>`.
fn parse(listing: &str) -> Vec<Move> {
    let parse_line = |line: &str| {
        let (_status, both) = line.split_once('\t')?;
        let (from, to) = both.split_once('\t')?;
        Some(Move {
            from: from.to_owned(),
            to: to.to_owned(),
        })
    };
    listing.lines().filter_map(parse_line).collect()
}
