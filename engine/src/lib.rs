//! The engine of `truth`: load claims, observe the host, judge.
//!
//! This crate is internal to `truth-check`, which pins its exact version. Nothing here is a stable interface.

pub mod check;
pub mod claim;
pub mod code;
pub mod document;
pub mod file;
pub mod finding;
mod import;
pub mod manifest;
pub mod observe;
pub mod paths;
mod platform;
pub mod report;
pub mod run;
pub mod secret;
pub mod select;
pub mod settings;
pub mod shell;
pub mod snapshot;
pub mod source;
pub mod threads;
pub mod wildcard;
pub mod words;

pub use platform::resident_bytes;
