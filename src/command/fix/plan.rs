//! The edits that `truth fix` has decided on. Nothing is written until all are known.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use truth::{Fix, Known, Report};
use truth_observe::io_error::{ReadError, WriteError};
use truth_observe::limits::DOCUMENT_LIMIT;
use truth_observe::workspace::{Project, Workspace};
use truth_observe::write;
use truth_syntax::edit::apply_fixes;

use crate::command::error::{CommandError, OwnError};
use crate::command::pin::Pins;

#[derive(Debug, thiserror::Error)]
enum PlanError {
    #[error("`{0}` changed while truth was at work, so nothing was written; run it again")]
    ChangedMeanwhile(String),
    #[error("the edits would make the project invalid, so nothing was written: {0}")]
    Invalid(String),
}

impl OwnError for PlanError {}

#[derive(Clone)]
pub struct EditedFile {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

#[derive(Clone)]
pub struct Plan<'a> {
    pub project: &'a Project,
    profile: Option<String>,
    /// By real path.
    pub files: BTreeMap<PathBuf, EditedFile>,
    pub made: Vec<Fix>,
    /// The names of the files whose pins are renewed.
    pub renewed: Vec<String>,
    /// Why no manifest gets a fix, if none does.
    manifest_problem: Option<String>,
}

impl<'a> Plan<'a> {
    pub fn new(project: &'a Project, profile: Option<String>) -> Self {
        Self {
            project,
            profile,
            files: BTreeMap::new(),
            made: Vec::new(),
            renewed: Vec::new(),
            manifest_problem: None,
        }
    }

    pub fn contents(&self) -> HashMap<PathBuf, Vec<u8>> {
        self.files
            .iter()
            .map(|(path, file)| (path.clone(), file.after.clone()))
            .collect()
    }

    fn workspace(&self) -> Workspace {
        self.project.workspace.with_contents(self.contents())
    }

    fn real_path(&self, fix: &Fix) -> PathBuf {
        self.project
            .workspace
            .real_path(&self.project.folder.join(&fix.file))
    }

    /// Why this fix is not to be made, if it is not.
    pub fn objection(&self, fix: &Fix) -> Option<String> {
        let path = self.real_path(fix);
        if !path.starts_with(&self.project.root) {
            Some("the file is outside the project".to_owned())
        } else if !path.exists() {
            Some("the file is not checked out".to_owned())
        } else {
            let problem = self
                .manifest_problem
                .as_ref()
                .filter(|_| self.project.manifests.contains(&path))?;
            Some(format!("the edit would break the manifest ({problem})"))
        }
    }

    pub fn give_up_on_manifests(&mut self, problem: String) -> Result<(), CommandError> {
        match self.manifest_problem.replace(problem.clone()) {
            None => Ok(()),
            Some(_) => Err(PlanError::Invalid(problem).into()),
        }
    }

    /// `None` if the report has no fix that can be made.
    pub fn with_fixes_of(&self, report: &Report) -> Result<Option<Self>, CommandError> {
        // With `--since`, the edits belong to the change.
        let findings = report
            .all_findings()
            .filter(|(finding, _)| finding.known != Some(Known::Since));
        let mut by_file: BTreeMap<PathBuf, Vec<&Fix>> = BTreeMap::new();
        for fix in findings.filter_map(|(finding, _)| finding.fix.as_deref()) {
            if self.objection(fix).is_none() {
                by_file.entry(self.real_path(fix)).or_default().push(fix);
            }
        }
        let before = self.workspace();
        let mut next = self.clone();
        for (path, fixes) in by_file {
            let (edited, made) = apply_fixes(&self.read(&before, &path)?, &fixes);
            if !made.is_empty() {
                next.set(path, edited)?;
                next.made.extend(made.into_iter().cloned());
            }
        }
        if next.made.len() == self.made.len() {
            return Ok(None);
        }
        next.renew_pins(&before)?;
        Ok(Some(next))
    }

    fn read(&self, workspace: &Workspace, path: &Path) -> Result<Vec<u8>, ReadError> {
        workspace
            .read_bytes(path, DOCUMENT_LIMIT)
            .map_err(|error| ReadError::new(self.project.name(path), error))
    }

    fn set(&mut self, path: PathBuf, after: Vec<u8>) -> Result<(), ReadError> {
        let before = match self.files.remove(&path) {
            Some(file) => file.before,
            None => self.read(&self.project.workspace, &path)?,
        };
        self.files.insert(path, EditedFile { before, after });
        Ok(())
    }

    fn renew_pins(&mut self, before: &Workspace) -> Result<(), CommandError> {
        let project = self.project;
        for manifest in project
            .manifests
            .iter()
            .filter(|path| path.starts_with(&project.root))
        {
            let pins = Pins::open(&self.workspace(), manifest, self.profile.as_deref());
            // If an edit has broken the manifest, the next load says how.
            let Ok(mut pins) = pins else {
                continue;
            };
            let renewed = pins.renew_those_that_held(before)?;
            if !renewed.is_empty() {
                self.set(manifest.clone(), pins.bytes())?;
                self.renewed
                    .extend(renewed.iter().map(|file| project.name(file)));
            }
        }
        self.renewed.sort();
        self.renewed.dedup();
        Ok(())
    }

    /// The manifests come last. So after a kill, no pin vouches for a text that was not written.
    pub fn save(&self) -> Result<(), CommandError> {
        for (path, file) in &self.files {
            if self.read(&Workspace::disk(), path)? != file.before {
                return Err(PlanError::ChangedMeanwhile(self.project.name(path)).into());
            }
        }
        let mut files = Vec::from_iter(&self.files);
        files.sort_by_key(|(path, _)| self.project.manifests.contains(path));
        for (path, file) in files {
            write::replace(path, &file.after)
                .map_err(|error| WriteError::new(self.project.name(path), error))?;
        }
        Ok(())
    }
}
