//! From a report and a command's triggers to blocking it, warning, or saying nothing.

use serde_json::Value;
use truth_engine::code::Effect;

use super::Switches;
use super::trigger::Trigger;
use crate::text::{for_agent, plain};
use crate::{Code, Finding, Outcome, Report, Severity, Status};

const MOST_FINDINGS: usize = 20;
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

    pub fn look_failed(why: &str, switches: Switches) -> Self {
        let message = format!(
            "truth could not check the system before this command: {}",
            plain(why)
        );
        Self {
            kind: "probe-fail",
            blocks: switches.probe_fail_block,
            message,
            ..Self::default()
        }
    }

    /// Nothing where the system is as the project says.
    pub fn on(report: &Report, triggers: &[Trigger], switches: Switches) -> Option<Self> {
        let findings = || {
            report
                .claims
                .iter()
                .flat_map(|claim| &claim.findings)
                .chain(&report.problems)
        };
        let failure = findings()
            .find(|it| it.code.effect() == Effect::Error && it.code != Code::NothingDecided);
        let mut drift: Vec<&Finding> = findings().filter(|finding| finding.is_drift()).collect();
        drift.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        let severity = match (drift.first(), failure) {
            (Some(worst), _) => worst.severity,
            (None, Some(failure)) => return Some(Self::look_failed(&failure.message, switches)),
            (None, None) if report.summary.pass > 0 => return None,
            (None, None) => {
                let unseen =
                    findings().find(|finding| finding.code.effect() == Effect::Undecided)?;
                return Some(Self {
                    kind: "skip-noprobe",
                    ..Self::look_failed(&unseen.message, switches)
                });
            }
        };
        let is_grave = if severity == Severity::Critical {
            !switches.critical_as_warn
        } else {
            switches.warn_as_block
        };
        let blocks = (is_grave || (failure.is_some() && switches.probe_fail_block))
            && !is_repair(triggers, report);
        let lines: Vec<_> = drift
            .iter()
            .take(MOST_FINDINGS)
            .copied()
            .chain(failure)
            .map(for_agent)
            .collect();
        let (kind, message) = match blocks {
            true => (
                "block",
                format!("{BLOCKED}\n{}\n{WAY_OUT}", lines.join("\n")),
            ),
            false => ("warn", format!("{WARNED}\n{}", lines.join("\n"))),
        };
        Some(Self {
            kind,
            blocks,
            message,
            drift_count: drift.len(),
            severity: Some(severity),
        })
    }
}

/// Whether the command only starts, by name, what is down.
fn is_repair(triggers: &[Trigger], report: &Report) -> bool {
    let is_down = |name: &String| report.claims.iter().any(|claim| is_down_as(claim, name));
    triggers.iter().all(|trigger| {
        trigger
            .starts
            .as_ref()
            .is_some_and(|names| names.iter().all(is_down))
    })
}

/// Whether the claim is about a process that is down and that a command may know by this name.
fn is_down_as(claim: &Outcome, name: &str) -> bool {
    let is_down = claim
        .findings
        .iter()
        .any(|it| matches!(it.code, Code::ProcessNotRunning | Code::ProcessUnhealthy));
    let known = claim
        .evidence
        .iter()
        .flat_map(|evidence| evidence.data["down"].as_array())
        .flatten()
        .filter_map(Value::as_str);
    let key = claim.id.split_once("process.").map(|(_, key)| key);
    let mut names = [claim.subject.as_str()].into_iter().chain(key).chain(known);
    claim.status == Status::Fail
        && is_down
        && names
            .any(|known| known.trim_end_matches(".service") == name.trim_end_matches(".service"))
}
