//! The result of an observation: seen, unavailable or failed.
//!
//! These types have no default, no `ok` and no iterator. Code that goes on without an answer has to
//! call a method whose name says so, and that call is written to the log.

use std::io;

use crate::io_error;

/// Why an observation shows nothing. Each cause is worded to stand after a colon.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ObserveError {
    /// It cannot be seen by this user or on this platform. The claim is undecided.
    #[error("{0}")]
    Unavailable(String),
    /// The attempt failed. The claim is in error.
    #[error("{0}")]
    Failed(String),
}

impl ObserveError {
    pub fn unavailable(why: impl Into<String>) -> Self {
        Self::Unavailable(why.into())
    }

    pub fn failed(why: impl Into<String>) -> Self {
        Self::Failed(why.into())
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed(_))
    }
}

impl From<io::Error> for ObserveError {
    fn from(error: io::Error) -> Self {
        Self::Failed(io_error::cause(&error))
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

    /// The value, for wording a label or a help. No verdict may depend on it.
    pub fn for_hint(&self) -> Option<&T> {
        match self {
            Self::Seen(value) => Some(value),
            Self::Unseen(_) => None,
        }
    }

    /// The value, for a caller that goes on as if `what` did not exist when it is unseen.
    pub fn or_assume_absent(&self, what: &str) -> Option<&T> {
        if let Self::Unseen(error) = self {
            tracing::warn!("going on without {what}: {error}");
        }
        self.for_hint()
    }
}

impl<T> From<Result<T, ObserveError>> for Observed<T> {
    fn from(result: Result<T, ObserveError>) -> Self {
        result.map_or_else(Self::Unseen, Self::Seen)
    }
}

/// An observation that may have stopped early, and still shows what it found until then.
#[derive(Clone, Debug)]
#[must_use]
pub struct Partial<T> {
    found: T,
    cut_short: Option<ObserveError>,
}

impl<T> Partial<T> {
    pub fn new(found: T, cut_short: Option<ObserveError>) -> Self {
        Self { found, cut_short }
    }

    pub fn complete(found: T) -> Self {
        Self::new(found, None)
    }

    /// What was found, for wording a label or a help. No verdict may depend on it.
    pub fn for_hint(&self) -> &T {
        &self.found
    }

    /// What was found, for a caller that goes on as if that were all of `what`.
    pub fn assume_complete(&self, what: &str) -> &T {
        if let Some(error) = &self.cut_short {
            tracing::warn!("going on with a part of {what}: {error}");
        }
        &self.found
    }
}
