//! Commits, and how reports name them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::git::ObjectId;
use crate::source::Question;

const SHOWN_DIGITS: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CommitId(ObjectId);

impl CommitId {
    pub(super) fn parse(hex: &str) -> Option<Self> {
        ObjectId::parse(hex).map(Self)
    }

    /// How many bytes each id in this repository has.
    pub(super) fn length(self) -> usize {
        self.0.byte_count()
    }

    /// As in "in 3f2a1c9". `None` stands for the changes that are not committed.
    pub fn when(commit: Option<Self>) -> String {
        match commit {
            Some(id) => format!("in {:.SHOWN_DIGITS$}", id.to_string()),
            None => "since the last commit".to_owned(),
        }
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Commits sort by date. That only saves work: no result depends on the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Commit {
    /// The committer's date, in seconds.
    pub time: i64,
    pub id: CommitId,
}

impl Question for Commit {
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        self.id.to_string()
    }
}
