//! The answer to a question about the project. `?` passes on one that is still to come and one that
//! failed alike, so a failed look cannot be taken for "absent".

use truth_observe::{ObserveError, Observed, Pending};

pub type Look<T> = Result<T, NoAnswer>;

#[derive(Clone, Debug)]
pub enum NoAnswer {
    Pending(Pending),
    Unseen(ObserveError),
}

impl From<Pending> for NoAnswer {
    fn from(pending: Pending) -> Self {
        Self::Pending(pending)
    }
}

impl From<ObserveError> for NoAnswer {
    fn from(error: ObserveError) -> Self {
        Self::Unseen(error)
    }
}

/// For code that goes on after a failure.
pub fn observed<T>(look: Look<T>) -> Result<Observed<T>, Pending> {
    match look {
        Ok(value) => Ok(Observed::Seen(value)),
        Err(NoAnswer::Unseen(error)) => Ok(Observed::Unseen(error)),
        Err(NoAnswer::Pending(pending)) => Err(pending),
    }
}

/// "Nothing" is an answer only if nothing was missed.
pub fn complete<T>(nothing: T, gap: Option<&ObserveError>) -> Look<T> {
    gap.map_or(Ok(nothing), |gap| Err(gap.clone().into()))
}

/// A yes stands whatever was missed, and a no does not.
pub fn yes_or_complete(is_yes: bool, gap: Option<&ObserveError>) -> Look<bool> {
    complete(is_yes, gap.filter(|_| !is_yes))
}
