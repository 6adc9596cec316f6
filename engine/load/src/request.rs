//! A whole check as a caller asks for it: load, judge, and set aside what is known.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use truth_checks::claim::Kind;
use truth_checks::references::Touched;
use truth_model::report::{FailOn, Gate, Report};
use truth_observe::workspace::{Base, RevisionError, Workspace};

use crate::manifest::Manifest;
use crate::options::{LazyTouched, Options};
use crate::run::{Progress, Run};
use crate::since::{Comparison, unusable_revision};

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub options: Options,
    pub run: Run,
    pub gate: GateFlags,
    /// Only findings that are new since this revision fail the run.
    pub since: Option<Since>,
    /// What the next commit would hold is judged, by default against `HEAD`.
    pub is_staged: bool,
    /// With `since` or `is_staged`, the live claims are judged too.
    pub keeps_live: bool,
    pub wait: Option<Duration>,
    /// Edits that are not saved yet, by real path.
    pub unsaved: HashMap<PathBuf, Vec<u8>>,
}

#[derive(Clone, Debug)]
pub enum Since {
    /// Its merge base with `HEAD`, as for `--since`.
    Branching(String),
    Exactly(String),
}

/// These override the manifest's `[gate]`.
#[derive(Clone, Copy, Debug, Default)]
pub struct GateFlags {
    pub strict: Option<bool>,
    pub min_score: Option<u8>,
    pub fail_on: Option<FailOn>,
}

impl GateFlags {
    fn apply(self, gate: &mut Gate) {
        gate.strict = self.strict.or(gate.strict);
        gate.min_score = self.min_score.unwrap_or(gate.min_score);
        gate.fail_on = self.fail_on.unwrap_or(gate.fail_on);
    }
}

pub struct Judged {
    pub report: Report,
    /// `None` if it did not load.
    pub manifest: Option<Manifest>,
}

impl Request {
    pub fn judge(&self, kinds: &[Kind], progress: &dyn Fn(Progress)) -> Judged {
        self.load_and_judge(kinds, progress)
            .unwrap_or_else(|refusal| Judged {
                report: *refusal,
                manifest: None,
            })
    }

    fn load_and_judge(
        &self,
        kinds: &[Kind],
        progress: &dyn Fn(Progress),
    ) -> Result<Judged, Box<Report>> {
        let (mut options, mut run) = (self.options.clone(), self.run.clone());
        let folder = || self.options.locate().project.folder;
        let refuse = |error| {
            Box::new(Report::refused(
                vec![unusable_revision(&error, self.is_staged)],
                Arc::default(),
            ))
        };
        let base = self.find_base(folder).map_err(refuse)?;
        if let Some(base) = base.clone() {
            options.workspace = Workspace::after(&base);
            let is_staged = self.is_staged;
            // If the change cannot be listed, nothing is skipped.
            let list = move || {
                base.changes(is_staged)
                    .ok()
                    .map(|changes| Touched::by(&changes))
            };
            options.touched = self
                .unsaved
                .is_empty()
                .then(|| Arc::new(LazyTouched::new(Box::new(list))));
        }
        if self.is_staged {
            options.workspace = options.workspace.staged(&folder()).map_err(refuse)?;
        }
        if base.is_some() || self.is_staged {
            options.docs = true;
            options.is_change = true;
            run.selection.static_only |= !self.keeps_live;
        }
        options.workspace = options.workspace.with_contents(self.unsaved.clone());
        let mut manifest = std::thread::scope(|scope| {
            // git lists the change while the files are listed.
            if options.touched.is_some() {
                scope.spawn(|| options.touched());
            }
            Manifest::load(&options, kinds)
        })?;
        // A finding whose time is up fails, whatever the change has touched.
        if options.touched.is_some()
            && manifest
                .accepted
                .entries
                .values()
                .any(|entry| entry.has_run_out())
        {
            options.touched = None;
            manifest = Manifest::load(&options, kinds)?;
        }
        self.gate.apply(&mut manifest.gate);
        run.selection.static_only |= manifest.gate.is_static && !self.keeps_live;
        if run.selection.static_only || options.is_change {
            manifest.find_static_claims();
        }

        let check = |run: &Run| {
            let mut report = run.check(&manifest, progress);
            for base in base.iter().flat_map(Base::with_merging) {
                let comparison = Comparison {
                    base: &base,
                    options: &options,
                    kinds,
                    manifest: &manifest,
                };
                comparison.mark_known(&mut report);
            }
            report
        };
        let mut report = match self.wait {
            Some(patience) => run.wait(patience, &check, progress),
            None => check(&run),
        };
        if !report.is_refused() {
            manifest.accepted.add_notes(&mut report, &manifest.project);
        }
        Ok(Judged {
            report,
            manifest: Some(manifest),
        })
    }

    fn find_base(&self, folder: impl Fn() -> PathBuf) -> Result<Option<Base>, RevisionError> {
        match &self.since {
            Some(Since::Branching(revision)) => Base::find(&folder(), revision).map(Some),
            Some(Since::Exactly(revision)) => Base::exactly(&folder(), revision).map(Some),
            None if self.is_staged => match Base::exactly(&folder(), "HEAD") {
                // All that the first commit holds is new.
                Err(RevisionError::Unknown(_)) => Ok(None),
                base => base.map(Some),
            },
            None => Ok(None),
        }
    }
}
