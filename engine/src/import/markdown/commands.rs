//! What a shell line cites: targets and scripts, the files that it runs or reads, a program's own flags.

use std::path::PathBuf;

use super::shape;
use crate::check::memory::{Form, Invocation, Mentioned};
use crate::observe::names;
use crate::shell;

/// Programs whose arguments are things to make, to remove, or not files at all.
#[rustfmt::skip]
const NO_FILES: &[&str] = &[
    "mkdir", "touch", "rm", "mv", "cp", "ln", "tee", "echo", "printf", "export", "git", "gh", "curl", "wget", "docker",
    "kubectl", "helm", "brew", "sed", "grep", "rg", "find", "tar", "zip", "ssh", "scp", "tail", "open",
];
/// Programs that are not the project's, so that their flags are not either.
#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "cargo", "go", "npm", "npx", "pnpm", "yarn", "bun", "deno", "pip", "uv", "uvx", "poetry", "pytest", "ruff", "black",
    "mypy", "make", "just", "vitest", "jest", "tsc", "eslint", "prettier", "mvn", "gradle", "./gradlew", "dotnet",
    "bundle", "pre-commit", "ls", "cat",
];
/// Verbs whose arguments are still to be fetched or made.
const MAKING: &[&str] = &["install", "add", "get", "clone", "new", "init", "create"];
const OUTPUT_OPTIONS: &[&str] = &[
    "-o",
    "--out",
    "--output",
    "--out-dir",
    "--outdir",
    "--output-dir",
    "--dest",
    "--report",
    "--log",
];

pub struct Cited {
    /// As it stands in the line.
    pub text: String,
    pub what: Mentioned,
}

/// `folder` is where earlier lines have gone with `cd`, and moves with this one.
pub fn cited(line: &str, folder: &mut PathBuf) -> Vec<Cited> {
    let mut found = Vec::new();
    for words in shell::in_document(line) {
        let program = words[0].as_str();
        let path = |word: &str, form| {
            let path = shape::path(word)?.to_owned();
            Some(Cited {
                text: word.to_owned(),
                what: Mentioned::Path {
                    path,
                    form,
                    folder: folder.clone(),
                },
            })
        };
        if let ("cd", Some(to)) = (program, words.get(1)) {
            found.extend(path(to, Form::Argument));
            // Blocks often go to each folder in turn from the top, without coming back.
            *folder = if to.starts_with("..") {
                folder.join(to)
            } else {
                to.into()
            };
            continue;
        }
        if let Some(invocation) = Invocation::of(&words, folder) {
            let last = words
                .iter()
                .rposition(|word| invocation.names.contains(word))
                .unwrap_or(0);
            found.push(Cited {
                text: words[..=last].join(" "),
                what: Mentioned::Command(invocation),
            });
        }
        if NO_FILES.contains(&program) || words.iter().any(|word| MAKING.contains(&word.as_str())) {
            continue;
        }
        let script = names::of_script(&words.iter().map(String::as_str).collect::<Vec<_>>());
        let is_output = |at: usize| at > 0 && OUTPUT_OPTIONS.contains(&&*words[at - 1]);
        for (at, word) in words.iter().enumerate().filter(|(at, _)| !is_output(*at)) {
            let is_run = at == 0
                || script
                    .iter()
                    .any(|name| name == word.trim_start_matches("./"));
            found.extend(path(
                word,
                if is_run {
                    Form::Program
                } else {
                    Form::Argument
                },
            ));
            let flag = shape::flag(word)
                .filter(|_| !TOOLS.contains(&program) && !words.contains(&"-m".to_owned()));
            found.extend(flag.map(|flag| Cited {
                text: flag.to_owned(),
                what: Mentioned::Flag(flag.to_owned()),
            }));
        }
    }
    found
}
