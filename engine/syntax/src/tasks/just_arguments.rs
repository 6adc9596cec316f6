//! The recipes on just's command line.

use std::path::Path;

use super::{Invocation, Tool};
use crate::shell::{self, Argument};

#[rustfmt::skip]
const VALUE_OPTIONS: &[&str] = &[
    "-f", "--justfile", "-d", "--working-directory", "-E", "--dotenv-path", "--dotenv-filename",
    "--set", "--shell", "--shell-arg", "--color", "--command-color", "--chooser", "--tempdir",
    "--timestamp-format", "--ceiling", "--cygpath",
];
/// With one of these, just runs no recipe of this project.
#[rustfmt::skip]
const OTHER_ACTIONS: &[&str] = &[
    "-l", "--list", "-c", "--command", "--choose", "--completions", "--dump", "-e", "--edit",
    "--evaluate", "--fmt", "--groups", "--init", "--man", "--summary", "--variables", "-h",
    "--help", "-V", "--version", "-g", "--global-justfile",
];

pub fn read(arguments: &[&str], folder: &Path) -> Option<Invocation> {
    let mut invocation = Invocation::new(Tool::Just, folder);
    let mut arguments = shell::arguments(arguments, VALUE_OPTIONS);
    let first = loop {
        match arguments.next()? {
            Argument::Option(name, value) => match (name.as_str(), value) {
                ("-f" | "--justfile", Some(file)) => invocation.files.push(file.to_owned()),
                // It takes a name and a value.
                ("--set", _) => arguments.skip_word(),
                (name, _) if OTHER_ACTIONS.contains(&name) => return None,
                _ => {}
            },
            Argument::Operand(word) if !word.contains('=') => break word,
            Argument::Operand(_) | Argument::EndOfOptions => {}
        }
    };
    let mut words = arguments.rest().iter().map(|word| (*word).to_owned());
    // `sub/build` is the recipe `build` of the justfile for `sub`.
    let (subfolder, recipe) = first.rsplit_once('/').unwrap_or(("", first));
    if !subfolder.is_empty() {
        invocation.folder.push(subfolder);
    }
    let recipe = match recipe {
        "" => words.next()?,
        recipe => recipe.to_owned(),
    };
    invocation.names.push(recipe);
    invocation.following.extend(words);
    Some(invocation)
}
