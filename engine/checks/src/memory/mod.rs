//! Claims that a path, symbol, flag or command that somebody remembers is still there.

mod cited;
mod code;
mod declared;
mod edit;
mod keys;
mod nearest;
mod path;
mod presence;
mod reference;
mod successor;
mod tasks;

pub use self::cited::{Citation, Citations, Genre};
pub use self::presence::{Presence, Sighting};
pub use self::reference::{InvalidReference, MemoryKind, Reference};
use crate::claim::Kind;

pub fn kind() -> Kind {
    Kind {
        is_static: true,
        ..Kind::new("memory", &keys::ABOUT, keys::read)
    }
}
