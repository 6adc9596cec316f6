//! Rules: rhai scripts as a kind of claim, run in a sandbox.
//!
//! This crate is internal to `truth-check`, which pins its exact version. Nothing here is a stable interface.

mod claim;
mod functions;
mod lint;
mod run;
mod sandbox;
mod script;
mod world;

pub use claim::kind;
