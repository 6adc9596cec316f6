//! A process that runs: all that is claimed of it, with its count and its user.

use indexmap::IndexSet;

use super::ProcessClaim;
use super::ports::{Listening, judge_port};
use super::target::{Instance, Survey};
use crate::code::Code;
use crate::finding::Finding;
use crate::manifest::List;
use crate::observe::process::Details;
use crate::observe::supervisor::Startup;
use crate::observe::{Observations, Pending, all};
use crate::words;

impl ProcessClaim {
    pub(super) fn judge_running(
        &self,
        meant: &[&Instance],
        listening: &Listening,
        survey: &Survey,
        seen: &Observations,
    ) -> Result<Vec<Finding>, Pending> {
        if let Some(ambiguous) = self.in_several_projects(meant) {
            return Ok(vec![ambiguous]);
        }
        // A failed copy counts beside running ones of the same supervisor.
        let is_sick = |it: &&Instance| {
            it.service.state.is_unhealthy()
                && meant
                    .iter()
                    .any(|up| up.service.startup == it.service.startup)
        };
        let sick = survey
            .instances
            .iter()
            .find(is_sick)
            .map(|instance| self.trouble(instance, seen))
            .transpose();
        let claimed_ports = self.ports.iter().flat_map(List::iter);
        let ports =
            all(claimed_ports
                .map(|port| judge_port(&self.target.name, port, meant, listening, seen)));
        let users = all(meant.iter().map(|instance| self.judge_user(instance, seen)));
        let ages = all(meant.iter().map(|instance| self.judge_age(instance, seen)));
        let enabled = self.judge_enabled(meant, seen);

        let single = [
            sick?,
            self.judge_count(meant),
            worst(users?),
            worst(ages?),
            enabled?,
        ];
        let mut findings: Vec<_> = single
            .into_iter()
            .chain(ports?)
            .flatten()
            .chain(self.judge_config(meant))
            .collect();
        self.allow_for_unseen(&mut findings, meant, survey);
        findings.sort_by_key(|finding| finding.span);
        Ok(findings)
    }

    fn in_several_projects(&self, meant: &[&Instance]) -> Option<Finding> {
        let containers = meant.iter().filter(|instance| instance.pids.is_empty());
        let projects: IndexSet<_> = containers
            .filter_map(|instance| instance.service.project.as_ref())
            .collect();
        (projects.len() > 1 && self.target.project.is_none()).then(|| {
            let (name, projects) = (&self.target.name, words::all_of(&projects));
            let message = format!(
                "cannot tell which `{name}` is meant: the projects {projects} each have one"
            );
            Finding::new(Code::ProcessUndecided, message).help("name the project with `project`")
        })
    }

    /// Withdraws the findings that a look which failed could have overturned, and says that it failed.
    fn allow_for_unseen(&self, findings: &mut Vec<Finding>, meant: &[&Instance], survey: &Survey) {
        let Some(unseen) = self.unseen(survey, |startup| self.target.accepts(startup)) else {
            return;
        };
        let count = self.count.as_ref().map(|count| *count.get());
        let is_short = count.is_some_and(|count| count.is_more_than(meant.len()));
        let needs_engine = meant
            .iter()
            .any(|it| it.service.startup == Startup::Docker && it.engine.is_none());
        findings.retain(|finding| match finding.code {
            Code::ProcessCount => !is_short,
            Code::ProcessConfig | Code::ProcessPort => !needs_engine,
            _ => true,
        });
        if is_short || needs_engine || count.is_some_and(|count| count.has_limit()) {
            findings.push(unseen);
        }
    }

    fn judge_count(&self, instances: &[&Instance]) -> Option<Finding> {
        let claimed = self.count.as_ref()?;
        let help = match claimed.get() {
            count if count.is_less_than(instances.len()) => {
                "stop the extra ones, or correct the claim"
            }
            count if !count.is_more_than(instances.len()) => return None,
            _ if instances.iter().any(|instance| instance.pids.len() > 1) => {
                "workers count with the process that forked them; to count them, match them with `command`"
            }
            _ => "start the missing ones, or correct the claim",
        };
        let message = format!(
            "`{}` has {}, not {claimed}",
            self.target.name,
            words::count(instances.len(), "instance")
        );
        let label = words::all_of(instances.iter().map(|instance| &instance.label));
        Some(
            Finding::new(Code::ProcessCount, message)
                .at(claimed.span)
                .label(label)
                .help(help),
        )
    }

    fn judge_user(
        &self,
        instance: &Instance,
        seen: &Observations,
    ) -> Result<Option<Finding>, Pending> {
        let Some(claimed) = &self.user else {
            return Ok(None);
        };
        let users = users(instance, seen)?;
        let Some((top, workers)) = users.split_first() else {
            return Ok(Some(
                self.undecided(claimed.span, "the user", "it is not shown")
                    .usual_help(),
            ));
        };
        let is_root = |name: &str| ["root", "0"].contains(&name);
        let fits = |names: &Vec<String>| {
            names
                .iter()
                .any(|name| name == claimed.get() || (is_root(name) && is_root(claimed.get())))
        };
        // A master may keep root while its workers drop it.
        if fits(top) || (!workers.is_empty() && workers.iter().all(fits)) {
            return Ok(None);
        }
        let message = format!(
            "`{}` runs as {}, not as {claimed}",
            self.target.name, top[0]
        );
        let label = format!("{} runs as {}", instance.label, top[0]);
        Ok(Some(
            Finding::new(Code::ProcessUser, message)
                .at(claimed.span)
                .label(label)
                .usual_help(),
        ))
    }
}

/// For each of an instance's processes, the topmost first, what its user goes by: a name, a uid or both.
fn users(instance: &Instance, seen: &Observations) -> Result<Vec<Vec<String>>, Pending> {
    // A container's user is named by its own passwd file, not by the host's.
    if let Some(look) = instance.inspection(seen)? {
        return Ok(look
            .iter()
            .map(|container| vec![container.user.clone()])
            .collect());
    }
    if instance.pids.is_empty() {
        return Ok(instance
            .service
            .user
            .iter()
            .map(|user| vec![user.clone()])
            .collect());
    }
    let names = |details: &Details| -> Vec<String> {
        details
            .user
            .iter()
            .cloned()
            .chain(details.uid.map(|uid| uid.to_string()))
            .collect()
    };
    let details = seen
        .process_details
        .get_all(instance.pids.iter().copied())?;
    Ok(details
        .into_iter()
        .map(names)
        .filter(|names| !names.is_empty())
        .collect())
}

/// One finding for all the instances: drift, if any has it.
fn worst(findings: Vec<Option<Finding>>) -> Option<Finding> {
    findings
        .into_iter()
        .flatten()
        .min_by_key(|finding| !finding.is_drift())
}
