//! What a judge says: findings, and the evidence behind them.

use serde::Serialize;

use crate::code::{Code, Effect, Severity};
use crate::source::{Location, SourceMap, Span};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    /// What is untrue, with expected and actual.
    pub message: String,
    /// The next step.
    pub help: Option<String>,
    /// Further lines, such as the exchange that decided a route.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    pub location: Option<Location>,
    /// What was found, in a few words to stand under the line.
    #[serde(skip)]
    #[doc(hidden)]
    pub label: String,
    #[serde(skip)]
    #[doc(hidden)]
    pub span: Span,
}

impl Finding {
    #[doc(hidden)]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.default_severity(),
            message: message.into(),
            help: None,
            details: Vec::new(),
            location: None,
            label: String::new(),
            span: Span::NOWHERE,
        }
    }

    #[doc(hidden)]
    pub fn at(mut self, span: Span) -> Self {
        self.span = span;
        self
    }

    #[doc(hidden)]
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    #[doc(hidden)]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// For a finding that knows no better step than its code's.
    #[doc(hidden)]
    pub fn usual_help(self) -> Self {
        let help = self.code.remedy();
        self.help(help)
    }

    #[doc(hidden)]
    pub fn help_if_any(self, help: Option<String>) -> Self {
        Self { help, ..self }
    }

    #[doc(hidden)]
    pub fn detail(mut self, line: impl Into<String>) -> Self {
        self.details.push(line.into());
        self
    }

    #[doc(hidden)]
    pub fn severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    /// Whether this shows that its claim does not hold.
    pub fn is_drift(&self) -> bool {
        matches!(self.code.effect(), Effect::Drift(_)) && self.severity > Severity::Note
    }

    pub(crate) fn locate(&mut self, sources: &SourceMap) {
        if self.location.is_none() {
            self.location = sources.locate(self.span);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Plane {
    /// A file says so.
    Declared,
    /// The runtime's own resolver says so.
    Resolved,
    /// Seen on the running system.
    Live,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    pub plane: Plane,
    pub source: &'static str,
    pub data: serde_json::Value,
}

/// A judge's answer on one claim. With no finding, the claim holds.
#[derive(Debug, Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    pub evidence: Vec<Evidence>,
    /// What a script printed.
    pub log: Vec<String>,
    /// Why what an import took for a claim is none, such as an example path.
    pub no_claim: Option<String>,
}

impl Judgement {
    pub fn of(findings: impl IntoIterator<Item = Finding>) -> Self {
        Self::default().with(findings)
    }

    pub fn with(mut self, findings: impl IntoIterator<Item = Finding>) -> Self {
        self.findings.extend(findings);
        self
    }

    pub fn seen(mut self, plane: Plane, source: &'static str, data: serde_json::Value) -> Self {
        self.evidence.push(Evidence {
            plane,
            source,
            data,
        });
        self
    }

    pub fn no_claim(why: impl Into<String>) -> Self {
        Self {
            no_claim: Some(why.into()),
            ..Self::default()
        }
    }
}

impl From<Finding> for Judgement {
    fn from(finding: Finding) -> Self {
        Self::of([finding])
    }
}
