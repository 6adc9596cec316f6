//! What is the same for every manifest of one load.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use truth_checks::claim::{Kind, Support};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::secret::Environment;
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::Project;
use truth_observe::{environment, io_error};
use truth_syntax::dotenv::Dotenv;

use crate::notes::Notes;
use crate::options::Options;

pub struct Setup<'a> {
    pub options: &'a Options,
    pub kinds: &'a [Kind],
    pub project: Arc<Project>,
    /// The files that `--env-file` names.
    pub env_files: Vec<PathBuf>,
    /// Their values. The file that is named first wins.
    pub env_values: Environment,
}

impl<'a> Setup<'a> {
    pub fn new(
        options: &'a Options,
        kinds: &'a [Kind],
        project: Project,
        notes: &mut Notes,
    ) -> Self {
        let env_files = options.resolve_all(&options.env_files);
        let mut env_values = Environment::new();
        for path in env_files.iter().rev() {
            match read_env_file(&project, path) {
                Ok(values) => env_values.extend(values),
                Err(problem) => notes.problems.push(*problem),
            }
        }
        Self {
            options,
            kinds,
            project: Arc::new(project),
            env_files,
            env_values,
        }
    }

    pub fn kind(&self, name: &str) -> Option<&'a Kind> {
        self.kinds.iter().find(|kind| kind.name == name)
    }

    pub fn supports(&self) -> impl Iterator<Item = &'static Support> {
        self.kinds.iter().filter_map(|kind| kind.support)
    }
}

fn read_env_file(project: &Project, path: &Path) -> Result<Environment, Box<Finding>> {
    let name = project.name(path);
    let unreadable = |why: &str| {
        Finding::new(
            Code::Usage,
            format!("cannot read --env-file `{name}`: {why}"),
        )
    };
    let text = project
        .workspace
        .read_text(path, MANIFEST_LIMIT)
        .map_err(|error| unreadable(&io_error::cause(&error)))?;
    let dotenv = Dotenv::parse(&text)
        .map_err(|error| unreadable(error.message).at_line(&name, error.line))?;
    Ok(dotenv.environment(environment::variable))
}
