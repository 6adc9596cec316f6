//! The values in a dotenv file.

use std::collections::HashMap;
use std::path::Path;

use truth_model::secret::Environment;
use truth_syntax::dotenv::{Dotenv, DotenvError};

use crate::environment;
use crate::observed::ObserveError;
use crate::workspace::Workspace;

#[derive(Debug)]
pub enum EnvFile {
    Absent,
    Read {
        values: Environment,
        /// The line that sets each variable.
        lines: HashMap<String, usize>,
    },
    Malformed(DotenvError),
    Unreadable(ObserveError),
}

pub fn read_env_file(workspace: &Workspace, path: &Path) -> EnvFile {
    let text = match super::read_text(workspace, path) {
        Ok(Some(text)) => text,
        Ok(None) => return EnvFile::Absent,
        Err(error) => return EnvFile::Unreadable(error),
    };
    let dotenv = match Dotenv::parse(&text) {
        Ok(dotenv) => dotenv,
        Err(error) => return EnvFile::Malformed(error),
    };
    let values = dotenv.environment(environment::variable);
    let active = dotenv
        .assignments
        .into_iter()
        .filter(|assignment| !assignment.commented);
    let lines = active
        .map(|assignment| (assignment.name, assignment.line))
        .collect();
    EnvFile::Read { values, lines }
}
