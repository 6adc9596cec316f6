//! What the caller says about loading, and where that puts the manifest and the project.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use truth_checks::references::Touched;
use truth_observe::Cancellation;
use truth_observe::workspace::{Project, Workspace};
use truth_syntax::paths;

pub const FILE_NAME: &str = "truth.toml";

pub type LazyTouched = LazyLock<Option<Touched>, Box<dyn FnOnce() -> Option<Touched> + Send>>;

/// Paths are relative to `directory`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub workspace: Workspace,
    pub directory: PathBuf,
    pub manifest: Option<PathBuf>,
    /// Read in place of a `truth.toml` in `directory`.
    pub manifest_text: Option<String>,
    pub no_manifest: bool,
    /// One more document, which is in no file.
    pub markdown: Option<String>,
    pub profile: Option<String>,
    pub vars: Vec<(String, String)>,
    pub imports: Vec<PathBuf>,
    /// Every tracked Markdown file is imported too, less records of the past.
    pub docs: bool,
    /// All that agents load is imported too, whatever the manifest says.
    pub agents: bool,
    /// So are the notes that an agent keeps about the project, outside it.
    pub memory: bool,
    /// A change is judged: documents that are not tracked yet count, and there may be no claim.
    pub is_change: bool,
    /// What that change may have touched. The other references in documents are skipped.
    pub touched: Option<Arc<LazyTouched>>,
    /// Of the docs and the skills, only these are read.
    pub only_documents: Option<HashSet<PathBuf>>,
    /// No claim is wanted but what documents cite, so the source code is not imported.
    pub only_references: bool,
    pub no_accepted: bool,
    pub base_url: Option<String>,
    pub env_files: Vec<PathBuf>,
    pub cancellation: Cancellation,
}

pub struct Located {
    pub manifest: Option<PathBuf>,
    pub project: Project,
}

impl Options {
    pub(crate) fn touched(&self) -> Option<&Touched> {
        LazyLock::force(self.touched.as_ref()?).as_ref()
    }

    /// The manifest and its project. With no manifest, the project is the one around `directory`.
    pub fn locate(&self) -> Located {
        let Some(path) = self.manifest_path() else {
            return Located {
                manifest: None,
                project: Project::around(&self.workspace, &self.directory),
            };
        };
        let project = Project::at(&self.workspace, path.parent().unwrap_or(&path));
        let file_name = path.file_name().unwrap_or_default();
        Located {
            manifest: Some(project.folder.join(file_name)),
            project,
        }
    }

    pub(crate) fn wants_document(&self, path: &Path) -> bool {
        self.only_documents
            .as_ref()
            .is_none_or(|wanted| wanted.contains(path))
    }

    /// Makes paths from the command line absolute.
    pub fn resolve_all(&self, given: &[PathBuf]) -> Vec<PathBuf> {
        let directory = self.workspace.real_path(&self.directory);
        given
            .iter()
            .map(|path| paths::normalize(&directory.join(path)))
            .collect()
    }

    /// The manifest that is named, or else the one that is found.
    pub fn manifest_path(&self) -> Option<PathBuf> {
        if self.manifest_text.is_some() {
            return Some(self.directory.join(FILE_NAME));
        }
        match &self.manifest {
            Some(named) => {
                let path = self.directory.join(named);
                let is_folder = self.workspace.is_folder(&path);
                Some(if is_folder {
                    path.join(FILE_NAME)
                } else {
                    path
                })
            }
            None if self.no_manifest => None,
            None => discover(&self.workspace, &self.directory),
        }
    }
}

/// The manifest in this folder or in the nearest one above it, up to the top of the git checkout.
pub fn discover(workspace: &Workspace, directory: &Path) -> Option<PathBuf> {
    let checkout_root = workspace.checkout_root(directory);
    for folder in directory.ancestors() {
        let candidate = folder.join(FILE_NAME);
        if workspace.is_taken(&candidate) {
            return Some(candidate);
        }
        if Some(folder) == checkout_root {
            break;
        }
    }
    None
}
