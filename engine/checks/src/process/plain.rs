//! The processes that match a target by their own name or command line, grouped into instances.

use indexmap::IndexMap;
use truth_model::secret::Secret;
use truth_observe::host::{Process, ProcessTable};
use truth_observe::supervisor::{self, Listing, Owner, Service, Startup};
use truth_observe::{Pending, ask_all};
use truth_syntax::shell::SHELLS;

use super::Target;
use super::instance::{Instance, Survey};
use super::owner::{owner_of, startup_of};
use crate::claim::Context;

/// A matching process with the matching workers that it forked.
struct Family {
    owner: Option<Owner>,
    /// The topmost first.
    pids: Vec<u32>,
}

impl Target {
    pub(super) fn add_processes(
        &self,
        survey: &mut Survey,
        table: &ProcessTable,
        context: &Context,
    ) -> Result<(), Pending> {
        let families = families(&self.matching_processes(table), table, context)?;
        let listings = ask_all(families.iter().map(|family| family.owning_service(context)))?;
        let found_by_name = survey.instances.len();
        for (family, listing) in families.into_iter().zip(listings) {
            survey.add_gap(startup_of(family.owner.as_ref()), listing.error);
            let known = survey.instances[..found_by_name]
                .iter_mut()
                .find(|known| family.belongs_to(&known.service));
            match known {
                Some(known) if known.is_container() => {}
                Some(known) => {
                    let new_pids: Vec<u32> = family
                        .pids
                        .into_iter()
                        .filter(|pid| !known.pids.contains(pid))
                        .collect();
                    known.pids.extend(new_pids);
                }
                None => survey
                    .instances
                    .push(family.into_instance(listing.services.into_iter().next(), table)),
            }
        }
        survey.add_gap(
            Startup::Manual,
            table.is_partial.then(ProcessTable::others_are_hidden),
        );
        Ok(())
    }

    fn matching_processes<'a>(&self, table: &'a ProcessTable) -> Vec<&'a Process> {
        let Some(pattern) = &self.command else {
            return table.named(self.name.get()).collect();
        };
        let own = table.get(std::process::id());
        let own_executable = own.and_then(|own| own.executable.as_ref());
        let is_truth = |process: &Process| {
            own_executable.is_some() && process.executable.as_ref() == own_executable
        };
        let starters = commands_that_started_truth(table);
        table
            .others()
            .filter(|process| pattern.get().0.is_match(process.command.expose()))
            .filter(|process| !starters.contains(&&process.command) && !is_truth(process))
            .collect()
    }
}

/// The command lines of the shells above `truth`, and of wrappers such as `sudo truth check`. They
/// may quote the pattern. Their subshells have the same lines.
fn commands_that_started_truth(table: &ProcessTable) -> Vec<&Secret> {
    let own_pid = std::process::id();
    let own_command = table.get(own_pid).map_or("", |own| own.command.expose());
    let own_arguments = own_command
        .split_once(' ')
        .map(|(_program, arguments)| arguments);
    let is_wrapper = |process: &Process| {
        own_arguments.is_some_and(|own| process.command.expose().ends_with(own))
    };
    table
        .ancestors(own_pid)
        .filter(|ancestor| ancestor.is_any_of(SHELLS) || is_wrapper(ancestor))
        .map(|ancestor| &ancestor.command)
        .collect()
}

/// Puts each worker with the matching process that forked it, if both have the same owner.
fn families(
    processes: &[&Process],
    table: &ProcessTable,
    context: &Context,
) -> Result<Vec<Family>, Pending> {
    let owners = ask_all(
        processes
            .iter()
            .map(|process| owner_of(process, table, context)),
    )?;
    let owners: IndexMap<u32, Option<Owner>> = processes
        .iter()
        .map(|process| process.pid)
        .zip(owners)
        .collect();
    let mut by_top: IndexMap<u32, Family> = IndexMap::new();
    for (&pid, owner) in &owners {
        let forkers = table
            .ancestors(pid)
            .take_while(|ancestor| owners.get(&ancestor.pid) == Some(owner));
        let top = forkers.last().map_or(pid, |top| top.pid);
        let family = by_top.entry(top).or_insert_with(|| Family {
            owner: owner.clone(),
            pids: vec![top],
        });
        if pid != top {
            family.pids.push(pid);
        }
    }
    Ok(by_top.into_values().collect())
}

impl Family {
    /// What its supervisor says of the service in which it runs.
    fn owning_service(&self, context: &Context) -> Result<Listing, Pending> {
        let startup = startup_of(self.owner.as_ref());
        let lookup = context.supervisors.lookup(startup, context.host);
        match (&self.owner, supervisor::named(startup), lookup) {
            (Some(owner), Some(supervisor), Some(lookup)) => supervisor.service_of(owner, lookup),
            _ => Ok(Listing::default()),
        }
    }

    fn belongs_to(&self, service: &Service) -> bool {
        match &self.owner {
            Some(owner) => supervisor::named(owner.startup)
                .is_some_and(|supervisor| supervisor.is_owner(service, owner)),
            None => service.pid.is_some_and(|pid| self.pids.contains(&pid)),
        }
    }

    /// The instance for processes that no supervisor knows by the claimed name.
    fn into_instance(self, owning_service: Option<Service>, table: &ProcessTable) -> Instance {
        let top = self.pids[0];
        let (label, service) = match owning_service.map(Instance::of) {
            Some(owning) => (format!("pid {top} in {}", owning.label), owning.service),
            None => (
                format!("pid {top}"),
                Service {
                    startup: startup_of(self.owner.as_ref()),
                    ..Service::default()
                },
            ),
        };
        let started = table.get(top).and_then(|process| process.started);
        Instance {
            service: Service { started, ..service },
            pids: self.pids,
            label,
        }
    }
}
