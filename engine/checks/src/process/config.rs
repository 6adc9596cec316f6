//! How a process is set up under its supervisor: its image, project, schedule and enablement.

use std::fmt::Display;

use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_observe::supervisor;
use truth_observe::{Pending, ask_all};

use super::ProcessClaim;
use super::instance::{Instance, Survey};
use crate::claim::{Context, Setting};

impl ProcessClaim {
    pub(super) fn judge_image(&self, instances: &[&Instance]) -> Option<Finding> {
        let claimed = self.image.as_ref()?;
        let wanted = Some(plain_image(claimed.get()));
        let other = instances
            .iter()
            .find(|instance| instance.service.image.as_deref().map(plain_image) != wanted)?;
        Some(self.differs("image", claimed, other, other.service.image.as_ref()))
    }

    pub(super) fn judge_project(&self, instances: &[&Instance]) -> Option<Finding> {
        // For a Compose import, the project has already chosen the instances.
        if self.target.only_own_project {
            return None;
        }
        let claimed = self.target.project.as_ref()?;
        let other = instances
            .iter()
            .find(|instance| instance.service.project.as_ref() != Some(claimed.get()))?;
        Some(self.differs("project", claimed, other, other.service.project.as_ref()))
    }

    /// A program may be scheduled several times, and one of them is meant.
    pub(super) fn judge_schedule(&self, instances: &[&Instance]) -> Option<Finding> {
        let claimed = self.schedule.as_ref()?;
        let wanted = plain_schedule(claimed.get());
        let mut schedules = instances
            .iter()
            .filter_map(|instance| instance.service.schedule.as_deref());
        if schedules.any(|schedule| plain_schedule(schedule) == wanted) {
            return None;
        }
        let first = instances.first()?;
        Some(self.differs("schedule", claimed, first, first.service.schedule.as_ref()))
    }

    pub(super) fn judge_enabled(
        &self,
        instances: &[&Instance],
        context: &Context,
    ) -> Result<Option<Finding>, Pending> {
        let Some(claimed) = &self.enabled else {
            return Ok(None);
        };
        let wanted = *claimed.get();
        let settings = ask_all(
            instances
                .iter()
                .map(|instance| is_enabled(instance, context)),
        )?;
        let Some((instance, actual)) = instances
            .iter()
            .zip(settings)
            .find(|(_, actual)| *actual != Some(wanted))
        else {
            return Ok(None);
        };
        let finding = self.differs("enablement", claimed, instance, actual.as_ref());
        let commands = &instance.service.commands;
        let command = if wanted {
            &commands.enable
        } else {
            &commands.disable
        };
        Ok(Some(match command {
            Some(command) if actual.is_some() => {
                finding.help(format!("run `{command}`, or correct the claim"))
            }
            _ => finding,
        }))
    }

    /// `enabled` beside `running = false` is for a unit that has done its work, or must never start.
    pub(super) fn judge_idle_unit(
        &self,
        survey: &Survey,
        context: &Context,
    ) -> Result<Option<Finding>, Pending> {
        let units: Vec<&Instance> = survey
            .instances
            .iter()
            .filter(|instance| instance.traits().has_enablement)
            .collect();
        let may_hide_unit = survey
            .gaps
            .iter()
            .any(|gap| supervisor::traits(gap.startup).has_enablement);
        match &self.enabled {
            Some(claimed) if *claimed.get() && units.is_empty() && !may_hide_unit => {
                let message = format!(
                    "`{}` is claimed to be enabled, but there is no such unit",
                    self.target.name
                );
                let finding = Finding::new(Code::ProcessConfig, message).at(claimed.span);
                Ok(Some(
                    finding
                        .label("no such unit")
                        .usual_help()
                        .about("enablement"),
                ))
            }
            _ => self.judge_enabled(&units, context),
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
            .about(key)
    }
}

/// `None` if the instance has no such setting.
fn is_enabled(instance: &Instance, context: &Context) -> Result<Option<bool>, Pending> {
    let startup = instance.service.startup;
    match supervisor::named(startup).zip(context.supervisors.lookup(startup, context.host)) {
        Some((supervisor, lookup)) => supervisor.is_enabled(&instance.service, lookup),
        None => Ok(None),
    }
}

/// `redis` and `docker.io/library/redis:latest` are one image. Podman puts `localhost/` before an
/// image that it built.
fn plain_image(image: &str) -> &str {
    image
        .trim_start_matches("docker.io/")
        .trim_start_matches("library/")
        .trim_start_matches("localhost/")
        .trim_end_matches(":latest")
}

/// `@daily` and `00 0 * * *` are one schedule.
fn plain_schedule(schedule: &str) -> Vec<String> {
    let fields = match schedule.trim() {
        "@hourly" => "0 * * * *",
        "@daily" | "@midnight" => "0 0 * * *",
        "@weekly" => "0 0 * * 0",
        "@monthly" => "0 0 1 * *",
        "@yearly" | "@annually" => "0 0 1 1 *",
        other => other,
    };
    let plain_field = |field: &str| match field.parse::<u8>() {
        Ok(number) => number.to_string(),
        Err(_) => field.to_lowercase(),
    };
    fields.split_whitespace().map(plain_field).collect()
}
