//! The result of an observation: seen, unavailable or failed.
//!
//! These types have no default, no `ok` and no iterator, so code cannot go on without an answer
//! by accident.

use std::fmt::Display;
use std::io;

use crate::io_error;

/// Why an observation shows nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct ObserveError {
    /// Worded to stand after a colon.
    cause: String,
    remedy: Option<String>,
    is_failure: bool,
    lacks_history: bool,
}

impl ObserveError {
    /// It cannot be seen by this user, in this checkout or on this platform. The claim is undecided.
    pub fn unavailable(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            remedy: None,
            is_failure: false,
            lacks_history: false,
        }
    }

    /// The clone was made without it, and it can be fetched.
    pub(crate) fn not_fetched(cause: impl Into<String>) -> Self {
        Self {
            lacks_history: true,
            ..Self::unavailable(cause)
        }
    }

    /// The attempt failed. The claim is in error.
    pub fn failed(cause: impl Into<String>) -> Self {
        Self {
            is_failure: true,
            ..Self::unavailable(cause)
        }
    }

    /// It is unavailable because of who runs `truth`.
    pub fn closed(cause: impl Into<String>) -> Self {
        Self::unavailable(cause).with_remedy(crate::os::privilege_remedy())
    }

    /// The project's own files are meant to be readable. Those of the host need not be.
    pub(crate) fn of_host(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::PermissionDenied => Self::unavailable(io_error::cause(&error))
                .with_remedy("run truth as a user who may read it, or as root"),
            _ => error.into(),
        }
    }

    pub fn with_remedy(self, remedy: impl Into<String>) -> Self {
        Self {
            remedy: Some(remedy.into()),
            ..self
        }
    }

    /// The same error, for the file or folder of this name.
    pub fn reading(&self, name: impl Display) -> Self {
        Self {
            cause: format!("`{name}` cannot be read: {}", self.cause),
            ..self.clone()
        }
    }

    pub fn is_failure(&self) -> bool {
        self.is_failure
    }

    pub fn lacks_history(&self) -> bool {
        self.lacks_history
    }

    /// What to do about it, if that is known where it arose.
    pub fn remedy(&self) -> Option<&str> {
        self.remedy.as_deref()
    }

    /// The one to report among several: a failure, missing history, or else the first.
    pub fn worst(errors: impl IntoIterator<Item = Self>) -> Option<Self> {
        errors
            .into_iter()
            .min_by_key(|error| (!error.is_failure, !error.lacks_history))
    }

    /// Wraps it, to pass it through a file operation. `From` unwraps it.
    pub(crate) fn into_io(self) -> io::Error {
        io::Error::new(io::ErrorKind::Unsupported, self)
    }
}

impl From<&io::Error> for ObserveError {
    fn from(error: &io::Error) -> Self {
        let wrapped = error.get_ref().and_then(|inner| inner.downcast_ref());
        wrapped
            .cloned()
            .unwrap_or_else(|| Self::failed(io_error::cause(error)))
    }
}

impl From<io::Error> for ObserveError {
    fn from(error: io::Error) -> Self {
        Self::from(&error)
    }
}

/// An empty list or a `None` inside `Seen` always means that the observation found nothing.
#[derive(Clone, Debug)]
#[must_use]
pub enum Observed<T> {
    Seen(T),
    Unseen(ObserveError),
}

impl<T> Observed<T> {
    pub fn as_ref(&self) -> Observed<&T> {
        match self {
            Self::Seen(value) => Observed::Seen(value),
            Self::Unseen(error) => Observed::Unseen(error.clone()),
        }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Observed<U> {
        self.and_then(|value| Observed::Seen(convert(value)))
    }

    pub fn and_then<U>(self, convert: impl FnOnce(T) -> Observed<U>) -> Observed<U> {
        match self {
            Self::Seen(value) => convert(value),
            Self::Unseen(error) => Observed::Unseen(error),
        }
    }

    /// For `?`, in code that can only go on with the value.
    pub fn seen(&self) -> Result<&T, ObserveError> {
        match self {
            Self::Seen(value) => Ok(value),
            Self::Unseen(error) => Err(error.clone()),
        }
    }

    /// The value, for wording a label or a help. No verdict may depend on it.
    pub fn for_hint(&self) -> Option<&T> {
        match self {
            Self::Seen(value) => Some(value),
            Self::Unseen(_) => None,
        }
    }
}

impl<T> From<Result<T, ObserveError>> for Observed<T> {
    fn from(result: Result<T, ObserveError>) -> Self {
        result.map_or_else(Self::Unseen, Self::Seen)
    }
}

/// An observation that may have missed something. What it found is real, but finding nothing
/// proves nothing if it has a gap.
#[derive(Clone, Debug)]
#[must_use]
pub struct Partial<T> {
    found: T,
    gap: Option<ObserveError>,
}

impl<T> Partial<T> {
    pub fn new(found: T, gap: Option<ObserveError>) -> Self {
        Self { found, gap }
    }

    pub fn complete(found: T) -> Self {
        Self::new(found, None)
    }

    /// What was found, and why there may be more. Neither is to be had without the other.
    pub fn with_gap(&self) -> (&T, Option<&ObserveError>) {
        (&self.found, self.gap.as_ref())
    }

    /// What was found, for wording a label or a help. No verdict may depend on it.
    pub fn for_hint(&self) -> &T {
        &self.found
    }
}
