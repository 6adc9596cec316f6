//! Running git so that it only reads.

mod objects;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use self::objects::{BlobReader, objects};
use crate::observed::ObserveError;
use crate::os::child;

/// A repository, and the point in it from which history is read.
#[derive(Clone, Debug)]
pub struct Repository {
    pub root: PathBuf,
    /// `HEAD`, or the id of a commit.
    pub head: String,
    /// The files on disk belong to it, so changes that are not committed count too.
    pub has_work_tree: bool,
}

/// A git command that runs no program which the repository configures, and fetches nothing.
pub fn command(root: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .arg("--no-optional-locks")
        .args(["-c", "core.fsmonitor=false"])
        .args(["-c", "core.quotePath=false"])
        .arg("-C")
        .arg(root)
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_TERMINAL_PROMPT", "0")
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE");
    command
}

/// What git prints for these arguments.
pub fn run(root: &Path, arguments: &[&str]) -> Result<String, ObserveError> {
    let output = child::run(command(root).args(arguments)).map_err(explain)?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}

pub fn explain(error: io::Error) -> ObserveError {
    match error.kind() {
        io::ErrorKind::NotFound => ObserveError::unavailable("git is not installed"),
        _ => ObserveError::failed(error.to_string()),
    }
}
