//! Claims that something runs: under whom, on which port, how many times.

mod absent;
mod age;
mod config;
pub mod inventory;
mod keys;
mod owner;
mod plain;
mod ports;
mod running;
mod supervised;
mod target;

use serde_json::json;

use self::keys::ProcessClaim;
pub use self::keys::{ABOUT, read};
use self::ports::Listening;
pub use self::target::Target;
use self::target::{Instance, SUPERVISORS, Survey};
use crate::claim::Check;
use crate::code::Code;
use crate::finding::{Finding, Judgement, Plane};
use crate::manifest::List;
use crate::observe::supervisor::{Startup, State};
use crate::observe::{Blind, Observations, Pending};
use crate::source::Span;
use crate::words;

impl Check for ProcessClaim {
    fn announce(&self, seen: &mut Observations, selected: bool) {
        if selected && self.target.command.is_none() {
            seen.supervisors
                .units
                .foresee(self.target.name.get().clone());
        }
    }

    /// Asks the other supervisors only where the claim does not already hold without them.
    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        let claims_startup = self.target.startup.is_some();
        let counts_all = !claims_startup
            && self
                .count
                .as_ref()
                .is_some_and(|count| count.get().has_limit());
        if self.stopped.is_none() && !counts_all {
            let survey = self.target.survey_as_claimed(seen)?;
            if survey
                .up()
                .any(|instance| self.target.accepts(instance.service.startup))
            {
                let judgement = self.judge_survey(&survey, seen)?;
                if judgement.findings.is_empty() || claims_startup {
                    return Ok(judgement);
                }
            }
        }
        self.judge_survey(&self.target.survey(&SUPERVISORS, seen)?, seen)
    }
}

impl ProcessClaim {
    fn judge_survey(&self, survey: &Survey, seen: &Observations) -> Result<Judgement, Pending> {
        let meant: Vec<&Instance> = survey
            .up()
            .filter(|it| self.target.accepts(it.service.startup))
            .collect();
        let claimed_ports: Vec<u16> = self
            .ports
            .iter()
            .flat_map(List::values)
            .map(|port| port.0)
            .collect();
        let listening = ports::listening(&meant, &claimed_ports, seen)?;
        let findings = match self.stopped {
            Some(span) => self
                .judge_stopped(span, survey)
                .into_iter()
                .chain(self.judge_idle_unit(survey, seen)?)
                .collect(),
            None if meant.is_empty() => vec![self.judge_absent(survey, seen)?],
            None => self.judge_running(&meant, &listening, survey, seen)?,
        };
        Ok(evidence(survey, &listening).with(findings))
    }

    fn judge_stopped(&self, span: Span, survey: &Survey) -> Option<Finding> {
        if survey.up().next().is_none() {
            return self.unseen(survey, |_| true);
        }
        let found = words::all_of(survey.up().map(|instance| &instance.label));
        let message = format!("`{}` must not run, but does: {found}", self.target.name);
        let finding = Finding::new(Code::ProcessUnexpected, message).at(span);
        Some(finding.label(format!("it runs: {found}")).usual_help())
    }

    /// The finding for a look that may have missed an instance that counts.
    fn unseen(&self, survey: &Survey, counts: impl Fn(Startup) -> bool) -> Option<Finding> {
        // Without the process table, nothing can be matched by `command`, whoever runs it.
        let matters = |startup: Startup| {
            counts(startup) || (startup == Startup::Manual && self.target.command.is_some())
        };
        let blind = survey
            .blind
            .iter()
            .filter(|(startup, _)| matters(*startup))
            .map(|(_, blind)| blind);
        let worst = blind.min_by_key(|blind| matches!(blind, Blind::Hidden(_)))?;
        let question = format!("whether `{}` runs as claimed", self.target.name);
        Some(super::blind(
            worst,
            Code::ProcessUndecided,
            Code::ProcessError,
            &question,
        ))
    }

    fn undecided(&self, span: Span, what: &str, why: &str) -> Finding {
        Finding::new(
            Code::ProcessUndecided,
            format!("cannot tell {what} of `{}`: {why}", self.target.name),
        )
        .at(span)
    }
}

fn evidence(survey: &Survey, listening: &Listening) -> Judgement {
    let describe = |Instance { service, pids, .. }: &Instance| {
        let name = service.names.first();
        json!({ "startup": service.startup, "name": name, "image": service.image, "pid": pids.first() })
    };
    let instances: Vec<_> = survey.up().map(describe).collect();
    let troubled = survey
        .instances
        .iter()
        .filter(|instance| instance.service.state != State::Running);
    let down: Vec<_> = troubled
        .filter_map(|instance| instance.service.names.first())
        .collect();
    let is_declared = !instances.is_empty() && survey.up().all(Instance::is_only_scheduled);
    let data = json!({ "down": down, "running": !instances.is_empty(), "instances": instances, "ports": listening.ports });
    Judgement::default().seen(
        if is_declared {
            Plane::Declared
        } else {
            Plane::Live
        },
        "processes",
        data,
    )
}
