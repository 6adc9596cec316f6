//! Where a project lies in its workspace, and how reports name its files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use truth_code::Wanted;
use truth_syntax::paths;

use super::{SourceCode, Tree, Unlisted, Workspace};
use crate::cancellation::Cancellation;
use crate::git::{self, Repository};
use crate::observed::{ObserveError, Observed};
use crate::threads::lock;

/// All paths are absolute, with links resolved.
#[derive(Clone, Debug)]
pub struct Project {
    pub workspace: Workspace,
    /// The top of the git checkout, or else `folder`. No relative path may leave it.
    pub root: PathBuf,
    /// The root manifest's folder. Reports name files relative to it.
    pub folder: PathBuf,
    /// The manifests, the root one first. A name in them never proves that a symbol exists.
    pub manifests: Vec<PathBuf>,
    pub cancellation: Cancellation,
    /// The tree that the loader listed. Only the first run takes it, as `--wait` must list anew.
    loaders_tree: Arc<Mutex<Option<Arc<Tree>>>>,
    code: Arc<OnceLock<Arc<SourceCode>>>,
    routes: Arc<OnceLock<Arc<SourceCode>>>,
}

impl Project {
    /// The project whose root manifest is, or would be, in this folder.
    pub fn at(workspace: &Workspace, folder: &Path) -> Self {
        let folder = workspace.real_path(folder);
        Self {
            workspace: workspace.clone(),
            root: workspace
                .checkout_root(&folder)
                .unwrap_or(&folder)
                .to_owned(),
            folder,
            manifests: Vec::new(),
            cancellation: Cancellation::default(),
            loaders_tree: Arc::default(),
            code: Arc::default(),
            routes: Arc::default(),
        }
    }

    /// The project of a command that is run in this folder and has no manifest.
    pub fn around(workspace: &Workspace, directory: &Path) -> Self {
        let project = Self::at(workspace, directory);
        Self {
            folder: project.root.clone(),
            ..project
        }
    }

    /// The checkout inside this one whose top is this folder. Reports name its files as before.
    pub fn inner(&self, root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            loaders_tree: Arc::default(),
            code: Arc::default(),
            routes: Arc::default(),
            ..self.clone()
        }
    }

    pub fn with_manifests(&self, manifests: Vec<PathBuf>) -> Self {
        Self {
            manifests,
            ..self.clone()
        }
    }

    /// The name that reports give to a path.
    pub fn name(&self, path: &Path) -> String {
        paths::relative(path, &self.folder)
    }

    /// As `name`, for a path from the root.
    pub fn name_from_root(&self, path: &str) -> String {
        self.name(&self.root.join(path))
    }

    /// Why a folder could not be listed, with its name.
    pub fn explain(&self, unlisted: &Unlisted) -> ObserveError {
        let name = self.name(&unlisted.folder);
        let error = unlisted.error.reading(&name);
        match error.remedy() {
            Some(_) => error,
            None => error.with_remedy(format!(
                "make `{name}` readable, or leave it out with `ignore`, .gitignore or a narrower glob"
            )),
        }
    }

    /// The most serious reason why one of these folders could not be listed.
    pub fn gap_in<'a>(
        &self,
        folders: impl IntoIterator<Item = &'a Unlisted>,
    ) -> Option<ObserveError> {
        ObserveError::worst(folders.into_iter().map(|folder| self.explain(folder)))
    }

    /// The prefix of the ids of the claims that are written in this folder.
    pub fn id_prefix(&self, folder: &Path) -> String {
        if folder == self.folder {
            String::new()
        } else {
            format!("{}:", self.name(folder))
        }
    }

    /// Lists the project's files while loading, and keeps the list for the first run.
    pub fn list_ahead(&self) -> Arc<Tree> {
        let list = || Arc::new(self.workspace.tree(&self.root));
        lock(&self.loaders_tree).get_or_insert_with(list).clone()
    }

    /// What the source code declares. It is read the first time that this is called.
    pub fn code(&self, tree: impl FnOnce() -> Arc<Tree>) -> &Arc<SourceCode> {
        self.code
            .get_or_init(|| Arc::new(SourceCode::read(self, tree(), Wanted::All)))
    }

    /// As `code`, for one who needs only its routes.
    pub(crate) fn routes(&self, tree: impl FnOnce() -> Arc<Tree>) -> &Arc<SourceCode> {
        let read = || Arc::new(SourceCode::read(self, tree(), Wanted::Routes));
        self.code
            .get()
            .unwrap_or_else(|| self.routes.get_or_init(read))
    }

    /// Those of the paths that git tracks, or tracked until they were deleted. If git does not
    /// answer, all that are in the project count, so that no claim is skipped for that.
    pub fn tracked_among<'p>(&self, paths: impl Iterator<Item = &'p PathBuf>) -> HashSet<PathBuf> {
        let mut paths: HashSet<PathBuf> = paths
            .filter(|path| path.starts_with(&self.root))
            .cloned()
            .collect();
        let Some(Repository { head, base, .. }) = self.repository().filter(|_| !paths.is_empty())
        else {
            return HashSet::new();
        };
        let Observed::Seen(tracked) = self.workspace.0.tracked_files(&self.root) else {
            return paths;
        };
        paths.retain(|path| {
            let file = paths::relative(path, &self.root);
            let was_tracked = || {
                let revisions = [&head].into_iter().chain(&base).map(String::as_str);
                let arguments = ["rev-list", "-1", "--ignore-missing"]
                    .into_iter()
                    .chain(revisions)
                    .chain(["--", &file]);
                git::run(&self.root, &Vec::from_iter(arguments))
                    .map_or(true, |commit| !commit.is_empty())
            };
            tracked.iter().any(|other| paths::is_within(other, &file))
                || (!self.workspace.exists(path)
                    && !git::is_ignored_by_git(&self.root, &file)
                    && was_tracked())
        });
        paths
    }

    pub(crate) fn has_listed_ahead(&self) -> bool {
        lock(&self.loaders_tree).is_some()
    }

    pub(crate) fn take_tree(&self) -> Arc<Tree> {
        let listed = lock(&self.loaders_tree).take();
        listed.unwrap_or_else(|| Arc::new(self.workspace.tree(&self.root)))
    }

    pub(crate) fn repository(&self) -> Option<Repository> {
        self.workspace.0.repository(&self.root)
    }
}
