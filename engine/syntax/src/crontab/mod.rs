//! The jobs in a crontab.

pub mod schedule;

use crate::shell::{self, Runs, Unwrapped, names};

/// Commands that only connect or report on the real job of a line.
#[rustfmt::skip]
const GLUE_COMMANDS: &[&str] = &[
    "cd", "test", "[", "[[", "fi", "done", "}", ".", "source", "sleep", "true", "exit", "logger",
    "tee", "mail",
];
/// How many levels of `sh -c '…'` are followed.
const MAX_SHELL_DEPTH: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CronJob {
    /// The programs and scripts that the job runs, if any. Each comes before its wrappers.
    pub names: Vec<String>,
    pub schedule: String,
    pub user: String,
}

/// A table without an `owner` is a system table, in which each line names its user.
pub fn parse(table: &str, owner: Option<&str>) -> Vec<CronJob> {
    table
        .lines()
        .filter_map(|line| parse_job(line, owner))
        .collect()
}

/// Why Debian's cron refuses a whole table.
#[derive(Debug, PartialEq)]
pub enum Fault {
    /// The line with this number is no job, setting or comment.
    BadLine(usize),
    NoLastNewline,
}

pub fn fault_in(table: &str, owner: Option<&str>) -> Option<Fault> {
    for (index, line) in table.split_inclusive('\n').enumerate() {
        let content = line.trim_start_matches([' ', '\t', '\n']);
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let is_job = parse_job(content, owner).is_some_and(|job| schedule::is_valid(&job.schedule));
        if !is_job && !is_setting(content) {
            return Some(Fault::BadLine(index + 1));
        }
        if !line.ends_with('\n') {
            return Some(Fault::NoLastNewline);
        }
    }
    None
}

/// As in `MAILTO = ""`. An empty value needs its quotes.
fn is_setting(line: &str) -> bool {
    line.split_once('=').is_some_and(|(name, value)| {
        let has_value = !value.trim_matches([' ', '\t', '\n']).is_empty();
        has_value && !name.trim_end().contains([' ', '\t'])
    })
}

fn parse_job(line: &str, owner: Option<&str>) -> Option<CronJob> {
    let mut rest = line.trim_start();
    let time_field_count = match rest.chars().next()? {
        '@' => 1,
        '*' | '0'..='9' => 5,
        _ => return None,
    };
    let mut time_fields = Vec::new();
    for _ in 0..time_field_count {
        time_fields.push(take_field(&mut rest)?);
    }
    let user = owner.or_else(|| take_field(&mut rest))?;
    if rest.is_empty() {
        return None;
    }
    Some(CronJob {
        names: names_in_line(rest, 0),
        schedule: time_fields.join(" "),
        user: user.to_owned(),
    })
}

fn take_field<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (field, after) = rest.split_once(char::is_whitespace)?;
    *rest = after.trim_start();
    Some(field)
}

fn names_in_line(line: &str, depth: usize) -> Vec<String> {
    let mut found = Vec::new();
    for command in shell::parse(line) {
        let words = command.words();
        let Unwrapped { wrappers, runs } = shell::unwrap(&words);
        let names = match runs {
            Runs::Line(inner) if depth < MAX_SHELL_DEPTH => names_in_line(inner, depth + 1),
            Runs::Script(script, _) => names::of_file(script),
            Runs::Program(program, arguments) if !GLUE_COMMANDS.contains(&program) => {
                names_of_program(program, arguments)
            }
            _ => continue,
        };
        found.extend(names);
        found.extend(wrappers.into_iter().map(str::to_owned));
    }
    found
}

/// An interpreter goes by the names of its script.
fn names_of_program(program: &str, arguments: &[&str]) -> Vec<String> {
    let script_names = names::of_script(&[&[program], arguments].concat());
    if script_names.is_empty() {
        names::of_file(program)
    } else {
        script_names
    }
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
            assert_eq!(jobs.len(), 1);
            assert_eq!(jobs[0].names[0], program);
            assert_eq!(jobs[0].user, "app");
        }
    }
}
