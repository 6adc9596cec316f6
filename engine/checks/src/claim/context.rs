//! All that a judge can see in one round.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::Hash;

use truth_model::report::Outcome;
use truth_observe::cluster::Clusters;
use truth_observe::files::Files;
use truth_observe::history::History;
use truth_observe::host::Host;
use truth_observe::network::Network;
use truth_observe::runtime::Runtimes;
use truth_observe::supervisor::Supervisors;
use truth_observe::system::System;
use truth_observe::threads::OnceMaps;
use truth_observe::workspace::{Matches, Project};
use truth_observe::{Observations, Pending};
use truth_syntax::glob::FileGlob;

pub struct Context<'a> {
    pub project: &'a Project,
    pub files: &'a Files,
    pub history: &'a History,
    pub host: &'a Host,
    pub network: &'a Network,
    pub supervisors: &'a Supervisors,
    pub runtimes: &'a Runtimes,
    pub system: &'a System,
    pub clusters: &'a Clusters,
    pub announcements: &'a Announcements,
    /// The outcomes of the other kinds. Only a kind that `reads_outcomes` gets any.
    pub outcomes: &'a [Outcome],
    pub allow_writes: bool,
    /// No server may be asked, even by a claim that has one.
    pub is_static: bool,
    /// The same for each submodule whose documents are judged.
    pub submodules: Vec<Context<'a>>,
    /// What follows from answers alone, and so holds for all rounds.
    pub derived: &'a OnceMaps,
    cache: OnceMaps,
}

impl<'a> Context<'a> {
    pub fn new(
        project: &'a Project,
        observations: &'a Observations,
        announcements: &'a Announcements,
    ) -> Self {
        Self {
            project,
            files: &observations.files,
            history: &observations.history,
            host: &observations.host,
            network: &observations.network,
            supervisors: &observations.supervisors,
            runtimes: &observations.runtimes,
            system: &observations.system,
            clusters: &observations.clusters,
            announcements,
            outcomes: &[],
            allow_writes: false,
            is_static: false,
            submodules: (observations.submodules.iter())
                .map(|(project, observations)| Self::new(project, observations, announcements))
                .collect(),
            derived: &observations.derived,
            cache: OnceMaps::default(),
        }
    }

    /// Observes until `ask` has its answer. This is for commands that judge no claims.
    pub fn resolve<T>(project: &Project, ask: impl Fn(&Context) -> Result<T, Pending>) -> T {
        let announcements = Announcements::default();
        Observations::default().resolve(project, |observations| {
            ask(&Context::new(project, observations, &announcements))
        })
    }

    /// Does a piece of work, such as parsing a file, once for all the judges of this round.
    pub fn cached<K, V>(&self, key: K, work: impl FnOnce() -> V) -> V
    where
        K: Eq + Hash + Send + 'static,
        V: Clone + Send + Sync + 'static,
    {
        self.cache.get(key, work)
    }

    /// What a glob matches, or what is in the folder that it names.
    pub fn matches_or_inside(&self, glob: &FileGlob) -> Result<&'a Matches, Pending> {
        let matches = self.files.globs.get(glob)?;
        let names_folder = glob.pattern.is_empty() && !matches.folders.is_empty();
        if names_folder {
            self.files.globs.get(&glob.all_inside())
        } else {
            Ok(matches)
        }
    }
}

/// What the claims of one kind tell each other, filed under a type of that kind's own.
#[derive(Default)]
pub struct Announcements(HashMap<TypeId, Box<dyn Any + Send + Sync>>);

impl Announcements {
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.get(&TypeId::of::<T>())?.downcast_ref()
    }

    pub fn get_or_default<T: Any + Default + Send + Sync>(&mut self) -> &mut T {
        let slot = self
            .0
            .entry(TypeId::of::<T>())
            .or_insert_with(|| Box::new(T::default()));
        slot.downcast_mut()
            .expect("the slot is filed under its type")
    }
}
