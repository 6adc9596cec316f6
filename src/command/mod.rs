//! One file for each command. Each gives a verdict, or the message for an ERROR.

mod check;
pub mod hook;
mod init;
mod manual;
mod mcp;
mod merge;
mod pin;
mod reference;
mod rule;
mod snapshot;

use std::path::PathBuf;

use truth_engine::code::Code;
use truth_engine::finding::Finding;
use truth_engine::manifest::{FILE_NAME, Located, Options, Project};
use truth_engine::report::{Report, Verdict};

use crate::arguments::{Arguments, Command, HookCommand, WhichManifest};
use crate::{report, terminal};

pub type Ending = Result<Verdict, String>;

pub fn run(arguments: Arguments) -> Ending {
    match arguments.command {
        Command::Check(check) => check::run(*check, arguments.color),
        Command::Rule(rule) => rule::run(&rule, arguments.color),
        Command::Snapshot(taking) => snapshot::snapshot(&taking),
        Command::Diff(diff) => snapshot::diff(&diff, arguments.color),
        Command::Verify(verify) => snapshot::verify(&verify, arguments.color),
        Command::Hook { command: None } => Ok(hook::gate()),
        Command::Hook {
            command: Some(HookCommand::Install { client }),
        } => hook::install(client),
        Command::Mcp => mcp::run(),
        Command::Init => init::run(arguments.color),
        Command::Merge(merge) => merge::run(&merge, arguments.color),
        Command::Explain { code } => manual::explain(code.as_deref()),
        Command::Schema => manual::schema(),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { command } => manual::man(command.as_deref()),
        Command::Pin(pin) => pin::run(&pin),
        Command::Ref(reference) => reference::run(&reference),
    }
}

/// Answers `--help`, `--version` and bad usage. A caller that asked for JSON gets it here too.
pub fn refuse(error: &clap::Error) -> Ending {
    let text = error.render().to_string();
    if !error.use_stderr() {
        return show(&text);
    }
    let words: Vec<_> = std::env::args_os().collect();
    let wants_json = words.windows(2).any(|pair| pair == ["--format", "json"])
        || words.iter().any(|it| it == "--format=json");
    if wants_json && words.iter().any(|word| word == "check") {
        let problem = Finding::new(
            Code::Usage,
            text.lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: "),
        );
        let refusal = Report::refused(
            vec![problem.help("see `truth check --help`")],
            Default::default(),
        );
        terminal::print(&report::json(&refusal))?;
    }
    text.lines()
        .for_each(|line| terminal::log(&report::plain(line)));
    let is_gate = words.iter().take(4).any(|word| word == "hook")
        && !words
            .iter()
            .any(|word| word == "install" || word == "check" || word == "ref");
    Ok(if is_gate {
        hook::fail_open()
    } else {
        Verdict::Error
    })
}

/// The ending of a command that judges nothing.
fn show(text: &str) -> Ending {
    terminal::print(text).map(|()| Verdict::Pass)
}

/// The folder that references are looked for in: the manifest's, or else the git root.
fn project_folder() -> Result<PathBuf, String> {
    Ok(Options {
        directory: working_directory()?,
        ..Options::default()
    }
    .locate()
    .project
    .folder)
}

fn working_directory() -> Result<PathBuf, String> {
    std::env::current_dir().map_err(|error| {
        format!(
            "cannot use the working directory: {}",
            truth_engine::file::cause(&error)
        )
    })
}

impl WhichManifest {
    fn options(&self) -> Result<Options, String> {
        let profile = self.profile.clone().filter(|profile| !profile.is_empty());
        Ok(Options {
            directory: working_directory()?,
            manifest: self.manifest.clone(),
            profile,
            ..Options::default()
        })
    }

    /// The manifest to change, with its project: the one in use, or else a new one at the root.
    fn to_edit(&self) -> Result<(PathBuf, Project), String> {
        let Located { manifest, project } = self.options()?.locate();
        Ok((
            manifest.unwrap_or_else(|| project.folder.join(FILE_NAME)),
            project,
        ))
    }
}
