//! A git checkout as a record: its commit, its branch and the hash of each changed file.

use std::path::Path;

use serde_json::{Map, json};
use truth_model::judgement::Plane;
use truth_model::snapshot::{Record, Snapshot};
use truth_syntax::{encoding, paths};

use super::json::stored_hash;
use super::{CaptureError, CapturedFolder, signature};
use crate::limits::MANIFEST_LIMIT;
use crate::os::child;
use crate::workspace::Workspace;
use crate::{files, git};

#[rustfmt::skip]
const STATUS_ARGUMENTS: [&str; 6] = [
    "status", "--porcelain=v2", "-z", "--branch", "--untracked-files=all", "--no-renames",
];

pub fn collect(folder: &CapturedFolder) -> Result<Record, CaptureError> {
    let disk = &folder.disk;
    let root = disk
        .checkout_root(&folder.path)
        .ok_or(CaptureError::NoCheckout)?;
    let output = child::run(git::command(root).args(STATUS_ARGUMENTS));
    let status = encoding::decode(output.map_err(CaptureError::of_child)?);

    let mut changes = Map::new();
    for name in status.split_terminator('\0').filter_map(changed_path) {
        let path = root.join(name);
        // Without this, saving a baseline would change the checkout that it records.
        let unsigned_name = name.strip_suffix(signature::SUFFIX).unwrap_or(name);
        if paths::extension(unsigned_name) == Some("json")
            && is_snapshot(disk, &root.join(unsigned_name))
        {
            continue;
        }
        changes.insert(name.to_owned(), describe_change(disk, &path, name)?.into());
    }
    let data = json!({
        "head": header(&status, "# branch.oid "),
        "branch": header(&status, "# branch.head "),
        "changes": changes,
    });
    Ok(Record::new(
        Plane::Live,
        "git.repository",
        "git",
        "status",
        data,
    ))
}

/// git writes `(initial)` or `(detached)` where there is no value.
fn header<'a>(status: &'a str, prefix: &str) -> Option<&'a str> {
    let value = status
        .split('\0')
        .find_map(|line| line.strip_prefix(prefix))?;
    (!value.starts_with('(')).then_some(value)
}

fn changed_path(line: &str) -> Option<&str> {
    let fields_before_path = match line.chars().next() {
        Some('#') => return None,
        // The file is untracked, changed or unmerged.
        Some('?') => 1,
        Some('1') => 8,
        Some('u') => 10,
        _ => 0,
    };
    line.splitn(fields_before_path + 1, ' ').last()
}

fn is_snapshot(disk: &Workspace, path: &Path) -> bool {
    let text = disk.read_text(path, MANIFEST_LIMIT);
    text.is_ok_and(|text| Snapshot::parse(&text).is_ok())
}

fn describe_change(disk: &Workspace, path: &Path, name: &str) -> Result<String, CaptureError> {
    if let Ok(target) = path.read_link() {
        return Ok(format!("link to {}", target.display()));
    }
    if disk.is_folder(path) {
        return Ok("changed folder".to_owned());
    }
    match files::sha256_of_file(disk, path) {
        Ok(Some(hash)) => Ok(stored_hash(&hash)),
        Ok(None) => Ok("deleted".to_owned()),
        Err(cause) => Err(CaptureError::Unreadable {
            name: name.to_owned(),
            cause,
        }),
    }
}
