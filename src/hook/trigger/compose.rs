//! The Compose project that a command acts on.

use std::path::{Path, PathBuf};

use truth_checks::process::COMPOSE_FILES;
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::Workspace;
use truth_syntax::document::Syntax;
use truth_syntax::paths;

use super::enter;
use super::options::Options;

#[derive(Clone, Debug)]
pub struct ComposeProject {
    /// What `-p` gives.
    pub name: Option<String>,
    pub folder: PathBuf,
    pub files: Vec<PathBuf>,
}

impl ComposeProject {
    /// `options` are those before the verb. After it, `-f` and `-p` mean other things.
    pub(super) fn of(options: &Options, run_in: &Path) -> Self {
        let named_files = options.values(&["-f", "--file"]);
        let mut files: Vec<PathBuf> = named_files
            .map(|file| paths::resolve(run_in, file))
            .collect();
        let named_folder = options.values(&["--project-directory"]).last();
        let named_folder = named_folder.map(|folder| enter(run_in, folder));
        if files.is_empty() {
            files.extend(Self::default_file(
                named_folder.as_deref().unwrap_or(run_in),
            ));
        }
        let folder_of_files = files.first().and_then(|file| file.parent());
        let folder_of_files = folder_of_files.filter(|folder| Workspace::disk().is_folder(folder));
        Self {
            name: options
                .values(&["-p", "--project-name"])
                .last()
                .map(str::to_owned),
            folder: named_folder.unwrap_or_else(|| folder_of_files.unwrap_or(run_in).to_owned()),
            files,
        }
    }

    /// The file that Compose picks when it is run in this folder.
    pub fn default_file(folder: &Path) -> Option<PathBuf> {
        let mut candidates = folder
            .ancestors()
            .flat_map(|above| COMPOSE_FILES.map(|name| above.join(name)));
        candidates.find(|path| Workspace::disk().is_file(path))
    }

    pub fn has_service(&self, name: &str) -> bool {
        self.files.iter().any(|file| {
            let text = Workspace::disk().read_text(file, MANIFEST_LIMIT);
            let root = Syntax::Yaml.parse(&text.unwrap_or_default(), 0);
            root.is_ok_and(|root| {
                root.entries_of("services")
                    .any(|(service, _)| service == name)
            })
        })
    }
}
