//! The recipes of a justfile, with the files that it imports.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::command::{Invocation, Offer, Offered, first_file, upwards};
use crate::observe::{Observations, Pending};
use crate::paths;

const MOST_FILES: usize = 256;

#[derive(Default)]
struct Justfile {
    recipes: Arc<IndexSet<String>>,
    modules: Vec<String>,
    falls_back: bool,
}

pub fn recipes(
    invocation: &Invocation,
    folder: &Path,
    seen: &Observations,
) -> Result<Offered, Pending> {
    let names = invocation
        .file
        .as_deref()
        .map_or(vec!["justfile", "Justfile", ".justfile"], |file| vec![file]);
    let file = match first_file(upwards(folder, seen), &names, seen)? {
        Ok(Some((file, _))) => file,
        other => return Ok(other.map(|_| None)),
    };
    let justfile = seen.derived(file.clone(), || read(&file, seen).map(Arc::new))?;
    let is_called = |module: &&String| {
        invocation
            .names
            .iter()
            .any(|name| name.split("::").next() == Some(module))
    };
    let open_ended = match justfile.modules.iter().find(is_called) {
        Some(module) => Some(format!(
            "`{module}` is a module, whose recipes are not read"
        )),
        None => justfile
            .falls_back
            .then(|| "the justfile falls back to another".to_owned()),
    };
    Ok(Ok(Some(Offer {
        file,
        names: justfile.recipes.clone(),
        open_ended,
    })))
}

fn read(main: &Path, seen: &Observations) -> Result<Justfile, Pending> {
    let (mut justfile, mut recipes) = (Justfile::default(), IndexSet::new());
    let mut files: IndexSet<PathBuf> = [main.to_owned()].into();
    for next in 0..MOST_FILES {
        let Some(file) = files.get_index(next).cloned() else {
            break;
        };
        let lines = seen
            .texts
            .get(&file)?
            .iter()
            .flatten()
            .flat_map(|text| text.lines());
        for line in lines.filter(|line| {
            line.starts_with(|char: char| char.is_alphabetic() || "_@".contains(char))
        }) {
            let mut words = line
                .trim_start_matches('@')
                .split([' ', '\t', ':'])
                .filter(|word| !word.is_empty());
            let is_recipe = line
                .split_once(':')
                .is_some_and(|(_, rest)| !rest.starts_with('='));
            match (words.next().unwrap_or_default(), words.next()) {
                ("alias", Some(name)) if line.contains(":=") => {
                    drop(recipes.insert(name.to_owned()))
                }
                (name, _) if is_recipe => drop(recipes.insert(name.to_owned())),
                ("import" | "import?", Some(path)) => {
                    files.insert(paths::resolve(
                        file.parent().unwrap_or(&file),
                        path.trim_matches(['\'', '"']),
                    ));
                }
                ("mod" | "mod?", Some(name)) => justfile.modules.push(name.to_owned()),
                ("set", Some("fallback")) => justfile.falls_back = true,
                _ => {}
            }
        }
    }
    Ok(Justfile {
        recipes: Arc::new(recipes),
        ..justfile
    })
}
