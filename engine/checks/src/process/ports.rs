//! Which ports a process listens on, and who holds one that it does not.

use std::collections::{BTreeSet, HashSet};

use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::words;
use truth_observe::host::{Listener, Process, ProcessTable, Transport};
use truth_observe::{ObserveError, Observed, Pending, ask_all};

use super::instance::Instance;
use super::{ProcessClaim, UNSEEN};
use crate::claim::values::Port;
use crate::claim::{Context, Setting};
use crate::sockets::holder_of;

#[derive(Default)]
pub struct Listening {
    pub ports: BTreeSet<u16>,
    /// Why there may be more.
    unseen: Option<ObserveError>,
    /// Ports may be held where this host's socket table does not show them.
    is_beyond_socket_table: bool,
}

impl Listening {
    fn has_all(&self, ports: &[u16]) -> bool {
        ports.iter().all(|port| self.ports.contains(port))
    }
}

/// The instances' ports. The host's sockets are read only if the supervisor does not show all the
/// claimed ones.
pub fn listening(
    instances: &[&Instance],
    claimed: &[u16],
    context: &Context,
) -> Result<Listening, Pending> {
    let published = instances
        .iter()
        .flat_map(|instance| &instance.service.ports);
    let mut listening = Listening {
        ports: published.copied().collect(),
        ..Listening::default()
    };
    if listening.has_all(claimed) {
        return Ok(listening);
    }
    match context.host.processes.get(&())? {
        Observed::Seen(table) => {
            let _asked_in_same_round = context.host.listeners.get(&Transport::Tcp);
            let pids = ask_all(
                instances
                    .iter()
                    .map(|instance| socket_holders(instance, table, context)),
            )?;
            let mut holders = Vec::new();
            for of_instance in pids {
                match of_instance {
                    Observed::Seen(pids) => holders.extend(pids),
                    Observed::Unseen(error) => listening.unseen = Some(error),
                }
            }
            add_sockets(&mut listening, &holders, claimed, context)?;
            // A container that was not described may hold the port in any way.
            listening.is_beyond_socket_table |= holders.is_empty() && listening.unseen.is_some();
        }
        Observed::Unseen(error) => listening.unseen = Some(error.clone()),
    }
    Ok(listening)
}

fn add_sockets(
    listening: &mut Listening,
    pids: &[u32],
    claimed: &[u16],
    context: &Context,
) -> Result<(), Pending> {
    let sockets = context.host.sockets.get_all(pids.iter().copied());
    let details = context.host.details.get_all(pids.iter().copied())?;
    listening.is_beyond_socket_table = details.iter().any(|details| details.other_network);

    let mut inodes: HashSet<u64> = HashSet::new();
    for of_one_process in sockets? {
        match of_one_process {
            Observed::Seen(own) => inodes.extend(own),
            Observed::Unseen(error) => {
                listening.unseen.get_or_insert_with(|| error.clone());
            }
        }
    }
    for transport in [Transport::Tcp, Transport::Udp] {
        match context.host.listeners.get(&transport)? {
            Observed::Seen(listeners) => {
                let own = listeners
                    .iter()
                    .filter(|listener| inodes.contains(&listener.inode));
                // Every UDP client has a port too, so only a claimed one is of interest.
                let is_of_interest =
                    |port: &u16| transport == Transport::Tcp || claimed.contains(port);
                listening.ports.extend(
                    own.map(|listener| listener.address.port())
                        .filter(is_of_interest),
                );
            }
            Observed::Unseen(error) => {
                listening.unseen = Some(error.clone());
                listening.is_beyond_socket_table = true;
            }
        }
        if listening.has_all(claimed) {
            break;
        }
    }
    Ok(())
}

/// The processes whose sockets count as the instance's.
fn socket_holders(
    instance: &Instance,
    table: &ProcessTable,
    context: &Context,
) -> Result<Observed<Vec<u32>>, Pending> {
    let roots = match instance.inspection(context)? {
        Some(Observed::Seen(container)) => {
            Vec::from_iter(container.pid.filter(|_| container.shares_host_network))
        }
        Some(Observed::Unseen(error)) => return Ok(Observed::Unseen(error.clone())),
        None => instance.pids.clone(),
    };
    let mut pids = table.families(roots);
    pids.extend(instance.service.socket_holder);
    // A unit's daemon may have left the main process's family, but not its cgroup.
    if let Some(cgroup) = &instance.service.cgroup {
        pids.extend(table.families(orphans_in(cgroup, table, context)?));
    }
    Ok(Observed::Seen(pids))
}

fn orphans_in(cgroup: &str, table: &ProcessTable, context: &Context) -> Result<Vec<u32>, Pending> {
    let is_orphan = |process: &&Process| {
        table
            .get(process.parent)
            .is_none_or(|parent| parent.is_any_of(&["systemd", "init"]))
    };
    let orphans: Vec<u32> = table
        .others()
        .filter(is_orphan)
        .map(|process| process.pid)
        .collect();
    let details = context.host.details.get_all(orphans.iter().copied())?;
    let is_inside = |own: &String| own.ends_with(cgroup) || own.contains(&format!("{cgroup}/"));
    let inside = orphans
        .into_iter()
        .zip(details)
        .filter(|(_, details)| details.cgroup.as_ref().is_some_and(is_inside));
    Ok(inside.map(|(pid, _)| pid).collect())
}

/// Who has a port that the claimed process is not seen to have.
enum PortHolder<'a> {
    Nobody,
    Hidden,
    Other(&'a Process),
}

impl ProcessClaim {
    pub(super) fn judge_port(
        &self,
        claimed: &Setting<Port>,
        instances: &[&Instance],
        listening: &Listening,
        context: &Context,
    ) -> Result<Option<Finding>, Pending> {
        let port = claimed.get().0;
        if listening.ports.contains(&port) {
            return Ok(None);
        }
        let name = &self.target.name;
        let holder = port_holder(port, listening, context)?;
        // Unseen sockets matter only if the port is open and nobody else is seen to hold it.
        let may_be_its_own = listening.unseen.is_some() && matches!(holder, PortHolder::Hidden);
        let finding = if may_be_its_own || listening.is_beyond_socket_table {
            let other_network = ObserveError::unavailable("it is in another network namespace")
                .with_remedy(
                    "run truth in that namespace, or claim its container's published port",
                );
            let error = listening.unseen.as_ref().unwrap_or(&other_network);
            UNSEEN.finding(error, &format!("whether `{name}` listens on {claimed}"))
        } else {
            let actual = describe_ports(instances, listening);
            Finding::new(
                Code::ProcessPort,
                format!("`{name}` does not listen on {claimed}: {actual}"),
            )
            .label(actual)
            .help(port_help(claimed, instances, &holder))
        };
        Ok(Some(finding.at(claimed.span).about(claimed.to_string())))
    }
}

fn port_holder<'a>(
    port: u16,
    listening: &Listening,
    context: &Context<'a>,
) -> Result<PortHolder<'a>, Pending> {
    let listener_on = |transport| -> Result<Option<&Listener>, Pending> {
        // If the table is unseen, `Listening::is_beyond_socket_table` makes the port undecided.
        let listeners = context.host.listeners.get(&transport)?.for_hint();
        Ok(listeners
            .into_iter()
            .flatten()
            .find(|listener| listener.address.port() == port))
    };
    let mut listener = listener_on(Transport::Tcp)?;
    if listener.is_none() && listening.unseen.is_some() {
        listener = listener_on(Transport::Udp)?;
    }
    let Some(listener) = listener else {
        return Ok(PortHolder::Nobody);
    };
    Ok(holder_of(listener, context)?.map_or(PortHolder::Hidden, PortHolder::Other))
}

fn describe_ports(instances: &[&Instance], listening: &Listening) -> String {
    let are_containers = instances.iter().all(|instance| instance.is_container());
    let verb = if are_containers {
        "publishes"
    } else {
        "listens on"
    };
    if !listening.ports.is_empty() {
        format!("it {verb} {}", words::all_of(&listening.ports))
    } else if listening.unseen.is_some() {
        "the port is not its own".to_owned()
    } else {
        format!("it {verb} no port")
    }
}

fn port_help(claimed: &Setting<Port>, instances: &[&Instance], holder: &PortHolder) -> String {
    let port = claimed.get().0;
    if instances
        .iter()
        .any(|instance| instance.service.inner_ports.contains(&port))
    {
        return format!(
            "{claimed} is its port inside the container; claim the published one, or publish it"
        );
    }
    match holder {
        PortHolder::Other(other) => format!(
            "{claimed} is held by `{}` (pid {})",
            other.name(),
            other.pid
        ),
        PortHolder::Hidden => format!("{claimed} is held by a process that this user cannot see"),
        PortHolder::Nobody => "restart it on this port, or correct the claim".to_owned(),
    }
}
