//! A process that does not run as claimed, and what is known of why.

use super::ProcessClaim;
use super::target::{Instance, Survey};
use crate::code::Code;
use crate::finding::Finding;
use crate::manifest::Setting;
use crate::observe::supervisor::{Startup, State};
use crate::observe::{Observations, Pending};
use crate::words;

impl ProcessClaim {
    pub(super) fn judge_absent(
        &self,
        survey: &Survey,
        seen: &Observations,
    ) -> Result<Finding, Pending> {
        if let Some(unseen) = self.unseen(survey, |startup| self.target.accepts(startup)) {
            return Ok(unseen);
        }
        if let (Some(claimed), Some(found)) = (&self.target.startup, survey.up().next()) {
            return Ok(self.run_by_another(claimed, found));
        }
        let most_telling = |instance: &&Instance| {
            (
                self.target.accepts(instance.service.startup),
                instance.service.state.is_unhealthy(),
            )
        };
        match survey.instances.iter().rev().max_by_key(most_telling) {
            Some(known) => self.trouble(known, seen),
            None => self.nowhere(survey, seen),
        }
    }

    fn run_by_another(&self, claimed: &Setting<Startup>, found: &Instance) -> Finding {
        let how = |startup| match startup {
            Startup::Manual => "by hand (manual)".to_owned(),
            supervisor => format!("by {supervisor}"),
        };
        let (startup, name) = (found.service.startup, &self.target.name);
        let (actual, wanted) = (how(startup), how(*claimed.get()));
        Finding::new(
            Code::ProcessStartup,
            format!("`{name}` is run {actual}, not {wanted}"),
        )
        .at(claimed.span)
        .label(format!("{} is run {actual}", found.label))
        .help(format!(
            "stop it and have it run {wanted}, or claim `startup = \"{startup}\"`"
        ))
    }

    /// The finding for a name that no process has and no supervisor knows.
    fn nowhere(&self, survey: &Survey, seen: &Observations) -> Result<Finding, Pending> {
        let name = &self.target.name;
        let finding = Finding::new(Code::ProcessNotRunning, format!("`{name}` is not running"));
        if self.target.command.is_some() {
            return Ok(finding
                .label("no command line matches")
                .help("start it, or correct `command`"));
        }
        if let Some(other) = survey.other_projects.first() {
            let help = format!(
                "start it; if that of the project `{other}` is meant, set `project = \"{other}\"`"
            );
            return Ok(finding
                .label(format!("only the project `{other}` runs one"))
                .help(help));
        }
        if self.target.only_own_project {
            return Ok(finding
                .label("it has no container")
                .help(format!("start it: `docker compose up -d {name}`")));
        }
        let finding = finding.label("nothing has this name");
        Ok(match self.similar_name(seen)? {
            Some(near) => finding.help(format!("start it; or did you mean `{near}`, which runs?")),
            None => finding.usual_help(),
        })
    }

    fn similar_name<'a>(&self, seen: &'a Observations) -> Result<Option<&'a str>, Pending> {
        let name = self.target.name.get().as_str();
        let processes = seen
            .processes
            .get(&())?
            .iter()
            .flat_map(|table| table.others());
        let others: Vec<&str> = processes
            .map(|process| process.name())
            .filter(|other| *other != name)
            .collect();
        let extends = |other: &&str| {
            other
                .strip_prefix(name)
                .is_some_and(|rest| rest.starts_with(['-', '_', '.']))
        };
        Ok(others
            .iter()
            .copied()
            .find(extends)
            .or_else(|| words::nearest(name, others)))
    }

    /// The finding for a service that is down or unhealthy, with what its supervisor knows.
    pub(super) fn trouble(
        &self,
        instance: &Instance,
        seen: &Observations,
    ) -> Result<Finding, Pending> {
        let service = &instance.service;
        let (code, verdict, why) = match &service.state {
            State::Failed(why) | State::Struggling(why) => {
                (Code::ProcessUnhealthy, "is unhealthy", why.as_str())
            }
            State::Down(why) => (Code::ProcessNotRunning, "is not running", why.as_str()),
            State::Running => (Code::ProcessNotRunning, "is not running", "has just ended"),
        };
        let why = match instance.inspection(seen)? {
            Some(Ok(container)) if !container.troubles.is_empty() => {
                format!("{why} ({})", container.troubles.join("; "))
            }
            _ => why.to_owned(),
        };
        let help = match (&service.logs, &service.restart) {
            (Some(logs), Some(restart)) => format!("see why with `{logs}`, then run `{restart}`"),
            _ if service.startup == Startup::Cron => "start the cron daemon".to_owned(),
            _ => "start it".to_owned(),
        };
        let message = format!("`{}` {verdict}: {} {why}", self.target.name, instance.label);
        Ok(Finding::new(code, message)
            .label(format!("it {why}"))
            .help(help))
    }
}
