//! Telling this project's containers from those of another Compose project with the same names.

use std::path::PathBuf;

use truth_observe::supervisor::{self, Query, Service};
use truth_observe::{Observed, Pending};

use super::Target;
use super::instance::{Instance, Survey};
use crate::claim::Context;

/// In the order in which Compose looks for them.
pub const COMPOSE_FILES: [&str; 4] = [
    "compose.yaml",
    "compose.yml",
    "docker-compose.yml",
    "docker-compose.yaml",
];

/// The hint of a claim that was imported from the Compose file in this folder.
pub struct ComposeService {
    pub folder: PathBuf,
    /// The files that make up the project, the main one first.
    pub files: Vec<PathBuf>,
    /// It is a job that may be done: the claim also holds once it has exited with 0.
    pub may_finish: bool,
}

impl Target {
    /// Passes over other projects' containers, if it is known which project is meant.
    pub(super) fn keep_own_project(
        &self,
        survey: &mut Survey,
        context: &Context,
    ) -> Result<(), Pending> {
        if !survey.instances.iter().any(Instance::is_container) {
            return Ok(());
        }
        let has_own_containers = self.has_own_containers(context)?;
        let has_compose_file = self.has_compose_file(context)? && self.project.is_none();
        let is_foreign = |instance: &mut Instance| {
            let service = &instance.service;
            if !instance.is_container() || self.is_of_own_project(service) {
                return false;
            }
            let is_of_known_other_project = (has_own_containers && service.project.is_some())
                || (has_compose_file && service.project_folder.is_some());
            // A container's full name is unique on the host, so it needs no project.
            let has_claimed_full_name = service.names.first() == Some(self.name.get());
            self.only_own_project || (is_of_known_other_project && !has_claimed_full_name)
        };
        let foreign = survey.instances.extract_if(.., is_foreign);
        survey.other_projects = foreign
            .filter(Instance::is_up)
            .filter_map(|instance| instance.service.project)
            .collect();
        Ok(())
    }

    fn is_of_own_project(&self, service: &Service) -> bool {
        let folder = service.project_folder.as_ref();
        let Some(project) = &self.project else {
            return folder.is_some_and(|folder| folder.starts_with(&self.folder));
        };
        // `docker compose -p other` renames the project, but not its folder.
        let is_renamed = self.only_own_project && folder == Some(&self.folder);
        service.project.as_ref() == Some(project.get()) || is_renamed
    }

    fn has_own_containers(&self, context: &Context) -> Result<bool, Pending> {
        let engines = supervisor::all()
            .into_iter()
            .filter(|startup| supervisor::traits(*startup).runs_containers);
        for lookup in
            engines.filter_map(|startup| context.supervisors.lookup(startup, context.host))
        {
            let containers = &lookup.listings.get(&Query::All)?.services;
            if containers
                .iter()
                .any(|container| self.is_of_own_project(container))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_compose_file(&self, context: &Context) -> Result<bool, Pending> {
        let files = context
            .files
            .paths
            .get_all(COMPOSE_FILES.map(|name| self.folder.join(name)))?;
        Ok(files
            .iter()
            .any(|file| matches!(file, Observed::Seen(Some(_)))))
    }
}
