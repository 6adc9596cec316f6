//! Finding the container engines of this host, and sending them requests.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use indexmap::IndexSet;
use serde::de::DeserializeOwned;
use serde_json::Value;
use truth_model::{hash, words};

use crate::limits::{MANIFEST_LIMIT, OUTPUT_LIMIT, TIMEOUT};
use crate::os::{self, child};
use crate::workspace::Workspace;
use crate::{environment, io_error};

const SOCKET_NAMES: [&str; 2] = ["docker.sock", "podman/podman.sock"];
const MAX_HEADERS: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("no reply came within {}", words::duration(TIMEOUT))]
    Timeout,
    #[error("permission denied (join the `docker` group, or run as root)")]
    PermissionDenied,
    #[error("`docker system dial-stdio` cannot reach it")]
    ClientFailed,
    #[error("{}", io_error::cause(.0))]
    Io(io::Error),
    #[error("it replied with status {0}")]
    Status(u16),
    #[error("its reply is not HTTP")]
    NotHttp,
    #[error("its reply is not an engine's")]
    UnexpectedBody,
}

pub struct Engine {
    /// `None` for TCP, TLS, SSH or a named pipe, which only the `docker` program is set up to use.
    pub socket: Option<PathBuf>,
}

pub struct EngineReply<T> {
    pub body: T,
    pub is_podman: bool,
}

impl Engine {
    /// The engines to ask, each with words for it. An address from a variable is not shown.
    pub fn discover() -> Vec<(Self, String)> {
        let only = |address: &str, name: &str| {
            let socket = address.strip_prefix("unix://").map(PathBuf::from);
            vec![(Self { socket }, name.to_owned())]
        };
        if let Some(address) = environment::setting("DOCKER_HOST") {
            return only(&address, "the engine that DOCKER_HOST names");
        }
        if let Some(address) = context_address() {
            return only(&address, "the engine of the current Docker context");
        }
        if !os::HAS_UNIX_SOCKETS && environment::is_installed("docker") {
            return only("", "the Docker engine");
        }
        let engine_at = |socket: PathBuf| {
            let name = format!("the engine at {}", socket.display());
            (
                Self {
                    socket: Some(socket),
                },
                name,
            )
        };
        default_sockets().into_iter().map(engine_at).collect()
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<EngineReply<T>, EngineError> {
        // With HTTP/1.0 the reply is not chunked, and ends when the connection does.
        let request = format!("GET {path} HTTP/1.0\r\nHost: docker\r\n\r\n");
        let reply = self
            .exchange(request.as_bytes())
            .map_err(|error| self.explain(error))?;

        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Response::new(&mut headers);
        let head_length = match (head.parse(&reply), head.code) {
            (Ok(httparse::Status::Complete(length)), Some(200)) => length,
            (_, Some(status)) => return Err(EngineError::Status(status)),
            (_, None) => return Err(EngineError::NotHttp),
        };
        Ok(EngineReply {
            body: serde_json::from_slice(&reply[head_length..])
                .map_err(|_| EngineError::UnexpectedBody)?,
            is_podman: head
                .headers
                .iter()
                .any(|header| header.name.starts_with("Libpod-")),
        })
    }

    fn exchange(&self, request: &[u8]) -> io::Result<Vec<u8>> {
        let Some(socket) = &self.socket else {
            let mut client = Command::new("docker");
            client.args(["system", "dial-stdio"]);
            let input = child::Input::Open(request.to_vec());
            return child::run_with(&mut client, input, child::Patience::Total(TIMEOUT));
        };
        let mut stream = os::connect_local(socket, os::TimeLimits::total(TIMEOUT))?;
        stream.write_all(request)?;
        let mut reply = Vec::new();
        stream.take(OUTPUT_LIMIT).read_to_end(&mut reply)?;
        Ok(reply)
    }

    fn explain(&self, error: io::Error) -> EngineError {
        match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => EngineError::Timeout,
            ErrorKind::PermissionDenied => EngineError::PermissionDenied,
            _ if self.socket.is_none() => EngineError::ClientFailed,
            _ => EngineError::Io(error),
        }
    }
}

/// The sockets that exist in the usual places. Docker's is often a link to Podman's.
fn default_sockets() -> IndexSet<PathBuf> {
    let folders = environment::path_setting("XDG_RUNTIME_DIR")
        .into_iter()
        .chain(["/var/run".into()]);
    let candidates = folders.flat_map(|folder| SOCKET_NAMES.map(|name| folder.join(name)));
    // A socket that cannot be looked at is kept, so that connecting to it reports why.
    let if_present = |path: PathBuf| {
        io_error::if_present(dunce::canonicalize(&path))
            .unwrap_or_else(|_| (!is_in_closed_podman_folder(&path)).then_some(path))
    };
    candidates.filter_map(if_present).collect()
}

/// Root's Podman keeps its folder closed to other users, whether its socket is there or not.
fn is_in_closed_podman_folder(socket: &Path) -> bool {
    socket.starts_with("/var/run/podman")
}

/// The address in the current Docker context, unless that is the default context. It is empty if
/// the context's file cannot be read, which leaves the matter to the `docker` program.
fn context_address() -> Option<String> {
    let folder = environment::folder_or_in_home("DOCKER_CONFIG", ".docker")?;
    let configured = || text_in_json(&folder.join("config.json"), "/currentContext");
    let context = environment::setting("DOCKER_CONTEXT").or_else(configured)?;
    if context.is_empty() || context == "default" {
        return None;
    }
    let context_folder = folder
        .join("contexts/meta")
        .join(hash::sha256(context.as_bytes()));
    Some(
        text_in_json(&context_folder.join("meta.json"), "/Endpoints/docker/Host")
            .unwrap_or_default(),
    )
}

fn text_in_json(file: &Path, pointer: &str) -> Option<String> {
    let text = Workspace::disk().read_text(file, MANIFEST_LIMIT).ok()?;
    let json: Value = serde_json::from_str(&text).ok()?;
    Some(json.pointer(pointer)?.as_str()?.to_owned())
}
