//! What a process claim is about, and the search for it under each supervisor.

use std::path::PathBuf;
use std::sync::Arc;

use truth_model::attachment::Attachment;
use truth_model::span::Span;
use truth_observe::supervisor::{self, Listing, Service, Startup};
use truth_observe::{ObserveError, Observed, Pending, ask_all};

use super::ComposeService;
use super::instance::{Instance, Survey};
use crate::claim::values::Pattern;
use crate::claim::{Context, Keys, Scope, Setting};

pub struct Target {
    pub(super) name: Setting<String>,
    pub(super) command: Option<Setting<Pattern>>,
    pub(super) startup: Option<Setting<Startup>>,
    pub(super) project: Option<Setting<String>>,
    /// Another project's container is never the target, not even as a misconfigured one.
    pub(super) only_own_project: bool,
    /// A container that has exited with 0 is as good as one that runs.
    pub(super) may_finish: bool,
    pub(super) folder: PathBuf,
    /// The Compose files that the claim was imported from.
    pub(super) compose_files: Vec<PathBuf>,
    /// The services that a caller has observed, in place of the host's.
    pub(super) injected: Option<Arc<[Service]>>,
}

impl Target {
    pub(super) fn read(
        keys: &mut Keys,
        name: Setting<String>,
        hint: &Attachment,
        scope: &Scope,
    ) -> Self {
        let compose_service = hint.get::<ComposeService>();
        Self {
            name,
            startup: keys
                .take("startup")
                .filter(|startup| *startup.get() != Startup::Unknown),
            command: keys.take("command"),
            project: keys.take("project"),
            only_own_project: compose_service.is_some(),
            may_finish: compose_service.is_some_and(|service| service.may_finish),
            folder: compose_service
                .map_or(&scope.folder, |service| &service.folder)
                .clone(),
            compose_files: compose_service.map_or(Vec::new(), |service| service.files.clone()),
            injected: None,
        }
    }

    /// The target of the process claim with this key, or else whatever has this name.
    pub fn of_sibling(key: &str, scope: &Scope) -> Self {
        let Some(draft) = scope.sibling("process", key) else {
            let name = Setting::new(key.to_owned(), Span::NOWHERE);
            return Self::read(&mut Keys::empty(), name, &Attachment::default(), scope);
        };
        // Its problems are reported where the claim itself is read.
        let mut keys = draft.layered_keys("", scope);
        let name = draft.read_subject(&mut keys);
        Self::read(&mut keys, name, &draft.hint, scope)
    }

    fn claimed_startup(&self) -> Option<Startup> {
        self.startup.as_ref().map(|startup| *startup.get())
    }

    pub(super) fn accepts(&self, startup: Startup) -> bool {
        self.claimed_startup()
            .is_none_or(|claimed| claimed == startup)
    }

    /// The instances that run under a supervisor which the claim accepts.
    pub(super) fn meant_in<'s>(&self, survey: &'s Survey) -> Vec<&'s Instance> {
        survey
            .up()
            .filter(|instance| self.accepts(instance.service.startup))
            .collect()
    }

    /// The matches among the plain processes, and under the supervisor that the claim names.
    pub(super) fn survey_as_claimed(&self, context: &Context) -> Result<Survey, Pending> {
        self.survey(self.claimed_startup().as_slice(), context)
    }

    /// The matches among the plain processes, and under every supervisor.
    pub(super) fn survey_everywhere(&self, context: &Context) -> Result<Survey, Pending> {
        self.survey(&supervisor::all(), context)
    }

    fn survey(&self, supervisors: &[Startup], context: &Context) -> Result<Survey, Pending> {
        if let Some(services) = &self.injected {
            return Ok(self.survey_injected(services));
        }
        // This is asked first, so that it is answered in the same round as the supervisors.
        let processes = context.host.processes.get(&());
        let mut survey = Survey::default();
        if self.command.is_none() {
            let listings = ask_all(
                supervisors
                    .iter()
                    .map(|startup| self.find_by_name(*startup, context)),
            )?;
            for (&startup, listing) in supervisors.iter().zip(listings) {
                let usual_gap = listing
                    .usual_gap
                    .filter(|_| self.claimed_startup() == Some(startup));
                survey.add_gap(startup, listing.error.or(usual_gap));
                survey
                    .instances
                    .extend(listing.services.into_iter().map(Instance::of));
            }
        }
        match processes? {
            Observed::Seen(table) => self.add_processes(&mut survey, table, context)?,
            Observed::Unseen(error) => survey.add_gap(Startup::Manual, Some(error.clone())),
        }
        self.keep_own_project(&mut survey, context)?;
        Ok(survey)
    }

    fn find_by_name(&self, startup: Startup, context: &Context) -> Result<Listing, Pending> {
        match supervisor::named(startup).zip(context.supervisors.lookup(startup, context.host)) {
            Some((supervisor, lookup)) => supervisor.find(self.name.get(), lookup),
            None => Ok(Listing::default()),
        }
    }

    fn survey_injected(&self, services: &[Service]) -> Survey {
        let named = services
            .iter()
            .filter(|service| service.names.contains(self.name.get()));
        let mut survey = Survey {
            instances: named.cloned().map(Instance::of).collect(),
            ..Survey::default()
        };
        let lacks_startup = survey
            .up()
            .any(|instance| instance.service.startup == Startup::Unknown);
        if lacks_startup && let Some(claimed) = self.claimed_startup() {
            survey.add_gap(
                claimed,
                Some(ObserveError::unavailable("it was not said who runs it")),
            );
        }
        survey
    }
}
