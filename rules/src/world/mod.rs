//! All that a script can see. In `truth check` it is the real host, and in a rule's test it is data.

mod document;
mod files;
pub mod lists;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use rhai::Dynamic;
use truth_model::secret::{Environment, Secret};
use truth_observe::{Observed, environment};
use truth_syntax::glob::{FileGlob, GlobError};
use truth_syntax::paths;

pub use self::document::to_dynamic;
pub use self::files::{FileError, ProjectFiles};
use self::lists::HostList;

#[derive(Clone)]
pub struct World {
    pub files: Arc<ProjectFiles>,
    /// The manifest's folder. A script's paths are relative to it.
    pub folder: PathBuf,
    pub variables: Variables,
    /// A real run observes only the lists that the script mentions.
    pub lists: HashMap<HostList, Observed<Dynamic>>,
}

#[derive(Clone)]
pub enum Variables {
    /// The environment that `truth` runs in.
    Shell,
    /// The variables that a test gives.
    Given(Environment),
}

/// A path or a glob that a script may not use. Each holds the text as the script wrote it.
#[derive(Debug, thiserror::Error)]
pub enum PathError {
    #[error("`{0}` is outside the project")]
    OutsideProject(String),
    #[error("`{0}` is not a valid glob: {1}")]
    InvalidGlob(String, GlobError),
}

impl World {
    pub fn variable(&self, name: &str) -> Option<Secret> {
        match &self.variables {
            Variables::Shell => environment::variable(name),
            Variables::Given(values) => values.get(name).cloned(),
        }
    }

    /// Where a script's path leads.
    pub fn resolve(&self, written: &str) -> Result<PathBuf, PathError> {
        let path = paths::normalize(&self.folder.join(written));
        if !self.files.is_inside(&path) {
            return Err(PathError::OutsideProject(written.to_owned()));
        }
        Ok(path)
    }

    /// The matching files, as paths from the manifest's folder.
    pub fn glob(&self, pattern: &str) -> Result<Observed<Vec<String>>, PathError> {
        let glob = FileGlob::new(&self.folder, pattern)
            .map_err(|error| PathError::InvalidGlob(pattern.to_owned(), error))?;
        if !self.files.is_inside(&glob.base) {
            return Err(PathError::OutsideProject(pattern.to_owned()));
        }
        let name_of = |path: &PathBuf| paths::relative(path, &self.folder);
        Ok(match self.files.matching(&glob) {
            Ok(files) => Observed::Seen(files.iter().map(name_of).collect()),
            Err(unlisted) => Observed::Unseen(unlisted.error.reading(name_of(&unlisted.folder))),
        })
    }
}
