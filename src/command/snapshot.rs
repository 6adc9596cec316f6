//! `truth snapshot`, `truth diff` and `truth verify`.

use std::path::{Path, PathBuf};

use serde_json::json;
use truth_engine::manifest::{Manifest, Options, Project};
use truth_engine::observe::runtime::{Capture, portable};
use truth_engine::report::Verdict;
use truth_engine::run::Run;
use truth_engine::snapshot::{Change, Record, Snapshot, diff as changes_between};
use truth_engine::{file, paths, words};

use super::Ending;
use crate::arguments::{self, Color, Comparison, Format, Targets};
use crate::report::{self, Human};
use crate::terminal;

fn root() -> Result<PathBuf, String> {
    Ok(Project::around(&super::working_directory()?).root)
}

impl Targets {
    /// What the flags ask for; nothing where they name neither a target nor a manifest.
    fn capture(&self, root: &Path) -> Result<Option<Capture>, String> {
        let directory = super::working_directory()?;
        let stored = |path: &Option<PathBuf>| {
            Some(portable(
                &paths::real(&directory.join(path.as_ref()?)),
                root,
            ))
        };
        let capture = Capture {
            codex: stored(&self.codex),
            resolve_thread: self.resolve_thread,
            resolve_mcp: self.resolve_mcp,
            claude: stored(&self.claude),
            git: stored(&self.git),
            unit: self.unit.clone(),
            pid: self.pid,
            ..Capture::default()
        };
        if capture.is_of_manifest() {
            self.which
                .manifest
                .as_ref()
                .map(|_| self.of_manifest(root))
                .transpose()
        } else {
            Ok(Some(capture))
        }
    }

    fn of_manifest(&self, root: &Path) -> Result<Capture, String> {
        let options = self.which.options()?;
        let manifest = options
            .manifest_path()
            .map(|path| portable(&paths::real(&path), root));
        Ok(Capture {
            manifest,
            profile: options.profile,
            ..Capture::default()
        })
    }
}

fn take(capture: &Capture, root: PathBuf) -> Result<Snapshot, String> {
    let records = terminal::with_progress(true, |say| {
        say("observing".to_owned());
        if capture.is_of_manifest() {
            observe_claims(capture, root)
        } else {
            capture.collect(&root)
        }
    })?;
    Ok(Snapshot::new(capture, records))
}

fn observe_claims(capture: &Capture, root: PathBuf) -> Result<Vec<Record>, String> {
    let manifest = capture
        .manifest
        .as_ref()
        .map(|path| paths::resolve(&root, path));
    let options = Options {
        directory: root,
        manifest,
        profile: capture.profile.clone(),
        ..Options::default()
    };
    let mut manifest =
        Manifest::load(&options, &truth_rules::kinds()).map_err(|report| report.first_problem())?;
    manifest
        .claims
        .retain(|claim| !["rule", "baseline"].contains(&claim.kind));
    let records = Record::of_outcomes(&Run::default().check(&manifest, &|_| {}).claims)?;
    if records.is_empty() {
        Err("the manifest has no claim that observes anything".to_owned())
    } else {
        Ok(records)
    }
}

fn save(snapshot: &Snapshot, path: &Path) -> Result<(), String> {
    file::replace(path, report::json(snapshot).as_bytes())
        .map_err(|error| file::cannot_write(path.display(), &error))
}

fn open(path: &Path) -> Result<Snapshot, String> {
    Snapshot::read(path).map_err(|why| format!("cannot read `{}`: {why}", path.display()))
}

pub fn snapshot(arguments: &arguments::Snapshot) -> Ending {
    let (targets, root) = (&arguments.targets, root()?);
    let snapshot = take(
        &targets
            .capture(&root)?
            .map_or_else(|| targets.of_manifest(&root), Ok)?,
        root,
    )?;
    match &arguments.output {
        Some(path) => {
            save(&snapshot, path).map(|()| terminal::log(&format!("wrote {}", path.display())))?
        }
        None => terminal::print(&report::json(&snapshot))?,
    }
    Ok(Verdict::Pass)
}

pub fn diff(arguments: &arguments::Diff, color: Color) -> Ending {
    let compare = || {
        changes_between(
            &open(&arguments.before)?,
            &open(&arguments.after)?,
            &arguments.comparison.protect,
        )
    };
    conclude(compare(), &arguments.comparison, color)
}

pub fn verify(arguments: &arguments::Verify, color: Color) -> Ending {
    let compare = || {
        let (baseline, root) = (open(&arguments.baseline)?, root()?);
        let now = take(
            &arguments
                .targets
                .capture(&root)?
                .map_or_else(|| baseline.capture(), Ok)?,
            root,
        )?;
        let changes = changes_between(&baseline, &now, &arguments.comparison.protect)?;
        if !arguments.update {
            return Ok(changes);
        }
        changes
            .iter()
            .for_each(|change| terminal::log(&report::plain(&format!("accepted {change}"))));
        save(&now, &arguments.baseline).map(|()| Vec::new())
    };
    conclude(compare(), &arguments.comparison, color)
}

fn conclude(changes: Result<Vec<Change>, String>, comparison: &Comparison, color: Color) -> Ending {
    let among = if comparison.protect.is_empty() {
        String::new()
    } else {
        format!(" in {}", words::one_of(&comparison.protect))
    };
    let (verdict, summary) = match &changes {
        Ok(changes) if changes.is_empty() => (Verdict::Pass, format!("no change{among}")),
        Ok(changes) => (
            Verdict::Drift,
            format!("{}{among}", words::count(changes.len(), "change")),
        ),
        Err(why) => (Verdict::Error, why.clone()),
    };
    let (problems, changes) = (
        Vec::from_iter(changes.as_ref().err().map(|why| json!({ "message": why }))),
        changes.unwrap_or_default(),
    );
    let word = Human::plain(terminal::use_color(color)).word(verdict);
    terminal::print(&match comparison.format {
        Format::Json => report::json(
            &json!({ "schema_version": 1, "verdict": verdict, "changes": changes, "problems": problems }),
        ),
        Format::Human => {
            let lines: String = changes
                .iter()
                .map(|change| report::plain(&change.to_string()) + "\n")
                .collect();
            format!("{lines}{word}  {}\n", report::plain(&summary))
        }
    })?;
    Ok(verdict)
}
