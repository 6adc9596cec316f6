//! The targets of a Makefile, with the files that it includes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use truth_observe::{Observed, Pending, ask_all};
use truth_syntax::glob::{self, FileGlob};
use truth_syntax::paths;
use truth_syntax::tasks::{Include, Invocation, Makefile};

use super::offer::{Extras, Offer, unreadable_without_running};
use super::task_file::{self, Found, MAX_FILES};
use crate::claim::Context;
use crate::references::Presence;

const FILE_NAMES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];
/// With no rule at all, make builds `x` and `x.o` from a source file with one of these endings.
const BUILT_IN_SOURCES: [&str; 4] = ["c", "cc", "cpp", "s"];

pub fn look(
    invocation: &Invocation,
    folder: &Path,
    context: &Context,
) -> Result<Found<Presence>, Pending> {
    let offer = match offer(&invocation.files, folder, context)? {
        Observed::Seen(Some(offer)) => offer,
        other => return Ok(other.map(|_| None)),
    };
    let mut without_rule = Vec::new();
    for name in &invocation.names {
        let name = name.trim_start_matches("./");
        if !offer.names.contains(name) && !has_built_in_rule(name, folder, context)? {
            without_rule.push(name);
        }
    }
    let presence = offer.look(without_rule, invocation.tool, false, context.project);
    Ok(Observed::Seen(Some(presence)))
}

fn has_built_in_rule(target: &str, folder: &Path, context: &Context) -> Result<bool, Pending> {
    let stem = target.strip_suffix(".o").unwrap_or(target);
    let sources = BUILT_IN_SOURCES.map(|ending| folder.join(format!("{stem}.{ending}")));
    let infos = context.files.paths.get_all(sources)?;
    Ok(infos
        .iter()
        .any(|info| matches!(info, Observed::Seen(Some(_)))))
}

/// `named` are the files that `-f` gives. `folder` is where make runs.
pub fn offer(
    named: &[String],
    folder: &Path,
    context: &Context,
) -> Result<Found<Arc<Offer>>, Pending> {
    let found = if named.is_empty() {
        vec![task_file::first(&[folder], FILE_NAMES, context)?]
    } else {
        ask_all(
            named
                .iter()
                .map(|name| task_file::first(&[folder], &[name], context)),
        )?
    };
    let mut files = Vec::new();
    for file in found {
        match file {
            Observed::Seen(Some(file)) => files.push(file.path),
            other => return Ok(other.map(|_| None)),
        }
    }
    let offer = context.cached((files.clone(), folder.to_owned()), || {
        let reader = Reader {
            folder,
            context,
            makefile: Makefile::default(),
            files_read: IndexSet::new(),
            extras: Extras::default(),
        };
        reader.read_all(&files).map(Arc::new)
    })?;
    Ok(Observed::Seen(Some(offer)))
}

struct Reader<'a> {
    folder: &'a Path,
    context: &'a Context<'a>,
    makefile: Makefile,
    files_read: IndexSet<PathBuf>,
    extras: Extras,
}

impl Reader<'_> {
    fn read_all(mut self, files: &[PathBuf]) -> Result<Offer, Pending> {
        for file in files {
            self.read(file)?;
        }
        while let Some(include) = self.makefile.includes.pop_front() {
            self.include(&include)?;
        }
        if self.makefile.evaluates {
            self.cannot_know("the Makefile makes rules with `$(eval …)` or a macro".to_owned());
        }
        let (patterns, names): (Vec<_>, Vec<_>) =
            (self.makefile.targets.into_iter()).partition(|target| target.contains('%'));
        self.extras.patterns = patterns
            .iter()
            .map(|pattern| pattern.replace('%', "*"))
            .collect();
        Ok(Offer {
            file: files[0].clone(),
            names: names.into_iter().collect(),
            extras: self.extras,
            ..Offer::default()
        })
    }

    fn read(&mut self, file: &Path) -> Result<(), Pending> {
        if self.files_read.len() == MAX_FILES {
            self.cannot_know(format!("the Makefile includes more than {MAX_FILES} files"));
        } else if self.files_read.insert(file.to_owned()) {
            match task_file::read(file, self.context)? {
                Observed::Seen(text) => self.makefile.read(text.unwrap_or_default()),
                Observed::Unseen(error) => self.extras.add_gap(error),
            }
        }
        Ok(())
    }

    fn include(&mut self, include: &Include) -> Result<(), Pending> {
        let pattern = &include.pattern;
        let glob = match FileGlob::new(self.folder, pattern) {
            Ok(glob) if !include.is_computed() => glob,
            _ => {
                self.cannot_know("the Makefile includes a computed name".to_owned());
                return Ok(());
            }
        };
        let matches = self.context.files.globs.get(&glob)?;
        if let Some(gap) = self.context.project.gap_in(&matches.unlisted) {
            self.extras.add_gap(gap);
        } else if matches.files.is_empty() && self.may_come_with_targets(include) {
            self.cannot_know(format!(
                "the Makefile includes `{pattern}`, which is not there"
            ));
        }
        matches.files.iter().try_for_each(|file| self.read(file))
    }

    /// Whether a missing file is one that make needs or would generate, and is no dotenv file.
    fn may_come_with_targets(&self, include: &Include) -> bool {
        let pattern = &include.pattern;
        let is_needed = !include.is_optional && !glob::is_glob(pattern);
        let is_generated = self.makefile.targets.contains(pattern);
        let is_dotenv = paths::file_name(pattern)
            .split('.')
            .any(|part| part == "env");
        (is_needed || is_generated) && !is_dotenv
    }

    fn cannot_know(&mut self, cause: String) {
        self.extras.add_gap(unreadable_without_running(cause));
    }
}
