//! What a process claim is about, and the processes and services that it matches.

use std::path::PathBuf;

use super::supervised::Supervised;
use crate::manifest::values::Pattern;
use crate::manifest::{Hint, Keys, Scope, Setting};
use crate::observe::supervisor::docker::{Engine, Inspection};
use crate::observe::supervisor::{Service, Startup, State};
use crate::observe::{Blind, Look, Observations, Pending, all};
use crate::secret::Environment;
use crate::source::Span;

pub const SUPERVISORS: [Startup; 4] = [
    Startup::Docker,
    Startup::Systemd,
    Startup::Pm2,
    Startup::Cron,
];

pub struct Target {
    pub name: Setting<String>,
    pub command: Option<Setting<Pattern>>,
    pub startup: Option<Setting<Startup>>,
    pub project: Option<Setting<String>>,
    /// Another project's container is never it, not even as a misconfigured one.
    pub only_own_project: bool,
    pub folder: PathBuf,
}

/// One copy of the target: a service, or a process with the workers that it forked.
#[derive(Clone)]
pub struct Instance {
    pub service: Service,
    pub engine: Option<Engine>,
    /// The matching processes, the topmost first. A container that was found by name has none here.
    pub pids: Vec<u32>,
    /// As in "container `web`" or "pid 42".
    pub label: String,
}

#[derive(Default)]
pub struct Survey {
    pub instances: Vec<Instance>,
    /// What could not be seen, and may hide an instance under this supervisor.
    pub blind: Vec<(Startup, Blind)>,
    /// The Compose projects whose service of this name was passed over.
    pub other_projects: Vec<String>,
}

impl Survey {
    /// The instances that run, well or not.
    pub fn up(&self) -> impl Iterator<Item = &Instance> {
        self.instances.iter().filter(|instance| instance.is_up())
    }
}

impl Instance {
    pub(super) fn of(service: Service, engine: Option<Engine>) -> Self {
        let noun = match service.startup {
            Startup::Docker => "container",
            Startup::Systemd => "unit",
            Startup::Pm2 => "pm2 app",
            Startup::Cron => "cron job",
            _ => "process",
        };
        let label = format!("{noun} `{}`", service.names.first().unwrap_or(&service.id));
        Self {
            pids: service.pid.into_iter().collect(),
            service,
            engine,
            label,
        }
    }

    pub fn is_up(&self) -> bool {
        matches!(self.service.state, State::Running | State::Struggling(_))
    }

    /// A cron job between two runs, which is known from its table alone.
    pub fn is_only_scheduled(&self) -> bool {
        self.service.startup == Startup::Cron && self.pids.is_empty()
    }

    pub fn inspection<'a>(
        &self,
        seen: &'a Observations,
    ) -> Result<Option<&'a Look<Inspection>>, Pending> {
        let question = self
            .engine
            .clone()
            .map(|engine| (engine, self.service.id.clone()));
        question
            .map(|question| seen.supervisors.inspections.get(&question))
            .transpose()
    }
}

impl Target {
    pub(super) fn read(keys: &mut Keys, name: Setting<String>, hint: &Hint, scope: &Scope) -> Self {
        Self {
            name,
            startup: keys
                .take("startup")
                .filter(|startup| *startup.get() != Startup::Unknown),
            command: keys.take("command"),
            project: keys.take("project"),
            only_own_project: matches!(hint, Hint::ComposeService(_)),
            folder: if let Hint::ComposeService(folder) = hint {
                folder.clone()
            } else {
                scope.folder.clone()
            },
        }
    }

    /// The target of the process claim with this key, or else whatever has this name.
    pub fn of_sibling(key: &str, scope: &Scope) -> Self {
        let Some(draft) = scope.sibling("process", key) else {
            return Self::read(
                &mut Keys::new("", []),
                Setting::new(key.to_owned(), Span::NOWHERE),
                &Hint::None,
                scope,
            );
        };
        // Its problems are reported where the claim itself is read.
        let mut keys = draft.keys("", scope);
        let name = draft.subject(&mut keys);
        Self::read(&mut keys, name, &draft.hint, scope)
    }

    pub fn claimed_startup(&self) -> Option<Startup> {
        self.startup.as_ref().map(|startup| *startup.get())
    }

    pub fn accepts(&self, startup: Startup) -> bool {
        self.claimed_startup()
            .is_none_or(|claimed| claimed == startup)
    }

    /// The matches among the plain processes, and under the supervisor that the claim names.
    pub fn survey_as_claimed(&self, seen: &Observations) -> Result<Survey, Pending> {
        self.survey(
            self.claimed_startup()
                .filter(|it| SUPERVISORS.contains(it))
                .as_slice(),
            seen,
        )
    }

    /// The matches among the plain processes and under these supervisors.
    pub fn survey(&self, supervisors: &[Startup], seen: &Observations) -> Result<Survey, Pending> {
        if let Some(told) = &seen.told {
            return Ok(self.survey_told(told));
        }
        let table = seen.processes.get(&());
        let by_name = supervisors.iter().filter(|_| self.command.is_none());
        let answers = all(by_name.map(|startup| self.supervised(*startup, seen)))?;
        let mut survey = Survey::default();
        for (startup, Supervised { instances, blind }) in supervisors.iter().zip(answers) {
            survey.instances.extend(instances);
            survey.blind.extend(blind.map(|blind| (*startup, blind)));
        }
        match table? {
            Ok(table) => self.add_processes(&mut survey, table, seen)?,
            Err(blind) => survey.blind.push((Startup::Manual, blind.clone())),
        }
        self.keep_own_project(&mut survey, seen)?;
        Ok(survey)
    }

    /// The matches among what a caller has observed.
    fn survey_told(&self, told: &[Service]) -> Survey {
        let mut survey = Survey {
            instances: self.named(told),
            ..Survey::default()
        };
        let is_unsaid = survey
            .up()
            .any(|instance| instance.service.startup == Startup::Unknown);
        if let Some(claimed) = self.claimed_startup().filter(|_| is_unsaid) {
            survey.blind.push((
                claimed,
                Blind::Hidden("it was not said who runs it".to_owned()),
            ));
        }
        survey
    }

    /// Passes over other Compose projects' services, where it is known which project is meant.
    fn keep_own_project(&self, survey: &mut Survey, seen: &Observations) -> Result<(), Pending> {
        if survey
            .instances
            .iter()
            .all(|instance| instance.engine.is_none())
        {
            return Ok(());
        }
        let is_own = |service: &Service| match (&self.project, &service.project_folder) {
            (Some(project), folder) => {
                // `docker compose -p other` renames the project, but not its folder.
                service.project.as_ref() == Some(project.get())
                    || (self.only_own_project && folder.as_ref() == Some(&self.folder))
            }
            (None, folder) => folder
                .as_ref()
                .is_some_and(|folder| folder.starts_with(&self.folder)),
        };
        let containers = seen.supervisors.containers.get(&())?;
        let has_containers = containers
            .iter()
            .flat_map(|it| &it.all)
            .any(|(_, container)| is_own(container));
        let compose_files = seen
            .entries
            .get_all(crate::import::COMPOSE_FILES.map(|name| self.folder.join(name)))?;
        let has_compose_file = self.project.is_none()
            && compose_files
                .iter()
                .any(|entry| matches!(entry, Ok(Some(_))));
        let is_foreign = |instance: &mut Instance| {
            let service = &instance.service;
            let is_by_own_name = service.names.first() == Some(self.name.get());
            let is_known_apart = (has_containers && service.project.is_some())
                || (has_compose_file && service.project_folder.is_some());
            instance.engine.is_some()
                && !is_own(service)
                && (self.only_own_project || (is_known_apart && !is_by_own_name))
        };
        let foreign = survey.instances.extract_if(.., is_foreign);
        survey.other_projects = foreign
            .filter(Instance::is_up)
            .filter_map(|it| it.service.project)
            .collect();
        Ok(())
    }

    /// The environment of each running instance, with words for where it is.
    pub fn environments<'a>(
        &self,
        seen: &'a Observations,
    ) -> Result<Look<Vec<(String, &'a Environment)>>, Pending> {
        let is_meant = |it: &&Instance| {
            self.accepts(it.service.startup) && (it.engine.is_some() || !it.pids.is_empty())
        };
        let mut survey = self.survey_as_claimed(seen)?;
        if !survey.up().any(|it| is_meant(&it)) {
            survey = self.survey(&SUPERVISORS, seen)?;
        }
        let read = |instance: &Instance| {
            let environment = match instance.inspection(seen)? {
                Some(look) => look.as_ref().map(|inspection| &inspection.environment),
                None => seen.process_environments.get(&instance.pids[0])?.as_ref(),
            };
            Ok(match environment {
                // nginx, postgres and redis write their title over it.
                Ok(environment) if environment.is_empty() => Err(Blind::Hidden(format!(
                    "{} has erased its environment",
                    instance.label
                ))),
                Ok(environment) => {
                    Ok((format!("`{}` ({})", self.name, instance.label), environment))
                }
                Err(blind) => Err(blind.clone()),
            })
        };
        let environments = all(survey.up().filter(is_meant).map(read))?;
        if environments.is_empty() {
            let blind = survey.blind.into_iter().next().map(|(_, blind)| blind);
            return Ok(Err(blind.unwrap_or_else(|| {
                Blind::Failed(format!("`{}` is not running", self.name))
            })));
        }
        Ok(environments.into_iter().collect())
    }
}
