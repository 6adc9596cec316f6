//! A process and a unit in goss's narrower sense, in which no supervisor has a say.

use serde_json::{Value, json};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::judgement::{Judgement, Plane};
use truth_model::span::Span;
use truth_model::words;
use truth_observe::host::{Process, ProcessTable};
use truth_observe::{Observed, Pending};

use super::UNSEEN;
use crate::claim::{Check, Context, Setting};
use crate::resource::{Expected, Property, Resource, Stop, Wording, seen};

/// A process that has exactly this name in the kernel.
pub struct ShortNameClaim(pub Expected);

impl Resource for ShortNameClaim {
    type Item<'a> = &'a Process;
    const WORDING: Wording = Wording {
        kind: "processes",
        noun: "",
        present: "is running",
        absent: "is not running",
        missing: Code::ProcessNotRunning,
        unexpected: Code::ProcessUnexpected,
        differs: Code::ProcessConfig,
    };

    fn expected(&self) -> &Expected {
        &self.0
    }

    fn find<'a>(&self, context: &Context<'a>) -> Result<Option<&'a Process>, Stop> {
        let table = seen(context.host.processes.get(&())?)?;
        match table
            .others()
            .find(|process| process.short_name == *self.0.name.get())
        {
            None if table.is_partial => Err(Stop::Unseen(ProcessTable::others_are_hidden())),
            found => Ok(found),
        }
    }

    fn property(&self, _: &&Process, _: &str, _: &Context) -> Result<Property, Stop> {
        Ok(Property::of(Value::Null))
    }

    fn evidence(&self, process: &&Process) -> Value {
        json!({ "pid": process.pid })
    }

    fn explain(
        &self,
        finding: Finding,
        found: Option<&&Process>,
        context: &Context,
    ) -> Result<Finding, Pending> {
        let table = context.host.processes.get(&())?.for_hint();
        let by_other_name = table.and_then(|table| table.named(self.0.name.get()).next());
        Ok(match (found, by_other_name) {
            (Some(process), _) => finding.label(format!("it runs as pid {}", process.pid)),
            (None, Some(other)) => finding.help(format!(
                "goss goes by the kernel's short name, which for pid {} is `{}`",
                other.pid, other.short_name
            )),
            (None, None) => finding.help("start it, or correct the name"),
        })
    }
}

/// A systemd unit, as `systemctl is-active` and `is-enabled` see it.
pub struct UnitClaim {
    pub name: String,
    pub running: Option<Setting<bool>>,
    pub enabled: Option<Setting<bool>>,
}

impl Check for UnitClaim {
    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let name = &self.name;
        let unit = match context.system.units.get(name)? {
            Observed::Seen(unit) => unit,
            Observed::Unseen(error) => {
                return Ok(UNSEEN
                    .finding(error, &format!("the state of `{name}`"))
                    .into());
            }
        };
        let differs = |claimed: &Option<Setting<bool>>, actual| {
            claimed
                .as_ref()
                .filter(|claimed| *claimed.get() != actual)
                .map(|claimed| claimed.span)
        };
        let running = differs(&self.running, unit.is_active).map(|span| match unit.is_active {
            true => self.finding(Code::ProcessUnexpected, span, "is running", "stop"),
            false => self.finding(Code::ProcessNotRunning, span, "is not running", "start"),
        });
        let enabled = differs(&self.enabled, unit.is_enabled).map(|span| match unit.is_enabled {
            true => self.finding(Code::ProcessConfig, span, "is enabled", "disable"),
            false => self.finding(Code::ProcessConfig, span, "is not enabled", "enable"),
        });
        let evidence = json!({ "running": unit.is_active, "enabled": unit.is_enabled });
        Ok(
            Judgement::of(running.into_iter().chain(enabled)).with_evidence(
                Plane::Live,
                "systemd",
                evidence,
            ),
        )
    }
}

impl UnitClaim {
    fn finding(&self, code: Code, span: Span, state: &str, verb: &str) -> Finding {
        let unit = words::shell_word(&self.name);
        Finding::new(code, format!("the service `{}` {state}", self.name))
            .at(span)
            .label(format!("it {state}"))
            .help(format!(
                "run `systemctl {verb} {unit}`, or correct the claim"
            ))
    }
}
