//! What the next commit would hold. It is the disk without the changes that are not staged, so the
//! files that git ignores, such as `.env`, are still there.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use truth_syntax::paths;

use super::backend::{Backend, FileKind, FileList, Stat, Unlisted, Walk};
use super::indexed::{Indexed, Item};
use super::revision::{Blobs, RevisionError, item_of};
use crate::git::{self, Repository, Uncommitted, raw};
use crate::observed::Observed;
use crate::threads::join;

#[derive(Debug)]
pub struct Staged {
    below: Arc<dyn Backend>,
    root: PathBuf,
    /// The files that the index has otherwise than the disk.
    index: Indexed<Blobs>,
    /// Those files, and what is not tracked: all for which the disk does not count.
    hidden: HashSet<PathBuf>,
}

impl Staged {
    pub fn over(below: Arc<dyn Backend>, root: &Path) -> Result<Self, RevisionError> {
        let run = |arguments: &[&str]| git::run(root, arguments);
        let (edited, untracked, index) = std::thread::scope(|scope| {
            let edited = scope.spawn(|| run(&[&["diff-files"], raw::OPTIONS].concat()));
            let untracked = scope.spawn(|| {
                run(&[
                    "ls-files",
                    "-z",
                    "--others",
                    "--exclude-standard",
                    "--directory",
                ])
            });
            let index = run(&["ls-files", "-z", "-v", "--stage"]);
            (join(edited), join(untracked), index)
        });
        let (edited, untracked, index) = (edited?, untracked?, index?);
        // `git add -N` lists a file in the index, and does not stage it.
        let (differing, announced): (Vec<_>, Vec<_>) =
            raw::changes(&edited).partition(|change| change.old_blob().is_some());
        let differing: HashSet<&str> = differing.iter().map(|change| change.path).collect();
        let mut items = Vec::new();
        // Each entry is `<tag> <mode> <id> <stage>\t<path>`.
        for (fields, path) in index
            .split_terminator('\0')
            .filter_map(|entry| entry.split_once('\t'))
        {
            let [tag, mode, id, "0"] = fields.split(' ').collect::<Vec<_>>()[..] else {
                return Err(RevisionError::Unmerged(path.to_owned()));
            };
            let item = item_of(mode, id);
            // git watches only the files that it tags with `H`.
            if (differing.contains(path) || tag != "H") && !matches!(item, Item::Submodule { .. }) {
                items.push((path.to_owned(), item));
            }
        }
        let hidden = items
            .iter()
            .map(|(path, _)| path.as_str())
            .chain(announced.iter().map(|change| change.path))
            .chain(untracked.split_terminator('\0'));
        Ok(Self {
            below,
            root: root.to_owned(),
            hidden: hidden.map(|path| root.join(path)).collect(),
            index: Indexed::new(root, Blobs::of(root), items),
        })
    }

    fn is_hidden(&self, path: &Path) -> bool {
        paths::normalize(path)
            .ancestors()
            .any(|above| self.hidden.contains(above))
    }

    /// The backend that answers for a path, and the path with the links that lead to it resolved.
    fn route(&self, path: &Path) -> (&dyn Backend, PathBuf) {
        let path = match self.index.through_first_link(path) {
            Ok(Some(target)) => paths::normalize(&target),
            _ => path.to_owned(),
        };
        if self.is_hidden(&path) {
            return (&self.index, paths::normalize(&path));
        }
        match self.below.follow_links(&path) {
            Ok(real) if self.is_hidden(&real) => (&self.index, real),
            // A folder may be gone from the disk.
            Err(_) if self.index.has(&path) => (&self.index, path),
            _ => (&*self.below, path),
        }
    }
}

impl Backend for Staged {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        let (backend, path) = self.route(path);
        backend.stat(&path)
    }

    fn stamp(&self, path: &Path) -> Option<u64> {
        self.below.stamp(path).filter(|_| !self.is_hidden(path))
    }

    fn kind_without_following(&self, path: &Path) -> Option<FileKind> {
        let on_disk = self
            .below
            .kind_without_following(path)
            .filter(|_| !self.is_hidden(path));
        on_disk.or_else(|| self.index.kind_without_following(path))
    }

    fn follow_links(&self, path: &Path) -> io::Result<PathBuf> {
        let (backend, path) = self.route(path);
        backend.follow_links(&path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        let (backend, path) = self.route(path);
        backend.open(&path)
    }

    fn walk(&self, walk: &Walk) -> Vec<Unlisted> {
        let on_disk = |path: &Path| {
            if !self.is_hidden(path) {
                (walk.visit)(path);
            }
        };
        let only_in_index = |path: &Path| {
            if self.is_hidden(path) || self.below.kind_without_following(path).is_none() {
                (walk.visit)(path);
            }
        };
        if self.index.has(walk.base) {
            self.index.walk(&Walk {
                visit: &only_in_index,
                ..*walk
            });
        }
        self.below.walk(&Walk {
            visit: &on_disk,
            ..*walk
        })
    }

    fn names_in(&self, folder: &Path) -> io::Result<Vec<String>> {
        let (backend, real) = self.route(folder);
        let mut names = backend.names_in(&real)?;
        names.retain(|name| !self.is_hidden(&real.join(name)));
        names.extend(self.index.names_in(&real).unwrap_or_default());
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn unignored_files(&self, root: &Path) -> FileList {
        let mut list = self.below.unignored_files(root);
        let staged = self.index.unignored_files(root);
        for (names, more) in [
            (&mut list.files, staged.files),
            (&mut list.links, staged.links),
        ] {
            names.retain(|name| !self.is_hidden(&root.join(name)));
            names.extend(more);
        }
        list
    }

    fn tracked_files(&self, root: &Path) -> Observed<Vec<String>> {
        self.below.tracked_files(root)
    }

    fn repository(&self, root: &Path) -> Option<Repository> {
        let mut repository = self.below.repository(root)?;
        if root == self.root {
            repository.uncommitted = Uncommitted::Staged;
        }
        Some(repository)
    }
}
