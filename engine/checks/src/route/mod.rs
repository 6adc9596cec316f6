//! Claims that a server serves a method on a path. `docs/routes.md` explains the method.

mod curl;
mod decide;
mod excerpt;
mod expected;
mod explain;
mod guard;
mod judge;
mod keys;
mod likeness;
mod needles;
mod path_aware;
mod probe;
mod probe_path;
mod review;
mod server;
mod table;
pub mod template;
#[cfg(test)]
mod tests;

pub use self::keys::Operation;
pub use self::server::SERVERS;
use crate::claim::Kind;

/// The methods that a route may name, and that a reply's `Allow` may be quoted with.
pub const METHODS: [&str; 9] = [
    "GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE", "TRACE", "QUERY",
];

pub fn kind() -> Kind {
    Kind {
        support: Some(&SERVERS),
        review: Some(review::review),
        ..Kind::new("route", &keys::ABOUT, keys::read)
    }
}
