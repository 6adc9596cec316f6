//! The task runners whose tasks are keys in a TOML, YAML or JSON file.

use std::path::Path;

use super::invocation::{Invocation, Tool};
use crate::document::{self, Node, Syntax, SyntaxError};
use crate::paths;
use crate::shell::{self, Argument};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Runner {
    Poe,
    Task,
    Mise,
    Cargo,
    Composer,
    Deno,
}

/// How a runner is called, and where it looks.
pub struct Habits {
    /// Where its tasks may be, in the order in which it looks.
    pub files: &'static [&'static str],
    /// It reads every such file in the folder and above it, and not just the first.
    pub reads_all: bool,
    /// The words after which a task's name follows.
    verbs: &'static [&'static str],
    /// Its own commands. Any other word may be a task, or a command that a plugin adds.
    commands: Option<&'static [&'static str]>,
    folder_options: &'static [&'static str],
    value_options: &'static [&'static str],
    /// With one of these, its tasks are somewhere else.
    elsewhere_options: &'static [&'static str],
}

const PLAIN: Habits = Habits {
    files: &[],
    reads_all: false,
    verbs: &[],
    commands: None,
    folder_options: &[],
    value_options: &[],
    elsewhere_options: &[],
};

#[rustfmt::skip]
const POE: Habits = Habits {
    files: &["pyproject.toml", "poe_tasks.toml", "poe_tasks.yaml", "poe_tasks.json"],
    folder_options: &["-C", "--directory", "--root"],
    value_options: &["-e", "--executor", "-X"],
    ..PLAIN
};
#[rustfmt::skip]
const TASK: Habits = Habits {
    files: &[
        "Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml",
        "taskfile.dist.yml", "Taskfile.dist.yaml", "taskfile.dist.yaml",
    ],
    folder_options: &["-d", "--dir"],
    value_options: &["-C", "--concurrency", "-o", "--output", "-I", "--interval", "--sort"],
    elsewhere_options: &["-t", "--taskfile", "-g", "--global", "--completion", "-i", "--init"],
    ..PLAIN
};
#[rustfmt::skip]
const MISE: Habits = Habits {
    files: &[
        "mise.toml", ".mise.toml", "mise.local.toml", ".mise.local.toml", "mise/config.toml",
        ".mise/config.toml", ".config/mise.toml", ".config/mise/config.toml",
    ],
    reads_all: true,
    verbs: &["run", "r"],
    commands: Some(&[
        "activate", "doctor", "env", "exec", "install", "ls", "settings", "tasks", "trust",
        "upgrade", "use", "watch", "x",
    ]),
    folder_options: &["-C", "--cd"],
    value_options: &["-j", "--jobs", "-o", "--output", "-s", "--shell", "-t", "--tool"],
    elsewhere_options: &["-E", "--env"],
};
#[rustfmt::skip]
const CARGO: Habits = Habits {
    files: &[".cargo/config.toml", ".cargo/config"],
    reads_all: true,
    commands: Some(&[
        "add", "b", "bench", "build", "c", "check", "clean", "clippy", "d", "doc", "fetch", "fix",
        "fmt", "help", "info", "init", "install", "login", "metadata", "new", "package", "publish",
        "r", "remove", "run", "rustc", "rustdoc", "search", "t", "test", "tree", "uninstall",
        "update", "vendor", "version", "yank",
    ]),
    folder_options: &["-C"],
    value_options: &["--color", "-Z"],
    elsewhere_options: &["--config"],
    ..PLAIN
};
#[rustfmt::skip]
const COMPOSER: Habits = Habits {
    files: &["composer.json"],
    verbs: &["run", "run-script"],
    commands: Some(&[
        "audit", "config", "create-project", "dump-autoload", "exec", "global", "init", "install",
        "outdated", "remove", "require", "self-update", "show", "update", "validate",
    ]),
    folder_options: &["-d", "--working-dir"],
    value_options: &["--timeout"],
    ..PLAIN
};
#[rustfmt::skip]
const DENO: Habits = Habits {
    files: &["deno.json", "deno.jsonc", "package.json"],
    reads_all: true,
    verbs: &["task"],
    value_options: &["--cwd"],
    elsewhere_options: &["-c", "--config", "-r", "--recursive", "-f", "--filter", "--eval"],
    ..PLAIN
};

/// The folders in which each script is a task of mise, unless `task_config.includes` names others.
#[rustfmt::skip]
pub const MISE_TASK_FOLDERS: &[&str] =
    &["mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"];

/// What one file says of a runner's tasks.
#[derive(Debug, Default)]
pub struct TaskList {
    /// With their aliases. A `*` matches any text.
    pub names: Vec<String>,
    pub includes: Vec<TaskInclude>,
    /// A program makes further tasks.
    pub is_open: bool,
}

#[derive(Debug)]
pub struct TaskInclude {
    /// A file or a folder.
    pub path: String,
    /// What may stand before the names of its tasks.
    pub prefixes: Vec<String>,
}

impl Runner {
    pub(super) fn of_program(program: &str) -> Option<Self> {
        Some(match program {
            "poe" => Self::Poe,
            "task" | "go-task" => Self::Task,
            "mise" => Self::Mise,
            "cargo" => Self::Cargo,
            "composer" => Self::Composer,
            "deno" => Self::Deno,
            _ => return None,
        })
    }

    pub fn habits(self) -> &'static Habits {
        match self {
            Self::Poe => &POE,
            Self::Task => &TASK,
            Self::Mise => &MISE,
            Self::Cargo => &CARGO,
            Self::Composer => &COMPOSER,
            Self::Deno => &DENO,
        }
    }

    pub(super) fn read_arguments(self, words: &[&str], folder: &Path) -> Option<Invocation> {
        let habits = self.habits();
        let mut invocation = Invocation::new(Tool::Runner(self), folder);
        let value_options = [habits.folder_options, habits.value_options].concat();
        let mut has_verb = false;
        for argument in shell::arguments(words, &value_options) {
            match argument {
                Argument::Option(name, _) if habits.elsewhere_options.contains(&name.as_str()) => {
                    return None;
                }
                Argument::Option(name, Some(value))
                    if habits.folder_options.contains(&name.as_str()) =>
                {
                    invocation.folder.push(value);
                }
                Argument::Option(..) => {}
                Argument::EndOfOptions => break,
                // These set a variable of Task, or choose cargo's toolchain.
                Argument::Operand(word) if word.contains('=') || word.starts_with('+') => {}
                Argument::Operand(word) if !has_verb && habits.verbs.contains(&word) => {
                    has_verb = true
                }
                Argument::Operand(word) => {
                    invocation.names.push(word.to_owned());
                    if self != Self::Task {
                        break;
                    }
                }
            }
        }
        let name = invocation.names.first()?.as_str();
        match habits.commands {
            _ if has_verb => {}
            Some(commands) if !commands.contains(&name) => invocation.may_be_program = true,
            None if habits.verbs.is_empty() => {}
            _ => return None,
        }
        Some(invocation)
    }

    pub fn parse(file_name: &str, text: &str) -> Result<Node, SyntaxError> {
        match paths::extension(file_name) {
            Some("json" | "jsonc") => document::parse_json_with_comments(text, 0),
            Some("yml" | "yaml") => Syntax::Yaml.parse(text, 0),
            _ => Syntax::Toml.parse(text, 0),
        }
    }

    /// `None` if the file is not for this runner, as a `pyproject.toml` without `[tool.poe]`.
    pub fn tasks_in(self, file_name: &str, root: &Node) -> Option<TaskList> {
        let mut list = TaskList::default();
        match self {
            Self::Poe => {
                let section = root.get("tool").and_then(|tool| tool.get("poe"));
                list.add_poe(section.or((file_name != "pyproject.toml").then_some(root))?);
            }
            Self::Task => list.add_taskfile(root),
            Self::Mise => list.add_mise(root),
            Self::Cargo => list.add_keys(root.get("alias"), ""),
            Self::Composer => {
                list.add_keys(root.get("scripts"), "");
                let aliases = root.entries_of("scripts-aliases");
                list.names
                    .extend(aliases.flat_map(|(_, names)| texts(Some(names))));
            }
            Self::Deno if file_name == "package.json" => list.add_keys(root.get("scripts"), ""),
            Self::Deno => list.add_keys(root.get("tasks"), ""),
        }
        Some(list)
    }
}

impl TaskList {
    /// A file that mise includes has its tasks at the top.
    pub fn of_mise_include(root: &Node) -> Self {
        let mut list = Self::default();
        list.add_keys(Some(root), "alias");
        list
    }

    /// Adds a table's keys, and what each entry has under `alias_key`.
    fn add_keys(&mut self, tasks: Option<&Node>, alias_key: &str) {
        for (name, task) in tasks.into_iter().flat_map(Node::entries) {
            self.names.push(name.clone());
            self.names.extend(texts(task.get(alias_key)));
        }
    }

    fn include(&mut self, path: Option<&Node>, prefixes: Vec<String>) {
        match path.and_then(Node::as_str) {
            Some(path) if !path.contains(['{', '$', ':', '~']) => self.includes.push(TaskInclude {
                path: path.to_owned(),
                prefixes,
            }),
            // Only the runner can tell where this leads.
            _ => self.is_open = true,
        }
    }

    fn add_poe(&mut self, section: &Node) {
        self.add_keys(section.get("tasks"), "");
        for (_, group) in section.entries_of("groups") {
            self.add_keys(group.get("tasks"), "");
        }
        for include in section
            .get("include")
            .into_iter()
            .flat_map(Node::one_or_many)
        {
            self.include(include.get("path").or(Some(include)), vec![String::new()]);
        }
        self.is_open |= section.get("include_script").is_some();
    }

    fn add_taskfile(&mut self, root: &Node) {
        self.add_keys(root.get("tasks"), "aliases");
        for (namespace, include) in root.entries_of("includes") {
            let prefixes = if include.get("flatten").and_then(Node::as_bool) == Some(true) {
                vec![String::new()]
            } else {
                let names = texts(include.get("aliases")).chain([namespace.clone()]);
                names.map(|name| format!("{name}:")).collect()
            };
            self.include(include.get("taskfile").or(Some(include)), prefixes);
        }
    }

    fn add_mise(&mut self, root: &Node) {
        self.add_keys(root.get("tasks"), "alias");
        let settings = root.get("task_config");
        for include in settings
            .into_iter()
            .flat_map(|settings| settings.items_of("includes"))
        {
            self.include(Some(include), vec![String::new()]);
        }
    }
}

fn texts(node: Option<&Node>) -> impl Iterator<Item = String> {
    let values = node.into_iter().flat_map(Node::one_or_many);
    values.filter_map(Node::as_str).map(str::to_owned)
}

/// The aliases in the `#MISE alias=…` line of a script.
pub fn mise_script_aliases(script: &str) -> impl Iterator<Item = &str> {
    let is_header =
        |line: &&str| line.starts_with(['#', '/']) && line.to_uppercase().contains("MISE");
    let headers = script.lines().filter(is_header);
    let values = headers.filter_map(|line| line.split_once(" alias")?.1.split_once('='));
    values.flat_map(|(_, names)| names.split(['"', '\'']).skip(1).step_by(2))
}
