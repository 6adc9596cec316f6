//! Commands that name a make target, a package script or a just recipe. They are read, never run.

mod justfile;
mod makefile;
mod scripts;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use truth_model::words;
use truth_observe::{ObserveError, Observed, Pending};
use truth_syntax::paths;
use truth_syntax::tasks::{Invocation, Tool, parse_line};

use super::presence::Gone;
use super::{Presence, Sighting};
use crate::claim::Context;

/// The most files that one task file may include.
const MAX_FILES: usize = 256;

/// The tasks that a file offers.
#[derive(Clone)]
struct Tasks {
    file: PathBuf,
    names: Arc<IndexSet<String>>,
    /// Why there may be more than can be read.
    open_ended: Option<String>,
}

struct TaskFile<'a> {
    path: PathBuf,
    text: &'a str,
}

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
    let tasks = match invocation.tool {
        Tool::Make => makefile::targets(invocation, &folder, context)?,
        Tool::Just => justfile::recipes(invocation, &folder, context)?,
        Tool::Package => scripts::scripts(invocation, &folder, context)?,
    };
    Ok(match tasks {
        Observed::Seen(Some(tasks)) => presence_among(tasks, invocation, context),
        Observed::Seen(None) => without_task_file(invocation, &folder, context),
        Observed::Unseen(error) => error.into(),
    })
}

fn presence_among(tasks: Tasks, invocation: &Invocation, context: &Context) -> Presence {
    let file = context.project.name(&tasks.file);
    let Some(missing) = invocation
        .names
        .iter()
        .find(|name| !tasks.names.contains(*name))
    else {
        return Presence::in_file(file);
    };
    if let Some(why) = tasks.open_ended {
        return Presence::Undecided {
            why,
            help: "name it in the file itself, or skip the claim",
        };
    }
    let noun = invocation.tool.noun();
    let help = (!tasks.names.is_empty())
        .then(|| words::suggest(missing, tasks.names.iter().map(String::as_str)));
    Presence::Gone(Gone::new(
        format!("cannot run: `{file}` has no {noun} `{missing}`"),
        format!("no such {noun}"),
        help,
    ))
}

fn without_task_file(invocation: &Invocation, folder: &Path, context: &Context) -> Presence {
    let file = invocation
        .file
        .as_deref()
        .unwrap_or(invocation.tool.file_name());
    let label = match &invocation.workspace {
        Some(workspace) => format!("no workspace package `{workspace}`"),
        None => format!("no {file} in `{}`", context.project.name(folder)),
    };
    let gone = Gone::new(format!("cannot run: there is {label}"), label, None);
    Presence::Gone(Gone {
        lacks_task_file: true,
        ..gone
    })
}

/// The file that the command names, or else the tool's usual names.
fn file_names<'a>(invocation: &'a Invocation, usual: &[&'a str]) -> Vec<&'a str> {
    match &invocation.file {
        Some(file) => vec![file],
        None => usual.to_vec(),
    }
}

/// The first of these files that is in one of the folders.
fn first_file<'a>(
    folders: &[&Path],
    names: &[&str],
    context: &Context<'a>,
) -> Result<Observed<Option<TaskFile<'a>>>, Pending> {
    let candidates: Vec<PathBuf> = folders
        .iter()
        .flat_map(|folder| names.iter().map(|name| paths::resolve(folder, name)))
        .collect();
    let texts = context.files.texts.get_all(candidates.iter().cloned())?;
    for (path, text) in candidates.into_iter().zip(texts) {
        match text {
            Observed::Seen(None) => {}
            Observed::Seen(Some(text)) => return Ok(Observed::Seen(Some(TaskFile { path, text }))),
            Observed::Unseen(error) => {
                let why = format!("`{}` cannot be read: {error}", context.project.name(&path));
                return Ok(Observed::Unseen(ObserveError::Failed(why)));
            }
        }
    }
    Ok(Observed::Seen(None))
}

/// The text of a file that a task file includes, if it can be read.
fn included_text<'a>(path: &Path, context: &Context<'a>) -> Result<Option<&'a str>, Pending> {
    let text = context
        .files
        .texts
        .get(path)?
        .or_assume_absent("an included task file");
    Ok(text.and_then(Option::as_deref))
}

/// This folder and those above it, up to the root.
fn upwards<'a>(folder: &'a Path, context: &Context) -> Vec<&'a Path> {
    let above = folder
        .ancestors()
        .skip(1)
        .take_while(|above| above.starts_with(&context.project.root));
    std::iter::once(folder).chain(above).collect()
}
