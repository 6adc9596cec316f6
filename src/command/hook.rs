//! `truth hook` and `truth hook install`.

use std::io::Read;

use serde_json::{Value, json};
use truth::hook::{self, Settings};
use truth_engine::file;
use truth_engine::manifest::Project;
use truth_engine::report::Verdict;

use super::Ending;
use crate::arguments::Client;
use crate::{report, terminal};

const CLIENT_TIMEOUT_SECONDS: u32 = 15;

/// The ending of a hook that could not do its work. Exit 2 means "deny" here, so it is that only on request.
pub fn fail_open() -> Verdict {
    if Settings::from_environment().switches.probe_fail_block {
        Verdict::Error
    } else {
        Verdict::Pass
    }
}

pub fn gate() -> Verdict {
    std::panic::catch_unwind(answer).unwrap_or_else(|_| fail_open())
}

fn answer() -> Verdict {
    let mut payload = Vec::new();
    // A payload that breaks off is malformed, which `decide` allows for.
    let _ = std::io::stdin()
        .take(file::MANIFEST_LIMIT + 1)
        .read_to_end(&mut payload);
    if payload.len() as u64 > file::MANIFEST_LIMIT {
        terminal::log("truth: the payload is over the limit of 16 MiB, and was not checked");
        return fail_open();
    }
    let decision = hook::decide(
        &file::decode(payload),
        &Settings::from_environment(),
        hook::probe,
    );
    decision
        .warning
        .iter()
        .for_each(|warning| terminal::log(&format!("truth: {}", report::plain(warning))));
    // Neither a log nor an output that cannot be written changes the decision.
    let _ = decision.audit.map(|line| line.append());
    let mut output = match decision.blocks {
        true => {
            json!({ "permissionDecision": "deny", "permissionDecisionReason": decision.message })
        }
        false if decision.message.is_empty() => return Verdict::Pass,
        false => json!({ "additionalContext": decision.message }),
    };
    output["hookEventName"] = "PreToolUse".into();
    let _ = terminal::print(&format!("{}\n", json!({ "hookSpecificOutput": output })));
    if !decision.blocks {
        return Verdict::Pass;
    }
    terminal::log(&decision.message);
    Verdict::Error
}

pub fn install(client: Client) -> Ending {
    let (name, next) = match client {
        Client::Claude => (
            ".claude/settings.json",
            "it applies from Claude Code's next session",
        ),
        Client::Codex => (
            ".codex/hooks.json",
            "it applies once you have trusted the project and the hook in Codex",
        ),
    };
    let path = Project::around(&super::working_directory()?)
        .root
        .join(name);
    let text = match file::read_text(&path, file::MANIFEST_LIMIT) {
        Err(error) if file::is_absent(&error) => String::new(),
        read => read.map_err(|error| file::cannot_read(name, &error))?,
    };
    let parsed = serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text });
    let mut settings: Value = parsed
        .map_err(|error| format!("`{name}` is not valid JSON, and is left as it is: {error}"))?;
    let groups = groups(&mut settings).ok_or_else(|| {
        format!("`hooks.PreToolUse` in `{name}` is not a list, and is left as it is")
    })?;
    let is_ours = |hook: &Value| {
        hook["command"]
            .as_str()
            .is_some_and(|command| command.replace(['"', '\''], "").ends_with("truth hook"))
    };
    if groups
        .iter()
        .filter_map(|group| group["hooks"].as_array())
        .flatten()
        .any(is_ours)
    {
        return super::show(&format!("the hook is in {name} already\n"));
    }
    let hook =
        json!({ "type": "command", "command": "truth hook", "timeout": CLIENT_TIMEOUT_SECONDS });
    groups.push(json!({ "matcher": "Bash", "hooks": [hook] }));
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let written = folder.and_then(|()| file::replace(&path, format!("{settings:#}\n").as_bytes()));
    written.map_err(|error| file::cannot_write(name, &error))?;
    let caveat = "`truth` must be on the client's PATH, or commands run unchecked";
    super::show(&format!("added the hook to {name}; {next}\n{caveat}\n"))
}

fn groups(settings: &mut Value) -> Option<&mut Vec<Value>> {
    let hooks = settings
        .as_object_mut()?
        .entry("hooks")
        .or_insert(json!({}));
    hooks
        .as_object_mut()?
        .entry("PreToolUse")
        .or_insert(json!([]))
        .as_array_mut()
}
