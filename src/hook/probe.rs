//! The hook's own check of the system.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use truth_load::{Manifest, Options, Run, discover, unmatched};
use truth_observe::environment;

use super::settings;
use crate::Report;

/// A client lets the command through when it gives up. So this is well below the 15 s that
/// `truth hook install` gives it.
const DEADLINE: Duration = Duration::from_secs(8);

/// What a check of the system came to.
#[non_exhaustive]
pub enum Probed {
    /// Nothing is claimed here.
    Nothing,
    /// `keyword` names the project in the audit log.
    Checked {
        keyword: Option<String>,
        report: Box<Report>,
    },
    /// The check failed, for this reason.
    Failed(String),
}

impl From<Report> for Probed {
    fn from(report: Report) -> Self {
        Self::Checked {
            keyword: None,
            report: Box::new(report),
        }
    }
}

/// Checks the folder's manifest, or the expectations file that the settings name, within 8 seconds.
pub fn probe(directory: &Path) -> Probed {
    await_answer(start(directory), Instant::now() + DEADLINE)
}

/// As `probe`, for several folders at the same time.
pub fn probe_each<'a>(directories: impl Iterator<Item = &'a Path>) -> Vec<Probed> {
    let deadline = Instant::now() + DEADLINE;
    let started: Vec<_> = directories.map(start).collect();
    started
        .into_iter()
        .map(|answer| await_answer(answer, deadline))
        .collect()
}

/// Returns `None` if there is nothing to check.
fn start(directory: &Path) -> Option<Receiver<Probed>> {
    let keyword = settings::variable("KEYWORD");
    let options = options_for(directory, keyword.as_deref())?;
    let (sender, answer) = mpsc::channel();
    // A thread that does not start drops the sender, as one that crashes does.
    let _ = std::thread::Builder::new().spawn(move || sender.send(check(&options, keyword)));
    Some(answer)
}

fn await_answer(answer: Option<Receiver<Probed>>, deadline: Instant) -> Probed {
    let Some(answer) = answer else {
        return Probed::Nothing;
    };
    match answer.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        Ok(probed) => probed,
        Err(RecvTimeoutError::Timeout) => {
            Probed::Failed(format!("the check took over {} s", DEADLINE.as_secs()))
        }
        Err(RecvTimeoutError::Disconnected) => Probed::Failed("the check crashed".to_owned()),
    }
}

/// Returns `None` if there is nothing to check.
fn options_for(directory: &Path, keyword: Option<&str>) -> Option<Options> {
    let mut options = Options {
        directory: directory.to_owned(),
        ..Options::default()
    };
    if let Some(keyword) = keyword
        && let Some(folder) = settings::path("EXPECTATIONS_DIR", "expectations")
    {
        options.imports = vec![folder.join(format!("{keyword}.json"))];
        options.no_manifest = true;
    } else {
        discover(&options.workspace, directory)?;
        options.profile = environment::setting(environment::PROFILE);
    }
    Some(options)
}

fn check(options: &Options, keyword: Option<String>) -> Probed {
    let mut manifest = match Manifest::load(options, &truth_rules::kinds()) {
        Ok(manifest) => manifest,
        Err(refusal) => return Probed::Failed(refusal.first_problem()),
    };
    if manifest.hook_only.is_empty() {
        manifest
            .claims
            .retain(|claim| ["process", "workload"].contains(&claim.header.id.kind));
    }
    if let Some(problem) = unmatched("[hook] only", &manifest.hook_only, &manifest.claims).pop() {
        return Probed::Failed(problem.message);
    }
    let mut run = Run::default();
    run.selection.only.clone_from(&manifest.hook_only);
    let report = run.check(&manifest, &|_| {});
    if report.claims.len() == report.summary.skip {
        return Probed::Nothing;
    }
    Probed::Checked {
        keyword: keyword.or(manifest.name),
        report: Box::new(report),
    }
}
