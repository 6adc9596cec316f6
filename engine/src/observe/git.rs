//! What git knows of the project.

use std::io;
use std::path::Path;
use std::process::Command;

use super::{Blind, Look, child};

/// git, made to read only: it runs no program that the repository configures, and fetches nothing.
pub(super) fn git(root: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .args([
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "core.quotePath=false",
            "-C",
        ])
        .arg(root);
    command
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_TERMINAL_PROMPT", "0")
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE");
    command
}

/// The paths in git's index, from the root. Outside a checkout there are none.
pub fn tracked(root: &Path) -> Look<Vec<String>> {
    if !root.join(".git").exists() {
        return Ok(Vec::new());
    }
    let output =
        child::run(git(root).args(["ls-files", "-z"])).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Blind::Hidden("git is not installed".to_owned()),
            _ => Blind::Failed(error.to_string()),
        })?;
    Ok(String::from_utf8_lossy(&output)
        .split_terminator('\0')
        .map(str::to_owned)
        .collect())
}
