//! I/O errors in the user's words.

use std::fmt::Display;
use std::io::{self, ErrorKind};

#[derive(Debug, thiserror::Error)]
#[error("cannot read `{name}`: {}", cause(.source))]
pub struct ReadError {
    name: String,
    source: io::Error,
}

impl ReadError {
    pub fn new(name: impl Display, source: io::Error) -> Self {
        Self {
            name: name.to_string(),
            source,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write `{name}`: {}", write_cause(.source))]
pub struct WriteError {
    name: String,
    source: io::Error,
}

impl WriteError {
    pub fn new(name: impl Display, source: io::Error) -> Self {
        Self {
            name: name.to_string(),
            source,
        }
    }
}

/// Whether the error shows that nothing is at the path.
pub fn is_absent(error: &io::Error) -> bool {
    #[cfg(unix)]
    if error.raw_os_error() == Some(nix::libc::ELOOP) {
        return true;
    }
    matches!(
        error.kind(),
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
    )
}

/// Turns "nothing is at the path" into `None`, and keeps every other error.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if is_absent(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The error in words that fit after a colon.
pub fn cause(error: &io::Error) -> String {
    if error.kind() == ErrorKind::NotFound {
        return "it does not exist".to_owned();
    }
    let Some(code) = error.raw_os_error() else {
        return error.to_string();
    };
    let text = error.to_string().to_lowercase();
    let without_code = text.trim_end_matches(&format!(" (os error {code})"));
    without_code.trim_end_matches('.').to_owned()
}

fn write_cause(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "its folder does not exist".to_owned(),
        _ => cause(error),
    }
}
