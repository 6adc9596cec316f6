//! From `truth.toml` and the documents it imports to typed claims. Nothing later looks at TOML.

mod draft;
pub mod edit;
pub(crate) mod expand;
mod first_draft;
mod keys;
mod load;
mod schema;
pub mod values;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub(crate) use self::draft::{Draft, Hint};
pub use self::draft::{Entry, Scope};
pub use self::first_draft::first_draft;
pub use self::keys::{Keys, List, Setting};
pub use self::schema::{Shape, schema};
use crate::claim::{Claim, Kind};
use crate::observe::tree::Tree;
use crate::paths;
use crate::report::{Gate, LeftOut, Report};
use crate::source::SourceMap;
use crate::threads::lock;

pub const FILE_NAME: &str = "truth.toml";

/// What the command line says about loading. Paths are relative to `directory`.
#[derive(Clone, Debug, Default)]
pub struct Options {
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
    pub base_url: Option<String>,
    pub env_files: Vec<PathBuf>,
}

/// Where a project lies. All paths are absolute, with links resolved.
#[derive(Clone, Debug)]
pub struct Project {
    /// The git root, or else `folder`. No relative path may leave it.
    pub root: PathBuf,
    /// The root manifest's folder, from which reports name files.
    pub folder: PathBuf,
    /// The manifests, the root one first. What they say is never proof.
    pub manifests: Vec<PathBuf>,
    /// A walk that loading needed, kept for the first look.
    walked: Arc<Mutex<Option<Arc<Tree>>>>,
}

impl Project {
    pub fn at(folder: &Path) -> Self {
        let folder = paths::real(folder);
        Self {
            root: paths::git_root(&folder).unwrap_or(&folder).to_owned(),
            folder,
            manifests: Vec::new(),
            walked: Arc::default(),
        }
    }

    /// The project of a command that is run in this folder and needs no manifest.
    pub fn around(directory: &Path) -> Self {
        Self::at(&Self::at(directory).root)
    }

    pub(crate) fn walk_ahead(&self) -> Arc<Tree> {
        let tree = Arc::new(Tree::walk(&self.root));
        *lock(&self.walked) = Some(tree.clone());
        tree
    }

    pub(crate) fn has_tree(&self) -> bool {
        lock(&self.walked).is_some()
    }

    pub(crate) fn take_tree(&self) -> Arc<Tree> {
        let walked = lock(&self.walked).take();
        walked.unwrap_or_else(|| Arc::new(Tree::walk(&self.root)))
    }

    /// What the ids of the claims that are written in this folder start with.
    pub(crate) fn id_prefix(&self, folder: &Path) -> String {
        if folder == self.folder {
            String::new()
        } else {
            format!("{}:", self.name(folder))
        }
    }

    /// The name that reports give to a path from the root.
    pub fn name_from_root(&self, path: &str) -> String {
        self.name(&self.root.join(path))
    }

    /// The name that reports give to a path.
    pub fn name(&self, path: &Path) -> String {
        paths::relative(path, &self.folder)
    }
}

pub struct Manifest {
    pub name: Option<String>,
    pub project: Arc<Project>,
    pub claims: Vec<Claim>,
    pub gate: Gate,
    /// The claims that the hook checks; with none, those about processes.
    pub hook_only: Vec<String>,
    pub left_out: Vec<LeftOut>,
    pub sources: Arc<SourceMap>,
}

impl Manifest {
    /// The claims, or a report of every problem in the way.
    pub fn load(options: &Options, kinds: &[Kind]) -> Result<Self, Box<Report>> {
        load::load(options, kinds)
    }
}

/// The manifest in this folder or the nearest one above it, up to the git root.
pub fn discover(directory: &Path) -> Option<PathBuf> {
    for folder in directory.ancestors() {
        let candidate = folder.join(FILE_NAME);
        if candidate.symlink_metadata().is_ok() {
            return Some(candidate);
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    None
}

pub struct Located {
    pub manifest: Option<PathBuf>,
    pub project: Project,
}

impl Options {
    /// The manifest's project, or with none, the one around the directory.
    pub fn locate(&self) -> Located {
        let Some(path) = self.manifest_path() else {
            return Located {
                manifest: None,
                project: Project::around(&self.directory),
            };
        };
        let project = Project::at(path.parent().unwrap_or(&path));
        Located {
            manifest: Some(project.folder.join(path.file_name().unwrap_or_default())),
            project,
        }
    }

    /// Where paths lead that were given on the command line.
    pub fn resolve_all(&self, given: &[PathBuf]) -> Vec<PathBuf> {
        let directory = paths::real(&self.directory);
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
        let Some(named) = &self.manifest else {
            return discover(&self.directory).filter(|_| !self.no_manifest);
        };
        let path = self.directory.join(named);
        Some(if path.is_dir() {
            path.join(FILE_NAME)
        } else {
            path
        })
    }
}
