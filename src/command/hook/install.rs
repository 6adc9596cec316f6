//! `truth hook install`.

use std::io;
use std::path::Path;

use serde_json::{Value, json};
use truth_observe::io_error::{ReadError, WriteError, if_present};
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::Workspace;
use truth_observe::write;

use crate::arguments::Client;
use crate::command::error::{CommandError, Ending, OwnError};
use crate::command::{place, show};

/// Each event, with the tools that it is for and the seconds that the client is to wait.
const EVENTS: [(&str, Option<&str>, u32); 3] = [
    ("PreToolUse", Some("Bash"), 15),
    ("SessionStart", None, 60),
    ("Stop", None, 60),
];

#[derive(Debug, thiserror::Error)]
enum InstallError {
    #[error("`{0}` is not valid JSON, and is left as it is: {1}")]
    NotJson(&'static str, serde_json::Error),
    #[error("`hooks.{1}` in `{0}` is not a list, and is left as it is")]
    NotAList(&'static str, &'static str),
}

impl OwnError for InstallError {}

pub fn install(client: Client) -> Ending {
    let (name, when) = match client {
        Client::Claude => (
            ".claude/settings.json",
            "it applies from Claude Code's next session",
        ),
        Client::Codex => (
            ".codex/hooks.json",
            "it applies once you have trusted the project and the hook in Codex",
        ),
    };
    let path = place::project_root()?.join(name);
    let mut settings = read_settings(&path, name)?;
    let before = settings.clone();
    for (event, matcher, timeout) in EVENTS {
        let groups =
            hook_groups(&mut settings, event).ok_or(InstallError::NotAList(name, event))?;
        let mut hooks = groups
            .iter()
            .filter_map(|group| group["hooks"].as_array())
            .flatten();
        if !hooks.any(runs_truth) {
            let hook = json!({ "type": "command", "command": "truth hook", "timeout": timeout });
            groups.push(match matcher {
                Some(tools) => json!({ "matcher": tools, "hooks": [hook] }),
                None => json!({ "hooks": [hook] }),
            });
        }
    }
    if settings == before {
        return show(&format!("the hook is in {name} already\n"));
    }
    write_settings(&path, &settings).map_err(|error| WriteError::new(name, error))?;
    let caveat = "`truth` must be on the client's PATH, or commands run unchecked";
    show(&format!("added the hook to {name}; {when}\n{caveat}\n"))
}

fn read_settings(path: &Path, name: &'static str) -> Result<Value, CommandError> {
    let read = if_present(Workspace::disk().read_text(path, MANIFEST_LIMIT));
    let text = read
        .map_err(|error| ReadError::new(name, error))?
        .unwrap_or_default();
    if text.trim().is_empty() {
        return Ok(json!({}));
    }
    Ok(serde_json::from_str(&text).map_err(|error| InstallError::NotJson(name, error))?)
}

fn write_settings(path: &Path, settings: &Value) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    write::replace(path, format!("{settings:#}\n").as_bytes())
}

/// The list at `hooks.EVENT`, which is made if it is missing.
fn hook_groups<'s>(settings: &'s mut Value, event: &str) -> Option<&'s mut Vec<Value>> {
    let hooks = settings
        .as_object_mut()?
        .entry("hooks")
        .or_insert(json!({}));
    let groups = hooks.as_object_mut()?.entry(event).or_insert(json!([]));
    groups.as_array_mut()
}

fn runs_truth(hook: &Value) -> bool {
    let command = hook["command"].as_str().unwrap_or_default();
    command.replace(['"', '\''], "").ends_with("truth hook")
}
