//! The files that a glob matches, whether git ignores them or not.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use truth_syntax::glob::{self, FileGlob};

use super::Workspace;
use super::backend::{FileKind, Unlisted, Walk};
use super::tree::GENERATED_FOLDERS;
use crate::io_error;
use crate::threads::lock;

/// Each list is sorted. A link counts as what it leads to, but the walk does not follow it.
#[derive(Clone, Debug, Default)]
pub struct Matches {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// Folders that could not be listed, and so may hold more matches.
    pub unlisted: Vec<Unlisted>,
}

impl Matches {
    fn add(&mut self, path: &Path, is_folder: bool) {
        let list = if is_folder {
            &mut self.folders
        } else {
            &mut self.files
        };
        list.push(path.to_owned());
    }

    fn sorted(mut self) -> Self {
        self.files.sort();
        self.folders.sort();
        // A folder can be both on the disk and among what a sparse checkout leaves out.
        self.folders.dedup();
        self.unlisted
            .sort_by(|left, right| left.folder.cmp(&right.folder));
        self
    }
}

impl Workspace {
    /// The matches of each glob. Globs that start in the same folder share one walk.
    pub fn expand_globs(&self, globs: &[FileGlob]) -> Vec<Matches> {
        self.expand(globs, |name| name == ".git")
    }

    /// What a glob matches, other than in installed packages or build output.
    pub fn project_matches(&self, glob: &FileGlob) -> Matches {
        let is_generated = |name: &str| GENERATED_FOLDERS.contains(&name);
        self.expand(std::slice::from_ref(glob), is_generated)
            .remove(0)
    }

    /// The files of `project_matches`, for a caller that cannot do with only some of them.
    pub fn project_files(&self, glob: &FileGlob) -> Result<Vec<PathBuf>, Unlisted> {
        let matches = self.project_matches(glob);
        match matches.unlisted.into_iter().next() {
            Some(unlisted) => Err(unlisted),
            None => Ok(matches.files),
        }
    }

    fn expand(&self, globs: &[FileGlob], skips: fn(&str) -> bool) -> Vec<Matches> {
        let answers: Vec<Mutex<Matches>> = globs.iter().map(|_| Mutex::default()).collect();
        let mut by_base: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
        for (glob, answer) in globs.iter().zip(&answers) {
            match self.stat(&glob.literal) {
                Ok(stat) => {
                    lock(answer).add(&glob.literal, stat.kind == FileKind::Folder);
                    continue;
                }
                Err(error) if glob.pattern.is_empty() && !io_error::is_absent(&error) => {
                    lock(answer)
                        .unlisted
                        .push(Unlisted::new(&glob.literal, error));
                    continue;
                }
                Err(_) => {}
            }
            match self.stat(&glob.base) {
                Ok(stat) if stat.kind == FileKind::Folder && !glob.pattern.is_empty() => {
                    by_base.entry(&glob.base).or_default().push((glob, answer));
                }
                Err(error) if !io_error::is_absent(&error) => {
                    lock(answer).unlisted.push(Unlisted::new(&glob.base, error));
                }
                _ => {}
            }
        }
        for (base, wanted) in by_base {
            self.match_below(base, &wanted, skips);
        }
        answers
            .iter()
            .map(|answer| std::mem::take(&mut *lock(answer)).sorted())
            .collect()
    }

    fn match_below(
        &self,
        base: &Path,
        wanted: &[(&FileGlob, &Mutex<Matches>)],
        skips: fn(&str) -> bool,
    ) {
        let matchers: Vec<_> = wanted
            .iter()
            .filter_map(|(glob, answer)| Some((glob::compile(&glob.pattern).ok()?, *answer)))
            .collect();
        let visit = |path: &Path| {
            let relative = path.strip_prefix(base).unwrap_or(path);
            for (matcher, answer) in &matchers {
                if matcher.is_match(relative) {
                    let is_folder = self.is_folder(path);
                    lock(answer).add(path, is_folder);
                }
            }
        };
        let depths = wanted.iter().map(|(glob, _)| depth_of(&glob.pattern));
        let max_depth = depths.max().unwrap_or(0);
        let unlisted = self.0.walk(&Walk {
            base,
            max_depth,
            skips,
            visit: &visit,
        });
        for (glob, answer) in wanted {
            let matters = |unlisted: &&Unlisted| {
                let relative = unlisted.folder.strip_prefix(base);
                relative.is_ok_and(|folder| may_match_inside(&glob.pattern, folder))
            };
            lock(answer).unlisted = unlisted.iter().filter(matters).cloned().collect();
        }
    }
}

/// Whether a pattern could match something inside a folder. Both are relative to one base.
fn may_match_inside(pattern: &str, folder: &Path) -> bool {
    let mut parts = pattern.split('/');
    for name in folder {
        let Some(part) = parts.next() else {
            return false;
        };
        // Braces may hold a `/`, and so do not end with their part.
        if part.contains("**") || part.contains('{') {
            return true;
        }
        if glob::compile(part).is_ok_and(|matcher| !matcher.is_match(name)) {
            return false;
        }
    }
    parts.next().is_some()
}

/// How many folders deep a pattern can match.
fn depth_of(pattern: &str) -> usize {
    if pattern.contains("**") {
        usize::MAX
    } else {
        pattern.split('/').count()
    }
}
