//! Snapshots for a caller. The errors are text here, because the first release promised that.

use std::path::Path;

use serde::{Deserialize, Serialize};
use truth_model::snapshot as model;
use truth_observe::io_error;
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::Workspace;

use crate::Change;

/// Evidence that `truth snapshot` wrote down.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Snapshot(model::Snapshot);

impl Snapshot {
    /// Reads a snapshot's JSON. The error says why it is none.
    pub fn parse(text: &str) -> Result<Self, String> {
        model::Snapshot::parse(text)
            .map(Self)
            .map_err(|error| error.to_string())
    }

    /// Reads a snapshot's file.
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = Workspace::disk().read_text(path, MANIFEST_LIMIT);
        Self::parse(&text.map_err(|error| io_error::cause(&error))?)
    }
}

/// What differs between two snapshots. With selectors in `protect`, only what touches them.
pub fn diff(
    before: &Snapshot,
    after: &Snapshot,
    protect: &[String],
) -> Result<Vec<Change>, String> {
    model::diff(&before.0, &after.0, protect).map_err(|error| error.to_string())
}
