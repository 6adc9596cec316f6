//! The commit that a change started from.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use truth_syntax::agents;
use truth_syntax::encoding::decode;
use truth_syntax::source_code::Language;

use super::revision::{self, RevisionError};
use crate::cache::hash_of;
use crate::git;
use crate::observed::ObserveError;
use crate::threads::join;

#[derive(Clone, Debug)]
pub struct Base {
    pub root: PathBuf,
    pub commit: String,
    /// The clone may lack the commits between this one and `HEAD`.
    pub is_shallow: bool,
}

/// A file that differs from the base's.
pub struct Change {
    /// From the root.
    pub path: String,
    /// `None` for a new file.
    pub old_text: Option<String>,
    /// Only its content has changed.
    pub is_edit: bool,
}

impl Base {
    /// The merge base of the revision and `HEAD`. If a shallow clone does not reach one, the
    /// revision itself.
    pub fn find(folder: &Path, revision: &str) -> Result<Self, RevisionError> {
        let root = revision::root_of(folder)?;
        let (commit, shallow) = std::thread::scope(|scope| {
            let shallow =
                scope.spawn(|| git::run(&root, &["rev-parse", "--is-shallow-repository"]));
            (revision::commit_id(&root, revision), join(shallow))
        });
        let (commit, is_shallow) = (commit?, shallow?.trim() == "true");
        let commit = match git::run(&root, &["merge-base", &commit, "HEAD"]) {
            Ok(merge_base) => merge_base.trim().to_owned(),
            Err(_) if is_shallow => commit,
            Err(_) => return Err(RevisionError::Unrelated(revision.to_owned())),
        };
        Ok(Self {
            root,
            commit,
            is_shallow,
        })
    }

    /// The files that differ from this commit's, whether git tracks them or not.
    pub fn changes(&self) -> Result<Vec<Change>, ObserveError> {
        let run = |arguments: &[&str]| git::run(&self.root, arguments);
        let (raw, untracked, flagged) = std::thread::scope(|scope| {
            let untracked = scope.spawn(|| run(git::LIST_UNTRACKED));
            let flagged = scope.spawn(|| run(&["ls-files", "-z", "-v"]));
            let options = [
                "-z",
                "--raw",
                "--no-abbrev",
                "--no-renames",
                "--ignore-submodules=none",
            ];
            (
                run(&[&["diff-index"], &options[..], &[&self.commit, "--"]].concat()),
                join(untracked),
                join(flagged),
            )
        });
        let (raw, untracked, flagged) = (raw?, untracked?, flagged?);
        let fields: Vec<&str> = raw.split_terminator('\0').collect();
        // Each change is `:<old mode> <new mode> <old id> <new id> <status>`, then its path.
        let listed = fields.as_chunks().0.iter().map(|[meta, path]| {
            let mut modes = meta.trim_start_matches(':').split(' ');
            (*path, modes.next() == modes.next())
        });
        let removed = fields
            .as_chunks()
            .0
            .iter()
            .filter(|[meta, _]| meta.ends_with('D'));
        let removed: HashSet<&str> = removed.map(|[_, path]| *path).collect();
        let unwatched = revision::unwatched(&flagged).map(|path| (path, false));
        let untracked = untracked
            .split_terminator('\0')
            .map(|path| (path.trim_end_matches('/'), false));
        let mut changes: Vec<Change> = (listed.chain(unwatched).chain(untracked))
            .map(|(path, is_edit)| Change {
                path: path.to_owned(),
                old_text: None,
                is_edit,
            })
            .collect();
        let names = changes
            .iter()
            .map(|change| format!("{}:{}", self.commit, change.path))
            .collect();
        let mut is_same = vec![false; changes.len()];
        let mut note = |index: usize, bytes: Vec<u8>| {
            // git also lists a file that was only saved again.
            let path = self.root.join(&changes[index].path);
            is_same[index] =
                changes[index].is_edit && std::fs::read(path).is_ok_and(|now| now == bytes);
            changes[index].old_text = Some(decode(bytes));
        };
        let read = git::read_blobs(&self.root, names, &mut note);
        // An edited picture or data file that a clone lacks declared nothing.
        let may_have_names = |path: &str| {
            let is_data = path.ends_with(".json") && !path.ends_with("package.json");
            agents::is_document(path) || (Language::of(path).is_known() && !is_data)
        };
        let is_unread = |change: &Change| {
            let is_needed = removed.contains(change.path.as_str())
                || (change.is_edit && may_have_names(&change.path));
            is_needed && change.old_text.is_none()
        };
        read.map_err(|error| git::explain(&error, &self.root))?;
        if changes.iter().any(is_unread) {
            return Err(ObserveError::unavailable(
                "this clone lacks the content of an old file",
            ));
        }
        let changed = changes
            .into_iter()
            .zip(is_same)
            .filter(|(_, is_same)| !is_same);
        Ok(changed.map(|(change, _)| change).collect())
    }

    /// Those of the files that git ignores and does not track, as paths from the root.
    pub fn ignored_among<'p>(
        &self,
        files: impl IntoIterator<Item = &'p PathBuf>,
    ) -> Result<Vec<String>, ObserveError> {
        let inside = files
            .into_iter()
            .filter_map(|file| file.strip_prefix(&self.root).ok()?.to_str());
        let mut arguments = vec![
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--",
        ];
        let option_count = arguments.len();
        arguments.extend(inside);
        if arguments.len() == option_count {
            return Ok(Vec::new());
        }
        let listing = git::run(&self.root, &arguments)?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }
}

/// Enough of a checkout's state to tell quickly whether anything has changed.
pub struct WorkState {
    pub head: String,
    pub is_clean: bool,
    pub digest: u64,
}

impl WorkState {
    pub fn of(root: &Path) -> Result<Self, ObserveError> {
        let (head, edited, untracked) = std::thread::scope(|scope| {
            let edited =
                scope.spawn(|| git::run(root, &["diff-index", "-z", "--name-only", "HEAD", "--"]));
            let untracked = scope.spawn(|| git::run(root, git::LIST_UNTRACKED));
            (
                git::run(root, &["rev-parse", "--verify", "HEAD"]),
                join(edited),
                join(untracked),
            )
        });
        let head = head?.trim().to_owned();
        let listing = edited? + &untracked?;
        let size_and_time = |file: &str| {
            let metadata = root.join(file).symlink_metadata().ok()?;
            Some((metadata.len(), metadata.modified().ok()))
        };
        let stats: Vec<_> = listing.split_terminator('\0').map(size_and_time).collect();
        Ok(Self {
            is_clean: listing.is_empty(),
            digest: hash_of(&(&head, &listing, stats)),
            head,
        })
    }
}
