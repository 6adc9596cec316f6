//! Commands that name a make target, a package script or a just recipe. They are read, never run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::{Gone, Presence, Proof, justfile, makefile, scripts};
use crate::observe::{Blind, Look, Observations, Pending};
use crate::shell::Runs;
use crate::{paths, shell, words};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Make,
    Just,
    Package,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    pub tool: Tool,
    /// Where it runs, after `cd` and `-C`.
    pub folder: PathBuf,
    pub file: Option<String>,
    pub names: Vec<String>,
    /// The workspace packages that it runs in, by name or path; `*` for all.
    pub workspace: Option<String>,
    /// The tool would also run an installed program of this name.
    pub may_be_program: bool,
}

/// The names that a file offers.
#[derive(Clone)]
pub struct Offer {
    pub file: PathBuf,
    pub names: Arc<IndexSet<String>>,
    /// Why there may be more than can be read.
    pub open_ended: Option<String>,
}

/// Nothing where the tool has no file to read.
pub type Offered = Result<Option<Offer>, Blind>;

pub fn parse(line: &str) -> Vec<Invocation> {
    let mut folder = PathBuf::new();
    let mut invocations = Vec::new();
    for words in shell::in_document(line) {
        match words.as_slice() {
            [cd, to] if cd == "cd" => folder.push(to),
            _ => invocations.extend(Invocation::of(&words, &folder)),
        }
    }
    invocations
}

pub fn look(line: &str, folder: &Path, seen: &Observations) -> Result<Presence, Pending> {
    let mut all = Proof::default();
    for invocation in parse(line) {
        match invocation.look(folder, seen)? {
            Presence::There(proof) => all.files.extend(proof.files),
            other => return Ok(other),
        }
    }
    Ok(Presence::There(Proof {
        matches: all.files.len(),
        ..all
    }))
}

impl Tool {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Make => "Makefile",
            Self::Just => "justfile",
            Self::Package => "package.json",
        }
    }
}

impl Invocation {
    pub fn of(words: &[String], folder: &Path) -> Option<Invocation> {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let Runs::Program(program, arguments) = shell::unwrap(&words).runs else {
            return None;
        };
        let new = |tool| Invocation {
            tool,
            folder: folder.to_owned(),
            file: None,
            names: Vec::new(),
            workspace: None,
            may_be_program: false,
        };
        let invocation = match program {
            "make" | "gmake" => makefile::read_arguments(new(Tool::Make), arguments),
            "just" => makefile::read_arguments(new(Tool::Just), arguments),
            "npm" | "pnpm" | "yarn" | "bun" => {
                scripts::read_arguments(new(Tool::Package), program, arguments)?
            }
            _ => return None,
        };
        (!invocation.names.is_empty()).then_some(invocation)
    }

    pub(super) fn look(&self, from: &Path, seen: &Observations) -> Result<Presence, Pending> {
        let folder = paths::normalize(&from.join(&self.folder));
        if self.folder.is_relative() && !folder.starts_with(&seen.project.root) {
            return Ok(Presence::OutsideRoot);
        }
        let (offered, thing) = match self.tool {
            Tool::Make => (makefile::targets(self, &folder, seen)?, "target"),
            Tool::Just => (justfile::recipes(self, &folder, seen)?, "recipe"),
            Tool::Package => (scripts::scripts(self, &folder, seen)?, "script"),
        };
        let offer = match offered {
            Ok(Some(offer)) => offer,
            Err(blind) => return Ok((&blind).into()),
            Ok(None) => {
                let file = self.file.as_deref().unwrap_or(self.tool.file_name());
                let label = match &self.workspace {
                    Some(workspace) => format!("no workspace package `{workspace}`"),
                    None => format!("no {file} in `{}`", seen.project.name(&folder)),
                };
                let gone = Gone::new(format!("cannot run: there is {label}"), label, None);
                return Ok(Presence::Gone(Gone {
                    has_no_file: true,
                    ..gone
                }));
            }
        };
        let file = seen.project.name(&offer.file);
        let Some(missing) = self.names.iter().find(|name| !offer.names.contains(*name)) else {
            return Ok(Presence::There(Proof::file(file)));
        };
        if let Some(why) = offer.open_ended {
            return Ok(Presence::Undecided {
                why,
                help: "name it in the file itself, or skip the claim",
            });
        }
        let lead = (!offer.names.is_empty())
            .then(|| words::suggest(missing, offer.names.iter().map(String::as_str)));
        let how = format!("cannot run: `{file}` has no {thing} `{missing}`");
        Ok(Presence::Gone(Gone::new(
            how,
            format!("no such {thing}"),
            lead,
        )))
    }
}

/// The first of these files that is in one of the folders.
pub fn first_file<'a, 'f>(
    folders: impl Iterator<Item = &'f Path>,
    names: &[&str],
    seen: &'a Observations,
) -> Result<Look<Option<(PathBuf, &'a str)>>, Pending> {
    let candidates: Vec<_> = folders
        .flat_map(|folder| names.iter().map(|name| paths::resolve(folder, name)))
        .collect();
    for (path, text) in candidates
        .iter()
        .zip(seen.texts.get_all(candidates.iter().cloned())?)
    {
        match text {
            Ok(None) => {}
            Ok(Some(text)) => return Ok(Ok(Some((path.clone(), text)))),
            Err(why) => {
                return Ok(Err(Blind::Failed(format!(
                    "`{}` cannot be read: {why}",
                    seen.project.name(path)
                ))));
            }
        }
    }
    Ok(Ok(None))
}

/// This folder and those above it, up to the root.
pub fn upwards<'a>(folder: &'a Path, seen: &'a Observations) -> impl Iterator<Item = &'a Path> {
    folder
        .ancestors()
        .take_while(move |above| *above == folder || above.starts_with(&seen.project.root))
}
