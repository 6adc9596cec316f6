//! Symbols and flags in the project's code: one pass over each file for all of them together.

mod comments;
mod definition;
mod flag;
mod hit;
mod reach;
mod searcher;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use rayon::prelude::*;

use self::hit::Proof;
pub use self::reach::{Bare, Reach, is_code, is_source};
use self::searcher::{Searcher, Sight};
use super::tree::{SMALL_TREE, Tree};
use crate::manifest::Project;
use crate::{file, paths};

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

impl Term {
    pub fn word(&self) -> &str {
        let (Self::Symbol { name: word, .. } | Self::Flag(word)) = self;
        word
    }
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
    let is_proven =
        |(search, found): (&Search, &Found)| !search.exhaustive && !found.proofs.is_empty();
    if found
        .as_ref()
        .is_some_and(|found| searches.iter().zip(found).all(is_proven))
    {
        return found;
    }
    let whole = walked.get_or_init(|| {
        Arc::new(tree.with_tracked(&project.root, super::git::tracked(&project.root)))
    });
    found.filter(|_| whole.files.len() == walked_files)
}

pub fn search(project: &Project, tree: &Tree, searches: &[Search]) -> Vec<Found> {
    let reaches: IndexSet<&Reach> = searches.iter().map(|search| &*search.reach).collect();
    let manifests = project
        .manifests
        .iter()
        .map(|path| paths::relative(path, &project.root))
        .collect();
    let chosen: Vec<_> = reaches
        .iter()
        .map(|reach| reach.choose(project, tree, &manifests))
        .collect();
    let chosen_for: Vec<_> = searches
        .iter()
        .filter_map(|search| Some(&chosen[reaches.get_index_of(&*search.reach)?]))
        .collect();
    let mut answers: Vec<Found> = chosen_for
        .iter()
        .map(|chosen| Found {
            files_searched: chosen.files.len(),
            cut_short: chosen.cut_short.clone(),
            ..Found::default()
        })
        .collect();
    let searcher = match Searcher::new(searches) {
        Ok(searcher) => searcher,
        Err(error) => {
            return vec![
                Found {
                    cut_short: Some(error.to_string()),
                    ..Found::default()
                };
                searches.len()
            ];
        }
    };
    let wanted: BTreeSet<usize> = chosen
        .iter()
        .flat_map(|chosen| &chosen.files)
        .copied()
        .collect();
    // In order, so that an early proof spares the later files.
    let scan = |buffer: &mut Vec<u8>, index: usize| {
        let path = &tree.files[index];
        let read = read_code(&project.root.join(path), buffer);
        let sightings = read
            .map(|()| searcher.scan(index, path, buffer, |search| chosen_for[search].has(index)));
        (!sightings.as_ref().is_ok_and(BTreeMap::is_empty)).then_some((index, sightings))
    };
    let unsettled = wanted
        .into_iter()
        .take_while(|index| !searcher.is_settled_before(*index));
    let mut scanned: Vec<_> = unsettled
        .par_bridge()
        .map_init(Vec::new, scan)
        .flatten()
        .collect();
    scanned.sort_by_key(|(index, _)| *index);
    for (index, sightings) in scanned {
        match sightings {
            Ok(sightings) => sightings
                .into_iter()
                .for_each(|((at, proof), place)| answers[at].add(proof, place, &searches[at])),
            Err(error) => {
                let why = format!(
                    "`{}` cannot be read: {}",
                    tree.files[index],
                    file::cause(&error)
                );
                for (answer, _) in answers
                    .iter_mut()
                    .zip(&chosen_for)
                    .filter(|(_, chosen)| chosen.has(index))
                {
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
    let searches: Vec<_> = terms
        .iter()
        .map(|term| Search {
            term: term.clone(),
            reach: reach.clone(),
            exhaustive: false,
        })
        .collect();
    let Ok(searcher) = Searcher::new(&searches) else {
        return vec![None; terms.len()];
    };
    let searcher = searcher.for_declarations();
    files
        .par_iter()
        .enumerate()
        .for_each(|(index, (path, text))| {
            searcher.scan(index, path, text, |term| counts(term, index));
        });
    searcher
        .first_proofs()
        .map(|file| Some(files[file?].0.to_owned()))
        .collect()
}

impl Found {
    fn add(&mut self, sight: Sight, place: Place, search: &Search) {
        match sight {
            Sight::Code(Proof::Yes) if search.exhaustive || self.proofs.is_empty() => {
                self.proofs.push(place)
            }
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
    let is_utf16 = matches!(
        file::Encoding::of(buffer),
        file::Encoding::Utf16Le | file::Encoding::Utf16Be
    );
    if !is_utf16 && memchr::memchr(0, buffer).is_some() {
        buffer.clear();
    } else if buffer.len() == HEAD {
        *buffer = file::read_bytes(path, file::DOCUMENT_LIMIT)?;
    }
    if file::Encoding::of(buffer) != file::Encoding::Utf8 {
        *buffer = file::decode(std::mem::take(buffer)).into_bytes();
    }
    if reach::is_own_report(buffer) {
        buffer.clear();
    }
    Ok(())
}
