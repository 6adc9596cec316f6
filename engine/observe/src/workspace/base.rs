//! The commit that a change started from.

use std::path::{Path, PathBuf};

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
