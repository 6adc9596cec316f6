//! The only part that touches the host. Judges read sources; what they miss is observed together, in one round.

mod child;
pub mod files;
mod git;
pub mod globs;
pub mod handshake;
pub mod history;
pub mod http;
pub(crate) mod names;
pub mod process;
pub mod runtime;
pub mod search;
mod source;
pub mod supervisor;
pub(crate) mod tls;
pub mod tree;

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use self::process::{Details, Listener, ProcessTable, Transport};
pub use self::source::{Blind, Look, Pending, Source, all};
use self::tree::Tree;
use crate::manifest::Project;
use crate::paths::FileGlob;
use crate::platform;
use crate::report::Outcome;
use crate::secret::{self, Environment, Secret};
use crate::threads::Once;

/// How long a request, a handshake or a child program may take, unless the manifest says otherwise.
pub const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Sources {
    pub processes: Source<(), Look<ProcessTable>>,
    pub process_details: Source<u32, Details>,
    pub process_environments: Source<u32, Look<Environment>>,
    pub process_sockets: Source<u32, Look<Vec<u64>>>,
    pub listeners: Source<Transport, Look<Vec<Listener>>>,
    pub supervisors: supervisor::Supervisors,
    pub replies: Source<http::Request, http::Answer>,
    pub handshakes: Source<handshake::Handshake, handshake::Greeting>,
    /// What answers where a request failed.
    pub identities: Source<handshake::Handshake, Option<handshake::Protocol>>,
    pub shell: Source<String, Option<Secret>>,
    pub env_files: Source<PathBuf, files::EnvFile>,
    pub entries: Source<PathBuf, Look<Option<files::Entry>>>,
    pub texts: Source<PathBuf, Look<Option<String>>>,
    pub fingerprints: Source<PathBuf, Look<Option<files::Fingerprint>>>,
    pub globs: Source<FileGlob, globs::Matches>,
    pub tree: Source<(), Arc<Tree>>,
    pub captures: Source<runtime::Capture, Result<Vec<crate::snapshot::Record>, String>>,
    pub history: history::History,
    pub searches: Source<search::Search, search::Found>,
}

pub struct Observations {
    pub project: Arc<Project>,
    pub allow_writes: bool,
    /// What the other kinds came to, for those that are judged last.
    pub outcomes: Arc<Vec<Outcome>>,
    pub(crate) clients: HashMap<usize, http::Client>,
    /// What judges have worked out since the last look: a `Once` for each type of key and value.
    derived: Once<TypeId, Arc<dyn Any + Send + Sync>>,
    /// The processes that a caller has observed, in place of the host's.
    pub(crate) told: Option<Vec<supervisor::Service>>,
    sources: Sources,
    walked: OnceLock<Arc<Tree>>,
    announced: HashMap<TypeId, Box<dyn Any + Send + Sync>>,
}

impl Observations {
    pub fn new(project: Arc<Project>) -> Self {
        let (outcomes, clients, derived, sources, walked, announced) = Default::default();
        Self {
            project,
            allow_writes: false,
            outcomes,
            clients,
            derived,
            told: None,
            sources,
            walked,
            announced,
        }
    }

    /// Observations in which these are all the processes there are, so that process claims need no look.
    pub fn told(project: Arc<Project>, services: Vec<supervisor::Service>) -> Self {
        let mut seen = Self {
            told: Some(services),
            ..Self::new(project)
        };
        seen.processes.supply((), Ok(ProcessTable::default()));
        [Transport::Tcp, Transport::Udp]
            .into_iter()
            .for_each(|transport| seen.listeners.supply(transport, Ok(Vec::new())));
        seen
    }

    /// What the claims of one kind tell each other, by a type of that kind's own.
    pub fn announce<T: Any + Default + Send + Sync>(&mut self) -> &mut T {
        let slot = self
            .announced
            .entry(TypeId::of::<T>())
            .or_insert_with(|| Box::new(T::default()));
        slot.downcast_mut()
            .expect("the slot is filed under its type")
    }

    pub fn announced<T: Any>(&self) -> Option<&T> {
        self.announced.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// Shares among the judges what one of them works out from the evidence so far, such as a parsed file.
    pub fn derived<K, V>(&self, key: K, work: impl FnOnce() -> V) -> V
    where
        K: Eq + std::hash::Hash + Send + 'static,
        V: Clone + Send + Sync + 'static,
    {
        let table = self
            .derived
            .get(TypeId::of::<(K, V)>(), || Arc::new(Once::<K, V>::default()));
        table
            .downcast_ref::<Once<K, V>>()
            .expect("the table is filed under its types")
            .get(key, work)
    }

    /// Answers every open question, all sources at the same time. False if there was none.
    pub fn observe(&mut self) -> bool {
        let Self {
            project,
            clients,
            sources,
            walked,
            ..
        } = self;
        let (project, clients) = (&**project, &*clients);
        let tree = || walked.get_or_init(|| project.take_tree());
        let tree_is_wanted =
            sources.tree.is_asked() || walked.get().is_some() || project.has_tree();
        let quick = [
            sources.shell.each(|name| secret::shell_variable(name)),
            sources.env_files.each(|path| files::env_file(path)),
            sources.entries.each(|path| files::entry(path)),
            sources.texts.each(|path| files::text(path)),
            sources.fingerprints.each(|path| files::fingerprint(path)),
            sources.process_details.each(|pid| platform::details(*pid)),
            sources
                .process_environments
                .each(|pid| platform::environment(*pid)),
            sources
                .process_sockets
                .each(|pid| platform::socket_inodes(*pid)),
            sources
                .listeners
                .each(|transport| platform::listeners(*transport)),
            sources.processes.each(|()| platform::processes()),
        ];
        let slow = [
            sources
                .replies
                .job(|requests| http::send_all(clients, requests)),
            sources
                .handshakes
                .each_waiting(handshake::Handshake::perform),
            sources
                .identities
                .each_waiting(handshake::Handshake::identify),
            // One after the other: two Codex servers would contend for its databases.
            sources.captures.job(|captures| {
                captures
                    .iter()
                    .map(|capture| capture.collect(&project.root))
                    .collect()
            }),
            sources.globs.job(globs::expand),
            sources.tree.each(|()| tree().clone()),
            sources.searches.job(|searches| {
                let early = (!tree_is_wanted)
                    .then(|| search::among_unignored(project, searches, walked))
                    .flatten();
                early.unwrap_or_else(|| search::search(project, tree(), searches))
            }),
        ];
        let slow = slow
            .into_iter()
            .chain(sources.supervisors.jobs())
            .chain(sources.history.jobs(&project.root));
        let (slow, quick): (Vec<_>, Vec<_>) = (
            slow.flatten().collect(),
            quick.into_iter().flatten().collect(),
        );
        let any = slow.len() + quick.len() > 0;
        std::thread::scope(|scope| {
            slow.into_iter().for_each(|job| drop(scope.spawn(job)));
            quick.into_iter().for_each(|job| job());
        });
        self.derived = Once::default();
        any
    }

    /// The answer to one question, for a command that judges no claims.
    pub fn resolve<T>(&mut self, ask: impl Fn(&Self) -> Result<T, Pending>) -> T {
        loop {
            match ask(self) {
                Ok(answer) => return answer,
                Err(_pending) => assert!(
                    self.observe(),
                    "a judge waits for evidence that it did not ask for"
                ),
            }
        }
    }
}

impl std::ops::Deref for Observations {
    type Target = Sources;

    fn deref(&self) -> &Sources {
        &self.sources
    }
}

impl std::ops::DerefMut for Observations {
    fn deref_mut(&mut self) -> &mut Sources {
        &mut self.sources
    }
}
