//! Cron jobs, from the system's tables and the users' own.

use std::path::{Path, PathBuf};
use std::process::Command;

use truth_syntax::crontab::{self, CronJob};
use truth_syntax::paths;
use truth_syntax::shell::names;

use super::{
    Closeness, Lineage, Listing, Lookup, Owner, Query, Service, Startup, State, Supervisor, Traits,
};
use crate::host::{self, Process};
use crate::io_error::if_present;
use crate::limits::MANIFEST_LIMIT;
use crate::observed::{ObserveError, Observed};
use crate::os::child;
use crate::source::Pending;
use crate::workspace::Workspace;

const DAEMONS: &[&str] = &["cron", "crond", "fcron", "dcron", "cronie"];
const USER_TABLE_FOLDERS: [&str; 4] = [
    "/var/spool/cron/crontabs",
    "/var/spool/cron/tabs",
    "/var/spool/cron",
    "/var/at/tabs",
];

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
        let system = Tables::of_system();
        let users = Tables::of_users();
        let is_partial = system.is_partial || users.is_partial;
        let listing = Listing {
            services: system
                .jobs
                .into_iter()
                .chain(users.jobs)
                .map(service)
                .collect(),
            error: None,
            usual_gap: is_partial
                .then(|| ObserveError::unavailable("other users' crontabs are closed to this one")),
        };
        vec![listing; queries.len()]
    }

    fn find(&self, name: &str, lookup: Lookup) -> Result<Listing, Pending> {
        let mut found = lookup.listings.get(&Query::All)?.named(name);
        if found.services.is_empty() {
            return Ok(found);
        }
        match lookup.processes.get(&())? {
            Observed::Seen(table) if table.others().any(is_daemon) => {}
            Observed::Seen(table) if !table.is_partial => {
                for job in &mut found.services {
                    job.state = State::Down("is scheduled, but no cron daemon runs".to_owned());
                }
            }
            _ => {
                found = Listing::unseen(ObserveError::unavailable("the cron daemon cannot be seen"))
            }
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

fn service(job: CronJob) -> Service {
    Service {
        startup: Startup::Cron,
        names: job.names,
        schedule: Some(job.schedule),
        user: Some(job.user),
        ..Service::default()
    }
}

#[derive(Default)]
struct Tables {
    jobs: Vec<CronJob>,
    /// A table could not be read. Without privilege, other users' tables never can.
    is_partial: bool,
}

impl Tables {
    fn of_system() -> Self {
        let mut tables = Self::default();
        tables.read(Path::new("/etc/crontab"), None);
        for table in tables.files_in(Path::new("/etc/cron.d")) {
            tables.read(&table, None);
        }
        for period in ["hourly", "daily", "weekly", "monthly"] {
            for script in tables.files_in(Path::new(&format!("/etc/cron.{period}"))) {
                tables.jobs.push(CronJob {
                    names: names::of_file(&paths::with_slashes(&script)),
                    schedule: format!("@{period}"),
                    user: "root".to_owned(),
                });
            }
        }
        tables
    }

    fn of_users() -> Self {
        let mut tables = Self::default();
        for folder in USER_TABLE_FOLDERS {
            for table in tables.files_in(Path::new(folder)) {
                let owner = table.file_name().and_then(|name| name.to_str());
                tables.read(&table, owner);
            }
        }
        if tables.is_partial {
            // This fails if the user has no table.
            let own_table = child::run(Command::new("crontab").arg("-l")).unwrap_or_default();
            let user = host::details(std::process::id())
                .user_or_uid()
                .unwrap_or_default();
            tables.jobs.extend(crontab::parse(
                &String::from_utf8_lossy(&own_table),
                Some(&user),
            ));
        }
        tables
    }

    /// The files of a folder that cron reads, sorted.
    fn files_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        let entries = match if_present(std::fs::read_dir(folder)) {
            Ok(Some(entries)) => entries,
            Ok(None) => return Vec::new(),
            Err(_) => {
                self.is_partial = true;
                return Vec::new();
            }
        };
        // Debian's cron skips every name with a dot. That is a common reason why a job never runs.
        let skips_dots = folder.starts_with("/etc") && Path::new("/etc/debian_version").exists();
        let is_skipped =
            |name: &str| is_hidden_or_backup(name) || (skips_dots && name.contains('.'));
        let mut files: Vec<PathBuf> = entries
            .flatten()
            .filter(|entry| {
                entry
                    .file_name()
                    .to_str()
                    .is_some_and(|name| !is_skipped(name))
            })
            .map(|entry| entry.path())
            .filter(|path| path.is_file())
            .collect();
        files.sort();
        files
    }

    fn read(&mut self, table: &Path, owner: Option<&str>) {
        match if_present(Workspace::disk().read_text(table, MANIFEST_LIMIT)) {
            Ok(Some(text)) => self.jobs.extend(crontab::parse(&text, owner)),
            Ok(None) => {}
            Err(_) => self.is_partial = true,
        }
    }
}

fn is_hidden_or_backup(name: &str) -> bool {
    name.starts_with(['.', '#']) || name.ends_with('~') || name.contains(".rpm")
}
