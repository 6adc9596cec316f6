//! Commands that name a make target, a package script or a just recipe. They are read, never run.

mod elsewhere;
mod justfile;
mod makefile;
mod offer;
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
    for invocation in parse_line(line) {
        match look(&invocation, folder, context)? {
            Presence::There(sighting) => files.extend(sighting.files),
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
