//! The engine's descriptions of a container.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::Value;
use truth_model::words;

use super::engine::Engine;
use crate::host::parse_environment;
use crate::supervisor::{Commands, Container, Inspection, Service, Startup, State};

/// One item of `/containers/json`.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct ContainerSummary {
    pub id: String,
    /// Such as `Exited (1) 2 minutes ago` or `Up 3 seconds (unhealthy)`.
    pub status: String,
    names: Option<Vec<String>>,
    image: String,
    state: String,
    ports: Option<Vec<PortMapping>>,
    labels: Option<HashMap<String, String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct PortMapping {
    private_port: u16,
    public_port: Option<u16>,
}

impl ContainerSummary {
    /// `client` is the program that the help's commands should name.
    pub fn into_service(self, engine: &Engine, client: &str) -> Service {
        let names = self.all_names();
        let quoted_name = words::shell_word(names.first().unwrap_or(&self.id));
        let restart_verb = if self.state == "paused" {
            "unpause"
        } else {
            "restart"
        };
        let ports = self.ports.as_deref().unwrap_or_default();
        let published = ports.iter().filter_map(|mapping| mapping.public_port);
        Service {
            startup: Startup::Docker,
            names,
            state: self.state(),
            has_succeeded: self.state == "exited" && self.exit_code() == "0",
            ports: published.filter(|port| *port != 0).collect(),
            inner_ports: ports.iter().map(|mapping| mapping.private_port).collect(),
            project: self.compose_label("project").map(str::to_owned),
            project_folder: self.compose_label("project.working_dir").map(PathBuf::from),
            commands: Commands {
                logs: Some(format!("{client} logs --tail 50 {quoted_name}")),
                restart: Some(format!("{client} {restart_verb} {quoted_name}")),
                ..Commands::default()
            },
            image: Some(self.image),
            container: Some(Container {
                id: self.id,
                socket: engine.socket.clone(),
            }),
            ..Service::default()
        }
    }

    fn compose_label(&self, name: &str) -> Option<&str> {
        let label = self
            .labels
            .as_ref()?
            .get(&format!("com.docker.compose.{name}"))?;
        Some(label)
    }

    /// The container's own name, then that of its Compose service.
    fn all_names(&self) -> Vec<String> {
        let listed = self
            .names
            .iter()
            .flatten()
            .map(|name| name.trim_start_matches('/'));
        // A linked container has further names, such as `/web/db`.
        let own = listed.filter(|name| !name.contains('/'));
        // What `docker compose run` starts is no instance of the service.
        let is_one_off = self
            .compose_label("oneoff")
            .is_some_and(|label| label.eq_ignore_ascii_case("true"));
        let service = self.compose_label("service").filter(|_| !is_one_off);
        own.chain(service).map(str::to_owned).collect()
    }

    fn exit_code(&self) -> &str {
        self.status.split(['(', ')']).nth(1).unwrap_or("?")
    }

    fn state(&self) -> State {
        let exit_code = self.exit_code();
        match self.state.as_str() {
            "running" if self.status.contains("(unhealthy)") => {
                State::Struggling("fails its health check".to_owned())
            }
            "running" if self.status.contains("starting)") => {
                State::Struggling("has not passed its health check yet".to_owned())
            }
            "running" => State::Running,
            "restarting" => {
                State::Struggling(format!("keeps restarting, last with exit code {exit_code}"))
            }
            "exited" => State::Down(format!("exited with code {exit_code}")),
            "created" => State::Down("was created, but never started".to_owned()),
            other => State::Down(format!("is {other}")),
        }
    }
}

/// The reply to `/containers/{id}/json`. It stays untyped, since engines leave out different parts.
#[derive(Deserialize)]
pub struct ContainerDetails(Value);

impl ContainerDetails {
    pub fn into_inspection(self) -> Inspection {
        let state = &self.0["State"];
        let config = &self.0["Config"];
        let user_and_group = config["User"].as_str().unwrap_or_default();
        let user = user_and_group
            .split(':')
            .next()
            .filter(|user| !user.is_empty());
        let variables = config["Env"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        Inspection {
            pid: positive(&state["Pid"]).map(|pid| pid as u32),
            user: user.unwrap_or("root").to_owned(),
            started: state["StartedAt"].as_str().and_then(start_time),
            environment: parse_environment(variables),
            shares_host_network: self.0["HostConfig"]["NetworkMode"] == "host",
            troubles: self.troubles(),
        }
    }

    fn troubles(&self) -> Vec<String> {
        let state = &self.0["State"];
        let mut troubles = Vec::new();
        if state["OOMKilled"] == true {
            troubles.push("killed for lack of memory".to_owned());
        }
        if let Some(failures) = positive(&state["Health"]["FailingStreak"]) {
            troubles.push(format!(
                "{} in a row",
                words::count(failures, "failed health check")
            ));
        }
        if let Some(restarts) = positive(&self.0["RestartCount"]) {
            troubles.push(format!("restarted {}", words::count(restarts, "time")));
        }
        troubles
    }
}

fn positive(value: &Value) -> Option<usize> {
    value
        .as_u64()
        .filter(|number| *number > 0)
        .map(|number| number as usize)
}

/// A container that never started has the year 1.
fn start_time(text: &str) -> Option<SystemTime> {
    let time: jiff::Timestamp = text.parse().ok()?;
    if time < jiff::Timestamp::UNIX_EPOCH {
        return None;
    }
    time.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::start_time;

    #[test]
    fn dockers_utc_and_podmans_local_time_name_the_same_moment() {
        let docker = start_time("2025-03-01T10:00:00.123456789Z").unwrap();
        assert_eq!(
            start_time("2025-03-01T12:00:00.123456789+02:00"),
            Some(docker)
        );
        assert_eq!(start_time("0001-01-01T00:00:00Z"), None);
    }
}
