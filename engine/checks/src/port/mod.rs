//! Claims that something on this host listens on a port, or that nothing does.

mod judge;
mod keys;

pub use self::keys::{Family, PortClaim};
use crate::claim::Kind;

pub fn kind() -> Kind {
    Kind::new("port", &keys::ABOUT, keys::read)
}
