//! The audit log: one line for each decision.

use std::io::Write;

use serde::Serialize;

use super::trigger::Category;
use super::{Switches, settings};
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
    /// With secrets masked.
    pub command: String,
    pub(super) trigger_category: Category,
    pub drift_count: usize,
    pub severity: Option<Severity>,
    pub env_overrides_applied: Switches,
    pub reason: String,
}

impl AuditLine {
    /// Appends it to the log that the settings name, in one write, so that lines of many hooks stay whole.
    pub fn append(&self) -> std::io::Result<()> {
        let path = settings::path("AUDIT_LOG", "audit.log").ok_or(std::io::ErrorKind::NotFound)?;
        // Opening a pipe that nobody reads would never return.
        if path.metadata().is_ok_and(|it| !it.is_file()) {
            return Err(std::io::ErrorKind::InvalidInput.into());
        }
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let line = [serde_json::to_vec(self)?, b"\n".to_vec()].concat();
        std::fs::OpenOptions::new()
            .create(true)
            .append(true)
            .open(path)?
            .write_all(&line)
    }
}
