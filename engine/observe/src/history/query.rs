//! The git commands behind one question about history.

use std::hash::Hash;
use std::io::ErrorKind;
use std::sync::{Mutex, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::changes::{Blob, Changes, RawChange};
use super::extent::{CloneDepth, partial_clone_gap};
use super::walk;
use crate::cache::Cache;
use crate::git::{self, BlobReader, Repository};
use crate::observed::{ObserveError, Partial};
use crate::os::child::{self, Input};
use crate::source::Question;
use crate::threads::lock;

const COMMIT_MARK: char = '\u{1}';
const SHOWN_ID_LENGTH: usize = 7;

/// Every setting of git's that changes what a log holds is overridden here.
#[rustfmt::skip]
const LOG: &[&str] = &[
    "-c", "log.diffMerges=separate", "-c", "log.follow=false", "-c", "diff.algorithm=myers",
    "-c", "diff.interHunkContext=0", "-c", "diff.submodule=short",
    "log", "--first-parent", "-m", "--root", "--no-show-signature", "--no-ext-diff",
    "--no-textconv", "--text", "--no-color", "--ignore-submodules=none", "-O/dev/null",
    "--encoding=UTF-8", "--format=%x01%H", "--no-renames", "--no-walk=unsorted", "--stdin",
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Commit {
    /// How many commits come before it. Dates would not do: two commits may share a second.
    /// A change that is not committed is later than every commit.
    pub position: usize,
    /// `None` for the changes that are not committed.
    pub id: Option<String>,
}

impl Commit {
    pub const UNCOMMITTED: Self = Self {
        position: usize::MAX,
        id: None,
    };

    /// As in "in 3f2a1c9".
    pub fn when(&self) -> String {
        match &self.id {
            Some(id) => format!("in {id:.SHOWN_ID_LENGTH$}"),
            None => "since the last commit".to_owned(),
        }
    }
}

impl Question for Commit {
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        self.when()
    }
}

/// What the queries of one run find out about the clone, each thing once.
#[derive(Default)]
pub struct CloneFacts {
    extent: OnceLock<Result<CloneDepth, ObserveError>>,
    changes: OnceLock<Partial<Changes>>,
    /// In git's raw format.
    uncommitted: OnceLock<Partial<String>>,
    cache: OnceLock<Option<Cache>>,
    blobs: Mutex<Option<BlobReader>>,
    partial_clone_gap: OnceLock<Option<ObserveError>>,
    /// Once git has hung, it is not waited for again.
    hang: OnceLock<ObserveError>,
}

/// Runs git, and keeps what it prints even if it fails: a partial clone lacks objects and still
/// tells much. Why an answer may be incomplete goes with the answer.
pub struct GitQuery<'a> {
    repository: Option<Repository>,
    facts: &'a CloneFacts,
    failure: OnceLock<ObserveError>,
}

impl<'a> GitQuery<'a> {
    pub fn new(repository: Option<Repository>, facts: &'a CloneFacts) -> Self {
        Self {
            repository,
            facts,
            failure: OnceLock::new(),
        }
    }

    pub fn answer<T>(&self, found: T) -> Partial<T> {
        let gap = match self.extent() {
            Ok(extent) => self.failure.get().cloned().or_else(|| extent.gap()),
            Err(error) => Some(error.clone()),
        };
        Partial::new(found, gap)
    }

    pub fn extent(&self) -> &'a Result<CloneDepth, ObserveError> {
        self.facts
            .extent
            .get_or_init(|| CloneDepth::of(self.repository.as_ref()))
    }

    /// The commit from which history is read.
    pub fn head(&self) -> &str {
        self.repository
            .as_ref()
            .map_or("HEAD", |repository| &repository.head)
    }

    /// What these commits changed, in the form that `entries` reads. With no paths, in all files.
    pub fn show(&self, options: &[&str], ids: &[String], paths: &[&str]) -> String {
        if ids.is_empty() {
            return String::new();
        }
        // So many might not fit on a command line.
        let ids = ids.iter().map(String::as_str);
        let lines = ids.chain(["--"]).chain(paths.iter().copied());
        self.text_for(
            &[LOG, options].concat(),
            lines.flat_map(|line| [line, "\n"]).collect(),
        )
    }

    /// Each commit's id in the output of `show`, with the lines that follow it.
    pub fn entries(log: &str) -> impl Iterator<Item = (&str, &str)> {
        log.split(COMMIT_MARK)
            .filter_map(|entry| entry.split_once('\n'))
    }

    pub fn commit_at(&self, position: usize) -> Commit {
        Commit {
            position,
            id: Some(self.changes().ids[position].clone()),
        }
    }

    pub fn changes(&self) -> &'a Changes {
        self.once_for_all(&self.facts.changes, walk::changes)
    }

    /// The changes that are not committed. A revision has none.
    pub fn uncommitted(&self) -> impl Iterator<Item = RawChange<'a>> + use<'a> {
        let listing = self.once_for_all(&self.facts.uncommitted, |git| match &git.repository {
            Some(repository) if repository.has_work_tree => {
                git.text(&["diff-index", git.head(), "--"])
            }
            _ => String::new(),
        });
        listing.lines().filter_map(RawChange::parse)
    }

    /// Asks git once in a run. If that fails, so does each query that uses the answer.
    fn once_for_all<T>(
        &self,
        fact: &'a OnceLock<Partial<T>>,
        ask: impl FnOnce(&GitQuery) -> T,
    ) -> &'a T {
        let ask_anew = || {
            let git = GitQuery::new(self.repository.clone(), self.facts);
            Partial::new(ask(&git), git.failure.into_inner())
        };
        let (found, failure) = fact.get_or_init(ask_anew).with_gap();
        if let Some(failure) = failure {
            self.failure.get_or_init(|| failure.clone());
        }
        found
    }

    pub fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    /// A shallow clone has none, as its commits get other positions when it is deepened.
    pub fn cache_of_clone(&self) -> Option<&'a Cache> {
        let open = || {
            let is_whole = !self.extent().as_ref().ok()?.is_shallow;
            Cache::about(&self.repository.as_ref()?.root).filter(|_| is_whole && Cache::is_wanted())
        };
        self.facts.cache.get_or_init(open).as_ref()
    }

    /// `None` where a cache is not worth its files.
    pub fn cache(&self) -> Option<&'a Cache> {
        let is_long = self.changes().ids.len() >= walk::MIN_COMMITS_TO_CACHE;
        self.cache_of_clone().filter(|_| is_long)
    }

    /// For work whose result follows from the key alone.
    pub fn cached<T: Serialize + DeserializeOwned>(
        &self,
        key: &impl Hash,
        work: impl FnOnce() -> T,
    ) -> T {
        let cache = self.cache();
        if let Some(value) = cache.and_then(|cache| cache.load(key)) {
            return value;
        }
        let value = work();
        if let Some(cache) = cache.filter(|_| !self.has_failed()) {
            cache.save(key, &value);
        }
        value
    }

    /// The content of one blob. For many, `cat-file --batch --buffer` is faster.
    pub fn blob(&self, blob: Blob) -> Option<Vec<u8>> {
        let root = &self.repository.as_ref()?.root;
        let read = match &mut *lock(&self.facts.blobs) {
            Some(reader) => reader.read(&blob.name()),
            unstarted => BlobReader::start(root)
                .and_then(|reader| unstarted.insert(reader).read(&blob.name())),
        };
        read.map_err(|error| self.note_failure(error.into())).ok()
    }

    pub fn text(&self, arguments: &[&str]) -> String {
        String::from_utf8_lossy(&self.bytes(arguments, Input::None)).into_owned()
    }

    /// As `text`, for a command that reads its input.
    pub fn text_for(&self, arguments: &[&str], input: String) -> String {
        let output = self.bytes(arguments, Input::Closed(input.into_bytes()));
        String::from_utf8_lossy(&output).into_owned()
    }

    pub fn bytes(&self, arguments: &[&str], input: Input) -> Vec<u8> {
        let (Some(repository), Ok(_)) = (&self.repository, self.extent()) else {
            return Vec::new();
        };
        if let Some(hang) = self.facts.hang.get() {
            self.failure.get_or_init(|| hang.clone());
            return Vec::new();
        }
        let mut command = git::command(&repository.root);
        let (output, failure) = match child::capture(command.args(arguments), input, git::PATIENCE)
        {
            Ok(captured) => (captured.output, captured.failure),
            Err(error) => (Vec::new(), Some(error)),
        };
        if let Some(failure) = failure {
            let error = git::explain(&failure, &repository.root);
            if failure.kind() == ErrorKind::TimedOut {
                self.facts.hang.get_or_init(|| error.clone());
                self.failure.get_or_init(|| error);
            } else {
                self.note_failure(error);
            }
        }
        output
    }

    /// In a partial clone, git is expected to miss objects, so that is no failure there.
    pub fn note_failure(&self, error: ObserveError) {
        let partial_clone_gap = self
            .facts
            .partial_clone_gap
            .get_or_init(|| partial_clone_gap(self.repository.as_ref()?));
        self.failure
            .get_or_init(|| partial_clone_gap.clone().unwrap_or(error));
    }
}
