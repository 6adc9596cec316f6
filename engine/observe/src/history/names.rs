//! Where a symbol or a flag that is gone was once declared, and when it went.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::query::{Commit, GitQuery, commits};
use crate::git;
use crate::observed::Partial;
use crate::os::child::Input;
use crate::search::{self, Term};
use crate::source::Question;
use crate::threads::map_on_threads;

/// How many of the commits that wrote the citations are compared with today's code.
const MAX_VERSIONS: usize = 24;
const MAX_OLD_FILES: usize = 20_000;
const PARALLEL_DIFFS: usize = 4;

/// A name that the code no longer has.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LostName {
    pub term: Term,
    /// The commit that first cited it.
    pub cited_in: Option<Commit>,
}

impl Question for LostName {
    fn describe(&self) -> String {
        self.term.word().to_owned()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameInFile {
    pub name: String,
    /// From the root.
    pub file: String,
}

impl Question for NameInFile {
    fn describe(&self) -> String {
        format!("{} in {}", self.name, self.file)
    }
}

/// An earlier state of the code. Only the files that changed since then can have lost a name.
enum Version<'a> {
    LastCommit,
    CommitBeforeLast,
    WhenCited(&'a Commit),
}

impl Version<'_> {
    /// The last two commits count as current for every citation.
    fn time(&self) -> u64 {
        match self {
            Self::LastCommit | Self::CommitBeforeLast => u64::MAX,
            Self::WhenCited(commit) => commit.time,
        }
    }

    fn changes_since(&self, git: &GitQuery) -> String {
        let head = git.head();
        match self {
            Self::LastCommit => git.uncommitted(&[], &[]),
            // The first commit has none before it.
            Self::CommitBeforeLast => {
                git.text_if_any(&["diff-tree", "-r", &format!("{head}~1"), head])
            }
            Self::WhenCited(commit) => git.text(&[
                "diff-tree",
                "-r",
                commit.id.as_deref().unwrap_or(head),
                head,
            ]),
        }
    }
}

/// A source file as it was in the newest version that has this content.
struct OldFile<'a> {
    path: &'a str,
    version_time: u64,
}

/// For each name, a file that once declared it.
pub fn former_homes(git: GitQuery, names: &[LostName]) -> Vec<Partial<Option<String>>> {
    let versions = versions_to_compare(names);
    let diffs = map_on_threads(&versions, PARALLEL_DIFFS, |version| {
        version.changes_since(&git)
    });
    let old_files = old_files_by_blob(&versions, &diffs);
    if old_files.is_empty() {
        return vec![git.answer(None); names.len()];
    }

    let blob_ids: String = old_files.keys().flat_map(|id| [id, "\n"]).collect();
    let output = git.bytes(
        &["cat-file", "--batch", "--buffer"],
        Input::Closed(blob_ids.into_bytes()),
    );
    let mut texts = Vec::new();
    let mut version_times = Vec::new();
    for (file, content) in old_files.values().zip(git::objects(&output)) {
        if let Some(content) = content {
            texts.push((file.path, content));
            version_times.push(file.version_time);
        }
    }

    // A name that went before it was cited is more likely another thing of the same name.
    let earliest: Vec<u64> = names
        .iter()
        .map(|name| version_when_cited(name, &versions))
        .collect();
    let is_recent_enough = |name: usize, file: usize| version_times[file] >= earliest[name];
    let terms: Vec<Term> = names.iter().map(|name| name.term.clone()).collect();
    let homes = search::declarations(&terms, &texts, is_recent_enough);
    homes.into_iter().map(|home| git.answer(home)).collect()
}

/// The newest first. Where many commits wrote citations, an even sample of them is taken.
fn versions_to_compare(names: &[LostName]) -> Vec<Version<'_>> {
    let citing: BTreeSet<&Commit> = names
        .iter()
        .filter_map(|name| name.cited_in.as_ref())
        .collect();
    let step = citing.len().div_ceil(MAX_VERSIONS).max(1);
    let sample = citing.into_iter().step_by(step).rev();
    let mut versions = vec![Version::LastCommit, Version::CommitBeforeLast];
    versions.extend(sample.map(Version::WhenCited));
    versions
}

/// The time of the newest version that is no later than the name's citation.
fn version_when_cited(name: &LostName, versions: &[Version]) -> u64 {
    let cited_at = name
        .cited_in
        .as_ref()
        .map_or(u64::MAX, |commit| commit.time);
    versions
        .iter()
        .map(Version::time)
        .find(|time| *time <= cited_at)
        .unwrap_or(0)
}

fn old_files_by_blob<'a>(
    versions: &[Version],
    diffs: &'a [String],
) -> IndexMap<&'a str, OldFile<'a>> {
    let mut files = IndexMap::new();
    for (version, diff) in versions.iter().zip(diffs) {
        let room = MAX_OLD_FILES.saturating_sub(files.len());
        for (blob, path) in diff.lines().filter_map(old_source_file).take(room) {
            files.entry(blob).or_insert(OldFile {
                path,
                version_time: version.time(),
            });
        }
    }
    files
}

/// The old blob and the path in `:<old mode> <new mode> <old blob> <new blob> <status>\t<path>`.
fn old_source_file(line: &str) -> Option<(&str, &str)> {
    let (fields, path) = line.split_once('\t')?;
    let was_regular_file = fields.starts_with(":100");
    let is_source = search::is_code(path) && !path.contains("fixtures/");
    let old_blob = fields.split(' ').nth(2)?;
    (was_regular_file && is_source).then_some((old_blob, path))
}

pub fn removal_of(git: GitQuery, lost: &NameInFile) -> Partial<Option<Commit>> {
    let file = lost.file.as_str();
    let whole_word = format!(
        "(^|[^A-Za-z0-9_]){}($|[^A-Za-z0-9_])",
        lost.name.replace('$', "[$]")
    );
    let hits_in_head = git.text_if_any(&[
        "grep",
        "-l",
        "-E",
        "-e",
        &whole_word,
        git.head(),
        "--",
        file,
    ]);
    let removal = if hits_in_head.is_empty() {
        let log = git.log(&["-1", "-s", "-G", &whole_word], &[file]);
        commits(&log).next().map(|(commit, _)| commit)
    } else {
        let is_edited = !git.uncommitted(&[], &[file]).is_empty();
        is_edited.then_some(Commit::UNCOMMITTED)
    };
    git.answer(removal)
}
