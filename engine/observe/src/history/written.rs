//! When a document's references were written. What the project had at those commits is the best
//! evidence of what the writer meant.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use serde::{Deserialize, Serialize};

use super::commit::Commit;
use super::document_log::{self, Edit, Name, Source};
use super::graph::{RECENT_COMMITS, first_parents, recent_commits, spread_over_history};
use super::keyed::Keyed;
use super::line_numbers::LineNumbers;
use super::old_texts::read_texts;
use super::query::GitQuery;
use super::snapshots::{Snapshot, Version};
use crate::cache::hash_of;
use crate::git::raw::Blob;
use crate::limits::DOCUMENT_LIMIT;
use crate::observed::{ObserveError, Partial};
use crate::source::Question;
use crate::threads::{join, map_on_threads};
use crate::workspace::Project;

/// How many commits back a text with no history of its own is compared. Notes may be of any age.
const FARTHEST_FOR_NOTES: usize = 1 << 20;
/// Old code is slow to read, and a call that has failed for so long is found by other signs, or is dead.
const FARTHEST_FOR_CODE: usize = 512;

const DAY: i64 = 24 * 60 * 60;

/// Stands for a line's text, whatever its indentation.
pub fn line_key(line: &str) -> u64 {
    hash_of(&line.trim().trim_start_matches('\u{feff}'))
}

/// One place where a document cites something.
#[derive(Debug, Hash)]
pub struct Cited {
    pub text: String,
    pub line_key: u64,
    /// If the reference has a line number, the key of its line without numbers.
    pub words_key: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CitingDocument {
    /// From the root. `None` for a document outside the project.
    pub path: Option<Arc<str>>,
    pub cited: Keyed<Cited>,
    /// A program writes all of it.
    pub is_generated: bool,
}

impl CitingDocument {
    /// For a file of which only the history is wanted. With no path, for a text that has none.
    pub fn citing_nothing(path: Option<&str>) -> Self {
        Self {
            path: path.map(Arc::from),
            cited: Keyed::new(Vec::new()),
            is_generated: false,
        }
    }
}

impl Question for CitingDocument {
    fn describe(&self) -> String {
        self.path.as_deref().unwrap_or_default().to_owned()
    }
}

/// Why a commit is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// It wrote the line as it is today, or is what the author of a rebased line had. Of a line
    /// with a line number, only that number counts.
    WroteLine,
    /// It wrote this line number, which has been replaced since the last commit.
    WroteNumber(usize),
    /// The document had the reference there.
    HadReference,
    /// It is the parent of the commit that wrote the line.
    BeforeLine,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Moment<Path = String> {
    pub commit: Commit,
    pub role: Role,
    /// The document's path at that time, if it had another.
    pub former_path: Option<Path>,
}

impl Moment {
    pub fn as_ref(&self) -> Moment<&str> {
        Moment {
            commit: self.commit,
            role: self.role,
            former_path: self.former_path.as_deref(),
        }
    }
}

/// Some versions of a document, by their positions in `Committed::versions`.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Versions(Vec<u32>);

impl Versions {
    /// They are added in order.
    fn add(&mut self, position: u32) {
        if self.0.last() != Some(&position) {
            self.0.push(position);
        }
    }

    fn has(&self, blob: Blob, positions: &HashMap<u64, u32>) -> bool {
        positions
            .get(&blob.key())
            .is_some_and(|position| self.0.binary_search(position).is_ok())
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Written {
    moments: Vec<Moment>,
    blobs: Versions,
}

#[derive(Default, Serialize, Deserialize)]
struct Committed {
    /// In the order of `CitingDocument::cited`.
    references: Vec<Written>,
    former_paths: BTreeSet<String>,
    /// The position of each, by its blob's key.
    versions: HashMap<u64, u32>,
    has_versions: bool,
    unread: Vec<Blob>,
}

#[derive(Default)]
pub struct DocumentHistory {
    path: Option<Arc<str>>,
    committed: Committed,
    /// These are compared too, where the document had the reference. The newest is first.
    pub recent: Arc<[Commit]>,
}

impl DocumentHistory {
    pub(super) fn former_paths(&self) -> impl Iterator<Item = &String> {
        self.committed.former_paths.iter()
    }

    /// The last few commits, however short the history is.
    pub fn newest(&self) -> impl Iterator<Item = Commit> {
        // The base of a change comes last, and has no date.
        let base = self.recent.last().filter(|base| base.time == i64::MAX);
        self.recent.iter().take(RECENT_COMMITS).chain(base).copied()
    }

    /// Whether the document is over a day old and was never revised, and this commit is not a recent one.
    pub fn is_left_behind(&self, reference: usize, commit: Commit) -> bool {
        let age = self
            .recent
            .first()
            .zip(self.moments(reference).first())
            .map(|(head, written)| head.time.saturating_sub(written.commit.time));
        // The commits of one second, as after a rebase, are in no order.
        self.committed.versions.len() == 1
            && age > Some(DAY)
            && !self.newest().any(|recent| recent.time == commit.time)
    }

    /// The commits that wrote the reference at this position in `CitingDocument::cited`.
    pub fn moments(&self, reference: usize) -> &[Moment] {
        let written = self.committed.references.get(reference);
        written.map_or(&[], |written| &written.moments)
    }

    /// The moment of a recent commit, if the document had the reference there. Of one that was
    /// never committed, nobody knows since when it has.
    pub fn moment_at(&self, reference: usize, snapshot: &Snapshot) -> Option<Moment<&str>> {
        let written = self.committed.references.get(reference);
        let had_it = |path: &str| match snapshot.version(path) {
            Version::Blob(blob) => {
                written.is_some_and(|written| written.blobs.has(blob, &self.committed.versions))
            }
            Version::Unchanged => self.path.as_deref() == Some(path),
            Version::Absent => false,
        };
        // A line that is not committed yet is being written on top of the head.
        let is_new_line = written.is_some_and(|written| written.blobs.0.is_empty())
            && self.recent.first() == Some(&snapshot.commit);
        let is_at_own_path =
            !self.committed.has_versions || is_new_line || self.path.as_deref().is_some_and(had_it);
        let former_path = match is_at_own_path {
            true => None,
            false => Some(
                self.committed
                    .former_paths
                    .iter()
                    .find(|path| had_it(path))?,
            ),
        };
        Some(Moment {
            commit: snapshot.commit,
            role: if is_new_line {
                Role::BeforeLine
            } else {
                Role::HadReference
            },
            former_path: former_path.map(String::as_str),
        })
    }
}

pub fn histories(
    git: GitQuery,
    project: &Project,
    documents: &[CitingDocument],
) -> Vec<Partial<DocumentHistory>> {
    let (recent, committed) = std::thread::scope(|scope| {
        let recent = scope.spawn(|| {
            // The snapshots need these next.
            git.uncommitted().next();
            recent_commits(&git)
        });
        let mut committed = read(&git, documents);
        follow_uncommitted_renames(&git, project, documents, &mut committed);
        (join(recent), committed)
    });
    let depth = git.extent().as_ref().ok();
    let mut recent = recent;
    recent.extend(depth.and_then(|depth| depth.base));
    let recent: Arc<[Commit]> = recent.into();

    let history = |(document, committed): (&CitingDocument, Committed)| {
        let is_local = !committed.has_versions && is_never_tracked(document, project);
        let farthest = if document.cited.is_empty() {
            FARTHEST_FOR_CODE
        } else {
            FARTHEST_FOR_NOTES
        };
        let lacks_blob = (!committed.unread.is_empty()).then(|| git.lacks_blob());
        let gaps = [
            git.failure(),
            depth.and_then(|depth| depth.gap()),
            lacks_blob,
        ];
        let history = DocumentHistory {
            path: document.path.clone(),
            committed,
            recent: match is_local {
                true => [&recent[..], &spread_over_history(&git, farthest)]
                    .concat()
                    .into(),
                false => recent.clone(),
            },
        };
        Partial::new(history, ObserveError::worst(gaps.into_iter().flatten()))
    };
    documents.iter().zip(committed).map(history).collect()
}

fn read(git: &GitQuery, documents: &[CitingDocument]) -> Vec<Committed> {
    let mut all = git.remembered(documents, |open| read_anew(git, open));
    for (document, committed) in documents.iter().zip(&mut all) {
        // The clone may have fetched what it lacked.
        if committed
            .unread
            .iter()
            .any(|blob| git.blob(*blob).is_some())
        {
            *committed = read_anew(git, &[document]).remove(0);
        }
    }
    all
}

/// A document that was never committed may be one that was, under another name.
fn follow_uncommitted_renames(
    git: &GitQuery,
    project: &Project,
    documents: &[CitingDocument],
    committed: &mut [Committed],
) {
    let is_new = |index: &usize| !committed[*index].has_versions;
    let new: Vec<usize> = (0..documents.len()).filter(is_new).collect();
    let changes = git.uncommitted().filter(|_| !new.is_empty());
    let extensions = document_log::other_extensions(
        new.iter()
            .filter_map(|index| documents[*index].path.as_deref()),
    );
    let sources: Vec<Source> = changes
        .filter_map(|change| Source::of(&change, &extensions))
        .collect();
    if sources.is_empty() {
        return;
    }
    let lines = document_log::lines_of(git, sources.iter().map(|source| source.blob));
    let with_source = |index: usize| {
        let path = project.root.join(documents[index].path.as_deref()?);
        let text = project.workspace.read_text(&path, DOCUMENT_LIMIT).ok()?;
        let source = Source::most_alike(&sources, &document_log::lines_in(&text), &lines)?;
        let path = Some(source.path.as_str().into());
        Some((
            index,
            CitingDocument {
                path,
                ..documents[index].clone()
            },
        ))
    };
    let (renamed, asked): (Vec<usize>, Vec<CitingDocument>) =
        new.into_iter().filter_map(with_source).unzip();
    for ((index, CitingDocument { path, .. }), mut former) in
        renamed.into_iter().zip(&asked).zip(read(git, &asked))
    {
        let path = path.as_deref().unwrap_or_default();
        for moment in former
            .references
            .iter_mut()
            .flat_map(|written| &mut written.moments)
        {
            moment.former_path.get_or_insert_with(|| path.to_owned());
        }
        former.former_paths.insert(path.to_owned());
        committed[index] = former;
    }
}

/// Notes outside the project, and files that git ignores, may be of any age.
fn is_never_tracked(document: &CitingDocument, project: &Project) -> bool {
    let Some(path) = &document.path else {
        return true;
    };
    crate::git::is_ignored_by_git(&project.root, path)
}

fn read_anew(git: &GitQuery, documents: &[&CitingDocument]) -> Vec<Committed> {
    let name_of = |(document, CitingDocument { path, .. }): (usize, &&CitingDocument)| {
        Some(Name {
            document,
            path: path.as_deref()?.to_owned(),
            until: git.head()?,
        })
    };
    let names = documents.iter().enumerate().filter_map(name_of).collect();
    let edits = document_log::edits(git, names, documents.len());
    let committed = |(document, edits): &(&&CitingDocument, &Vec<Edit>)| {
        let path = document.path.as_deref().unwrap_or_default();
        let contents = Contents::read(git, document, edits);
        let written = |reference| contents.written(reference, path, edits, git);
        let former_paths = edits.iter().map(|edit| &edit.path);
        Committed {
            references: (0..document.cited.len()).map(written).collect(),
            former_paths: former_paths
                .filter(|former| *former != path)
                .cloned()
                .collect(),
            has_versions: !edits.is_empty(),
            versions: contents.versions,
            unread: contents.unread,
        }
    };
    let both: Vec<_> = documents.iter().zip(&edits).collect();
    map_on_threads(&both, rayon::current_num_threads(), committed)
}

/// Which versions of a document have each reference's text, and which have its whole line.
struct Contents<'c> {
    numbers: LineNumbers<'c>,
    versions: HashMap<u64, u32>,
    with_text: Vec<Versions>,
    with_line: Vec<Versions>,
    unread: Vec<Blob>,
}

impl<'c> Contents<'c> {
    fn read(git: &GitQuery, document: &'c CitingDocument, edits: &[Edit]) -> Self {
        let cited = &document.cited;
        let blobs = || {
            edits
                .iter()
                .flat_map(|edit| [&edit.blob].into_iter().chain(&edit.old_blobs))
        };
        let mut unread: BTreeSet<Blob> = blobs().copied().collect();
        let mut with_text = vec![Versions::default(); cited.len()];
        let mut versions = HashMap::new();
        let mut with_line = with_text.clone();
        let mut by_line: HashMap<u64, Vec<usize>> = HashMap::new();
        for (reference, cited) in cited.iter().enumerate() {
            by_line.entry(cited.line_key).or_default().push(reference);
        }
        let mut numbers = LineNumbers::of(document);
        // Most lines are in most versions, so each is searched once.
        let mut in_line: HashMap<u64, Vec<usize>> = HashMap::new();
        if !edits.is_empty()
            && let Ok(texts) = AhoCorasick::new(cited.iter().map(|cited| &cited.text))
        {
            read_texts(git, blobs().copied(), |blob, text| {
                unread.remove(&blob);
                let position = versions.len() as u32;
                versions.insert(blob.key(), position);
                numbers.add_version(blob, &text);
                for line in text
                    .split('\n')
                    .flat_map(|line| line.split('\r'))
                    .filter(|line| !line.is_empty())
                {
                    let key = line_key(line);
                    for reference in &*in_line
                        .entry(key)
                        .or_insert_with(|| whole_matches(&texts, line))
                    {
                        with_text[*reference].add(position);
                    }
                    for reference in by_line.get(&key).into_iter().flatten() {
                        with_text[*reference].add(position);
                        with_line[*reference].add(position);
                    }
                }
            });
        }
        Self {
            numbers,
            versions,
            with_text,
            with_line,
            unread: unread.into_iter().collect(),
        }
    }

    fn written(&self, reference: usize, path: &str, edits: &[Edit], git: &GitQuery) -> Written {
        let has_text = |blob: &Blob| self.with_text[reference].has(*blob, &self.versions);
        let has_line = |blob: &Blob| self.with_line[reference].has(*blob, &self.versions);
        let adds = |edit: &Edit, has: &dyn Fn(&Blob) -> bool| {
            has(&edit.blob) && !edit.old_blobs.iter().any(has)
        };
        let mut moments: Vec<Moment> = Vec::new();
        let mut add = |edit: &Edit, commit: Option<Commit>, role| {
            let is_new = |commit: &Commit| moments.iter().all(|known| known.commit.id != commit.id);
            if let Some(commit) = commit.filter(is_new) {
                let former_path = (edit.path != path).then(|| edit.path.clone());
                moments.push(Moment {
                    commit,
                    role,
                    former_path,
                });
            }
        };
        let parent = |edit: &Edit| first_parents(git, edit.commit.id).nth(1);
        // A rebase puts a commit on top of others that its author never saw.
        let as_authored = |edit: &Edit| {
            let is_rebased = edit.authored < edit.commit.time && parent(edit)?.time > edit.authored;
            let mut line = first_parents(git, edit.commit.id).take_while(|_| is_rebased);
            line.find(|commit| commit.time <= edit.authored)
        };

        let wrote_line = edits.iter().find(|edit| adds(edit, &has_line));
        let wrote = match self.numbers.has(reference) {
            true => self.numbers.written(reference, edits).map(|number| {
                (
                    number.edit,
                    number.replaced.map_or(Role::WroteLine, Role::WroteNumber),
                )
            }),
            false => wrote_line.map(|edit| (edit, Role::WroteLine)),
        };
        if let Some((edit, role)) = wrote {
            add(edit, Some(edit.commit), role);
            add(edit, as_authored(edit), role);
        }
        if let Some(edit) = edits.iter().rfind(|edit| adds(edit, &has_text)) {
            add(edit, Some(edit.commit), Role::HadReference);
            add(edit, as_authored(edit), Role::HadReference);
        }
        // A line may be written shortly before the thing that it cites.
        let mut later = edits.iter().rev().filter(|edit| has_text(&edit.blob));
        if let Some(edit) = later.nth(1) {
            add(edit, Some(edit.commit), Role::HadReference);
        }
        if let Some(edit) = wrote_line {
            add(edit, parent(edit), Role::BeforeLine);
        }
        Written {
            moments,
            blobs: self.with_text[reference].clone(),
        }
    }
}

/// The patterns that the line has, other than inside a longer word or path.
fn whole_matches(patterns: &AhoCorasick, line: &str) -> Vec<usize> {
    let is_in_word = |char: char| char.is_ascii_alphanumeric() || char == '_';
    let is_whole = |found: &aho_corasick::Match| {
        !line[..found.start()].ends_with(|char| is_in_word(char) || char == '/')
            && !line[found.end()..].starts_with(is_in_word)
    };
    let matches = patterns.find_overlapping_iter(line).filter(is_whole);
    matches.map(|found| found.pattern().as_usize()).collect()
}
