//! Claims about any file of the host: its type, its rights and its content.

mod content;
mod judge;
mod keys;

pub use self::keys::FileClaim;
use crate::claim::Kind;

pub fn kind() -> Kind {
    Kind::new("file", &keys::ABOUT, keys::read)
}
