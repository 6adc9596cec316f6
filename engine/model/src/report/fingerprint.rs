//! Fingerprints, which identify a finding across runs.
//!
//! A fingerprint is made from no line number and no claim id. So it survives edits elsewhere in the
//! file, and another document that starts to make the same claim.

use std::collections::HashMap;

use super::Outcome;
use crate::finding::Finding;
use crate::hash;
use crate::span::Location;

const HEX_DIGITS: usize = 16;

/// Hands out the fingerprints of one report.
#[derive(Default)]
pub(super) struct Fingerprints {
    /// How many findings so far were alike in all that a fingerprint is made from.
    repeats: HashMap<String, usize>,
}

impl Fingerprints {
    pub fn mark_claim(&mut self, claim: &mut Outcome) {
        for finding in &mut claim.findings {
            finding.fingerprint = self.next(&[
                finding.code.name(),
                file_of(&claim.location),
                claim.kind,
                &claim.internal.key,
                file_of(&finding.location),
                &finding.aspect,
            ]);
        }
    }

    pub fn mark_problem(&mut self, problem: &mut Finding) {
        let parts = [
            problem.code.name(),
            file_of(&problem.location),
            &problem.message,
        ];
        problem.fingerprint = self.next(&parts);
    }

    fn next(&mut self, parts: &[&str]) -> String {
        let first = short_hash(&parts.join("\0"));
        let repeats = self.repeats.entry(first.clone()).or_default();
        *repeats += 1;
        match *repeats {
            1 => first,
            nth => short_hash(&format!("{first}\0{nth}")),
        }
    }
}

fn file_of(location: &Option<Location>) -> &str {
    location.as_ref().map_or("", |location| &location.file)
}

fn short_hash(text: &str) -> String {
    hash::sha256(text.as_bytes())[..HEX_DIGITS].to_owned()
}
