//! Claims that something runs: under whom, on which port, how many times.

pub mod inventory;
mod owner;
mod plain;
mod ports;
mod target;
mod traits;

use serde_json::json;

pub use self::target::Target;
use self::target::{Instance, SUPERVISORS, Survey};
use self::traits::Count;
use crate::claim::Check;
use crate::code::Code;
use crate::finding::{Finding, Judgement, Plane};
use crate::manifest::values::Port;
use crate::manifest::{Entry, Keys, List, Setting, Shape};
use crate::observe::supervisor::{Startup, State};
use crate::observe::{Blind, Observations, Pending, all};
use crate::paths::FileGlob;
use crate::source::Span;
use crate::words;

pub struct ProcessClaim {
    target: Target,
    /// The place of `running = false`.
    stopped: Option<Span>,
    ports: Option<List<Port>>,
    count: Option<Setting<Count>>,
    user: Option<Setting<String>>,
    newer_than: Option<List<FileGlob>>,
    image: Option<Setting<String>>,
    enabled: Option<Setting<bool>>,
    schedule: Option<Setting<String>>,
}

pub fn read(keys: &mut Keys, entry: &mut Entry) -> Option<ProcessClaim> {
    let claim = ProcessClaim {
        target: Target::read(keys, entry.subject.clone(), entry.hint, entry.scope),
        stopped: keys.take::<bool>("running").filter(|running| !running.get()).map(|running| running.span),
        ports: keys.some("port"),
        count: keys.take("count"),
        user: keys.take("user"),
        newer_than: keys.globs("newer_than", &entry.scope.folder),
        image: keys.take("image"),
        enabled: keys.take("enabled"),
        schedule: keys.take("schedule"),
    };
    if claim.stopped.is_some() && !entry.imported {
        keys.refuse("`running = false`", &["port", "count", "user", "newer_than", "image", "schedule"]);
    }
    Some(claim)
}

impl Check for ProcessClaim {
    fn announce(&self, seen: &mut Observations, selected: bool) {
        if selected && self.target.command.is_none() {
            seen.supervisors.units.foresee(self.target.name.get().clone());
        }
    }

    /// Asks the other supervisors only where the claim does not already hold without them.
    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        let claimed = self.target.claimed_startup();
        let counts_all = claimed.is_none() && self.count.as_ref().is_some_and(|count| count.get().has_limit());
        if self.stopped.is_none() && !counts_all {
            let survey = self.target.survey(claimed.filter(|it| SUPERVISORS.contains(it)).as_slice(), seen)?;
            if survey.instances.iter().any(|it| it.is_up() && self.target.accepts(it.service.startup)) {
                let judgement = self.judge_survey(&survey, seen)?;
                if judgement.findings.is_empty() || claimed.is_some() {
                    return Ok(judgement);
                }
            }
        }
        self.judge_survey(&self.target.survey(&SUPERVISORS, seen)?, seen)
    }
}

impl ProcessClaim {
    fn judge_survey(&self, survey: &Survey, seen: &Observations) -> Result<Judgement, Pending> {
        let up: Vec<&Instance> = survey.instances.iter().filter(|instance| instance.is_up()).collect();
        let meant: Vec<&Instance> = up.iter().copied().filter(|it| self.target.accepts(it.service.startup)).collect();
        let claimed_ports: Vec<u16> = self.ports.iter().flat_map(|ports| ports.values()).map(|port| port.0).collect();
        let listening = ports::listening(&meant, &claimed_ports, seen)?;
        let findings = match self.stopped {
            Some(span) => {
                let known: Vec<_> =
                    survey.instances.iter().filter(|it| it.service.startup == Startup::Systemd).collect();
                let enabled = self
                    .judge_config(&known, seen)?
                    .into_iter()
                    .filter(|it| self.enabled.as_ref().is_some_and(|key| key.span == it.span));
                self.judge_stopped(span, &up, survey).into_iter().chain(enabled).collect()
            }
            None if meant.is_empty() => vec![self.judge_absent(&up, survey, seen)?],
            None => self.judge_running(&meant, &listening, survey, seen)?,
        };
        let describe = |it: &&Instance| json!({ "startup": it.service.startup, "name": it.service.names.first(), "image": it.service.image, "pid": it.pids.first() });
        let down: Vec<_> = survey
            .instances
            .iter()
            .filter(|it| it.service.state != State::Running)
            .filter_map(|it| it.service.names.first())
            .collect();
        let data = json!({ "down": down, "running": !up.is_empty(), "instances": up.iter().map(describe).collect::<Vec<_>>(), "ports": listening.ports });
        // A cron job is known from its table alone.
        let is_declared =
            !up.is_empty() && up.iter().all(|it| it.service.startup == Startup::Cron && it.pids.is_empty());
        Ok(Judgement::of(findings).seen(if is_declared { Plane::Declared } else { Plane::Live }, "processes", data))
    }

    /// The finding for a look that may have missed an instance that counts.
    fn unseen(&self, survey: &Survey, counts: impl Fn(Startup) -> bool) -> Option<Finding> {
        // Without the process table, nothing can be matched by `command`, whoever runs it.
        let matters =
            |startup: Startup| counts(startup) || (startup == Startup::Manual && self.target.command.is_some());
        let blind = survey.blind.iter().filter(|(startup, _)| matters(*startup)).map(|(_, blind)| blind);
        let blind = blind.min_by_key(|blind| matches!(blind, Blind::Hidden(_)))?;
        let finding = super::blind(
            blind,
            Code::ProcessUndecided,
            Code::ProcessError,
            &format!("whether `{}` runs as claimed", self.target.name),
        );
        let help = "bring the supervisor up; or, if it does not run this process, say who does with `startup`";
        Some(if finding.help.is_none() { finding.help(help) } else { finding })
    }

    fn judge_stopped(&self, span: Span, up: &[&Instance], survey: &Survey) -> Option<Finding> {
        if up.is_empty() {
            return self.unseen(survey, |_| true);
        }
        let found = words::all_of(up.iter().map(|it| &it.label));
        let finding =
            Finding::new(Code::ProcessUnexpected, format!("`{}` must not run, but does: {found}", self.target.name));
        Some(finding.at(span).label(format!("it runs: {found}")).help("stop it, or drop the claim"))
    }

    fn judge_absent(&self, up: &[&Instance], survey: &Survey, seen: &Observations) -> Result<Finding, Pending> {
        let name = &self.target.name;
        if let Some(unseen) = self.unseen(survey, |startup| self.target.accepts(startup)) {
            return Ok(unseen);
        }
        if let (Some(claimed), Some(found)) = (&self.target.startup, up.first()) {
            let how = |startup: Startup| {
                if startup == Startup::Manual { "by hand (manual)".to_owned() } else { format!("by {startup}") }
            };
            let (actual, wanted) = (how(found.service.startup), how(*claimed.get()));
            return Ok(Finding::new(Code::ProcessStartup, format!("`{name}` is run {actual}, not {wanted}"))
                .at(claimed.span)
                .label(format!("{} is run {actual}", found.label))
                .help(format!(
                    "stop it and have it run {wanted}, or claim `startup = \"{}\"`",
                    found.service.startup
                )));
        }
        let rank = |it: &&Instance| {
            (!self.target.accepts(it.service.startup), !matches!(it.service.state, State::Unhealthy(..)))
        };
        if let Some(known) = survey.instances.iter().min_by_key(rank) {
            return self.trouble(known, seen);
        }
        let (label, help) = match (&self.target.command, survey.other_projects.first(), self.nearest(seen)?) {
            (Some(_), ..) => ("no command line matches".to_owned(), "start it, or correct `command`".to_owned()),
            (_, Some(other), _) => (
                format!("only the project `{other}` runs one"),
                format!("start it; if that of the project `{other}` is meant, set `project = \"{other}\"`"),
            ),
            _ if self.target.only_own_project => {
                ("it has no container".to_owned(), format!("start it: `docker compose up -d {name}`"))
            }
            (_, _, Some(near)) => {
                ("nothing has this name".to_owned(), format!("start it; or did you mean `{near}`, which runs?"))
            }
            _ => (
                "nothing has this name".to_owned(),
                "start it; if it goes by another name, match it with `command = \"REGEX\"`".to_owned(),
            ),
        };
        Ok(Finding::new(Code::ProcessNotRunning, format!("`{name}` is not running")).label(label).help(help))
    }

    fn nearest<'a>(&self, seen: &'a Observations) -> Result<Option<&'a str>, Pending> {
        let names = seen.processes.get(&())?.iter().flat_map(|table| table.others()).map(|process| process.name());
        let name = self.target.name.get();
        let names: Vec<&str> = names.filter(|other| other != name).collect();
        let longer = || {
            names
                .iter()
                .copied()
                .find(|other| other.strip_prefix(name.as_str()).is_some_and(|rest| rest.starts_with(['-', '_', '.'])))
        };
        Ok(longer().or_else(|| words::nearest(name, names.iter().copied())))
    }

    /// The finding for a service that is down or unhealthy, with what its supervisor knows.
    fn trouble(&self, instance: &Instance, seen: &Observations) -> Result<Finding, Pending> {
        let (code, verdict, why) = match &instance.service.state {
            State::Unhealthy(why, _) => (Code::ProcessUnhealthy, "is unhealthy", why.as_str()),
            State::Down(why) => (Code::ProcessNotRunning, "is not running", why.as_str()),
            State::Running => (Code::ProcessNotRunning, "is not running", "has just ended"),
        };
        let troubles =
            instance.inspection(seen)?.into_iter().flatten().map(|it| it.troubles.join("; ")).find(|it| !it.is_empty());
        let why = troubles.map_or(why.to_owned(), |troubles| format!("{why} ({troubles})"));
        let help = match (&instance.service.logs, &instance.service.restart) {
            (Some(logs), Some(restart)) => format!("see why with `{logs}`, then run `{restart}`"),
            _ if instance.service.startup == Startup::Cron => "start the cron daemon".to_owned(),
            _ => "start it".to_owned(),
        };
        Ok(Finding::new(code, format!("`{}` {verdict}: {} {why}", self.target.name, instance.label))
            .label(format!("it {why}"))
            .help(help))
    }

    fn judge_running(
        &self,
        meant: &[&Instance],
        listening: &ports::Listening,
        survey: &Survey,
        seen: &Observations,
    ) -> Result<Vec<Finding>, Pending> {
        let name = &self.target.name;
        let projects: indexmap::IndexSet<_> =
            meant.iter().filter(|it| it.pids.is_empty()).filter_map(|it| it.service.project.as_ref()).collect();
        if projects.len() > 1 && self.target.project.is_none() {
            let message =
                format!("cannot tell which `{name}` is meant: the projects {} each have one", words::all_of(&projects));
            return Ok(vec![Finding::new(Code::ProcessUndecided, message).help("name the project with `project`")]);
        }
        // A failed copy counts beside running ones of the same supervisor.
        let is_sick = |it: &&Instance| {
            matches!(it.service.state, State::Unhealthy(..))
                && meant.iter().any(|up| up.service.startup == it.service.startup)
        };
        let sick = survey.instances.iter().find(is_sick).map(|instance| self.trouble(instance, seen)).transpose();
        let ports = all(self
            .ports
            .iter()
            .flat_map(List::iter)
            .map(|port| ports::judge_port(name, port, meant, listening, seen)));
        let users = all(meant.iter().map(|instance| self.judge_user(instance, seen)));
        let ages = all(meant.iter().map(|instance| self.judge_age(instance, seen)));
        let config = self.judge_config(meant, seen)?;
        let worst =
            |findings: Vec<Option<Finding>>| findings.into_iter().flatten().min_by_key(|finding| !finding.is_drift());
        let mut findings: Vec<_> = [sick?, self.judge_count(meant), worst(users?), worst(ages?)]
            .into_iter()
            .chain(ports?)
            .flatten()
            .chain(config)
            .collect();
        // An instance that went unseen could hold the port, or change the count.
        let count_is_open =
            self.count.as_ref().is_some_and(|it| it.get().has_limit() || it.get().is_short_of(meant.len()));
        let is_open = |finding: &Finding| match finding.code {
            Code::ProcessCount => self.count.as_ref().is_some_and(|it| it.get().is_short_of(meant.len())),
            code => code == Code::ProcessConfig || code == Code::ProcessPort,
        };
        let engine_is_needed = meant.iter().any(|it| it.service.startup == Startup::Docker && it.engine.is_none());
        if let Some(unseen) =
            self.unseen(survey, |it| self.target.accepts(it)).filter(|_| count_is_open || engine_is_needed)
        {
            findings.retain(|finding| !is_open(finding) || (finding.code != Code::ProcessCount && !engine_is_needed));
            findings.push(unseen);
        }
        findings.sort_by_key(|finding| finding.span);
        Ok(findings)
    }
}

impl Shape for Startup {}
