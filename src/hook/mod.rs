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

use std::path::{Path, PathBuf};

use serde_json::Value;
use truth_model::secret;

pub use self::audit::AuditLine;
pub use self::probe::{Probed, probe};
use self::ruling::Ruling;
pub use self::settings::{Settings, Switches};
use self::trigger::Trigger;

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

/// The parts of a payload that matter here.
struct ToolCall<'a> {
    tool: &'a str,
    command: &'a str,
    working_directory: Option<&'a str>,
}

impl<'a> ToolCall<'a> {
    fn of(payload: &'a Value) -> Option<Self> {
        Some(Self {
            tool: payload["tool_name"].as_str()?,
            command: payload["tool_input"]["command"].as_str()?,
            working_directory: payload["cwd"].as_str().filter(|cwd| !cwd.is_empty()),
        })
    }

    fn folder(&self) -> PathBuf {
        std::path::absolute(self.working_directory.unwrap_or(".")).unwrap_or_default()
    }

    fn built_in_triggers(&self) -> Vec<Trigger> {
        match self.tool {
            "Bash" => trigger::triggers(self.command),
            _ => Vec::new(),
        }
    }

    fn command_for_log(&self) -> String {
        let mut masked = secret::mask_command_for_record(self.command);
        masked.truncate(masked.floor_char_boundary(LONGEST_LOGGED_COMMAND));
        masked
    }
}

/// Decides a PreToolUse payload, and writes nothing. `probe` gets the payload's folder, and is
/// called only if the command is a trigger.
pub fn decide(payload: &str, settings: &Settings, probe: impl FnOnce(&Path) -> Probed) -> Decision {
    let payload: Value = serde_json::from_str(payload).unwrap_or_default();
    let Some(call) = ToolCall::of(&payload) else {
        return Decision::default();
    };
    let (triggers, warning) = triggers(&call, settings);
    let silence = Decision {
        warning,
        ..Decision::default()
    };
    let Some(first_trigger) = triggers.first() else {
        return silence;
    };

    let switches = settings.switches;
    let mut keyword = None;
    let ruling = if switches.disable {
        Some(Ruling::disabled())
    } else {
        match probe(&call.folder()) {
            Probed::Nothing => None,
            Probed::Failed(why) => Some(Ruling::probe_failed(&why, switches)),
            Probed::Checked {
                keyword: project_name,
                report,
            } => {
                keyword = project_name;
                Ruling::on(&report, &triggers, switches)
            }
        }
    };
    let Some(ruling) = ruling else {
        return silence;
    };
    let reason = if switches.disable {
        "the hook is switched off"
    } else {
        &ruling.message
    };
    let audit = AuditLine {
        kind: ruling.kind,
        iso_timestamp: format!("{:.3}", jiff::Timestamp::now()),
        keyword: keyword.or_else(|| settings::variable("KEYWORD")),
        tool_name: call.tool.to_owned(),
        command: call.command_for_log(),
        trigger_category: first_trigger.category,
        drift_count: ruling.drift_count,
        severity: ruling.severity,
        env_overrides_applied: switches,
        reason: reason.to_owned(),
    };
    Decision {
        blocks: ruling.blocks,
        message: ruling.message,
        audit: Some(audit),
        ..silence
    }
}

/// The command's triggers, and a warning if the user's own list of them cannot be used.
fn triggers(call: &ToolCall, settings: &Settings) -> (Vec<Trigger>, Option<String>) {
    let Some(list) = &settings.triggers_file else {
        return (call.built_in_triggers(), None);
    };
    match custom::triggers(list, call.tool, call.command) {
        Ok(triggers) => (triggers, None),
        Err(_) if settings.switches.disable => (call.built_in_triggers(), None),
        Err(error) => {
            let name = list.display();
            let warning = format!("cannot use `{name}`, so the built-in triggers apply: {error}");
            (call.built_in_triggers(), Some(warning))
        }
    }
}
