//! Evidence written down, to be compared with later.

mod diff;

use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::diff::{Change, ChangeKind, diff};
use crate::code::{Code, Effect};
use crate::file;
use crate::finding::Plane;
use crate::observe::runtime::Capture;
use crate::report::{Outcome, Status};

const SCHEMA_VERSION: u64 = 1;
/// What changes by itself from one look to the next.
const VOLATILE: [&str; 4] = ["pid", "latency_ms", "headers", "found_in"];

/// What a runtime, a checkout, a unit, a process or a manifest's claims were seen to be.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    schema_version: u64,
    #[serde(default)]
    captured_at: String,
    target: Target,
    /// How to take it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    taken_with: Option<Capture>,
    evidence: Vec<Record>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Target {
    kind: String,
    identifier: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub plane: Plane,
    pub kind: String,
    pub source: Provenance,
    pub data: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    collector: String,
    method: String,
}

impl Record {
    pub fn new(plane: Plane, kind: &str, collector: &str, method: &str, data: Value) -> Self {
        let source = Provenance {
            collector: collector.to_owned(),
            method: method.to_owned(),
        };
        Self {
            plane,
            kind: kind.to_owned(),
            source,
            data,
        }
    }

    /// One record for each claim that observed something, named by the claim's id.
    pub fn of_outcomes(outcomes: &[Outcome]) -> Result<Vec<Self>, String> {
        let observing = outcomes
            .iter()
            .filter(|it| it.status != Status::Skip && !["rule", "baseline"].contains(&it.kind));
        let record = |outcome: &Outcome| {
            if let Some(failure) = outcome
                .findings
                .iter()
                .find(|finding| finding.code.effect() == Effect::Error)
            {
                return Err(format!("{}: {}", outcome.id, failure.message));
            }
            let evidence = outcome.evidence.first();
            let mut data = evidence.map_or_else(
                || serde_json::json!({}),
                |evidence| steady(evidence.data.clone()),
            );
            let codes = outcome
                .findings
                .iter()
                .map(|finding| finding.code)
                .filter(|code| *code != Code::RouteSlow);
            data["findings"] = codes.map(Code::name).collect();
            Ok(Self::new(
                evidence.map_or(Plane::Declared, |it| it.plane),
                &outcome.id,
                "manifest",
                outcome.kind,
                data,
            ))
        };
        observing.map(record).collect()
    }
}

fn steady(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(key, _)| !VOLATILE.contains(&key.as_str()))
            .map(|(key, value)| (key, steady(value)))
            .collect(),
        Value::Array(items) => {
            let mut items: Vec<_> = items.into_iter().map(steady).collect();
            items.sort_by_cached_key(Value::to_string);
            items.into()
        }
        other => other,
    }
}

impl Snapshot {
    /// Reads a snapshot's JSON.
    pub fn parse(text: &str) -> Result<Self, String> {
        let invalid = |error: serde_json::Error| format!("it is not a snapshot: {error}");
        let version =
            serde_json::from_str::<Value>(text).map_err(invalid)?["schema_version"].as_u64();
        if let Some(version) = version.filter(|version| *version != SCHEMA_VERSION) {
            return Err(format!(
                "it has schema_version {version}, and this truth reads {SCHEMA_VERSION}"
            ));
        }
        let snapshot: Self = serde_json::from_str(text).map_err(invalid)?;
        let mut kinds = std::collections::HashSet::new();
        match snapshot
            .evidence
            .iter()
            .find(|record| !kinds.insert(&record.kind))
        {
            Some(record) => Err(format!("it has two records of the kind `{}`", record.kind)),
            None => Ok(snapshot),
        }
    }

    /// Reads a snapshot's file.
    pub fn read(path: &Path) -> Result<Self, String> {
        file::read_text(path, file::MANIFEST_LIMIT)
            .map_err(|error| file::cause(&error))
            .and_then(|text| Self::parse(&text))
    }

    #[doc(hidden)]
    pub fn new(capture: &Capture, mut evidence: Vec<Record>) -> Self {
        evidence.sort_by(|a, b| a.kind.cmp(&b.kind));
        evidence
            .iter_mut()
            .for_each(|record| record.data.sort_all_objects());
        let (kind, identifier) = capture.main_target();
        Self {
            schema_version: SCHEMA_VERSION,
            captured_at: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            target: Target {
                kind: kind.to_owned(),
                identifier,
            },
            taken_with: Some(capture.clone()),
            evidence,
        }
    }

    /// How it was taken; for one that does not say, what its target and records show.
    #[doc(hidden)]
    pub fn capture(&self) -> Result<Capture, String> {
        let has = |kind: &str| self.evidence.iter().any(|record| record.kind == kind);
        let (named, none) = (Some(self.target.identifier.clone()), Capture::default());
        Ok(match (&self.taken_with, self.target.kind.as_str()) {
            (Some(capture), _) => capture.clone(),
            (_, "codex") => Capture {
                codex: named,
                resolve_thread: has("codex.thread"),
                resolve_mcp: has("codex.mcp"),
                ..none
            },
            (_, "claude") => Capture {
                claude: named,
                ..none
            },
            (_, "git") => Capture { git: named, ..none },
            (_, "systemd") => Capture {
                unit: named,
                ..none
            },
            (_, other) => {
                return Err(format!(
                    "it does not say how to observe its target of the kind `{other}`"
                ));
            }
        })
    }

    /// Without the records of these kinds.
    pub(crate) fn without(mut self, is_dropped: impl Fn(&str) -> bool) -> Self {
        self.evidence.retain(|record| !is_dropped(&record.kind));
        self
    }
}
