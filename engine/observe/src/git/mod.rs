//! Running git so that it only reads.

mod id;
mod objects;
pub mod raw;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use truth_model::words;

pub use self::id::ObjectId;
pub use self::objects::{BlobReader, read_blobs};
use crate::observed::ObserveError;
use crate::os::child::{self, Input, Patience};

/// git may take as long as the history needs, but is given up on if it hangs.
pub const PATIENCE: Patience = Patience::Silence(SILENCE_LIMIT);
const SILENCE_LIMIT: Duration = Duration::from_secs(30);
/// Each of these would point git at another repository, or change what a path means.
#[rustfmt::skip]
const STEERING_VARIABLES: &[&str] = &[
    "GIT_DIR", "GIT_WORK_TREE", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

const INDEX_VARIABLE: &str = "GIT_INDEX_FILE";

/// The user's own ignore file is not used, so everyone gets one result.
pub const LIST_UNTRACKED: &[&str] = &[
    "ls-files",
    "-z",
    "--others",
    "--exclude-per-directory=.gitignore",
];

/// A repository, and the point in it from which history is read.
#[derive(Clone, Debug)]
pub struct Repository {
    pub root: PathBuf,
    /// `HEAD`, or the id of a commit.
    pub head: String,
    /// The id of the commit that a change is compared with, if one is.
    pub base: Option<String>,
    pub uncommitted: Uncommitted,
}

/// Which changes since the head count too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Uncommitted {
    None,
    Staged,
    OnDisk,
}

impl Uncommitted {
    /// The command that compares a commit with them.
    pub fn diff_command(self) -> &'static [&'static str] {
        match self {
            Self::Staged => &["diff-index", "--cached", "--ita-invisible-in-index"],
            Self::None | Self::OnDisk => &["diff-index"],
        }
    }
}

/// A git command that runs no program which the repository configures, and fetches nothing.
pub fn command(root: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .arg("--no-optional-locks")
        .args(["-c", "core.fsmonitor=false"])
        .args(["-c", "core.quotePath=false"])
        .args(["-c", "color.ui=false"])
        // An older git does not know `GIT_NO_LAZY_FETCH`.
        .env("GIT_ALLOW_PROTOCOL", "none")
        .arg("-C")
        .arg(root)
        .env("GIT_NO_LAZY_FETCH", "1")
        // So an id always stands for the same content, as the cache needs.
        .env("GIT_NO_REPLACE_OBJECTS", "1")
        .env("GIT_TERMINAL_PROMPT", "0")
        .env("GIT_LITERAL_PATHSPECS", "1");
    for name in STEERING_VARIABLES {
        command.env_remove(name);
    }
    // In a hook, git names the index of the commit that it is making. A submodule has its own.
    if std::env::var_os(INDEX_VARIABLE).is_some()
        && !std::env::current_dir().is_ok_and(|here| here.starts_with(root))
    {
        command.env_remove(INDEX_VARIABLE);
    }
    command
}

/// What git prints for these arguments.
pub fn run(root: &Path, arguments: &[&str]) -> Result<String, ObserveError> {
    let output = child::run_with(command(root).args(arguments), Input::None, PATIENCE)
        .map_err(|error| explain(&error, root))?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}

pub fn explain(error: &io::Error, root: &Path) -> ObserveError {
    let complaint = error.to_string();
    match error.kind() {
        io::ErrorKind::NotFound => {
            ObserveError::unavailable("git is not installed").with_remedy("install git")
        }
        io::ErrorKind::FileTooLarge => ObserveError::unavailable(complaint)
            .with_remedy("state these claims in the manifest, where they need no history"),
        _ if complaint.contains("dubious ownership") => {
            let folder = words::shell_word(&root.to_string_lossy());
            ObserveError::failed(
                "git refuses this checkout, as another user owns it (dubious ownership)",
            )
            .with_remedy(format!(
                "if you trust it, run `git config --global --add safe.directory {folder}`"
            ))
        }
        _ => ObserveError::failed(complaint)
            .with_remedy("run `git log` and `git status` here, and fix what they report"),
    }
}

/// Whether git ignores this file, which it then does not track either.
pub fn is_ignored_by_git(root: &Path, file: &str) -> bool {
    // `check-ignore` refuses literal pathspecs.
    let mut command = command(root);
    command
        .env_remove("GIT_LITERAL_PATHSPECS")
        .args(["check-ignore", "--", file]);
    child::run_with(&mut command, Input::None, PATIENCE).is_ok()
}
