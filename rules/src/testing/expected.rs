//! A test's `expect`, and whether a rule's findings match it.

use std::fmt;

use serde::Deserialize;
use truth_checks::claim::{Keys, Setting};
use truth_model::code::{Code, Severity};
use truth_model::finding::Finding;
use truth_model::pairing;
use truth_model::span::Span;

/// A finding that a test expects. What the test leaves out can be anything, except for the code.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    /// A part of the message.
    message: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    severity: Option<Severity>,
    code: Option<String>,
}

pub fn read(keys: &mut Keys, test_span: Span) -> Option<Setting<Vec<Expected>>> {
    let Some(node) = keys.node("expect") else {
        keys.invalid(
            test_span,
            "a test needs `expect`",
            "write `expect = []` where the rule holds, or `expect = [{ message = \"…\" }]`",
        );
        return None;
    };
    keys.read_data("expect", node)
}

impl Expected {
    /// The code has a default, so that a script that crashes does not pass its test.
    fn code(&self) -> &str {
        self.code.as_deref().unwrap_or(Code::RuleFailed.name())
    }

    fn matches(&self, finding: &Finding) -> bool {
        let actual_file = finding.location.as_ref().map(|location| &location.file);
        let actual_line = finding.location.as_ref().map(|location| location.line);
        let has_message = self
            .message
            .as_ref()
            .is_none_or(|part| finding.message.contains(part));
        let has_file = self
            .file
            .as_ref()
            .is_none_or(|file| actual_file == Some(file));
        let has_line = self
            .line
            .is_none_or(|line| actual_line == Some(line as usize));
        let has_severity = self
            .severity
            .is_none_or(|severity| severity == finding.severity);
        self.code() == finding.code.name() && has_message && has_file && has_line && has_severity
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())?;
        if let Some(severity) = self.severity {
            write!(f, " ({})", severity.name())?;
        }
        if let Some(file) = &self.file {
            write!(f, " in {file}")?;
        }
        if let Some(line) = self.line {
            write!(f, " at line {line}")?;
        }
        if let Some(part) = &self.message {
            write!(f, " with \"{part}\"")?;
        }
        Ok(())
    }
}

/// Whether each expectation can have a finding of its own, in any order, with none left over.
pub fn all_match(expected: &[Expected], findings: &[Finding]) -> bool {
    if expected.len() != findings.len() {
        return false;
    }
    pairing::each_has_own(expected, findings, Expected::matches)
}
