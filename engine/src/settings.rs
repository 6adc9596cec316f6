//! The environment variables that steer `truth` itself. An empty one counts as unset.

use std::path::PathBuf;

pub const PROFILE: &str = "TRUTH_PROFILE";

pub fn text(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn path(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

/// The folder that a variable names, or else this one in the home folder.
pub fn folder_or_in_home(name: &str, default: &str) -> Option<PathBuf> {
    path(name).or_else(|| Some(std::env::home_dir()?.join(default)))
}
