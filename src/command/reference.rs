//! `truth ref`.

use truth_engine::check::memory::{MemoryKind, verify};
use truth_engine::manifest::{Project, discover};
use truth_engine::report::{Status, Verdict};

use super::Ending;
use crate::arguments::{Format, Reference, ReferenceKind};
use crate::{report, terminal};

pub fn run(reference: &Reference) -> Ending {
    let directory = super::working_directory()?;
    let of_manifest = || Some(discover(&directory)?.parent()?.to_owned());
    let folder = reference.root.clone().or_else(of_manifest).unwrap_or_else(|| Project::around(&directory).root);
    let kind = match reference.kind {
        ReferenceKind::Path => MemoryKind::Path,
        ReferenceKind::Symbol => MemoryKind::Symbol,
        ReferenceKind::Flag => MemoryKind::Flag,
        ReferenceKind::Command => MemoryKind::Command,
    };
    let found = verify(&folder, kind, &reference.value);
    let help = found.help.as_deref().map(|help| format!("  help: {}\n", report::plain(help))).unwrap_or_default();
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
