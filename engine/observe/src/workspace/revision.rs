//! The workspace of a git revision, read straight from the object store.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::Workspace;
use super::indexed::{Indexed, Item, Store};
use crate::git::{self, BlobReader, Repository, Uncommitted};
use crate::observed::ObserveError;
use crate::threads::{join, lock};

const EXECUTABLE_MODE: &str = "100755";
const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

#[derive(Debug, thiserror::Error)]
pub enum RevisionError {
    #[error("`{}` is not in a git checkout", .0.display())]
    NoCheckout(PathBuf),
    #[error("this clone has no revision `{0}`")]
    Unknown(String),
    #[error("`{0}` has no commit in common with HEAD")]
    Unrelated(String),
    #[error("`{0}` has a conflict that is not resolved")]
    Unmerged(String),
    #[error(transparent)]
    Git(#[from] ObserveError),
}

/// Each file's key is the id of its blob.
#[derive(Debug)]
pub struct Blobs {
    root: PathBuf,
    /// The files on the disk that stand for some keys, by their paths from the root.
    on_disk: HashMap<String, String>,
    /// It is started by the first read.
    reader: Mutex<Option<BlobReader>>,
}

impl Blobs {
    pub fn of(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            on_disk: HashMap::new(),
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
        // A sparse checkout lacks files that it has not changed.
        if let Some(Ok(bytes)) = self
            .on_disk
            .get(id)
            .map(|file| std::fs::read(self.root.join(file)))
        {
            return Ok(bytes);
        }
        match &mut *lock(&self.reader) {
            Some(reader) => reader.read(id),
            unstarted => unstarted.insert(self.start()?).read(id),
        }
    }
}

pub fn root_of(folder: &Path) -> Result<PathBuf, RevisionError> {
    let disk = Workspace::disk();
    let folder = disk.real_path(folder);
    let root = disk.checkout_root(&folder).map(Path::to_owned);
    root.ok_or(RevisionError::NoCheckout(folder))
}

pub fn open(folder: &Path, revision: &str) -> Result<Indexed<Blobs>, RevisionError> {
    let root = root_of(folder)?;
    let commit = commit_id(&root, revision)?;
    Ok(indexed(Blobs::of(&root), items_of(&root, &commit)?, commit))
}

/// Files that have not changed since are read from the disk. That is faster, works in a partial
/// clone, and gives them the same line endings on both sides.
pub fn open_base(
    root: &Path,
    commit: &str,
    ignored_files: &[String],
) -> Result<Indexed<Blobs>, ObserveError> {
    let (items, changed, flagged) = std::thread::scope(|scope| {
        let flagged = scope.spawn(|| git::run(root, &["ls-files", "-z", "-v"]));
        let changed =
            scope.spawn(|| git::run(root, &["diff-index", "-z", "--name-only", commit, "--"]));
        (items_of(root, commit), join(changed), join(flagged))
    });
    let (mut items, changed, flagged) = (items?, changed?, flagged?);
    let changed: HashSet<&str> = changed
        .split_terminator('\0')
        .chain(unwatched(&flagged))
        .collect();
    items.extend(
        ignored_files
            .iter()
            .map(|file| (file.clone(), Item::File(file.clone(), None))),
    );
    let mut blobs = Blobs::of(root);
    for (path, item) in items
        .iter_mut()
        .filter(|(path, _)| !changed.contains(path.as_str()))
    {
        match item {
            Item::File(key, _) => drop(blobs.on_disk.insert(key.clone(), path.clone())),
            Item::Submodule { is_unchanged } => *is_unchanged = true,
            _ => {}
        }
    }
    Ok(indexed(blobs, items, commit.to_owned()))
}

/// git sees no change in a file that is marked `assume-unchanged` or `skip-worktree`. `ls-files -v`
/// tags all others with `H`.
pub fn unwatched(listing: &str) -> impl Iterator<Item = &str> {
    let entries = listing
        .split_terminator('\0')
        .filter_map(|entry| entry.split_once(' '));
    entries.filter(|(tag, _)| *tag != "H").map(|(_, path)| path)
}

fn items_of(root: &Path, commit: &str) -> Result<Vec<(String, Item<String>)>, ObserveError> {
    let listing = git::run(root, &["ls-tree", "-r", "-z", "--full-tree", commit])?;
    Ok(listing
        .split_terminator('\0')
        .filter_map(parse_tree_entry)
        .collect())
}

fn indexed(blobs: Blobs, items: Vec<(String, Item<String>)>, commit: String) -> Indexed<Blobs> {
    let repository = Repository {
        root: blobs.root.clone(),
        head: commit,
        base: None,
        uncommitted: Uncommitted::None,
    };
    Indexed::new(&repository.root, blobs, items).of_repository(repository)
}

pub fn commit_id(root: &Path, revision: &str) -> Result<String, RevisionError> {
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
        SUBMODULE_MODE => Item::Submodule {
            is_unchanged: false,
        },
        // On Windows, no file on the disk has a mode to compare this with.
        _ => Item::File(id.to_owned(), cfg!(unix).then_some(mode == EXECUTABLE_MODE)),
    }
}
