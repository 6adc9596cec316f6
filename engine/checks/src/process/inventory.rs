//! Every process and listener of the host, as plain records for rules.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use truth_observe::host::{Process, ProcessTable, Transport};
use truth_observe::supervisor::Startup;
use truth_observe::{ObserveError, Observed, Pending, ask_all};

use super::owner::{owner_of, startup_of};
use crate::claim::Context;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProcessRecord {
    pub name: String,
    pub pid: u32,
    pub command: String,
    pub user: String,
    pub startup: Startup,
    /// The TCP ports that it is seen to listen on.
    pub ports: BTreeSet<u16>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListenerRecord {
    pub address: IpAddr,
    pub port: u16,
    #[serde(default = "tcp")]
    pub protocol: String,
    /// `None` if this user cannot see who holds it.
    pub process: Option<String>,
    pub pid: Option<u32>,
}

fn tcp() -> String {
    Transport::Tcp.name().to_owned()
}

pub fn processes(context: &Context) -> Result<Observed<Vec<ProcessRecord>>, Pending> {
    let listeners = context.host.listeners.get(&Transport::Tcp);
    let table = match context.host.processes.get(&())? {
        Observed::Seen(table) if table.is_partial => {
            return Ok(Observed::Unseen(ProcessTable::others_are_hidden()));
        }
        Observed::Seen(table) => table,
        Observed::Unseen(error) => return Ok(Observed::Unseen(error.clone())),
    };
    let listeners = match listeners? {
        Observed::Seen(listeners) => listeners.as_slice(),
        Observed::Unseen(error) if error.is_failure() => {
            return Ok(Observed::Unseen(error.clone()));
        }
        // A record promises only the ports that this user can see on this platform.
        Observed::Unseen(_) => &[],
    };
    let port_by_inode: HashMap<u64, u16> = listeners
        .iter()
        .map(|listener| (listener.inode, listener.address.port()))
        .collect();
    let records = table
        .others()
        .map(|process| process_record(process, table, &port_by_inode, context));
    let records: Result<_, _> = ask_all(records)?.into_iter().collect();
    Ok(records.into())
}

fn process_record(
    process: &Process,
    table: &ProcessTable,
    port_by_inode: &HashMap<u64, u16>,
    context: &Context,
) -> Result<Result<ProcessRecord, ObserveError>, Pending> {
    let sockets = context.host.sockets.get(&process.pid);
    let owner = owner_of(process, table, context)?;
    let inodes = match sockets? {
        Observed::Seen(inodes) => inodes.as_slice(),
        Observed::Unseen(error) if error.is_failure() => return Ok(Err(error.clone())),
        Observed::Unseen(_) => &[],
    };
    Ok(Ok(ProcessRecord {
        name: process.name().to_owned(),
        pid: process.pid,
        command: process.command.expose().to_owned(),
        user: context
            .host
            .details
            .get(&process.pid)?
            .user_or_uid()
            .unwrap_or_default(),
        startup: startup_of(owner.as_ref()),
        ports: inodes
            .iter()
            .filter_map(|inode| port_by_inode.get(inode))
            .copied()
            .collect(),
    }))
}

pub fn listeners(context: &Context) -> Result<Observed<Vec<ListenerRecord>>, Pending> {
    let transports = [Transport::Tcp, Transport::Udp];
    let tables = context.host.listeners.get_all(transports);
    let holders = holders_by_inode(context)?;
    let mut records = Vec::new();
    for (transport, table) in transports.into_iter().zip(tables?) {
        let listeners = match table {
            Observed::Seen(listeners) => listeners,
            Observed::Unseen(error) => return Ok(Observed::Unseen(error.clone())),
        };
        for listener in listeners {
            let holder = holders.get(&listener.inode);
            records.push(ListenerRecord {
                address: listener.address.ip().to_canonical(),
                port: listener.address.port(),
                protocol: transport.name().to_owned(),
                process: holder.map(|process| process.name().to_owned()),
                pid: holder.map(|process| process.pid),
            });
        }
    }
    records.sort_by_key(|record| (record.port, record.address));
    Ok(Observed::Seen(records))
}

/// For each socket that this user can see, the process with the lowest pid that holds it.
fn holders_by_inode<'a>(context: &Context<'a>) -> Result<HashMap<u64, &'a Process>, Pending> {
    let mut holders = HashMap::new();
    let Observed::Seen(table) = context.host.processes.get(&())? else {
        return Ok(holders);
    };
    let sockets = context
        .host
        .sockets
        .get_all(table.others().map(|process| process.pid))?;
    for (process, sockets) in table.others().zip(sockets) {
        if let Observed::Seen(inodes) = sockets {
            for inode in inodes {
                holders.entry(*inode).or_insert(process);
            }
        }
    }
    Ok(holders)
}
