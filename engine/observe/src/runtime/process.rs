//! A process as a record. Its command line is stored as a fingerprint, and its variables by name.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;
use truth_model::judgement::Plane;
use truth_model::snapshot::Record;

use super::json::digest;
use super::{CaptureError, CapturedFolder};
use crate::host::{self, Transport};
use crate::observed::ObserveError;

pub fn collect(pid: u32, folder: &CapturedFolder) -> Result<Record, CaptureError> {
    let table = host::processes()?;
    let process = table.get(pid).ok_or(CaptureError::NoProcess(pid))?;
    let ports = listening_ports(pid)?;
    let variables: BTreeSet<String> = host::environment(pid)?.into_keys().collect();
    let command = folder.shorten_in(process.command.expose()).into();
    let data = json!({
        "name": process.name(),
        "executable": process.executable.as_ref().map(|path| folder.name(Path::new(path))),
        "command": folder.fingerprint("linux.process.command", &command),
        "user": host::details(pid).user_or_uid(),
        "ports": ports,
        "variables": variables,
    });
    let mut first_form = data.clone();
    first_form["command"] = digest(&command);
    let record = Record::new(Plane::Live, "linux.process", "procfs", "read", data);
    Ok(record.with_version_1_data(first_form).with_rest(json!({})))
}

fn listening_ports(pid: u32) -> Result<BTreeSet<u16>, ObserveError> {
    let inodes = host::socket_inodes(pid)?;
    let listeners = host::listeners(Transport::Tcp)?;
    let own = listeners
        .iter()
        .filter(|listener| inodes.contains(&listener.inode));
    Ok(own.map(|listener| listener.address.port()).collect())
}
