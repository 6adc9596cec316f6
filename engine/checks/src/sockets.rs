//! Which process has a socket.

use truth_observe::host::{Listener, Process};
use truth_observe::{Observed, Pending};

use crate::claim::Context;

/// Returns `None` if no process that this user can see has it.
pub fn holder_of<'a>(
    listener: &Listener,
    context: &Context<'a>,
) -> Result<Option<&'a Process>, Pending> {
    let Observed::Seen(table) = context.host.processes.get(&())? else {
        return Ok(None);
    };
    let sockets = context
        .host
        .sockets
        .get_all(table.others().map(|process| process.pid))?;
    let has_it = |sockets: &Observed<Vec<u64>>| matches!(sockets, Observed::Seen(inodes) if inodes.contains(&listener.inode));
    let holder = table
        .others()
        .zip(sockets)
        .find(|(_, sockets)| has_it(sockets));
    Ok(holder.map(|(process, _)| process))
}
