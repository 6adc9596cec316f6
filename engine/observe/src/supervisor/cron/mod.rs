//! Cron jobs, from the system's tables and the users' own.

mod debian;
mod tables;

use super::{
    Closeness, Lineage, Listing, Lookup, Owner, Query, Service, Startup, State, Supervisor, Traits,
};
use crate::host::Process;
use crate::observed::{ObserveError, Observed};
use crate::source::Pending;

const DAEMONS: &[&str] = &["cron", "crond", "fcron", "dcron", "cronie"];

pub struct Cron;

impl Supervisor for Cron {
    fn traits(&self) -> Traits {
        Traits {
            noun: "cron job",
            is_scheduler: true,
            start_hint: "start the cron daemon",
            ..Traits::PLAIN
        }
    }

    fn list(&self, queries: &[Query]) -> Vec<Listing> {
        vec![tables::list(); queries.len()]
    }

    fn find(&self, name: &str, lookup: Lookup) -> Result<Listing, Pending> {
        let mut found = lookup.listings.get(&Query::All)?.named(name);
        if found.services.iter().all(|job| job.state != State::Running) {
            return Ok(found);
        }
        found.services.retain(|job| job.state == State::Running);
        match lookup.processes.get(&())? {
            Observed::Seen(table) if table.others().any(is_daemon) => {}
            Observed::Seen(table) if !table.is_partial => {
                for job in &mut found.services {
                    job.state = State::Down("is scheduled, but no cron daemon runs".to_owned());
                }
            }
            Observed::Seen(_) => {
                found = Listing::unseen(ObserveError::closed("the cron daemon cannot be seen"));
            }
            Observed::Unseen(error) => found = Listing::unseen(error.clone()),
        }
        Ok(found)
    }

    fn owner_of(&self, lineage: &Lineage) -> Option<(Owner, Closeness)> {
        let generations = lineage
            .ancestors
            .iter()
            .position(|ancestor| is_daemon(ancestor))?;
        let owner = Owner {
            startup: Startup::Cron,
            key: String::new(),
            main_pid: None,
        };
        Some((owner, Closeness::Descendant(generations)))
    }

    /// A job's process does not show which line of which table started it.
    fn is_owner(&self, service: &Service, _: &Owner) -> bool {
        service.startup == Startup::Cron
    }
}

fn is_daemon(process: &Process) -> bool {
    process.is_any_of(DAEMONS)
}
