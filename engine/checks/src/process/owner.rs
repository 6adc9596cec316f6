//! Who runs a process, as its cgroup and its ancestors show.

use truth_observe::Pending;
use truth_observe::host::{Process, ProcessTable};
use truth_observe::supervisor::{self, Lineage, Owner, Startup};

use crate::claim::Context;

/// `None` for a process that was started by hand.
pub fn owner_of(
    process: &Process,
    table: &ProcessTable,
    context: &Context,
) -> Result<Option<Owner>, Pending> {
    let own_pid = std::process::id();
    let details = context.host.details.get_all([process.pid, own_pid])?;
    let cgroup_at = |index: usize| details[index].cgroup.as_deref().unwrap_or_default();

    let above_truth: Vec<u32> = table
        .ancestors(own_pid)
        .map(|ancestor| ancestor.pid)
        .collect();
    let is_shared = |ancestor: &&Process| above_truth.contains(&ancestor.pid);
    Ok(supervisor::owner_of(&Lineage {
        process,
        cgroup: cgroup_at(0),
        own_cgroup: cgroup_at(1),
        ancestors: table
            .ancestors(process.pid)
            .take_while(|ancestor| !is_shared(ancestor))
            .collect(),
        shared_ancestor: table.ancestors(process.pid).find(is_shared),
    }))
}

pub fn startup_of(owner: Option<&Owner>) -> Startup {
    owner.map_or(Startup::Manual, |owner| owner.startup)
}
