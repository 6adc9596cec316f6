//! What keeps processes running. Each supervisor is one file behind the `Supervisor` trait.

mod interface;
mod service;
mod sources;

use serde::{Deserialize, Serialize};

pub use self::interface::{Closeness, Lineage, Owner, Supervisor, Traits};
pub use self::service::{Commands, Container, Inspection, Listing, Service, State};
pub use self::sources::{Lookup, Query, Supervisors};

/// For each supervisor, declares its module, its value of `startup` and its entry in `ALL`.
macro_rules! supervisors {
    ($($module:ident::$name:ident,)*) => {
        $(mod $module;)*

        /// Who runs a process.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        pub enum Startup {
            $($name,)*
            /// None of the supervisors.
            Manual,
            /// In a claim, any.
            #[default]
            Unknown,
        }

        const ALL: &[(Startup, &dyn Supervisor)] = &[$((Startup::$name, &$module::$name)),*];
    };
}

supervisors! {
    systemd::Systemd,
    docker::Docker,
    pm2::Pm2,
    cron::Cron,
}

pub use self::systemd::UnitState;
pub(crate) use self::systemd::{unit_properties, unit_state};

/// Every supervisor, in the order in which reports list their services: containers first.
pub fn all() -> Vec<Startup> {
    let mut all: Vec<Startup> = ALL.iter().map(|(startup, _)| *startup).collect();
    all.sort_by_key(|startup| !traits(*startup).runs_containers);
    all
}

/// The supervisor of this name. `Manual` and `Unknown` have none.
pub fn named(startup: Startup) -> Option<&'static dyn Supervisor> {
    let (_, supervisor) = ALL.iter().find(|(name, _)| *name == startup)?;
    Some(*supervisor)
}

pub fn traits(startup: Startup) -> Traits {
    named(startup).map_or(Traits::PLAIN, Supervisor::traits)
}

/// Who runs a process. If several supervisors do, as when systemd runs pm2, the closest one counts.
pub fn owner_of(lineage: &Lineage) -> Option<Owner> {
    let owners = ALL
        .iter()
        .filter_map(|(_, supervisor)| supervisor.owner_of(lineage));
    let (owner, _) = owners.min_by_key(|(_, closeness)| *closeness)?;
    Some(owner)
}

impl std::fmt::Display for Startup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
