//! git's raw format for changes, as `--raw -z` prints it.

use serde::{Deserialize, Serialize};

use super::ObjectId;
use crate::source::Question;

/// How the id of the empty file starts, in SHA-1 and in SHA-256.
const EMPTY_BLOBS: [u64; 2] = [0xe69d_e29b_b2d1_d643, 0x473a_0f4c_3be8_a936];

pub const OPTIONS: &[&str] = &[
    "-r",
    "--raw",
    "-z",
    "--no-abbrev",
    "--ignore-submodules=none",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Blob(ObjectId);

impl Blob {
    fn parse(id: &str) -> Option<Self> {
        ObjectId::parse(id).map(Self)
    }

    pub(crate) fn from_bytes(id: &[u8]) -> Option<Self> {
        ObjectId::from_bytes(id).map(Self)
    }

    pub(crate) fn name(self) -> String {
        self.0.to_string()
    }

    /// Stands for it where it is only compared.
    pub(crate) fn key(self) -> u64 {
        self.0.start()
    }

    pub(crate) fn is_empty(self) -> bool {
        EMPTY_BLOBS.contains(&self.key())
    }
}

impl Question for Blob {
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        self.name()
    }
}

/// One file's change: `:<old mode> <new mode> <old id> <new id> <status>`, then its path. A merge
/// has a colon, an old mode and an old id for each parent. A move has two paths.
pub struct Change<'a> {
    pub path: &'a str,
    pub moved_to: Option<&'a str>,
    /// For a move, how much of the content stayed, in percent.
    pub similarity: usize,
    /// In each parent that has the file.
    pub old_blobs: Vec<Blob>,
    /// `None` if the file was removed, or is on the disk.
    pub new_blob: Option<Blob>,
    /// It was not a link or a submodule.
    pub was_regular: bool,
    pub is_regular: bool,
    pub is_removal: bool,
    pub keeps_mode: bool,
}

impl Change<'_> {
    pub fn old_blob(&self) -> Option<Blob> {
        self.old_blobs.first().copied()
    }
}

pub enum Entry<'a> {
    /// The line that git prints for a commit, before its changes.
    Header(&'a str),
    Change(Change<'a>),
}

pub fn entries(output: &str) -> impl Iterator<Item = Entry<'_>> {
    let mut fields = output.split('\0');
    std::iter::from_fn(move || {
        let field = fields
            .by_ref()
            .map(str::trim)
            .find(|field| !field.is_empty())?;
        let parents = field.len() - field.trim_start_matches(':').len();
        if parents == 0 {
            return Some(Entry::Header(field));
        }
        let words: Vec<&str> = field[parents..].split(' ').collect();
        let (modes, rest) = words.split_at_checked(parents + 1)?;
        let [old_ids @ .., new_id, status] = rest else {
            return None;
        };
        let is_move = parents == 1 && status.starts_with('R');
        Some(Entry::Change(Change {
            path: fields.next()?,
            moved_to: is_move.then(|| fields.next()).flatten(),
            similarity: status
                .get(1..)
                .and_then(|score| score.parse().ok())
                .unwrap_or_default(),
            old_blobs: old_ids.iter().filter_map(|id| Blob::parse(id)).collect(),
            new_blob: Blob::parse(new_id),
            was_regular: modes[0].starts_with("100"),
            is_regular: modes[parents].starts_with("100"),
            is_removal: status.starts_with('D'),
            keeps_mode: modes[0] == modes[parents],
        }))
    })
}

pub fn changes(output: &str) -> impl Iterator<Item = Change<'_>> {
    entries(output).filter_map(|entry| match entry {
        Entry::Change(change) => Some(change),
        Entry::Header(_) => None,
    })
}
