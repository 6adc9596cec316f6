//! A workspace as it would be with other contents in some of its files.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::backend::{Backend, FileKind, FileList, Stat, Unlisted, Walk};
use crate::git::Repository;
use crate::observed::Observed;

#[derive(Debug)]
pub struct Overlay {
    pub below: Arc<dyn Backend>,
    /// By real path.
    pub contents: HashMap<PathBuf, Vec<u8>>,
}

impl Backend for Overlay {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        match self.contents.get(&self.follow_links(path)?) {
            Some(bytes) => Ok(Box::new(Cursor::new(bytes.clone()))),
            None => self.below.open(path),
        }
    }

    fn stat(&self, path: &Path) -> io::Result<Stat> {
        self.below.stat(path)
    }

    fn kind_without_following(&self, path: &Path) -> Option<FileKind> {
        self.below.kind_without_following(path)
    }

    fn follow_links(&self, path: &Path) -> io::Result<PathBuf> {
        self.below.follow_links(path)
    }

    fn walk(&self, walk: &Walk) -> Vec<Unlisted> {
        self.below.walk(walk)
    }

    fn names_in(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.below.names_in(folder)
    }

    fn unignored_files(&self, root: &Path) -> FileList {
        self.below.unignored_files(root)
    }

    fn tracked_files(&self, root: &Path) -> Observed<Vec<String>> {
        self.below.tracked_files(root)
    }

    fn repository(&self, root: &Path) -> Option<Repository> {
        self.below.repository(root)
    }
}
