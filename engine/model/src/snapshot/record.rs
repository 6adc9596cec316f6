//! One piece of evidence in a snapshot.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::SnapshotError;
use crate::code::Code;
use crate::judgement::Plane;
use crate::report::Outcome;

/// Fields of evidence that change from run to run without any drift.
const VOLATILE_FIELDS: [&str; 5] = ["pid", "latency_ms", "headers", "found_in", "days_left"];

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

    /// What a claim observed, filed under `id`.
    pub(super) fn of_outcome(outcome: &Outcome, id: &str) -> Result<Self, SnapshotError> {
        if let Some(failure) = outcome.findings.iter().find(|finding| finding.is_error()) {
            return Err(SnapshotError::ClaimInError {
                id: outcome.id.clone(),
                message: failure.message.clone(),
            });
        }
        let (plane, mut data) = match outcome.evidence.first() {
            Some(evidence) => (evidence.plane, without_volatile(evidence.data.clone())),
            None => (Plane::Declared, json!({})),
        };
        let codes = outcome.findings.iter().map(|finding| finding.code);
        let steady_codes = codes.filter(|code| *code != Code::RouteSlow);
        data["findings"] = steady_codes.map(Code::name).collect();
        Ok(Self::new(plane, id, "manifest", outcome.kind, data))
    }
}

/// Drops volatile fields and sorts lists, whose order is volatile too.
fn without_volatile(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(key, _)| !VOLATILE_FIELDS.contains(&key.as_str()))
            .map(|(key, value)| (key, without_volatile(value)))
            .collect(),
        Value::Array(items) => {
            let mut items: Vec<_> = items.into_iter().map(without_volatile).collect();
            items.sort_by_cached_key(Value::to_string);
            items.into()
        }
        scalar => scalar,
    }
}
