//! The project's own files: one walk, shared by all that need it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{OnceLock, mpsc};

use ignore::{WalkBuilder, WalkState};

use super::{Look, git, globs};
use crate::paths;

/// Left out unless git tracks what is in them.
pub const GENERATED_FOLDERS: &[&str] = &[
    "node_modules",
    "dist",
    "build",
    ".git",
    ".next",
    "coverage",
    ".venv",
    "__pycache__",
    ".turbo",
    ".cache",
    "target",
];

pub(super) const SMALL_TREE: usize = 200;

#[derive(Debug)]
pub struct Tree {
    /// From the root, sorted.
    pub files: Vec<String>,
    /// Links, which are listed among the files and never followed.
    pub links: Vec<String>,
    pub unlisted: Vec<PathBuf>,
    pub tracked: Look<Vec<String>>,
    by_name: OnceLock<Index>,
    by_folder: OnceLock<Index>,
}

type Index = HashMap<String, Vec<String>>;

impl Tree {
    pub fn walk(root: &Path) -> Self {
        std::thread::scope(|scope| {
            let tracked = scope.spawn(|| git::tracked(root));
            Self::unignored(root).with_tracked(
                root,
                tracked
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        })
    }

    /// Adds the files that the walk left out and git tracks.
    pub(super) fn with_tracked(mut self, root: &Path, tracked: Look<Vec<String>>) -> Self {
        let unwalked = tracked
            .iter()
            .flatten()
            .filter(|path| self.files.binary_search(path).is_err());
        let unwalked: Vec<_> = unwalked
            .filter(|path| {
                root.join(path)
                    .symlink_metadata()
                    .is_ok_and(|it| it.is_file())
            })
            .cloned()
            .collect();
        self.files.extend(unwalked);
        self.files.sort();
        Self { tracked, ..self }
    }

    pub(super) fn unignored(root: &Path) -> Self {
        let mut walk = WalkBuilder::new(root);
        walk.hidden(false)
            .ignore(false)
            .parents(false)
            .require_git(false)
            .filter_entry(|entry| {
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                entry.file_name().to_str().is_none_or(|name| {
                    name != ".git" && !(is_folder && GENERATED_FOLDERS.contains(&name))
                })
            });
        // The parallel walker's idle threads sleep for a millisecond, which is more than a small tree takes.
        let mut entries: Vec<_> = walk.build().take(SMALL_TREE).collect();
        if entries.len() == SMALL_TREE {
            let (sender, all) = mpsc::channel();
            walk.build_parallel().run(|| {
                Box::new(|entry| {
                    sender
                        .send(entry)
                        .map_or(WalkState::Quit, |()| WalkState::Continue)
                })
            });
            entries = all.try_iter().collect();
        }
        let (files, links, unlisted, by_name, by_folder) = Default::default();
        let mut tree = Self {
            files,
            links,
            unlisted,
            tracked: Ok(Vec::new()),
            by_name,
            by_folder,
        };
        for entry in entries {
            match entry {
                Ok(entry)
                    if entry
                        .file_type()
                        .is_some_and(|kind| kind.is_file() || kind.is_symlink()) =>
                {
                    let path = paths::with_slashes(
                        entry.path().strip_prefix(root).unwrap_or(entry.path()),
                    );
                    tree.links
                        .extend(entry.path_is_symlink().then(|| path.clone()));
                    tree.files.push(path);
                }
                Ok(_) => {}
                Err(error) => tree.unlisted.extend(globs::unlisted_path(&error)),
            }
        }
        tree.files.sort_unstable();
        tree.links.sort_unstable();
        tree
    }

    /// The files in a folder, at any depth. The empty folder is the root.
    pub fn under(&self, folder: &str) -> &[String] {
        &self.files[self.range_under(folder)]
    }

    /// Where in `files` those of a folder are.
    pub(super) fn range_under(&self, folder: &str) -> std::ops::Range<usize> {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let start = self.files.partition_point(|file| *file < prefix);
        start..start + self.files[start..].partition_point(|file| file.starts_with(&prefix))
    }

    /// Whether there is such a file, or a folder with files.
    pub fn has(&self, path: &str) -> bool {
        self.files
            .binary_search_by(|file| file.as_str().cmp(path))
            .is_ok()
            || !self.under(path).is_empty()
    }

    /// The files and folders of this name, in any letter case.
    pub fn named(&self, name: &str) -> &[String] {
        let index = self
            .by_name
            .get_or_init(|| self.index(|path| paths::file_name(path).to_lowercase()));
        index.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    /// The files and folders that are directly in a folder, in order.
    pub fn children(&self, folder: &str) -> &[String] {
        let index = self
            .by_folder
            .get_or_init(|| self.index(|path| paths::parent(path).to_owned()));
        index.get(folder).map_or(&[], Vec::as_slice)
    }

    /// Every file and folder, by a key.
    fn index(&self, key: impl Fn(&str) -> String) -> Index {
        let (mut index, mut last) = (Index::new(), "");
        for file in &self.files {
            let new_folders = file
                .match_indices('/')
                .filter(|(at, _)| !last.starts_with(&file[..=*at]));
            for path in new_folders
                .map(|(at, _)| &file[..at])
                .chain([file.as_str()])
            {
                index.entry(key(path)).or_default().push(path.to_owned());
            }
            last = file;
        }
        index
    }
}
