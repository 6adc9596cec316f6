//! Commits, and how reports name them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::source::Question;

const SHOWN_DIGITS: usize = 7;
/// The length of a SHA-256 id. A SHA-1 id is shorter.
const MAX_ID_BYTES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CommitId {
    bytes: [u8; MAX_ID_BYTES],
    length: u8,
}

impl CommitId {
    pub(super) fn parse(hex: &str) -> Option<Self> {
        let mut bytes = [0; MAX_ID_BYTES];
        let length = Some(hex.len() / 2).filter(|length| (1..=MAX_ID_BYTES).contains(length))?;
        for (index, byte) in bytes[..length].iter_mut().enumerate() {
            *byte = u8::from_str_radix(hex.get(2 * index..2 * index + 2)?, 16).ok()?;
        }
        let length = length as u8;
        Some(Self { bytes, length })
    }

    /// How many bytes each id in this repository has.
    pub(super) fn length(self) -> usize {
        self.length.into()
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
        let mut bytes = self.bytes[..self.length()].iter();
        bytes.try_for_each(|byte| write!(f, "{byte:02x}"))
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
