//! The disk, together with what a git checkout leaves out of it: the files outside a sparse
//! checkout, and submodules that are not checked out. Without these, they would seem to be gone.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::backend::{Backend, FileKind, FileList, Stat, Unlisted, Walk};
use super::base::Base;
use super::disk::{Disk, submodules};
use super::indexed::{Indexed, Item};
use super::revision::{Blobs, item_of};
use crate::git::{self, Repository};
use crate::io_error::is_absent;
use crate::observed::{ObserveError, Observed};
use crate::threads::OnceMap;

/// What one checkout leaves out. `None` if it is whole.
type Omitted = Result<Option<Arc<Indexed<Blobs>>>, ObserveError>;

#[derive(Debug, Default)]
pub struct Checkout {
    by_root: OnceMap<PathBuf, Omitted>,
    /// The commit that a change is compared with, if one is.
    base: Option<Base>,
}

impl Checkout {
    pub fn on_top_of(base: &Base) -> Self {
        Self {
            base: Some(base.clone()),
            ..Self::default()
        }
    }

    fn omitted_around(&self, path: &Path) -> Omitted {
        match path.ancestors().find(|above| above.join(".git").exists()) {
            Some(root) => self.by_root.get(root.to_owned(), || omitted(root)),
            None => Ok(None),
        }
    }

    /// Asks the disk, and for a path that is not on it, what the checkout leaves out.
    fn ask<T>(&self, path: &Path, ask: impl Fn(&dyn Backend) -> io::Result<T>) -> io::Result<T> {
        match ask(&Disk) {
            Err(error) if is_absent(&error) => match self.omitted_around(path) {
                Ok(Some(omitted)) => ask(&*omitted),
                Ok(None) => Err(error),
                Err(unseen) => Err(unseen.into_io()),
            },
            answer => answer,
        }
    }
}

impl Backend for Checkout {
    fn is_disk(&self) -> bool {
        true
    }

    fn stat(&self, path: &Path) -> io::Result<Stat> {
        self.ask(path, |backend| backend.stat(path))
    }

    fn stamp(&self, path: &Path) -> Option<u64> {
        Disk.stamp(path)
    }

    fn kind_without_following(&self, path: &Path) -> Option<FileKind> {
        Disk.kind_without_following(path)
    }

    fn follow_links(&self, path: &Path) -> io::Result<PathBuf> {
        self.ask(path, |backend| backend.follow_links(path))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        self.ask(path, |backend| backend.open(path))
    }

    fn walk(&self, walk: &Walk) -> Vec<Unlisted> {
        let mut unlisted = Disk.walk(walk);
        match self.omitted_around(walk.base) {
            Ok(Some(omitted)) if omitted.has(walk.base) => unlisted.extend(omitted.walk(walk)),
            Ok(_) => {}
            Err(error) => unlisted.push(Unlisted::new(walk.base, error)),
        }
        unlisted
    }

    fn names_in(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.ask(folder, |backend| backend.names_in(folder))
    }

    fn unignored_files(&self, root: &Path) -> FileList {
        let mut list = Disk.unignored_files(root);
        match self.omitted_around(root) {
            Ok(Some(omitted)) => {
                let more = omitted.unignored_files(root);
                list.files.extend(more.files);
                list.links.extend(more.links);
                list.unlisted.extend(more.unlisted);
            }
            Ok(None) => {}
            Err(error) => list.unlisted.push(Unlisted::new(root, error)),
        }
        list
    }

    fn tracked_files(&self, root: &Path) -> Observed<Vec<String>> {
        Disk.tracked_files(root)
    }

    fn repository(&self, root: &Path) -> Option<Repository> {
        let mut repository = Disk.repository(root)?;
        match self.base.as_ref().filter(|base| base.root == root) {
            Some(base) if base.is_shallow => repository.head.clone_from(&base.commit),
            base => repository.base = base.map(|base| base.commit.clone()),
        }
        Some(repository)
    }
}

fn omitted(root: &Path) -> Omitted {
    let mut items = empty_submodules(root);
    if may_be_sparse(root) {
        let index = git::run(root, &["ls-files", "-z", "-t", "--stage"])?;
        let skipped = index.split_terminator('\0').filter_map(parse_skipped);
        items.extend(skipped.filter(|(path, _)| root.join(path).symlink_metadata().is_err()));
    }
    Ok((!items.is_empty()).then(|| Arc::new(Indexed::new(root, Blobs::of(root), items))))
}

/// Starting git would double the time of a small run, so its files are looked at first.
fn may_be_sparse(root: &Path) -> bool {
    let dot_git = root.join(".git");
    // In a worktree or a submodule, `.git` is a file that names the real folder.
    let link = fs::read_to_string(&dot_git).unwrap_or_default();
    let git_folder = match link.strip_prefix("gitdir:") {
        Some(folder) => root.join(folder.trim()),
        None => dot_git,
    };
    git_folder.join("info/sparse-checkout").exists()
}

/// Reads `S <mode> <id> <stage>\t<path>`. Other letters than `S` are for files that are checked out.
fn parse_skipped(line: &str) -> Option<(String, Item<String>)> {
    let (fields, path) = line.strip_prefix("S ")?.split_once('\t')?;
    let mut fields = fields.split(' ');
    Some((path.to_owned(), item_of(fields.next()?, fields.next()?)))
}

/// git leaves an empty folder for a submodule that is not checked out.
fn empty_submodules(root: &Path) -> Vec<(String, Item<String>)> {
    let is_empty = |path: &String| {
        fs::read_dir(root.join(path)).is_ok_and(|mut inside| inside.next().is_none())
    };
    let empty = submodules(root).into_iter().filter(is_empty);
    empty
        .map(|path| {
            (
                path,
                Item::Submodule {
                    is_unchanged: false,
                },
            )
        })
        .collect()
}
