//! Which tasks a command line asks make, just or a package manager to run.

use std::path::{Path, PathBuf};

use crate::shell::{self, Runs};

/// The package managers' own verbs, which name no script.
#[rustfmt::skip]
const PACKAGE_MANAGER_VERBS: &[&str] = &[
    "add", "approve-builds", "audit", "bin", "cache", "ci", "config", "create", "dedupe", "deploy",
    "dlx", "doctor", "env", "exec", "fetch", "global", "help", "i", "import", "info", "init",
    "install", "licenses", "link", "list", "login", "logout", "ls", "node", "npm", "outdated",
    "pack", "patch", "patch-commit", "plugin", "pm", "prune", "publish", "rebuild", "remove",
    "repl", "rm", "root", "self-update", "set", "setup", "store", "uninstall", "unlink", "up",
    "update", "upgrade", "upgrade-interactive", "version", "view", "why", "workspaces", "x",
];
/// The only scripts that npm runs without the word `run`.
const NPM_SHORTCUTS: &[&str] = &["test", "start", "stop", "restart"];
const BUN_VERBS: &[&str] = &["test", "build"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Make,
    Just,
    Package,
}

impl Tool {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Make => "Makefile",
            Self::Just => "justfile",
            Self::Package => "package.json",
        }
    }

    /// Returns the tool's own word for a task.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Make => "target",
            Self::Just => "recipe",
            Self::Package => "script",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    pub tool: Tool,
    /// Where it runs, after `cd` and `-C`.
    pub folder: PathBuf,
    /// The task file, if an option names one.
    pub file: Option<String>,
    /// The tasks to run. There is at least one.
    pub names: Vec<String>,
    /// The workspace packages that it runs in, by name or path. `*` means all of them.
    pub workspace: Option<String>,
    /// The tool would also run an installed program of this name.
    pub may_be_program: bool,
}

/// Returns the invocations in a shell line, each in the folder that `cd` has led to.
pub fn parse_line(line: &str) -> Vec<Invocation> {
    let mut folder = PathBuf::new();
    let mut invocations = Vec::new();
    for words in shell::in_document(line) {
        match words.as_slice() {
            [program, destination] if program == "cd" => folder.push(destination),
            _ => invocations.extend(Invocation::of(&words, &folder)),
        }
    }
    invocations
}

impl Invocation {
    /// Reads one command that runs in `folder`. Returns `None` if it names no task.
    pub fn of(words: &[String], folder: &Path) -> Option<Self> {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let Runs::Program(program, arguments) = shell::unwrap(&words).runs else {
            return None;
        };
        let invocation = match program {
            "make" | "gmake" => Self::new(Tool::Make, folder).with_make_arguments(arguments),
            "just" => Self::new(Tool::Just, folder).with_make_arguments(arguments),
            "npm" | "pnpm" | "yarn" | "bun" => {
                Self::new(Tool::Package, folder).with_package_arguments(program, arguments)?
            }
            _ => return None,
        };
        (!invocation.names.is_empty()).then_some(invocation)
    }

    fn new(tool: Tool, folder: &Path) -> Self {
        Self {
            tool,
            folder: folder.to_owned(),
            file: None,
            names: Vec::new(),
            workspace: None,
            may_be_program: false,
        }
    }

    /// This also reads the arguments of just, whose options are alike.
    fn with_make_arguments(mut self, arguments: &[&str]) -> Self {
        let mut words = arguments.iter().copied();
        while let Some(word) = words.next() {
            let (option, attached_value) = split_option(word);
            let mut take_value = || attached_value.or_else(|| words.next()).unwrap_or_default();
            match option {
                "-C" | "--directory" => self.folder.push(take_value()),
                "-f" | "--file" | "--makefile" | "--justfile" => {
                    self.file = Some(take_value().to_owned());
                }
                "-I" | "-o" | "-W" | "--working-directory" => {
                    take_value();
                }
                _ if let Some(folder) = word.strip_prefix("-C") => self.folder.push(folder),
                _ if !is_target_name(word) => {}
                _ => {
                    self.names.push(word.to_owned());
                    // What follows a recipe may be its arguments.
                    if self.tool == Tool::Just {
                        break;
                    }
                }
            }
        }
        self
    }

    /// Returns `None` if the command does not need a script to exist.
    fn with_package_arguments(mut self, program: &str, arguments: &[&str]) -> Option<Self> {
        let mut words = arguments.iter().copied().take_while(|word| *word != "--");
        let mut is_after_run = false;
        while let Some(word) = words.next() {
            let (option, attached_value) = split_option(word);
            let mut take_value = || attached_value.or_else(|| words.next()).unwrap_or_default();
            match (program, option) {
                (_, "--prefix" | "--cwd" | "--dir" | "-C") => self.folder.push(take_value()),
                (_, "--filter" | "-F" | "--workspace") | ("npm", "-w") | ("yarn", "workspace") => {
                    self.workspace = Some(take_value().to_owned());
                }
                (_, "-r" | "--recursive" | "--workspaces" | "-ws") | ("pnpm", "-w") => {
                    self.workspace = Some("*".to_owned());
                }
                (_, "--if-present") => return None,
                _ if word.starts_with('-') || !self.names.is_empty() => {}
                (_, "run" | "run-script") if !is_after_run => is_after_run = true,
                _ if !is_after_run && is_own_verb(program, word) => return None,
                // Bun also runs files.
                ("bun", _) if word.contains(['.', '/']) => return None,
                _ => {
                    self.names.push(word.to_owned());
                    self.may_be_program = runs_installed_programs(program, is_after_run);
                    // Only npm reads its own options after the script's name.
                    if program != "npm" {
                        break;
                    }
                }
            }
        }
        Some(self)
    }
}

/// Splits `--name=value`.
fn split_option(word: &str) -> (&str, Option<&str>) {
    match word.split_once('=') {
        Some((option, value)) => (option, Some(value)),
        None => (word, None),
    }
}

/// Options, assignments and numbers (as in `-j 4`) are not targets.
fn is_target_name(word: &str) -> bool {
    !word.starts_with('-') && !word.contains('=') && word.parse::<u32>().is_err()
}

fn is_own_verb(program: &str, word: &str) -> bool {
    match program {
        "npm" => !NPM_SHORTCUTS.contains(&word),
        "bun" if BUN_VERBS.contains(&word) => true,
        _ => PACKAGE_MANAGER_VERBS.contains(&word),
    }
}

fn runs_installed_programs(program: &str, is_after_run: bool) -> bool {
    match program {
        "npm" => false,
        "pnpm" => !is_after_run,
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paths::with_slashes;

    #[test]
    fn the_tasks_and_their_folder_are_found() {
        for (line, folder, names) in [
            ("make -j 4 CC=gcc build test", "", "build test"),
            ("cd web && make -Capi -I include lint", "web/api", "lint"),
            ("just deploy staging", "", "deploy"),
            ("npm run build --prefix web -- --watch", "web", "build"),
            ("npm test", "", "test"),
            ("yarn workspace api lint --fix", "", "lint"),
        ] {
            let invocations = parse_line(line);
            assert_eq!(invocations.len(), 1, "{line}");
            assert_eq!(with_slashes(&invocations[0].folder), folder, "{line}");
            assert_eq!(invocations[0].names.join(" "), names, "{line}");
        }
    }

    #[test]
    fn a_tools_own_command_names_no_task() {
        for line in [
            "make",
            "npm audit",
            "pnpm install",
            "bun test",
            "bun run src/a.ts",
            "npm run lint --if-present",
        ] {
            assert_eq!(parse_line(line), [], "{line}");
        }
    }
}
