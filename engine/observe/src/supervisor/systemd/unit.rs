//! One unit's properties, and what they say of its state.

use std::collections::HashMap;

use truth_model::words;
use truth_syntax::wildcard;

use super::manager::Manager;
use crate::supervisor::{Service, Startup, State};

#[rustfmt::skip]
pub const PROPERTIES: &[&str] = &[
    "Id", "Names", "LoadState", "ActiveState", "SubState", "Result", "UnitFileState", "MainPID",
    "ControlGroup", "NRestarts", "ExecMainStatus", "User", "Listen", "Type", "TriggeredBy",
    "ConsistsOf", "Wants", "Requires", "ExecStart",
];
const TRIGGER_TYPES: [&str; 3] = [".socket", ".timer", ".path"];
const ENABLED_STATES: [&str; 4] = ["enabled", "enabled-runtime", "alias", "generated"];

pub struct Unit {
    manager: Manager,
    /// A property such as `Listen` can be given several times.
    properties: HashMap<String, Vec<String>>,
}

impl Unit {
    pub fn parse(block: &str, manager: Manager) -> Self {
        let mut properties: HashMap<_, Vec<_>> = HashMap::new();
        for (key, value) in block.lines().filter_map(|line| line.split_once('=')) {
            properties
                .entry(key.to_owned())
                .or_default()
                .push(value.to_owned());
        }
        Self {
            manager,
            properties,
        }
    }

    fn all(&self, key: &str) -> &[String] {
        self.properties.get(key).map_or(&[], Vec::as_slice)
    }

    fn get(&self, key: &str) -> &str {
        self.all(key).first().map_or("", String::as_str)
    }

    fn non_empty(&self, key: &str) -> Option<&str> {
        Some(self.get(key)).filter(|value| !value.is_empty())
    }

    pub fn first_values(&self) -> HashMap<String, String> {
        self.properties
            .keys()
            .map(|key| (key.clone(), self.get(key).to_owned()))
            .collect()
    }

    pub fn id(&self) -> &str {
        self.get("Id")
    }

    /// A unit whose file was deleted still exists for as long as it runs.
    pub fn exists(&self) -> bool {
        self.get("LoadState") != "not-found" || self.get("ActiveState") != "inactive"
    }

    pub fn matches_any(&self, patterns: &[String]) -> bool {
        let mut names = self.get("Names").split(' ');
        names.any(|name| {
            patterns
                .iter()
                .any(|pattern| wildcard::matches(pattern, name))
        })
    }

    pub fn is_trigger(&self) -> bool {
        TRIGGER_TYPES
            .iter()
            .any(|ending| self.id().ends_with(ending))
    }

    fn names_in(&self, key: &str) -> impl Iterator<Item = &str> {
        // A name with a backslash is quoted.
        let names = self.get(key).split_whitespace();
        names.filter(|name| !name.starts_with('"'))
    }

    /// The units that `service_among` and `services_of_parts` need to see.
    pub fn relatives(&self) -> impl Iterator<Item = &str> {
        self.names_in("TriggeredBy").chain(self.part_names())
    }

    fn wants(&self, name: &str) -> bool {
        let mut wanted = self.names_in("Wants").chain(self.names_in("Requires"));
        wanted.any(|wanted| wanted == name)
    }

    /// The services that do the work of a unit without a process, such as Debian's `postgresql`.
    /// Beside a unit that has work of its own, such as a firewall, only those count that it starts.
    pub fn part_names(&self) -> impl Iterator<Item = &str> {
        let is_target = self.id().ends_with(".target");
        let has_no_process = is_target || self.get("SubState") == "exited";
        let is_umbrella = has_no_process && self.get("ActiveState") == "active";
        let does_nothing = is_target || self.get("ExecStart").contains("bin/true ;");
        self.names_in("ConsistsOf").filter(move |part| {
            is_umbrella && part.ends_with(".service") && (does_nothing || self.wants(part))
        })
    }

    /// The services that stand for a unit which has parts.
    pub fn services_of_parts(&self, units: &[Unit]) -> Vec<Service> {
        let whole = self.service();
        let is_part = |unit: &&Unit| self.part_names().any(|name| name == unit.id());
        let mut services = Vec::new();
        for part in units
            .iter()
            .filter(is_part)
            .filter(|part| !part.has_done_its_work())
        {
            let mut service = part.service_among(units);
            if let State::Down(why) = &service.state
                && self.wants(part.id())
            {
                service.state = State::Failed(format!("{why}, and is a part of `{}`", self.id()));
            }
            service.enabled = whole.enabled;
            service.commands.enable.clone_from(&whole.commands.enable);
            service.commands.disable.clone_from(&whole.commands.disable);
            services.push(service);
        }
        if services.is_empty() {
            services.push(whole);
        }
        services
    }

    fn has_done_its_work(&self) -> bool {
        self.get("Type") == "oneshot" && self.get("ActiveState") == "inactive"
    }

    pub fn service(&self) -> Service {
        let default_user = (self.manager == Manager::System).then_some("root");
        let is_enabled = ENABLED_STATES.contains(&self.get("UnitFileState"));
        Service {
            startup: Startup::Systemd,
            names: vec![self.id().to_owned()],
            state: self.state(),
            cgroup: self.non_empty("ControlGroup").map(str::to_owned),
            pid: self.get("MainPID").parse().ok().filter(|pid| *pid != 0),
            ports: self
                .all("Listen")
                .iter()
                .filter_map(|listen| port_in(listen))
                .collect(),
            user: self.non_empty("User").or(default_user).map(str::to_owned),
            enabled: Some(is_enabled),
            commands: self.manager.commands(self.id()),
            ..Service::default()
        }
    }

    fn is_started_by(&self, trigger: &Unit) -> bool {
        let stem = |unit: &Unit| Some(unit.id().split(['@', '.']).next()?.to_owned());
        let is_instance = self.id().contains('@') && trigger.is_trigger();
        // A socket that starts an instance for each connection names none of them.
        self.names_in("TriggeredBy")
            .any(|name| name == trigger.id())
            || (is_instance && stem(self) == stem(trigger))
    }

    /// As `service`, with the sockets, timers and paths among `units` that start it on demand.
    pub fn service_among(&self, units: &[Unit]) -> Service {
        let mut service = self.service();
        let triggers = units.iter().filter(|unit| self.is_started_by(unit));
        for trigger in triggers.map(Unit::service) {
            if trigger.state != State::Running {
                continue;
            }
            // Until it is needed, having no process is the service's normal state.
            if matches!(service.state, State::Down(_)) && self.get("LoadState") == "loaded" {
                service.state = State::Running;
            }
            service.enabled = service.enabled.max(trigger.enabled);
            service.ports.extend(trigger.ports);
        }
        service
    }

    fn state(&self) -> State {
        match (self.get("ActiveState"), self.get("SubState")) {
            ("active" | "reloading" | "refreshing", _) => State::Running,
            ("failed", _) => State::Failed(format!("has failed ({})", self.cause())),
            ("activating", sub_state) if sub_state.starts_with("auto-restart") => {
                State::Struggling(format!("keeps restarting ({})", self.cause()))
            }
            // A one-shot job is "activating" for as long as it runs.
            ("activating", "start") if self.get("Type") == "oneshot" => State::Running,
            ("activating", _) => State::Struggling("is still starting".to_owned()),
            _ if self.get("LoadState") == "masked" => State::Down("is masked".to_owned()),
            (state, _) => State::Down(format!("is {state}")),
        }
    }

    /// Why the unit last stopped.
    fn cause(&self) -> String {
        let status = self.get("ExecMainStatus");
        let cause = match self.get("Result") {
            "exit-code" => format!("exit code {status}"),
            "signal" | "core-dump" => format!("signal {status}"),
            "oom-kill" => "killed for lack of memory".to_owned(),
            "success" => "exit code 0".to_owned(),
            other => other.replace('-', " "),
        };
        match self.get("NRestarts").parse() {
            Ok(restarts @ 1..) => format!("{cause}; restarted {}", words::count(restarts, "time")),
            _ => cause,
        }
    }
}

/// The port in a socket's `Listen`, which reads like `127.0.0.1:80 (Stream)`.
fn port_in(listen: &str) -> Option<u16> {
    let address = listen.split(' ').next()?;
    address.rsplit(':').next()?.parse().ok()
}
