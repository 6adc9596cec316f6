//! `truth check`.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::time::Instant;

use truth_engine::manifest::{Manifest, Options, Project};
use truth_engine::report::{self as engine, Report, Status, Verdict};
use truth_engine::run::{Progress, Run};
use truth_engine::select::Selection;
use truth_engine::{file, words};

use super::Ending;
use crate::arguments::{Check, Color, FailOn, ReportFormat};
use crate::report::{self, Human};
use crate::terminal;

pub fn run(check: Check, color: Color) -> Ending {
    let started = Instant::now();
    let options = Options {
        vars: check.vars.clone(),
        imports: check.imports.clone(),
        base_url: check.base_url.clone(),
        env_files: check.env_files.clone(),
        ..check.which.options()?
    };
    let report = terminal::with_progress(!check.quiet, |say| {
        say("loading".to_owned());
        Manifest::load(&options, &truth_rules::kinds())
            .map_or_else(|refusal| *refusal, |manifest| judge(manifest, &check, say))
    });
    let human = Human {
        color: terminal::use_color(color),
        verbose: check.verbose,
        elapsed: started.elapsed(),
    };
    let render = |human: &Human| match check.format {
        ReportFormat::Human => human.report(&report),
        ReportFormat::Json => report::json(&report),
        ReportFormat::Sarif => report::sarif::render(&report, &folder_in_checkout(&options)),
        ReportFormat::Junit => report::junit::render(&report),
        ReportFormat::Github => {
            report::github::render(&report, &folder_in_checkout(&options))
                + human.verdict(&report).as_str()
        }
        ReportFormat::Markdown => report::markdown::render(
            &report,
            &Human {
                color: false,
                ..*human
            }
            .verdict(&report),
        ),
        ReportFormat::Prometheus => report::prometheus::render(&report),
    };
    let verdict = if check.quiet && report.verdict == Verdict::Pass {
        String::new()
    } else {
        human.verdict(&report)
    };
    match &check.output {
        Some(path) => {
            let written = file::replace(
                path,
                render(&Human {
                    color: color == Color::Always,
                    ..human
                })
                .as_bytes(),
            );
            written.map_err(|error| file::cannot_write(path.display(), &error))?;
            terminal::print(&verdict)?;
        }
        None if check.quiet
            && check.format == ReportFormat::Human
            && report.problems.is_empty() =>
        {
            terminal::print(&verdict)?
        }
        None => terminal::print(&render(&human))?,
    }
    Ok(report.verdict)
}

fn folder_in_checkout(options: &Options) -> std::path::PathBuf {
    let Project { folder, root, .. } = options.locate().project;
    folder
        .strip_prefix(root)
        .map(Into::into)
        .unwrap_or_default()
}

fn judge(mut manifest: Manifest, check: &Check, say: &dyn Fn(String)) -> Report {
    let gate = &mut manifest.gate;
    gate.strict |= check.strict;
    gate.min_score = check.min_score.unwrap_or(gate.min_score);
    gate.fail_on = match check.fail_on {
        Some(FailOn::Warning) => engine::FailOn::Warning,
        Some(FailOn::Critical) => engine::FailOn::Critical,
        Some(FailOn::Never) => engine::FailOn::Never,
        None => gate.fail_on,
    };
    let waiting_for = RefCell::new(String::new());
    let progress = |progress: Progress| match progress {
        Progress::Observing { judged, claims } if waiting_for.borrow().is_empty() => {
            say(format!("judged {judged} of {claims} claims"))
        }
        Progress::Observing { .. } => {}
        Progress::Waiting(report) => {
            let open = report
                .claims
                .iter()
                .filter(|claim| !matches!(claim.status, Status::Pass | Status::Skip));
            let line = report::plain(&format!(
                "waiting for {}",
                words::all_of(open.map(|claim| &claim.id))
            ));
            // A log gets a line for each change, where a terminal has the spinner.
            if waiting_for.replace(line.clone()) != line
                && !check.quiet
                && !std::io::stderr().is_terminal()
            {
                terminal::log(&line);
            }
            say(line);
        }
    };
    let run = Run {
        selection: Selection {
            only: check.only.clone(),
            skip: check.skip.clone(),
        },
        allow_writes: check.allow_writes,
    };
    match check.wait {
        Some(patience) => run.wait(&manifest, patience.0, &progress),
        None => run.check(&manifest, &progress),
    }
}
