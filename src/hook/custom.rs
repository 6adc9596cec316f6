//! The user's own list of triggers, in place of the built-in ones.

use std::path::Path;

use regex::Regex;
use serde::Deserialize;
use truth_observe::io_error;
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::Workspace;
use truth_syntax::shell;

use super::trigger::{self, Category, Trigger};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CustomTrigger {
    tool_names: Vec<String>,
    command_pattern: String,
    category: Category,
}

#[derive(Debug, thiserror::Error)]
pub enum TriggerListError {
    #[error("{}", io_error::cause(.0))]
    Unreadable(#[from] std::io::Error),
    #[error(transparent)]
    Malformed(#[from] serde_json::Error),
    #[error("`{0}` is not a regular expression")]
    BadPattern(String),
}

pub fn triggers(list: &Path, tool: &str, command: &str) -> Result<Vec<Trigger>, TriggerListError> {
    let text = Workspace::disk().read_text(list, MANIFEST_LIMIT)?;
    let mut found = Vec::new();
    for custom in serde_json::from_str::<Vec<CustomTrigger>>(&text)? {
        let Ok(pattern) = Regex::new(&custom.command_pattern) else {
            return Err(TriggerListError::BadPattern(custom.command_pattern));
        };
        if custom.tool_names.iter().any(|name| name == tool) && pattern.is_match(command) {
            found.push(Trigger {
                category: custom.category,
                starts: only_starts(command),
            });
        }
    }
    Ok(found)
}

/// What the line starts, if the built-in triggers read each of its commands as a plain start.
fn only_starts(line: &str) -> Option<Vec<String>> {
    let built_in = trigger::triggers(line);
    if built_in.is_empty() || built_in.len() != shell::parse(line).len() {
        return None;
    }
    let mut names = Vec::new();
    for trigger in built_in {
        names.extend(trigger.starts?);
    }
    Some(names)
}
