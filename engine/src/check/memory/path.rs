//! Whether a file, folder or glob is there, and where it may have gone.

use std::path::Path;

use super::{Gone, Presence, Proof};
use crate::observe::tree::Tree;
use crate::observe::{Blind, Observations, Pending};
use crate::paths::{self, FileGlob};
use crate::words;

/// A name that more folders have, such as `index.ts`, says nothing of where this one went.
const MOST_NAMESAKES: usize = 5;
/// In a larger folder, only the names that sort next to it are compared.
const MOST_NEIGHBOURS: usize = 100;

pub fn look(text: &str, folder: &Path, seen: &Observations) -> Result<Presence, Pending> {
    let root = &seen.project.root;
    let is_relative = Path::new(text).is_relative() && !text.starts_with("~/");
    let path = paths::resolve(folder, text);
    if is_relative && !path.starts_with(root) {
        return Ok(Presence::OutsideRoot);
    }
    let mut candidates = vec![path.clone()];
    let mut unlisted = None;
    if let Ok(None) = seen.entries.get(&path)?
        && let Some(glob) = FileGlob::new(folder, text)
            .ok()
            .filter(|glob| !glob.pattern.is_empty())
    {
        let matches = seen.globs.get(&glob)?;
        candidates = matches
            .files
            .iter()
            .chain(&matches.folders)
            .cloned()
            .collect();
        unlisted = matches.unlisted.first();
    }
    let mut proof = Proof::default();
    let mut leaves_root = false;
    for (candidate, entry) in candidates
        .iter()
        .zip(seen.entries.get_all(candidates.iter().cloned())?)
    {
        match entry {
            Ok(Some(entry)) if is_relative && !entry.real.starts_with(root) => leaves_root = true,
            Ok(Some(entry)) if entry.is_folder || !text.ends_with('/') => {
                proof.files.push(seen.project.name(candidate));
                proof.matches += 1;
                proof.modified = proof.modified.max(entry.modified);
            }
            Err(blind) if candidates.len() == 1 => return Ok(blind.into()),
            _ => {}
        }
    }
    Ok(match unlisted {
        _ if proof.matches > 0 => Presence::There(proof),
        _ if leaves_root => Presence::OutsideRoot,
        Some(folder) => {
            (&Blind::Hidden(format!("`{}` cannot be listed", seen.project.name(folder)))).into()
        }
        None if text.contains('*') => {
            Presence::Gone(Gone::new("matches nothing", "no match", None))
        }
        None => Presence::Gone(Gone::path(lead(&path, folder, seen)?)),
    })
}

/// Where a path that is gone may be now, as seen from `folder`.
fn lead(path: &Path, folder: &Path, seen: &Observations) -> Result<Option<String>, Pending> {
    let root = &seen.project.root;
    let Ok(from_root) = path.strip_prefix(root).map(paths::with_slashes) else {
        return Ok(None);
    };
    let show = |path: &str| paths::relative(&root.join(path), folder);
    Ok(nearest(&from_root, seen.tree.get(&())?).map(|near| {
        match near.eq_ignore_ascii_case(&from_root) {
            true if near == from_root => {
                "it is a broken link, or a file where a folder is meant".to_owned()
            }
            true => format!("it is spelt `{}`; letter case matters", show(&near)),
            false => format!("did you mean `{}`?", show(&near)),
        }
    }))
}

/// The same name in the most similar place, or else a similar name in the same folder.
pub fn nearest(path: &str, tree: &Tree) -> Option<String> {
    let (folder, name) = (paths::parent(path), paths::file_name(path));
    let likeness = |other: &&String| (strsim::normalized_levenshtein(path, other) * 1000.0) as u32;
    let namesakes = tree.named(name);
    let respelt = namesakes
        .iter()
        .find(|other| other.eq_ignore_ascii_case(path));
    let moved = || {
        Some(namesakes)
            .filter(|all| all.len() <= MOST_NAMESAKES)?
            .iter()
            .max_by_key(likeness)
    };
    if let Some(found) = respelt.or_else(moved) {
        return Some(found.clone());
    }
    let children = tree.children(folder);
    let first = children
        .partition_point(|other| other.as_str() < path)
        .saturating_sub(MOST_NEIGHBOURS / 2);
    let first = first.min(children.len().saturating_sub(MOST_NEIGHBOURS));
    let neighbours = || {
        children[first..]
            .iter()
            .take(MOST_NEIGHBOURS)
            .map(|other| paths::file_name(other))
    };
    let retyped = neighbours().find(|other| stem(name).is_some() && stem(other) == stem(name));
    let near = retyped.or_else(|| words::nearest(name, neighbours()))?;
    Some(if folder.is_empty() {
        near.to_owned()
    } else {
        format!("{folder}/{near}")
    })
}

fn stem(name: &str) -> Option<&str> {
    name.rsplit_once('.')
        .map(|(stem, _)| stem)
        .filter(|stem| !stem.is_empty())
}
