//! Which tasks a command line asks a task runner or a package manager to run.

use std::path::{Path, PathBuf};

use super::{
    Justfile, MISE_TASK_FOLDERS, Makefile, Package, Runner, just_arguments, make_arguments,
    package_arguments,
};
use crate::paths;
use crate::shell::{self, Runs};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tool {
    Make,
    Just,
    Package(Manager),
    Runner(Runner),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Manager {
    Npm,
    Pnpm,
    Yarn,
    Bun,
}

/// Which packages of a workspace a script runs in.
#[derive(Clone, Debug, PartialEq)]
pub enum Packages {
    /// The one that holds the working directory.
    Nearest,
    Root,
    All,
    /// By name or by path.
    Selected(Vec<String>),
}

impl Tool {
    pub fn file_name(self) -> &'static str {
        self.file_names()[0]
    }

    /// The files that may hold its tasks, the most usual first.
    pub fn file_names(self) -> &'static [&'static str] {
        match self {
            Self::Make => &["Makefile", "makefile", "GNUmakefile"],
            Self::Just => &["justfile", "Justfile", ".justfile"],
            Self::Package(_) => &["package.json"],
            Self::Runner(runner) => runner.habits().files,
        }
    }

    /// Whether a file may hold its tasks, or be included by one that does.
    pub fn may_have_tasks(self, file: &str) -> bool {
        let is_included = match self {
            Self::Make => file.ends_with(".mk"),
            Self::Just => file.ends_with(".just"),
            _ => self.script_name(file).is_some(),
        };
        is_included
            || self
                .file_names()
                .iter()
                .any(|name| paths::has_tail(file, name))
    }

    /// Whether the file is itself the task, as mise's scripts are.
    pub fn is_script_of(self, file: &str, task: &str) -> bool {
        let name = self.script_name(file);
        name.is_some_and(|name| paths::without_extension(name).replace('/', ":") == task)
    }

    fn script_name(self, file: &str) -> Option<&str> {
        let below = |folder: &&str| file.split_once(folder)?.1.strip_prefix('/');
        let mut folders = MISE_TASK_FOLDERS
            .iter()
            .filter(|_| self == Self::Runner(Runner::Mise));
        folders.find_map(below)
    }

    /// The tasks that one file names, without those that it includes. A broken file has none.
    pub fn tasks_in(self, file_name: &str, text: &str) -> Vec<String> {
        match self {
            Self::Make => {
                let mut makefile = Makefile::default();
                makefile.read(text);
                makefile.targets.into_iter().collect()
            }
            Self::Just => {
                let mut justfile = Justfile::default();
                justfile.read(text);
                justfile
                    .recipes_and_aliases()
                    .into_iter()
                    .map(|(name, _)| name)
                    .collect()
            }
            Self::Package(_) => Package::parse(text)
                .into_iter()
                .flat_map(|package| package.scripts)
                .collect(),
            Self::Runner(runner) => {
                let root = Runner::parse(file_name, text).ok();
                root.and_then(|root| runner.tasks_in(file_name, &root))
                    .unwrap_or_default()
                    .names
            }
        }
    }

    /// Returns the tool's own word for a task.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Make => "target",
            Self::Just => "recipe",
            Self::Package(_) | Self::Runner(Runner::Composer) => "script",
            Self::Runner(Runner::Cargo) => "alias",
            Self::Runner(_) => "task",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    pub tool: Tool,
    /// Where it runs, after `cd` and `-C`.
    pub folder: PathBuf,
    /// The task files that options name.
    pub files: Vec<String>,
    /// The tasks to run. There is at least one.
    pub names: Vec<String>,
    /// The words after a just recipe. Only the justfile tells its arguments from further recipes.
    pub following: Vec<String>,
    pub packages: Packages,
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
            "make" | "gmake" => make_arguments::read(arguments, folder),
            "just" => just_arguments::read(arguments, folder),
            "npm" => package_arguments::read(Manager::Npm, arguments, folder),
            "pnpm" => package_arguments::read(Manager::Pnpm, arguments, folder),
            "yarn" => package_arguments::read(Manager::Yarn, arguments, folder),
            "bun" => package_arguments::read(Manager::Bun, arguments, folder),
            "poetry" => Runner::Poe.read_arguments(arguments.strip_prefix(&["poe"])?, folder),
            _ => Runner::of_program(program)?.read_arguments(arguments, folder),
        };
        invocation.filter(|invocation| !invocation.names.is_empty())
    }

    /// Whether the name may be a command that a plugin adds to the runner, as in `cargo nextest`.
    pub fn may_be_plugin(&self) -> bool {
        self.may_be_program && matches!(self.tool, Tool::Runner(_))
    }

    pub(super) fn new(tool: Tool, folder: &Path) -> Self {
        Self {
            tool,
            folder: folder.to_owned(),
            files: Vec::new(),
            names: Vec::new(),
            following: Vec::new(),
            packages: Packages::Nearest,
            may_be_program: false,
        }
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
            ("uv run poe -C api test -k cart", "api", "test"),
            ("task -d web lint OS=linux test -- -v", "web", "lint test"),
            ("mise run -j 2 test:unit cart", "", "test:unit"),
            ("cargo +nightly xtask dist", "", "xtask"),
            ("composer run-script lint", "", "lint"),
            ("deno task --cwd web dev", "", "dev"),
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
            "cargo build",
            "composer install",
            "deno fmt",
            "mise install",
            "task --list",
            "task -g backup",
            "bun run src/a.ts",
            "npm run lint --if-present",
        ] {
            assert_eq!(parse_line(line), [], "{line}");
        }
    }
}
