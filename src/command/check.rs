//! `truth check`.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Instant;

use truth::{Location, Report, Status, Verdict};
use truth_load::{Manifest, Options, Progress, Run, Selection};
use truth_model::report::{self as model, Gate};
use truth_model::words;
use truth_observe::workspace::Project;

use super::error::Ending;
use super::output::{Content, Output};
use crate::arguments::{Check, Color, FailOn, ReportFormat};
use crate::report::{self, Human};
use crate::terminal;

pub fn run(check: &Check, color: Color) -> Ending {
    let started = Instant::now();
    let options = Options {
        vars: check.vars.clone(),
        imports: check.imports.clone(),
        docs: check.docs,
        base_url: check.base_url.clone(),
        env_files: check.env_files.clone(),
        ..check.which.options()?
    };
    let inputs = check
        .imports
        .iter()
        .chain(&check.env_files)
        .chain(&options.manifest);
    let reserved = check
        .output
        .as_ref()
        .map(|path| Output::reserve(path, Content::Report, inputs));
    let output = reserved.transpose()?;
    let report = terminal::with_progress(!check.quiet, |say| load_and_judge(&options, check, say));
    let human = Human {
        color: terminal::use_color(color),
        verbose: check.verbose,
        elapsed: started.elapsed(),
    };

    if let Some(output) = &output {
        let for_file = Human {
            color: color == Color::Always,
            ..human
        };
        output.write(&render(&report, check.format, &for_file, &options))?;
        if output.is_standard_output() {
            return Ok(report.verdict);
        }
    }
    let hides_findings =
        check.quiet && check.format == ReportFormat::Human && report.problems.is_empty();
    if check.output.is_none() && !hides_findings {
        terminal::print(&render(&report, check.format, &human, &options))?;
    } else if !check.quiet || report.verdict != Verdict::Pass {
        terminal::print(&human.verdict(&report))?;
    }
    Ok(report.verdict)
}

fn render(report: &Report, format: ReportFormat, human: &Human, options: &Options) -> String {
    match format {
        ReportFormat::Human => human.report(report),
        ReportFormat::Json => report::json(report),
        ReportFormat::Sarif => {
            report::sarif::render(report, &folder_in_checkout(options), &main_input(options))
        }
        ReportFormat::Junit => report::junit::render(report),
        ReportFormat::Github => {
            let annotations = report::github::render(report, &folder_in_checkout(options));
            [annotations, human.verdict(report)].concat()
        }
        ReportFormat::Markdown => {
            let without_color = Human {
                color: false,
                ..*human
            };
            report::markdown::render(report, &without_color.verdict(report))
        }
        ReportFormat::Prometheus => report::prometheus::render(report),
    }
}

fn folder_in_checkout(options: &Options) -> PathBuf {
    let Project { folder, root, .. } = options.locate().project;
    folder
        .strip_prefix(root)
        .map(Into::into)
        .unwrap_or_default()
}

/// Where a problem is put that has no place of its own.
fn main_input(options: &Options) -> Location {
    let located = options.locate();
    let first_import = options.resolve_all(&options.imports).into_iter().next();
    let name = located
        .manifest
        .or(first_import)
        .map(|path| located.project.name(&path));
    Location::line_of(name.as_deref().unwrap_or(truth_load::FILE_NAME), 1)
}

fn load_and_judge(options: &Options, check: &Check, say: &dyn Fn(String)) -> Report {
    say("loading".to_owned());
    let mut manifest = match Manifest::load(options, &truth_rules::kinds()) {
        Ok(manifest) => manifest,
        Err(refusal) => return *refusal,
    };
    apply_flags(&mut manifest.gate, check);
    let run = Run {
        selection: Selection {
            only: check.only.clone(),
            skip: check.skip.clone(),
            ..Selection::default()
        },
        allow_writes: check.allow_writes,
    };
    let narrator = Narrator {
        say,
        is_quiet: check.quiet,
        waiting_line: RefCell::default(),
    };
    let progress = |progress: Progress| narrator.tell(progress);
    match check.wait {
        Some(patience) => run.wait(&manifest, patience.0, &progress),
        None => run.check(&manifest, &progress),
    }
}

fn apply_flags(gate: &mut Gate, check: &Check) {
    gate.strict |= check.strict;
    gate.min_score = check.min_score.unwrap_or(gate.min_score);
    gate.fail_on = match check.fail_on {
        Some(FailOn::Warning) => model::FailOn::Warning,
        Some(FailOn::Critical) => model::FailOn::Critical,
        Some(FailOn::Never) => model::FailOn::Never,
        None => gate.fail_on,
    };
}

/// Puts a run's progress into words.
struct Narrator<'a> {
    say: &'a dyn Fn(String),
    is_quiet: bool,
    /// Once `--wait` waits, this line stays while the next try is under way.
    waiting_line: RefCell<Option<String>>,
}

impl Narrator<'_> {
    fn tell(&self, progress: Progress) {
        match progress {
            Progress::Observing { .. } if self.waiting_line.borrow().is_some() => {}
            Progress::Observing { judged, claims } => {
                (self.say)(format!("judged {judged} of {claims} claims"))
            }
            Progress::Waiting(report) => self.tell_waiting(report),
        }
    }

    fn tell_waiting(&self, report: &Report) {
        let open = report
            .claims
            .iter()
            .filter(|claim| !matches!(claim.status, Status::Pass | Status::Skip));
        let ids = words::all_of(open.map(|claim| &claim.id));
        let line = report::plain(&format!("waiting for {ids}"));
        let previous = self.waiting_line.replace(Some(line.clone()));
        // A log has no spinner, so it gets a line for each change.
        if previous.as_ref() != Some(&line) && !self.is_quiet && !std::io::stderr().is_terminal() {
            terminal::log(&line);
        }
        (self.say)(line);
    }
}
