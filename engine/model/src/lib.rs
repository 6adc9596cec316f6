//! The data that all other layers share. Nothing here reads or writes anything.
//!
//! This crate is internal to `truth-check`, which pins its exact version.
#![deny(clippy::disallowed_methods)]

pub mod attachment;
pub mod claim;
pub mod code;
pub mod dictionary;
pub mod finding;
pub mod hash;
pub mod judgement;
pub mod pairing;
pub mod report;
pub mod secret;
pub mod snapshot;
pub mod source_map;
pub mod span;
pub mod words;
