//! `truth pin`.

use std::path::Path;

use truth_engine::check::instruction::{PinChange, Pinned, names, pin};
use truth_engine::manifest::edit::Edit;
use truth_engine::manifest::{Manifest, Options};
use truth_engine::paths;

use super::Ending;
use crate::arguments::Pin;
use crate::report;

pub fn run(arguments: &Pin) -> Ending {
    let (options, (root, project)) = (arguments.which.options()?, arguments.which.to_edit()?);
    let directory = paths::real(&options.directory);
    let files: Vec<_> = arguments.paths.iter().map(|path| paths::normalize(&directory.join(path))).collect();
    // A manifest that does not load, as with a hash still to be filled in, is pinned without its includes.
    let loaded = Manifest::load(&Options { manifest: Some(root.clone()), ..options.clone() }, &truth_rules::kinds());
    let included = loaded.map(|manifest| manifest.project.manifests[1..].to_vec()).unwrap_or_default();
    let mut edits: Vec<Edit> =
        [&root].into_iter().chain(&included).map(|path| Edit::open(path)).collect::<Result<_, _>>()?;

    let profile = options.profile.as_deref();
    let mut pinned: Vec<Pinned> = Vec::new();
    if files.is_empty() {
        for edit in &mut edits {
            pinned.extend(pin(edit, profile, None)?);
        }
    }
    for file in &files {
        let owner = owner(file, &edits, profile);
        pinned.extend(pin(&mut edits[owner], profile, Some(file))?);
    }
    if pinned.is_empty() {
        return Err("there is nothing to pin: name the files, as in `truth pin AGENTS.md`".to_owned());
    }
    edits.iter().try_for_each(Edit::save)?;
    let line = |Pinned { path, sha256, change }: &Pinned| {
        let change = match change {
            PinChange::Unchanged => "unchanged",
            PinChange::Renewed => "renewed",
            PinChange::Added => "pinned",
        };
        format!("{change:9} {}  sha256:{sha256}\n", report::plain(&project.name(path)))
    };
    super::show(&pinned.iter().map(line).collect::<String>())
}

/// The manifest that already names the file, or else the nearest one above it.
fn owner(file: &Path, edits: &[Edit], profile: Option<&str>) -> usize {
    let rank = |edit: &Edit| {
        let folder = edit.path.parent().filter(|folder| file.starts_with(folder));
        (names(edit, profile, file), folder.map(|folder| folder.components().count()))
    };
    edits.iter().enumerate().rev().max_by_key(|(_, edit)| rank(edit)).map_or(0, |(at, _)| at)
}
