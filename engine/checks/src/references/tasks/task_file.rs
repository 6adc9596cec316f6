//! Finding and reading the file that holds a tool's tasks.

use std::path::{Path, PathBuf};

use truth_observe::{Observed, Pending};
use truth_syntax::paths;

use crate::claim::Context;

/// The most files that one task file may include.
pub const MAX_FILES: usize = 256;

/// `None` means that there is no such file.
pub type Found<T> = Observed<Option<T>>;

pub struct TaskFile<'a> {
    pub path: PathBuf,
    pub text: &'a str,
}

/// An error names the file.
pub fn read<'a>(path: &Path, context: &Context<'a>) -> Result<Found<&'a str>, Pending> {
    Ok(match context.files.texts.get(path)? {
        Observed::Seen(text) => Observed::Seen(text.as_deref()),
        Observed::Unseen(error) => Observed::Unseen(error.reading(context.project.name(path))),
    })
}

/// The first of these files that is in one of the folders.
pub fn first<'a>(
    folders: &[&Path],
    names: &[&str],
    context: &Context<'a>,
) -> Result<Found<TaskFile<'a>>, Pending> {
    let candidates: Vec<PathBuf> = folders
        .iter()
        .flat_map(|folder| names.iter().map(|name| paths::resolve(folder, name)))
        .collect();
    let texts = truth_observe::ask_all(candidates.iter().map(|path| read(path, context)))?;
    for (path, text) in candidates.into_iter().zip(texts) {
        if !matches!(text, Observed::Seen(None)) {
            return Ok(text.map(|text| text.map(|text| TaskFile { path, text })));
        }
    }
    Ok(Observed::Seen(None))
}

/// This folder and those above it, up to the root.
pub fn upwards<'a>(folder: &'a Path, context: &Context) -> Vec<&'a Path> {
    let above = folder
        .ancestors()
        .skip(1)
        .take_while(|above| above.starts_with(&context.project.root));
    std::iter::once(folder).chain(above).collect()
}

/// The project's files of this name, in any letter case.
pub fn everywhere(name: &str, context: &Context) -> Result<Vec<PathBuf>, Pending> {
    let tree = context.files.tree.get(&())?;
    let files = tree
        .named(name)
        .iter()
        .filter(|path| tree.under(path).is_empty());
    Ok(files.map(|path| context.project.root.join(path)).collect())
}
