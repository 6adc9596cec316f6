//! All the evidence of one run. Judges read it, and what they miss is observed in one round.

use crate::cluster::Clusters;
use crate::files::Files;
use crate::history::History;
use crate::host::Host;
use crate::network::Network;
use crate::runtime::Runtimes;
use crate::source::{Job, Pending};
use crate::supervisor::Supervisors;
use crate::system::System;
use crate::threads::OnceMaps;
use crate::workspace::Project;

#[derive(Default)]
pub struct Observations {
    pub files: Files,
    pub history: History,
    pub host: Host,
    pub network: Network,
    pub supervisors: Supervisors,
    pub runtimes: Runtimes,
    pub system: System,
    pub clusters: Clusters,
    /// What judges have worked out from the answers, such as a parsed text.
    pub derived: OnceMaps,
    /// The submodules whose documents are judged, each by its own files and history.
    pub submodules: Vec<(Project, Observations)>,
}

impl Observations {
    /// Answers every open question, with all sources at work at the same time.
    ///
    /// Returns false if there was no question.
    pub fn observe(&mut self, project: &Project) -> bool {
        let mut has_observed = false;
        for (project, observations) in &mut self.submodules {
            has_observed |= observations.observe(project);
        }
        self.files.start_reading_code(project);
        let has_run_jobs = self.run_jobs(project);
        let has_read_code = self.files.collect_code(!has_run_jobs);
        has_observed || has_run_jobs || has_read_code
    }

    fn run_jobs(&mut self, project: &Project) -> bool {
        let mut jobs: Vec<Job> = Vec::new();
        jobs.extend(self.files.jobs(project));
        jobs.extend(self.history.jobs(project));
        jobs.extend(self.host.jobs());
        jobs.extend(self.network.jobs(&project.cancellation));
        jobs.extend(self.supervisors.jobs());
        jobs.extend(self.runtimes.jobs(project));
        jobs.extend(self.system.jobs(&project.workspace));
        jobs.extend(self.clusters.jobs());
        if jobs.is_empty() {
            return false;
        }
        let (slow, quick): (Vec<_>, Vec<_>) = jobs.into_iter().partition(|job| job.is_slow);
        std::thread::scope(|scope| {
            for job in slow {
                scope.spawn(job.run);
            }
            for job in quick {
                (job.run)();
            }
        });
        true
    }

    /// Saves the cache and ends git now. Freeing all the rest takes time, and nobody waits for that.
    pub fn close(mut self) {
        self.history.close();
        for (_, inner) in std::mem::take(&mut self.submodules) {
            inner.close();
        }
        let Self {
            files,
            history,
            derived,
            ..
        } = self;
        if history.snapshots.has_answers() {
            std::thread::spawn(move || drop((files, history, derived)));
        }
    }

    /// Observes until `ask` has its answer. This is for commands that judge no claims.
    pub fn resolve<T>(
        &mut self,
        project: &Project,
        ask: impl Fn(&Self) -> Result<T, Pending>,
    ) -> T {
        loop {
            if let Ok(answer) = ask(self) {
                return answer;
            }
            assert!(
                self.observe(project),
                "a judge waits for evidence that it did not ask for"
            );
        }
    }
}
