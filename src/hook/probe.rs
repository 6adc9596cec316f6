//! The hook's own look at the host.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use truth_engine::manifest::{Manifest, Options, discover};
use truth_engine::run::Run;
use truth_engine::select::{self, Selection};
use truth_engine::settings::{PROFILE, text as setting};

use super::{Probed, settings};

/// Well below the 15 s that `truth hook install` gives the client, which lets a command through when it gives up.
const DEADLINE: Duration = Duration::from_secs(8);

/// Checks the manifest that governs the folder, or the expectations file that the settings name, within 8 seconds.
pub fn probe(directory: &Path) -> Probed {
    let keyword = settings::variable("KEYWORD");
    let mut options = Options {
        directory: directory.to_owned(),
        ..Options::default()
    };
    match keyword
        .as_ref()
        .zip(settings::path("EXPECTATIONS_DIR", "expectations"))
    {
        Some((keyword, folder)) => {
            (options.imports, options.no_manifest) =
                (vec![folder.join(format!("{keyword}.json"))], true)
        }
        None if discover(directory).is_none() => return Probed::Nothing,
        None => options.profile = setting(PROFILE),
    }
    let (sender, answer) = mpsc::channel();
    let started = std::thread::Builder::new().spawn(move || sender.send(check(&options, keyword)));
    match started.ok().map(|_| answer.recv_timeout(DEADLINE)) {
        Some(Ok(probed)) => probed,
        Some(Err(mpsc::RecvTimeoutError::Timeout)) => {
            Probed::Failed(format!("the check took over {} s", DEADLINE.as_secs()))
        }
        _ => Probed::Failed("the check crashed".to_owned()),
    }
}

fn check(options: &Options, keyword: Option<String>) -> Probed {
    let mut manifest = match Manifest::load(options, &truth_rules::kinds()) {
        Ok(manifest) => manifest,
        Err(report) => return Probed::Failed(report.first_problem()),
    };
    if manifest.hook_only.is_empty() {
        manifest.claims.retain(|claim| claim.kind == "process");
    }
    if let Some(problem) =
        select::unmatched("[hook] only", &manifest.hook_only, &manifest.claims).pop()
    {
        return Probed::Failed(problem.message);
    }
    let run = Run {
        selection: Selection {
            only: manifest.hook_only.clone(),
            skip: Vec::new(),
        },
        allow_writes: false,
    };
    let report = run.check(&manifest, &|_| {});
    if report.claims.len() == report.summary.skip {
        return Probed::Nothing;
    }
    Probed::Checked {
        keyword: keyword.or(manifest.name),
        report: Box::new(report),
    }
}
