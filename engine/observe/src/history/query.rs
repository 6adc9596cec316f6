//! The git commands behind one question about history.

use std::sync::OnceLock;
use std::time::Duration;

use crate::git::{self, Repository};
use crate::observed::{ObserveError, Partial};
use crate::os::child::{self, Input};
use crate::source::Question;

/// How long one command may take. git prints the newest first, so a cut loses only the oldest.
const TIME_LIMIT: Duration = Duration::from_secs(4);

const COMMIT_MARK: char = '\u{1}';
#[rustfmt::skip]
const LOG: &[&str] = &[
    "log", "--first-parent", "-m", "--no-show-signature", "--no-ext-diff", "--no-textconv",
    "--no-color", "--format=%x01%h %ct",
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Commit {
    /// Seconds since 1970. A change that is not committed is later than every commit.
    pub time: u64,
    /// `None` for the changes that are not committed.
    pub id: Option<String>,
}

impl Commit {
    pub const UNCOMMITTED: Self = Self {
        time: u64::MAX,
        id: None,
    };

    /// As in "in 3f2a1c9".
    pub fn when(&self) -> String {
        match &self.id {
            Some(id) => format!("in {id}"),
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

/// Runs git, and keeps what it prints even if it fails: a partial clone lacks objects and still
/// tells much. The first failure is remembered, and goes with the answer.
pub struct GitQuery {
    repository: Option<Repository>,
    failure: OnceLock<ObserveError>,
}

impl GitQuery {
    pub fn new(repository: Option<Repository>) -> Self {
        Self {
            repository,
            failure: OnceLock::new(),
        }
    }

    pub fn answer<T>(&self, found: T) -> Partial<T> {
        Partial::new(found, self.failure.get().cloned())
    }

    /// The commit from which history is read.
    pub fn head(&self) -> &str {
        self.repository
            .as_ref()
            .map_or("HEAD", |repository| &repository.head)
    }

    /// `git log` up to the head, in the form that `commits` reads.
    pub fn log(&self, options: &[&str], paths: &[&str]) -> String {
        self.text(&[LOG, options, &[self.head(), "--"], paths].concat())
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

    /// As `text`, for a command that fails when its answer is "no", as `git grep` does.
    pub fn text_if_any(&self, arguments: &[&str]) -> String {
        Self::new(self.repository.clone()).text(arguments)
    }

    pub fn bytes(&self, arguments: &[&str], input: Input) -> Vec<u8> {
        let Some(repository) = &self.repository else {
            return Vec::new();
        };
        let mut command = git::command(&repository.root);
        command.env("GIT_LITERAL_PATHSPECS", "1").args(arguments);
        let (output, failure) = match child::capture(&mut command, input, TIME_LIMIT) {
            Ok(captured) => (captured.output, captured.failure),
            Err(error) => (Vec::new(), Some(error)),
        };
        if let Some(error) = failure {
            self.failure.get_or_init(|| git::explain(error));
        }
        output
    }
}

/// Each commit in the output of `GitQuery::log`, with the lines that follow it.
pub fn commits(log: &str) -> impl Iterator<Item = (Commit, &str)> {
    log.split(COMMIT_MARK).filter_map(|entry| {
        let (heading, body) = entry.split_once('\n')?;
        let (id, time) = heading.split_once(' ')?;
        let commit = Commit {
            time: time.parse().ok()?,
            id: Some(id.to_owned()),
        };
        Some((commit, body))
    })
}
