//! What became of a path, a name or a task. Only evidence counts: a name that is merely similar
//! does not.

use indexmap::IndexMap;
use truth_observe::history::{ItemInFile, Life, Loss, Move, Removals};
use truth_observe::workspace::Tree;
use truth_observe::{Partial, Pending};
use truth_syntax::paths;

use super::edit::Edit;
use super::presence::Gone;
use crate::claim::Context;

/// How many moves of one file are followed.
const MAX_MOVES: usize = 8;
/// A file may be copied to its new place so many commits before the old one is removed.
const MAX_OVERLAP: usize = 20;
/// A file of one of these names stands for its folder.
const FOLDER_FILES: [&str; 4] = ["index", "mod", "__init__", "README"];
/// A file in one of these is another project's, whatever its name.
const FOREIGN_FOLDERS: [&str; 4] = ["vendor", "third_party", "node_modules", "fixtures"];

/// Where git says that a removed file or folder is now. Both paths are from the root.
pub fn moved_to(
    path: &str,
    removals: &Removals,
    context: &Context,
) -> Result<Partial<Option<String>>, Pending> {
    let tree = context.files.tree.get(&())?;
    let mut path = path.to_owned();
    for _ in 0..MAX_MOVES {
        let Some((_, life)) = removals.of(&path) else {
            break;
        };
        let (moves, gap) = context.history.moves.get(&life.removed_in)?.with_gap();
        let Some(new_path) = destination(&path, life, moves, removals) else {
            return Ok(Partial::new(None, gap.cloned()));
        };
        if tree.has(&new_path) {
            return Ok(Partial::complete(Some(new_path)));
        }
        path = new_path;
    }
    Ok(Partial::complete(None))
}

/// A folder went where most of its files did.
fn destination(path: &str, life: &Life, moves: &[Move], removals: &Removals) -> Option<String> {
    if let Some(moved) = moves.iter().find(|moved| moved.from == path) {
        return Some(moved.to.clone());
    }
    let folder = format!("{path}/");
    let mut counts: IndexMap<&str, usize> = IndexMap::new();
    for moved in moves {
        let below = moved.from.strip_prefix(&folder);
        if let Some(new_folder) =
            below.and_then(|below| moved.to.strip_suffix(below)?.strip_suffix('/'))
        {
            *counts.entry(new_folder).or_default() += 1;
        }
    }
    let (new_folder, count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
    let went_with_it = |(other, other_life): &(&String, &Life)| {
        other.starts_with(&folder)
            && paths::has_file_extension(other)
            && other_life.removed_in == life.removed_in
    };
    (2 * count > removals.all().filter(went_with_it).count()).then(|| new_folder.to_owned())
}

/// The file that was added when this one was removed, under the same name but for its ending. So
/// `logo.png` may become `logo.svg`, and `cart.rs` may become `cart/mod.rs`.
pub fn converted_to(path: &str, life: &Life, context: &Context) -> Result<Option<String>, Pending> {
    let tree = context.files.tree.get(&())?;
    let stem = |path: &str| {
        Some(
            path.strip_suffix(paths::extension(path)?)?
                .trim_end_matches('.')
                .replace('-', "_"),
        )
    };
    let (Some(old_stem), Some((folder, extension))) = (stem(path), path.rsplit_once('.')) else {
        return Ok(None);
    };
    let beside = tree
        .children(paths::parent(path))
        .iter()
        .filter(|other| stem(other).as_ref() == Some(&old_stem));
    let inside = FOLDER_FILES.map(|name| format!("{folder}/{name}.{extension}"));
    let candidates: Vec<String> = beside
        .cloned()
        .chain(inside.into_iter().filter(|file| tree.has(file)))
        .collect();
    let births = context.history.births.get_all(candidates.iter().cloned())?;
    let mut added_with_it = candidates
        .into_iter()
        .zip(births)
        .filter(|(_, born)| *born.for_hint() == life.removed_in);
    Ok(added_with_it
        .next()
        .filter(|_| added_with_it.next().is_none())
        .map(|(file, _)| file))
}

/// The one file that has the missing one's name. `life` is when the missing one was there, if ever.
pub fn only_namesake(
    path: &str,
    life: Option<&Life>,
    context: &Context,
) -> Result<Option<String>, Pending> {
    let tree = context.files.tree.get(&())?;
    let namesakes = tree.named(paths::file_name(path));
    if let Some(in_other_case) = namesakes
        .iter()
        .find(|other| *other != path && other.eq_ignore_ascii_case(path))
    {
        return Ok(Some(in_other_case.clone()));
    }
    let [namesake] = namesakes else {
        return Ok(None);
    };
    if namesake == path || !is_own_file(namesake, tree) || !paths::has_file_extension(path) {
        return Ok(None);
    }
    let Some(life) = life else {
        return Ok(Some(namesake.clone()));
    };
    // A file that stood beside the missing one all along is another file.
    let birth = context.history.births.get(namesake)?.for_hint();
    let born = birth.position;
    if born <= life.added || born.saturating_add(MAX_OVERLAP) < life.removed_in.position {
        return Ok(None);
    }
    // So is one that was moved here from a third place.
    let moves = context.history.moves.get(birth)?.for_hint();
    let has_own_past = moves
        .iter()
        .any(|moved| moved.to == *namesake && moved.from != path);
    Ok((!has_own_past).then(|| namesake.clone()))
}

fn is_own_file(path: &str, tree: &Tree) -> bool {
    tree.under(path).is_empty() && !path.split('/').any(|name| FOREIGN_FOLDERS.contains(&name))
}

/// The new path, with the `./` and the last `/` that the old one has.
pub fn in_style_of(old: &str, new: &str) -> String {
    let keeps_dot = old.starts_with("./") && !new.starts_with("../");
    let dot = if keeps_dot { "./" } else { "" };
    let slash = if old.ends_with('/') { "/" } else { "" };
    format!("{dot}{new}{slash}")
}

/// Says what the task was renamed to, if it was.
pub fn with_renamed_task(mut gone: Gone, context: &Context) -> Result<Gone, Pending> {
    if let Some(task) = gone.lacks_task.take() {
        gone.note_rename(
            &task,
            context.history.losses.get(&*task)?.for_hint().as_ref(),
        );
    }
    Ok(gone)
}

impl Gone {
    /// Evidence of a rename replaces any guess in the help.
    pub(super) fn note_rename(&mut self, lost: &ItemInFile, loss: Option<&Loss>) {
        if let Some(Loss {
            commit,
            successor: Some(new),
        }) = loss
        {
            self.help = Some(format!("renamed to `{new}` {}", commit.when()));
            self.edits.push(Edit::Name {
                old: lost.item.name().to_owned(),
                new: new.clone(),
            });
        }
    }
}
