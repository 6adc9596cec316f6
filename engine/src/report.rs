//! The outcome of each claim, and the verdict on all.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::claim::Claim;
use crate::code::{Code, Effect, Severity};
use crate::finding::{Evidence, Finding, Judgement};
use crate::source::{Location, SourceMap, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    Unknown,
    Error,
    Skip,
}

impl Status {
    #[doc(hidden)]
    pub fn of(findings: &[Finding]) -> Self {
        let any = |effect| {
            findings
                .iter()
                .any(|finding| finding.code.effect() == effect)
        };
        if findings.iter().any(Finding::is_drift) {
            Self::Fail
        } else if any(Effect::Error) {
            Self::Error
        } else if any(Effect::Undecided) {
            Self::Unknown
        } else {
            Self::Pass
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Unknown => "unknown",
            Self::Error => "error",
            Self::Skip => "skip",
        }
    }
}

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

/// The lowest severity that fails a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    #[default]
    Warning,
    Critical,
    Never,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Gate {
    pub fail_on: FailOn,
    pub min_score: u8,
    pub strict: bool,
}

impl Gate {
    pub fn is_failed_by(&self, finding: &Finding) -> bool {
        finding.is_drift()
            && match self.fail_on {
                FailOn::Warning => true,
                FailOn::Critical => finding.severity == Severity::Critical,
                FailOn::Never => false,
            }
    }
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    pub id: String,
    pub kind: &'static str,
    pub subject: String,
    pub status: Status,
    pub location: Option<Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped_because: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    pub weight: u32,
    pub findings: Vec<Finding>,
    pub evidence: Vec<Evidence>,
    #[serde(skip)]
    #[doc(hidden)]
    pub log: Vec<String>,
    #[serde(skip)]
    #[doc(hidden)]
    pub span: Span,
    #[serde(skip)]
    #[doc(hidden)]
    pub imported: bool,
    #[serde(skip)]
    #[doc(hidden)]
    pub imported_at: Span,
}

impl Outcome {
    pub(crate) fn judged(claim: &Claim, judgement: Judgement, sources: &SourceMap) -> Self {
        let mut findings = judgement.findings;
        for finding in &mut findings {
            if let (Some(severity), Effect::Drift(_)) = (claim.severity, finding.code.effect()) {
                finding.severity = severity;
            }
            if finding.span == Span::NOWHERE && finding.location.is_none() {
                finding.span = claim.span;
            }
            finding.locate(sources);
        }
        Self {
            id: claim.id.clone(),
            kind: claim.kind,
            subject: claim.subject.clone(),
            status: Status::of(&findings),
            location: sources.locate(claim.span),
            reason: claim.reason.clone(),
            skipped_because: None,
            tags: claim.tags.clone(),
            weight: claim.weight,
            findings,
            evidence: judgement.evidence,
            log: judgement.log,
            span: claim.span,
            imported: claim.imported,
            imported_at: claim.imported_at,
        }
    }

    pub(crate) fn skipped(claim: &Claim, why: &str, sources: &SourceMap) -> Self {
        let unjudged = Self::judged(claim, Judgement::default(), sources);
        Self {
            status: Status::Skip,
            skipped_because: Some(why.to_owned()),
            ..unjudged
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

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub schema_version: u32,
    pub verdict: Verdict,
    pub score: u8,
    pub ready_for_diagnosis: bool,
    pub summary: Summary,
    /// What is wrong with the manifest, its imports or the call.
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
}

impl Report {
    /// Each finding that shows a claim not to hold, with that claim.
    pub fn drift(&self) -> impl Iterator<Item = (&Outcome, &Finding)> {
        self.claims.iter().flat_map(|claim| {
            claim
                .findings
                .iter()
                .filter(|it| it.is_drift())
                .map(move |finding| (claim, finding))
        })
    }

    /// The drift that makes `ready_for_diagnosis` false.
    pub fn critical_drift(&self) -> impl Iterator<Item = (&Outcome, &Finding)> {
        self.drift()
            .filter(|(_, finding)| finding.severity == Severity::Critical)
    }

    /// How many routes are not served.
    pub fn ghost_routes(&self) -> usize {
        self.drift()
            .filter(|(_, finding)| finding.code == Code::RouteGhost)
            .count()
    }

    /// How many required variables are missing or hold a placeholder.
    pub fn ghost_variables(&self) -> usize {
        self.drift()
            .filter(|(_, finding)| matches!(finding.code, Code::EnvMissing | Code::EnvPlaceholder))
            .count()
    }

    /// The report of a run that judged nothing.
    #[doc(hidden)]
    pub fn refused(mut problems: Vec<Finding>, sources: Arc<SourceMap>) -> Self {
        // A bad default is met once for each claim that takes it.
        let mut met = std::collections::HashSet::new();
        problems.retain(|problem| met.insert((problem.span, problem.message.clone())));
        problems.sort_by_key(|problem| problem.span.start);
        problems
            .iter_mut()
            .for_each(|problem| problem.locate(&sources));
        Self {
            problems,
            ..Self::new(Vec::new(), Gate::default(), sources)
        }
    }

    /// The first problem with its place, for a caller that shows one line.
    #[doc(hidden)]
    pub fn first_problem(&self) -> String {
        let describe = |it: &Finding| {
            it.location.as_ref().map_or(it.message.clone(), |place| {
                format!("{place}: {}", it.message)
            })
        };
        self.problems.first().map(describe).unwrap_or_default()
    }

    pub(crate) fn new(claims: Vec<Outcome>, gate: Gate, sources: Arc<SourceMap>) -> Self {
        let with = |status| claims.iter().filter(move |claim| claim.status == status);
        let summary = Summary {
            pass: with(Status::Pass).count(),
            fail: with(Status::Fail).count(),
            unknown: with(Status::Unknown).count(),
            error: with(Status::Error).count(),
            skip: with(Status::Skip).count(),
        };
        let weight = |status| {
            with(status)
                .map(|claim| u64::from(claim.weight))
                .sum::<u64>()
        };
        let judged_weight = [Status::Pass, Status::Fail, Status::Unknown, Status::Error]
            .map(weight)
            .iter()
            .sum();
        let unweighted = if summary.pass > 0 && summary.pass + summary.skip == claims.len() {
            100
        } else {
            0
        };
        let score = (100 * weight(Status::Pass))
            .checked_div(judged_weight)
            .unwrap_or(unweighted) as u8;

        let findings = || claims.iter().flat_map(|claim| &claim.findings);
        // Not `summary.error`: a claim can both fail and have a look that failed.
        let look_failed = findings().any(|finding| finding.code.effect() == Effect::Error);
        let decided = summary.pass + summary.fail > 0;
        let anything_judged = summary.skip < claims.len();
        let verdict = if findings().any(|it| gate.is_failed_by(it))
            || (anything_judged && score < gate.min_score)
        {
            Verdict::Drift
        } else if look_failed || !decided || (gate.strict && summary.unknown > 0) {
            Verdict::Error
        } else {
            Verdict::Pass
        };
        let critical =
            findings().any(|finding| finding.is_drift() && finding.severity == Severity::Critical);
        let problems = (!decided && !look_failed)
            .then(|| nothing_decided(summary))
            .into_iter()
            .collect();
        Self {
            schema_version: 1,
            verdict,
            score,
            ready_for_diagnosis: decided && !critical && !look_failed,
            summary,
            problems,
            claims,
            left_out: Vec::new(),
            gate,
            sources,
        }
    }
}

fn nothing_decided(summary: Summary) -> Finding {
    let (why, help) = match summary {
        Summary { unknown: 1.., .. } => (
            "every claim is undecided",
            "each one says what would decide it",
        ),
        Summary { skip: 1.., .. } => (
            "every claim is skipped",
            "loosen --only, --skip or the claims' `skip` keys",
        ),
        _ => (
            "there is no claim",
            "add one to truth.toml, such as `DATABASE_URL = \"url\"` under [env]",
        ),
    };
    Finding::new(Code::NothingDecided, format!("nothing was checked: {why}")).help(help)
}
