//! The supervisors' answers in one run.

use std::collections::HashMap;

use super::{ALL, Container, Inspection, Listing, Service, Startup};
use crate::host::{Host, ProcessTable};
use crate::observed::Observed;
use crate::source::{Job, Pending, Question, Source};

/// What to list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Query {
    All,
    /// One part, which each supervisor defines for itself: a unit's name, a daemon's home.
    Part(String),
}

impl Question for Query {
    // A part is left out, because it may come from a variable such as `PM2_HOME`.
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        "services".to_owned()
    }
}

impl Question for Container {
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        format!("{:.12}", self.id)
    }
}

#[derive(Default)]
pub struct SupervisorSources {
    pub listings: Source<Query, Listing>,
    pub inspections: Source<Container, Observed<Inspection>>,
}

pub struct Supervisors(HashMap<Startup, SupervisorSources>);

impl Default for Supervisors {
    fn default() -> Self {
        Self(
            ALL.iter()
                .map(|(startup, _)| (*startup, SupervisorSources::default()))
                .collect(),
        )
    }
}

/// The evidence that one supervisor reads.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub listings: &'a Source<Query, Listing>,
    pub processes: &'a Source<(), Observed<ProcessTable>>,
}

impl Supervisors {
    /// `None` if `startup` names no supervisor.
    pub fn lookup<'a>(&'a self, startup: Startup, host: &'a Host) -> Option<Lookup<'a>> {
        Some(Lookup {
            listings: &self.0.get(&startup)?.listings,
            processes: &host.processes,
        })
    }

    /// A closer look at a service, if it is a container.
    pub fn inspect(&self, service: &Service) -> Result<Option<&Observed<Inspection>>, Pending> {
        match (&service.container, self.0.get(&service.startup)) {
            (Some(container), Some(sources)) => sources.inspections.get(container).map(Some),
            _ => Ok(None),
        }
    }

    /// Says that a claim may ask for this name later.
    pub fn foresee(&mut self, name: &str) {
        for (startup, supervisor) in ALL {
            if let Some(query) = supervisor.foresee(name) {
                self.sources_mut(*startup).listings.foresee(query);
            }
        }
    }

    pub fn sources_mut(&mut self, startup: Startup) -> &mut SupervisorSources {
        self.0.entry(startup).or_default()
    }

    pub(crate) fn jobs(&mut self) -> Vec<Job<'_>> {
        let mut jobs = Vec::new();
        for (startup, sources) in &mut self.0 {
            let Some(supervisor) = super::named(*startup) else {
                continue;
            };
            let noun = supervisor.traits().noun;
            jobs.extend(
                sources
                    .listings
                    .batch(noun, |queries| supervisor.list(queries)),
            );
            jobs.extend(
                sources
                    .inspections
                    .waiting("inspect", |container| supervisor.inspect(container).into()),
            );
        }
        jobs
    }
}
