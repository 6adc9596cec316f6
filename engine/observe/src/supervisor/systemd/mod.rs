//! systemd's system and user managers. Each is asked once for all the units that claims name.

mod manager;
mod unit;

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use truth_syntax::wildcard;

use self::manager::Manager;
use self::unit::Unit;
use super::{
    Closeness, Lineage, Listing, Lookup, Owner, Query, Service, Startup, State, Supervisor, Traits,
};
use crate::observed::{ObserveError, Observed};
use crate::source::Pending;
use crate::threads::map_on_threads;

const MAX_NAME_LENGTH: usize = 200;
const OTHER_UNIT_TYPES: [&str; 4] = [".socket", ".timer", ".path", ".target"];

/// Units in which people and pipelines start things by hand.
#[rustfmt::skip]
const SESSION_UNITS: &[&str] = &[
    "ssh.service", "sshd.service", "ssh@*", "sshd@*", "*getty*", "user@*", "app-*", "gnome-*",
    "org.gnome.*", "plasma-*", "dbus*", "*tmux*", "code-server*", "actions.runner.*",
    "runner-provisioner.service", "hosted-compute-agent.service", "gitlab-runner*", "jenkins*",
    "buildkite-agent*", "circleci*", "vsts.agent.*",
];

/// A query's part is the name that a claim gives. An owner's key is a unit's name.
pub struct Systemd;

impl Supervisor for Systemd {
    fn traits(&self) -> Traits {
        Traits {
            noun: "unit",
            has_enablement: true,
            ..Traits::PLAIN
        }
    }

    fn list(&self, queries: &[Query]) -> Vec<Listing> {
        let patterns: Vec<Vec<String>> = queries.iter().map(unit_patterns).collect();
        let all_patterns: IndexSet<&str> = patterns.iter().flatten().map(String::as_str).collect();
        let managers = if all_patterns.is_empty() {
            Vec::new()
        } else {
            Manager::running()
        };
        let answers = map_on_threads(&managers, managers.len(), |manager| {
            units_and_their_relatives(*manager, &all_patterns)
        });
        patterns
            .iter()
            .map(|patterns| listing(patterns, &answers))
            .collect()
    }

    fn find(&self, name: &str, lookup: Lookup) -> Result<Listing, Pending> {
        lookup.listings.get(&Query::Part(name.to_owned())).cloned()
    }

    fn foresee(&self, name: &str) -> Option<Query> {
        Some(Query::Part(name.to_owned()))
    }

    fn owner_of(&self, lineage: &Lineage) -> Option<(Owner, Closeness)> {
        let process = lineage.process;
        let unit = service_in(lineage.cgroup)?;
        let is_session = service_in(lineage.own_cgroup) == Some(unit)
            || SESSION_UNITS
                .iter()
                .any(|pattern| wildcard::matches(pattern, unit));
        // The SSH daemon is the one process in its unit that was not started by hand.
        let is_ssh_daemon = process.parent == 1 && process.is_any_of(&["sshd"]);
        if (is_session || process.has_terminal) && !is_ssh_daemon {
            return None;
        }
        let owner = Owner {
            startup: Startup::Systemd,
            key: unit.to_owned(),
            main_pid: None,
        };
        Some((owner, Closeness::InCgroup))
    }

    fn is_owner(&self, service: &Service, owner: &Owner) -> bool {
        service.names.contains(&owner.key)
    }

    /// The cgroup has given the unit's name, so systemd need not be asked.
    fn service_of(&self, owner: &Owner, _: Lookup) -> Result<Listing, Pending> {
        Ok(Listing::of(vec![Service {
            startup: Startup::Systemd,
            names: vec![owner.key.clone()],
            commands: Manager::System.commands(&owner.key),
            ..Service::default()
        }]))
    }

    fn is_enabled(
        &self,
        service: &Service,
        lookup: Lookup,
    ) -> Result<Observed<Option<bool>>, Pending> {
        // A service from `service_of` has only its name so far.
        let (None, Some(name)) = (service.enabled, service.names.first()) else {
            return Ok(Observed::Seen(service.enabled));
        };
        let found = self.find(name, lookup)?;
        Ok(match found.error {
            Some(error) => Observed::Unseen(error),
            None => Observed::Seen(found.services.iter().find_map(|unit| unit.enabled)),
        })
    }
}

/// The units that match, and those on which their state depends.
fn units_and_their_relatives(
    manager: Manager,
    patterns: &IndexSet<&str>,
) -> Result<Vec<Unit>, ObserveError> {
    let mut units = manager.show(unit::PROPERTIES, patterns.iter().copied())?;
    let mut asked: HashSet<String> = units.iter().map(|unit| unit.id().to_owned()).collect();
    loop {
        let relatives = units.iter().flat_map(Unit::relatives);
        let new = relatives.filter(|name| asked.insert((*name).to_owned()));
        let new: Vec<String> = new.map(str::to_owned).collect();
        if new.is_empty() {
            return Ok(units);
        }
        units.extend(manager.show(unit::PROPERTIES, new.iter().map(String::as_str))?);
    }
}

/// A system unit as `systemctl is-active` and `is-enabled` see it, whatever else may start it.
#[derive(Clone, Debug, Default)]
pub struct UnitState {
    pub is_active: bool,
    pub is_enabled: bool,
}

/// A unit that does not exist is neither.
pub fn unit_state(name: &str) -> Result<UnitState, ObserveError> {
    const ACTIVE: [&str; 3] = ["active", "reloading", "refreshing"];
    const ENABLED: [&str; 6] = [
        "enabled",
        "enabled-runtime",
        "static",
        "alias",
        "indirect",
        "generated",
    ];
    if !Manager::running().contains(&Manager::System) {
        let error = ObserveError::unavailable(NO_SYSTEMD);
        return Err(
            error.with_remedy("claim the service's process, or run truth where systemd runs")
        );
    }
    let units =
        Manager::System.show(&["Id", "LoadState", "ActiveState", "UnitFileState"], [name])?;
    let values = units.first().map(Unit::first_values).unwrap_or_default();
    let is = |property: &str, states: &[&str]| {
        values
            .get(property)
            .is_some_and(|state| states.contains(&state.as_str()))
    };
    Ok(UnitState {
        is_active: is("ActiveState", &ACTIVE),
        is_enabled: is("UnitFileState", &ENABLED),
    })
}

const NO_SYSTEMD: &str = "systemd does not run on this host";

/// These properties of one unit, from the first manager that has it.
pub fn unit_properties(
    name: &str,
    wanted: &[&str],
) -> Result<HashMap<String, String>, ObserveError> {
    let managers = Manager::running();
    if managers.is_empty() {
        return Err(ObserveError::unavailable(NO_SYSTEMD));
    }
    for manager in managers {
        if let [unit] = manager.show(wanted, [name])?.as_slice() {
            return Ok(unit.first_values());
        }
    }
    Err(ObserveError::failed(format!(
        "systemd has no unit `{name}`"
    )))
}

/// The innermost unit of a cgroup, if it is a service. A scope is a session.
fn service_in(cgroup: &str) -> Option<&str> {
    let is_unit = |part: &&str| part.ends_with(".service") || part.ends_with(".scope");
    cgroup
        .rsplit('/')
        .find(is_unit)
        .filter(|unit| unit.ends_with(".service"))
}

/// The unit names or patterns that a claim's name can mean.
fn unit_patterns(query: &Query) -> Vec<String> {
    let name = match query {
        Query::All => return vec!["*.service".to_owned()],
        Query::Part(name) if could_name_unit(name) => name,
        Query::Part(_) => return Vec::new(),
    };
    let has_other_type = OTHER_UNIT_TYPES.iter().any(|ending| name.ends_with(ending));
    let stem = name.strip_suffix(".service").unwrap_or(name);
    if has_other_type && !name.contains("@.") {
        vec![name.clone()]
    } else if stem.ends_with('@') {
        vec![format!("{stem}*.service")]
    } else if stem.contains("@.") {
        // systemctl refuses to show a template.
        Vec::new()
    } else if stem.contains('@') {
        vec![format!("{stem}.service")]
    } else {
        let endings = [".service", ".socket", ".timer", ".path", "@*.service"];
        endings.map(|ending| format!("{stem}{ending}")).to_vec()
    }
}

fn could_name_unit(name: &str) -> bool {
    let is_allowed = |char: char| char.is_ascii_alphanumeric() || ":_.@-\\".contains(char);
    name.chars().all(is_allowed) && !name.starts_with(['@', '-']) && name.len() <= MAX_NAME_LENGTH
}

/// One manager's failure does not matter if another runs the unit.
fn listing(patterns: &[String], answers: &[Result<Vec<Unit>, ObserveError>]) -> Listing {
    let services: Vec<Service> = answers
        .iter()
        .flatten()
        .flat_map(|units| matching_services(patterns, units))
        .collect();
    let is_running = services
        .iter()
        .any(|service| service.state == State::Running);
    match answers.iter().find_map(|answer| answer.as_ref().err()) {
        Some(error) if !is_running => Listing::unseen(error.clone()),
        _ => Listing::of(services),
    }
}

/// A socket, a timer or a path counts as a part of its service, where there is one.
fn matching_services(patterns: &[String], units: &[Unit]) -> Vec<Service> {
    let matching = units.iter().filter(|unit| unit.matches_any(patterns));
    let (triggers, services): (Vec<&Unit>, Vec<&Unit>) =
        matching.partition(|unit| unit.is_trigger());
    if services.is_empty() {
        return triggers.iter().map(|trigger| trigger.service()).collect();
    }
    let mut found = IndexMap::new();
    // An instance may match by itself and as a part. As a part it is expected to run.
    let (umbrellas, plain): (Vec<&Unit>, Vec<&Unit>) = services
        .into_iter()
        .partition(|unit| unit.part_names().next().is_some());
    let parts = umbrellas
        .iter()
        .flat_map(|unit| unit.services_of_parts(units));
    for service in parts.chain(plain.iter().map(|unit| unit.service_among(units))) {
        found.entry(service.names[0].clone()).or_insert(service);
    }
    found.into_values().collect()
}
