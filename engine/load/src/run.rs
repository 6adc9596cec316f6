//! One run: judge, observe what the judges asked for, and judge again until none asks.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use truth_checks::claim::{Announcements, Claim, Context};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::judgement::Judgement;
use truth_model::report::{LeftOut, Outcome, Report, Status, Verdict};
use truth_model::span::Span;
use truth_model::words;
use truth_observe::{Cancellation, Observations, Pending, trace};

use crate::manifest::Manifest;
use crate::select::Selection;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default)]
pub struct Run {
    pub selection: Selection,
    pub allow_writes: bool,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    Observing { judged: usize, claims: usize },
    Waiting(&'a Report),
}

impl Run {
    /// Observes once, and judges every selected claim.
    pub fn check(&self, manifest: &Manifest, progress: &dyn Fn(Progress)) -> Report {
        let problems = self.selection.problems(&manifest.claims);
        if !problems.is_empty() {
            return Report::refused(problems, manifest.sources.clone());
        }
        self.judge(manifest, Observations::default(), progress)
    }

    /// Checks again until the verdict is PASS or the time is up, and returns the last report.
    pub(crate) fn wait(
        &self,
        patience: Duration,
        check: &dyn Fn(&Self) -> Report,
        progress: &dyn Fn(Progress),
    ) -> Report {
        let started = Instant::now();
        // A write is sent once, in a last check, and not on every try.
        let read_only = Run {
            allow_writes: false,
            ..self.clone()
        };
        let mut pause = FIRST_PAUSE;
        loop {
            let report = check(&read_only);
            let time_left = patience.saturating_sub(started.elapsed());
            let has_nothing_to_judge = report.summary.skip == report.claims.len();
            let has_only_writes_left =
                self.allow_writes && report.summary.fail + report.summary.error == 0;
            if report.verdict == Verdict::Pass
                || time_left.is_zero()
                || has_nothing_to_judge
                || has_only_refused_logins(&report)
                || has_only_writes_left
            {
                return if self.allow_writes {
                    check(self)
                } else {
                    report
                };
            }
            progress(Progress::Waiting(&report));
            std::thread::sleep(pause.min(time_left));
            pause = (pause * 3 / 2).min(LONGEST_PAUSE);
        }
    }

    /// As `check`, on top of evidence that the caller supplies.
    pub fn judge(
        &self,
        manifest: &Manifest,
        observations: Observations,
        progress: &dyn Fn(Progress),
    ) -> Report {
        let mut judging = Judging::start(self, manifest, observations, progress);
        let (late, early): (Vec<usize>, Vec<usize>) = judging
            .open_claims()
            .partition(|index| manifest.claims[*index].header.reads_outcomes);
        judging.judge_all(early, &[]);
        if !late.is_empty() {
            let outcomes: Vec<Outcome> = judging.outcomes.iter().flatten().cloned().collect();
            judging.judge_all(late, &outcomes);
        }
        judging.into_report()
    }
}

/// A refused login is not tried again, so waiting cannot change it.
fn has_only_refused_logins(report: &Report) -> bool {
    let is_refused = |claim: &Outcome| {
        claim
            .findings
            .iter()
            .any(|finding| finding.code == Code::DependencyLogin)
    };
    let is_settled =
        |claim: &Outcome| matches!(claim.status, Status::Pass | Status::Skip) || is_refused(claim);
    report.claims.iter().any(is_refused) && report.claims.iter().all(is_settled)
}

/// The state of one run. A claim is known by its position in the manifest's list.
struct Judging<'a> {
    manifest: &'a Manifest,
    allow_writes: bool,
    is_static: bool,
    progress: &'a dyn Fn(Progress),
    observations: Observations,
    announcements: Announcements,
    /// `None` for a claim that is still open, or that turned out to be no claim.
    outcomes: Vec<Option<Outcome>>,
    left_out: Vec<LeftOut>,
    finished: usize,
}

impl<'a> Judging<'a> {
    fn start(
        run: &Run,
        manifest: &'a Manifest,
        mut observations: Observations,
        progress: &'a dyn Fn(Progress),
    ) -> Self {
        let mut announcements = Announcements::default();
        let mut outcomes = Vec::with_capacity(manifest.claims.len());
        for Claim { header, check } in &manifest.claims {
            let reason_to_skip = run.selection.reason_to_skip(header);
            check.announce(
                &mut announcements,
                &manifest.project,
                reason_to_skip.is_none(),
            );
            if reason_to_skip.is_none() {
                check.foresee(&mut observations);
            }
            outcomes
                .push(reason_to_skip.map(|why| Outcome::skipped(header, why, &manifest.sources)));
        }
        Self {
            manifest,
            allow_writes: run.allow_writes,
            is_static: run.selection.static_only,
            progress,
            observations,
            announcements,
            finished: outcomes.iter().flatten().count(),
            outcomes,
            left_out: manifest.left_out.clone(),
        }
    }

    fn open_claims(&self) -> impl Iterator<Item = usize> {
        (0..self.outcomes.len()).filter(|index| self.outcomes[*index].is_none())
    }

    fn judge_all(&mut self, mut open: Vec<usize>, earlier_outcomes: &[Outcome]) {
        while !open.is_empty() && !self.manifest.project.cancellation.is_cancelled() {
            (self.progress)(Progress::Observing {
                judged: self.finished,
                claims: self.outcomes.len(),
            });
            let started = Instant::now();
            let answers = self.ask_judges(&open, earlier_outcomes);
            let claim_count = words::count(open.len(), "claim");
            for (index, answer) in std::mem::take(&mut open).into_iter().zip(answers) {
                match answer {
                    Ok(judgement) => self.record(index, judgement),
                    Err(_pending) => open.push(index),
                }
            }
            tracing::info!(
                "judged {claim_count} in {:.1?}; {} need more evidence",
                started.elapsed(),
                open.len()
            );
            if !open.is_empty() {
                let has_observed = self.observations.observe(&self.manifest.project);
                assert!(
                    has_observed,
                    "a judge waits for evidence that it did not ask for"
                );
            }
        }
    }

    fn ask_judges(
        &self,
        open: &[usize],
        earlier_outcomes: &[Outcome],
    ) -> Vec<Result<Judgement, Pending>> {
        let claims = &self.manifest.claims;
        let mut context = Context::new(
            &self.manifest.project,
            &self.observations,
            &self.announcements,
        );
        context.outcomes = earlier_outcomes;
        context.allow_writes = self.allow_writes;
        context.is_static = self.is_static;
        let judge = |index: &usize| {
            let Claim { header, check } = &claims[*index];
            trace::on_behalf_of(header, || check.judge(&context))
        };
        open.par_iter().map(judge).collect()
    }

    fn record(&mut self, index: usize, judgement: Judgement) {
        let claim = &self.manifest.claims[index].header;
        self.finished += 1;
        match judgement.no_claim {
            Some(why) => self.left_out.push(LeftOut {
                text: claim.subject.clone(),
                why,
                span: claim.span,
            }),
            None => {
                self.outcomes[index] =
                    Some(Outcome::judged(claim, judgement, &self.manifest.sources))
            }
        }
    }

    fn into_report(mut self) -> Report {
        let manifest = self.manifest;
        self.observations.close();
        if manifest.project.cancellation.is_cancelled() {
            let problem = Finding::new(Code::NothingDecided, Cancellation::CAUSE);
            return Report::refused(vec![problem], manifest.sources.clone());
        }
        let mut outcomes: Vec<Outcome> = self.outcomes.into_iter().flatten().collect();
        for review in &manifest.reviews {
            review(&mut outcomes);
        }
        self.left_out.sort_by_key(|reference| reference.span);
        for LeftOut { text, why, span } in &self.left_out {
            tracing::debug!("left out `{text}`{}: {why}", place_for_log(manifest, *span));
        }
        let mut report = Report::new(outcomes, manifest.gate, manifest.sources.clone());
        report.left_out = self.left_out;
        manifest.accepted.mark_known(&mut report, &manifest.project);
        report
    }
}

fn place_for_log(manifest: &Manifest, span: Span) -> String {
    let location = manifest.sources.locate(span);
    location
        .map(|location| format!(" at {location}"))
        .unwrap_or_default()
}
