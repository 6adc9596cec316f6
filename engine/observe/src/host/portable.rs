//! Processes on a platform without `/proc`. Sockets cannot be seen this way.

use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use sysinfo::{
    Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, Uid, UpdateKind, Users,
};
use truth_model::secret::Environment;
use truth_syntax::paths;

use super::process::{
    Listener, Process, ProcessDetails, ProcessTable, Transport, parse_environment,
};
use crate::observed::ObserveError;

fn load(processes: ProcessesToUpdate, fields: ProcessRefreshKind) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(processes, true, fields.without_tasks());
    Some(system)
}

/// Loads these fields of one process, and passes it to `read`.
fn inspect<T>(
    pid: u32,
    fields: ProcessRefreshKind,
    read: impl FnOnce(&sysinfo::Process) -> Option<T>,
) -> Option<T> {
    let pid = Pid::from_u32(pid);
    let system = load(ProcessesToUpdate::Some(&[pid]), fields)?;
    read(system.process(pid)?)
}

pub fn processes() -> Result<ProcessTable, ObserveError> {
    let fields = ProcessRefreshKind::nothing()
        .with_cmd(UpdateKind::Always)
        .with_exe(UpdateKind::Always);
    let system = load(ProcessesToUpdate::All, fields)
        .filter(|system| !system.processes().is_empty())
        .ok_or_else(|| ObserveError::unavailable("this platform does not list its processes"))?;
    let listed = system.processes().values();
    let alive = listed.filter(|process| process.status() != ProcessStatus::Zombie);
    Ok(ProcessTable::new(alive.map(convert).collect(), false))
}

fn convert(listed: &sysinfo::Process) -> Process {
    let pid = listed.pid().as_u32();
    let parent = listed.parent().map_or(0, Pid::as_u32);
    let short_name = listed.name().to_string_lossy();
    let executable = listed.exe().map(paths::with_slashes);
    let argv: Vec<String> = listed
        .cmd()
        .iter()
        .map(|word| paths::with_slashes(word.as_ref()))
        .collect();
    // The time is in whole seconds. Rounding it up keeps a fresh process from looking stale.
    let seconds = listed.start_time();
    Process {
        started: (seconds > 0).then(|| UNIX_EPOCH + Duration::from_secs(seconds + 1)),
        ..Process::new(pid, parent, &short_name, executable, &argv)
    }
}

pub fn details(pid: u32) -> ProcessDetails {
    let fields = ProcessRefreshKind::nothing().with_user(UpdateKind::Always);
    let user_id = inspect(pid, fields, |process| {
        process.effective_user_id().or(process.user_id()).cloned()
    });
    ProcessDetails {
        user: user_id.as_ref().and_then(user_name),
        // On Windows the id is not a number.
        uid: user_id.and_then(|id| id.to_string().parse().ok()),
        ..ProcessDetails::default()
    }
}

fn user_name(id: &Uid) -> Option<String> {
    // Listing the users is slow on macOS and Windows.
    static USERS: LazyLock<Option<Users>> = LazyLock::new(|| Users::new_with_refreshed_list().ok());
    let user = USERS.as_ref()?.get_user_by_id(id)?;
    Some(user.name().to_owned())
}

/// How much memory this process uses.
pub fn resident_bytes() -> Option<u64> {
    let fields = ProcessRefreshKind::nothing().with_memory();
    inspect(std::process::id(), fields, |process| Some(process.memory()))
}

pub fn environment(pid: u32) -> Result<Environment, ObserveError> {
    let fields = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
    let variables = inspect(pid, fields, |process| {
        let entries = process.environ().iter().filter_map(|entry| entry.to_str());
        Some(parse_environment(entries))
    });
    // sysinfo gives an empty list for a process that it may not read.
    variables
        .filter(|variables| !variables.is_empty())
        .ok_or_else(|| ObserveError::closed(format!("the environment of pid {pid} cannot be seen")))
}

pub fn socket_inodes(_: u32) -> Result<Vec<u64>, ObserveError> {
    Err(no_sockets())
}

pub fn listeners(_: Transport) -> Result<Vec<Listener>, ObserveError> {
    Err(no_sockets())
}

fn no_sockets() -> ObserveError {
    ObserveError::unavailable("sockets cannot be seen on this platform")
        .with_remedy("claim the port as a dependency instead: `tcp://127.0.0.1:PORT`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_process_is_seen() {
        let pid = std::process::id();
        let executable = std::env::current_exe().unwrap();
        let table = processes().unwrap();
        let own = table.get(pid).unwrap();
        assert!(own.names.iter().any(|name| executable.ends_with(name)));
        assert!(own.started.is_some());
        assert!(details(pid).uid.is_some());
        assert!(resident_bytes().unwrap() > 0);
        assert!(environment(pid).unwrap().contains_key("PATH"));
    }

    #[test]
    fn sockets_are_unavailable_which_is_no_failure() {
        assert!(!socket_inodes(std::process::id()).unwrap_err().is_failure());
        assert!(!listeners(Transport::Tcp).unwrap_err().is_failure());
    }
}
