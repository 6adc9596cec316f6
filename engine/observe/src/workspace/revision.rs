//! The workspace of a git revision, read straight from the object store.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::Workspace;
use super::indexed::{Indexed, Item, Store};
use crate::git::{self, BlobReader, Repository};
use crate::observed::ObserveError;
use crate::threads::lock;

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

#[derive(Debug, thiserror::Error)]
pub enum RevisionError {
    #[error("`{}` is not in a git checkout", .0.display())]
    NoCheckout(PathBuf),
    #[error("this clone has no revision `{0}`")]
    Unknown(String),
    #[error(transparent)]
    Git(#[from] ObserveError),
}

/// Each file's key is the id of its blob.
#[derive(Debug)]
pub struct Blobs {
    root: PathBuf,
    /// It is started by the first read.
    reader: Mutex<Option<BlobReader>>,
}

impl Blobs {
    pub fn of(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            reader: Mutex::default(),
        }
    }

    fn start(&self) -> io::Result<BlobReader> {
        BlobReader::start(&self.root).map_err(|error| git::explain(&error, &self.root).into_io())
    }
}

impl Store for Blobs {
    type Key = String;

    fn read(&self, id: &String) -> io::Result<Vec<u8>> {
        match &mut *lock(&self.reader) {
            Some(reader) => reader.read(id),
            unstarted => unstarted.insert(self.start()?).read(id),
        }
    }
}

pub fn open(folder: &Path, revision: &str) -> Result<Indexed<Blobs>, RevisionError> {
    let disk = Workspace::disk();
    let folder = disk.real_path(folder);
    let root = disk
        .checkout_root(&folder)
        .ok_or_else(|| RevisionError::NoCheckout(folder.clone()))?;
    let commit = commit_id(root, revision)?;
    let listing = git::run(root, &["ls-tree", "-r", "-z", "--full-tree", &commit])?;
    let items = listing.split_terminator('\0').filter_map(parse_tree_entry);
    let repository = Repository {
        root: root.to_owned(),
        head: commit,
        has_work_tree: false,
    };
    Ok(Indexed::new(root, Blobs::of(root), items).of_repository(repository))
}

fn commit_id(root: &Path, revision: &str) -> Result<String, RevisionError> {
    let wanted = format!("{revision}^{{commit}}");
    match git::run(
        root,
        &["rev-parse", "--verify", "--end-of-options", &wanted],
    ) {
        // git accepts `^HEAD`, which excludes a commit and names none.
        Ok(id) if id.starts_with('^') => Err(RevisionError::Unknown(revision.to_owned())),
        Ok(id) => Ok(id.trim().to_owned()),
        Err(_) => {
            // The revision is to blame only if git works here at all.
            git::run(root, &["rev-parse", "--git-dir"])?;
            Err(RevisionError::Unknown(revision.to_owned()))
        }
    }
}

/// Reads `<mode> <type> <id>\t<path>`.
fn parse_tree_entry(line: &str) -> Option<(String, Item<String>)> {
    let (fields, path) = line.split_once('\t')?;
    let (mode, _) = fields.split_once(' ')?;
    let (_, id) = fields.rsplit_once(' ')?;
    Some((path.to_owned(), item_of(mode, id)))
}

pub fn item_of(mode: &str, id: &str) -> Item<String> {
    match mode {
        LINK_MODE => Item::Link(id.to_owned()),
        SUBMODULE_MODE => Item::Submodule,
        _ => Item::File(id.to_owned()),
    }
}
