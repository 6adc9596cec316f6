//! `truth snapshot`, `truth diff` and `truth verify`.

use std::path::{Path, PathBuf};

use serde_json::json;
use truth::Verdict;
use truth_load::{Manifest, Options, Run};
use truth_model::snapshot::{self, Capture, Change, Snapshot, SnapshotError};
use truth_model::words;
use truth_observe::io_error::{ReadError, WriteError};
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::runtime::{self, CaptureError, portable};
use truth_observe::workspace::Workspace;
use truth_observe::write;
use truth_syntax::paths;

use super::error::{CommandError, Ending, OwnError};
use super::output::{Content, Output};
use super::place;
use crate::arguments::{self, Color, Comparison, Format, Targets};
use crate::report::{self, Human, plain};
use crate::terminal;

type Changes = Result<Vec<Change>, CommandError>;

#[derive(Debug, thiserror::Error)]
enum NoSnapshot {
    #[error("cannot read `{}`: {}", .0.display(), .1)]
    InFile(PathBuf, SnapshotError),
    /// It holds the manifest's first problem.
    #[error("{0}")]
    BadManifest(String),
    #[error("the manifest has no claim that observes anything")]
    NothingObserved,
}

impl OwnError for NoSnapshot {}
impl OwnError for SnapshotError {}
impl OwnError for CaptureError {}

pub fn snapshot(arguments: &arguments::Snapshot) -> Ending {
    let root = place::project_root()?;
    let capture = match named_capture(&arguments.targets, &root)? {
        Some(capture) => capture,
        None => manifest_capture(&arguments.targets, &root)?,
    };
    let take_as_text = || take(&capture, &root, None).map(|snapshot| report::json(&snapshot));
    match &arguments.output {
        Some(path) => {
            let output = Output::reserve(path, Content::Snapshot, [])?;
            output.write(&take_as_text()?)?;
            terminal::log(&format!("wrote {}", path.display()));
        }
        None => terminal::print(&take_as_text()?)?,
    }
    Ok(Verdict::Pass)
}

pub fn diff(arguments: &arguments::Diff, color: Color) -> Ending {
    conclude(
        changes_between_files(arguments),
        &arguments.comparison,
        color,
    )
}

pub fn verify(arguments: &arguments::Verify, color: Color) -> Ending {
    conclude(
        changes_since_baseline(arguments),
        &arguments.comparison,
        color,
    )
}

fn changes_between_files(arguments: &arguments::Diff) -> Changes {
    let before = open(&arguments.before)?;
    let after = open(&arguments.after)?;
    Ok(snapshot::diff(
        &before,
        &after,
        &arguments.comparison.protect,
    )?)
}

/// With `--update`, the changes are accepted, and so none is left.
fn changes_since_baseline(arguments: &arguments::Verify) -> Changes {
    let baseline = open(&arguments.baseline)?;
    let root = place::project_root()?;
    let capture = match named_capture(&arguments.targets, &root)? {
        Some(capture) => capture,
        None => baseline.capture()?,
    };
    let current = take(&capture, &root, Some(&baseline))?;
    let changes = snapshot::diff(&baseline, &current, &arguments.comparison.protect)?;
    if !arguments.update {
        return Ok(changes);
    }
    for change in &changes {
        terminal::log(&plain(&format!("accepted {change}")));
    }
    save(&current, &arguments.baseline)?;
    Ok(Vec::new())
}

/// What the flags ask for, or `None` if they name neither a target nor a manifest.
fn named_capture(targets: &Targets, root: &Path) -> Result<Option<Capture>, CommandError> {
    let directory = place::working_directory()?;
    let stored =
        |given: &Option<PathBuf>| Some(stored_path(&directory.join(given.as_ref()?), root));
    let capture = Capture {
        codex: stored(&targets.codex),
        resolve_thread: targets.resolve_thread,
        resolve_mcp: targets.resolve_mcp,
        claude: stored(&targets.claude),
        git: stored(&targets.git),
        unit: targets.unit.clone(),
        pid: targets.pid,
        ..Capture::default()
    };
    if !capture.is_of_manifest() {
        Ok(Some(capture))
    } else if targets.which.manifest.is_some() {
        manifest_capture(targets, root).map(Some)
    } else {
        Ok(None)
    }
}

fn manifest_capture(targets: &Targets, root: &Path) -> Result<Capture, CommandError> {
    let options = targets.which.options()?;
    Ok(Capture {
        manifest: options.manifest_path().map(|path| stored_path(&path, root)),
        profile: options.profile,
        ..Capture::default()
    })
}

fn stored_path(path: &Path, root: &Path) -> String {
    portable(&Workspace::disk().real_path(path), root)
}

fn take(
    capture: &Capture,
    root: &Path,
    baseline: Option<&Snapshot>,
) -> Result<Snapshot, CommandError> {
    terminal::with_progress(true, |say| {
        say("observing".to_owned());
        if capture.is_of_manifest() {
            take_of_claims(capture, root, baseline)
        } else {
            Ok(Snapshot::new(capture, runtime::collect(capture, root)?))
        }
    })
}

fn take_of_claims(
    capture: &Capture,
    root: &Path,
    baseline: Option<&Snapshot>,
) -> Result<Snapshot, CommandError> {
    let options = Options {
        directory: root.to_owned(),
        manifest: capture
            .manifest
            .as_ref()
            .map(|path| paths::resolve(root, path)),
        profile: capture.profile.clone(),
        ..Options::default()
    };
    let mut manifest = Manifest::load(&options, &truth_rules::kinds())
        .map_err(|refusal| NoSnapshot::BadManifest(refusal.first_problem()))?;
    manifest.claims.retain(|claim| !claim.header.reads_outcomes);
    let report = Run::default().check(&manifest, &|_| {});
    let snapshot = Snapshot::of_claims(capture, &report.claims, baseline)?;
    if snapshot.is_empty() {
        return Err(NoSnapshot::NothingObserved.into());
    }
    Ok(snapshot)
}

fn open(path: &Path) -> Result<Snapshot, CommandError> {
    let read = Workspace::disk().read_text(path, MANIFEST_LIMIT);
    let text = read.map_err(|error| ReadError::new(path.display(), error))?;
    Ok(Snapshot::parse(&text).map_err(|error| NoSnapshot::InFile(path.to_owned(), error))?)
}

fn save(snapshot: &Snapshot, path: &Path) -> Result<(), WriteError> {
    write::replace(path, report::json(snapshot).as_bytes())
        .map_err(|error| WriteError::new(path.display(), error))
}

/// Prints the changes, or the error, in the format that was asked for.
fn conclude(changes: Changes, comparison: &Comparison, color: Color) -> Ending {
    let (verdict, summary) = summarize(&changes, &comparison.protect);
    let changes = changes.unwrap_or_default();
    let text = match comparison.format {
        Format::Json => {
            let problems = match verdict {
                Verdict::Error => json!([{ "message": summary }]),
                Verdict::Pass | Verdict::Drift => json!([]),
            };
            report::json(&json!({
                "schema_version": 1,
                "verdict": verdict,
                "changes": changes,
                "problems": problems,
            }))
        }
        Format::Human => {
            let lines: String = changes
                .iter()
                .map(|change| plain(&change.to_string()) + "\n")
                .collect();
            let word = Human::plain(terminal::use_color(color)).word(verdict);
            format!("{lines}{word}  {}\n", plain(&summary))
        }
    };
    terminal::print(&text)?;
    Ok(verdict)
}

fn summarize(changes: &Changes, protect: &[String]) -> (Verdict, String) {
    let among = match protect {
        [] => String::new(),
        selectors => format!(" in {}", words::one_of(selectors)),
    };
    match changes.as_ref().map(Vec::len) {
        Ok(0) => (Verdict::Pass, format!("no change{among}")),
        Ok(count) => (
            Verdict::Drift,
            format!("{}{among}", words::count(count, "change")),
        ),
        Err(error) => (Verdict::Error, error.to_string()),
    }
}
