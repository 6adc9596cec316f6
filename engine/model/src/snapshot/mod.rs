//! Evidence written down, to be compared with later evidence.

mod capture;
mod diff;
mod record;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::capture::Capture;
use self::capture::Target;
pub use self::diff::{Change, ChangeKind, diff};
pub use self::record::Record;
use crate::report::{Outcome, Status};

const SCHEMA_VERSION: u64 = 1;

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error("it is not a snapshot: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it has schema_version {0}, and this truth reads {SCHEMA_VERSION}")]
    OtherVersion(u64),
    #[error("it has two records of the kind `{0}`")]
    RepeatedRecord(String),
    #[error("it does not say how to observe its target of the kind `{0}`")]
    UnknownTarget(String),
    #[error("{id}: {message}")]
    ClaimInError { id: String, message: String },
    #[error("the baseline holds no evidence")]
    EmptyBaseline,
    #[error(
        "`{0}` has another plane or source than in the baseline, so the two cannot be compared"
    )]
    Incomparable(String),
    #[error("the selector `{selector}` names nothing in the baseline; {suggestion}")]
    UnknownSelector {
        selector: String,
        suggestion: String,
    },
}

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

impl Snapshot {
    pub fn new(capture: &Capture, mut evidence: Vec<Record>) -> Self {
        evidence.sort_by(|a, b| a.kind.cmp(&b.kind));
        for record in &mut evidence {
            record.data.sort_all_objects();
        }
        Self {
            schema_version: SCHEMA_VERSION,
            captured_at: format!("{:.0}", jiff::Timestamp::now()),
            target: capture.target(),
            taken_with: Some(capture.clone()),
            evidence,
        }
    }

    /// A record for each claim that observed something. Claims go by the ids that `baseline` uses.
    pub fn of_claims(
        capture: &Capture,
        outcomes: &[Outcome],
        baseline: Option<&Self>,
    ) -> Result<Self, SnapshotError> {
        let naming = baseline.map_or(Naming::Current, |baseline| baseline.naming(outcomes));
        let records = outcomes
            .iter()
            .filter(|outcome| outcome.status != Status::Skip && !outcome.internal.reads_outcomes)
            .map(|outcome| Record::of_outcome(outcome, naming.id_of(outcome)));
        Ok(Self::new(capture, records.collect::<Result<_, _>>()?))
    }

    pub fn parse(json: &str) -> Result<Self, SnapshotError> {
        // The version comes first, because another version may have another shape.
        let untyped: Value = serde_json::from_str(json)?;
        if let Some(version) = untyped["schema_version"].as_u64()
            && version != SCHEMA_VERSION
        {
            return Err(SnapshotError::OtherVersion(version));
        }
        let snapshot: Self = serde_json::from_str(json)?;
        let mut kinds = HashSet::new();
        for record in &snapshot.evidence {
            if !kinds.insert(&record.kind) {
                return Err(SnapshotError::RepeatedRecord(record.kind.clone()));
            }
        }
        Ok(snapshot)
    }

    pub fn is_empty(&self) -> bool {
        self.evidence.is_empty()
    }

    /// Whether it has more than the first release recorded.
    fn has_rest(&self) -> bool {
        self.evidence.iter().any(Record::has_rest)
    }

    /// Whether a comparison with the other leaves out some of what that one has.
    pub fn covers_less_than(&self, other: &Self) -> bool {
        !self.has_rest() && other.has_rest()
    }

    /// How the snapshot was taken. If it does not say, its target and records show it.
    pub fn capture(&self) -> Result<Capture, SnapshotError> {
        if let Some(capture) = &self.taken_with {
            return Ok(capture.clone());
        }
        let has_record = |kind: &str| self.evidence.iter().any(|record| record.kind == kind);
        let identifier = Some(self.target.identifier.clone());
        let mut capture = Capture::default();
        match self.target.kind.as_str() {
            "codex" => {
                capture.codex = identifier;
                capture.resolve_thread = has_record("codex.thread");
                capture.resolve_mcp = has_record("codex.mcp");
            }
            "claude" => capture.claude = identifier,
            "git" => capture.git = identifier,
            "systemd" => capture.unit = identifier,
            other => return Err(SnapshotError::UnknownTarget(other.to_owned())),
        }
        Ok(capture)
    }

    /// Drops the records of claims that this run skips, so that they do not count as removed.
    pub fn forget_skipped(&mut self, outcomes: &[Outcome]) {
        let naming = self.naming(outcomes);
        let skipped: HashSet<&str> = outcomes
            .iter()
            .filter(|outcome| outcome.status == Status::Skip)
            .map(|outcome| naming.id_of(outcome))
            .collect();
        self.evidence
            .retain(|record| !skipped.contains(record.kind.as_str()));
    }

    /// A record under an id that only the former naming gives shows that the snapshot uses it.
    fn naming(&self, outcomes: &[Outcome]) -> Naming {
        let mut only_former: HashSet<&String> = outcomes
            .iter()
            .filter_map(|outcome| outcome.internal.former_id.as_ref())
            .collect();
        for outcome in outcomes {
            only_former.remove(&outcome.id);
        }
        if self
            .evidence
            .iter()
            .any(|record| only_former.contains(&record.kind))
        {
            Naming::Former
        } else {
            Naming::Current
        }
    }
}

/// Which of a claim's ids names its record. See `ClaimHeader::former_id`.
#[derive(Clone, Copy)]
enum Naming {
    Current,
    Former,
}

impl Naming {
    fn id_of(self, outcome: &Outcome) -> &str {
        match (self, &outcome.internal.former_id) {
            (Self::Former, Some(former_id)) => former_id,
            _ => &outcome.id,
        }
    }
}
