//! One unit's properties, and what they say of its state.

use std::collections::HashMap;

use truth_model::words;
use truth_syntax::wildcard;

use super::manager::Manager;
use crate::supervisor::{Service, Startup, State};

#[rustfmt::skip]
pub const PROPERTIES: &[&str] = &[
    "Id", "Names", "LoadState", "ActiveState", "SubState", "Result", "UnitFileState", "MainPID",
    "ControlGroup", "NRestarts", "ExecMainStatus", "User", "Listen", "Type",
];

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
        self.id().ends_with(".socket") || self.id().ends_with(".timer")
    }

    pub fn service(&self) -> Service {
        let default_user = (self.manager == Manager::System).then_some("root");
        let is_enabled = matches!(self.get("UnitFileState"), "enabled" | "alias" | "generated");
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

    /// As `service`, for a unit that these sockets and timers start on demand.
    pub fn service_started_by(&self, triggers: &[&Unit]) -> Service {
        let mut service = self.service();
        for trigger in triggers.iter().map(|trigger| trigger.service()) {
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
