//! `truth verify` as a claim.

use std::path::PathBuf;

use serde_json::json;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::judgement::{Judgement, Plane};
use truth_model::snapshot::{Change, Snapshot, SnapshotError, diff};
use truth_model::span::Span;
use truth_model::words;
use truth_observe::runtime::CaptureError;
use truth_observe::{ObserveError, Observed, Pending};
use truth_syntax::paths;

use crate::claim::{About, Check, Context, Declaration, Keys, Kind, List, Setting};

const ABOUT: About = About {
    table: "Snapshots that still hold, by file: `truth verify` as a claim",
    keys: &[(
        "protect",
        "What may not change, such as \"codex.thread.model\"; everything by default",
    )],
};

pub fn kind() -> Kind {
    Kind {
        reads_outcomes: true,
        ..Kind::new("baseline", &ABOUT, read)
    }
}

struct BaselineClaim {
    name: Setting<String>,
    path: PathBuf,
    protect: Vec<String>,
    /// The place of `protect`, or else of the claim.
    span: Span,
}

fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<BaselineClaim> {
    let protect = keys.non_empty_list::<String>("protect");
    Some(BaselineClaim {
        name: declaration.subject.clone(),
        path: paths::resolve(&declaration.scope.folder, declaration.subject.get()),
        protect: protect.iter().flat_map(List::values).cloned().collect(),
        span: protect.map_or(declaration.span, |protect| protect.span),
    })
}

/// Why there is no list of changes.
#[derive(Debug, thiserror::Error)]
enum VerifyError {
    #[error("the evidence is not there yet")]
    Pending(Pending),
    #[error("it does not exist")]
    NoBaseline,
    #[error(transparent)]
    Unreadable(#[from] ObserveError),
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    #[error(transparent)]
    Capture(#[from] CaptureError),
}

impl From<Pending> for VerifyError {
    fn from(pending: Pending) -> Self {
        Self::Pending(pending)
    }
}

impl Check for BaselineClaim {
    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let changes = match self.changes(context) {
            Ok(changes) => changes,
            Err(VerifyError::Pending(pending)) => return Err(pending),
            Err(error) => {
                let message = format!("cannot verify `{}`: {error}", self.name);
                let finding = Finding::new(Code::BaselineError, message);
                return Ok(finding.at(self.span).usual_help().into());
            }
        };
        let findings = changes.iter().map(|change| self.drift(change));
        let evidence = json!({ "changes": changes });
        Ok(Judgement::of(findings).with_evidence(Plane::Declared, "baseline", evidence))
    }
}

impl BaselineClaim {
    fn changes(&self, context: &Context) -> Result<Vec<Change>, VerifyError> {
        let mut baseline = self.read_baseline(context)?;
        let capture = baseline.capture()?;
        let current = if capture.is_of_manifest() {
            let current = Snapshot::of_claims(&capture, context.outcomes, Some(&baseline))?;
            baseline.forget_skipped(context.outcomes);
            current
        } else {
            let records = context.runtimes.captures.get(&capture)?.clone()?;
            Snapshot::new(&capture, records)
        };
        Ok(diff(&baseline, &current, &self.protect)?)
    }

    /// The file is not read while loading, so that a manifest can name a baseline that has yet
    /// to be taken of it.
    fn read_baseline(&self, context: &Context) -> Result<Snapshot, VerifyError> {
        match context.files.texts.get(&self.path)? {
            Observed::Seen(Some(text)) => Ok(Snapshot::parse(text)?),
            Observed::Seen(None) => Err(VerifyError::NoBaseline),
            Observed::Unseen(error) => Err(error.clone().into()),
        }
    }

    fn drift(&self, change: &Change) -> Finding {
        let file = words::shell_word(&self.name.to_string());
        let help = format!("undo the change, or accept it with `truth verify --update {file}`");
        Finding::new(Code::BaselineDrift, change.to_string())
            .at(self.span)
            .label(format!("{} differs", change.selector))
            .help(help)
            .about(&change.selector)
    }
}
