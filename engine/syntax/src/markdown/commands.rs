//! What a shell line mentions: tasks, the files that it runs or reads, and its flags.

use std::path::{Path, PathBuf};

use truth_model::secret::mask_credentials;

use super::mention::{Mentioned, PathForm};
use super::shape;
use crate::paths::{file_name, has_file_extension};
use crate::shell::{self, names};
use crate::tasks::Invocation;

/// The programs whose arguments are things to make, things to remove, or text.
const PROGRAMS_WITHOUT_INPUT_FILES: &[&str] = &[
    "mkdir", "touch", "rm", "mv", "tee", "echo", "printf", "export",
];
#[rustfmt::skip]
const OUTPUT_OPTIONS: &[&str] = &[
    "-o", "--out", "--output", "--out-dir", "--outdir", "--output-dir", "--dest", "--report",
    "--log",
];

pub struct CommandMention {
    /// The words as the line has them.
    pub text: String,
    pub what: Mentioned,
}

/// `folder` is where earlier lines have gone with `cd`. A `cd` in this line changes it.
pub fn mentions(line: &str, folder: &mut PathBuf) -> Vec<CommandMention> {
    let mut mentions = Vec::new();
    for words in shell::in_document(line) {
        if let [program, destination, ..] = words.as_slice()
            && program == "cd"
        {
            mentions.extend(path_mention(destination, PathForm::Argument, folder));
            change_folder(folder, destination);
        } else {
            let task = task_mention(&words, folder);
            // A task's name may look like a path, as in `make providers/build`.
            let is_task = |word: &String| matches!(&task, Some(CommandMention { what: Mentioned::Command(invocation), .. }) if invocation.names.contains(word));
            let mut arguments = argument_mentions(&words, folder);
            arguments.retain(|argument| !is_task(&argument.text));
            mentions.extend(task.into_iter().chain(arguments));
            mentions.extend(super::interface::in_command(&words));
        }
    }
    mentions
}

/// Whether the line makes a new project, as `npm create vite` and `cargo new shop` do.
pub fn makes_project(line: &str) -> bool {
    match Vec::from_iter(line.split_whitespace().take(3))[..] {
        ["npm" | "pnpm" | "yarn" | "bun", "create" | "init", ..]
        | ["cargo" | "dotnet" | "rails" | "poetry", "new", ..]
        | ["uv", "init", ..] => true,
        ["npx" | "bunx", program, ..] | ["pnpm" | "yarn", "dlx", program] => {
            file_name(program).starts_with("create-")
        }
        _ => false,
    }
}

/// The name of the repository that the line clones. It is empty if the line does not give it.
pub fn cloned_repository(line: &str) -> Option<&str> {
    let (_, arguments) = line.split_once("git clone ")?;
    let url = arguments
        .split_whitespace()
        .find(|word| word.contains(':'))
        .unwrap_or_default();
    let name = url
        .trim_end_matches('/')
        .trim_end_matches(".git")
        .rsplit('/')
        .next();
    Some(
        name.filter(|name| !name.contains(['<', '$', '{']))
            .unwrap_or_default(),
    )
}

/// Blocks often go to each folder in turn from the top, without coming back in between.
fn change_folder(folder: &mut PathBuf, destination: &str) {
    if !destination.starts_with("..") {
        folder.clear();
    }
    folder.push(destination);
}

fn path_mention(word: &str, form: PathForm, folder: &Path) -> Option<CommandMention> {
    let what = shape::path_mention(word, form)?.after_cd(folder.to_owned());
    let text = word.to_owned();
    Some(CommandMention { text, what })
}

/// The text of the mention ends at the last task, and leaves out the task's own arguments.
fn task_mention(words: &[String], folder: &Path) -> Option<CommandMention> {
    let invocation = Invocation::of(words, folder)?;
    // `just sub/gen` names the recipe `gen`, and `npm t` the script `test`.
    let is_task = |word: &String| {
        let name = word.rsplit('/').next().unwrap_or(word);
        invocation
            .names
            .iter()
            .any(|task| task == word || task == name)
    };
    let last_task = words.iter().rposition(is_task).unwrap_or(words.len() - 1);
    Some(CommandMention {
        text: mask_credentials(&words[..=last_task].join(" ")),
        what: Mentioned::Command(invocation),
    })
}

fn argument_mentions(words: &[String], folder: &Path) -> Vec<CommandMention> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let program = words.first().copied().unwrap_or_default();
    // These take a path as some revision has it.
    let is_of_revision = matches!(
        words[..],
        ["git", "checkout" | "restore" | "show" | "log", ..]
    );
    if PROGRAMS_WITHOUT_INPUT_FILES.contains(&program) || is_of_revision {
        return Vec::new();
    }
    let script_names = names::of_script(&words);
    let is_script = |word: &str| {
        let path = word.trim_start_matches("./");
        script_names.iter().any(|name| name == path)
    };
    let flag_taker = script_names.first().map_or(program, String::as_str);

    let mut mentions = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let is_output = index > 0 && OUTPUT_OPTIONS.contains(&words[index - 1]);
        let is_copy = matches!(program, "cp" | "ln") && index == words.len() - 1;
        if is_output || is_copy {
            continue;
        }
        let form = if !may_be_program(program) {
            PathForm::Listed
        } else if index == 0 || is_script(word) {
            PathForm::Program
        } else {
            PathForm::Argument
        };
        mentions.extend(path_mention(word, form, folder));
        if let Some(flag) = shape::flag(word) {
            mentions.push(CommandMention {
                text: flag.to_owned(),
                what: Mentioned::Flag {
                    name: flag.to_owned(),
                    // In a listing of options, no program stands before it.
                    program: may_be_program(program).then(|| flag_taker.to_owned()),
                },
            });
        }
    }
    mentions
}

/// As against the first word of a sentence, a mark, or the path of a document or a source file.
fn may_be_program(word: &str) -> bool {
    let is_runnable = !has_file_extension(word) || names::has_script_extension(word);
    let is_name = word.starts_with(|char: char| char.is_ascii_lowercase() || ".$/{".contains(char));
    is_runnable && is_name && !word.ends_with(':')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_must_exist_already_is_mentioned() {
        for (line, expected) in [
            (
                "npm run build -- --watch",
                &["npm run build", "--watch"][..],
            ),
            ("python tools/a.py --all", &["tools/a.py", "--all"]),
            ("./convert in.csv -o out.csv", &["./convert", "in.csv"]),
            ("git checkout v1.0 -- conf/a.yml", &[]),
            ("pytest tests/unit -q", &["tests/unit"]),
            ("mkdir out/logs && cp a.env b.env", &["a.env"]),
        ] {
            let found = mentions(line, &mut PathBuf::new());
            let texts: Vec<_> = found
                .iter()
                .filter(|mention| !matches!(mention.what, Mentioned::Interface { .. }))
                .map(|mention| &mention.text)
                .collect();
            assert_eq!(texts, expected, "{line}");
        }
    }
}
