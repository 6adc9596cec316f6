//! How a process is set up under its supervisor: its image, project, schedule and enablement.

use std::fmt::Display;

use super::ProcessClaim;
use super::target::{Instance, Survey};
use crate::code::Code;
use crate::finding::Finding;
use crate::manifest::Setting;
use crate::observe::supervisor::{Service, Startup};
use crate::observe::{Observations, Pending, all};

impl ProcessClaim {
    pub(super) fn judge_config(&self, instances: &[&Instance]) -> impl Iterator<Item = Finding> {
        let image = self.image.as_ref().and_then(|claimed| {
            let fits = |it: &Instance| {
                it.service.image.as_deref().map(plain_image) == Some(plain_image(claimed.get()))
            };
            let odd = instances.iter().find(|it| !fits(it))?;
            Some(self.differs("image", claimed, odd, odd.service.image.as_ref()))
        });
        let project = self
            .target
            .project
            .as_ref()
            .filter(|_| !self.target.only_own_project)
            .and_then(|claimed| {
                let odd = instances
                    .iter()
                    .find(|it| it.service.project.as_ref() != Some(claimed.get()))?;
                Some(self.differs("project", claimed, odd, odd.service.project.as_ref()))
            });
        // A program may be scheduled several times, and one of them is meant.
        let schedule = self.schedule.as_ref().and_then(|claimed| {
            let mut schedules = instances
                .iter()
                .filter_map(|it| it.service.schedule.as_deref())
                .map(plain_schedule);
            let odd = instances
                .first()
                .filter(|_| !schedules.any(|it| it == plain_schedule(claimed.get())))?;
            Some(self.differs("schedule", claimed, odd, odd.service.schedule.as_ref()))
        });
        [image, project, schedule].into_iter().flatten()
    }

    pub(super) fn judge_enabled(
        &self,
        instances: &[&Instance],
        seen: &Observations,
    ) -> Result<Option<Finding>, Pending> {
        let Some(claimed) = &self.enabled else {
            return Ok(None);
        };
        let found = all(instances.iter().map(|instance| enabled(instance, seen)))?;
        let odd = instances
            .iter()
            .zip(found)
            .find(|(_, enabled)| *enabled != Some(*claimed.get()));
        Ok(odd.map(|(instance, enabled)| {
            let finding = self.differs("enablement", claimed, instance, enabled.as_ref());
            let verb = if *claimed.get() { "enable" } else { "disable" };
            match instance
                .service
                .restart
                .as_ref()
                .filter(|_| enabled.is_some())
            {
                Some(restart) => finding.help(format!(
                    "run `{}`, or correct the claim",
                    restart.replacen("restart", verb, 1)
                )),
                None => finding,
            }
        }))
    }

    /// `enabled` beside `running = false`: a unit that has done its work, or that must never start.
    pub(super) fn judge_idle_unit(
        &self,
        survey: &Survey,
        seen: &Observations,
    ) -> Result<Option<Finding>, Pending> {
        let units: Vec<_> = survey
            .instances
            .iter()
            .filter(|it| it.service.startup == Startup::Systemd)
            .collect();
        let is_unknown_unit = units.is_empty()
            && survey
                .blind
                .iter()
                .all(|(startup, _)| *startup != Startup::Systemd);
        match &self.enabled {
            Some(claimed) if *claimed.get() && is_unknown_unit => {
                let message = format!(
                    "`{}` is claimed to be enabled, but there is no such unit",
                    self.target.name
                );
                Ok(Some(
                    Finding::new(Code::ProcessConfig, message)
                        .at(claimed.span)
                        .label("no such unit")
                        .usual_help(),
                ))
            }
            _ => self.judge_enabled(&units, seen),
        }
    }

    fn differs<T: Display>(
        &self,
        key: &str,
        claimed: &Setting<T>,
        instance: &Instance,
        actual: Option<&T>,
    ) -> Finding {
        let actual = match actual {
            Some(actual) => format!("{} has {key} `{actual}`", instance.label),
            None => format!("{} has no {key}", instance.label),
        };
        let message = format!(
            "`{}` is claimed to have {key} `{claimed}`, but {actual}",
            self.target.name
        );
        Finding::new(Code::ProcessConfig, message)
            .at(claimed.span)
            .label(actual)
            .usual_help()
    }
}

fn enabled(instance: &Instance, seen: &Observations) -> Result<Option<bool>, Pending> {
    match (&instance.service, instance.service.names.first()) {
        // The unit of a process that was found by its own name has not been asked about yet.
        (
            Service {
                startup: Startup::Systemd,
                enabled: None,
                ..
            },
            Some(unit),
        ) => Ok(seen
            .supervisors
            .units
            .get(unit)?
            .iter()
            .flatten()
            .find_map(|unit| unit.enabled)),
        (service, _) => Ok(service.enabled),
    }
}

/// `redis` and `docker.io/library/redis:latest` are one image. Podman puts `localhost/` before one that it built.
fn plain_image(image: &str) -> &str {
    let prefixes = ["docker.io/", "library/", "localhost/"];
    prefixes
        .iter()
        .fold(image, |name, prefix| name.trim_start_matches(prefix))
        .trim_end_matches(":latest")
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
    let plain = |field: &str| {
        field
            .parse::<u8>()
            .map_or(field.to_lowercase(), |number| number.to_string())
    };
    fields
        .split_whitespace()
        .map(plain)
        .collect::<Vec<_>>()
        .join(" ")
}
