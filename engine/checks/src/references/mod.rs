//! The `memory` kind: claims that a path, symbol, flag or command is still there. A manifest
//! declares some, and documents cite the others.
//!
//! A cited reference goes from `citation` through `gather` to `decide`. `kinds/` has what each kind
//! of reference knows about itself.

mod citation;
mod cited;
mod code;
mod correction;
mod decide;
mod declared;
mod edit;
mod gather;
mod ignored;
mod keys;
mod kinds;
mod look;
mod meaning;
mod nearest;
mod own_names;
mod own_repository;
mod path;
mod presence;
mod reason;
mod reference;
mod revisions;
mod site;
mod target;
mod tasks;
mod touched;
mod view;

pub use self::citation::{DocumentKind, Reading};
pub use self::cited::drafts;
pub(crate) use self::gather::held_while_line_stood;
pub(crate) use self::kinds::Request;
pub(crate) use self::look::{Look, complete, observed};
pub(crate) use self::meaning::changes_meaning;
pub use self::own_names::{LazyOwnNames, OwnNames};
pub use self::presence::{Presence, Sighting};
pub use self::reference::{InvalidReference, MemoryKind, Reference};
pub(crate) use self::target::{Fit, Held, Resolution, Target};
pub use self::touched::Touched;
pub(crate) use self::view::View;
use crate::claim::Kind;

pub const KIND: &str = "memory";

pub fn kind() -> Kind {
    Kind {
        is_static: true,
        ..Kind::new(KIND, &keys::ABOUT, keys::read)
    }
}
