//! The gate: whether an agent's command may run, given what is true of the system.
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

mod audit;
#[doc(hidden)]
pub mod client;
mod line;
mod probe;
mod repair;
mod risks;
mod ruling;
mod settings;
mod trigger;
mod trigger_list;

use std::cmp::Reverse;
use std::path::Path;

use serde_json::Value;
use truth_model::secret;

pub use self::audit::AuditLine;
use self::client::{Client, Event, ToolCall};
pub use self::probe::{Probed, probe};
use self::risks::{Group, Risks};
use self::ruling::Ruling;
pub use self::settings::{Settings, Switches};
#[doc(hidden)]
pub use self::trigger::programs;

const LONGEST_LOGGED_COMMAND: usize = 4000;

/// The hook's answer.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Decision {
    pub blocks: bool,
    /// For the agent. It is empty if there is nothing to say.
    pub message: String,
    /// About the hook's own settings, for the user.
    pub warning: Option<String>,
    pub audit: Option<AuditLine>,
}

/// Decides the payload that a client sends before it runs a command, and writes nothing.
///
/// `probe` is called only if the command line has a trigger. It gets the folder in which the first
/// one would run, and its answer decides all of them.
pub fn decide(payload: &str, settings: &Settings, probe: impl FnOnce(&Path) -> Probed) -> Decision {
    let payload: Value = serde_json::from_str(payload).unwrap_or_default();
    let Some((_, Event::Command(call))) = Client::receive(&payload) else {
        return Decision::default();
    };
    decide_with(&call, settings, |mut groups| {
        let others: Vec<Group> = groups.split_off(1);
        groups[0]
            .triggers
            .extend(others.into_iter().flat_map(|group| group.triggers));
        vec![(probe(&groups[0].folder), groups.remove(0))]
    })
}

/// As `decide`, and checks each manifest that governs a trigger.
#[doc(hidden)]
pub fn decide_call(call: &ToolCall, settings: &Settings) -> Decision {
    decide_with(call, settings, |groups| {
        let folders = groups.iter().map(|group| group.folder.as_path());
        probe::probe_each(folders).into_iter().zip(groups).collect()
    })
}

/// `probe_all` gets at least one group.
fn decide_with(
    call: &ToolCall,
    settings: &Settings,
    probe_all: impl FnOnce(Vec<Group>) -> Vec<(Probed, Group)>,
) -> Decision {
    let Risks { groups, warning } = Risks::of(call, settings);
    let switches = settings.switches;
    let strictest = match groups.first() {
        None => None,
        Some((_, first)) if switches.disable => {
            Some((Ruling::disabled(), first.triggers[0].category))
        }
        Some(_) => probe_all(groups.into_values().collect())
            .into_iter()
            .filter_map(|(probed, group)| {
                Some((
                    rule(probed, &group, call, switches)?,
                    group.triggers[0].category,
                ))
            })
            .min_by_key(|(ruling, _)| Reverse((ruling.blocks, ruling.severity))),
    };
    let Some((ruling, trigger_category)) = strictest else {
        return Decision {
            warning,
            ..Decision::default()
        };
    };
    let reason = if switches.disable {
        "the hook is switched off"
    } else {
        &ruling.message
    };
    let audit = AuditLine {
        kind: ruling.kind,
        iso_timestamp: format!("{:.3}", jiff::Timestamp::now()),
        keyword: ruling.keyword.or_else(|| settings::variable("KEYWORD")),
        tool_name: call.tool.clone(),
        command: command_for_log(&call.command),
        trigger_category,
        drift_count: ruling.drift_count,
        severity: ruling.severity,
        env_overrides_applied: switches,
        reason: reason.to_owned(),
    };
    Decision {
        blocks: ruling.blocks,
        message: ruling.message,
        warning,
        audit: Some(audit),
    }
}

/// Returns `None` if there is nothing to say.
fn rule(probed: Probed, group: &Group, call: &ToolCall, switches: Switches) -> Option<Ruling> {
    match probed {
        Probed::Nothing => None,
        Probed::Failed(why) => Some(Ruling::probe_failed(&why, switches)),
        Probed::Checked { keyword, report } => Some(Ruling {
            keyword,
            ..Ruling::on(&report, &group.triggers, &call.folder, switches)?
        }),
    }
}

fn command_for_log(command: &str) -> String {
    let mut masked = secret::mask_command_for_record(command);
    masked.truncate(masked.floor_char_boundary(LONGEST_LOGGED_COMMAND));
    masked
}
