//! The only layer that touches the world: files, git, processes, the network and supervisors.
//!
//! This crate is internal to `truth-check`, which pins its exact version.

pub mod cache;
mod cancellation;
pub mod cluster;
pub mod environment;
pub mod files;
mod git;
pub mod history;
pub mod host;
pub mod io_error;
pub mod limits;
pub mod network;
mod observations;
mod observed;
mod os;
pub mod runtime;
pub mod search;
mod source;
pub mod supervisor;
pub mod system;
pub mod threads;
pub mod trace;
pub mod workspace;
pub mod write;

pub use self::cancellation::Cancellation;
pub use self::observations::Observations;
pub use self::observed::{ObserveError, Observed, Partial};
pub use self::os::thread_time;
pub use self::source::{Pending, Source, ask_all};
