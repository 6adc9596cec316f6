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

mod audit;
mod custom;
mod probe;
mod ruling;
mod settings;
mod trigger;

use std::path::Path;

use serde_json::Value;
use truth_engine::secret;

pub use self::audit::AuditLine;
pub use self::probe::probe;
use self::ruling::Ruling;
pub use self::settings::{Settings, Switches};
use self::trigger::Trigger;
use crate::Report;

const LONGEST_LOGGED_COMMAND: usize = 4000;

/// What a look at the system came to.
#[non_exhaustive]
pub enum Probed {
    /// Nothing is claimed here.
    Nothing,
    /// `keyword` names the project in the audit log.
    Checked {
        keyword: Option<String>,
        report: Box<Report>,
    },
    /// The look failed, for this reason.
    Failed(String),
}

impl From<Report> for Probed {
    fn from(report: Report) -> Self {
        Self::Checked {
            keyword: None,
            report: Box::new(report),
        }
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

/// Decides a PreToolUse payload. `probe` gets the payload's folder, and is called only if the command is a trigger.
/// Nothing is written.
pub fn decide(payload: &str, settings: &Settings, probe: impl FnOnce(&Path) -> Probed) -> Decision {
    let payload: Value = serde_json::from_str(payload).unwrap_or_default();
    let (Some(tool), Some(command)) = (
        payload["tool_name"].as_str(),
        payload["tool_input"]["command"].as_str(),
    ) else {
        return Decision::default();
    };
    let switches = settings.switches;
    let (triggers, warning) = triggers(tool, command, settings);
    let Some(first) = triggers.first() else {
        return Decision {
            warning,
            ..Decision::default()
        };
    };

    let directory = std::path::absolute(
        payload["cwd"]
            .as_str()
            .filter(|cwd| !cwd.is_empty())
            .unwrap_or("."),
    )
    .unwrap_or_default();
    let (keyword, ruling) = match (!switches.disable).then(|| probe(&directory)) {
        None => (None, Some(Ruling::disabled())),
        Some(Probed::Nothing) => (None, None),
        Some(Probed::Failed(why)) => (None, Some(Ruling::look_failed(&why, switches))),
        Some(Probed::Checked { keyword, report }) => {
            (keyword, Ruling::on(&report, &triggers, switches))
        }
    };
    let Some(Ruling {
        kind,
        blocks,
        message,
        drift_count,
        severity,
    }) = ruling
    else {
        return Decision {
            warning,
            ..Decision::default()
        };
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
        reason: if switches.disable {
            "the hook is switched off".to_owned()
        } else {
            message.clone()
        },
    };
    Decision {
        blocks,
        message,
        warning,
        audit: Some(audit),
    }
}

/// The command's triggers, and a warning if the user's own list of them cannot be used.
fn triggers(tool: &str, command: &str, settings: &Settings) -> (Vec<Trigger>, Option<String>) {
    let built_in = || {
        if tool == "Bash" {
            trigger::triggers(command)
        } else {
            Vec::new()
        }
    };
    let Some(list) = &settings.triggers_file else {
        return (built_in(), None);
    };
    match custom::triggers(list, tool, command) {
        Ok(triggers) => (triggers, None),
        Err(_) if settings.switches.disable => (built_in(), None),
        Err(why) => (
            built_in(),
            Some(format!(
                "cannot use `{}`, so the built-in triggers apply: {why}",
                list.display()
            )),
        ),
    }
}
