//! Processes where there is no `/proc`. Sockets cannot be seen this way.

use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use sysinfo::{
    Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind, Users,
};

use crate::observe::process::{
    Details, Listener, Process, ProcessTable, Transport, parse_environment,
};
use crate::observe::{Blind, Look};
use crate::secret::Environment;

fn system(which: ProcessesToUpdate, what: ProcessRefreshKind) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(which, true, what.without_tasks());
    Some(system)
}

pub fn processes() -> Look<ProcessTable> {
    let what = ProcessRefreshKind::nothing()
        .with_cmd(UpdateKind::Always)
        .with_exe(UpdateKind::Always);
    let system =
        system(ProcessesToUpdate::All, what).filter(|system| !system.processes().is_empty());
    let system = system
        .ok_or_else(|| Blind::Hidden("this platform does not list its processes".to_owned()))?;
    let alive = system
        .processes()
        .values()
        .filter(|it| it.status() != ProcessStatus::Zombie);
    let convert = |found: &sysinfo::Process| {
        let argv: Vec<_> = found
            .cmd()
            .iter()
            .map(|word| crate::paths::with_slashes(word.as_ref()))
            .collect();
        let (pid, parent) = (found.pid().as_u32(), found.parent().map_or(0, Pid::as_u32));
        let executable = found.exe().map(crate::paths::with_slashes);
        let mut process = Process::new(
            pid,
            parent,
            &found.name().to_string_lossy(),
            executable,
            &argv,
        );
        // Given in whole seconds: rounding up keeps a fresh process from looking stale.
        process.started = (found.start_time() > 0)
            .then(|| UNIX_EPOCH + Duration::from_secs(found.start_time() + 1));
        process
    };
    Ok(ProcessTable::new(alive.map(convert).collect(), false))
}

/// What `read` finds in one process, of which `what` is looked up.
fn one<T>(
    pid: u32,
    what: ProcessRefreshKind,
    read: impl FnOnce(&sysinfo::Process) -> Option<T>,
) -> Option<T> {
    let pid = Pid::from_u32(pid);
    read(system(ProcessesToUpdate::Some(&[pid]), what)?.process(pid)?)
}

pub fn details(pid: u32) -> Details {
    // Listing the users is slow on macOS and Windows.
    static USERS: LazyLock<Option<Users>> = LazyLock::new(|| Users::new_with_refreshed_list().ok());
    let what = ProcessRefreshKind::nothing().with_user(UpdateKind::Always);
    let id = one(pid, what, |process| {
        process.effective_user_id().or(process.user_id()).cloned()
    });
    Details {
        user: id
            .as_ref()
            .and_then(|id| Some(USERS.as_ref()?.get_user_by_id(id)?.name().to_owned())),
        uid: id.and_then(|id| id.to_string().parse().ok()),
        ..Details::default()
    }
}

pub fn resident_bytes() -> Option<u64> {
    one(
        std::process::id(),
        ProcessRefreshKind::nothing().with_memory(),
        |process| Some(process.memory()),
    )
}

pub fn environment(pid: u32) -> Look<Environment> {
    let read = |process: &sysinfo::Process| {
        Some(parse_environment(
            process.environ().iter().filter_map(|it| it.to_str()),
        ))
    };
    let variables = one(
        pid,
        ProcessRefreshKind::nothing().with_environ(UpdateKind::Always),
        read,
    );
    let hidden = || Blind::Hidden(format!("the environment of pid {pid} cannot be seen"));
    variables
        .filter(|variables| !variables.is_empty())
        .ok_or_else(hidden)
}

pub fn socket_inodes(_: u32) -> Look<Vec<u64>> {
    Err(no_sockets())
}

pub fn listeners(_: Transport) -> Look<Vec<Listener>> {
    Err(no_sockets())
}

fn no_sockets() -> Blind {
    Blind::Hidden("sockets cannot be seen on this platform".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_this_process_and_admits_to_no_sockets() {
        let (table, pid) = (processes().unwrap(), std::process::id());
        let executable = std::env::current_exe().unwrap();
        let own = table.get(pid).unwrap();
        assert!(own.names.iter().any(|name| executable.ends_with(name)) && own.started.is_some());
        assert!(details(pid).uid.is_some() && resident_bytes().unwrap() > 0);
        assert!(environment(pid).unwrap().contains_key("PATH"));
        assert!(matches!(
            (socket_inodes(pid), listeners(Transport::Tcp)),
            (Err(Blind::Hidden(_)), Err(Blind::Hidden(_)))
        ));
    }
}
