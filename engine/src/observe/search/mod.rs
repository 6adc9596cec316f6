//! Symbols and flags in the project's code: one pass over each file for all of them together.

mod comments;
mod definition;
mod flag;
mod hit;
mod reach;

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use self::hit::{Hit, Proof};
pub use self::reach::{Bare, Reach, is_code};
use super::tree::{SMALL_TREE, Tree};
use crate::file;
use crate::manifest::Project;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Symbol {
        name: String,
        /// The type or module that it belongs to, which the same file must name.
        owner: Option<String>,
        defined: bool,
    },
    Flag(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Search {
    pub term: Term,
    pub reach: Arc<Reach>,
    /// Find every file, and not just the first.
    pub exhaustive: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// From the root.
    pub file: String,
    pub line: usize,
    /// How many hits the file has.
    pub hits: usize,
    /// The whole word that was hit.
    pub word: String,
}

#[derive(Clone, Debug, Default)]
pub struct Found {
    pub proofs: Vec<Place>,
    /// The first hit in code that may be what is claimed, and the first that is not.
    pub perhaps: Option<Place>,
    pub other_use: Option<Place>,
    pub comment: Option<Place>,
    /// The first definition of a longer name that has this one in it.
    pub longer: Option<Place>,
    pub files_searched: usize,
    /// Why not all that is in reach was searched.
    pub cut_short: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sight {
    Code(Proof),
    Comment,
    LongerName,
}

/// What a file shows of one search.
type Sighting = (usize, Sight);

/// A shorter name is inside too many others for that to mean anything.
const TELLING_LENGTH: usize = 6;

struct Searcher<'a> {
    searches: &'a [Search],
    automaton: AhoCorasick,
    /// For each text that the automaton knows, the searches that want it.
    wanted_by: Vec<Vec<(usize, Option<flag::Form>)>>,
    /// For each search, the first file known to prove it: later files need not be looked at.
    proven_in: Vec<AtomicUsize>,
    longer_in: Vec<AtomicUsize>,
    unproven: AtomicUsize,
    last_proof: AtomicUsize,
    wants_declarations: bool,
}

/// Searches before git is asked what it tracks, as starting git takes longer than all else in a small project.
/// Nothing if the tree is large, or git adds files. `walked` gets the whole tree if that was made.
pub(super) fn among_unignored(
    project: &Project,
    searches: &[Search],
    walked: &OnceLock<Arc<Tree>>,
) -> Option<Vec<Found>> {
    let tree = Tree::unignored(&project.root);
    let walked_files = tree.files.len();
    let found = (walked_files < SMALL_TREE).then(|| search(project, &tree, searches));
    if found
        .as_ref()
        .is_some_and(|found| searches.iter().zip(found).all(|(search, it)| !search.exhaustive && !it.proofs.is_empty()))
    {
        return found;
    }
    let whole = walked.get_or_init(|| Arc::new(tree.with_tracked(&project.root, super::git::tracked(&project.root))));
    found.filter(|_| whole.files.len() == walked_files)
}

pub fn search(project: &Project, tree: &Tree, searches: &[Search]) -> Vec<Found> {
    let reaches: IndexSet<&Reach> = searches.iter().map(|search| &*search.reach).collect();
    let chosen: Vec<_> = reaches.iter().map(|reach| reach.choose(project, tree)).collect();
    let chosen_for: Vec<_> =
        searches.iter().filter_map(|search| Some(&chosen[reaches.get_index_of(&*search.reach)?])).collect();
    let mut answers: Vec<Found> = chosen_for
        .iter()
        .map(|chosen| Found { files_searched: chosen.count, cut_short: chosen.cut_short.clone(), ..Found::default() })
        .collect();
    let searcher = match Searcher::new(searches) {
        Ok(searcher) => searcher,
        Err(error) => return vec![Found { cut_short: Some(error.to_string()), ..Found::default() }; searches.len()],
    };
    let wanted = (0..tree.files.len()).filter(|file| chosen.iter().any(|chosen| chosen.files[*file]));
    // In order, so that an early proof spares the later files.
    let scan = |buffer: &mut Vec<u8>, index: usize| {
        let path = &tree.files[index];
        let read = read_code(&project.root.join(path), buffer);
        let sightings = read.map(|()| searcher.scan(index, path, buffer, |search| chosen_for[search].files[index]));
        (!sightings.as_ref().is_ok_and(BTreeMap::is_empty)).then_some((index, sightings))
    };
    let unsettled = wanted.take_while(|index| !searcher.is_settled_before(*index));
    let mut scanned: Vec<_> = unsettled.par_bridge().map_init(Vec::new, scan).flatten().collect();
    scanned.sort_by_key(|(index, _)| *index);
    for (index, sightings) in scanned {
        match sightings {
            Ok(sightings) => {
                sightings.into_iter().for_each(|((at, proof), place)| answers[at].add(proof, place, &searches[at]))
            }
            Err(error) => {
                let why = format!("`{}` cannot be read: {}", tree.files[index], file::cause(&error));
                for (answer, _) in answers.iter_mut().zip(&chosen_for).filter(|(_, chosen)| chosen.files[index]) {
                    answer.cut_short.get_or_insert_with(|| why.clone());
                }
            }
        }
    }
    answers
}

/// For each term, the first of these files that declares it as the project's own: as a definition, as a whole
/// string (a name in a registry), or to an argument parser. `counts` says whether a file bears on a term.
pub(super) fn declarations(
    terms: &[Term],
    files: &[(&str, &[u8])],
    counts: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Option<String>> {
    let reach = Arc::new(Reach::all_in(Default::default()));
    let searches: Vec<_> =
        terms.iter().map(|term| Search { term: term.clone(), reach: reach.clone(), exhaustive: false }).collect();
    let Ok(searcher) = Searcher::new(&searches) else { return vec![None; terms.len()] };
    let searcher = Searcher { wants_declarations: true, ..searcher };
    files
        .par_iter()
        .enumerate()
        .for_each(|(index, (path, text))| drop(searcher.scan(index, path, text, |term| counts(term, index))));
    searcher.proven_in.iter().map(|file| Some(files.get(file.load(Relaxed))?.0.to_owned())).collect()
}

impl Found {
    fn add(&mut self, sight: Sight, place: Place, search: &Search) {
        match sight {
            Sight::Code(Proof::Yes) if search.exhaustive || self.proofs.is_empty() => self.proofs.push(place),
            Sight::Code(Proof::Yes) => {}
            Sight::Code(Proof::Perhaps) => drop(self.perhaps.get_or_insert(place)),
            Sight::Code(Proof::No) => drop(self.other_use.get_or_insert(place)),
            Sight::Comment => drop(self.comment.get_or_insert(place)),
            Sight::LongerName => drop(self.longer.get_or_insert(place)),
        }
    }
}

/// Leaves the buffer empty for what is no code: a binary file, or a report of `truth` that quotes the claim.
fn read_code(path: &Path, buffer: &mut Vec<u8>) -> std::io::Result<()> {
    const HEAD: usize = 64 << 10;
    buffer.clear();
    let mut opened = match std::fs::File::open(path) {
        Err(error) if file::is_absent(&error) => return Ok(()),
        opened => opened?.take(HEAD as u64),
    };
    buffer.reserve(HEAD);
    opened.read_to_end(buffer)?;
    let is_utf16 = matches!(file::Encoding::of(buffer), file::Encoding::Utf16Le | file::Encoding::Utf16Be);
    if (!is_utf16 && memchr::memchr(0, buffer).is_some()) || reach::is_own_report(buffer) {
        buffer.clear();
    } else if buffer.len() == HEAD {
        *buffer = file::read_bytes(path, file::DOCUMENT_LIMIT)?;
    }
    if file::Encoding::of(buffer) != file::Encoding::Utf8 {
        *buffer = file::decode(std::mem::take(buffer)).into_bytes();
    }
    Ok(())
}

impl<'a> Searcher<'a> {
    fn new(searches: &'a [Search]) -> Result<Self, aho_corasick::BuildError> {
        let mut texts: IndexMap<String, Vec<_>> = IndexMap::new();
        for (at, search) in searches.iter().enumerate() {
            let spellings = match &search.term {
                Term::Symbol { name, .. } => vec![(name.clone(), None)],
                Term::Flag(flag) => flag::spellings(flag).into_iter().map(|(text, form)| (text, Some(form))).collect(),
            };
            for (text, form) in spellings.into_iter().filter(|(text, _)| !text.is_empty()) {
                texts.entry(text).or_default().push((at, form));
            }
        }
        // The fastest automaton takes some hundred bytes for each byte searched for.
        let is_small = texts.keys().map(String::len).sum::<usize>() < 200_000;
        Ok(Self {
            searches,
            automaton: AhoCorasick::builder().kind(is_small.then_some(AhoCorasickKind::DFA)).build(texts.keys())?,
            wanted_by: texts.into_values().collect(),
            proven_in: searches.iter().map(|_| AtomicUsize::new(usize::MAX)).collect(),
            longer_in: searches.iter().map(|_| AtomicUsize::new(usize::MAX)).collect(),
            unproven: AtomicUsize::new(searches.len()),
            last_proof: AtomicUsize::new(0),
            wants_declarations: false,
        })
    }

    fn is_settled_before(&self, file: usize) -> bool {
        self.unproven.load(std::sync::atomic::Ordering::Acquire) == 0 && self.last_proof.load(Relaxed) < file
    }

    fn scan(
        &self,
        file: usize,
        path: &str,
        text: &[u8],
        in_reach: impl Fn(usize) -> bool,
    ) -> BTreeMap<Sighting, Place> {
        let comments = OnceCell::new();
        let in_comment = |at: usize| {
            let comments: &Vec<_> = comments.get_or_init(|| comments::Language::of(path).comments(text));
            comments.get(comments.partition_point(|it| it.end <= at)).is_some_and(|it| it.start <= at)
        };
        let mut has_owner = HashMap::new();
        let mut sightings = BTreeMap::new();
        for found in self.automaton.find_overlapping_iter(text) {
            let hit = Hit { path, text, range: found.range() };
            for &(at, form) in &self.wanted_by[found.pattern()] {
                if self.proven_in[at].load(Relaxed) <= file || !in_reach(at) {
                    continue;
                }
                let is_owned =
                    |owner: &str| *has_owner.entry(at).or_insert_with(|| names_owner(path, text, owner, in_comment));
                let sight = match self.sight(at, form, &hit, file, is_owned) {
                    Some(Sight::Code(_)) if in_comment(found.start()) => Sight::Comment,
                    Some(Sight::LongerName) if in_comment(found.start()) => continue,
                    Some(sight) => sight,
                    None => continue,
                };
                let place = || Place { file: path.to_owned(), line: hit.line(), hits: 0, word: hit.widened().word() };
                sightings.entry((at, sight)).or_insert_with(place).hits += 1;
                match sight {
                    Sight::Code(Proof::Yes) if !self.searches[at].exhaustive => self.note_proof(at, file),
                    Sight::LongerName => drop(self.longer_in[at].fetch_min(file, Relaxed)),
                    _ => {}
                }
            }
        }
        sightings
    }

    /// What a hit would show if it is in no comment.
    fn sight(
        &self,
        search: usize,
        form: Option<flag::Form>,
        hit: &Hit,
        file: usize,
        is_owned: impl FnOnce(&str) -> bool,
    ) -> Option<Sight> {
        let proof = match (&self.searches[search].term, form) {
            (_, Some(flag::Form::Literal)) if self.wants_declarations && !flag::is_given_to_parser(hit) => return None,
            (_, Some(form)) => flag::is_declared(hit, form).then_some(Proof::Yes)?,
            (Term::Symbol { name, .. }, _) if !hit.is_whole(name.contains('-')) => {
                let is_wanted = name.len() >= TELLING_LENGTH && file < self.longer_in[search].load(Relaxed);
                return (is_wanted && definition::proof(&hit.widened()) == Proof::Yes).then_some(Sight::LongerName);
            }
            (Term::Symbol { .. }, _) if self.wants_declarations && definition::is_registered(hit) => Proof::Yes,
            (Term::Symbol { owner, defined, .. }, _) => {
                let proof = if *defined { definition::proof(hit) } else { Proof::Yes };
                if owner.as_deref().is_none_or(is_owned) { proof } else { proof.min(Proof::Perhaps) }
            }
            (Term::Flag(_), None) => return None,
        };
        Some(Sight::Code(proof))
    }

    fn note_proof(&self, search: usize, file: usize) {
        self.last_proof.fetch_max(file, Relaxed);
        if self.proven_in[search].fetch_min(file, Relaxed) == usize::MAX {
            self.unproven.fetch_sub(1, std::sync::atomic::Ordering::Release);
        }
    }
}

/// Whether the file's code names the owner, or the file or one of its folders is named after it.
fn names_owner(path: &str, text: &[u8], owner: &str, in_comment: impl Fn(usize) -> bool) -> bool {
    let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    path.split(['/', '.']).any(|part| plain(part) == plain(owner))
        || memchr::memmem::find_iter(text, owner)
            .any(|at| Hit { path, text, range: at..at + owner.len() }.is_whole(false) && !in_comment(at))
}
