//! The files that a glob matches, whether git ignores them or not.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use truth_syntax::glob::{self, FileGlob};

use super::Workspace;
use super::backend::{FileKind, Walk};
use super::tree::GENERATED_FOLDERS;
use crate::threads::lock;

/// Each list is sorted. A link counts as what it leads to, but the walk does not follow it.
#[derive(Clone, Debug, Default)]
pub struct Matches {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// Folders that could not be listed, and so may hold more matches.
    pub unlisted: Vec<PathBuf>,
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
        self.unlisted.sort();
        self
    }
}

impl Workspace {
    /// The matches of each glob. Globs that start in the same folder share one walk.
    pub fn expand_globs(&self, globs: &[FileGlob]) -> Vec<Matches> {
        self.expand(globs, |name| name == ".git")
    }

    /// The files that a glob matches, other than those in installed packages or build output.
    pub fn project_files(&self, glob: &FileGlob) -> Vec<PathBuf> {
        let is_generated = |name: &str| GENERATED_FOLDERS.contains(&name);
        let matches = self.expand(std::slice::from_ref(glob), is_generated);
        matches
            .into_iter()
            .flat_map(|matches| matches.files)
            .collect()
    }

    fn expand(&self, globs: &[FileGlob], skips: fn(&str) -> bool) -> Vec<Matches> {
        let answers: Vec<Mutex<Matches>> = globs.iter().map(|_| Mutex::default()).collect();
        let mut by_base: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
        for (glob, answer) in globs.iter().zip(&answers) {
            if self.exists(&glob.literal) {
                lock(answer).add(&glob.literal, self.is_folder(&glob.literal));
                continue;
            }
            match self.stat(&glob.base) {
                Ok(stat) if stat.kind == FileKind::Folder && !glob.pattern.is_empty() => {
                    by_base.entry(&glob.base).or_default().push((glob, answer));
                }
                // A revision cannot see into a submodule, so it must not say that nothing matches.
                Err(error) if error.kind() == ErrorKind::Unsupported => {
                    lock(answer).unlisted.push(glob.base.clone());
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
        for (_, answer) in wanted {
            lock(answer).unlisted.clone_from(&unlisted);
        }
    }
}

/// How many folders deep a pattern can match.
fn depth_of(pattern: &str) -> usize {
    if pattern.contains("**") {
        usize::MAX
    } else {
        pattern.split('/').count()
    }
}
