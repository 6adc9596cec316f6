//! A systemd unit as a record.

use std::path::Path;

use serde_json::{Map, json};
use truth_model::judgement::Plane;
use truth_model::snapshot::Record;

use super::CaptureError;
use super::json::stored_hash;
use crate::files;
use crate::supervisor;
use crate::workspace::Workspace;

/// Each of systemd's properties that is stored, with its key in the record.
const STORED_PROPERTIES: [(&str, &str); 9] = [
    ("Id", "id"),
    ("LoadState", "load_state"),
    ("ActiveState", "active_state"),
    ("SubState", "sub_state"),
    ("UnitFileState", "unit_file_state"),
    ("Type", "type"),
    ("User", "user"),
    ("Restart", "restart"),
    ("NeedDaemonReload", "needs_reload"),
];
/// A unit's command line and variables may hold secrets, so only the hashes of its files are
/// stored.
const FILE_PROPERTIES: [&str; 2] = ["FragmentPath", "DropInPaths"];

pub fn collect(name: &str) -> Result<Record, CaptureError> {
    let mut wanted = STORED_PROPERTIES.map(|(property, _)| property).to_vec();
    wanted.extend(FILE_PROPERTIES);
    let properties = supervisor::unit_properties(name, &wanted)?;

    let disk = Workspace::disk();
    let path_lists = FILE_PROPERTIES
        .iter()
        .filter_map(|property| properties.get(*property));
    let mut hashes = Map::new();
    for path in path_lists.flat_map(|list| list.split_whitespace()) {
        let hash = files::sha256_of_file(&disk, Path::new(path))?;
        hashes.insert(path.to_owned(), hash.as_deref().map(stored_hash).into());
    }

    let mut data = json!({});
    for (property, key) in STORED_PROPERTIES {
        data[key] = json!(properties.get(property));
    }
    data["files"] = hashes.into();
    Ok(Record::new(
        Plane::Live,
        "systemd.unit",
        "systemd",
        "show",
        data,
    ))
}
