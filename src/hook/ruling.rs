//! From a report and a command's triggers to blocking it, warning, or saying nothing.

use std::cmp::Reverse;

use truth_checks::process::ProcessFacts;
use truth_model::code::Effect;

use super::settings::Switches;
use super::trigger::Trigger;
use crate::text::{for_agent, plain};
use crate::{Code, Finding, Outcome, Report, Severity, Status};

const MAX_FINDINGS: usize = 20;
const BLOCKED: &str = "truth blocked this command: the system is not as the project says.";
const WARNED: &str = "truth: the system is not as the project says.";
const WAY_OUT: &str = "Start what is down by its name, in a command of its own, which is let through. \
                       If a claim is out of date, tell the user.";

#[derive(Default)]
pub struct Ruling {
    /// As the audit log has it.
    pub kind: &'static str,
    pub blocks: bool,
    pub message: String,
    pub drift_count: usize,
    pub severity: Option<Severity>,
}

impl Ruling {
    pub fn disabled() -> Self {
        Self {
            kind: "disabled",
            ..Self::default()
        }
    }

    pub fn probe_failed(why: &str, switches: Switches) -> Self {
        Self {
            kind: "probe-fail",
            blocks: switches.probe_fail_block,
            message: format!(
                "truth could not check the system before this command: {}",
                plain(why)
            ),
            ..Self::default()
        }
    }

    /// Returns `None` if the system is as the project says.
    pub fn on(report: &Report, triggers: &[Trigger], switches: Switches) -> Option<Self> {
        let failure = findings(report)
            .find(|finding| finding.is_error() && finding.code != Code::NothingDecided);
        let mut drift: Vec<&Finding> = findings(report)
            .filter(|finding| finding.is_drift())
            .collect();
        drift.sort_by_key(|finding| Reverse(finding.severity));
        let Some(worst) = drift.first() else {
            return Self::without_drift(report, failure, switches);
        };

        let drift_blocks = match worst.severity {
            Severity::Critical => !switches.critical_as_warn,
            _ => switches.warn_as_block,
        };
        let failure_blocks = failure.is_some() && switches.probe_fail_block;
        let blocks = (drift_blocks || failure_blocks) && !is_repair(triggers, report);

        let listed = drift.iter().copied().take(MAX_FINDINGS).chain(failure);
        let list = listed.map(for_agent).collect::<Vec<_>>().join("\n");
        Some(Self {
            kind: if blocks { "block" } else { "warn" },
            blocks,
            message: if blocks {
                format!("{BLOCKED}\n{list}\n{WAY_OUT}")
            } else {
                format!("{WARNED}\n{list}")
            },
            drift_count: drift.len(),
            severity: Some(worst.severity),
        })
    }

    fn without_drift(
        report: &Report,
        failure: Option<&Finding>,
        switches: Switches,
    ) -> Option<Self> {
        if let Some(failure) = failure {
            return Some(Self::probe_failed(&failure.message, switches));
        }
        if report.summary.pass > 0 {
            return None;
        }
        let undecided =
            findings(report).find(|finding| finding.code.effect() == Effect::Undecided)?;
        Some(Self {
            kind: "skip-noprobe",
            ..Self::probe_failed(&undecided.message, switches)
        })
    }
}

fn findings(report: &Report) -> impl Iterator<Item = &Finding> {
    let of_claims = report.claims.iter().flat_map(|claim| &claim.findings);
    of_claims
        .chain(&report.problems)
        .filter(|finding| finding.is_new())
}

/// Whether the command does nothing but start, by name, what is down.
fn is_repair(triggers: &[Trigger], report: &Report) -> bool {
    let down: Vec<&str> = report
        .claims
        .iter()
        .flat_map(names_if_down)
        .map(without_unit_suffix)
        .collect();
    let is_down = |name: &String| down.contains(&without_unit_suffix(name));
    let starts_what_is_down = |trigger: &Trigger| {
        trigger
            .starts
            .as_ref()
            .is_some_and(|names| names.iter().all(is_down))
    };
    triggers.iter().all(starts_what_is_down)
}

/// The names by which a command may know the claim's process, if that is down.
fn names_if_down(claim: &Outcome) -> Vec<&str> {
    let says_down = |finding: &Finding| {
        matches!(
            finding.code,
            Code::ProcessNotRunning | Code::ProcessUnhealthy
        )
    };
    if claim.status != Status::Fail || !claim.findings.iter().any(says_down) {
        return Vec::new();
    }
    let mut names = vec![claim.subject.as_str(), &claim.internal.key];
    if let Some(facts) = claim.internal.facts.get::<ProcessFacts>() {
        names.extend(facts.down.iter().map(String::as_str));
    }
    names
}

fn without_unit_suffix(name: &str) -> &str {
    name.trim_end_matches(".service")
}
