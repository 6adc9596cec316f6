//! The recipes of a justfile, with the files that it imports.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use truth_observe::{Observed, Pending};
use truth_syntax::paths;
use truth_syntax::tasks::{Invocation, Justfile};

use super::offer::{Extras, Offer, unreadable_without_running};
use super::task_file::{self, Found, MAX_FILES};
use crate::claim::Context;
use crate::references::Presence;

const FILE_NAMES: &[&str] = &["justfile", "Justfile", ".justfile", "JUSTFILE"];

/// A justfile and all that it imports.
struct Recipes {
    offer: Arc<Offer>,
    /// How many of the following words each recipe takes as its arguments, at most.
    max_arguments: HashMap<String, usize>,
    modules: Vec<String>,
}

pub fn look(
    invocation: &Invocation,
    folder: &Path,
    context: &Context,
) -> Result<Found<Presence>, Pending> {
    let recipes = recipes(invocation.files.last(), folder, context)?;
    Ok(recipes.map(|recipes| Some(recipes?.look(invocation, context))))
}

pub fn offer(folder: &Path, context: &Context) -> Result<Found<Arc<Offer>>, Pending> {
    Ok(recipes(None, folder, context)?.map(|recipes| Some(recipes?.offer.clone())))
}

impl Recipes {
    fn look(&self, invocation: &Invocation, context: &Context) -> Presence {
        let mut words = invocation.names.iter().chain(&invocation.following);
        let mut called = Vec::new();
        while let Some(name) = words
            .next()
            .filter(|word| called.is_empty() || is_name(word))
        {
            if let Some(module) = self.module_of(name) {
                let cause = format!("`{module}` is a module, whose recipes are not read");
                return Presence::Unseen(unreadable_without_running(cause));
            }
            called.push(name.as_str());
            let argument_count = self.max_arguments.get(name).copied();
            words
                .by_ref()
                .take(argument_count.unwrap_or(usize::MAX))
                .for_each(drop);
        }
        self.offer
            .look(called, invocation.tool, false, context.project)
    }

    fn module_of(&self, word: &str) -> Option<&String> {
        let first_part = word.split("::").next()?;
        self.modules.iter().find(|module| *module == first_part)
    }
}

/// A document may go on with a placeholder, such as `[args]`.
fn is_name(word: &str) -> bool {
    word.starts_with(|char: char| char.is_alphabetic() || char == '_')
        && word
            .chars()
            .all(|char| char.is_alphanumeric() || "_-:".contains(char))
}

fn recipes(
    named: Option<&String>,
    folder: &Path,
    context: &Context,
) -> Result<Found<Arc<Recipes>>, Pending> {
    let file = match named {
        Some(name) => task_file::first(&[folder], &[name], context)?,
        None => task_file::first(&task_file::upwards(folder, context), FILE_NAMES, context)?,
    };
    let path = match file {
        Observed::Seen(Some(file)) => file.path,
        other => return Ok(other.map(|_| None)),
    };
    let recipes = context.cached(path.clone(), || {
        read_with_imports(&path, context).map(Arc::new)
    })?;
    Ok(Observed::Seen(Some(recipes)))
}

fn read_with_imports(main: &Path, context: &Context) -> Result<Recipes, Pending> {
    let mut whole = Justfile::default();
    let mut extras = Extras::default();
    let mut files: IndexSet<PathBuf> = IndexSet::from([main.to_owned()]);
    for next in 0..MAX_FILES {
        let Some(file) = files.get_index(next).cloned() else {
            break;
        };
        match task_file::read(&file, context)? {
            Observed::Seen(text) => whole.read(text.unwrap_or_default()),
            Observed::Unseen(error) => extras.add_gap(error),
        }
        let folder = file.parent().unwrap_or(&file);
        files.extend(
            whole
                .imports
                .drain(..)
                .map(|import| paths::resolve(folder, &import)),
        );
    }
    if files.len() > MAX_FILES {
        let cause = format!("the justfile imports more than {MAX_FILES} files");
        extras.add_gap(unreadable_without_running(cause));
    }
    if whole.falls_back {
        extras.add_gap(unreadable_without_running(
            "the justfile falls back to another",
        ));
    }
    let recipes = whole.recipes_and_aliases();
    let offer = Offer {
        file: main.to_owned(),
        names: recipes.iter().map(|(name, _)| name.clone()).collect(),
        extras,
        ..Offer::default()
    };
    Ok(Recipes {
        offer: Arc::new(offer),
        max_arguments: recipes.into_iter().collect(),
        modules: whole.modules,
    })
}
