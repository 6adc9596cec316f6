//! A workspace that is an index of paths, not a file system: a git revision, or files in memory.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Debug;
use std::io::{self, Cursor, ErrorKind, Read};
use std::panic::RefUnwindSafe;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use truth_syntax::paths;

use super::backend::{Backend, FileKind, FileList, Stat, Unlisted, Walk};
use super::disk::Disk;
use crate::git::Repository;
use crate::observed::{ObserveError, Observed};

/// Linux gives up on a path after as many links.
const MAX_LINKS: usize = 40;

/// Where the contents of files and the targets of links are kept.
pub trait Store: Debug + Send + Sync + RefUnwindSafe {
    type Key: Debug + Send + Sync + RefUnwindSafe;

    fn read(&self, key: &Self::Key) -> io::Result<Vec<u8>>;
}

#[derive(Debug)]
pub enum Item<K> {
    /// With whether it is executable, if that is known.
    File(K, Option<bool>),
    Link(K),
    Folder,
    /// A folder whose files are in another repository.
    Submodule {
        is_unchanged: bool,
    },
}

#[derive(Debug)]
pub struct Indexed<S: Store> {
    root: PathBuf,
    /// By absolute path, so that a folder is directly followed by all that is in it.
    items: BTreeMap<PathBuf, Item<S::Key>>,
    store: S,
    repository: Option<Repository>,
    /// What answers for paths outside `root`. Without it, nothing is there.
    outside: Option<Disk>,
}

/// Where a path leads once its links are resolved.
enum Resolved<'a, K> {
    Inside(PathBuf, &'a Item<K>),
    Outside(PathBuf, &'a Disk),
}

impl<S: Store> Indexed<S> {
    /// The paths of `items` are relative to `root`. Their folders are added.
    pub fn new(
        root: &Path,
        store: S,
        items: impl IntoIterator<Item = (String, Item<S::Key>)>,
    ) -> Self {
        let mut items = Vec::from_iter(
            items
                .into_iter()
                .map(|(name, item)| (paths::normalize(&root.join(name)), item)),
        );
        let mut folders = HashSet::from([root.as_os_str()]);
        for (path, _) in &items {
            for folder in path.ancestors().skip(1) {
                if folders.contains(folder.as_os_str()) || !folder.starts_with(root) {
                    break;
                }
                folders.insert(folder.as_os_str());
            }
        }
        let mut all = Vec::from_iter(
            folders
                .into_iter()
                .map(|folder| (PathBuf::from(folder), Item::Folder)),
        );
        all.append(&mut items);
        // To compare paths by their parts is slow, so they are first brought into that order as bytes.
        all.sort_by_cached_key(|(path, _)| path.to_string_lossy().replace(MAIN_SEPARATOR, "\0"));
        Self {
            root: root.to_owned(),
            items: BTreeMap::from_iter(all),
            store,
            repository: None,
            outside: None,
        }
    }

    /// Makes the index a revision of a repository that lies on the disk.
    pub fn of_repository(self, repository: Repository) -> Self {
        Self {
            repository: Some(repository),
            outside: Some(Disk),
            ..self
        }
    }

    /// Whether the path is in the index, or may be in one of its submodules.
    pub fn has(&self, path: &Path) -> bool {
        !matches!(self.resolve(path), Err(error) if crate::io_error::is_absent(&error))
    }

    fn resolve(&self, path: &Path) -> io::Result<Resolved<'_, S::Key>> {
        // No item lies behind a link, so this one's path has none.
        if let Some((real, item @ (Item::File(..) | Item::Folder))) = self.items.get_key_value(path)
        {
            return Ok(Resolved::Inside(real.clone(), item));
        }
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            match self.through_first_link(&path)? {
                Some(next) => path = next,
                None => return self.look_up(paths::normalize(&path)),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    /// The path with its first link replaced by that link's target, if it has a link.
    pub fn through_first_link(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        let mut walked = PathBuf::new();
        let mut rest = path.components();
        while let Some(component) = rest.next() {
            if component == Component::ParentDir {
                self.expect_folder(&walked)?;
                walked.pop();
                continue;
            }
            walked.push(component);
            if let Some(target) = self.link_target(&walked)? {
                walked.pop();
                walked.push(target);
                walked.extend(rest);
                return Ok(Some(walked));
            }
            let is_last = rest.clone().next().is_none();
            if !is_last && matches!(self.items.get(&walked), Some(Item::Submodule { .. })) {
                return Err(self.absent_submodule().into_io());
            }
        }
        Ok(None)
    }

    fn absent_submodule(&self) -> ObserveError {
        if self.repository.is_some() {
            return ObserveError::unavailable("a submodule's files are not in this revision");
        }
        ObserveError::unavailable("its submodule is not checked out").with_remedy(
            "run `git submodule update --init`, or set `submodules: true` in GitHub Actions",
        )
    }

    /// `None` if the path is no link. Its folder must have no link in it.
    fn link_target(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        // The root's links are resolved already.
        if self.root.starts_with(path) {
            return Ok(None);
        }
        match self.look_up(path.to_owned()) {
            Ok(Resolved::Inside(_, Item::Link(key))) => {
                let target = self.store.read(key)?;
                Ok(Some(String::from_utf8_lossy(&target).into_owned().into()))
            }
            // A link on the disk may lead back into the index.
            Ok(Resolved::Outside(_, disk)) => Ok(disk.link_target(path)),
            Ok(Resolved::Inside(..)) | Err(_) => Ok(None),
        }
    }

    /// As on a disk, `..` leads up only from a folder that exists.
    fn expect_folder(&self, real: &Path) -> io::Result<()> {
        if self.root.starts_with(real) || self.stat(real)?.kind == FileKind::Folder {
            return Ok(());
        }
        Err(ErrorKind::NotADirectory.into())
    }

    fn look_up(&self, real: PathBuf) -> io::Result<Resolved<'_, S::Key>> {
        match (self.items.get(&real), &self.outside) {
            (Some(item), _) => Ok(Resolved::Inside(real, item)),
            (None, Some(disk)) if !real.starts_with(&self.root) => {
                Ok(Resolved::Outside(real, disk))
            }
            (None, _) => Err(ErrorKind::NotFound.into()),
        }
    }

    /// Everything inside a folder, at any depth, with its path from that folder.
    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = (&'a Path, &'a Item<S::Key>)> {
        let following = self
            .items
            .range(folder.to_owned()..)
            .filter(move |(path, _)| *path != folder);
        following.map_while(move |(path, item)| Some((path.strip_prefix(folder).ok()?, item)))
    }
}

impl<K> Item<K> {
    fn kind(&self) -> FileKind {
        match self {
            Self::File(..) => FileKind::File,
            Self::Link(_) => FileKind::Link,
            Self::Folder | Self::Submodule { .. } => FileKind::Folder,
        }
    }
}

/// Walks the folder on the disk that `walk.base` leads to. The link that leads there may not be on
/// the disk, so the walk starts at `real_base` and its paths are renamed.
fn walk_outside(walk: &Walk, real_base: &Path, disk: &Disk) -> Vec<Unlisted> {
    let through_base = |real: &Path| walk.base.join(real.strip_prefix(real_base).unwrap_or(real));
    let unlisted = disk.walk(&Walk {
        base: real_base,
        visit: &|real| (walk.visit)(&through_base(real)),
        ..*walk
    });
    let renamed = |real: Unlisted| Unlisted::new(&through_base(&real.folder), real.error);
    unlisted.into_iter().map(renamed).collect()
}

impl<S: Store> Backend for Indexed<S> {
    fn stat(&self, path: &Path) -> io::Result<Stat> {
        match self.resolve(path)? {
            Resolved::Inside(_, item) => Ok(Stat {
                kind: item.kind(),
                size: None,
                modified: None,
                is_executable: match item {
                    Item::File(_, is_executable) => *is_executable,
                    _ => None,
                },
            }),
            Resolved::Outside(real, disk) => disk.stat(&real),
        }
    }

    fn kind_without_following(&self, path: &Path) -> Option<FileKind> {
        // In memory, the folder above the root does not exist.
        if path == self.root {
            return Some(FileKind::Folder);
        }
        let Some(name) = path.file_name() else {
            // The path ends in `..`, which is never a link.
            return Some(self.stat(path).ok()?.kind);
        };
        let real_folder = self.follow_links(path.parent()?).ok()?;
        match self.look_up(real_folder.join(name)).ok()? {
            Resolved::Inside(_, item) => Some(item.kind()),
            Resolved::Outside(real, disk) => disk.kind_without_following(&real),
        }
    }

    fn follow_links(&self, path: &Path) -> io::Result<PathBuf> {
        match self.resolve(path)? {
            Resolved::Inside(real, _) => Ok(real),
            Resolved::Outside(real, disk) => disk.follow_links(&real),
        }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        match self.resolve(path)? {
            Resolved::Inside(_, Item::File(key, _)) => {
                Ok(Box::new(Cursor::new(self.store.read(key)?)))
            }
            Resolved::Inside(..) => Err(ErrorKind::IsADirectory.into()),
            Resolved::Outside(real, disk) => disk.open(&real),
        }
    }

    fn walk(&self, walk: &Walk) -> Vec<Unlisted> {
        let real_base = match self.resolve(walk.base) {
            Ok(Resolved::Inside(_, Item::Submodule { .. })) => {
                return vec![Unlisted::new(walk.base, self.absent_submodule())];
            }
            Err(error) => return vec![Unlisted::new(walk.base, error)],
            Ok(Resolved::Inside(real, _)) => real,
            Ok(Resolved::Outside(real, disk)) => return walk_outside(walk, &real, disk),
        };
        let mut unlisted = Vec::new();
        for (relative, item) in self.below(&real_base) {
            let depth = relative.iter().count();
            let is_skipped = |name: &std::ffi::OsStr| name.to_str().is_some_and(walk.skips);
            if relative.iter().rev().skip(1).any(is_skipped) || depth > walk.max_depth {
                continue;
            }
            let path = walk.base.join(relative);
            (walk.visit)(&path);
            let would_enter =
                depth < walk.max_depth && !relative.file_name().is_some_and(is_skipped);
            if matches!(item, Item::Submodule { .. }) && would_enter {
                unlisted.push(Unlisted::new(&path, self.absent_submodule()));
            }
        }
        unlisted
    }

    fn names_in(&self, folder: &Path) -> io::Result<Vec<String>> {
        let real = match self.resolve(folder)? {
            Resolved::Inside(real, _) => real,
            Resolved::Outside(real, disk) => return disk.names_in(&real),
        };
        let children = self
            .below(&real)
            .filter(|(path, _)| path.iter().nth(1).is_none());
        Ok(children
            .map(|(name, _)| paths::with_slashes(name))
            .collect())
    }

    fn unignored_files(&self, root: &Path) -> FileList {
        let mut list = FileList::default();
        for (relative, item) in self.below(root) {
            match item {
                Item::File(..) => list.files.push(paths::with_slashes(relative)),
                Item::Link(_) => {
                    list.files.push(paths::with_slashes(relative));
                    list.links.push(paths::with_slashes(relative));
                }
                Item::Submodule { is_unchanged } => {
                    list.unlisted.push(Unlisted {
                        is_submodule: true,
                        is_unchanged: *is_unchanged,
                        ..Unlisted::new(&root.join(relative), self.absent_submodule())
                    });
                }
                Item::Folder => {}
            }
        }
        list
    }

    fn tracked_files(&self, root: &Path) -> Observed<Vec<String>> {
        let tracked = self
            .below(root)
            .filter(|(_, item)| !matches!(item, Item::Folder));
        let mut names: Vec<_> = tracked
            .map(|(relative, _)| paths::with_slashes(relative))
            .collect();
        names.sort();
        Observed::Seen(names)
    }

    fn repository(&self, root: &Path) -> Option<Repository> {
        self.repository
            .clone()
            .filter(|repository| repository.root == root)
    }
}
