//! The processes and services that match a claim.

use truth_observe::supervisor::{self, Inspection, Service, Startup, State, Traits};
use truth_observe::{ObserveError, Observed, Pending};

use crate::claim::Context;

/// One copy of the target: a service, or a process with the workers that it forked.
#[derive(Clone)]
pub struct Instance {
    pub service: Service,
    /// The matching processes, the topmost first. A container that was found by name has none here.
    pub pids: Vec<u32>,
    /// As in "container `web`" or "pid 42".
    pub label: String,
}

#[derive(Default)]
pub struct Survey {
    pub instances: Vec<Instance>,
    pub gaps: Vec<Gap>,
    /// The Compose projects whose service of this name was passed over.
    pub other_projects: Vec<String>,
}

/// Something that could not be seen, and that may hide an instance under this supervisor.
pub struct Gap {
    pub startup: Startup,
    pub error: ObserveError,
}

impl Survey {
    /// The instances that run, well or not.
    pub fn up(&self) -> impl Iterator<Item = &Instance> {
        self.instances.iter().filter(|instance| instance.is_up())
    }

    pub fn add_gap(&mut self, startup: Startup, error: Option<ObserveError>) {
        self.gaps.extend(error.map(|error| Gap { startup, error }));
    }
}

impl Instance {
    pub fn of(service: Service) -> Self {
        let noun = supervisor::traits(service.startup).noun;
        let container_id = service.container.as_ref().map(|container| &container.id);
        let name = service
            .names
            .first()
            .or(container_id)
            .map_or("", String::as_str);
        Self {
            label: format!("{noun} `{name}`"),
            pids: Vec::from_iter(service.pid),
            service,
        }
    }

    pub fn traits(&self) -> Traits {
        supervisor::traits(self.service.startup)
    }

    pub fn is_up(&self) -> bool {
        matches!(self.service.state, State::Running | State::Struggling(_))
    }

    /// Whether it is a container that its engine has listed.
    pub fn is_container(&self) -> bool {
        self.service.container.is_some()
    }

    /// Whether it is a scheduled job between two runs, which is known from its table alone.
    pub fn is_only_scheduled(&self) -> bool {
        self.traits().is_scheduler && self.pids.is_empty()
    }

    /// A closer look at it, if it is a container.
    pub fn inspection<'a>(
        &self,
        context: &Context<'a>,
    ) -> Result<Option<&'a Observed<Inspection>>, Pending> {
        context.supervisors.inspect(&self.service)
    }
}
