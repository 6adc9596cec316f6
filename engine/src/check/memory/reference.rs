//! One reference, checked on its own: `truth ref`.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::{MemoryKind, Presence, Proof, Reference};
use crate::manifest::Project;
use crate::observe::Observations;
use crate::observe::search::Reach;
use crate::report::Status;
use crate::words;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Verification {
    /// True only where it was found.
    pub exists: bool,
    /// Tells "gone" (`fail`) from "cannot be told" (`unknown`, `error`).
    pub status: Status,
    pub found_in: Vec<String>,
    pub match_count: usize,
    /// When a path was last changed, in RFC 3339.
    pub last_modified: Option<String>,
    pub summary: String,
    pub help: Option<String>,
}

/// Looks for the reference in a folder.
pub fn verify(folder: &Path, kind: MemoryKind, text: &str) -> Verification {
    let project = Arc::new(Project::at(folder));
    let reach = Arc::new(Reach::all_in(project.folder.clone()));
    let reference = Reference {
        kind,
        text: text.to_owned(),
        defined: false,
        reach,
        exhaustive: true,
    };
    let presence = match reference.problem() {
        Some((why, help)) => Presence::Failed(format!("it {why}; {help}")),
        None if !project.folder.is_dir() => {
            Presence::Failed(format!("`{}` is not a folder", folder.display()))
        }
        None => Observations::new(project).resolve(|seen| reference.look(seen)),
    };
    let finding = presence.finding(text, true);
    let proof = if let Presence::There(proof) = presence {
        proof
    } else {
        Proof::default()
    };
    let found = || match kind {
        MemoryKind::Path => format!("`{text}` exists"),
        _ => format!("`{text}` is in {}", words::all_of(&proof.files)),
    };
    let in_range = |time: &std::time::SystemTime| {
        time.duration_since(std::time::UNIX_EPOCH)
            .is_ok_and(|it| it.as_secs() < 1 << 37)
    };
    Verification {
        exists: finding.is_none(),
        status: Status::of(finding.as_slice()),
        summary: finding
            .as_ref()
            .map_or_else(found, |finding| finding.message.clone()),
        help: finding.and_then(|finding| finding.help),
        match_count: proof.matches,
        last_modified: proof
            .modified
            .filter(in_range)
            .map(|time| humantime::format_rfc3339_seconds(time).to_string()),
        found_in: proof.files,
    }
}
