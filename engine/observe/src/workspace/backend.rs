//! What a place must be able to do to serve as a workspace: stat, read and list.

use std::fmt::Debug;
use std::io::{self, Read};
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::git::Repository;
use crate::observed::{ObserveError, Observed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Link,
    /// A pipe, a socket or a device.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Stat {
    pub kind: FileKind,
    /// Only the disk knows a size without reading the file, and only the disk knows a time.
    pub size: Option<u64>,
    pub modified: Option<SystemTime>,
    /// Only git and a disk with Unix modes know this.
    pub is_executable: Option<bool>,
}

/// A walk over everything below a folder, whether git ignores it or not. It follows no link.
pub struct Walk<'a> {
    pub base: &'a Path,
    /// 1 means only what is directly in `base`.
    pub max_depth: usize,
    /// Whether to stay out of a folder of this name. The folder itself is visited.
    pub skips: fn(&str) -> bool,
    pub visit: &'a (dyn Fn(&Path) + Sync),
}

/// A folder that could not be listed, and so may hold any file.
#[derive(Clone, Debug)]
pub struct Unlisted {
    /// An absolute path.
    pub folder: PathBuf,
    pub error: ObserveError,
    /// It is a submodule whose files are not here.
    pub is_submodule: bool,
    /// It is a submodule of the base of a change, and the change has left it alone.
    pub is_unchanged: bool,
}

impl Unlisted {
    pub(super) fn new(folder: &Path, error: impl Into<ObserveError>) -> Self {
        Self {
            folder: folder.to_owned(),
            error: error.into(),
            is_submodule: false,
            is_unchanged: false,
        }
    }
}

/// A project's files, as paths from its root.
#[derive(Debug, Default)]
pub struct FileList {
    /// Links are among them.
    pub files: Vec<String>,
    pub links: Vec<String>,
    pub unlisted: Vec<Unlisted>,
    /// Something was passed over that git may track all the same.
    pub may_lack_tracked: bool,
}

pub trait Backend: Debug + Send + Sync + RefUnwindSafe {
    fn stat(&self, path: &Path) -> io::Result<Stat>;

    /// A number that changes whenever the file does. `None` if there is none to be sure of.
    fn stamp(&self, _path: &Path) -> Option<u64> {
        None
    }

    /// Whether it shows the files as they are on this host.
    fn is_disk(&self) -> bool {
        false
    }

    fn kind_without_following(&self, path: &Path) -> Option<FileKind>;

    fn follow_links(&self, path: &Path) -> io::Result<PathBuf>;

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>>;

    fn walk(&self, walk: &Walk) -> Vec<Unlisted>;

    /// The names in a folder, whether git ignores them or not.
    fn names_in(&self, folder: &Path) -> io::Result<Vec<String>>;

    /// The files that are neither ignored by git nor in a generated folder. It may add tracked
    /// ones.
    fn unignored_files(&self, root: &Path) -> FileList;

    /// The paths that git tracks. Outside a checkout there are none.
    fn tracked_files(&self, root: &Path) -> Observed<Vec<String>>;

    /// The repository whose top folder is `root`, if there is one.
    fn repository(&self, root: &Path) -> Option<Repository>;
}
