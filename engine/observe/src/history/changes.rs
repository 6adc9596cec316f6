//! Which commit changed which file. History is walked once for this, and all else is looked up in it.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

/// How many hex digits of a blob's id are kept. git finds a blob by so many.
const BLOB_DIGITS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Blob(u64);

impl Blob {
    fn parse(id: &str) -> Option<Self> {
        let number = u64::from_str_radix(id.get(..BLOB_DIGITS)?, 16).ok()?;
        (number != 0).then_some(Self(number))
    }

    pub fn name(self) -> String {
        format!("{:0BLOB_DIGITS$x}", self.0)
    }
}

/// What a path holds from one commit on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Version {
    pub position: usize,
    /// `None` if the commit removed it.
    pub blob: Option<Blob>,
    /// It is not a link or a submodule.
    pub is_regular: bool,
}

/// A line of git's raw format: `:<old mode> <new mode> <old blob> <new blob> <status>\t<path>`.
pub struct RawChange<'a> {
    pub path: &'a str,
    pub old_blob: Option<Blob>,
    pub new_blob: Option<Blob>,
    pub was_regular: bool,
    pub is_regular: bool,
    pub is_removal: bool,
}

impl<'a> RawChange<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (fields, path) = line.strip_prefix(':')?.split_once('\t')?;
        let mut fields = fields.split(' ');
        Some(Self {
            path,
            was_regular: fields.next()?.starts_with("100"),
            is_regular: fields.next()?.starts_with("100"),
            old_blob: Blob::parse(fields.next()?),
            new_blob: Blob::parse(fields.next()?),
            is_removal: fields.next()? == "D",
        })
    }
}

/// The history along first parents.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    /// The commits' ids by their positions, the oldest first.
    pub ids: Vec<String>,
    /// The oldest version first.
    pub by_path: BTreeMap<String, Vec<Version>>,
}

impl Changes {
    pub fn versions(&self, path: &str) -> &[Version] {
        self.by_path.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn positions(&self) -> HashMap<&str, usize> {
        self.ids.iter().map(String::as_str).zip(0..).collect()
    }

    /// Forgets all but the oldest so many commits.
    pub fn truncate(&mut self, count: usize) {
        if count < self.ids.len() {
            self.ids.truncate(count);
            self.by_path.retain(|_, versions| {
                versions.retain(|version| version.position < count);
                !versions.is_empty()
            });
        }
    }

    /// Adds the next commit, with its changes in git's raw format.
    pub fn push(&mut self, id: &str, raw: &str) {
        for change in raw.lines().filter_map(RawChange::parse) {
            let version = Version {
                position: self.ids.len(),
                blob: change.new_blob,
                is_regular: change.is_regular,
            };
            self.by_path
                .entry(change.path.to_owned())
                .or_default()
                .push(version);
        }
        self.ids.push(id.to_owned());
    }
}
