//! The targets of a Makefile, with the files that it includes.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use truth_observe::{Observed, Pending};
use truth_syntax::glob::{self, FileGlob};
use truth_syntax::tasks::{Invocation, Makefile};
use truth_syntax::wildcard;

use super::{MAX_FILES, TaskFile, Tasks, file_names, first_file, included_text};
use crate::claim::Context;

/// What a Makefile can make.
struct Targets {
    named: Tasks,
    /// Its pattern rules and computed targets, as wildcards.
    patterns: Vec<String>,
}

pub fn targets(
    invocation: &Invocation,
    folder: &Path,
    context: &Context,
) -> Result<Observed<Option<Tasks>>, Pending> {
    let names = file_names(invocation, &["GNUmakefile", "makefile", "Makefile"]);
    let file = match first_file(&[folder], &names, context)? {
        Observed::Seen(Some(file)) => file,
        other => return Ok(other.map(|_| None)),
    };
    let cache_key = (file.path.clone(), folder.to_owned());
    let targets = context.cached(cache_key, || {
        read_with_includes(file, folder, context).map(Arc::new)
    })?;

    let mut tasks = targets.named.clone();
    let matches_pattern = |name: &String| {
        targets
            .patterns
            .iter()
            .any(|pattern| wildcard::matches(pattern, name))
    };
    if invocation
        .names
        .iter()
        .any(|name| !tasks.names.contains(name) && matches_pattern(name))
    {
        tasks
            .open_ended
            .get_or_insert("a pattern rule or a computed target may make it".to_owned());
    }
    Ok(Observed::Seen(Some(tasks)))
}

/// `folder` is where make runs, from which it looks for what is included.
fn read_with_includes(
    main: TaskFile,
    folder: &Path,
    context: &Context,
) -> Result<Targets, Pending> {
    let mut makefile = Makefile::default();
    makefile.read(main.text);
    let mut files_read = IndexSet::from([main.path.clone()]);
    let mut open_ended = None;
    while files_read.len() < MAX_FILES
        && let Some(include) = makefile.includes.pop()
    {
        // The files of `$(wildcard …)` follow as words of their own.
        if include == "$(wildcard" {
            continue;
        }
        let pattern = include.trim_end_matches(')');
        let glob = match FileGlob::new(folder, pattern) {
            Ok(glob) if !include.contains('$') => glob,
            _ => {
                open_ended.get_or_insert("the Makefile includes a computed name".to_owned());
                continue;
            }
        };
        let files = &context.files.globs.get(&glob)?.files;
        if files.is_empty() && may_hold_targets(pattern, main.text) {
            open_ended = Some(format!(
                "the Makefile includes `{pattern}`, which is not there"
            ));
        }
        for file in files {
            if files_read.insert(file.clone())
                && let Some(text) = included_text(file, context)?
            {
                makefile.read(text);
            }
        }
    }
    if makefile.evaluates {
        open_ended.get_or_insert("the Makefile makes rules with `$(eval …)`".to_owned());
    }
    let (patterns, names): (IndexSet<_>, _) = makefile
        .targets
        .into_iter()
        .partition(|target| target.contains('%'));
    Ok(Targets {
        named: Tasks {
            file: main.path,
            names: Arc::new(names),
            open_ended,
        },
        patterns: patterns
            .iter()
            .map(|pattern| pattern.replace('%', "*"))
            .collect(),
    })
}

/// Whether a missing include is one that make needs, as against an optional one or a `.env`.
fn may_hold_targets(include: &str, makefile: &str) -> bool {
    let is_optional = makefile.contains(&format!("-include {include}"));
    include.ends_with(".mk") && !glob::is_glob(include) && !is_optional
}
