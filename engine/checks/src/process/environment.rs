//! The variables of a running process, for an env claim's `from = "process:NAME"`.

use truth_model::secret::Environment;
use truth_observe::{ObserveError, Observed, Pending, ask_all};

use super::Target;
use super::instance::{Instance, Survey};
use crate::claim::Context;

/// Words for an instance, and its variables.
type PlacedEnvironment<'a> = (String, &'a Environment);

impl Target {
    /// The environment of each running instance. There is at least one.
    pub fn environments<'a>(
        &self,
        context: &Context<'a>,
    ) -> Result<Observed<Vec<PlacedEnvironment<'a>>>, Pending> {
        let mut survey = self.survey_as_claimed(context)?;
        if self.with_environment(&survey).is_empty() {
            survey = self.survey_everywhere(context)?;
        }
        let instances = self.with_environment(&survey);
        if instances.is_empty() {
            let not_running = || ObserveError::failed(format!("`{}` is not running", self.name));
            let error = survey
                .gaps
                .first()
                .map_or_else(not_running, |gap| gap.error.clone());
            return Ok(Observed::Unseen(error));
        }
        let environments = ask_all(
            instances
                .iter()
                .map(|instance| self.environment_of(instance, context)),
        )?;
        Ok(environments
            .into_iter()
            .collect::<Result<Vec<_>, _>>()
            .into())
    }

    fn with_environment<'s>(&self, survey: &'s Survey) -> Vec<&'s Instance> {
        let mut meant = self.meant_in(survey);
        meant.retain(|instance| instance.is_container() || !instance.pids.is_empty());
        meant
    }

    fn environment_of<'a>(
        &self,
        instance: &Instance,
        context: &Context<'a>,
    ) -> Result<Result<PlacedEnvironment<'a>, ObserveError>, Pending> {
        let environment = match instance.inspection(context)? {
            Some(inspection) => inspection
                .as_ref()
                .map(|inspection| &inspection.environment),
            None => context.host.environments.get(&instance.pids[0])?.as_ref(),
        };
        let label = &instance.label;
        Ok(match environment {
            // nginx, postgres and redis write their title over it.
            Observed::Seen(environment) if environment.is_empty() => Err(
                ObserveError::unavailable(format!("{label} has erased its environment"))
                    .with_remedy(
                        "claim the variable where the process gets it, such as its dotenv file",
                    ),
            ),
            Observed::Seen(environment) => Ok((format!("`{}` ({label})", self.name), environment)),
            Observed::Unseen(error) => Err(error),
        })
    }
}
