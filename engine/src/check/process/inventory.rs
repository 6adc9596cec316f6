//! Every process and listener of the host, as plain records for rules.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::owner::owner;
use crate::observe::process::{ProcessTable, Transport};
use crate::observe::supervisor::Startup;
use crate::observe::{Look, Observations, Pending, all};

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
    pub address: std::net::IpAddr,
    pub port: u16,
    #[serde(default = "tcp")]
    pub protocol: String,
    /// Nothing where this user cannot see who holds it.
    pub process: Option<String>,
    pub pid: Option<u32>,
}

fn tcp() -> String {
    Transport::Tcp.name().to_owned()
}

pub fn processes(seen: &Observations) -> Result<Look<Vec<ProcessRecord>>, Pending> {
    let (table, listeners) = (seen.processes.get(&()), seen.listeners.get(&Transport::Tcp));
    let table = match table? {
        Ok(table) if table.partial => return Ok(Err(ProcessTable::others_are_hidden())),
        Ok(table) => table,
        Err(blind) => return Ok(Err(blind.clone())),
    };
    let ports: HashMap<u64, u16> = listeners?
        .iter()
        .flatten()
        .map(|it| (it.inode, it.address.port()))
        .collect();
    let records = table.others().map(|process| {
        let (sockets, owner) = (
            seen.process_sockets.get(&process.pid),
            owner(process, table, seen),
        );
        Ok(ProcessRecord {
            name: process.name().to_owned(),
            pid: process.pid,
            command: process.command.expose().to_owned(),
            user: seen
                .process_details
                .get(&process.pid)?
                .user_or_uid()
                .unwrap_or_default(),
            startup: owner?.startup(),
            ports: sockets?
                .iter()
                .flatten()
                .filter_map(|inode| ports.get(inode))
                .copied()
                .collect(),
        })
    });
    all(records).map(Ok)
}

pub fn listeners(seen: &Observations) -> Result<Look<Vec<ListenerRecord>>, Pending> {
    let transports = [Transport::Tcp, Transport::Udp];
    let (tables, processes) = (seen.listeners.get_all(transports), seen.processes.get(&()));
    let processes: Vec<_> = processes?.iter().flat_map(|table| table.others()).collect();
    let mut holders = HashMap::new();
    for (process, sockets) in processes
        .iter()
        .zip(
            seen.process_sockets
                .get_all(processes.iter().map(|it| it.pid))?,
        )
        .rev()
    {
        holders.extend(sockets.iter().flatten().map(|inode| (*inode, *process)));
    }
    let mut records = Vec::new();
    for (transport, table) in transports.into_iter().zip(tables?) {
        let table = match table {
            Ok(table) => table,
            Err(blind) => return Ok(Err(blind.clone())),
        };
        records.extend(table.iter().map(|listener| {
            ListenerRecord {
                address: listener.address.ip().to_canonical(),
                port: listener.address.port(),
                protocol: transport.name().to_owned(),
                process: holders
                    .get(&listener.inode)
                    .map(|process| process.name().to_owned()),
                pid: holders.get(&listener.inode).map(|process| process.pid),
            }
        }));
    }
    records.sort_by_key(|record| (record.port, record.address));
    Ok(Ok(records))
}
