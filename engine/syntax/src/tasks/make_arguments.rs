//! The targets on GNU make's command line.

use std::path::Path;

use super::{Invocation, Tool};
use crate::shell::{self, Argument};

#[rustfmt::skip]
const VALUE_OPTIONS: &[&str] = &[
    "-C", "--directory", "-f", "--file", "--makefile", "-I", "--include-dir", "-o", "--old-file",
    "--assume-old", "-W", "--what-if", "--new-file", "--assume-new", "-E", "--eval",
];
const INFORMING_OPTIONS: &[&str] = &["-h", "--help", "-v", "--version"];

pub fn read(arguments: &[&str], folder: &Path) -> Option<Invocation> {
    let mut invocation = Invocation::new(Tool::Make, folder);
    for argument in shell::arguments(arguments, VALUE_OPTIONS) {
        match argument {
            Argument::Option(name, value) => match (name.as_str(), value) {
                ("-C" | "--directory", Some(folder)) => invocation.folder.push(folder),
                ("-f" | "--file" | "--makefile", Some(file)) => {
                    invocation.files.push(file.to_owned())
                }
                (name, _) if INFORMING_OPTIONS.contains(&name) => return None,
                _ => {}
            },
            Argument::Operand(word) if is_target(word) => invocation.names.push(word.to_owned()),
            Argument::Operand(_) | Argument::EndOfOptions => {}
        }
    }
    Some(invocation)
}

/// Assignments and numbers (as in `-j 4` and `-l 2.5`) are not targets.
fn is_target(word: &str) -> bool {
    !word.contains('=')
        && !word
            .chars()
            .all(|char| char.is_ascii_digit() || char == '.')
}
