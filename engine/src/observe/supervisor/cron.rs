//! Cron jobs, from the system's tables and the users' own.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Service, Startup};
use crate::observe::{child, names};
use crate::shell::{self, Runs, Unwrapped};
use crate::{file, paths, platform};

pub const DAEMONS: &[&str] = &["cron", "crond", "fcron", "dcron", "cronie"];
const USER_TABLES: [&str; 4] = [
    "/var/spool/cron/crontabs",
    "/var/spool/cron/tabs",
    "/var/spool/cron",
    "/var/at/tabs",
];
/// Words that steer a line and are no job.
const GLUE: &[&str] = &[
    "cd", "test", "[", "[[", "fi", "done", "}", ".", "source", "sleep", "true", "exit", "logger",
    "tee", "mail",
];
const DEEPEST_SHELL: usize = 4;

#[derive(Debug, Default)]
pub struct Jobs {
    pub jobs: Vec<Service>,
    /// Some table could not be read, as other users' cannot without privilege.
    pub partial: bool,
}

pub fn jobs() -> Jobs {
    let mut found = Jobs::default();
    found.read(Path::new("/etc/crontab"), None);
    for table in found.list(Path::new("/etc/cron.d")) {
        found.read(&table, None);
    }
    for period in ["hourly", "daily", "weekly", "monthly"] {
        let scripts = found.list(Path::new(&format!("/etc/cron.{period}")));
        let job = |path: &PathBuf| {
            job(
                names::of_file(&paths::with_slashes(path)),
                format!("@{period}"),
                "root",
            )
        };
        found.jobs.extend(scripts.iter().map(job));
    }
    let system_was_whole = !std::mem::take(&mut found.partial);
    for table in USER_TABLES
        .iter()
        .flat_map(|folder| found.list(Path::new(folder)))
        .collect::<Vec<_>>()
    {
        found.read(&table, table.file_name().and_then(|name| name.to_str()));
    }
    if found.partial {
        let own = child::run(Command::new("crontab").arg("-l")).unwrap_or_default();
        let user = platform::details(std::process::id())
            .user_or_uid()
            .unwrap_or_default();
        found
            .jobs
            .extend(parse(&String::from_utf8_lossy(&own), Some(&user)));
    }
    Jobs {
        partial: found.partial || !system_was_whole,
        ..found
    }
}

impl Jobs {
    /// The files of a folder that cron reads: no hidden ones, no backups.
    fn list(&mut self, folder: &Path) -> Vec<PathBuf> {
        // Debian's cron passes over every name with a dot, a common reason for a job that never runs.
        let skips_dots = folder.starts_with("/etc") && Path::new("/etc/debian_version").exists();
        let is_read = |name: &str| {
            !(name.starts_with(['.', '#'])
                || name.ends_with('~')
                || name.contains(".rpm")
                || (skips_dots && name.contains('.')))
        };
        let entries =
            std::fs::read_dir(folder).inspect_err(|error| self.partial |= !file::is_absent(error));
        let files = entries
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.file_name().to_str().is_some_and(is_read));
        let mut files: Vec<_> = files
            .map(|entry| entry.path())
            .filter(|path| path.is_file())
            .collect();
        files.sort();
        files
    }

    fn read(&mut self, table: &Path, owner: Option<&str>) {
        match file::read_text(table, file::MANIFEST_LIMIT) {
            Ok(text) => self.jobs.extend(parse(&text, owner)),
            Err(error) => self.partial |= !file::is_absent(&error),
        }
    }
}

fn job(names: Vec<String>, schedule: String, user: &str) -> Service {
    Service {
        startup: Startup::Cron,
        names,
        schedule: Some(schedule),
        user: Some(user.to_owned()),
        ..Service::default()
    }
}

/// The jobs of a table. One without an owner has the user in each line.
fn parse(table: &str, owner: Option<&str>) -> Vec<Service> {
    let line = |line: &str| {
        let mut rest = line.trim_start();
        let time_fields = match rest.chars().next()? {
            '@' => 1,
            '*' | '0'..='9' => 5,
            _ => return None,
        };
        let mut field = || {
            let (field, after) = rest.split_once(char::is_whitespace)?;
            rest = after.trim_start();
            Some(field)
        };
        let schedule = (0..time_fields)
            .map(|_| field())
            .collect::<Option<Vec<_>>>()?
            .join(" ");
        let user = owner.or_else(field)?;
        Some(job(programs(rest, 0), schedule, user))
    };
    table
        .lines()
        .filter_map(line)
        .filter(|job| !job.names.is_empty())
        .collect()
}

/// The names of the programs and scripts that a shell line runs, each before its wrappers.
fn programs(line: &str, depth: usize) -> Vec<String> {
    let mut found = Vec::new();
    for command in shell::parse(line) {
        let words = command.words();
        let Unwrapped { wrappers, runs } = shell::unwrap(&words);
        found.extend(match runs {
            Runs::Line(line) if depth < DEEPEST_SHELL => programs(line, depth + 1),
            Runs::Script(script, _) => names::of_file(script),
            Runs::Program(program, arguments) if !GLUE.contains(&program) => {
                let script = names::of_script(&[&[program], arguments].concat());
                if script.is_empty() {
                    names::of_file(program)
                } else {
                    script
                }
            }
            _ => continue,
        });
        found.extend(wrappers.into_iter().map(str::to_owned));
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_program_is_found_behind_wrappers_and_glue() {
        for (line, program) in [
            (
                "*/5  * * * * app cd /srv && /usr/bin/python3 -u report.py >> /var/log/x.log 2>&1",
                "report.py",
            ),
            (
                "@daily app flock -w 5 /tmp/l nice -n 10 /usr/local/bin/backup --all",
                "backup",
            ),
            (
                "0 3 * * 1 app test -x /bin/x || { TZ=UTC bash -lc 'sync.sh now'; }",
                "sync.sh",
            ),
            (
                "@hourly app cd /srv&&poetry run python jobs/digest.py>/dev/null",
                "digest.py",
            ),
        ] {
            let jobs = super::parse(&format!("MAILTO=a\n# 1 1 1 1 1 app off\n{line}\n"), None);
            assert_eq!(
                (jobs.len(), &*jobs[0].names[0], jobs[0].user.as_deref()),
                (1, program, Some("app"))
            );
        }
    }
}
