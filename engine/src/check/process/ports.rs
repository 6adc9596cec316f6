//! Which ports a process listens on, and who holds one that it does not.

use std::collections::{BTreeSet, HashSet};

use super::target::Instance;
use crate::code::Code;
use crate::finding::Finding;
use crate::manifest::Setting;
use crate::manifest::values::Port;
use crate::observe::process::{Listener, Process, ProcessTable, Transport};
use crate::observe::supervisor::Startup;
use crate::observe::{Blind, Observations, Pending, all};
use crate::{check, words};

#[derive(Default)]
pub struct Listening {
    pub ports: BTreeSet<u16>,
    /// Why there may be more.
    blind: Option<Blind>,
    /// Ports may be held where this host's socket table does not show them.
    elsewhere: bool,
}

/// The processes whose sockets count as the instance's.
fn holders(
    instance: &Instance,
    table: &ProcessTable,
    seen: &Observations,
) -> Result<Vec<u32>, Pending> {
    let service = &instance.service;
    let roots = match instance.inspection(seen)? {
        Some(Ok(container)) if container.shares_host_network => container.pid.into_iter().collect(),
        Some(_) => Vec::new(),
        None => instance.pids.clone(),
    };
    let mut pids = table.families(roots);
    pids.extend(service.socket_holder);
    // A unit's daemon may have left the main process's family, but not its cgroup.
    if service.startup == Startup::Systemd && !service.id.is_empty() {
        pids.extend(table.families(orphans_in(&service.id, table, seen)?));
    }
    Ok(pids)
}

fn orphans_in(
    cgroup: &str,
    table: &ProcessTable,
    seen: &Observations,
) -> Result<Vec<u32>, Pending> {
    let is_orphan = |it: &&Process| {
        table
            .get(it.parent)
            .is_none_or(|parent| parent.is_any_of(&["systemd", "init"]))
    };
    let orphans: Vec<u32> = table
        .others()
        .filter(is_orphan)
        .map(|process| process.pid)
        .collect();
    let details = seen.process_details.get_all(orphans.iter().copied())?;
    let is_inside = |own: &String| own.ends_with(cgroup) || own.contains(&format!("{cgroup}/"));
    let inside = orphans
        .into_iter()
        .zip(details)
        .filter(|(_, it)| it.cgroup.as_ref().is_some_and(is_inside));
    Ok(inside.map(|(pid, _)| pid).collect())
}

pub fn listening(
    instances: &[&Instance],
    claimed: &[u16],
    seen: &Observations,
) -> Result<Listening, Pending> {
    let mut found = Listening {
        ports: instances
            .iter()
            .flat_map(|it| &it.service.ports)
            .copied()
            .collect(),
        ..Listening::default()
    };
    let has_all = |found: &Listening| claimed.iter().all(|port| found.ports.contains(port));
    if has_all(&found) {
        return Ok(found);
    }
    let table = match seen.processes.get(&())? {
        Ok(table) => table,
        Err(blind) => {
            return Ok(Listening {
                blind: Some(blind.clone()),
                ..found
            });
        }
    };
    let _same_round = seen.listeners.get(&Transport::Tcp);
    let pids = all(instances
        .iter()
        .map(|instance| holders(instance, table, seen)))?
    .concat();
    let (sockets, details) = (
        seen.process_sockets.get_all(pids.iter().copied()),
        seen.process_details.get_all(pids.iter().copied()),
    );
    let (sockets, details) = (sockets?, details?);
    let inodes: HashSet<u64> = sockets
        .iter()
        .copied()
        .flatten()
        .flatten()
        .copied()
        .collect();
    found.blind = sockets.iter().find_map(|look| look.as_ref().err().cloned());
    found.elsewhere = details.iter().any(|it| it.other_network);
    for transport in [Transport::Tcp, Transport::Udp] {
        match seen.listeners.get(&transport)? {
            // Every UDP client has a port too, so only a claimed one is of interest.
            Ok(listeners) => found.ports.extend(
                listeners
                    .iter()
                    .filter(|it| inodes.contains(&it.inode))
                    .map(|it| it.address.port())
                    .filter(|port| transport == Transport::Tcp || claimed.contains(port)),
            ),
            Err(blind) => (found.blind, found.elsewhere) = (Some(blind.clone()), true),
        }
        if has_all(&found) {
            break;
        }
    }
    Ok(found)
}

/// The process that holds a listening socket, among those that can be seen.
fn holder<'a>(listener: &Listener, seen: &'a Observations) -> Result<Option<&'a Process>, Pending> {
    let Ok(table) = seen.processes.get(&())? else {
        return Ok(None);
    };
    let sockets = seen
        .process_sockets
        .get_all(table.others().map(|process| process.pid))?;
    let holds = |look: &&Result<Vec<u64>, Blind>| {
        look.as_ref()
            .is_ok_and(|inodes| inodes.contains(&listener.inode))
    };
    Ok(table
        .others()
        .zip(sockets)
        .find(|(_, look)| holds(look))
        .map(|(process, _)| process))
}

pub fn judge_port(
    name: &Setting<String>,
    claimed: &Setting<Port>,
    instances: &[&Instance],
    found: &Listening,
    seen: &Observations,
) -> Result<Option<Finding>, Pending> {
    let port = claimed.get().0;
    if found.ports.contains(&port) {
        return Ok(None);
    }
    let on_port = |transport| {
        Ok(seen
            .listeners
            .get(&transport)?
            .iter()
            .flatten()
            .find(|it| it.address.port() == port))
    };
    let listener = match on_port(Transport::Tcp)? {
        None if found.blind.is_some() => on_port(Transport::Udp)?,
        tcp => tcp,
    };
    let other = listener
        .map(|listener| holder(listener, seen))
        .transpose()?
        .flatten();
    // Unseen sockets matter only if the port is open and nobody else is seen to hold it.
    if found.elsewhere || (found.blind.is_some() && listener.is_some() && other.is_none()) {
        let blind = found
            .blind
            .clone()
            .unwrap_or_else(|| Blind::Hidden("it is in another network namespace".to_owned()));
        let question = format!("whether `{name}` listens on {claimed}");
        return Ok(Some(
            check::blind(
                &blind,
                Code::ProcessUndecided,
                Code::ProcessError,
                &question,
            )
            .at(claimed.span),
        ));
    }
    let verb = if instances.iter().all(|it| it.engine.is_some()) {
        "publishes"
    } else {
        "listens on"
    };
    let actual = match (found.ports.is_empty(), &found.blind) {
        (true, None) => format!("it {verb} no port"),
        (true, Some(_)) => "the port is not its own".to_owned(),
        (false, _) => format!("it {verb} {}", words::all_of(&found.ports)),
    };
    let help = match other {
        _ if instances
            .iter()
            .any(|it| it.service.inner_ports.contains(&port)) =>
        {
            format!(
                "{claimed} is its port inside the container; claim the published one, or publish it"
            )
        }
        Some(other) => format!(
            "{claimed} is held by `{}` (pid {})",
            other.name(),
            other.pid
        ),
        None if listener.is_some() => {
            format!("{claimed} is held by a process that this user cannot see")
        }
        None => "restart it on this port, or correct the claim".to_owned(),
    };
    let message = format!("`{name}` does not listen on {claimed}: {actual}");
    Ok(Some(
        Finding::new(Code::ProcessPort, message)
            .at(claimed.span)
            .label(actual)
            .help(help),
    ))
}
