//! Whether a file, a folder or a match of a glob is there.

use std::path::{Path, PathBuf};

use truth_observe::workspace::Unlisted;
use truth_observe::{ObserveError, Observed, Pending};
use truth_syntax::glob::FileGlob;
use truth_syntax::paths;

use super::nearest::nearest_path;
use super::presence::Gone;
use super::{Presence, Sighting};
use crate::claim::Context;

/// The paths that a text may mean.
struct Candidates<'a> {
    paths: Vec<PathBuf>,
    /// The folders that may hold more.
    unlisted: &'a [Unlisted],
}

pub fn look(text: &str, folder: &Path, context: &Context) -> Result<Presence, Pending> {
    let project = context.project;
    let is_relative = Path::new(text).is_relative() && !text.starts_with("~/");
    let leaves_root = |path: &Path| is_relative && !path.starts_with(&project.root);
    let path = paths::resolve(folder, text);
    if leaves_root(&path) {
        return Ok(Presence::OutsideRoot);
    }

    let candidates = candidates(text, &path, folder, context)?;
    let infos = context
        .files
        .paths
        .get_all(candidates.paths.iter().cloned())?;
    let must_be_folder = text.ends_with('/');
    let mut sighting = Sighting::default();
    let mut has_link_out_of_root = false;
    let mut gaps = Vec::from_iter(project.gap_in(candidates.unlisted));
    for (candidate, info) in candidates.paths.iter().zip(infos) {
        match info {
            Observed::Seen(Some(info)) if leaves_root(&info.real) => has_link_out_of_root = true,
            Observed::Seen(Some(info)) if info.is_folder || !must_be_folder => {
                sighting.files.push(project.name(candidate));
                sighting.matches += 1;
                sighting.modified = sighting.modified.max(info.modified);
            }
            Observed::Seen(_) => {}
            Observed::Unseen(error) => gaps.push(error.clone()),
        }
    }

    Ok(if sighting.matches > 0 {
        Presence::There(sighting)
    } else if has_link_out_of_root {
        Presence::OutsideRoot
    } else if let Some(gap) = ObserveError::worst(gaps) {
        Presence::Unseen(gap)
    } else if text.contains('*') {
        Presence::Gone(Gone::new("matches nothing", "no match", None))
    } else {
        Presence::Gone(Gone::path(suggestion(&path, folder, context)?))
    })
}

/// The path itself. If nothing is there and the text is a glob, its matches.
fn candidates<'a>(
    text: &str,
    path: &Path,
    folder: &Path,
    context: &Context<'a>,
) -> Result<Candidates<'a>, Pending> {
    if let Observed::Seen(None) = context.files.paths.get(path)?
        && let Ok(glob) = FileGlob::new(folder, text)
        && !glob.pattern.is_empty()
    {
        let matches = context.files.globs.get(&glob)?;
        return Ok(Candidates {
            paths: [&matches.files[..], &matches.folders].concat(),
            unlisted: &matches.unlisted,
        });
    }
    Ok(Candidates {
        paths: vec![path.to_owned()],
        unlisted: &[],
    })
}

/// Where a path that is gone may be now, as seen from `folder`.
fn suggestion(path: &Path, folder: &Path, context: &Context) -> Result<Option<String>, Pending> {
    let root = &context.project.root;
    let Ok(from_root) = path.strip_prefix(root).map(paths::with_slashes) else {
        return Ok(None);
    };
    let Some(nearest) = nearest_path(&from_root, context.files.tree.get(&())?) else {
        return Ok(None);
    };
    let shown = paths::relative(&root.join(&nearest), folder);
    Ok(Some(if nearest == from_root {
        "it is a broken link, or a file where a folder is meant".to_owned()
    } else if nearest.eq_ignore_ascii_case(&from_root) {
        format!("it is spelt `{shown}`; letter case matters")
    } else {
        format!("did you mean `{shown}`?")
    }))
}
