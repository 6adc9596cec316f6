//! Claims that a server's certificate verifies, covers some names, and stays valid for a time.

mod judge;
mod keys;

use crate::claim::Kind;

pub fn kind() -> Kind {
    Kind::new("tls", &keys::ABOUT, keys::read)
}
