//! Rules: rhai scripts as a kind of claim, run in a sandbox.
//!
//! This crate is internal to `truth-check`, which pins its exact version. Nothing here is a stable interface.

pub mod bundled;
mod claim;
mod functions;
mod lint;
pub mod reference;
mod run;
mod sandbox;
mod script;
pub mod testing;
mod versions;
mod world;

/// Every kind of claim, for one load.
pub fn kinds() -> Vec<truth_engine::claim::Kind> {
    truth_engine::check::kinds()
        .into_iter()
        .chain([claim::kind()])
        .collect()
}
