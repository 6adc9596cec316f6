//! The list of a project's own files. It is made once and shared by all that need it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use truth_syntax::paths;

use super::Workspace;
use super::backend::{FileKind, FileList, Unlisted};
use crate::observed::{ObserveError, Observed};
use crate::threads;

/// These folders are left out, except for what git tracks in them.
#[rustfmt::skip]
pub const GENERATED_FOLDERS: &[&str] = &[
    "node_modules", "dist", "build", ".git", ".next", "coverage", ".venv", "__pycache__", ".turbo",
    ".cache", "target",
];

/// Below this many files, starting threads or git takes longer than the work itself.
pub(crate) const SMALL_TREE: usize = 200;

type PathIndex = HashMap<String, Vec<String>>;

#[derive(Debug)]
pub struct Tree {
    /// Sorted paths from the root. Links are among them, and are never followed.
    pub files: Vec<String>,
    pub unlisted: Vec<Unlisted>,
    pub tracked: Observed<Vec<String>>,
    may_lack_tracked: bool,
    links: Vec<String>,
    files_and_folders: OnceLock<HashSet<String>>,
    by_name: OnceLock<PathIndex>,
    by_folder: OnceLock<PathIndex>,
}

impl Workspace {
    /// The files under `root` that git tracks or does not ignore.
    pub fn tree(&self, root: &Path) -> Tree {
        std::thread::scope(|scope| {
            let tracked = scope.spawn(|| self.0.tracked_files(root));
            let unignored = self.unignored_tree(root);
            self.merge_tracked(unignored, root, threads::join(tracked))
        })
    }

    /// The part of the tree that can be listed without git. `complete_tree` adds the rest.
    pub(crate) fn unignored_tree(&self, root: &Path) -> Tree {
        let FileList {
            mut files,
            mut links,
            mut unlisted,
            may_lack_tracked,
        } = self.0.unignored_files(root);
        files.sort_unstable();
        links.sort_unstable();
        unlisted.sort_by(|left, right| left.folder.cmp(&right.folder));
        Tree {
            files,
            unlisted,
            tracked: Observed::Seen(Vec::new()),
            may_lack_tracked,
            links,
            files_and_folders: OnceLock::new(),
            by_name: OnceLock::new(),
            by_folder: OnceLock::new(),
        }
    }

    pub(crate) fn complete_tree(&self, unignored: Tree, root: &Path) -> Tree {
        self.merge_tracked(unignored, root, self.0.tracked_files(root))
    }

    fn merge_tracked(&self, mut tree: Tree, root: &Path, tracked: Observed<Vec<String>>) -> Tree {
        if let Observed::Seen(tracked) = &tracked {
            let is_regular = |path: &str| {
                self.0.kind_without_following(&root.join(path)) == Some(FileKind::File)
            };
            let missed: Vec<String> = tracked
                .iter()
                .filter(|path| !tree.has_file(path) && is_regular(path))
                .cloned()
                .collect();
            tree.files.extend(missed);
            tree.files.sort();
        }
        Tree { tracked, ..tree }
    }
}

impl Tree {
    /// Why files that are both ignored and tracked may be missing from `files`.
    pub fn tracked_gap(&self) -> Option<ObserveError> {
        match &self.tracked {
            Observed::Unseen(error) if self.may_lack_tracked => Some(error.clone()),
            _ => None,
        }
    }

    /// The files in a folder, at any depth. The empty folder is the root.
    pub fn under(&self, folder: &str) -> &[String] {
        &self.files[self.range_under(folder)]
    }

    /// The positions in `files` of the files in a folder.
    pub(crate) fn range_under(&self, folder: &str) -> Range<usize> {
        if folder.is_empty() {
            return 0..self.files.len();
        }
        self.range_starting_with(&format!("{folder}/"))
    }

    pub fn starting_with(&self, prefix: &str) -> &[String] {
        &self.files[self.range_starting_with(prefix)]
    }

    fn range_starting_with(&self, prefix: &str) -> Range<usize> {
        range_in(&self.files, prefix)
    }

    pub fn tracks(&self, file: &str) -> bool {
        match &self.tracked {
            Observed::Seen(tracked) => contains_sorted(tracked, file),
            Observed::Unseen(_) => self.has_file(file),
        }
    }

    /// The tracked files whose paths start so.
    pub(crate) fn tracked_under(&self, prefix: &str) -> &[String] {
        match &self.tracked {
            Observed::Seen(tracked) => &tracked[range_in(tracked, prefix)],
            Observed::Unseen(_) => self.starting_with(prefix),
        }
    }

    /// Whether there is such a file, or a folder with files in it.
    pub fn has(&self, path: &str) -> bool {
        let build = || {
            paths::with_folders(self.files.iter())
                .chain([""])
                .map(str::to_owned)
                .collect()
        };
        self.files_and_folders.get_or_init(build).contains(path)
    }

    pub fn has_file(&self, path: &str) -> bool {
        contains_sorted(&self.files, path)
    }

    pub fn is_link(&self, path: &str) -> bool {
        contains_sorted(&self.links, path)
    }

    /// The files and folders of this name, in any letter case.
    pub fn named(&self, name: &str) -> &[String] {
        let build = || self.index_by(|path| paths::file_name(path).to_lowercase());
        let index = self.by_name.get_or_init(build);
        index.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    /// The files and folders that are directly in a folder, in order.
    pub fn children(&self, folder: &str) -> &[String] {
        let build = || self.index_by(|path| paths::parent(path).to_owned());
        let index = self.by_folder.get_or_init(build);
        index.get(folder).map_or(&[], Vec::as_slice)
    }

    fn index_by(&self, key_of: impl Fn(&str) -> String) -> PathIndex {
        let mut index = PathIndex::new();
        for path in paths::with_folders(self.files.iter()) {
            index.entry(key_of(path)).or_default().push(path.to_owned());
        }
        index
    }
}

fn range_in(sorted: &[String], prefix: &str) -> Range<usize> {
    let start = sorted.partition_point(|path| path.as_str() < prefix);
    let count = sorted[start..].partition_point(|path| path.starts_with(prefix));
    start..start + count
}

fn contains_sorted(paths: &[String], wanted: &str) -> bool {
    paths
        .binary_search_by(|path| path.as_str().cmp(wanted))
        .is_ok()
}
