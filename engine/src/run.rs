//! One run: judge, observe what the judges asked for, and again until none asks.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::claim::Claim;
use crate::finding::Judgement;
use crate::manifest::Manifest;
use crate::observe::Observations;
use crate::report::{LeftOut, Outcome, Report, Verdict};
use crate::select::Selection;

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

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

impl Run {
    /// Observes the host once and judges every selected claim.
    pub fn check(&self, manifest: &Manifest, progress: &dyn Fn(Progress)) -> Report {
        let problems = self.selection.problems(&manifest.claims);
        if !problems.is_empty() {
            return Report::refused(problems, manifest.sources.clone());
        }
        let mut seen = Observations::new(manifest.project.clone());
        seen.allow_writes = self.allow_writes;
        self.judge(manifest, seen, progress)
    }

    /// Looks again until the verdict is PASS or the time is up, and gives the last report.
    pub fn wait(
        &self,
        manifest: &Manifest,
        patience: Duration,
        progress: &dyn Fn(Progress),
    ) -> Report {
        let started = Instant::now();
        // A write is sent once, in a last look, and not on every try.
        let reading = Run {
            allow_writes: false,
            ..self.clone()
        };
        let mut pause = FIRST_PAUSE;
        loop {
            let report = reading.check(manifest, progress);
            let left = patience.saturating_sub(started.elapsed());
            let hopeless = report.summary.skip == report.claims.len();
            let only_writes_left =
                self.allow_writes && report.summary.fail + report.summary.error == 0;
            if report.verdict == Verdict::Pass || left.is_zero() || hopeless || only_writes_left {
                return if self.allow_writes {
                    self.check(manifest, progress)
                } else {
                    report
                };
            }
            progress(Progress::Waiting(&report));
            std::thread::sleep(pause.min(left));
            pause = (pause * 3 / 2).min(LONGEST_PAUSE);
        }
    }

    /// Judges on top of what has been seen already.
    pub fn judge(
        &self,
        manifest: &Manifest,
        mut seen: Observations,
        progress: &dyn Fn(Progress),
    ) -> Report {
        let Manifest {
            claims, sources, ..
        } = manifest;
        let mut outcomes: Vec<Option<Outcome>> = claims
            .iter()
            .map(|claim| {
                self.selection
                    .skips(claim)
                    .map(|why| Outcome::skipped(claim, why, sources))
            })
            .collect();
        for (claim, skipped) in claims.iter().zip(&outcomes) {
            claim.check.announce(&mut seen, skipped.is_none());
        }
        let mut left_out = manifest.left_out.clone();
        let mut judged = outcomes.iter().flatten().count();
        for last in [false, true] {
            let mut open: Vec<(usize, &Claim)> = claims
                .iter()
                .enumerate()
                .filter(|(at, claim)| claim.last == last && outcomes[*at].is_none())
                .collect();
            if last && !open.is_empty() {
                seen.outcomes = std::sync::Arc::new(outcomes.iter().flatten().cloned().collect());
            }
            while !open.is_empty() {
                progress(Progress::Observing {
                    judged,
                    claims: claims.len(),
                });
                let answers: Vec<_> = open
                    .par_iter()
                    .map(|(_, claim)| claim.check.judge(&seen))
                    .collect();
                for ((at, claim), answer) in std::mem::take(&mut open).into_iter().zip(answers) {
                    judged += usize::from(answer.is_ok());
                    match answer {
                        Ok(Judgement {
                            no_claim: Some(why),
                            ..
                        }) => {
                            left_out.push(LeftOut {
                                text: claim.subject.clone(),
                                why,
                                span: claim.span,
                            });
                        }
                        Ok(judgement) => {
                            outcomes[at] = Some(Outcome::judged(claim, judgement, sources))
                        }
                        Err(_pending) => open.push((at, claim)),
                    }
                }
                let observed = seen.observe();
                assert!(
                    observed || open.is_empty(),
                    "a judge waits for evidence that it did not ask for"
                );
            }
        }
        left_out.sort_by_key(|it| it.span);
        let mut outcomes: Vec<Outcome> = outcomes.into_iter().flatten().collect();
        crate::check::review(&mut outcomes);
        Report {
            left_out,
            ..Report::new(outcomes, manifest.gate, sources.clone())
        }
    }
}
