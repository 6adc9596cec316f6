//! Whether git would ignore a path that is not there.

use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::GitignoreBuilder;
use truth_observe::{Observed, Pending};
use truth_syntax::glob;

use crate::claim::Context;

/// The path is from the root. It counts as ignored if it would be as a file or as a folder.
pub fn is_ignored(path: &str, context: &Context) -> Result<Observed<bool>, Pending> {
    let root = &context.project.root;
    let folders: Vec<PathBuf> = Path::new(path)
        .ancestors()
        .skip(1)
        .map(|folder| root.join(folder))
        .collect();
    let texts = context
        .files
        .texts
        .get_all(folders.iter().map(|folder| folder.join(".gitignore")))?;
    // The nearest file that has a rule for the path decides.
    let decision = folders
        .iter()
        .zip(texts)
        .find_map(|(folder, text)| match text {
            Observed::Seen(text) => ignores(text.as_ref()?, folder, path, root).map(Observed::Seen),
            Observed::Unseen(error) => {
                let name = context.project.name(&folder.join(".gitignore"));
                Some(Observed::Unseen(error.reading(name)))
            }
        });
    Ok(decision.unwrap_or(Observed::Seen(false)))
}

/// What one `.gitignore` says of the path. `None` if it has no rule for it.
fn ignores(gitignore: &str, folder: &Path, path: &str, root: &Path) -> Option<bool> {
    // Compiling a whole file for each path is slow, and few lines can bear on it.
    let may_apply =
        |line: &&str| path.contains(glob::longest_literal(line.trim().trim_start_matches('!')));
    let mut builder = GitignoreBuilder::new(folder);
    for line in gitignore.lines().filter(may_apply) {
        // git passes over an invalid line too.
        let _ = builder.add_line(None, line);
    }
    match builder
        .build()
        .ok()?
        .matched_path_or_any_parents(root.join(path), true)
    {
        Match::Ignore(_) => Some(true),
        Match::Whitelist(_) => Some(false),
        Match::None => None,
    }
}
