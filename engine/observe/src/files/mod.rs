//! What can be asked about the workspace's files.

mod env_file;
mod hashes;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::SystemTime;

use truth_syntax::dotenv::Variables;
use truth_syntax::glob::FileGlob;

pub use self::env_file::{read_dotenv, read_env_file};
pub use self::hashes::{FileHashes, hash_file, sha256_of_file};
use crate::io_error::{self, if_present, is_absent};
use crate::limits::MANIFEST_LIMIT;
use crate::observed::{ObserveError, Observed};
use crate::search::{self, Search, SearchResult};
use crate::source::{Job, Question, Source};
use crate::workspace::{FileKind, Matches, Project, SourceCode, Tree, Workspace};

/// In each source, `None` means that nothing is at the path.
#[derive(Default)]
pub struct Files {
    pub paths: Source<PathBuf, Observed<Option<PathInfo>>>,
    pub texts: Source<PathBuf, Observed<Option<String>>>,
    pub hashes: Source<PathBuf, Observed<Option<FileHashes>>>,
    pub env_files: Source<PathBuf, Observed<Option<Variables>>>,
    pub globs: Source<FileGlob, Matches>,
    pub tree: Source<(), Arc<Tree>>,
    pub searches: Source<Search, SearchResult>,
    /// Its calls and variables may be left out, unless the loader has read them.
    pub code: Source<(), Arc<SourceCode>>,
    /// The one listing that `tree` and `searches` share.
    listed: Arc<OnceLock<Arc<Tree>>>,
    code_reader: Option<JoinHandle<Arc<SourceCode>>>,
}

#[derive(Clone, Debug)]
pub struct PathInfo {
    /// The path with every link resolved.
    pub real: PathBuf,
    pub is_folder: bool,
    /// It is only known from git, as a file outside a sparse checkout is.
    pub is_only_in_git: bool,
    pub modified: Option<SystemTime>,
    /// `None` where that is not known.
    pub is_executable: Option<bool>,
}

impl Question for FileGlob {
    fn describe(&self) -> String {
        self.literal.display().to_string()
    }
}

impl Files {
    pub(crate) fn jobs<'a>(&'a mut self, project: &'a Project) -> impl Iterator<Item = Job<'a>> {
        let workspace = &project.workspace;
        let listed = &self.listed;
        let tree = move || listed.get_or_init(|| project.take_tree());
        let is_listed_anyway = self.tree.has_open_questions()
            || self.code.has_open_questions()
            || listed.get().is_some()
            || project.has_listed_ahead();
        let search_all = move |searches: &[Search]| {
            if !is_listed_anyway
                && let Some(results) = search::search_without_git(project, searches, listed)
            {
                return results;
            }
            search::search(project, tree(), searches)
        };
        let jobs = [
            self.paths
                .quick("stat", |path| path_info(project, path).into()),
            self.texts
                .quick("read", |path| read_text(workspace, path).into()),
            self.hashes
                .quick("hash", |path| hash_file(workspace, path).into()),
            self.env_files
                .quick("dotenv", |path| read_env_file(workspace, path)),
            self.globs
                .batch("glob", |globs| workspace.expand_globs(globs)),
            self.tree.busy("list files", move |()| tree().clone()),
            self.searches.batch("search", search_all),
        ];
        jobs.into_iter().flatten()
    }

    /// The code takes long to read, and few claims wait for it. So that may go on for several rounds.
    pub(crate) fn start_reading_code(&mut self, project: &Project) {
        if self.code.has_open_questions() && self.code_reader.is_none() {
            let (project, listed) = (project.clone(), self.listed.clone());
            let read = move || {
                project
                    .routes(|| listed.get_or_init(|| project.take_tree()).clone())
                    .clone()
            };
            self.code_reader = Some(std::thread::spawn(read));
        }
    }

    /// Answers with the code once it is read. Returns whether it did.
    pub(crate) fn collect_code(&mut self, must_wait: bool) -> bool {
        let Some(reader) = self
            .code_reader
            .take_if(|reader| must_wait || reader.is_finished())
        else {
            return false;
        };
        let code = reader
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.code.answer_with(|()| code.clone())
    }
}

/// What is at a path that is spelt in exactly this letter case.
fn path_info(project: &Project, path: &Path) -> Result<Option<PathInfo>, ObserveError> {
    let workspace = &project.workspace;
    let stat = match workspace.stat(path) {
        Ok(stat) => stat,
        Err(error) if is_absent(&error) => return Ok(None),
        // The project's own files are meant to be readable. Those of the host need not be.
        Err(error)
            if error.kind() == ErrorKind::PermissionDenied && !path.starts_with(&project.root) =>
        {
            return Err(ObserveError::closed(io_error::cause(&error)));
        }
        Err(error) => return Err(error.into()),
    };
    let real = workspace.follow_links(path)?;
    // A file system that ignores case resolves the path to the spelling that it stores.
    let differs_in_case = real != path && real.as_os_str().eq_ignore_ascii_case(path);
    if differs_in_case && !workspace.is_link(path) {
        return Ok(None);
    }
    Ok(Some(PathInfo {
        real,
        is_folder: stat.kind == FileKind::Folder,
        is_only_in_git: stat.size.is_none(),
        modified: stat.modified,
        is_executable: stat.is_executable,
    }))
}

pub(crate) fn read_text(
    workspace: &Workspace,
    path: &Path,
) -> Result<Option<String>, ObserveError> {
    Ok(if_present(workspace.read_text(path, MANIFEST_LIMIT))?)
}
