//! The values in a dotenv file.

use std::path::Path;

use truth_syntax::dotenv::{Dotenv, Variables};

use crate::environment;
use crate::observed::Observed;
use crate::workspace::Workspace;

/// `None` if there is no such file. A folder counts as none, because `.env` is also a common name
/// for a virtualenv.
pub fn read_dotenv(workspace: &Workspace, path: &Path) -> Observed<Option<Dotenv>> {
    if workspace.is_folder(path) {
        return Observed::Seen(None);
    }
    Observed::from(super::read_text(workspace, path)).map(|text| Some(Dotenv::parse(&text?)))
}

pub fn read_env_file(workspace: &Workspace, path: &Path) -> Observed<Option<Variables>> {
    read_dotenv(workspace, path).map(|dotenv| Some(dotenv?.variables(environment::variable)))
}
