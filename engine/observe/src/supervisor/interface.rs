//! What the engine needs from a supervisor.

use super::{Container, Inspection, Listing, Lookup, Query, Service, Startup};
use crate::host::Process;
use crate::observed::{ObserveError, Observed};
use crate::source::Pending;

/// `list` and `inspect` talk to the supervisor. All other methods only read evidence.
pub trait Supervisor: Sync {
    fn traits(&self) -> Traits;

    /// Answers each query with one listing.
    fn list(&self, queries: &[Query]) -> Vec<Listing>;

    /// What only a closer look at one container shows.
    fn inspect(&self, _container: &Container) -> Result<Inspection, ObserveError> {
        Err(ObserveError::unavailable(
            "its supervisor runs no containers",
        ))
    }

    /// The services that go by a name.
    fn find(&self, name: &str, lookup: Lookup) -> Result<Listing, Pending>;

    /// The query that `find` would ask, if it is cheaper to ask it along with others.
    fn foresee(&self, _name: &str) -> Option<Query> {
        None
    }

    /// The owner of a process, if this supervisor runs it.
    fn owner_of(&self, lineage: &Lineage) -> Option<(Owner, Closeness)>;

    /// Whether a service that was found by name is this owner.
    fn is_owner(&self, service: &Service, owner: &Owner) -> bool;

    /// The service that an owner stands for, as a listing of one or none.
    fn service_of(&self, _owner: &Owner, _lookup: Lookup) -> Result<Listing, Pending> {
        Ok(Listing::default())
    }

    /// Whether a service starts at boot. `None` means that it has no such setting.
    fn is_enabled(
        &self,
        service: &Service,
        _lookup: Lookup,
    ) -> Result<Observed<Option<bool>>, Pending> {
        Ok(Observed::Seen(service.enabled))
    }
}

/// The ways in which supervisors differ that matter to a judge.
#[derive(Clone, Copy)]
pub struct Traits {
    /// What its services are called, as in "container `web`".
    pub noun: &'static str,
    /// Its services have ports, users and variables of their own, which only it can tell.
    pub runs_containers: bool,
    /// Its services run from time to time, so having no process is normal.
    pub is_scheduler: bool,
    /// Its services can be enabled and disabled.
    pub has_enablement: bool,
    /// The help for a service that is down and has no restart command.
    pub start_hint: &'static str,
}

impl Traits {
    /// The traits of a process that nothing supervises.
    pub const PLAIN: Self = Self {
        noun: "process",
        runs_containers: false,
        is_scheduler: false,
        has_enablement: false,
        start_hint: "start it",
    };
}

/// What shows who started a process.
pub struct Lineage<'a> {
    pub process: &'a Process,
    pub cgroup: &'a str,
    /// The cgroup of `truth` itself.
    pub own_cgroup: &'a str,
    /// The parent, its parent and so on, up to but without the first that is above `truth` too.
    pub ancestors: Vec<&'a Process>,
    /// That first shared ancestor. It started the process the same way as it started `truth`.
    pub shared_ancestor: Option<&'a Process>,
}

/// The service in which a process runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Owner {
    pub startup: Startup,
    /// Whatever its supervisor needs to find the service again, such as a container's id.
    pub key: String,
    /// The service's main process, if the supervisor goes by that.
    pub main_pid: Option<u32>,
}

/// How directly a supervisor runs a process. The smallest is the closest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    /// The process is in its container, so nothing else on this host can be its supervisor.
    Contained,
    /// Its daemon is this many generations above the process's parent.
    Descendant(usize),
    /// The process is only in its cgroup, as are the processes of any supervisor that it runs.
    InCgroup,
}
