//! The files that a glob matches, whether git ignores them or not.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ignore::{WalkBuilder, WalkState};

use crate::paths::{self, FileGlob};
use crate::threads::lock;

#[derive(Clone, Debug, Default)]
pub struct Matches {
    /// Sorted. A link counts as what it leads to, but the walk does not follow one.
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// Folders that could not be listed, and so may hold more.
    pub unlisted: Vec<PathBuf>,
}

impl Matches {
    fn add(&mut self, path: PathBuf) {
        if path.is_dir() {
            self.folders.push(path)
        } else {
            self.files.push(path)
        }
    }
}

/// Answers many globs with one walk for each folder in which some start.
pub fn expand(globs: &[FileGlob]) -> Vec<Matches> {
    expand_with(globs, |_| false)
}

/// The files that a glob in `include` or `[import]` means: none inside installed packages or build output.
pub fn project_files(glob: &FileGlob) -> Vec<PathBuf> {
    let matches = expand_with(std::slice::from_ref(glob), |name| {
        super::tree::GENERATED_FOLDERS.contains(&name)
    });
    matches
        .into_iter()
        .flat_map(|matches| matches.files)
        .collect()
}

fn expand_with(globs: &[FileGlob], pruned: fn(&str) -> bool) -> Vec<Matches> {
    let mut answers = vec![Matches::default(); globs.len()];
    let mut by_base: BTreeMap<&Path, Vec<usize>> = BTreeMap::new();
    for (at, glob) in globs.iter().enumerate() {
        if glob.literal.exists() {
            answers[at].add(glob.literal.clone());
        } else if !glob.pattern.is_empty() && glob.base.is_dir() {
            by_base.entry(&glob.base).or_default().push(at);
        }
    }
    let answers = Mutex::new(answers);
    for (base, members) in by_base {
        let matchers: Vec<_> = members
            .iter()
            .filter_map(|at| Some((*at, paths::glob(&globs[*at].pattern).ok()?)))
            .collect();
        let depth = |pattern: &str| {
            if pattern.contains("**") {
                usize::MAX
            } else {
                pattern.split('/').count()
            }
        };
        let mut walk = WalkBuilder::new(base);
        walk.standard_filters(false)
            .max_depth(members.iter().map(|at| depth(&globs[*at].pattern)).max());
        walk.filter_entry(move |entry| {
            entry
                .file_name()
                .to_str()
                .is_none_or(|name| name != ".git" && !pruned(name))
        });
        let answers = || lock(&answers);
        walk.build_parallel().run(|| {
            Box::new(|entry| {
                match entry {
                    Ok(entry) if entry.depth() > 0 => {
                        let relative = entry.path().strip_prefix(base).unwrap_or(entry.path());
                        for (at, _) in matchers
                            .iter()
                            .filter(|(_, matcher)| matcher.is_match(relative))
                        {
                            answers()[*at].add(entry.path().to_owned());
                        }
                    }
                    Ok(_) => {}
                    Err(error) => {
                        let unlisted = unlisted_path(&error);
                        members
                            .iter()
                            .for_each(|at| answers()[*at].unlisted.extend(unlisted.clone()));
                    }
                }
                WalkState::Continue
            })
        });
    }
    let mut answers = std::mem::take(&mut *lock(&answers));
    for matches in &mut answers {
        [
            &mut matches.files,
            &mut matches.folders,
            &mut matches.unlisted,
        ]
        .into_iter()
        .for_each(|paths| paths.sort());
    }
    answers
}

/// The folder that a walk could not enter. One that has just gone hides nothing.
pub(super) fn unlisted_path(error: &ignore::Error) -> Option<PathBuf> {
    match error {
        ignore::Error::WithDepth { err, .. } => unlisted_path(err),
        ignore::Error::WithPath { path, err } => err
            .io_error()
            .filter(|it| !crate::file::is_absent(it))
            .map(|_| path.clone()),
        _ => None,
    }
}
