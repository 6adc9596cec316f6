//! Reads what a project's source code declares, and never runs it.
//!
//! `select` searches for the files that matter. `language` turns each into the one shape of `ir`.
//! `link` follows values through them, and writes down `facts`.
#![deny(clippy::disallowed_methods)]

pub mod exports;
pub mod facts;
mod ir;
mod language;
mod link;
pub mod lists;
mod select;
pub mod served;
mod sources;

use std::io;

pub use self::select::{is_read, is_searched};
pub use self::sources::{Files, ParsedFiles, ReadFile, Wanted};

/// Enough for the deepest calls of the most deeply nested code that `language` lets through.
const STACK_SIZE: usize = 128 << 20;

/// `searched` are the files in which reading starts. The others are read only if they are imported.
pub fn read(files: &Files, searched: &[&str]) -> io::Result<facts::Facts> {
    // The caller may be on rayon's own threads, and others there may be waiting for this answer.
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_SIZE)
        .build()
        .map_err(io::Error::other)?;
    let read = || pool.install(|| link::link(&sources::Sources::new(files, searched)));
    let facts = std::thread::scope(|scope| scope.spawn(read).join());
    facts.map_err(|_| io::Error::other("the reader of source code crashed"))
}
