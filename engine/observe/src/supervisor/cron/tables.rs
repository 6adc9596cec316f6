//! The jobs in the system's tables and in the users' own.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;

use truth_syntax::crontab::{self, CronJob};
use truth_syntax::paths;
use truth_syntax::shell::names;

use super::debian::{DebianCron, Refusal};
use crate::host;
use crate::io_error::if_present;
use crate::limits::MANIFEST_LIMIT;
use crate::observed::ObserveError;
use crate::os::child;
use crate::supervisor::{Listing, Service, Startup, State};
use crate::workspace::Workspace;

const MAIN_TABLE: &str = "/etc/crontab";
const USER_TABLE_FOLDERS: [&str; 4] = [
    "/var/spool/cron/crontabs",
    "/var/spool/cron/tabs",
    "/var/spool/cron",
    "/var/at/tabs",
];

pub fn list() -> Listing {
    let mut tables = Tables {
        debian: DebianCron::if_installed(),
        services: Vec::new(),
        gaps: Vec::new(),
    };
    tables.read_system_tables();
    tables.read_user_tables();
    Listing {
        services: tables.services,
        error: None,
        usual_gap: ObserveError::worst(tables.gaps),
    }
}

struct Tables {
    debian: Option<DebianCron>,
    services: Vec<Service>,
    /// Without privilege, other users' tables are always among these.
    gaps: Vec<ObserveError>,
}

impl Tables {
    fn read_system_tables(&mut self) {
        let main_refusal = self.read_table(Path::new(MAIN_TABLE), None);
        for table in self.files_in(Path::new("/etc/cron.d")) {
            self.read_table(&table, None);
        }
        let has_anacron = Path::new("/usr/sbin/anacron").exists();
        for period in ["hourly", "daily", "weekly", "monthly"] {
            // The main table is what runs these scripts, unless anacron does.
            let inherited = main_refusal
                .as_ref()
                .filter(|_| period == "hourly" || !has_anacron);
            for script in self.files_in(Path::new(&format!("/etc/cron.{period}"))) {
                self.read_script(&script, period, inherited);
            }
        }
    }

    fn read_script(&mut self, script: &Path, period: &str, inherited: Option<&Refusal>) {
        let job = CronJob {
            names: names::of_file(&paths::with_slashes(script)),
            schedule: format!("@{period}"),
            user: "root".to_owned(),
        };
        let refusal = match self.debian {
            Some(_) => DebianCron::refusal_of_script(script),
            None => Ok(None),
        };
        match refusal {
            Ok(Some(refusal)) => self.add(vec![job], script, Some(&refusal)),
            Ok(None) => self.add(vec![job], Path::new(MAIN_TABLE), inherited),
            Err(error) => self.note_gap(script, &error),
        }
    }

    fn read_user_tables(&mut self) {
        let gaps_before = self.gaps.len();
        for folder in USER_TABLE_FOLDERS {
            for table in self.files_in(Path::new(folder)) {
                let owner = table.file_name().and_then(|name| name.to_str());
                self.read_table(&table, owner);
            }
        }
        if self.gaps.len() > gaps_before {
            self.read_own_table();
        }
    }

    /// `crontab` has the privilege to read it. It installs no table that the daemon would refuse.
    fn read_own_table(&mut self) {
        // This fails if the user has no table. The gap that led here stands for any other failure.
        if let Ok(table) = child::run(Command::new("crontab").arg("-l")) {
            let user = host::details(std::process::id()).user_or_uid();
            let table = String::from_utf8_lossy(&table);
            let jobs = crontab::parse(&table, Some(&user.unwrap_or_default()));
            self.services.extend(jobs.into_iter().map(service));
        }
    }

    /// Returns why cron ignores the table, if it does.
    fn read_table(&mut self, table: &Path, owner: Option<&str>) -> Option<Refusal> {
        self.try_read_table(table, owner).unwrap_or_else(|error| {
            self.note_gap(table, &error);
            None
        })
    }

    fn try_read_table(&mut self, table: &Path, owner: Option<&str>) -> io::Result<Option<Refusal>> {
        let Some(text) = if_present(Workspace::disk().read_text(table, MANIFEST_LIMIT))? else {
            return Ok(None);
        };
        let jobs = crontab::parse(&text, owner);
        let refusal = match &mut self.debian {
            Some(debian) => debian.refusal_of_table(table, &text, owner, &jobs)?,
            None => None,
        };
        self.add(jobs, table, refusal.as_ref());
        Ok(refusal)
    }

    fn add(&mut self, jobs: Vec<CronJob>, file: &Path, refusal: Option<&Refusal>) {
        for job in jobs.into_iter().filter(|job| !job.names.is_empty()) {
            let mut service = service(job);
            if let Some(Refusal { why, remedy }) = refusal {
                let file = file.display();
                service.state = State::Down(format!(
                    "never starts, because cron ignores `{file}`: {why}"
                ));
                service.remedy = Some(remedy.clone());
            }
            self.services.push(service);
        }
    }

    /// Sorted, and without the copies that editors and package managers leave.
    fn files_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        let listed = std::fs::read_dir(folder).and_then(|entries| {
            let paths = entries.map(|entry| Ok(entry?.path()));
            paths.collect::<io::Result<Vec<PathBuf>>>()
        });
        let mut files = if_present(listed)
            .unwrap_or_else(|error| {
                self.note_gap(folder, &error);
                None
            })
            .unwrap_or_default();
        files.retain(|path| !is_hidden_or_backup(path) && !path.is_dir());
        files.sort();
        files
    }

    fn note_gap(&mut self, path: &Path, error: &io::Error) {
        self.gaps.push(match error.kind() {
            ErrorKind::PermissionDenied => {
                ObserveError::closed(format!("`{}` is closed to this user", path.display()))
            }
            _ => ObserveError::from(error)
                .reading(path.display())
                .with_remedy("repair or remove it"),
        });
    }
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

fn is_hidden_or_backup(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_package_copy = name.contains(".rpm") || name.contains(".dpkg-");
    name.starts_with(['.', '#']) || name.ends_with('~') || is_package_copy
}
