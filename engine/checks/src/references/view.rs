//! The project's files as a reference sees them: today, or at an earlier commit.

use std::sync::Arc;

use truth_observe::history::{CommitId, Declared, Item, Keyed, Role, Snapshot, Version};
use truth_observe::workspace::Tree;
use truth_observe::{ObserveError, Observed, Partial, Pending};
use truth_syntax::paths;

use crate::claim::Context;

/// All paths are from the root.
#[derive(Clone)]
pub struct View<'a> {
    pub context: &'a Context<'a>,
    /// Today's files.
    pub tree: &'a Tree,
    /// The citing document's path at this time. One outside the project is given a place in it.
    pub document: &'a str,
    pub past: Option<Past<'a>>,
}

#[derive(Clone)]
pub struct Past<'a> {
    pub snapshot: &'a Snapshot,
    pub role: Role,
    /// All the snapshots that this reference is compared with, which are searched together.
    pub compared: Keyed<Snapshot>,
}

impl<'a> View<'a> {
    /// Today's files, as this file sees them.
    pub fn of_today(context: &'a Context<'a>, document: &'a str) -> Result<Self, Pending> {
        Ok(Self {
            context,
            tree: context.files.tree.get(&())?,
            document,
            past: None,
        })
    }

    pub fn snapshot(&self) -> Option<&'a Snapshot> {
        self.past.as_ref().map(|past| past.snapshot)
    }

    /// `None` for today.
    pub fn commit(&self) -> Option<CommitId> {
        self.snapshot().map(|snapshot| snapshot.commit.id)
    }

    /// Whether there is such a file, or a folder with files in it.
    pub fn has(&self, path: &str) -> bool {
        match self.snapshot() {
            Some(snapshot) => snapshot.has(path, self.tree),
            None => self.tree.has(path),
        }
    }

    /// The files and folders of this name, in any letter case.
    pub fn named(&self, name: &str) -> Vec<&'a str> {
        self.named_if(name, |_| true)
    }

    fn named_if(&self, name: &str, fits: impl Fn(&&str) -> bool) -> Vec<&'a str> {
        match self.snapshot() {
            Some(snapshot) => snapshot.named(name, self.tree, fits),
            None => self
                .tree
                .named(name)
                .iter()
                .map(String::as_str)
                .filter(fits)
                .collect(),
        }
    }

    /// The files and folders whose paths end so.
    pub fn with_tail(&self, tail: &str) -> Vec<&'a str> {
        self.named_if(paths::file_name(tail), |path| paths::has_tail(path, tail))
    }

    pub fn files_under(&self, folder: &str) -> Box<dyn Iterator<Item = &'a str> + 'a> {
        match self.snapshot() {
            Some(snapshot) => Box::new(snapshot.files_under(folder, self.tree)),
            None => Box::new(self.tree.under(folder).iter().map(String::as_str)),
        }
    }

    /// The first of these paths that is there. Today, that may be one which git ignores, or which
    /// lies behind a link.
    pub fn first_of<'p>(
        &self,
        places: &'p [String],
    ) -> Result<Observed<Option<&'p String>>, Pending> {
        let listed = places.iter().find(|place| self.has(place));
        if listed.is_some() || self.past.is_some() {
            return Ok(Observed::Seen(listed));
        }
        let root = &self.context.project.root;
        let infos = self
            .context
            .files
            .paths
            .get_all(places.iter().map(|place| root.join(place)))?;
        let mut gaps = Vec::new();
        for (place, info) in places.iter().zip(infos) {
            match info {
                Observed::Seen(Some(_)) => return Ok(Observed::Seen(Some(place))),
                Observed::Seen(None) => {}
                Observed::Unseen(error) => gaps.push(error.clone()),
            }
        }
        Ok(ObserveError::worst(gaps).map_or(Observed::Seen(None), Observed::Unseen))
    }

    /// `None` if there is no such file.
    pub fn text(&self, file: &str) -> Result<Observed<Option<&'a str>>, Pending> {
        let Context {
            project,
            files,
            history,
            ..
        } = self.context;
        let text = match self.snapshot().map(|snapshot| snapshot.version(file)) {
            Some(Version::Absent) => Observed::Seen(None),
            Some(Version::Blob(blob)) => history
                .old_texts
                .get(&blob)?
                .as_ref()
                .map(|text| Some(text.as_str())),
            _ => files
                .texts
                .get(&project.root.join(file))?
                .as_ref()
                .map(Option::as_deref),
        };
        Ok(match text {
            Observed::Unseen(error) => {
                Observed::Unseen(error.reading(project.name_from_root(file)))
            }
            seen => seen,
        })
    }

    /// Parses a text from `text` once, however many commits have it.
    pub fn parsed<K, T>(&self, text: &str, how: K, parse: impl FnOnce() -> T) -> Arc<T>
    where
        K: Eq + std::hash::Hash + Send + 'static,
        T: Send + Sync + 'static,
    {
        self.context
            .cached((text.as_ptr().addr(), how), || Arc::new(parse()))
    }

    /// The files that declared the item at this commit, and that have changed since.
    pub fn declaring(&self, item: Item) -> Result<Partial<Vec<&'a str>>, Pending> {
        let Some(past) = &self.past else {
            return Ok(Partial::complete(Vec::new()));
        };
        let among = past.compared.clone();
        let (declarations, gap) = self
            .context
            .history
            .declarations
            .get(&Declared { item, among })?
            .with_gap();
        let here = declarations
            .iter()
            .filter(|declaration| declaration.is_in(past.snapshot));
        Ok(Partial::new(
            here.map(|declaration| declaration.file.as_str()).collect(),
            gap.cloned(),
        ))
    }

    /// The folders that the document's paths may start from: its own, then those above it.
    pub fn bases(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        paths::folders_above(self.document)
    }

    /// The name that reports give to a path.
    pub fn name(&self, path: &str) -> String {
        self.context.project.name_from_root(path)
    }
}
