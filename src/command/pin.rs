//! `truth pin`.

use std::path::PathBuf;

use indexmap::IndexSet;
use truth_engine::check::instruction::{PinChange, Pinned, Pins};
use truth_engine::manifest::{Manifest, Options};

use super::Ending;
use crate::arguments::Pin;
use crate::report;

pub fn run(arguments: &Pin) -> Ending {
    let (options, (root, project)) = (arguments.which.options()?, arguments.which.to_edit()?);
    let named = options.resolve_all(&arguments.paths);
    // A manifest that does not load, as with a hash still to be filled in, is pinned without its includes.
    let loaded = Manifest::load(
        &Options {
            manifest: Some(root.clone()),
            ..options.clone()
        },
        &truth_rules::kinds(),
    );
    let included = loaded
        .map(|manifest| manifest.project.manifests[1..].to_vec())
        .unwrap_or_default();
    let open = |path: &PathBuf| Pins::open(path, options.profile.as_deref());
    let manifests: Vec<Pins> = [&root]
        .into_iter()
        .chain(&included)
        .map(open)
        .collect::<Result<_, _>>()?;

    let shares = if named.is_empty() {
        manifests.iter().map(Pins::files).collect()
    } else {
        share_out(named, &manifests)
    };
    if shares.iter().all(IndexSet::is_empty) {
        return Err(
            "there is nothing to pin: name the files, as in `truth pin AGENTS.md`".to_owned(),
        );
    }
    let done: Vec<_> = manifests
        .into_iter()
        .zip(shares)
        .map(|(pins, files)| pins.pin(files))
        .collect::<Result<_, _>>()?;
    done.iter().try_for_each(|(edit, _)| edit.save())?;
    let line = |Pinned {
                    path,
                    sha256,
                    change,
                }: &Pinned| {
        let change = match change {
            PinChange::Unchanged => "unchanged",
            PinChange::Renewed => "renewed",
            PinChange::Added => "pinned",
        };
        format!(
            "{change:9} {}  sha256:{sha256}\n",
            report::plain(&project.name(path))
        )
    };
    super::show(
        &done
            .iter()
            .flat_map(|(_, pinned)| pinned)
            .map(line)
            .collect::<String>(),
    )
}

/// For each manifest, the files that belong in it.
fn share_out(files: Vec<PathBuf>, manifests: &[Pins]) -> Vec<IndexSet<PathBuf>> {
    let mut shares = vec![IndexSet::new(); manifests.len()];
    for file in files {
        let owner = (0..manifests.len())
            .rev()
            .max_by_key(|at| manifests[*at].claim_on(&file));
        shares[owner.unwrap_or(0)].insert(file);
    }
    shares
}
