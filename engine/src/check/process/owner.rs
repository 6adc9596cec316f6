//! Who runs a process, told from its cgroup and its ancestors.

use std::path::PathBuf;

use crate::observe::process::{Process, ProcessTable};
use crate::observe::supervisor::{Startup, cron, pm2};
use crate::observe::{Observations, Pending};
use crate::wildcard;

/// Units in which people and pipelines start things by hand.
#[rustfmt::skip]
const SESSION_UNITS: &[&str] = &[
    "ssh.service", "sshd.service", "ssh@*", "sshd@*", "*getty*", "user@*", "app-*", "gnome-*", "org.gnome.*",
    "plasma-*", "dbus*", "*tmux*", "code-server*", "actions.runner.*", "runner-provisioner.service",
    "hosted-compute-agent.service", "gitlab-runner*", "jenkins*", "buildkite-agent*", "circleci*", "vsts.agent.*",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    /// By id.
    Container(String),
    Unit(String),
    /// The daemon's home, and the pid of the app.
    Pm2(PathBuf, u32),
    Cron,
    Nobody,
}

impl Owner {
    pub fn startup(&self) -> Startup {
        match self {
            Self::Container(_) => Startup::Docker,
            Self::Unit(_) => Startup::Systemd,
            Self::Pm2(..) => Startup::Pm2,
            Self::Cron => Startup::Cron,
            Self::Nobody => Startup::Manual,
        }
    }
}

fn container_id(cgroup: &str) -> Option<&str> {
    let mut parts = cgroup
        .rsplit('/')
        .filter(|part| !part.contains("conmon"))
        .flat_map(|part| part.split(['-', '.']));
    parts.find(|part| part.len() == 64 && part.chars().all(|char| char.is_ascii_hexdigit()))
}

/// The innermost unit, if it is a service. A scope is a session.
fn service_name(cgroup: &str) -> Option<&str> {
    cgroup
        .rsplit('/')
        .find(|part| part.ends_with(".service") || part.ends_with(".scope"))
        .filter(|it| it.ends_with(".service"))
}

pub fn owner(
    process: &Process,
    table: &ProcessTable,
    seen: &Observations,
) -> Result<Owner, Pending> {
    let details = seen
        .process_details
        .get_all([process.pid, std::process::id()])?;
    let [theirs, ours] = [0, 1].map(|at| details[at].cgroup.as_deref().unwrap_or_default());
    if let Some(id) = container_id(theirs).filter(|id| container_id(ours) != Some(id)) {
        return Ok(Owner::Container(id.to_owned()));
    }
    // What shares a parent with `truth` was started the way `truth` was, whoever runs that parent.
    let shared: Vec<u32> = table
        .ancestors(std::process::id())
        .map(|it| it.pid)
        .collect();
    let mut child = process;
    for parent in table.ancestors(process.pid) {
        match pm2::daemon_home(parent) {
            Some(home) => return Ok(Owner::Pm2(home, child.pid)),
            None if shared.contains(&parent.pid) => break,
            // A job's parent is a copy of the daemon, unlike the daemon's own.
            None if parent.is_any_of(cron::DAEMONS) => return Ok(Owner::Cron),
            None => child = parent,
        }
    }
    let is_session = |unit: &str| {
        service_name(ours) == Some(unit)
            || SESSION_UNITS.iter().any(|it| wildcard::matches(it, unit))
    };
    let is_units_daemon = process.parent == 1 && process.is_any_of(&["sshd"]);
    Ok(
        match service_name(theirs)
            .filter(|unit| is_units_daemon || !(is_session(unit) || process.has_terminal))
        {
            Some(unit) => Owner::Unit(unit.to_owned()),
            None => Owner::Nobody,
        },
    )
}
