//! What makes a run fail.

use serde::Deserialize;

use crate::code::Severity;
use crate::finding::Finding;

/// The lowest severity that fails a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    #[default]
    Warning,
    Critical,
    Never,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Gate {
    pub fail_on: FailOn,
    pub min_score: u8,
    /// An undecided claim makes the run an ERROR.
    pub strict: bool,
    /// Only a change is judged, and a change may well touch no claim.
    pub may_be_empty: bool,
}

impl Gate {
    pub fn is_failed_by(&self, finding: &Finding) -> bool {
        match self.fail_on {
            _ if !finding.is_new() => false,
            FailOn::Warning => finding.is_drift(),
            FailOn::Critical => finding.is_drift() && finding.severity == Severity::Critical,
            FailOn::Never => false,
        }
    }
}
