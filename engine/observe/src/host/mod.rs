//! What can be asked about this host: its processes, its sockets and the shell's variables.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod netlink;
#[cfg(any(not(target_os = "linux"), test))]
mod portable;
mod process;

use truth_model::secret::{Environment, Secret};

#[cfg(target_os = "linux")]
use self::linux as platform;
pub use self::platform::resident_bytes;
pub(crate) use self::platform::{details, environment, listeners, processes, socket_inodes};
#[cfg(not(target_os = "linux"))]
use self::portable as platform;
pub(crate) use self::process::parse_environment;
pub use self::process::{Listener, Process, ProcessDetails, ProcessTable, Transport};
use crate::observed::Observed;
use crate::source::{Job, Question, Source};

/// Each `u32` is a process id.
#[derive(Default)]
pub struct Host {
    pub processes: Source<(), Observed<ProcessTable>>,
    pub details: Source<u32, ProcessDetails>,
    pub environments: Source<u32, Observed<Environment>>,
    /// The inodes of a process's sockets.
    pub sockets: Source<u32, Observed<Vec<u64>>>,
    pub listeners: Source<Transport, Observed<Vec<Listener>>>,
    /// The variables that `truth` itself was started with, by name.
    pub shell: Source<String, Option<Secret>>,
}

impl Question for u32 {
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        format!("pid {self}")
    }
}

impl Question for Transport {
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        self.name().to_owned()
    }
}

impl Host {
    pub(crate) fn jobs(&mut self) -> impl Iterator<Item = Job<'_>> {
        let jobs = [
            self.shell
                .quick("variable", |name| crate::environment::variable(name)),
            self.details.quick("process details", |pid| details(*pid)),
            self.environments
                .quick("process environment", |pid| environment(*pid).into()),
            self.sockets
                .quick("process sockets", |pid| socket_inodes(*pid).into()),
            self.listeners
                .quick("listeners", |transport| listeners(*transport).into()),
            self.processes.quick("processes", |()| processes().into()),
        ];
        jobs.into_iter().flatten()
    }
}
