//! The dotenv files that fill in what the shell does not set: `--env-file` and `env_files`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use truth_checks::claim::{Keys, List};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_observe::Observed;
use truth_observe::files::read_env_file;
use truth_observe::workspace::Project;
use truth_syntax::document::Table;
use truth_syntax::dotenv::{Meaning, Variables};
use truth_syntax::paths;

use crate::notes::Notes;
use crate::sections::ENV_FILES;

/// The first file that has a variable gives its value. An absent file has none.
#[derive(Clone, Default)]
pub struct EnvFiles(IndexMap<PathBuf, Arc<Variables>>);

impl EnvFiles {
    /// The files of `--env-file`, which must be there.
    pub fn given(paths: Vec<PathBuf>, project: &Project, notes: &mut Notes) -> Self {
        let mut files = Self::default();
        for path in paths {
            let why = match read_env_file(&project.workspace, &path) {
                Observed::Seen(Some(variables)) => {
                    files.0.insert(path, Arc::new(variables));
                    continue;
                }
                Observed::Seen(None) => "there is no such file".to_owned(),
                Observed::Unseen(error) => error.to_string(),
            };
            let message = format!("cannot read --env-file `{}`: {why}", project.name(&path));
            notes.problems.push(Finding::new(Code::Usage, message));
        }
        files
    }

    /// Takes `env_files` out of the manifest in `folder`.
    pub fn declared(
        sections: &mut Table,
        folder: &Path,
        project: &Project,
        notes: &mut Notes,
    ) -> Self {
        let table = Table::from_iter(sections.shift_remove_entry(ENV_FILES));
        let mut keys = Keys::new("a manifest", [&table]);
        let mut files = Self::default();
        for written in keys.list::<String>(ENV_FILES).iter().flat_map(List::iter) {
            if written.get().contains("${") {
                let help = "write the path out; for another file in another place, use a profile";
                keys.invalid(written.span, "`env_files` cannot use a variable", help);
                continue;
            }
            let path = paths::resolve(folder, written.get());
            match read_env_file(&project.workspace, &path) {
                Observed::Seen(variables) => {
                    files
                        .0
                        .insert(path, Arc::new(variables.unwrap_or_default()));
                }
                Observed::Unseen(error) => {
                    let help = "make it readable, or take it out of `env_files`";
                    keys.invalid(written.span, error.reading(written).to_string(), help);
                }
            }
        }
        keys.finish_strictly(&mut notes.problems);
        files
    }

    /// These files, and then the others.
    pub fn followed_by(mut self, others: &Self) -> Self {
        for (path, variables) in &others.0 {
            self.0
                .entry(path.clone())
                .or_insert_with(|| variables.clone());
        }
        self
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.keys().cloned().collect()
    }

    pub fn get(&self, name: &str) -> Option<&Meaning> {
        let variable = self.0.values().find_map(|variables| variables.get(name))?;
        Some(&variable.meaning)
    }
}
