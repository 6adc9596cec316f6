//! The outcome of every claim, and the verdict on all of them.

mod fingerprint;
mod gate;
mod masking;
mod outcome;
mod shared_cause;

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::fingerprint::Fingerprints;
pub use self::gate::{FailOn, Gate, OnError};
pub use self::outcome::{Outcome, Status};
use self::shared_cause::SharedCauses;
use crate::code::{Code, Severity};
use crate::finding::Finding;
use crate::source_map::SourceMap;
use crate::span::Span;
use crate::words;

const SCHEMA_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Drift,
    Error,
}

impl Verdict {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Drift => 1,
            Self::Error => 2,
        }
    }
}

/// Something that a document mentions and that was not taken as a claim.
#[derive(Clone, Debug)]
pub struct LeftOut {
    pub text: String,
    pub why: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    pub pass: usize,
    pub fail: usize,
    pub unknown: usize,
    pub error: usize,
    pub skip: usize,
}

impl Summary {
    fn of(claims: &[Outcome]) -> Self {
        let mut summary = Self::default();
        for claim in claims {
            match claim.status {
                Status::Pass => summary.pass += 1,
                Status::Fail => summary.fail += 1,
                Status::Unknown => summary.unknown += 1,
                Status::Error => summary.error += 1,
                Status::Skip => summary.skip += 1,
            }
        }
        summary
    }

    fn decided(self) -> usize {
        self.pass + self.fail
    }

    fn judged(self) -> usize {
        self.decided() + self.unknown + self.error
    }
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub schema_version: u32,
    pub verdict: Verdict,
    pub score: u8,
    pub ready_for_diagnosis: bool,
    pub summary: Summary,
    /// What is wrong with the manifest, its imports or the command line.
    pub problems: Vec<Finding>,
    pub claims: Vec<Outcome>,
    #[serde(skip)]
    #[doc(hidden)]
    pub left_out: Vec<LeftOut>,
    #[serde(skip)]
    #[doc(hidden)]
    pub gate: Gate,
    #[serde(skip)]
    #[doc(hidden)]
    pub sources: Arc<SourceMap>,
    #[serde(skip)]
    shared_causes: SharedCauses,
}

impl Report {
    /// Each finding that shows a claim not to hold, with that claim.
    pub fn drift(&self) -> impl Iterator<Item = (&Outcome, &Finding)> {
        self.claims.iter().flat_map(|claim| {
            let drift = claim.findings.iter().filter(|finding| finding.is_drift());
            drift.map(move |finding| (claim, finding))
        })
    }

    /// The drift that makes `ready_for_diagnosis` false.
    pub fn critical_drift(&self) -> impl Iterator<Item = (&Outcome, &Finding)> {
        self.drift()
            .filter(|(_, finding)| finding.severity == Severity::Critical)
    }

    /// How many routes are not served.
    pub fn ghost_routes(&self) -> usize {
        self.count_drift(&[Code::RouteGhost])
    }

    /// How many required variables are missing or hold a placeholder.
    pub fn ghost_variables(&self) -> usize {
        self.count_drift(&[Code::EnvMissing, Code::EnvPlaceholder])
    }

    fn count_drift(&self, codes: &[Code]) -> usize {
        self.drift()
            .filter(|(_, finding)| codes.contains(&finding.code))
            .count()
    }
}

#[doc(hidden)]
impl Report {
    pub fn new(mut claims: Vec<Outcome>, gate: Gate, sources: Arc<SourceMap>) -> Self {
        let mut fingerprints = Fingerprints::default();
        for claim in &mut claims {
            fingerprints.mark_claim(claim);
        }
        masking::mask_claims(&mut claims);
        let summary = Summary::of(&claims);
        let mut report = Self {
            schema_version: SCHEMA_VERSION,
            verdict: Verdict::Error,
            score: score(&claims, |claim| claim.status == Status::Pass),
            ready_for_diagnosis: false,
            summary,
            problems: Vec::new(),
            shared_causes: SharedCauses::new(),
            claims,
            left_out: Vec::new(),
            gate,
            sources,
        };
        report.decide();
        report
    }

    /// Works out the verdict. Call it again after marking findings as known.
    pub fn decide(&mut self) {
        let (claims, gate) = (&self.claims, self.gate);
        let findings = || claims.iter().flat_map(|claim| &claim.findings);
        // `summary.error` would miss a claim that fails and also has a failed observation.
        let has_error = findings().any(Finding::is_error);
        let fails_gate = findings().any(|finding| gate.is_failed_by(finding));
        // An observation that failed shows no drift. It makes the verdict ERROR below.
        let score_without_known = score(claims, |claim| {
            matches!(claim.status, Status::Pass | Status::Error) || claim.is_known()
        });
        let is_below_minimum = self.summary.judged() > 0 && score_without_known < gate.min_score;
        let has_undecided = claims
            .iter()
            .filter(|claim| claim.status == Status::Unknown && !claim.is_known())
            // What a change leaves alone is skipped, and would have been decided in a whole run.
            .any(|claim| {
                self.summary.skip == 0
                    || !claim.findings.iter().all(|finding| finding.is_incidental)
            });
        let decided_nothing = self.summary.decided() == 0;
        let lacks_decision = decided_nothing && (has_undecided || !gate.may_be_empty);

        self.verdict = if fails_gate || is_below_minimum {
            Verdict::Drift
        } else if has_error || lacks_decision || self.open_claims().next().is_some() {
            Verdict::Error
        } else {
            Verdict::Pass
        };
        self.ready_for_diagnosis =
            !decided_nothing && !has_error && self.critical_drift().next().is_none();
        self.shared_causes = shared_cause::of(&self.claims);
        self.problems
            .retain(|problem| problem.code != Code::NothingDecided);
        if lacks_decision && !has_error {
            self.add_problem(nothing_decided(self.summary, &self.sources));
        }
    }

    /// The undecided claims that stand in the way of a PASS.
    pub fn open_claims(&self) -> impl Iterator<Item = &Outcome> {
        self.claims.iter().filter(|claim| {
            claim
                .findings
                .iter()
                .any(|finding| self.gate.is_left_open_by(finding))
        })
    }

    pub fn add_problem(&mut self, mut problem: Finding) {
        problem.locate(&self.sources);
        Fingerprints::default().mark_problem(&mut problem);
        masking::mask_finding(&mut problem);
        self.problems.push(problem);
    }

    /// Whether the run could not start.
    pub fn is_refused(&self) -> bool {
        self.claims.is_empty() && self.problems.iter().any(Finding::is_error)
    }

    /// The report of a run that could not start.
    pub fn refused(mut problems: Vec<Finding>, sources: Arc<SourceMap>) -> Self {
        // A bad default is found again by every claim that inherits it.
        let mut reported = HashSet::new();
        problems.retain(|problem| reported.insert((problem.span, problem.message.clone())));
        problems.sort_by_key(|problem| problem.span.start);

        let mut fingerprints = Fingerprints::default();
        for problem in &mut problems {
            problem.locate(&sources);
            fingerprints.mark_problem(problem);
            masking::mask_finding(problem);
        }
        Self {
            problems,
            ..Self::new(Vec::new(), Gate::default(), sources)
        }
    }

    /// The first problem with its place, for a caller that shows one line.
    pub fn first_problem(&self) -> String {
        let Some(problem) = self.problems.first() else {
            return String::new();
        };
        match &problem.location {
            Some(location) => format!("{location}: {}", problem.message),
            None => problem.message.clone(),
        }
    }
}

/// The weight of the claims that hold, in percent of the weight of all that were judged.
fn score(claims: &[Outcome], holds: impl Fn(&Outcome) -> bool) -> u8 {
    let weight = |claim: &Outcome| u64::from(claim.weight);
    let judged_claims = || claims.iter().filter(|claim| claim.status != Status::Skip);
    let passing: u64 = judged_claims()
        .filter(|claim| holds(claim))
        .map(weight)
        .sum();
    let judged: u64 = judged_claims().map(weight).sum();
    let all_pass = judged_claims().next().is_some() && judged_claims().all(&holds);
    match (100 * passing).checked_div(judged) {
        Some(percent) => percent as u8,
        None if all_pass => 100,
        None => 0,
    }
}

/// For a run that read these documents and found no claim in them.
#[doc(hidden)]
pub fn nothing_cited(code: Code, documents: &[&str]) -> Finding {
    let names = words::all_of(documents);
    let message = format!(
        "nothing was checked: no path, link, symbol or command that is surely this project's is cited in {names}"
    );
    let help = "`truth check --docs -v` also reads the README and the docs, and shows what is left out; \
        `truth init` starts a truth.toml";
    Finding::new(code, message).help(help)
}

fn nothing_decided(summary: Summary, sources: &SourceMap) -> Finding {
    let documents = sources.prose_names();
    let (why, help) = if summary.unknown > 0 {
        (
            "every claim is undecided",
            "each one says what would decide it",
        )
    } else if summary.skip > 0 {
        (
            "every claim is skipped",
            "loosen --only, --skip or the claims' `skip` keys",
        )
    } else if !documents.is_empty() {
        return nothing_cited(Code::NothingDecided, &documents);
    } else {
        (
            "there is no claim",
            "add one to truth.toml, such as `DATABASE_URL = \"url\"` under [env]",
        )
    };
    Finding::new(Code::NothingDecided, format!("nothing was checked: {why}")).help(help)
}
