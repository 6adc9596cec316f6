//! What git's history shows of things that are gone. Without one, or past its time, it shows nothing.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;

use super::child::{self, Input};
use super::git::git;
use super::search::{self, Term};
use super::source::{Job, Source};
use crate::paths;
use crate::threads::on_threads;

/// How long one question may take. git gives the newest first, so a cut loses only the oldest.
const BUDGET: Duration = Duration::from_secs(4);
/// How many of the commits that wrote the citations are compared with today's code.
const MOST_VERSIONS: usize = 24;
const MOST_BLOBS: usize = 20_000;
const LOG: [&str; 7] = [
    "log",
    "--first-parent",
    "-m",
    "--no-show-signature",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
];
const COMMIT_LINE: &str = "--format=%x01%h %ct";

#[derive(Default)]
pub struct History {
    pub removals: Source<(), Removals>,
    pub moves: Source<Commit, Vec<(String, String)>>,
    /// By the documents' paths from the root.
    pub writing: Source<Arc<BTreeSet<String>>, Writing>,
    pub former_homes: Source<Lost, Option<String>>,
    /// By name and file.
    pub name_removals: Source<(String, String), Option<Commit>>,
}

impl History {
    pub(super) fn jobs<'a>(&'a mut self, root: &'a Path) -> [Option<Job<'a>>; 5] {
        [
            self.removals.each_waiting(|()| removals(root)),
            self.moves.each(|commit| moves(root, commit)),
            self.writing
                .each_waiting(|documents| writing(root, documents)),
            self.former_homes.job(|lost| former_homes(root, lost)),
            self.name_removals
                .each(|(name, file)| removal_of(root, name, file)),
        ]
    }
}

/// What git printed, whether or not it ended well: a partial clone lacks objects, and still tells much.
fn output(root: &Path, arguments: &[&str], input: Input) -> Vec<u8> {
    if !root.join(".git").exists() {
        return Vec::new();
    }
    child::capture(
        git(root).env("GIT_LITERAL_PATHSPECS", "1").args(arguments),
        input,
        BUDGET,
    )
    .map(|it| it.output)
    .unwrap_or_default()
}

fn text(root: &Path, arguments: &[&[&str]]) -> String {
    String::from_utf8_lossy(&output(root, &arguments.concat(), Input::None)).into_owned()
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Commit {
    /// How recent it is; a change that is not committed yet is the most recent.
    pub time: u64,
    pub id: String,
}

impl Commit {
    fn uncommitted() -> Self {
        Self {
            time: u64::MAX,
            id: String::new(),
        }
    }

    /// As in "in 3f2a1c9".
    pub fn when(&self) -> String {
        if self.id.is_empty() {
            "since the last commit".to_owned()
        } else {
            format!("in {}", self.id)
        }
    }
}

fn commits(log: &str) -> impl Iterator<Item = (Commit, &str)> {
    log.split('\u{1}').filter_map(|entry| {
        let (head, body) = entry.split_once('\n')?;
        let (id, time) = head.split_once(' ')?;
        Some((
            Commit {
                time: time.parse().ok()?,
                id: id.to_owned(),
            },
            body,
        ))
    })
}

#[derive(Debug, Default)]
pub struct Removals {
    /// Each file and folder that lost a file, by its name, with the newest commit that did it.
    by_name: HashMap<String, IndexMap<String, Commit>>,
    /// The history reaches back far enough for its silence to mean something.
    pub is_deep: bool,
}

impl Removals {
    pub fn named(&self, name: &str) -> impl Iterator<Item = (&String, &Commit)> {
        self.by_name.get(name).into_iter().flatten()
    }

    pub fn of(&self, path: &str) -> Option<&Commit> {
        self.by_name.get(paths::file_name(path))?.get(path)
    }
}

fn removals(root: &Path) -> Removals {
    let deleted = ["--diff-filter=D", "--no-renames", "--name-only"];
    let questions: [&[&[&str]]; 3] = [
        &[&["diff-index"], &deleted, &["HEAD"]],
        &[&LOG, &deleted, &[COMMIT_LINE]],
        &[&["rev-parse", "--is-shallow-repository", "HEAD~1"]],
    ];
    let answers = on_threads(&questions, 3, |arguments| text(root, arguments));
    let mut removals = Removals {
        is_deep: answers[2].starts_with("false") && !answers[2].contains("HEAD"),
        ..Removals::default()
    };
    for (commit, files) in [(Commit::uncommitted(), &*answers[0])]
        .into_iter()
        .chain(commits(&answers[1]))
    {
        for path in files.lines().flat_map(|file| {
            file.match_indices('/')
                .map(|(at, _)| &file[..at])
                .chain([file])
        }) {
            removals
                .by_name
                .entry(paths::file_name(path).to_owned())
                .or_default()
                .entry(path.to_owned())
                .or_insert_with(|| commit.clone());
        }
    }
    removals
}

/// The files that a commit moved, each as where it was and where it went.
fn moves(root: &Path, commit: &Commit) -> Vec<(String, String)> {
    let renamed = ["-M", "--diff-filter=R", "--name-status"];
    let listed = match commit.id.as_str() {
        "" => text(root, &[&["diff-index"], &renamed, &["HEAD"]]),
        id => text(
            root,
            &[&["diff-tree", "-r"], &renamed, &[&format!("{id}^"), id]],
        ),
    };
    listed
        .lines()
        .filter_map(|line| line.split_once('\t')?.1.split_once('\t'))
        .map(|(from, to)| (from.to_owned(), to.to_owned()))
        .collect()
}

/// What each commit added to some documents, the oldest first.
#[derive(Debug, Default)]
pub struct Writing(Vec<(Commit, String)>);

impl Writing {
    /// The commit that first wrote this text.
    pub fn first(&self, text: &str) -> Option<&Commit> {
        self.0
            .iter()
            .find(|(_, added)| added.contains(text))
            .map(|(commit, _)| commit)
    }
}

fn writing(root: &Path, documents: &BTreeSet<String>) -> Writing {
    let documents: Vec<&str> = documents.iter().map(String::as_str).take(500).collect();
    let log = if documents.is_empty() {
        String::new()
    } else {
        text(
            root,
            &[
                &LOG,
                &["-p", "-U0", "--no-renames", COMMIT_LINE, "--"],
                &documents,
            ],
        )
    };
    let added = |patch: &str| {
        patch
            .lines()
            .filter(|line| line.starts_with('+'))
            .collect::<Vec<_>>()
            .join("\n")
    };
    Writing(
        commits(&log)
            .map(|(commit, patch)| (commit, added(patch)))
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .collect(),
    )
}

/// A name that the code no longer has, and the commit that first cited it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lost {
    pub term: Term,
    pub cited_in: Option<Commit>,
}

/// For each name, a file that once declared it. Only the files that have changed since can have lost it.
fn former_homes(root: &Path, lost: &[Lost]) -> Vec<Option<String>> {
    let cited: BTreeSet<&Commit> = lost.iter().filter_map(|it| it.cited_in.as_ref()).collect();
    let sampled = cited
        .iter()
        .step_by(cited.len().div_ceil(MOST_VERSIONS).max(1))
        .rev()
        .map(|commit| (commit.time, commit.id.as_str()));
    // The newest first.
    let versions: Vec<(u64, &str)> = [(u64::MAX, "HEAD"), (u64::MAX, "HEAD~1")]
        .into_iter()
        .chain(sampled)
        .collect();
    let listed = on_threads(&versions, 4, |(_, id)| match *id {
        "HEAD" => text(root, &[&["diff-index", "HEAD"]]),
        _ => text(root, &[&["diff-tree", "-r", id, "HEAD"]]),
    });
    let old_blob = |line| {
        let (fields, path) = str::split_once(line, '\t')?;
        let is_source =
            fields.starts_with(":100") && search::is_code(path) && !path.contains("fixtures/");
        Some((fields.split(' ').nth(2).filter(|_| is_source)?, path))
    };
    let mut blobs: IndexMap<&str, (&str, u64)> = IndexMap::new();
    for (diff, (time, _)) in listed.iter().zip(&versions) {
        for (id, path) in diff
            .lines()
            .filter_map(old_blob)
            .take(MOST_BLOBS.saturating_sub(blobs.len()))
        {
            blobs.entry(id).or_insert((path, *time));
        }
    }
    if blobs.is_empty() {
        return vec![None; lost.len()];
    }
    let wanted: String = blobs.keys().flat_map(|id| [id, "\n"]).collect();
    let contents = output(
        root,
        &["cat-file", "--batch", "--buffer"],
        Input::Closed(wanted.into_bytes()),
    );
    let (mut files, mut times, mut rest) = (Vec::new(), Vec::new(), contents.as_slice());
    for (path, time) in blobs.values() {
        let Some(end) = memchr::memchr(b'\n', rest) else {
            break;
        };
        // A blob that the clone lacks has a header and no size.
        let size = String::from_utf8_lossy(&rest[..end])
            .split(' ')
            .nth(2)
            .and_then(|size| size.parse::<usize>().ok());
        files.extend(size.and_then(|size| Some((*path, rest.get(end + 1..end + 1 + size)?))));
        times.resize(files.len(), *time);
        rest = rest
            .get(end + 1 + size.map_or(0, |size| size + 1)..)
            .unwrap_or_default();
    }
    // A name that went before it was cited is more likely a namesake.
    let since = |lost: &Lost| {
        versions
            .iter()
            .map(|(time, _)| *time)
            .find(|time| lost.cited_in.as_ref().is_none_or(|it| *time <= it.time))
    };
    let since: Vec<u64> = lost.iter().map(|lost| since(lost).unwrap_or(0)).collect();
    let terms: Vec<_> = lost.iter().map(|it| it.term.clone()).collect();
    search::declarations(&terms, &files, |term, file| times[file] >= since[term])
}

/// The commit that took a text out of a file; one that is not committed if the last commit still has it.
fn removal_of(root: &Path, word: &str, file: &str) -> Option<Commit> {
    let pattern = format!(
        "(^|[^A-Za-z0-9_]){}($|[^A-Za-z0-9_])",
        word.replace('$', "[$]")
    );
    if !text(
        root,
        &[&["grep", "-l", "-E", "-e", &pattern, "HEAD", "--", file]],
    )
    .is_empty()
    {
        return Some(Commit::uncommitted())
            .filter(|_| !text(root, &[&["diff-index", "HEAD", "--", file]]).is_empty());
    }
    commits(&text(
        root,
        &[&LOG, &["-1", "-s", COMMIT_LINE, "-G", &pattern, "--", file]],
    ))
    .next()
    .map(|(commit, _)| commit)
}
