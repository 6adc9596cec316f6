//! The PreToolUse gate: whether a command may run, given what is true of the system.
//!
//! ```
//! use truth::hook::{Probed, Settings, decide};
//!
//! let payload = r#"{"tool_name": "Bash", "tool_input": {"command": "./deploy.sh"}}"#;
//! let decision = decide(payload, &Settings::default(), |_folder| {
//!     Probed::from(truth::judge_processes(&[truth::ExpectedProcess::new("api")], &[]))
//! });
//! assert!(decision.blocks && decision.message.contains("`api` is not running"));
//! ```

mod probe;
mod settings;
mod trigger;

use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use truth_engine::code::{Code, Effect};
use truth_engine::{file, secret, shell};

pub use self::probe::probe;
pub use self::settings::{Settings, Switches};
use self::trigger::{Category, Trigger};
use crate::{Finding, Outcome, Report, Severity, Status};

const LONGEST_LOGGED_COMMAND: usize = 4000;
const MOST_FINDINGS: usize = 20;

/// What a look at the system came to.
#[non_exhaustive]
pub enum Probed {
    /// Nothing is claimed here.
    Nothing,
    /// `keyword` names the project in the audit log.
    Checked { keyword: Option<String>, report: Box<Report> },
    /// The look failed, for this reason.
    Failed(String),
}

impl From<Report> for Probed {
    fn from(report: Report) -> Self {
        Self::Checked { keyword: None, report: Box::new(report) }
    }
}

/// The hook's answer.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Decision {
    pub blocks: bool,
    /// For the agent; empty where there is nothing to say.
    pub message: String,
    /// About the hook's own settings, for the user.
    pub warning: Option<String>,
    pub audit: Option<AuditLine>,
}

/// One line of the audit log.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct AuditLine {
    /// `block`, `warn`, `probe-fail`, `skip-noprobe` or `disabled`.
    pub kind: &'static str,
    pub iso_timestamp: String,
    pub keyword: Option<String>,
    pub tool_name: String,
    /// With secrets masked.
    pub command: String,
    trigger_category: Category,
    pub drift_count: usize,
    pub severity: Option<Severity>,
    pub env_overrides_applied: Switches,
    pub reason: String,
}

impl AuditLine {
    /// Appends it to the log that the settings name, in one write, so that lines of many hooks stay whole.
    pub fn append(&self) -> std::io::Result<()> {
        let path = settings::path("AUDIT_LOG", "audit.log").ok_or(std::io::ErrorKind::NotFound)?;
        // Opening a pipe that nobody reads would never return.
        if path.metadata().is_ok_and(|it| !it.is_file()) {
            return Err(std::io::ErrorKind::InvalidInput.into());
        }
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let line = [serde_json::to_vec(self)?, b"\n".to_vec()].concat();
        std::fs::OpenOptions::new().create(true).append(true).open(path)?.write_all(&line)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CustomTrigger {
    tool_names: Vec<String>,
    command_pattern: String,
    category: Category,
}

/// The triggers of the user's own list. A repair is still told by the built-in reading of the command.
fn custom_triggers(path: &Path, tool: &str, command: &str) -> Result<Vec<Trigger>, String> {
    let text = file::read_text(path, file::MANIFEST_LIMIT).map_err(|error| file::cause(&error))?;
    let mut found = Vec::new();
    for custom in serde_json::from_str::<Vec<CustomTrigger>>(&text).map_err(|error| error.to_string())? {
        let pattern = regex::Regex::new(&custom.command_pattern)
            .map_err(|_| format!("`{}` is not a regular expression", custom.command_pattern))?;
        if custom.tool_names.iter().any(|name| name == tool) && pattern.is_match(command) {
            let built_in = Some(trigger::triggers(command))
                .filter(|all| all.len() == shell::parse(command).len())
                .unwrap_or_default();
            let starts =
                built_in.into_iter().map(|it| it.starts).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty());
            found.push(Trigger { category: custom.category, starts: starts.map(|names| names.concat()) });
        }
    }
    Ok(found)
}

/// Decides a PreToolUse payload. `probe` gets the payload's folder, and is called only if the command is a trigger.
/// Nothing is written.
pub fn decide(payload: &str, settings: &Settings, probe: impl FnOnce(&Path) -> Probed) -> Decision {
    let payload: Value = serde_json::from_str(payload).unwrap_or_default();
    let (Some(tool), Some(command)) = (payload["tool_name"].as_str(), payload["tool_input"]["command"].as_str()) else {
        return Decision::default();
    };
    let switches = settings.switches;
    let custom = settings.triggers_file.as_ref().map(|path| {
        custom_triggers(path, tool, command)
            .map_err(|why| format!("cannot use `{}`, so the built-in triggers apply: {why}", path.display()))
    });
    let warning = custom.as_ref().and_then(|custom| custom.as_ref().err().cloned()).filter(|_| !switches.disable);
    let built_in = || if tool == "Bash" { trigger::triggers(command) } else { Vec::new() };
    let triggers = custom.and_then(Result::ok).unwrap_or_else(built_in);
    let Some(first) = triggers.first() else { return Decision { warning, ..Decision::default() } };

    let directory =
        std::path::absolute(payload["cwd"].as_str().filter(|cwd| !cwd.is_empty()).unwrap_or(".")).unwrap_or_default();
    let (keyword, ruling) = match (!switches.disable).then(|| probe(&directory)) {
        None => (None, Some(Ruling::new("disabled", String::new()))),
        Some(Probed::Nothing) => (None, None),
        Some(Probed::Failed(why)) => (None, Some(Ruling::blind("probe-fail", &why, switches))),
        Some(Probed::Checked { keyword, report }) => (keyword, rule(&report, &triggers, switches)),
    };
    let Some(Ruling { kind, blocks, message, drift_count, severity }) = ruling else {
        return Decision { warning, ..Decision::default() };
    };
    let masked = secret::mask_command(command);
    let audit = AuditLine {
        kind,
        iso_timestamp: humantime::format_rfc3339_millis(std::time::SystemTime::now()).to_string(),
        keyword: keyword.or_else(|| settings::variable("KEYWORD")),
        tool_name: tool.to_owned(),
        command: masked[..masked.floor_char_boundary(LONGEST_LOGGED_COMMAND)].to_owned(),
        trigger_category: first.category,
        drift_count,
        severity,
        env_overrides_applied: switches,
        reason: if switches.disable { "the hook is switched off".to_owned() } else { message.clone() },
    };
    Decision { blocks, message, warning, audit: Some(audit) }
}

struct Ruling {
    kind: &'static str,
    blocks: bool,
    message: String,
    drift_count: usize,
    severity: Option<Severity>,
}

impl Ruling {
    fn new(kind: &'static str, message: String) -> Self {
        Self { kind, blocks: false, message, drift_count: 0, severity: None }
    }

    fn blind(kind: &'static str, why: &str, switches: Switches) -> Self {
        let message = format!("truth could not check the system before this command: {}", crate::plain(why));
        Self { blocks: switches.probe_fail_block, ..Self::new(kind, message) }
    }
}

/// One finding as the agent reads it: what differs, where it is claimed, what would repair it.
pub(crate) fn describe(finding: &Finding) -> String {
    let place = finding.location.as_ref().map(|place| format!(" ({}:{})", place.file, place.line)).unwrap_or_default();
    let help = finding.help.as_ref().map(|help| format!("; help: {help}")).unwrap_or_default();
    crate::plain(&format!("- {}{place}{help}", finding.message))
}

fn rule(report: &Report, triggers: &[Trigger], switches: Switches) -> Option<Ruling> {
    let findings = || report.claims.iter().flat_map(|claim| &claim.findings).chain(&report.problems);
    let mut drift: Vec<&Finding> = findings().filter(|finding| finding.is_drift()).collect();
    drift.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let failure = findings().find(|it| it.code.effect() == Effect::Error && it.code != Code::NothingDecided);
    let Some(severity) = drift.first().map(|worst| worst.severity) else {
        let unseen = findings().find(|it| it.code.effect() == Effect::Undecided).filter(|_| report.summary.pass == 0);
        let blind = failure.map(|it| ("probe-fail", it)).or(unseen.map(|it| ("skip-noprobe", it)));
        return blind.map(|(kind, cause)| Ruling::blind(kind, &cause.message, switches));
    };
    let is_down = |name: &String| report.claims.iter().any(|claim| is_down_as(claim, name));
    let is_repair =
        triggers.iter().all(|trigger| trigger.starts.as_ref().is_some_and(|names| names.iter().all(is_down)));
    let is_grave = if severity == Severity::Critical { !switches.critical_as_warn } else { switches.warn_as_block };
    let blocks = !is_repair && (is_grave || (failure.is_some() && switches.probe_fail_block));
    let head = if blocks {
        "truth blocked this command: the system is not as the project says."
    } else {
        "truth: the system is not as the project says."
    };
    let tail = "Start what is down by its name, in a command of its own, which is let through. If a claim is out of date, tell the user.";
    let lines = drift.iter().take(MOST_FINDINGS).copied().chain(failure).map(describe);
    let message = [head.to_owned()]
        .into_iter()
        .chain(lines)
        .chain(blocks.then(|| tail.to_owned()))
        .collect::<Vec<_>>()
        .join("\n");
    Some(Ruling {
        kind: if blocks { "block" } else { "warn" },
        blocks,
        message,
        drift_count: drift.len(),
        severity: Some(severity),
    })
}

/// Whether the claim is about a process that is down and that a command may know by this name.
fn is_down_as(claim: &Outcome, name: &str) -> bool {
    let is_down = claim.findings.iter().any(|it| matches!(it.code, Code::ProcessNotRunning | Code::ProcessUnhealthy));
    let known =
        claim.evidence.iter().flat_map(|evidence| evidence.data["down"].as_array()).flatten().filter_map(Value::as_str);
    let key = claim.id.split_once("process.").map(|(_, key)| key);
    let mut names = [claim.subject.as_str()].into_iter().chain(key).chain(known);
    claim.status == Status::Fail
        && is_down
        && names.any(|known| known.trim_end_matches(".service") == name.trim_end_matches(".service"))
}
