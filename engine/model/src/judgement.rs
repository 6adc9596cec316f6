//! What a judge says of one claim: its findings, and the evidence behind them.

use serde::{Deserialize, Serialize};

use crate::attachment::Attachment;
use crate::finding::Finding;

/// How directly a piece of evidence shows the truth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Plane {
    /// A file says so.
    Declared,
    /// The runtime's own resolver says so.
    Resolved,
    /// Seen on the running system.
    Live,
}

/// What was observed, written out for reports and rules. The engine decides nothing from it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    pub plane: Plane,
    pub source: &'static str,
    pub data: serde_json::Value,
}

/// A judge's answer. With no finding, the claim holds.
#[derive(Debug, Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    pub evidence: Vec<Evidence>,
    /// Typed facts for code that acts on the outcome, such as the hook.
    pub facts: Attachment,
    /// What a script printed.
    pub log: Vec<String>,
    /// Why an imported reference is no claim after all, as with an example path.
    pub no_claim: Option<String>,
}

impl Judgement {
    pub fn of(findings: impl IntoIterator<Item = Finding>) -> Self {
        Self::default().with(findings)
    }

    pub fn no_claim(why: impl Into<String>) -> Self {
        Self {
            no_claim: Some(why.into()),
            ..Self::default()
        }
    }

    pub fn with(mut self, findings: impl IntoIterator<Item = Finding>) -> Self {
        self.findings.extend(findings);
        self
    }

    pub fn with_evidence(
        mut self,
        plane: Plane,
        source: &'static str,
        data: serde_json::Value,
    ) -> Self {
        self.evidence.push(Evidence {
            plane,
            source,
            data,
        });
        self
    }

    pub fn with_facts(self, facts: Attachment) -> Self {
        Self { facts, ..self }
    }
}

impl From<Finding> for Judgement {
    fn from(finding: Finding) -> Self {
        Self::of([finding])
    }
}
