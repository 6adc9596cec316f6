//! What is the same for every manifest of one load.

use std::sync::Arc;

use truth_checks::claim::{Kind, Support};
use truth_observe::workspace::Project;

use crate::env_files::EnvFiles;
use crate::notes::Notes;
use crate::options::Options;

pub struct Setup<'a> {
    pub options: &'a Options,
    pub kinds: &'a [Kind],
    pub project: Arc<Project>,
    /// The files that `--env-file` names.
    pub env_files: EnvFiles,
}

impl<'a> Setup<'a> {
    pub fn new(
        options: &'a Options,
        kinds: &'a [Kind],
        project: Project,
        notes: &mut Notes,
    ) -> Self {
        Self {
            options,
            kinds,
            env_files: EnvFiles::given(options.resolve_all(&options.env_files), &project, notes),
            project: Arc::new(project),
        }
    }

    pub fn kind(&self, name: &str) -> Option<&'a Kind> {
        self.kinds.iter().find(|kind| kind.name == name)
    }

    pub fn supports(&self) -> impl Iterator<Item = &'static Support> {
        self.kinds.iter().filter_map(|kind| kind.support)
    }
}
