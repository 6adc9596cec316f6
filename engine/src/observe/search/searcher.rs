//! What one file shows of all the searches, in one pass over it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use indexmap::IndexMap;

use super::hit::{Hit, Proof};
use super::{Place, Search, Term, comments, definition, flag};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    Code(Proof),
    Comment,
    LongerName,
}

/// What a file shows of one search.
type Sighting = (usize, Sight);

/// A shorter name is inside too many others for that to mean anything.
const TELLING_LENGTH: usize = 6;

pub struct Searcher<'a> {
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

impl<'a> Searcher<'a> {
    pub fn new(searches: &'a [Search]) -> Result<Self, aho_corasick::BuildError> {
        let mut texts: IndexMap<String, Vec<_>> = IndexMap::new();
        for (at, search) in searches.iter().enumerate() {
            let spellings = match &search.term {
                Term::Symbol { name, .. } => vec![(name.clone(), None)],
                Term::Flag(flag) => flag::spellings(flag)
                    .into_iter()
                    .map(|(text, form)| (text, Some(form)))
                    .collect(),
            };
            for (text, form) in spellings.into_iter().filter(|(text, _)| !text.is_empty()) {
                texts.entry(text).or_default().push((at, form));
            }
        }
        // The fastest automaton takes some hundred bytes for each byte searched for.
        let is_small = texts.keys().map(String::len).sum::<usize>() < 200_000;
        Ok(Self {
            searches,
            automaton: AhoCorasick::builder()
                .kind(is_small.then_some(AhoCorasickKind::DFA))
                .build(texts.keys())?,
            wanted_by: texts.into_values().collect(),
            proven_in: searches
                .iter()
                .map(|_| AtomicUsize::new(usize::MAX))
                .collect(),
            longer_in: searches
                .iter()
                .map(|_| AtomicUsize::new(usize::MAX))
                .collect(),
            unproven: AtomicUsize::new(searches.len()),
            last_proof: AtomicUsize::new(0),
            wants_declarations: false,
        })
    }

    /// Makes only a declaration a proof: a definition, a name in a registry, a flag given to a parser.
    pub fn for_declarations(self) -> Self {
        Self {
            wants_declarations: true,
            ..self
        }
    }

    /// For each search, the first file that has proved it.
    pub fn first_proofs(&self) -> impl Iterator<Item = Option<usize>> {
        self.proven_in
            .iter()
            .map(|file| Some(file.load(Relaxed)).filter(|file| *file != usize::MAX))
    }

    pub fn is_settled_before(&self, file: usize) -> bool {
        self.unproven.load(Acquire) == 0 && self.last_proof.load(Relaxed) < file
    }

    pub fn scan(
        &self,
        file: usize,
        path: &str,
        text: &[u8],
        in_reach: impl Fn(usize) -> bool,
    ) -> BTreeMap<Sighting, Place> {
        let comments = OnceCell::new();
        let in_comment = |at: usize| {
            let comments: &Vec<_> =
                comments.get_or_init(|| comments::Language::of(path).comments(text));
            comments
                .get(comments.partition_point(|it| it.end <= at))
                .is_some_and(|it| it.start <= at)
        };
        let mut has_owner = HashMap::new();
        let mut sightings = BTreeMap::new();
        for found in self.automaton.find_overlapping_iter(text) {
            let hit = Hit {
                path,
                text,
                range: found.range(),
            };
            for &(at, form) in &self.wanted_by[found.pattern()] {
                if self.proven_in[at].load(Relaxed) <= file || !in_reach(at) {
                    continue;
                }
                let is_owned = |owner: &str| {
                    *has_owner
                        .entry(at)
                        .or_insert_with(|| names_owner(path, text, owner, in_comment))
                };
                let sight = match self.sight(at, form, &hit, file, is_owned) {
                    Some(Sight::Code(_)) if in_comment(found.start()) => Sight::Comment,
                    Some(Sight::LongerName) if in_comment(found.start()) => continue,
                    Some(sight) => sight,
                    None => continue,
                };
                let place = || Place {
                    file: path.to_owned(),
                    line: hit.line(),
                    hits: 0,
                    word: hit.widened().word(),
                };
                sightings.entry((at, sight)).or_insert_with(place).hits += 1;
                match sight {
                    Sight::Code(Proof::Yes) if !self.searches[at].exhaustive => {
                        self.note_proof(at, file)
                    }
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
            (_, Some(flag::Form::Literal))
                if self.wants_declarations && !flag::is_given_to_parser(hit) =>
            {
                return None;
            }
            (_, Some(form)) => flag::is_declared(hit, form).then_some(Proof::Yes)?,
            (Term::Symbol { name, .. }, _) if !hit.is_whole(name.contains('-')) => {
                let is_wanted =
                    name.len() >= TELLING_LENGTH && file < self.longer_in[search].load(Relaxed);
                return (is_wanted && definition::proof(&hit.widened()) == Proof::Yes)
                    .then_some(Sight::LongerName);
            }
            (Term::Symbol { .. }, _)
                if self.wants_declarations && definition::is_registered(hit) =>
            {
                Proof::Yes
            }
            (Term::Symbol { owner, defined, .. }, _) => {
                let proof = if *defined {
                    definition::proof(hit)
                } else {
                    Proof::Yes
                };
                if owner.as_deref().is_none_or(is_owned) {
                    proof
                } else {
                    proof.min(Proof::Perhaps)
                }
            }
            (Term::Flag(_), None) => return None,
        };
        Some(Sight::Code(proof))
    }

    fn note_proof(&self, search: usize, file: usize) {
        self.last_proof.fetch_max(file, Relaxed);
        if self.proven_in[search].fetch_min(file, Relaxed) == usize::MAX {
            self.unproven.fetch_sub(1, Release);
        }
    }
}

/// Whether the file's code names the owner, or the file or one of its folders is named after it.
fn names_owner(path: &str, text: &[u8], owner: &str, in_comment: impl Fn(usize) -> bool) -> bool {
    let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    path.split(['/', '.'])
        .any(|part| plain(part) == plain(owner))
        || memchr::memmem::find_iter(text, owner).any(|at| {
            Hit {
                path,
                text,
                range: at..at + owner.len(),
            }
            .is_whole(false)
                && !in_comment(at)
        })
}
