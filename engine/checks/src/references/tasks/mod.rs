//! Commands that name a task, such as a make target or a package script. They are read, never run.

mod elsewhere;
mod justfile;
mod makefile;
mod offer;
mod runners;
mod scripts;
mod task_file;
mod workspaces;

use std::path::Path;

use truth_observe::{Observed, Pending};
use truth_syntax::paths;
use truth_syntax::tasks::{Invocation, Tool, parse_line};

pub use self::elsewhere::look_elsewhere;
use super::presence::Gone;
use super::{Presence, Sighting};
use crate::claim::Context;

/// A line is there if each of its commands is.
pub fn look_for_line(line: &str, folder: &Path, context: &Context) -> Result<Presence, Pending> {
    let mut files = Vec::new();
    let invocations = parse_line(line);
    let has_sure_task = invocations
        .iter()
        .any(|invocation| !invocation.may_be_plugin());
    for invocation in invocations {
        match look(&invocation, folder, context)? {
            Presence::There(sighting) => files.extend(sighting.files),
            Presence::Gone(_) if invocation.may_be_plugin() && has_sure_task => {}
            Presence::Gone(_) if invocation.may_be_plugin() => {
                return Ok(Presence::Ambiguous {
                    why: format!(
                        "the project has no such {}, but it may be an installed command",
                        invocation.tool.noun()
                    ),
                    help: "correct its name, or skip the claim",
                });
            }
            other => return Ok(other),
        }
    }
    Ok(Presence::There(Sighting {
        matches: files.len(),
        files,
        ..Sighting::default()
    }))
}

pub fn look(
    invocation: &Invocation,
    run_from: &Path,
    context: &Context,
) -> Result<Presence, Pending> {
    let folder = paths::normalize(&run_from.join(&invocation.folder));
    if invocation.folder.is_relative() && !folder.starts_with(&context.project.root) {
        return Ok(Presence::OutsideRoot);
    }
    // `None` stands for no task file.
    let presence = match invocation.tool {
        Tool::Make => makefile::look(invocation, &folder, context)?,
        Tool::Just => justfile::look(invocation, &folder, context)?,
        Tool::Package(manager) => scripts::look(invocation, manager, &folder, context)?,
        Tool::Runner(runner) => runners::look(invocation, runner, &folder, context)?,
    };
    Ok(match presence {
        Observed::Seen(Some(presence)) => presence,
        Observed::Seen(None) => {
            let file = invocation.files.first();
            let file = file.map_or(invocation.tool.file_name(), String::as_str);
            nothing_to_run(format!("no {file} in `{}`", context.project.name(&folder)))
        }
        Observed::Unseen(error) => Presence::Unseen(error),
    })
}

/// `lack` is worded to follow "there is".
fn nothing_to_run(lack: String) -> Presence {
    let gone = Gone::new(format!("cannot run: there is {lack}"), lack, None);
    Presence::Gone(Gone {
        lacks_task_file: true,
        ..gone
    })
}
