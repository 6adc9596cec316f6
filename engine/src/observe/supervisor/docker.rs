//! Docker and Podman, over the engine's socket.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Service, Startup, State, is_installed};
use crate::observe::process::parse_environment;
use crate::observe::{Blind, Look, TIMEOUT, child, files};
use crate::secret::Environment;
use crate::{file, paths, platform, settings, words};

const REPLY_LIMIT: u64 = 256 << 20;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Engine {
    Socket(PathBuf),
    /// Over TCP, TLS, SSH or a named pipe, as only the `docker` program is set up to reach it.
    ViaClient,
}

#[derive(Debug, Default)]
pub struct Containers {
    pub all: Vec<(Engine, Service)>,
    /// An engine is installed and has no socket. It then runs nothing, but cannot confirm a claim either.
    pub stopped: Option<&'static str>,
}

/// What only a look at one container shows.
#[derive(Debug)]
pub struct Inspection {
    pub pid: Option<u32>,
    pub user: String,
    pub started: Option<SystemTime>,
    pub environment: Environment,
    pub shares_host_network: bool,
    /// Such as "killed for lack of memory" and "restarted 4 times".
    pub troubles: Vec<String>,
}

/// The address in the current Docker context, unless that is the default one.
fn context_address() -> Option<String> {
    let folder = settings::folder_or_in_home("DOCKER_CONFIG", ".docker")?;
    let json =
        |path: PathBuf| serde_json::from_str::<serde_json::Value>(&files::text(&path).ok()??).ok();
    let current = || {
        Some(
            json(folder.join("config.json"))?["currentContext"]
                .as_str()?
                .to_owned(),
        )
    };
    let name = settings::text("DOCKER_CONTEXT")
        .or_else(current)
        .filter(|name| !["default", ""].contains(&name.as_str()))?;
    let meta = json(
        folder
            .join("contexts/meta")
            .join(files::sha256(name.as_bytes()))
            .join("meta.json"),
    );
    Some(
        meta.and_then(|meta| {
            meta["Endpoints"]["docker"]["Host"]
                .as_str()
                .map(str::to_owned)
        })
        .unwrap_or_default(),
    )
}

/// The engines to ask, each with what to call it: a variable's value is not shown.
fn engines() -> Vec<(Engine, String)> {
    let at = |address: String| {
        address
            .strip_prefix("unix://")
            .map_or(Engine::ViaClient, |path| Engine::Socket(path.into()))
    };
    let named = settings::text("DOCKER_HOST")
        .map(|address| (at(address), "the engine that DOCKER_HOST names"));
    if let Some((engine, name)) = named.or_else(|| {
        Some((
            at(context_address()?),
            "the engine of the current Docker context",
        ))
    }) {
        return vec![(engine, name.to_owned())];
    }
    if !platform::HAS_UNIX_SOCKETS && is_installed("docker") {
        return vec![(Engine::ViaClient, "the Docker engine".to_owned())];
    }
    let folders = settings::path("XDG_RUNTIME_DIR")
        .into_iter()
        .chain(["/var/run".into()]);
    let sockets = folders
        .flat_map(|folder| ["docker.sock", "podman/podman.sock"].map(|name| folder.join(name)));
    let sockets: indexmap::IndexSet<_> = sockets
        .filter_map(|path| paths::follow_links(&path).ok())
        .collect();
    sockets
        .into_iter()
        .map(|path| {
            (
                Engine::Socket(path.clone()),
                format!("the engine at {}", path.display()),
            )
        })
        .collect()
}

pub fn containers() -> Look<Containers> {
    let engines = engines();
    let mut found = Containers::default();
    if engines.is_empty() {
        let stopped = [
            (
                "dockerd",
                "Docker is installed, but its daemon is not running",
            ),
            ("podman", "Podman has no socket (start podman.socket)"),
        ];
        found.stopped = stopped
            .into_iter()
            .find(|(program, _)| is_installed(program))
            .map(|(_, why)| why);
    }
    for (engine, name) in engines {
        let services = engine
            .services()
            .map_err(|why| Blind::Failed(format!("{name} does not answer: {why}")))?;
        found.all.extend(
            services
                .into_iter()
                .map(|service| (engine.clone(), service)),
        );
    }
    Ok(found)
}

struct Reply<T> {
    body: T,
    is_podman: bool,
}

impl Engine {
    fn services(&self) -> Result<Vec<Service>, String> {
        let Reply {
            body: mut listed,
            is_podman,
        } = self.get::<Vec<Listed>>("/containers/json?all=1")?;
        // Podman's list leaves out the health that Docker's has in each status.
        for health in ["unhealthy", "starting"].into_iter().filter(|_| is_podman) {
            let filter =
                format!("/containers/json?filters=%7B%22health%22%3A%5B%22{health}%22%5D%7D");
            let ids: HashSet<_> = self
                .get::<Vec<Listed>>(&filter)?
                .body
                .into_iter()
                .map(|it| it.id)
                .collect();
            for container in listed
                .iter_mut()
                .filter(|container| ids.contains(&container.id))
            {
                container.status.push_str(&format!(" ({health})"));
            }
        }
        let client = if is_podman { "podman" } else { "docker" };
        Ok(listed
            .into_iter()
            .map(|container| container.into_service(client))
            .collect())
    }

    fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Reply<T>, String> {
        // HTTP/1.0, so that the reply is not chunked and ends with the connection.
        let request = format!("GET {path} HTTP/1.0\r\nHost: docker\r\n\r\n");
        let reply = self
            .exchange(request.as_bytes())
            .map_err(|error| match error.kind() {
                io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => {
                    format!("no reply came within {}", words::duration(TIMEOUT))
                }
                io::ErrorKind::PermissionDenied => {
                    "permission denied (join the `docker` group, or run as root)".to_owned()
                }
                _ if *self == Self::ViaClient => {
                    "`docker system dial-stdio` cannot reach it".to_owned()
                }
                _ => file::cause(&error),
            })?;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut head = httparse::Response::new(&mut headers);
        match (head.parse(&reply), head.code) {
            (Ok(httparse::Status::Complete(length)), Some(200)) => {
                let body = serde_json::from_slice(&reply[length..])
                    .map_err(|_| "its reply is not an engine's")?;
                Ok(Reply {
                    body,
                    is_podman: head
                        .headers
                        .iter()
                        .any(|header| header.name.starts_with("Libpod-")),
                })
            }
            (_, Some(status)) => Err(format!("it replied with status {status}")),
            _ => Err("its reply is not HTTP".to_owned()),
        }
    }

    fn exchange(&self, request: &[u8]) -> io::Result<Vec<u8>> {
        let Self::Socket(path) = self else {
            let input = child::Input::Open(request.to_vec());
            return child::run_with(
                Command::new("docker").args(["system", "dial-stdio"]),
                input,
                TIMEOUT,
            );
        };
        let mut stream = platform::connect_local(path, TIMEOUT)?;
        stream.write_all(request)?;
        let mut reply = Vec::new();
        stream
            .take(REPLY_LIMIT)
            .read_to_end(&mut reply)
            .map(|_| reply)
    }

    pub fn inspect(&self, id: &str) -> Look<Inspection> {
        let undescribed = |why| Blind::Failed(format!("the engine does not describe it: {why}"));
        let found: serde_json::Value = self
            .get(&format!("/containers/{id}/json"))
            .map_err(undescribed)?
            .body;
        let (state, config) = (&found["State"], &found["Config"]);
        let number = |value: &serde_json::Value| value.as_u64().filter(|number| *number > 0);
        let troubles = [
            (state["OOMKilled"] == true).then(|| "killed for lack of memory".to_owned()),
            number(&state["Health"]["FailingStreak"]).map(|times| {
                format!(
                    "{} in a row",
                    words::count(times as usize, "failed health check")
                )
            }),
            number(&found["RestartCount"])
                .map(|times| format!("restarted {}", words::count(times as usize, "time"))),
        ];
        let user = config["User"]
            .as_str()
            .and_then(|it| it.split(':').next())
            .filter(|user| !user.is_empty());
        let variables = config["Env"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|entry| entry.as_str());
        Ok(Inspection {
            pid: number(&state["Pid"]).map(|pid| pid as u32),
            user: user.unwrap_or("root").to_owned(),
            started: state["StartedAt"].as_str().and_then(parse_time),
            environment: parse_environment(variables),
            shares_host_network: found["HostConfig"]["NetworkMode"] == "host",
            troubles: troubles.into_iter().flatten().collect(),
        })
    }
}

/// Docker gives UTC; Podman gives the host's zone, as in `…+02:00`.
fn parse_time(text: &str) -> Option<SystemTime> {
    let Some((local, zone)) = text
        .split_at_checked(text.len().checked_sub(6)?)
        .filter(|_| !text.ends_with('Z'))
    else {
        return humantime::parse_rfc3339(text).ok();
    };
    let (hours, minutes) = zone.get(1..)?.split_once(':')?;
    let offset =
        Duration::from_secs(hours.parse::<u64>().ok()? * 3600 + minutes.parse::<u64>().ok()? * 60);
    let as_utc = humantime::parse_rfc3339_weak(local).ok()?;
    if zone.starts_with('+') {
        as_utc.checked_sub(offset)
    } else {
        as_utc.checked_add(offset)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listed {
    id: String,
    names: Option<Vec<String>>,
    image: String,
    state: String,
    status: String,
    ports: Option<Vec<ListedPort>>,
    labels: Option<HashMap<String, String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ListedPort {
    private_port: u16,
    public_port: Option<u16>,
}

impl Listed {
    fn state(&self) -> State {
        let code = self.status.split(['(', ')']).nth(1).unwrap_or("?");
        match self.state.as_str() {
            "running" if self.status.contains("(unhealthy)") => {
                State::Struggling("fails its health check".to_owned())
            }
            "running" if self.status.contains("starting)") => {
                State::Struggling("has not passed its health check yet".to_owned())
            }
            "running" => State::Running,
            "restarting" => {
                State::Struggling(format!("keeps restarting, last with exit code {code}"))
            }
            "exited" => State::Down(format!("exited with code {code}")),
            "created" => State::Down("was created, but never started".to_owned()),
            other => State::Down(format!("is {other}")),
        }
    }

    fn into_service(self, client: &str) -> Service {
        let state = self.state();
        let mut labels = self.labels.unwrap_or_default();
        let mut label = |name: &str| labels.remove(&format!("com.docker.compose.{name}"));
        let is_one_off = label("oneoff").is_some_and(|it| it.eq_ignore_ascii_case("true"));
        // A linked container has further names, such as `/web/db`.
        let own_names = self
            .names
            .into_iter()
            .flatten()
            .map(|name| name.trim_start_matches('/').to_owned())
            .filter(|name| !name.contains('/'));
        let names: Vec<_> = own_names
            .chain(label("service").filter(|_| !is_one_off))
            .collect();
        let name = words::shell_word(names.first().unwrap_or(&self.id));
        let ports = self.ports.unwrap_or_default();
        Service {
            startup: Startup::Docker,
            ports: ports
                .iter()
                .filter_map(|port| port.public_port)
                .filter(|port| *port != 0)
                .collect(),
            inner_ports: ports.iter().map(|port| port.private_port).collect(),
            image: Some(self.image),
            project: label("project"),
            project_folder: label("project.working_dir").map(PathBuf::from),
            logs: Some(format!("{client} logs --tail 50 {name}")),
            restart: Some(format!(
                "{client} {} {name}",
                if self.state == "paused" {
                    "unpause"
                } else {
                    "restart"
                }
            )),
            id: self.id,
            names,
            state,
            ..Service::default()
        }
    }
}
