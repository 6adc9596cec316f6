//! `truth hook`: a payload on standard input, and an answer that the agent's client understands.

mod install;
mod turn;

use std::io::Read;

use serde_json::{Value, json};
use truth::Verdict;
use truth::hook::{self, Decision, Settings};
use truth_observe::limits::MANIFEST_LIMIT;
use truth_syntax::encoding;

pub use self::install::install;
use self::turn::Session;
use crate::{report, terminal};

/// To a client, the exit code of ERROR means "deny".
const DENY: Verdict = Verdict::Error;
const ALLOW: Verdict = Verdict::Pass;

pub fn gate() -> Verdict {
    std::panic::catch_unwind(answer).unwrap_or_else(|_| fail_open())
}

/// A hook that could not do its work lets the command through, unless it is set not to.
pub fn fail_open() -> Verdict {
    if Settings::from_environment().switches.probe_fail_block {
        DENY
    } else {
        ALLOW
    }
}

fn answer() -> Verdict {
    let Some(payload) = read_payload() else {
        terminal::log("truth: the payload is over the limit of 16 MiB, and was not checked");
        return fail_open();
    };
    let settings = Settings::from_environment();
    let fields: Value = serde_json::from_str(&payload).unwrap_or_default();
    if let Some(event @ ("SessionStart" | "Stop")) = fields["hook_event_name"].as_str() {
        if !settings.switches.disable && fields["stop_hook_active"] != true {
            // A failure of truth's own must not keep the agent from stopping.
            let _ = std::panic::catch_unwind(|| answer_session_event(event, &fields));
        }
        return ALLOW;
    }
    let decision = hook::decide(&payload, &settings, hook::probe);
    if let Some(warning) = &decision.warning {
        terminal::log(&format!("truth: {}", report::plain(warning)));
    }
    // A log or an output that cannot be written does not change the decision.
    if let Some(line) = &decision.audit {
        let _ = line.append();
    }
    if let Some(output) = output_for_client(&decision) {
        let _ = terminal::print(&format!("{output}\n"));
    }
    if !decision.blocks {
        return ALLOW;
    }
    terminal::log(&decision.message);
    DENY
}

fn answer_session_event(event: &str, payload: &Value) {
    let cwd = payload["cwd"].as_str().filter(|cwd| !cwd.is_empty());
    let folder = std::path::absolute(cwd.unwrap_or(".")).unwrap_or_default();
    let session = Session::open(payload["session_id"].as_str().unwrap_or_default(), folder);
    let reply = if event == "Stop" {
        session.stop()
    } else {
        session.start()
    };
    if let Some(reply) = reply {
        let _ = terminal::print(&format!("{reply}\n"));
    }
}

/// Returns `None` if it is too large.
fn read_payload() -> Option<String> {
    let mut bytes = Vec::new();
    // A payload that breaks off is malformed, which `decide` allows for.
    let _ = std::io::stdin()
        .take(MANIFEST_LIMIT + 1)
        .read_to_end(&mut bytes);
    (bytes.len() as u64 <= MANIFEST_LIMIT).then(|| encoding::decode(bytes))
}

fn output_for_client(decision: &Decision) -> Option<Value> {
    let mut output = if decision.blocks {
        json!({ "permissionDecision": "deny", "permissionDecisionReason": decision.message })
    } else if decision.message.is_empty() {
        return None;
    } else {
        json!({ "additionalContext": decision.message })
    };
    output["hookEventName"] = "PreToolUse".into();
    Some(json!({ "hookSpecificOutput": output }))
}
