//! What is claimed of a running process besides its ports: count, user, age and configuration.

use std::time::{Duration, SystemTime};

use serde::de::{Deserialize, Deserializer, Error};

use super::ProcessClaim;
use super::target::Instance;
use crate::code::Code;
use crate::finding::Finding;
use crate::manifest::{Setting, Shape};
use crate::observe::supervisor::{Service, Startup};
use crate::observe::{Observations, Pending, all};
use crate::source::Span;
use crate::words;

/// A process's start is known to a clock tick, and a file's time to a kernel tick.
const CLOCK_SLACK: Duration = Duration::from_millis(25);

#[derive(Clone, Copy)]
pub struct Count {
    min: u32,
    max: u32,
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(untagged, deny_unknown_fields)]
        enum Written {
            Exact(u32),
            Text(String),
            Range { min: Option<u32>, max: Option<u32> },
        }
        let count = Written::deserialize(deserializer).ok().and_then(|written| match written {
            Written::Exact(exact) => Some((exact, exact)),
            Written::Text(text) => text.parse().ok().map(|exact| (exact, exact)),
            Written::Range { min: None, max: None } => None,
            Written::Range { min, max } => Some((min.unwrap_or(0), max.unwrap_or(u32::MAX))),
        });
        let count = count.filter(|(min, max)| min <= max && *max > 0).map(|(min, max)| Self { min, max });
        count.ok_or_else(|| {
            D::Error::custom("a number above 0, or `{ min, max }` with min <= max\nfor none, write `running = false`")
        })
    }
}

impl std::fmt::Display for Count {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self { min, max } if min == max => write!(f, "{min}"),
            Self { min, max: u32::MAX } => write!(f, "at least {min}"),
            Self { min: 0, max } => write!(f, "at most {max}"),
            Self { min, max } => write!(f, "{min} to {max}"),
        }
    }
}

impl Count {
    pub fn is_short_of(self, found: usize) -> bool {
        found < self.min as usize
    }

    pub fn has_limit(self) -> bool {
        self.max != u32::MAX
    }
}

impl ProcessClaim {
    fn undecided(&self, span: Span, what: &str, why: &str) -> Finding {
        Finding::new(Code::ProcessUndecided, format!("cannot tell {what} of `{}`: {why}", self.target.name)).at(span)
    }

    pub(super) fn judge_count(&self, instances: &[&Instance]) -> Option<Finding> {
        let claimed = self
            .count
            .as_ref()
            .filter(|it| it.get().is_short_of(instances.len()) || instances.len() > it.get().max as usize)?;
        let found = words::count(instances.len(), "instance");
        let help = match claimed.get().is_short_of(instances.len()) {
            true if instances.iter().any(|it| it.pids.len() > 1) => {
                "workers count with the process that forked them; to count them, match them with `command`"
            }
            true => "start the missing ones, or correct the claim",
            false => "stop the extra ones, or correct the claim",
        };
        let finding = Finding::new(Code::ProcessCount, format!("`{}` has {found}, not {claimed}", self.target.name));
        Some(finding.at(claimed.span).label(words::all_of(instances.iter().map(|it| &it.label))).help(help))
    }

    pub(super) fn judge_user(&self, instance: &Instance, seen: &Observations) -> Result<Option<Finding>, Pending> {
        let Some(claimed) = &self.user else { return Ok(None) };
        let is_claimed =
            |user: &str| user == claimed.get() || [user, claimed.get()].iter().all(|it| ["root", "0"].contains(it));
        // A container's user is named by its own passwd file, not by the host's.
        let users: Vec<Vec<String>> = match instance.inspection(seen)? {
            Some(look) => look.iter().map(|container| vec![container.user.clone()]).collect(),
            None if instance.pids.is_empty() => instance.service.user.iter().map(|user| vec![user.clone()]).collect(),
            None => {
                let details = seen.process_details.get_all(instance.pids.iter().copied())?;
                let names = details
                    .iter()
                    .map(|it| it.user.iter().cloned().chain(it.uid.map(|uid| uid.to_string())).collect::<Vec<_>>());
                names.filter(|names| !names.is_empty()).collect()
            }
        };
        let Some((top, workers)) = users.split_first() else {
            return Ok(Some(self.undecided(claimed.span, "the user", "it is not shown")));
        };
        let fits = |names: &Vec<String>| names.iter().any(|name| is_claimed(name));
        // A master may keep root while its workers drop it.
        if fits(top) || (!workers.is_empty() && workers.iter().all(fits)) {
            return Ok(None);
        }
        let finding =
            Finding::new(Code::ProcessUser, format!("`{}` runs as {}, not as {claimed}", self.target.name, top[0]));
        Ok(Some(
            finding
                .at(claimed.span)
                .label(format!("{} runs as {}", instance.label, top[0]))
                .help("restart it as that user, or correct the claim"),
        ))
    }

    pub(super) fn judge_age(&self, instance: &Instance, seen: &Observations) -> Result<Option<Finding>, Pending> {
        let Some(globs) =
            self.newer_than.as_ref().filter(|_| instance.service.startup != Startup::Cron || !instance.pids.is_empty())
        else {
            return Ok(None);
        };
        let mut files = Vec::new();
        let mut unmatched = None;
        for (glob, matches) in globs.iter().zip(seen.globs.get_all(globs.values().cloned())?) {
            let inside = matches
                .folders
                .iter()
                .filter(|_| glob.get().pattern.is_empty())
                .filter_map(|folder| crate::paths::FileGlob::new(folder, "**").ok());
            let found: Vec<_> = [matches]
                .into_iter()
                .chain(seen.globs.get_all(inside)?)
                .flat_map(|it| it.files.iter().cloned())
                .collect();
            unmatched = unmatched.or(found.is_empty().then_some(glob.span));
            // What an interpreter writes as it starts is no change to the code.
            files.extend(found.into_iter().filter(|file| !file.iter().any(|part| part == "__pycache__")));
        }
        let entries = seen.entries.get_all(files.iter().cloned())?;
        let newest = entries
            .iter()
            .zip(&files)
            .filter_map(|(entry, file)| Some((entry.as_ref().ok()?.as_ref()?.modified?, file)))
            .max();
        let Some(started) = started(instance, seen)? else {
            return Ok(Some(self.undecided(globs.span, "the age", "it has no start time")));
        };
        let late = newest.and_then(|(modified, file)| {
            Some((modified.duration_since(started).ok().filter(|late| *late > CLOCK_SLACK)?, file))
        });
        let Some((late, file)) = late else {
            return Ok(unmatched.map(|span| {
                self.undecided(span, "the age", "this matches no file")
                    .help("correct the glob; it is relative to the manifest")
            }));
        };
        let (file, late) = (seen.project.name(file), words::duration(late));
        let finding = Finding::new(
            Code::ProcessStale,
            format!("`{}` started before the last change to `{file}`", self.target.name),
        );
        let help = instance
            .service
            .restart
            .as_ref()
            .map_or("restart it".to_owned(), |command| format!("restart it: `{command}`"));
        Ok(Some(finding.at(globs.span).label(format!("changed {late} after {} started", instance.label)).help(help)))
    }

    pub(super) fn judge_config(&self, instances: &[&Instance], seen: &Observations) -> Result<Vec<Finding>, Pending> {
        let name = &self.target.name;
        let differs = |key: &str, span: Span, claimed: String, actual: Option<String>, instance: &Instance| {
            let actual = actual.map_or(format!("{} has no {key}", instance.label), |actual| {
                format!("{} has {key} {actual}", instance.label)
            });
            Finding::new(Code::ProcessConfig, format!("`{name}` is claimed to have {key} {claimed}, but {actual}"))
                .at(span)
                .label(actual)
                .help("set it up as claimed, or correct the claim")
        };
        let text = |key: &str,
                    claimed: &Option<Setting<String>>,
                    actual: fn(&Service) -> &Option<String>,
                    plain: fn(&str) -> String| {
            let claimed = claimed.as_ref()?;
            let fits = |it: &&&Instance| {
                actual(&it.service).as_ref().is_some_and(|actual| plain(actual) == plain(claimed.get()))
            };
            // A program may be scheduled several times, and one of them is meant.
            let odd = instances
                .iter()
                .find(|it| !fits(it))
                .filter(|_| key != "schedule" || !instances.iter().any(|it| fits(&it)))?;
            Some(differs(
                key,
                claimed.span,
                format!("`{claimed}`"),
                actual(&odd.service).as_ref().map(|it| format!("`{it}`")),
                odd,
            ))
        };
        let mut findings: Vec<_> = [
            text("image", &self.image, |it| &it.image, plain_image),
            text("project", &self.target.project, |it| &it.project, str::to_owned)
                .filter(|_| !self.target.only_own_project),
            text("schedule", &self.schedule, |it| &it.schedule, plain_schedule),
        ]
        .into_iter()
        .flatten()
        .collect();
        if let Some(claimed) = &self.enabled {
            let found = all(instances.iter().map(|instance| enabled(instance, seen)))?;
            let odd = instances.iter().zip(found).find(|(_, enabled)| *enabled != Some(*claimed.get()));
            findings.extend(odd.map(|(instance, enabled)| {
                let finding =
                    differs("`enabled`", claimed.span, claimed.to_string(), enabled.map(|it| it.to_string()), instance);
                let verb = if *claimed.get() { "enable" } else { "disable" };
                let command = instance
                    .service
                    .restart
                    .as_ref()
                    .filter(|_| enabled.is_some())
                    .map(|it| it.replacen("restart", verb, 1));
                command
                    .into_iter()
                    .fold(finding, |finding, command| finding.help(format!("run `{command}`, or correct the claim")))
            }));
        }
        Ok(findings)
    }
}

fn enabled(instance: &Instance, seen: &Observations) -> Result<Option<bool>, Pending> {
    match (&instance.service, instance.service.names.first()) {
        // The unit of a process that was found by its own name has not been asked about yet.
        (Service { startup: Startup::Systemd, enabled: None, .. }, Some(unit)) => {
            Ok(seen.supervisors.units.get(unit)?.iter().flatten().find_map(|unit| unit.enabled))
        }
        (service, _) => Ok(service.enabled),
    }
}

fn started(instance: &Instance, seen: &Observations) -> Result<Option<SystemTime>, Pending> {
    let of_process = seen.processes.get(&())?.iter().find_map(|table| table.get(*instance.pids.first()?)?.started);
    match of_process.or(instance.service.started) {
        None => Ok(instance.inspection(seen)?.and_then(|look| look.as_ref().ok()?.started)),
        known => Ok(known),
    }
}

/// `redis` and `docker.io/library/redis:latest` are one image.
fn plain_image(image: &str) -> String {
    image.trim_start_matches("docker.io/").trim_start_matches("library/").trim_end_matches(":latest").to_owned()
}

fn plain_schedule(schedule: &str) -> String {
    let fields = match schedule.trim() {
        "@hourly" => "0 * * * *",
        "@daily" | "@midnight" => "0 0 * * *",
        "@weekly" => "0 0 * * 0",
        "@monthly" => "0 0 1 * *",
        "@yearly" | "@annually" => "0 0 1 1 *",
        other => other,
    };
    let plain = |field: &str| field.parse::<u8>().map_or(field.to_lowercase(), |number| number.to_string());
    fields.split_whitespace().map(plain).collect::<Vec<_>>().join(" ")
}

impl Shape for Count {
    fn schema() -> serde_json::Value {
        serde_json::json!({ "type": ["integer", "object"], "properties": { "min": {}, "max": {} }, "additionalProperties": false })
    }
}
