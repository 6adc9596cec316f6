//! The processes that match a target by their own name or command line, grouped into instances.

use indexmap::IndexMap;

use super::owner::{Owner, owner};
use super::target::{Instance, Survey, Target};
use crate::observe::process::{Process, ProcessTable};
use crate::observe::supervisor::{Service, Startup, systemd};
use crate::observe::{Blind, Observations, Pending, all};
use crate::shell::SHELLS;

impl Target {
    fn processes<'a>(&self, table: &'a ProcessTable) -> Vec<&'a Process> {
        let Some(command) = &self.command else {
            return table.named(self.name.get()).collect();
        };
        let own = table.get(std::process::id());
        let own_arguments = own
            .and_then(|own| own.command.expose().split_once(' '))
            .map(|(_, arguments)| arguments);
        // The shells that started `truth` and their subshells, and wrappers such as `sudo truth check`.
        let starts_truth = |it: &&Process| {
            it.is_any_of(SHELLS)
                || own_arguments.is_some_and(|own| it.command.expose().ends_with(own))
        };
        let starters: Vec<_> = table
            .ancestors(std::process::id())
            .filter(starts_truth)
            .map(|it| &it.command)
            .collect();
        let is_truth = |it: &Process| {
            it.executable.is_some() && own.is_some_and(|own| own.executable == it.executable)
        };
        table
            .others()
            .filter(|it| {
                command.get().0.is_match(it.command.expose())
                    && !starters.contains(&&it.command)
                    && !is_truth(it)
            })
            .collect()
    }

    pub(super) fn add_processes(
        &self,
        survey: &mut Survey,
        table: &ProcessTable,
        seen: &Observations,
    ) -> Result<(), Pending> {
        let read = |(owner, pids)| {
            plain_instance(&owner, pids, table, seen).map(|instance| (owner, instance))
        };
        let found = all(copies(&self.processes(table), table, seen)?
            .into_iter()
            .map(read))?;
        let named = survey.instances.len();
        for (owner, (instance, blind)) in found {
            let is_part = |known: &&mut Instance| match &owner {
                Owner::Container(id) => known.service.id == *id,
                Owner::Unit(unit) => known.service.names.contains(unit),
                Owner::Pm2(_, app) => known.service.pid == Some(*app),
                Owner::Cron => known.service.startup == Startup::Cron,
                Owner::Nobody => known
                    .service
                    .pid
                    .is_some_and(|pid| instance.pids.contains(&pid)),
            };
            match survey.instances[..named].iter_mut().find(is_part) {
                Some(known) if known.engine.is_none() => {
                    let new: Vec<_> = instance
                        .pids
                        .into_iter()
                        .filter(|pid| !known.pids.contains(pid))
                        .collect();
                    known.pids.extend(new);
                }
                Some(_) => {}
                None => survey.instances.push(instance),
            }
            survey
                .blind
                .extend(blind.map(|blind| (owner.startup(), blind)));
        }
        if table.partial {
            survey
                .blind
                .push((Startup::Manual, ProcessTable::others_are_hidden()));
        }
        Ok(())
    }
}

/// The processes in groups, each with its owner: a worker goes with the matching process that forked it.
fn copies(
    processes: &[&Process],
    table: &ProcessTable,
    seen: &Observations,
) -> Result<Vec<(Owner, Vec<u32>)>, Pending> {
    let owners = all(processes
        .iter()
        .map(|process| Ok((process.pid, owner(process, table, seen)?))))?;
    let owners: IndexMap<u32, Owner> = owners.into_iter().collect();
    let mut by_top: IndexMap<u32, (Owner, Vec<u32>)> = IndexMap::new();
    for (&pid, owner) in &owners {
        let forkers = table
            .ancestors(pid)
            .take_while(|parent| owners.get(&parent.pid) == Some(owner));
        let top = forkers.last().map_or(pid, |top| top.pid);
        let (_, pids) = by_top
            .entry(top)
            .or_insert_with(|| (owner.clone(), vec![top]));
        pids.extend((top != pid).then_some(pid));
    }
    Ok(by_top.into_values().collect())
}

/// A process that no supervisor knows by the claimed name, with what its owner says of it.
fn plain_instance(
    owner: &Owner,
    pids: Vec<u32>,
    table: &ProcessTable,
    seen: &Observations,
) -> Result<(Instance, Option<Blind>), Pending> {
    let pid = pids[0];
    let started = table.get(pid).and_then(|process| process.started);
    let unknown = Service {
        startup: owner.startup(),
        ..Service::default()
    };
    let (known, blind) = match owner {
        Owner::Container(id) => match seen.supervisors.containers.get(&())? {
            Ok(containers) => {
                let found = containers
                    .all
                    .iter()
                    .find(|(_, container)| container.id == *id);
                (
                    found.map(|(engine, container)| {
                        Instance::of(container.clone(), Some(engine.clone()))
                    }),
                    None,
                )
            }
            Err(blind) => (None, Some(blind.clone())),
        },
        Owner::Pm2(home, app) => {
            let apps = seen.supervisors.pm2_apps.get(home)?.iter().flatten();
            (
                apps.into_iter()
                    .find(|it| it.pid == Some(*app))
                    .map(|app| Instance::of(app.clone(), None)),
                None,
            )
        }
        Owner::Unit(unit) => {
            let (logs, restart) = systemd::commands(unit, false);
            let service = Service {
                names: vec![unit.clone()],
                logs,
                restart,
                ..unknown.clone()
            };
            (Some(Instance::of(service, None)), None)
        }
        Owner::Cron | Owner::Nobody => (None, None),
    };
    let label = known.as_ref().map_or(format!("pid {pid}"), |known| {
        format!("pid {pid} in {}", known.label)
    });
    let (service, engine) = known.map_or((unknown, None), |known| (known.service, known.engine));
    Ok((
        Instance {
            service: Service { started, ..service },
            engine,
            pids,
            label,
        },
        blind,
    ))
}
