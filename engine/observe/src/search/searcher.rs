//! Finds the terms of all searches in one pass over a file.
//!
//! Searches and files are known by their positions. Files are scanned on several threads at once.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use indexmap::IndexMap;
use truth_model::words;
use truth_syntax::origin::Origin;
use truth_syntax::source_code::flag::{self, Spelling};
use truth_syntax::source_code::{
    Certainty, Hit, Language, definition, is_in_sentence, subcommand, symbol,
};

use super::patterns::Patterns;
use super::{HitLocation, Search, Term};

/// A shorter name is part of so many others that finding it in one means nothing.
const MIN_LENGTH_INSIDE_LONGER_NAME: usize = 6;
/// Sorts after every file.
const NO_FILE: usize = usize::MAX;

/// What kind of hit was seen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    Code(Certainty),
    Comment,
    LongerName,
}

/// A file's first hit for each search and each kind of hit.
pub type Sightings = BTreeMap<(usize, Sight), HitLocation>;

/// A search that wants one of the patterns.
#[derive(Clone, Copy)]
struct Wanted {
    search: usize,
    /// For a flag, how the pattern spells it.
    spelling: Option<Spelling>,
}

/// The earliest files in which a search has found something so far. Later files can be skipped.
struct Progress {
    proven_in: AtomicUsize,
    longer_name_in: AtomicUsize,
}

pub struct Searcher<'a> {
    searches: &'a [Search],
    patterns: Patterns,
    by_pattern: Vec<Vec<Wanted>>,
    progress: Vec<Progress>,
    unproven_count: AtomicUsize,
    last_file_with_proof: AtomicUsize,
    wants_declarations: bool,
}

impl<'a> Searcher<'a> {
    pub fn new(searches: &'a [Search]) -> Self {
        let patterns = patterns_of(searches);
        let no_progress = |_| Progress {
            proven_in: AtomicUsize::new(NO_FILE),
            longer_name_in: AtomicUsize::new(NO_FILE),
        };
        Self {
            searches,
            patterns: Patterns::new(patterns.keys().cloned().collect()),
            by_pattern: patterns.into_values().collect(),
            progress: searches.iter().map(no_progress).collect(),
            unproven_count: AtomicUsize::new(searches.len()),
            last_file_with_proof: AtomicUsize::new(0),
            wants_declarations: false,
        }
    }

    /// Accepts only a declaration as proof: a definition, a name in a registry, or a flag that is
    /// given to a parser.
    pub fn for_declarations(self) -> Self {
        Self {
            wants_declarations: true,
            ..self
        }
    }

    /// Whether earlier files have proved every search.
    pub fn is_settled_before(&self, file: usize) -> bool {
        self.unproven_count.load(Acquire) == 0 && self.last_file_with_proof.load(Relaxed) < file
    }

    /// `is_in_scope` says whether a search reads this file.
    pub fn scan(&self, file: &ScannedFile, is_in_scope: impl Fn(usize) -> bool) -> Sightings {
        let mut sightings = Sightings::new();
        let is_proven = |search: usize| self.progress[search].proven_in.load(Relaxed) <= file.index;
        let is_open = |pattern: usize| {
            self.by_pattern[pattern]
                .iter()
                .any(|wanted| !is_proven(wanted.search))
        };
        for (pattern, range) in self.patterns.find_all(file.text, is_open) {
            let hit = file.hit(range);
            for &wanted in &self.by_pattern[pattern] {
                let search = wanted.search;
                if is_proven(search) || !is_in_scope(search) {
                    continue;
                }
                if let Some(sight) = self.classify(wanted, &hit, file) {
                    let place = sightings
                        .entry((search, sight))
                        .or_insert_with(|| place_of(&hit));
                    place.hits += 1;
                    self.record_progress(search, sight, file.index);
                }
            }
        }
        sightings
    }

    /// Comments are tested last, because finding them takes a pass over the whole file.
    fn classify(&self, wanted: Wanted, hit: &Hit, file: &ScannedFile) -> Option<Sight> {
        let sight = match wanted.spelling {
            Some(spelling) => self.classify_flag(spelling, hit)?,
            None => self.classify_symbol(wanted.search, hit, file)?,
        };
        if !is_in_sentence(hit) && !file.is_in_comment(hit.range.start) {
            return Some(sight);
        }
        (sight != Sight::LongerName).then_some(Sight::Comment)
    }

    fn classify_flag(&self, spelling: Spelling, hit: &Hit) -> Option<Sight> {
        let needs_parser = self.wants_declarations && matches!(spelling, Spelling::Literal);
        if needs_parser && !flag::is_given_to_parser(hit) {
            return None;
        }
        flag::is_declared(hit, spelling).then_some(Sight::Code(Certainty::Yes))
    }

    fn classify_symbol(&self, search: usize, hit: &Hit, file: &ScannedFile) -> Option<Sight> {
        let (name, owner, defined) = match &self.searches[search].term {
            Term::Symbol {
                name,
                owner,
                defined,
            } => (name, owner, defined),
            Term::NearMiss(name) => return near_miss(name, hit),
            Term::Subcommand(_) => {
                let certainty = Some(subcommand::certainty(hit)).filter(|certainty| {
                    *certainty != Certainty::No && Origin::of(hit.path) == Origin::Own
                });
                return certainty.map(Sight::Code);
            }
            Term::Flag(_) => return None,
        };
        if !hit.is_whole(name.contains('-')) {
            let is_first = file.index < self.progress[search].longer_name_in.load(Relaxed);
            let is_longer_name = name.len() >= MIN_LENGTH_INSIDE_LONGER_NAME
                && !self.wants_declarations
                && is_first
                && definition::certainty(&hit.widened()) == Certainty::Yes;
            return is_longer_name.then_some(Sight::LongerName);
        }
        let mut certainty = if self.wants_declarations {
            declaration(hit)
        } else if *defined {
            definition::certainty(hit)
        } else {
            Certainty::Yes
        };
        if owner.as_ref().is_some_and(|owner| !file.names_owner(owner)) {
            certainty = certainty.min(Certainty::Perhaps);
        }
        Some(Sight::Code(certainty))
    }

    fn record_progress(&self, search: usize, sight: Sight, file: usize) {
        let progress = &self.progress[search];
        match sight {
            Sight::Code(Certainty::Yes) if !self.searches[search].exhaustive => {
                self.last_file_with_proof.fetch_max(file, Relaxed);
                if progress.proven_in.fetch_min(file, Relaxed) == NO_FILE {
                    self.unproven_count.fetch_sub(1, Release);
                }
            }
            Sight::LongerName => {
                progress.longer_name_in.fetch_min(file, Relaxed);
            }
            _ => {}
        }
    }
}

fn near_miss(name: &str, hit: &Hit) -> Option<Sight> {
    let whole = hit.widened();
    let is_near = whole.range.len().abs_diff(name.len()) <= 1
        && symbol::is_near_miss(name, &whole.word())
        && Origin::of(hit.path) == Origin::Own
        && declaration(&whole) == Certainty::Yes;
    is_near.then_some(Sight::Code(Certainty::Yes))
}

/// The strings, fields and variables of a test are its own, or another program's.
fn declaration(hit: &Hit) -> Certainty {
    let is_declared = match Origin::of(hit.path) {
        Origin::Test => definition::is_function_or_type(hit),
        _ if definition::is_override(hit) => false,
        _ if definition::is_read_from_environment(hit) => true,
        // A string or a key of one word is as likely to be any word.
        _ if words::in_name(&hit.word()).len() > 1 && definition::is_registered(hit) => true,
        _ => definition::certainty(hit) == Certainty::Yes && !definition::is_local_variable(hit),
    };
    if is_declared {
        Certainty::Yes
    } else {
        Certainty::No
    }
}

/// Each text to look for, with the searches that want it.
fn patterns_of(searches: &[Search]) -> IndexMap<String, Vec<Wanted>> {
    let mut patterns: IndexMap<String, Vec<Wanted>> = IndexMap::new();
    for (search, Search { term, .. }) in searches.iter().enumerate() {
        let mut add = |pattern: String, spelling| {
            if !pattern.is_empty() {
                patterns
                    .entry(pattern)
                    .or_default()
                    .push(Wanted { search, spelling });
            }
        };
        match term {
            Term::Symbol { name, .. } => add(name.clone(), None),
            Term::Subcommand(name) => subcommand::spellings(name)
                .into_iter()
                .for_each(|spelling| add(spelling, None)),
            Term::NearMiss(name) => {
                for half in symbol::halves(name).into_iter().flatten() {
                    add(half.to_owned(), None);
                }
            }
            Term::Flag(flag) => {
                for (pattern, spelling) in flag::spellings(flag) {
                    add(pattern, Some(spelling));
                }
            }
        }
    }
    patterns
}

fn place_of(hit: &Hit) -> HitLocation {
    HitLocation {
        file: hit.path.to_owned(),
        line: hit.line(),
        hits: 0,
        word: hit.widened().word(),
    }
}

/// Where a text's comments are, once a hit has needed that.
pub type Comments = OnceLock<Vec<Range<usize>>>;

/// A file's text, and the facts about it that are worked out only if a hit needs them.
pub struct ScannedFile<'a> {
    index: usize,
    path: &'a str,
    text: &'a [u8],
    comments: &'a Comments,
    named_owners: RefCell<HashMap<String, bool>>,
}

impl<'a> ScannedFile<'a> {
    pub fn new(index: usize, path: &'a str, text: &'a [u8], comments: &'a Comments) -> Self {
        Self {
            index,
            path,
            text,
            comments,
            named_owners: RefCell::default(),
        }
    }

    fn hit(&self, range: Range<usize>) -> Hit<'a> {
        Hit {
            path: self.path,
            text: self.text,
            range,
        }
    }

    fn is_in_comment(&self, offset: usize) -> bool {
        let comments = self
            .comments
            .get_or_init(|| Language::of(self.path).comments(self.text));
        let next = comments.partition_point(|comment| comment.end <= offset);
        comments
            .get(next)
            .is_some_and(|comment| comment.start <= offset)
    }

    /// Whether the code names the owner, or the file or one of its folders is named after it.
    fn names_owner(&self, owner: &str) -> bool {
        let mut known = self.named_owners.borrow_mut();
        if let Some(is_named) = known.get(owner) {
            return *is_named;
        }
        let is_named = self.is_named_after(owner) || self.has_word_in_code(owner);
        known.insert(owner.to_owned(), is_named);
        is_named
    }

    /// `shopping_cart.py` is named after `ShoppingCart`.
    fn is_named_after(&self, owner: &str) -> bool {
        let simplify = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        let owner = simplify(owner);
        self.path
            .split(['/', '.'])
            .any(|part| simplify(part) == owner)
    }

    fn has_word_in_code(&self, word: &str) -> bool {
        memchr::memmem::find_iter(self.text, word).any(|start| {
            let hit = self.hit(start..start + word.len());
            hit.is_whole(false) && !self.is_in_comment(start)
        })
    }
}
