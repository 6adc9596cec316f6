//! Claims that a path, symbol, flag or command that somebody remembers is still there.

mod cited;
mod code;
mod keys;
mod nearest;
mod path;
mod presence;
mod reference;
mod tasks;

use truth_model::judgement::Judgement;
use truth_observe::Pending;

pub use self::cited::{Citation, Citations, Genre};
pub use self::presence::{Presence, Sighting};
pub use self::reference::{InvalidReference, MemoryKind, Reference};
use crate::claim::{Check, Context, Kind, Setting};

pub fn kind() -> Kind {
    Kind {
        is_static: true,
        ..Kind::new("memory", &keys::ABOUT, keys::read)
    }
}

/// A reference that the manifest itself names.
struct MemoryClaim {
    name: Setting<String>,
    reference: Reference,
    exists: bool,
}

impl Check for MemoryClaim {
    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let presence = self.reference.look(context)?;
        let finding = presence.finding(&self.name.to_string(), self.exists);
        Ok(presence.evidence().with(finding))
    }
}
