//! The audit log: one line for each decision.

use std::io::{self, ErrorKind, Write};

use serde::Serialize;
use truth_observe::write;

use super::settings::{self, Switches};
use super::trigger::Category;
use crate::Severity;

/// One line of the audit log.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct AuditLine {
    /// `block`, `warn`, `probe-fail`, `skip-noprobe` or `disabled`.
    pub kind: &'static str,
    pub iso_timestamp: String,
    pub keyword: Option<String>,
    pub tool_name: String,
    /// With secrets masked, and all that is quoted, assigned or piped in.
    pub command: String,
    pub(super) trigger_category: Category,
    pub drift_count: usize,
    pub severity: Option<Severity>,
    pub env_overrides_applied: Switches,
    pub reason: String,
}

impl AuditLine {
    /// Appends it to the log that the settings name.
    pub fn append(&self) -> io::Result<()> {
        let path = settings::path("AUDIT_LOG", "audit.log").ok_or(ErrorKind::NotFound)?;
        // Opening a pipe that nobody reads would never return.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(ErrorKind::InvalidInput.into());
        }
        // It is one write, so that the lines of hooks that run at the same time stay whole.
        let mut line = serde_json::to_vec(self)?;
        line.push(b'\n');
        write::open_private_log(&path)?.write_all(&line)
    }
}
