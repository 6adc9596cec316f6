//! Signs that a path which is not there was never meant to be.

use std::path::Path;

use ignore::gitignore::GitignoreBuilder;

use crate::observe::tree::GENERATED_FOLDERS;
use crate::observe::{Observations, Pending};
use crate::paths;

/// Words that people put where a real name would go.
#[rustfmt::skip]
const STAND_INS: &[&str] = &[
    "foo", "bar", "baz", "qux", "xxx", "xyz", "abc", "my", "your", "some", "something", "example", "name", "yyyy",
    "nnn", "nnnn", "xx", "x", "specific", "whatever", "thing", "filename", "new",
];
const GENERIC_NAMES: &[&str] = &[
    "file",
    "module",
    "feature",
    "component",
    "package",
    "pkg",
    "path",
    "dir",
    "folder",
    "test",
    "spec",
];
const MADE_FOLDERS: &[&str] = &[
    "out",
    "tmp",
    "temp",
    "logs",
    "venv",
    "vendor",
    "obj",
    "generated",
    "worktrees",
];

/// The words of a name in any case style.
pub fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for char in text.chars() {
        spaced.extend((char.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.push(if char.is_alphanumeric() {
            char.to_ascii_lowercase()
        } else {
            ' '
        });
        last = char;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Why a text is no path of this project, whatever history says.
pub fn never_a_claim(path: &str) -> Option<&'static str> {
    let first = path.split('/').next().unwrap_or_default();
    let is_host = path.contains('/')
        && first.rsplit_once('.').is_some_and(|(name, top)| {
            !name.is_empty() && ["com", "org", "io", "dev", "net", "ai"].contains(&top)
        });
    let is_pattern = path.contains(['<', '>', '{', '}', '$', '…'])
        || (path.contains("...") && !path.contains("[..."));
    let is_dotenv = paths::file_name(path).starts_with(".env") && !path.ends_with(".example");
    let signs = [
        (is_pattern, "it is a pattern"),
        (path.starts_with('~'), "it is outside the project"),
        (
            is_host || path.starts_with('@'),
            "it names a host or a package",
        ),
        (
            path.split('/')
                .any(|part| GENERATED_FOLDERS.contains(&part)),
            "it is made by a build or an install",
        ),
        (is_dotenv || path.contains(".local"), "it is a local file"),
    ];
    signs
        .into_iter()
        .find(|(applies, _)| *applies)
        .map(|(_, why)| why)
}

/// Whether a name or a part of a path reads as made up for an example.
pub fn is_stand_in(text: &str) -> bool {
    let stem = paths::file_name(text)
        .split('.')
        .find(|part| !part.is_empty())
        .unwrap_or_default();
    let (all, of_stem) = (words(text), words(stem));
    let is_mine = |word: &str| word.starts_with("my") && word.len() > 5;
    text.contains('[')
        || all
            .iter()
            .any(|word| STAND_INS.contains(&word.as_str()) || is_mine(word))
        || all.windows(2).any(|pair| pair == ["path", "to"])
        || of_stem
            .iter()
            .all(|word| GENERIC_NAMES.contains(&word.as_str()))
        || of_stem
            .last()
            .is_some_and(|word| ["1", "2", "123"].contains(&word.as_str()))
}

pub fn is_made_at_run_time(path: &str) -> bool {
    path.split('/').any(|part| MADE_FOLDERS.contains(&part))
        || paths::extension(path)
            .is_some_and(|extension| ["log", "db", "sqlite"].contains(&extension))
}

/// Whether git would ignore this path from the root, as a file or as a folder.
pub fn is_ignored(path: &str, seen: &Observations) -> Result<bool, Pending> {
    let folders: Vec<_> = Path::new(path)
        .ancestors()
        .skip(1)
        .map(|folder| seen.project.root.join(folder))
        .collect();
    let texts = seen
        .texts
        .get_all(folders.iter().map(|folder| folder.join(".gitignore")))?;
    let parts: Vec<&str> = path
        .split(['/', '.'])
        .filter(|part| !part.is_empty())
        .collect();
    let ruling = |(folder, text): (&std::path::PathBuf, &String)| {
        let mut rules = GitignoreBuilder::new(folder);
        // Compiling a whole file for each path is slow, and few lines can bear on it.
        let may_apply = |line: &&str| {
            line.contains(['*', '?', '[']) || parts.iter().any(|part| line.contains(part))
        };
        text.lines()
            .filter(may_apply)
            .for_each(|line| drop(rules.add_line(None, line)));
        let rules = rules.build().ok()?;
        let found = rules.matched_path_or_any_parents(seen.project.root.join(path), true);
        (!found.is_none()).then(|| found.is_ignore())
    };
    let mut files = folders
        .iter()
        .zip(texts)
        .filter_map(|(folder, text)| Some((folder, text.as_ref().ok()?.as_ref()?)));
    Ok(files.find_map(ruling) == Some(true))
}
