//! The finding for an observation that showed nothing.

use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_observe::ObserveError;

/// A kind's two codes for a claim that could not be judged.
pub struct UnseenCodes {
    pub undecided: Code,
    pub error: Code,
}

impl UnseenCodes {
    /// `question` is worded to follow "cannot tell", as in "whether `api` runs".
    pub fn finding(&self, error: &ObserveError, question: &str) -> Finding {
        let message = format!("cannot tell {question}: {error}");
        let code = if error.is_failure() {
            self.error
        } else {
            self.undecided
        };
        Finding::new(code, message)
            .help(error.remedy().unwrap_or(code.remedy()))
            .because(error)
    }
}
