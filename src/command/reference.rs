//! `truth ref`.

use truth_engine::check::memory::{MemoryKind, verify};
use truth_engine::report::{Status, Verdict};

use super::Ending;
use crate::arguments::{Format, Reference, ReferenceKind};
use crate::{report, terminal};

pub fn run(reference: &Reference) -> Ending {
    let folder = reference
        .root
        .clone()
        .map_or_else(super::project_folder, Ok)?;
    let kind = match reference.kind {
        ReferenceKind::Path => MemoryKind::Path,
        ReferenceKind::Symbol => MemoryKind::Symbol,
        ReferenceKind::Flag => MemoryKind::Flag,
        ReferenceKind::Command => MemoryKind::Command,
    };
    let found = verify(&folder, kind, &reference.value);
    let help = found
        .help
        .as_deref()
        .map(|help| format!("  help: {}\n", report::plain(help)))
        .unwrap_or_default();
    terminal::print(&match reference.format {
        Format::Human => format!("{}\n{help}", report::plain(&found.summary)),
        Format::Json => report::json(&found),
    })?;
    Ok(match found.status {
        Status::Pass => Verdict::Pass,
        Status::Fail => Verdict::Drift,
        _ => Verdict::Error,
    })
}
