//! Which files a search reads.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use truth_syntax::glob::PathFilter;
use truth_syntax::origin::Origin;
use truth_syntax::paths;

use super::{SearchResult, is_source};
use crate::observed::ObserveError;
use crate::workspace::{Project, Tree};

/// Which files without an extension are read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bare {
    All,
    Named(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SearchScope {
    /// The folder that is searched if `within` is empty.
    pub folder: PathBuf,
    pub within: PathFilter,
    pub ignore: PathFilter,
    pub extensions: Option<Vec<String>>,
    pub bare: Bare,
    pub max_files: Option<usize>,
    /// Leaves out fixtures, and submodules that are not checked out.
    pub only_own: bool,
}

/// The files of a tree that are in a scope.
pub(super) struct Selection {
    /// Their positions in the tree, in order.
    pub files: Vec<usize>,
    cut_short: Option<ObserveError>,
}

impl Selection {
    pub fn has(&self, file: usize) -> bool {
        self.files.binary_search(&file).is_ok()
    }

    /// The result of searching these files and finding nothing.
    pub fn empty_result(&self) -> SearchResult {
        SearchResult {
            files_searched: self.files.len(),
            cut_short: self.cut_short.clone(),
            ..SearchResult::default()
        }
    }
}

impl SearchScope {
    pub fn all_in(folder: PathBuf) -> Self {
        Self {
            folder,
            within: PathFilter::default(),
            ignore: PathFilter::default(),
            extensions: None,
            bare: Bare::All,
            max_files: None,
            only_own: false,
        }
    }

    /// `manifests` are the project's own, as paths from the root. They are never selected.
    pub(super) fn select(
        &self,
        project: &Project,
        tree: &Tree,
        manifests: &HashSet<String>,
    ) -> Selection {
        let covers = self.path_test();
        let only_folder = self.only_folder(&project.root);
        // Testing each path is slow, and needless if a folder is searched whole.
        let covers_all_candidates = only_folder.is_some() && self.ignore.is_empty();
        let is_selected = |file: &String| {
            is_source(file, tree)
                && self.accepts_file_type(file)
                && !manifests.contains(file)
                && !(self.only_own && Origin::of(file) == Origin::Fixture)
                && (covers_all_candidates || covers(&project.root.join(file)))
        };
        let candidates = tree.range_under(only_folder.as_deref().unwrap_or_default());
        let mut files: Vec<usize> = candidates
            .filter(|index| is_selected(&tree.files[*index]))
            .collect();

        let unlisted = tree
            .unlisted
            .iter()
            .filter(|unlisted| !(self.only_own && unlisted.is_submodule))
            .filter(|unlisted| self.may_reach_into(&unlisted.folder));
        let mut gaps = Vec::from_iter(project.gap_in(unlisted));
        gaps.extend(tree.tracked_gap());
        let total = files.len();
        if let Some(limit) = self.max_files
            && total > limit
        {
            let cause = format!("`max_files` cut the search short after {limit} of {total} files");
            let remedy = "raise it, or narrow the search with `in` or `ignore`";
            gaps.push(ObserveError::unavailable(cause).with_remedy(remedy));
            files.truncate(limit);
        }
        Selection {
            files,
            cut_short: ObserveError::worst(gaps),
        }
    }

    /// Whether files in scope could be inside this folder.
    fn may_reach_into(&self, folder: &Path) -> bool {
        let overlaps = |base: &Path| folder.starts_with(base) || base.starts_with(folder);
        let is_included = if self.within.is_empty() {
            overlaps(&self.folder)
        } else {
            self.within.bases().any(overlaps)
        };
        let is_ignored = self.ignore.compile();
        is_included && !is_ignored(folder) && !is_ignored(&folder.join("any"))
    }

    /// Returns a function that says whether an absolute path is in scope.
    fn path_test(&self) -> impl Fn(&Path) -> bool {
        let is_within = self.within.compile();
        let is_ignored = self.ignore.compile();
        move |path| {
            let is_included = if self.within.is_empty() {
                path.starts_with(&self.folder)
            } else {
                is_within(path)
            };
            is_included && !is_ignored(path)
        }
    }

    /// The folder that holds every file in scope, as a path from the root, if that is known.
    fn only_folder(&self, root: &Path) -> Option<String> {
        let folder = self.folder.strip_prefix(root).ok()?;
        self.within.is_empty().then(|| paths::with_slashes(folder))
    }

    fn accepts_file_type(&self, path: &str) -> bool {
        if paths::extension(path).is_none() {
            return match &self.bare {
                Bare::All => true,
                Bare::Named(names) => names.iter().any(|name| name == paths::file_name(path)),
            };
        }
        let Some(extensions) = &self.extensions else {
            return true;
        };
        // A listed extension may have several parts, such as `d.ts`.
        let mut stems = extensions
            .iter()
            .filter_map(|extension| path.strip_suffix(extension));
        stems.any(|stem| stem.ends_with('.'))
    }
}
