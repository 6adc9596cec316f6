//! A process that runs: every key of its claim, judged together.

use indexmap::IndexSet;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::words;
use truth_observe::{Pending, ask_all};

use super::ProcessClaim;
use super::instance::{Instance, Survey};
use super::ports::Listening;
use crate::claim::{Context, List};

impl ProcessClaim {
    pub(super) fn judge_running(
        &self,
        meant: &[&Instance],
        listening: &Listening,
        survey: &Survey,
        context: &Context,
    ) -> Result<Vec<Finding>, Pending> {
        if let Some(ambiguous) = self.in_several_projects(meant) {
            return Ok(vec![ambiguous]);
        }
        // All are asked before any answer is needed, so that they share one round.
        let health = self.judge_health(meant, survey, context);
        let claimed_ports = self.ports.iter().flat_map(List::iter);
        let ports =
            ask_all(claimed_ports.map(|port| self.judge_port(port, meant, listening, context)));
        let users = ask_all(
            meant
                .iter()
                .map(|instance| self.judge_user(instance, context)),
        );
        let ages = ask_all(
            meant
                .iter()
                .map(|instance| self.judge_age(instance, context)),
        );
        let enabled = self.judge_enabled(meant, context);

        let mut findings = Vec::new();
        findings.extend(health?);
        findings.extend(self.judge_count(meant));
        findings.extend(worst(users?));
        findings.extend(worst(ages?));
        findings.extend(enabled?);
        findings.extend(ports?.into_iter().flatten());
        findings.extend(self.judge_image(meant));
        findings.extend(self.judge_project(meant));
        findings.extend(self.judge_schedule(meant));
        self.allow_for_gaps(&mut findings, meant, survey);
        findings.sort_by_key(|finding| finding.span);
        Ok(findings)
    }

    fn in_several_projects(&self, meant: &[&Instance]) -> Option<Finding> {
        let found_by_name = meant.iter().filter(|instance| instance.pids.is_empty());
        let projects: IndexSet<_> = found_by_name
            .filter_map(|instance| instance.service.project.as_ref())
            .collect();
        if projects.len() < 2 || self.target.project.is_some() {
            return None;
        }
        let message = format!(
            "cannot tell which `{}` is meant: the projects {} each have one",
            self.target.name,
            words::all_of(&projects)
        );
        Some(Finding::new(Code::ProcessUndecided, message).help("name the project with `project`"))
    }

    /// A failed copy counts beside running ones of the same supervisor.
    fn judge_health(
        &self,
        meant: &[&Instance],
        survey: &Survey,
        context: &Context,
    ) -> Result<Option<Finding>, Pending> {
        let shares_supervisor = |other: &Instance| {
            meant
                .iter()
                .any(|up| up.service.startup == other.service.startup)
        };
        let unhealthy = survey
            .instances
            .iter()
            .find(|instance| instance.service.state.is_unhealthy() && shares_supervisor(instance));
        unhealthy
            .map(|instance| self.trouble(instance, context))
            .transpose()
    }

    /// Withdraws the findings that a gap in the survey could have overturned, and reports the gap.
    fn allow_for_gaps(&self, findings: &mut Vec<Finding>, meant: &[&Instance], survey: &Survey) {
        let Some(unseen) = self.unseen(survey, |startup| self.target.accepts(startup)) else {
            return;
        };
        let count = self.count.as_ref().map(|count| *count.get());
        let seem_too_few = count.is_some_and(|count| count.is_more_than(meant.len()));
        let may_be_too_many = count.is_some_and(|count| count.has_limit());
        let is_in_unlisted_container = meant
            .iter()
            .any(|instance| instance.traits().runs_containers && !instance.is_container());
        findings.retain(|finding| match finding.code {
            Code::ProcessCount => !seem_too_few,
            Code::ProcessConfig | Code::ProcessPort => !is_in_unlisted_container,
            _ => true,
        });
        if seem_too_few || may_be_too_many || is_in_unlisted_container {
            findings.push(unseen);
        }
    }
}

/// One finding for all the instances: drift, if any has it.
fn worst(findings: Vec<Option<Finding>>) -> Option<Finding> {
    findings
        .into_iter()
        .flatten()
        .min_by_key(|finding| !finding.is_drift())
}
