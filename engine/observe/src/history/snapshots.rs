//! The files of earlier commits, as differences from today's.
//!
//! The commits of one batch form a chain, the newest first, and git compares each with the one
//! before it. That costs far less than to list each, or to walk the commits between them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::ops::{Bound, Range};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use truth_syntax::paths;

use super::commit::{Commit, CommitId};
use super::graph::RECENT_COMMITS;
use super::query::GitQuery;
use crate::git::raw::{self, Blob, Entry};
use crate::observed::{ObserveError, Observed};
use crate::threads::map_on_threads;
use crate::workspace::Tree;

/// The position of the head in every chain.
const HEAD: usize = 0;
/// Fewer commits are not worth another git.
const FIRST_PART_LENGTH: usize = 4;

/// What a path held at a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    /// What it holds today, which may be nothing.
    Unchanged,
    Absent,
    Blob(Blob),
}

/// What a path holds from one position of the chain on.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Step {
    position: usize,
    blob: Option<Blob>,
    /// It is not a link or a submodule.
    is_regular: bool,
}

type Steps = BTreeMap<String, Vec<Step>>;

pub(super) struct Chain {
    steps: Steps,
    come_or_gone: OnceLock<ComeOrGone>,
}

/// The files that have come or gone, and their folders.
#[derive(Default)]
struct ComeOrGone {
    paths: HashSet<String>,
    /// The files that are not there today, with their steps.
    gone: Vec<(String, Vec<Step>)>,
    /// By their names in lower case.
    by_name: HashMap<String, Vec<String>>,
}

#[derive(Clone)]
pub struct Snapshot {
    pub commit: Commit,
    pub(super) chain: Arc<Chain>,
    pub(super) position: usize,
}

impl Hash for Snapshot {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.commit.id.hash(state);
    }
}

/// The commits come sorted, the oldest first.
pub fn snapshots(git: GitQuery, commits: &[Commit]) -> Vec<Observed<Snapshot>> {
    let newest_first = git.head().into_iter().chain(commits.iter().rev().copied());
    let ids: Vec<_> = newest_first.map(|commit| commit.id).collect();
    let mut steps: Steps = git.remembered_one(&ids, || {
        let pairs = Vec::from_iter(ids.array_windows().zip(HEAD..));
        let threads = rayon::current_num_threads();
        // The oldest commits are farthest apart, so they are started first, and in smaller parts.
        let mut parts = Vec::new();
        let mut rest = &pairs[..];
        for length in std::iter::successors(Some(FIRST_PART_LENGTH), |length| Some(length * 2))
            .take(2 * threads - 1)
        {
            if let Some((newer, oldest)) = rest
                .len()
                .checked_sub(length)
                .filter(|left| *left > RECENT_COMMITS)
                .map(|left| rest.split_at(left))
            {
                parts.push(oldest);
                rest = newer;
            }
        }
        parts.push(rest);
        let mut steps = Steps::new();
        for (path, step) in map_on_threads(&parts, threads, |part| compare(&git, part))
            .into_iter()
            .rev()
            .flatten()
        {
            steps.entry(path).or_default().push(step);
        }
        steps
    });
    for change in git.uncommitted() {
        let at_head = Step {
            position: HEAD,
            blob: change.old_blob(),
            is_regular: change.was_regular,
        };
        steps
            .entry(change.path.to_owned())
            .or_default()
            .insert(0, at_head);
    }
    let chain = Arc::new(Chain {
        steps,
        come_or_gone: OnceLock::new(),
    });
    let snapshot = |(index, commit): (usize, &Commit)| match git.failure() {
        Some(failure) => Observed::Unseen(failure),
        None => Observed::Seen(Snapshot {
            commit: *commit,
            chain: chain.clone(),
            position: commits.len() - index,
        }),
    };
    commits.iter().enumerate().map(snapshot).collect()
}

/// Each pair is a commit and the next older one, with the first one's position.
fn compare(git: &GitQuery, pairs: &[(&[CommitId; 2], usize)]) -> Vec<(String, Step)> {
    let Some(&(_, start)) = pairs.first() else {
        return Vec::new();
    };
    let arguments = [
        &["diff-tree", "--stdin", "--always", "--no-renames"],
        raw::OPTIONS,
    ];
    // git reads such a line as a commit and its parent.
    let lines = pairs
        .iter()
        .map(|([newer, older], _)| format!("{older} {newer}"));
    let (mut steps, mut position) = (Vec::new(), start);
    for entry in raw::entries(&git.text_for(&arguments.concat(), lines)) {
        match entry {
            Entry::Header(_) => position += 1,
            Entry::Change(change) => steps.push((
                change.path.to_owned(),
                Step {
                    position,
                    blob: change.new_blob,
                    is_regular: change.is_regular,
                },
            )),
        }
    }
    if position != start + pairs.len() {
        git.note_failure(ObserveError::failed("`git diff-tree` left out a commit"));
    }
    steps
}

impl Chain {
    /// Each old content of a regular file, with the positions that have it.
    pub fn old_files(
        &self,
    ) -> impl Iterator<Item = (&str, impl Iterator<Item = (Blob, Range<usize>)>)> {
        self.steps.iter().map(|(path, steps)| {
            let ends = steps
                .iter()
                .skip(1)
                .map(|step| step.position)
                .chain([usize::MAX]);
            let regular = steps.iter().zip(ends).filter(|(step, _)| step.is_regular);
            (
                path.as_str(),
                regular.filter_map(|(step, end)| Some((step.blob?, step.position..end))),
            )
        })
    }

    fn come_or_gone(&self, today: &Tree) -> &ComeOrGone {
        self.come_or_gone.get_or_init(|| {
            let (mut all, mut files) = (ComeOrGone::default(), Vec::new());
            // Both lists are sorted.
            let mut present = today.files.iter().peekable();
            for (file, steps) in &self.steps {
                while present.next_if(|other| *other < file).is_some() {}
                let is_gone = present.peek() != Some(&file);
                if is_gone || steps.iter().any(|step| step.blob.is_none()) {
                    files.push(file);
                }
                all.gone
                    .extend(is_gone.then(|| (file.clone(), steps.clone())));
            }
            for path in paths::with_folders(files.into_iter()) {
                let name = paths::file_name(path).to_lowercase();
                all.by_name.entry(name).or_default().push(path.to_owned());
                all.paths.insert(path.to_owned());
            }
            all
        })
    }
}

impl Snapshot {
    /// Orders the commits of one second: the greater, the older.
    pub fn distance(&self) -> usize {
        self.position
    }

    /// A number that the snapshots share which were asked for together.
    pub fn batch(&self) -> usize {
        Arc::as_ptr(&self.chain).addr()
    }

    /// The files that it has in another version than today, or lacks.
    pub(super) fn changed_files(&self) -> impl Iterator<Item = &str> {
        let changed = self
            .chain
            .steps
            .iter()
            .filter(|(_, steps)| self.version_in(steps) != Version::Unchanged);
        changed.map(|(file, _)| file.as_ref())
    }

    pub fn version(&self, file: &str) -> Version {
        let steps = self.chain.steps.get(file);
        steps.map_or(Version::Unchanged, |steps| self.version_in(steps))
    }

    fn version_in(&self, steps: &[Step]) -> Version {
        match steps.iter().rfind(|step| step.position <= self.position) {
            Some(step) => step.blob.map_or(Version::Absent, Version::Blob),
            None => Version::Unchanged,
        }
    }

    /// Whether it has such a file, or a folder with files in it.
    pub fn has(&self, path: &str, today: &Tree) -> bool {
        if !today.has(path) && !self.chain.come_or_gone(today).paths.contains(path) {
            return false;
        }
        match self.version(path) {
            Version::Blob(_) => true,
            Version::Unchanged if today.tracks(path) => true,
            _ => self.files_under(path, today).next().is_some(),
        }
    }

    /// The files in a folder, at any depth and in no order. The empty folder is the root.
    pub fn files_under<'a>(
        &'a self,
        folder: &str,
        today: &'a Tree,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        let prefix = paths::inside(folder, "");
        let unchanged = today.tracked_under(&prefix).iter();
        let unchanged = unchanged.filter(|file| self.version(file) == Version::Unchanged);
        let changed = self
            .chain
            .steps
            .range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        let changed = changed
            .take_while(move |(file, _)| file.starts_with(&prefix))
            .filter(|(_, steps)| matches!(self.version_in(steps), Version::Blob(_)));
        unchanged
            .chain(changed.map(|(file, _)| file))
            .map(String::as_str)
    }

    /// Its files that are not there today.
    pub(super) fn gone_files<'a>(&'a self, today: &'a Tree) -> impl Iterator<Item = &'a str> {
        let gone = self.chain.come_or_gone(today).gone.iter();
        gone.filter(|(_, steps)| matches!(self.version_in(steps), Version::Blob(_)))
            .map(|(file, _)| file.as_str())
    }

    /// The paths of this name that have come or gone, or have had files come or go in them.
    pub fn changed_named(&self, name: &str, today: &Tree) -> &[String] {
        let index = &self.chain.come_or_gone(today).by_name;
        index.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    /// The files and folders of this name, in any letter case, whose paths fit.
    pub fn named<'a>(
        &'a self,
        name: &str,
        today: &'a Tree,
        fits: impl Fn(&&str) -> bool,
    ) -> Vec<&'a str> {
        let changed = self.changed_named(name, today);
        let all = today.named(name).iter().chain(changed).map(String::as_str);
        let mut named: Vec<&str> = all.filter(fits).collect();
        named.sort_unstable();
        named.dedup();
        named.retain(|path| self.has(path, today));
        named
    }
}
