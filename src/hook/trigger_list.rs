//! The user's own list of triggers, in place of the built-in ones.

use std::path::Path;

use regex::Regex;
use serde::Deserialize;
use truth_observe::io_error;
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::Workspace;

use super::client::ToolCall;
use super::trigger::Category;

/// In the list, this stands for the shell tool of any client.
const ANY_SHELL: &str = "Bash";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedTrigger {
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

/// The category of the list's first entry that matches the whole line.
pub fn category(list: &Path, call: &ToolCall) -> Result<Option<Category>, TriggerListError> {
    let text = Workspace::disk().read_text(list, MANIFEST_LIMIT)?;
    let is_for_tool = |name: &String| *name == call.tool || (name == ANY_SHELL && call.is_shell);
    let mut found = None;
    for listed in serde_json::from_str::<Vec<ListedTrigger>>(&text)? {
        let Ok(pattern) = Regex::new(&listed.command_pattern) else {
            return Err(TriggerListError::BadPattern(listed.command_pattern));
        };
        if listed.tool_names.iter().any(is_for_tool) && pattern.is_match(&call.command) {
            found = found.or(Some(listed.category));
        }
    }
    Ok(found)
}
