//! From a report and a command's triggers to blocking it, warning, or saying nothing.

use std::cmp::Reverse;
use std::path::Path;

use truth_model::code::Effect;

use super::repair::Outage;
use super::settings::Switches;
use super::trigger::Trigger;
use crate::text::{for_agent, plain};
use crate::{Code, Finding, Report, Severity};

const MAX_FINDINGS: usize = 20;
const BLOCKED: &str = "truth blocked this command: the system is not as the project says.";
const WARNED: &str = "truth: the system is not as the project says.";
const START_BY_NAME: &str =
    "Start what is down by its name, in a command of its own, which is let through.";
const CORRECT_IT: &str = "Correct this first.";
const TELL_THE_USER: &str = "If a claim is out of date, tell the user.";

#[derive(Default)]
pub struct Ruling {
    /// As the audit log has it.
    pub kind: &'static str,
    pub blocks: bool,
    pub message: String,
    pub drift_count: usize,
    pub severity: Option<Severity>,
    /// The project's name.
    pub keyword: Option<String>,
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

    /// Returns `None` if the system is as the project says. The agent works in `folder`.
    pub fn on(
        report: &Report,
        triggers: &[Trigger],
        folder: &Path,
        switches: Switches,
    ) -> Option<Self> {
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
        let outage = Outage::in_report(report);
        let blocks = (drift_blocks || failure_blocks) && !outage.is_repaired_by(triggers);

        let listed = drift.iter().copied().take(MAX_FINDINGS).chain(failure);
        let list = listed.map(for_agent).collect::<Vec<_>>().join("\n");
        Some(Self {
            kind: if blocks { "block" } else { "warn" },
            blocks,
            message: if blocks {
                format!(
                    "{BLOCKED}\n{list}\n{}\n{TELL_THE_USER}",
                    way_out(&outage, folder)
                )
            } else {
                format!("{WARNED}\n{list}")
            },
            drift_count: drift.len(),
            severity: Some(worst.severity),
            keyword: None,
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

fn way_out(outage: &Outage, folder: &Path) -> String {
    let remedies: Vec<String> = outage
        .remedies(folder)
        .into_iter()
        .take(MAX_FINDINGS)
        .collect();
    if !remedies.is_empty() {
        let line = plain(&remedies.join(" && "));
        format!("This starts what is down, and is let through by itself: `{line}`")
    } else if outage.is_empty() {
        CORRECT_IT.to_owned()
    } else {
        START_BY_NAME.to_owned()
    }
}
