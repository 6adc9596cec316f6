//! The files that a commit, or the work since the last one, has moved.

use std::collections::HashSet;

use indexmap::IndexMap;
use truth_syntax::encoding::decode;
use truth_syntax::paths;

use super::commit::CommitId;
use super::query::GitQuery;
use crate::git::Uncommitted;
use crate::git::raw;
use crate::limits::MANIFEST_LIMIT;
use crate::workspace::Project;

const FIND_RENAMES: &[&str] = &["-M", "-l5000", "--diff-filter=ADR"];
/// Beyond the square of this many pairs, only the files that a question is about are compared.
const QUICK_LIMIT: usize = 20;
/// A file that keeps this many percent of its content has not lost a part to another.
const WHOLE_SIMILARITY: usize = 70;
/// So many of a folder's files show where it went.
const SAMPLE_SIZE: usize = 20;
/// They must fit on a command line.
const MAX_CANDIDATES: usize = 1000;
/// With more pairs than this, only files of the same name are compared.
const MAX_PAIRS: usize = 10_000;

/// Paths from the root.
#[derive(Clone, Debug)]
pub struct Move {
    pub from: String,
    pub to: String,
    /// In percent.
    similarity: usize,
}

#[derive(Clone, Default)]
pub struct Moves {
    pub moves: Vec<Move>,
    /// The files that went or came, and are in no move.
    removed: Vec<String>,
    added: Vec<String>,
}

impl Moves {
    fn parse(listing: &str) -> Self {
        let mut all = Self::default();
        for change in raw::changes(listing) {
            let path = change.path.to_owned();
            match change.moved_to.map(str::to_owned) {
                // All empty files are alike, so git pairs any two.
                Some(to) if change.old_blob().is_some_and(raw::Blob::is_empty) => {
                    all.removed.push(path);
                    all.added.push(to);
                }
                Some(to) => all.moves.push(Move {
                    from: path,
                    to,
                    similarity: change.similarity,
                }),
                None if change.is_removal => all.removed.push(path),
                None => all.added.push(path),
            }
        }
        all
    }

    fn removed_in(&self, path: &str) -> impl Iterator<Item = &String> {
        self.removed
            .iter()
            .filter(move |file| paths::is_within(file, path))
    }

    fn is_too_large_to_compare(&self) -> bool {
        self.removed.len() * self.added.len() > QUICK_LIMIT * QUICK_LIMIT
    }

    /// A folder went where most of its files did.
    pub fn destination(&self, path: &str) -> Option<String> {
        if let Some(moved) = self.moves.iter().find(|moved| moved.from == path) {
            return Some(moved.to.clone());
        }
        let mut counts: IndexMap<&str, usize> = IndexMap::new();
        let mut total = self
            .removed
            .iter()
            .filter(|file| paths::is_within(file, path))
            .count();
        for moved in self
            .moves
            .iter()
            .filter(|moved| paths::is_within(&moved.from, path))
        {
            total += 1;
            if let Some(folder) = moved.to.strip_suffix(&moved.from[path.len()..]) {
                *counts.entry(folder).or_default() += 1;
            }
        }
        let (folder, count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        (2 * count > total).then(|| folder.to_owned())
    }

    /// Whether git's choice may be only the larger of the parts that a file or folder was split into.
    pub fn may_be_split(&self, path: &str, new_path: &str) -> bool {
        let is_other_part = |moved: &Move, added: &String| {
            *added != moved.to
                && paths::parent(added) == paths::parent(&moved.to)
                && paths::extension(added) == paths::extension(&moved.to)
        };
        let mut weak = self
            .moves
            .iter()
            .filter(|moved| moved.from == path && moved.similarity < WHOLE_SIMILARITY);
        let went_elsewhere = |moved: &Move| {
            paths::is_within(&moved.from, path) && !paths::is_within(&moved.to, new_path)
        };
        weak.any(|moved| self.added.iter().any(|added| is_other_part(moved, added)))
            || self.moves.iter().any(went_elsewhere)
    }

    /// The new paths of this one's name, and those that differ from it only in their ending. So
    /// `logo.svg` may replace `logo.png`, and `cart/` may replace `cart.rs`.
    pub fn replacements(&self, path: &str) -> Vec<String> {
        let stem = paths::without_extension(path);
        let new_files = self
            .added
            .iter()
            .chain(self.moves.iter().map(|moved| &moved.to));
        let new_paths =
            new_files.flat_map(|file| paths::folders_above(file).chain([file.as_str()]));
        let is_alike = |new: &&str| {
            paths::file_name(new) == paths::file_name(path) || paths::without_extension(new) == stem
        };
        let alike: IndexMap<&str, ()> = new_paths.filter(is_alike).map(|new| (new, ())).collect();
        alike.into_keys().map(str::to_owned).collect()
    }
}

/// All moves of a small change, and those of a large one that keep the content.
pub fn between(git: &GitQuery, commits: [CommitId; 2]) -> Moves {
    let exact = compare(git, commits, &["-M100%"]);
    match exact.removed.is_empty() || exact.added.is_empty() || exact.is_too_large_to_compare() {
        true => exact,
        false => compare(git, commits, &[]),
    }
}

/// `quick`, and the moves of a large change that keep the names of the files in this path.
pub fn with_namesakes(
    git: &GitQuery,
    commits: [CommitId; 2],
    quick: &Moves,
    path: &str,
) -> Option<Moves> {
    let inside = quick.removed_in(path);
    let names = HashSet::<&str>::from_iter(inside.map(|file| paths::file_name(file)));
    let is_namesake = |file: &&String| names.contains(paths::file_name(file));
    if !quick.is_too_large_to_compare() || !quick.added.iter().any(|file| is_namesake(&file)) {
        return None;
    }
    let files = quick.removed.iter().chain(&quick.added).filter(is_namesake);
    let mut files = Vec::from_iter(files.map(String::as_str));
    if files.len() > MAX_CANDIDATES {
        files.clear();
    }
    let limit = format!("-l{QUICK_LIMIT}");
    let mut all = quick.clone();
    all.moves
        .extend(compare(git, commits, &[&[&limit, "--"], &files[..]].concat()).moves);
    all.moves.sort_by(|left, right| left.from.cmp(&right.from));
    all.moves.dedup_by(|left, right| left.from == right.from);
    let moved =
        HashSet::<&String>::from_iter(all.moves.iter().flat_map(|moved| [&moved.from, &moved.to]));
    all.removed.retain(|file| !moved.contains(file));
    all.added.retain(|file| !moved.contains(file));
    Some(all)
}

/// Where a path went, if `quick` was too large a change for git to compare all of its files.
pub fn look_closer(
    git: &GitQuery,
    commits: [CommitId; 2],
    quick: &Moves,
    path: &str,
) -> Option<String> {
    let removed = quick.removed_in(path);
    let removed: Vec<&String> = removed.take(SAMPLE_SIZE).collect();
    // A file that has the name of another one that went is most likely that one.
    let others = quick
        .removed
        .iter()
        .filter(|file| !paths::is_within(file, path));
    let mut taken = HashSet::<&str>::from_iter(others.map(|file| paths::file_name(file)));
    removed
        .iter()
        .for_each(|file| _ = taken.remove(paths::file_name(file)));
    let may_be_one = |added: &&String| {
        !taken.contains(paths::file_name(added))
            && removed
                .iter()
                .any(|file| paths::extension(file) == paths::extension(added))
    };
    let added: Vec<&String> = quick
        .added
        .iter()
        .filter(may_be_one)
        .take(MAX_CANDIDATES)
        .collect();
    if added.is_empty() || !quick.is_too_large_to_compare() {
        return None;
    }
    let with_files = |files: &[&String]| {
        let files = files.iter().map(|file| file.as_str());
        compare(
            git,
            commits,
            &Vec::from_iter(std::iter::once("--").chain(files)),
        )
    };
    let new_path = with_files(&[removed, added].concat()).destination(path)?;
    // Another file that went may be more like the new one.
    let rivals = quick
        .removed
        .iter()
        .filter(|file| paths::extension(file) == paths::extension(&new_path));
    let rivals: Vec<&String> = rivals.take(MAX_CANDIDATES).chain([&new_path]).collect();
    let is_folder = !quick.added.contains(&new_path);
    (is_folder || with_files(&rivals).destination(path).is_some()).then_some(new_path)
}

fn compare(git: &GitQuery, commits: [CommitId; 2], more: &[&str]) -> Moves {
    let commits = commits.map(|id| id.to_string());
    let commits = commits.each_ref().map(String::as_str);
    let run = |git: &GitQuery, similarity| {
        git.text(
            &[
                &["diff-tree"],
                raw::OPTIONS,
                FIND_RENAMES,
                &[similarity],
                &commits,
                more,
            ]
            .concat(),
        )
    };
    // Without a large file's content git cannot compare files, and then still finds exact moves.
    let first_try = git.sibling();
    let listing = run(&first_try, "-M");
    Moves::parse(&if first_try.failure().is_none() {
        listing
    } else {
        run(git, "-M100%")
    })
}

/// The moves between the commit from which history is read and the files on disk.
pub fn uncommitted(git: &GitQuery, project: &Project) -> Moves {
    let mut removed: Vec<_> = git
        .uncommitted()
        .filter(|change| change.is_removal)
        .collect();
    let Some(head) = git.head().filter(|_| !removed.is_empty()) else {
        return Moves::default();
    };
    let head = head.id.to_string();
    let changes = if git.is_of_staged() {
        Uncommitted::Staged
    } else {
        Uncommitted::OnDisk
    };
    let mut all = Moves::parse(
        &git.text(
            &[
                changes.diff_command(),
                raw::OPTIONS,
                FIND_RENAMES,
                &[&head, "--"],
            ]
            .concat(),
        ),
    );
    let moved: HashSet<&str> = all.moves.iter().map(|moved| moved.from.as_str()).collect();
    removed.retain(|change| change.was_regular && !moved.contains(change.path));
    if removed.is_empty() || git.is_of_staged() {
        return all;
    }

    // git does not see where a plain `mv` went until that file is staged.
    let listing = git.text(crate::git::LIST_UNTRACKED);
    let untracked: Vec<&str> = listing.split_terminator('\0').collect();
    all.added
        .extend(untracked.iter().map(|file| (*file).to_owned()));
    let compares_all = removed.len() * untracked.len() <= MAX_PAIRS;
    for change in removed {
        let may_be_it = |path: &&&str| {
            paths::file_name(path) == paths::file_name(change.path)
                || (compares_all && paths::extension(path) == paths::extension(change.path))
        };
        let candidates: Vec<&str> = untracked.iter().filter(may_be_it).copied().collect();
        let old_text = change
            .old_blob()
            .filter(|_| !candidates.is_empty())
            .and_then(|blob| git.blob(blob))
            .map(decode);
        if let Some((similarity, path)) =
            old_text.and_then(|text| most_alike(&text, &candidates, project))
        {
            all.removed.retain(|file| file != change.path);
            all.moves.push(Move {
                from: change.path.to_owned(),
                to: path.to_owned(),
                similarity,
            });
        }
    }
    all
}

/// The one file that shares the most lines with the text, and at least half of them, as for git.
fn most_alike<'p>(text: &str, paths: &[&'p str], project: &Project) -> Option<(usize, &'p str)> {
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
    (best >= 50 && !has_rival).then_some((best, path))
}
