//! The git commands behind one batch of questions about history.

use std::hash::Hash;
use std::io::ErrorKind;
use std::sync::{Arc, Mutex, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::commit::{Commit, CommitId};
use super::extent::{CloneDepth, partial_clone_gap};
use super::graph::Graph;
use super::memo::Memo;
use crate::cache::hash_of;
use crate::git::raw::{self, Blob, Change};
use crate::git::{self, BlobReader, Repository, Uncommitted};
use crate::observed::{ObserveError, Partial};
use crate::os::child::{self, Input};
use crate::threads::{OnceMap, lock};

/// So many requests fit in a pipe. More get a git of their own.
const MAX_FOR_SHARED_READER: usize = 100;

/// What the queries of one run find out about the clone, each thing once.
#[derive(Default)]
pub struct CloneFacts {
    extent: OnceLock<Result<CloneDepth, ObserveError>>,
    commits: OnceMap<CommitId, Option<(i64, Option<CommitId>)>>,
    graph: Mutex<Option<Arc<Graph>>>,
    /// In git's raw format.
    uncommitted: OnceLock<Partial<String>>,
    memo: OnceLock<Option<Memo>>,
    /// The readers that no thread is using.
    idle_readers: Mutex<Vec<BlobReader>>,
    partial_clone_gap: OnceLock<Option<ObserveError>>,
    /// Once git has hung, it is not waited for again.
    hang: OnceLock<ObserveError>,
}

/// Runs git, and keeps what it prints even if it fails: a partial clone lacks objects and still
/// tells much. Why an answer may be incomplete goes with the answer.
pub struct GitQuery<'a> {
    repository: Option<Repository>,
    facts: &'a CloneFacts,
    failure: OnceLock<ObserveError>,
}

impl<'a> GitQuery<'a> {
    pub fn new(repository: Option<Repository>, facts: &'a CloneFacts) -> Self {
        Self {
            repository,
            facts,
            failure: OnceLock::new(),
        }
    }

    /// Another query, whose failures are its own.
    pub fn sibling(&self) -> Self {
        Self::new(self.repository.clone(), self.facts)
    }

    pub fn answer<T>(&self, found: T) -> Partial<T> {
        Partial::new(found, self.failure())
    }

    pub fn failure(&self) -> Option<ObserveError> {
        match self.extent() {
            Ok(_) => self.failure.get().cloned(),
            Err(error) => Some(error.clone()),
        }
    }

    pub fn extent(&self) -> &'a Result<CloneDepth, ObserveError> {
        self.facts
            .extent
            .get_or_init(|| CloneDepth::of(self.repository.as_ref()))
    }

    /// The commit from which history is read.
    pub fn head(&self) -> Option<Commit> {
        Some(self.extent().as_ref().ok()?.head)
    }

    /// The commits from the head back to this date, and perhaps older ones.
    pub fn graph(&self, since: i64) -> Arc<Graph> {
        let mut kept = lock(&self.facts.graph);
        if let Some(graph) = kept.as_ref().filter(|graph| graph.since <= since) {
            return graph.clone();
        }
        let graph = Arc::new(Graph::read(self, since));
        if self.failure.get().is_none() {
            *kept = Some(graph.clone());
        }
        graph
    }

    pub fn is_of_staged(&self) -> bool {
        self.repository
            .as_ref()
            .is_some_and(|repository| repository.uncommitted == Uncommitted::Staged)
    }

    /// The changes that are not committed. A revision has none.
    pub fn uncommitted(&self) -> impl Iterator<Item = Change<'a>> + use<'a> {
        let ask = || {
            let git = self.sibling();
            let listing = match &self.repository {
                Some(repository) if repository.uncommitted != Uncommitted::None => git.text(
                    &[
                        repository.uncommitted.diff_command(),
                        raw::OPTIONS,
                        &[&repository.head, "--"],
                    ]
                    .concat(),
                ),
                _ => String::new(),
            };
            git.answer(listing)
        };
        let (listing, failure) = self.facts.uncommitted.get_or_init(ask).with_gap();
        if let Some(failure) = failure {
            self.failure.get_or_init(|| failure.clone());
        }
        raw::changes(listing)
    }

    /// A shallow clone has none, as its answers change when it is deepened.
    pub fn memo(&self) -> Option<&'a Memo> {
        let open = || {
            let extent = self.extent().as_ref().ok()?;
            let repository = self.repository.as_ref().filter(|_| !extent.is_shallow)?;
            Memo::open(
                &repository.root,
                extent.head.id,
                repository.uncommitted == Uncommitted::None,
            )
        };
        self.facts.memo.get_or_init(open).as_ref()
    }

    /// For answers that follow from their question and the head alone. `work` gets the questions
    /// that no earlier run has answered.
    pub fn remembered<Q: Hash, A: Serialize + DeserializeOwned>(
        &self,
        questions: &[Q],
        work: impl FnOnce(&[&Q]) -> Vec<A>,
    ) -> Vec<A> {
        let memo = self.memo();
        let key_of = |question| hash_of(&(std::any::type_name::<A>(), question));
        let known: Vec<Option<A>> = questions
            .iter()
            .map(|question| memo?.get(key_of(question)))
            .collect();
        let open = questions.iter().zip(&known);
        let open: Vec<&Q> = open
            .filter_map(|(question, known)| known.is_none().then_some(question))
            .collect();
        let new = if open.is_empty() {
            Vec::new()
        } else {
            work(&open)
        };
        if let Some(memo) = memo.filter(|_| self.failure.get().is_none()) {
            for (question, answer) in open.into_iter().zip(&new) {
                memo.put(key_of(question), answer);
            }
        }
        let mut new = new.into_iter();
        known
            .into_iter()
            .filter_map(|known| known.or_else(|| new.next()))
            .collect()
    }

    /// As `remembered`, for one question.
    pub fn remembered_one<A: Serialize + DeserializeOwned + Default>(
        &self,
        question: impl Hash,
        work: impl FnOnce() -> A,
    ) -> A {
        let mut answers = self.remembered(&[question], |_| vec![work()]);
        answers.pop().unwrap_or_default()
    }

    /// Gives `visit` the position and the content of each object that the clone has.
    pub fn read_objects(&self, names: Vec<String>, mut visit: impl FnMut(usize, Vec<u8>)) {
        let Some(repository) = self.repository.as_ref().filter(|_| !names.is_empty()) else {
            return;
        };
        let read = if names.len() > MAX_FOR_SHARED_READER {
            git::read_blobs(&repository.root, names, &mut visit)
        } else {
            let idle = lock(&self.facts.idle_readers).pop();
            let reader = idle.map_or_else(|| BlobReader::start(&repository.root), Ok);
            reader.and_then(|mut reader| {
                reader.read_few(names, &mut visit)?;
                lock(&self.facts.idle_readers).push(reader);
                Ok(())
            })
        };
        if let Err(error) = read {
            self.note_failure(git::explain(&error, &repository.root));
        }
    }

    pub fn object(&self, name: String) -> Option<Vec<u8>> {
        let mut found = None;
        self.read_objects(vec![name], |_, content| found = Some(content));
        found
    }

    /// A commit's date and its first parent.
    pub fn date_and_parent(&self, id: CommitId) -> Option<(i64, Option<CommitId>)> {
        self.facts.commits.get(id, || {
            let object = self.object(id.to_string())?;
            let text = String::from_utf8_lossy(&object);
            let mut header = text.lines().take_while(|line| !line.is_empty());
            let parent = header
                .clone()
                .find_map(|line| CommitId::parse(line.strip_prefix("parent ")?));
            // The line ends in the date and its time zone.
            let date = header
                .find(|line| line.starts_with("committer "))?
                .rsplit(' ')
                .nth(1)?;
            Some((date.parse().ok()?, parent))
        })
    }

    pub fn blob(&self, blob: Blob) -> Option<Vec<u8>> {
        self.object(blob.name())
    }

    /// Why an old file could not be read.
    pub fn lacks_blob(&self) -> ObserveError {
        let damaged = || {
            ObserveError::not_fetched("this clone lacks the content of an old file")
                .with_remedy("run `git fsck`, or clone the repository again")
        };
        let gap = self.failure().or_else(|| self.partial_clone_gap());
        gap.unwrap_or_else(damaged)
    }

    pub fn text(&self, arguments: &[&str]) -> String {
        self.run(arguments, Input::None)
    }

    /// As `text`, for a command that reads these lines.
    pub fn text_for(&self, arguments: &[&str], lines: impl Iterator<Item = String>) -> String {
        let input: String = lines.map(|line| line + "\n").collect();
        self.run(arguments, Input::Closed(input.into_bytes()))
    }

    fn run(&self, arguments: &[&str], input: Input) -> String {
        let (Some(repository), Ok(_)) = (&self.repository, self.extent()) else {
            return String::new();
        };
        if let Some(hang) = self.facts.hang.get() {
            self.failure.get_or_init(|| hang.clone());
            return String::new();
        }
        let mut command = git::command(&repository.root);
        let (output, failure) = match child::capture(command.args(arguments), input, git::PATIENCE)
        {
            Ok(captured) => (captured.output, captured.failure),
            Err(error) => (Vec::new(), Some(error)),
        };
        if let Some(failure) = failure {
            let error = git::explain(&failure, &repository.root);
            if failure.kind() == ErrorKind::TimedOut {
                self.facts.hang.get_or_init(|| error.clone());
                self.failure.get_or_init(|| error);
            } else {
                self.note_failure(error);
            }
        }
        String::from_utf8_lossy(&output).into_owned()
    }

    /// In a partial clone, git is expected to miss objects, so that is no failure there.
    pub fn note_failure(&self, error: ObserveError) {
        self.failure
            .get_or_init(|| self.partial_clone_gap().unwrap_or(error));
    }

    fn partial_clone_gap(&self) -> Option<ObserveError> {
        let ask = || partial_clone_gap(self.repository.as_ref()?);
        self.facts.partial_clone_gap.get_or_init(ask).clone()
    }
}
