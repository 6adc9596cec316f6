//! Rules: rhai scripts as a kind of claim, run in a sandbox.
//!
//! This crate is internal to `truth-check`, which pins its exact version.
#![deny(clippy::disallowed_methods)]

pub mod bundled;
mod claim;
mod functions;
pub mod reference;
mod rule;
mod sandbox;
mod script;
mod session;
pub mod testing;
#[cfg(test)]
mod tests;
mod world;

use truth_checks::claim::Kind;

/// Every kind of claim. Call it anew for each load, as the rule kind keeps what it has compiled.
pub fn kinds() -> Vec<Kind> {
    let mut kinds = truth_checks::kinds();
    kinds.push(claim::kind());
    kinds
}
