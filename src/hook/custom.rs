//! The user's own list of triggers, in place of the built-in ones.

use std::path::Path;

use serde::Deserialize;
use truth_engine::{file, shell};

use super::trigger::{self, Category, Trigger};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    tool_names: Vec<String>,
    command_pattern: String,
    category: Category,
}

pub fn triggers(list: &Path, tool: &str, command: &str) -> Result<Vec<Trigger>, String> {
    let text = file::read_text(list, file::MANIFEST_LIMIT).map_err(|error| file::cause(&error))?;
    let mut found = Vec::new();
    for entry in serde_json::from_str::<Vec<Entry>>(&text).map_err(|error| error.to_string())? {
        let pattern = regex::Regex::new(&entry.command_pattern)
            .map_err(|_| format!("`{}` is not a regular expression", entry.command_pattern))?;
        if entry.tool_names.iter().any(|name| name == tool) && pattern.is_match(command) {
            found.push(Trigger {
                category: entry.category,
                starts: only_starts(command),
            });
        }
    }
    Ok(found)
}

/// What the line starts, if by the built-in reading each of its commands is a plain start.
fn only_starts(line: &str) -> Option<Vec<String>> {
    let built_in = trigger::triggers(line);
    if built_in.is_empty() || built_in.len() != shell::parse(line).len() {
        return None;
    }
    built_in
        .into_iter()
        .map(|trigger| trigger.starts)
        .collect::<Option<Vec<_>>>()
        .map(|names| names.concat())
}
