//! The project's files as a reference sees them: today, or at an earlier commit.

use std::sync::Arc;

use truth_observe::history::{CommitId, Declared, Item, Keyed, Role, Snapshot, Version};
use truth_observe::search::{Search, SearchResult, SearchScope, Term};
use truth_observe::workspace::Tree;
use truth_observe::{ObserveError, Partial, Pending, ask_all};
use truth_syntax::paths;

use super::look::{Look, complete, yes_or_complete};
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
    pub fn first_of<'p>(&self, places: &'p [String]) -> Look<Option<&'p String>> {
        let listed = places.iter().find(|place| self.has(place));
        if listed.is_some() || self.past.is_some() {
            return Ok(listed);
        }
        let on_disk = places
            .iter()
            .map(|place| self.context.project.root.join(place));
        let mut gaps = Vec::new();
        for (place, info) in places
            .iter()
            .zip(self.context.files.paths.get_all(on_disk)?)
        {
            match info.seen() {
                Ok(Some(_)) => return Ok(Some(place)),
                Ok(None) => {}
                Err(error) => gaps.push(error),
            }
        }
        complete(None, ObserveError::worst(gaps).as_ref())
    }

    /// `None` if there is no such file.
    pub fn text(&self, file: &str) -> Look<Option<&'a str>> {
        let Context {
            project,
            files,
            history,
            ..
        } = self.context;
        let text = match self.snapshot().map(|snapshot| snapshot.version(file)) {
            Some(Version::Absent) => return Ok(None),
            Some(Version::Blob(blob)) => history.old_texts.get(&blob)?.seen().map(Some),
            _ => files
                .texts
                .get(&project.root.join(file))?
                .seen()
                .map(Option::as_ref),
        };
        Ok(text
            .map_err(|error| error.reading(self.name(file)))?
            .map(String::as_str))
    }

    /// Those of the files that are there, each with its text.
    pub fn texts<F: AsRef<str>>(
        &self,
        files: impl IntoIterator<Item = F>,
    ) -> Look<Vec<(F, &'a str)>> {
        let with_text = |file: F| self.text(file.as_ref()).map(|text| Some((file, text?)));
        Ok(ask_all(files.into_iter().map(with_text))?
            .into_iter()
            .flatten()
            .collect())
    }

    /// Searches today's code. Unless `exhaustive`, it stops at the first file that has the term.
    pub fn search(&self, term: Term, exhaustive: bool) -> Look<&'a SearchResult> {
        let scope = Arc::new(SearchScope {
            only_own: true,
            ..SearchScope::all_in(self.context.project.root.clone())
        });
        Ok(self.context.files.searches.get(&Search {
            term,
            scope,
            exhaustive,
        })?)
    }

    /// Whether today's code has one of these words.
    pub fn code_has<W: Into<String>>(&self, words: impl IntoIterator<Item = W>) -> Look<bool> {
        let results = ask_all(
            words
                .into_iter()
                .map(|word| self.search(Term::use_of(word), false)),
        )?;
        let is_found = results.iter().any(|result| !result.proofs.is_empty());
        yes_or_complete(
            is_found,
            results.iter().find_map(|result| result.cut_short.as_ref()),
        )
    }

    /// Parses a text from `text` once, however many commits have it and however many rounds ask.
    pub fn parsed<K, T>(&self, text: &str, how: K, parse: impl FnOnce() -> T) -> Arc<T>
    where
        K: Eq + std::hash::Hash + Send + 'static,
        T: Send + Sync + 'static,
    {
        self.context
            .derived
            .get((text.as_ptr().addr(), how), || Arc::new(parse()))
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

    /// The path from the root of a file that a report names so.
    pub fn path_of(&self, name: &str) -> String {
        let project = self.context.project;
        paths::relative(&paths::resolve(&project.folder, name), &project.root)
    }

    /// The name that reports give to a path.
    pub fn name(&self, path: &str) -> String {
        self.context.project.name_from_root(path)
    }
}
