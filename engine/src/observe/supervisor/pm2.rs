//! pm2, over its daemon's socket. The `pm2` program is never run, as it would start a daemon.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde_json::Value;

use super::{Service, Startup, State};
use crate::observe::process::Process;
use crate::observe::{Blind, Look, TIMEOUT, files};
use crate::{file, platform, settings, words};

const PART_LIMIT: u64 = 256 << 20;

/// The home of this user's pm2.
pub fn own_home() -> Option<PathBuf> {
    settings::folder_or_in_home("PM2_HOME", ".pm2")
}

/// The home that a daemon's title names.
pub fn daemon_home(process: &Process) -> Option<PathBuf> {
    let (_, home) = process
        .command
        .expose()
        .strip_prefix("PM2 v")?
        .split_once("God Daemon (")?;
    Some(home.trim_end().strip_suffix(')').unwrap_or(home).into())
}

pub fn apps(home: &Path) -> Look<Vec<Service>> {
    let entries = match list(&home.join("rpc.sock")) {
        Ok(entries) => entries,
        // A daemon that was killed leaves its socket behind.
        Err(error)
            if file::is_absent(&error)
                || matches!(
                    error.kind(),
                    io::ErrorKind::ConnectionRefused | io::ErrorKind::Unsupported
                ) =>
        {
            return Ok(Vec::new());
        }
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            return Err(Blind::Hidden(
                "another user's pm2 is closed to this one".to_owned(),
            ));
        }
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
            return Err(Blind::Failed(format!(
                "pm2 gave no answer in {}",
                words::duration(TIMEOUT)
            )));
        }
        Err(error) => {
            return Err(Blind::Failed(format!(
                "pm2 does not answer: {}",
                file::cause(&error)
            )));
        }
    };
    let daemon = files::text(&home.join("pm2.pid"))
        .ok()
        .flatten()
        .and_then(|text| text.trim().parse().ok());
    Ok(entries.iter().map(|entry| service(entry, daemon)).collect())
}

/// A message is the byte `0x10 | parts`, then each part behind its length.
fn list(socket: &Path) -> io::Result<Vec<Value>> {
    let parts: [&[u8]; 2] = [
        br#"j:{"type":"call","method":"getMonitorData","args":[{}]}"#,
        b"s:1",
    ];
    let framed = parts.iter().flat_map(|part| {
        (part.len() as u32)
            .to_be_bytes()
            .into_iter()
            .chain(part.iter().copied())
    });
    let mut stream = platform::connect_local(socket, TIMEOUT)?;
    stream.write_all(&[0x12].into_iter().chain(framed).collect::<Vec<_>>())?;
    let mut head = [0; 5];
    stream.read_exact(&mut head)?;
    let [_, length @ ..] = head;
    let mut part = Vec::new();
    stream
        .take(u64::from(u32::from_be_bytes(length)).min(PART_LIMIT))
        .read_to_end(&mut part)?;
    let reply = part
        .strip_prefix(b"j:")
        .and_then(|json| serde_json::from_slice::<Value>(json).ok());
    reply
        .and_then(|reply| reply["args"][0].as_array().cloned())
        .ok_or_else(|| io::Error::other("its reply is not a list of apps"))
}

fn service(entry: &Value, daemon: Option<u32>) -> Service {
    let (app, name) = (
        &entry["pm2_env"],
        entry["name"].as_str().unwrap_or_default(),
    );
    let restarts = words::count(app["restart_time"].as_u64().unwrap_or(0) as usize, "time");
    let cause = app["exit_code"]
        .as_i64()
        .map_or(String::new(), |code| format!("exit code {code}; "))
        + "restarted "
        + &restarts;
    let state = match app["status"].as_str().unwrap_or("unknown") {
        "online" => State::Running,
        "errored" => State::Failed(format!("has errored ({cause})")),
        "waiting restart" => State::Struggling(format!("keeps restarting ({cause})")),
        "launching" => State::Struggling("is still starting".to_owned()),
        other => State::Down(format!("is {other}")),
    };
    Service {
        startup: Startup::Pm2,
        names: vec![name.to_owned()],
        state,
        pid: entry["pid"]
            .as_u64()
            .filter(|pid| *pid != 0)
            .map(|pid| pid as u32),
        socket_holder: daemon.filter(|_| app["exec_mode"] == "cluster_mode"),
        started: app["pm_uptime"]
            .as_u64()
            .and_then(|millis| UNIX_EPOCH.checked_add(Duration::from_millis(millis))),
        logs: Some(format!(
            "pm2 logs {} --nostream --lines 50",
            words::shell_word(name)
        )),
        restart: Some(format!("pm2 restart {}", words::shell_word(name))),
        ..Service::default()
    }
}
