//! What each supervisor knows by a target's name.

use indexmap::IndexSet;

use super::target::{Instance, Target};
use crate::observe::supervisor::{Service, Startup, State, cron, pm2};
use crate::observe::{Blind, Observations, Pending};
use crate::paths;

#[derive(Default)]
pub struct Supervised {
    pub instances: Vec<Instance>,
    /// Why there may be more.
    pub blind: Option<Blind>,
}

impl From<&Blind> for Supervised {
    fn from(blind: &Blind) -> Self {
        Self {
            instances: Vec::new(),
            blind: Some(blind.clone()),
        }
    }
}

impl Target {
    pub(super) fn supervised(
        &self,
        startup: Startup,
        seen: &Observations,
    ) -> Result<Supervised, Pending> {
        // What is closed to an ordinary user on every host counts only where the claim is about it.
        let is_claimed = self.claimed_startup() == Some(startup);
        match startup {
            Startup::Docker => self.containers(is_claimed, seen),
            Startup::Systemd => self.units(seen),
            Startup::Pm2 => self.pm2_apps(is_claimed, seen),
            Startup::Cron => self.cron_jobs(is_claimed, seen),
            Startup::Manual | Startup::Unknown => Ok(Supervised::default()),
        }
    }

    pub(super) fn named(&self, services: &[Service]) -> Vec<Instance> {
        let named = services
            .iter()
            .filter(|service| service.names.contains(self.name.get()));
        named
            .map(|service| Instance::of(service.clone(), None))
            .collect()
    }

    fn containers(&self, is_claimed: bool, seen: &Observations) -> Result<Supervised, Pending> {
        let containers = match seen.supervisors.containers.get(&())? {
            Ok(containers) => containers,
            Err(blind) => return Ok(blind.into()),
        };
        let named = containers
            .all
            .iter()
            .filter(|(_, container)| container.names.contains(self.name.get()));
        Ok(Supervised {
            instances: named
                .map(|(engine, container)| Instance::of(container.clone(), Some(engine.clone())))
                .collect(),
            blind: containers
                .stopped
                .filter(|_| is_claimed)
                .map(|why| Blind::Failed(why.to_owned())),
        })
    }

    fn units(&self, seen: &Observations) -> Result<Supervised, Pending> {
        let instance = |unit: &Service| Instance::of(unit.clone(), None);
        Ok(match seen.supervisors.units.get(self.name.get())? {
            Ok(units) => Supervised {
                instances: units.iter().map(instance).collect(),
                blind: None,
            },
            Err(blind) => blind.into(),
        })
    }

    fn pm2_apps(&self, is_claimed: bool, seen: &Observations) -> Result<Supervised, Pending> {
        let daemons = seen
            .processes
            .get(&())?
            .iter()
            .flat_map(|table| table.named("PM2"));
        let homes = pm2::own_home()
            .into_iter()
            .chain(daemons.filter_map(pm2::daemon_home));
        let homes: IndexSet<_> = homes.map(|home| paths::normalize(&home)).collect();
        let looks = seen.supervisors.pm2_apps.get_all(homes)?;
        let mut failures = looks.iter().filter_map(|look| look.as_ref().err());
        Ok(Supervised {
            instances: looks
                .iter()
                .copied()
                .flatten()
                .flat_map(|apps| self.named(apps))
                .collect(),
            blind: failures
                .find(|blind| is_claimed || matches!(blind, Blind::Failed(_)))
                .cloned(),
        })
    }

    fn cron_jobs(&self, is_claimed: bool, seen: &Observations) -> Result<Supervised, Pending> {
        let (tables, processes) = (
            seen.supervisors.cron_jobs.get(&())?,
            seen.processes.get(&())?.as_ref().ok(),
        );
        let mut instances = self.named(&tables.jobs);
        let daemon_runs =
            processes.is_some_and(|table| table.others().any(|it| it.is_any_of(cron::DAEMONS)));
        if !daemon_runs && !instances.is_empty() {
            if processes.is_none_or(|table| table.partial) {
                return Ok((&Blind::Hidden("the cron daemon cannot be seen".to_owned())).into());
            }
            for job in &mut instances {
                job.service.state = State::Down("is scheduled, but no cron daemon runs".to_owned());
            }
        }
        let closed = || Blind::Hidden("other users' crontabs are closed to this one".to_owned());
        Ok(Supervised {
            instances,
            blind: (is_claimed && tables.partial).then(closed),
        })
    }
}
