//! The recipes of a justfile, with the files that it imports.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use truth_observe::{Observed, Pending};
use truth_syntax::paths;
use truth_syntax::tasks::{Invocation, Justfile};

use super::{MAX_FILES, Tasks, file_names, first_file, included_text, upwards};
use crate::claim::Context;

/// A justfile and all that it imports.
struct Recipes {
    names: Arc<IndexSet<String>>,
    modules: Vec<String>,
    falls_back: bool,
}

pub fn recipes(
    invocation: &Invocation,
    folder: &Path,
    context: &Context,
) -> Result<Observed<Option<Tasks>>, Pending> {
    let names = file_names(invocation, &["justfile", "Justfile", ".justfile"]);
    let file = match first_file(&upwards(folder, context), &names, context)? {
        Observed::Seen(Some(file)) => file.path,
        other => return Ok(other.map(|_| None)),
    };
    let recipes = context.cached(file.clone(), || {
        read_with_imports(&file, context).map(Arc::new)
    })?;
    let is_called = |module: &&String| {
        invocation
            .names
            .iter()
            .any(|name| name.split("::").next() == Some(module))
    };
    let open_ended = match recipes.modules.iter().find(is_called) {
        Some(module) => Some(format!(
            "`{module}` is a module, whose recipes are not read"
        )),
        None => recipes
            .falls_back
            .then(|| "the justfile falls back to another".to_owned()),
    };
    Ok(Observed::Seen(Some(Tasks {
        file,
        names: recipes.names.clone(),
        open_ended,
    })))
}

fn read_with_imports(main: &Path, context: &Context) -> Result<Recipes, Pending> {
    let mut names = IndexSet::new();
    let mut modules = Vec::new();
    let mut falls_back = false;
    let mut files: IndexSet<PathBuf> = IndexSet::from([main.to_owned()]);
    for next in 0..MAX_FILES {
        let Some(file) = files.get_index(next).cloned() else {
            break;
        };
        let Some(text) = included_text(&file, context)? else {
            continue;
        };
        let justfile = Justfile::parse(text);
        let folder = file.parent().unwrap_or(&file);
        files.extend(
            justfile
                .imports
                .iter()
                .map(|import| paths::resolve(folder, import)),
        );
        names.extend(justfile.recipes);
        modules.extend(justfile.modules);
        falls_back |= justfile.falls_back;
    }
    Ok(Recipes {
        names: Arc::new(names),
        modules,
        falls_back,
    })
}
