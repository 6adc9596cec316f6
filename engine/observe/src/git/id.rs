//! The id of a commit or of a file's content.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// A SHA-256 id has so many pieces of four bytes. A SHA-1 id has five.
const MAX_PIECES: usize = 8;
const DIGITS_IN_PIECE: usize = 8;

/// It is kept whole, as git takes much longer to find an object by the start of its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectId {
    pieces: [u32; MAX_PIECES],
    piece_count: u8,
}

impl ObjectId {
    pub fn parse(hex: &str) -> Option<Self> {
        let piece = |digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
        Self::of(hex.as_bytes().chunks(DIGITS_IN_PIECE).map(piece))
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let piece = |bytes: &[u8]| Some(u32::from_be_bytes(bytes.try_into().ok()?));
        Self::of(bytes.chunks(size_of::<u32>()).map(piece))
    }

    fn of(given: impl Iterator<Item = Option<u32>>) -> Option<Self> {
        let mut id = Self {
            pieces: [0; MAX_PIECES],
            piece_count: 0,
        };
        for piece in given {
            *id.pieces.get_mut(usize::from(id.piece_count))? = piece?;
            id.piece_count += 1;
        }
        // git writes zeros where there is no object.
        (id.start() != 0).then_some(id)
    }

    /// Enough to tell it from the others in a repository.
    pub fn start(self) -> u64 {
        u64::from(self.pieces[0]) << 32 | u64::from(self.pieces[1])
    }

    pub fn byte_count(self) -> usize {
        usize::from(self.piece_count) * size_of::<u32>()
    }
}

impl Hash for ObjectId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.start().hash(state);
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pieces = self.pieces.iter().take(self.piece_count.into());
        pieces.try_for_each(|piece| write!(f, "{piece:0DIGITS_IN_PIECE$x}"))
    }
}
