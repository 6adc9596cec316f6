//! Many claims that could not be judged for one reason are shown as one finding.

use indexmap::IndexMap;

use super::{Outcome, Report};
use crate::code::Code;
use crate::finding::Finding;
use crate::words;

/// How many of the claims are named, counting "and 3 more" as one.
const NAMED: usize = 4;

type Group<'a> = Vec<(&'a Finding, &'a Outcome)>;

/// For each code and cause that several claims share, the finding that stands for them all.
pub(super) type SharedCauses = IndexMap<(Code, String), Finding>;

pub(super) fn of(claims: &[Outcome]) -> SharedCauses {
    let mut groups: IndexMap<(Code, &String), Group> = IndexMap::new();
    for claim in claims {
        for finding in claim.findings.iter().filter(|finding| finding.is_new()) {
            if let Some(cause) = &finding.cause {
                let group = groups.entry((finding.code, cause)).or_default();
                group.push((finding, claim));
            }
        }
    }
    let mut shared = SharedCauses::new();
    for ((code, cause), mut group) in groups {
        group.dedup_by_key(|(_, claim)| &claim.id);
        if group.len() > 1 {
            shared.insert((code, cause.clone()), merge(cause, &group));
        }
    }
    shared
}

/// It stands at the first claim's place.
fn merge(cause: &str, group: &Group) -> Finding {
    let subjects = group
        .iter()
        .map(|(_, claim)| format!("`{}`", claim.subject));
    let named = words::join_first(subjects, group.len(), "and", NAMED);
    let (first, _) = group[0];
    let mut merged = first.clone();
    merged.message = format!("cannot check {} claims ({named}): {cause}", group.len());
    merged
}

#[doc(hidden)]
impl Report {
    /// Every finding with its claim, then every problem.
    pub fn all_findings(&self) -> impl Iterator<Item = (&Finding, Option<&Outcome>)> {
        let of_claims = self.claims.iter().flat_map(|claim| {
            let findings = claim.findings.iter();
            findings.map(move |finding| (finding, Some(claim)))
        });
        of_claims.chain(self.problems.iter().map(|problem| (problem, None)))
    }

    pub fn known_findings(&self) -> impl Iterator<Item = (&Finding, Option<&Outcome>)> {
        self.all_findings().filter(|(finding, _)| !finding.is_new())
    }

    /// The findings that are new, with one finding in place of those that share a cause.
    pub fn merged_findings(&self) -> impl Iterator<Item = (&Finding, Option<&Outcome>)> {
        let is_merged = |finding: &Finding| {
            let key = finding.cause.clone().map(|cause| (finding.code, cause));
            key.is_some_and(|key| self.shared_causes.contains_key(&key))
        };
        let single = self
            .all_findings()
            .filter(move |(finding, _)| finding.is_new() && !is_merged(finding));
        single.chain(self.shared_causes.values().map(|finding| (finding, None)))
    }
}
