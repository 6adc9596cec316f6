//! The git commands behind one question about history.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::sync::OnceLock;

use super::extent::{Extent, partial_clone_gap};
use crate::git::{self, Repository};
use crate::observed::{ObserveError, Partial};
use crate::os::child::{self, Input};
use crate::source::Question;

const COMMIT_MARK: char = '\u{1}';
const SHOWN_ID_LENGTH: usize = 7;

/// Every setting of git's that changes what a log holds is overridden here.
#[rustfmt::skip]
const LOG: &[&str] = &[
    "-c", "log.diffMerges=separate", "-c", "log.follow=false", "-c", "diff.algorithm=myers",
    "-c", "diff.interHunkContext=0", "-c", "diff.submodule=short",
    "log", "--first-parent", "-m", "--root", "--no-show-signature", "--no-ext-diff",
    "--no-textconv", "--text", "--no-color", "--ignore-submodules=none", "-O/dev/null",
    "--encoding=UTF-8", "--format=%x01%H", "--stdin",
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
    extent: OnceLock<Result<Extent, ObserveError>>,
    /// Each commit's position by its id, and why some may be missing.
    positions: OnceLock<(HashMap<String, usize>, Option<ObserveError>)>,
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

    pub fn extent(&self) -> &'a Result<Extent, ObserveError> {
        self.facts
            .extent
            .get_or_init(|| Extent::of(self.repository.as_ref()))
    }

    /// The commit from which history is read.
    pub fn head(&self) -> &str {
        self.repository
            .as_ref()
            .map_or("HEAD", |repository| &repository.head)
    }

    /// `git log` up to the head, in the form that `commits` reads.
    pub fn log(&self, options: &[&str], paths: &[&str]) -> String {
        // So many paths might not fit on a command line.
        let lines = [&[self.head(), "--"], paths, &[""]].concat();
        self.text_for(&[LOG, options].concat(), lines.join("\n"))
    }

    /// Each commit in the output of `log`, with the lines that follow it.
    pub fn commits<'l>(&self, log: &'l str) -> impl DoubleEndedIterator<Item = (Commit, &'l str)> {
        log.split(COMMIT_MARK).filter_map(|entry| {
            let (id, body) = entry.split_once('\n')?;
            let commit = Commit {
                position: *self.positions().get(id)?,
                id: Some(id.to_owned()),
            };
            Some((commit, body))
        })
    }

    pub fn positions(&self) -> &'a HashMap<String, usize> {
        let (positions, failure) = self.facts.positions.get_or_init(|| {
            let git = GitQuery::new(self.repository.clone(), self.facts);
            let ids = git.text(&["rev-list", "--first-parent", git.head(), "--"]);
            let positions = ids.lines().rev().map(str::to_owned).zip(0..).collect();
            (positions, git.failure.into_inner())
        });
        if let Some(failure) = failure {
            self.failure.get_or_init(|| failure.clone());
        }
        positions
    }

    /// The changes that are not committed. A revision has none.
    pub fn uncommitted(&self, options: &[&str], paths: &[&str]) -> String {
        if !self
            .repository
            .as_ref()
            .is_some_and(|repository| repository.has_work_tree)
        {
            return String::new();
        }
        self.text(&[&["diff-index"], options, &["HEAD", "--"], paths].concat())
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
