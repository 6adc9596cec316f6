//! The files that a glob matches, whether git ignores them or not.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use truth_syntax::glob::{self, FileGlob};

use super::Workspace;
use super::backend::{FileKind, Unlisted, Walk};
use super::tree::GENERATED_FOLDERS;
use crate::io_error;
use crate::observed::Observed;
use crate::threads::lock;

/// Each list is sorted. A link counts as what it leads to, but the walk does not follow it.
#[derive(Clone, Debug, Default)]
pub struct Matches {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// Folders that could not be listed, and so may hold more matches.
    pub unlisted: Vec<Unlisted>,
    /// A generated folder that the walk stayed out of, and that could hold a match.
    skipped_folder: Option<PathBuf>,
}

impl Matches {
    /// For a caller that cannot do with only some of the files.
    pub fn all_files(self) -> Result<Vec<PathBuf>, Unlisted> {
        match self.unlisted.into_iter().next() {
            Some(unlisted) => Err(unlisted),
            None => Ok(self.files),
        }
    }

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
        self.files.dedup();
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

    /// The files that a glob matches, other than in installed packages or build output.
    pub fn project_files(&self, glob: &FileGlob) -> Result<Vec<PathBuf>, Unlisted> {
        self.outside_generated_folders(glob).all_files()
    }

    /// As `project_files`, with what git tracks in those folders: `build/` may hold source too.
    pub fn project_matches(&self, glob: &FileGlob) -> Matches {
        let mut matches = self.outside_generated_folders(glob);
        if let Some(folder) = matches.skipped_folder.take() {
            match self.tracked_matches(glob) {
                Observed::Seen(files) => matches.files.extend(files),
                Observed::Unseen(error) => matches.unlisted.push(Unlisted::new(&folder, error)),
            }
        }
        matches.sorted()
    }

    fn outside_generated_folders(&self, glob: &FileGlob) -> Matches {
        let is_generated = |name: &str| GENERATED_FOLDERS.contains(&name);
        self.expand(std::slice::from_ref(glob), is_generated)
            .remove(0)
    }

    fn tracked_matches(&self, glob: &FileGlob) -> Observed<Vec<PathBuf>> {
        let (Some(root), Ok(matcher)) =
            (self.checkout_root(&glob.base), glob::compile(&glob.pattern))
        else {
            return Observed::Seen(Vec::new());
        };
        let is_match = |path: &PathBuf| {
            let relative = path.strip_prefix(&glob.base);
            relative.is_ok_and(|relative| matcher.is_match(relative)) && self.is_file(path)
        };
        self.0.tracked_files(root).map(|tracked| {
            let paths = tracked.iter().map(|file| root.join(file));
            paths.filter(is_match).collect()
        })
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
        let skipped = Mutex::new(BTreeSet::new());
        let visit = |path: &Path| {
            let relative = path.strip_prefix(base).unwrap_or(path);
            let name = path.file_name().and_then(OsStr::to_str).unwrap_or_default();
            if skips(name) {
                lock(&skipped).extend((name != ".git").then(|| path.to_owned()));
                return;
            }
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
            let matters = |folder: &Path| {
                let relative = folder.strip_prefix(base);
                relative.is_ok_and(|folder| may_match_inside(&glob.pattern, folder))
            };
            let gaps = unlisted.iter().filter(|gap| matters(&gap.folder));
            let mut answer = lock(answer);
            answer.unlisted = gaps.cloned().collect();
            answer.skipped_folder = lock(&skipped)
                .iter()
                .find(|folder| matters(folder))
                .cloned();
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
