//! What a search asks for, and what it finds.

use std::sync::Arc;

use truth_syntax::source_code::Certainty;

use super::SearchScope;
use super::searcher::Sight;
use crate::observed::ObserveError;
use crate::source::Question;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Symbol {
        name: String,
        /// The type or module that it belongs to, which the same file must name.
        owner: Option<String>,
        /// Only a definition counts, not a use.
        defined: bool,
    },
    Flag(String),
    Subcommand(String),
    /// The definition of a name that is one slip away from this one.
    NearMiss(String),
}

impl Term {
    pub fn definition_of(name: impl Into<String>) -> Self {
        Self::Symbol {
            name: name.into(),
            owner: None,
            defined: true,
        }
    }

    pub fn use_of(name: impl Into<String>) -> Self {
        Self::Symbol {
            name: name.into(),
            owner: None,
            defined: false,
        }
    }

    pub fn word(&self) -> &str {
        match self {
            Self::Symbol { name, .. } | Self::NearMiss(name) | Self::Subcommand(name) => name,
            Self::Flag(flag) => flag,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Search {
    pub term: Term,
    pub scope: Arc<SearchScope>,
    /// Find every file that has the term, not only the first.
    pub exhaustive: bool,
}

impl Question for Search {
    fn describe(&self) -> String {
        self.term.word().to_owned()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct HitLocation {
    /// The path from the root.
    pub file: String,
    pub line: usize,
    /// How many hits the file has.
    pub hits: usize,
    /// The whole word that the first hit is in.
    pub word: String,
}

#[derive(Clone, Debug, Default)]
pub struct SearchResult {
    pub proofs: Vec<HitLocation>,
    /// The first hit in code that may or may not be what is claimed.
    pub perhaps: Option<HitLocation>,
    /// The first hit in code that is not what is claimed.
    pub other_use: Option<HitLocation>,
    /// The first hit in a comment.
    pub comment: Option<HitLocation>,
    /// The first definition of a longer name that contains this one.
    pub longer: Option<HitLocation>,
    pub files_searched: usize,
    /// Why some files in scope were not searched.
    pub cut_short: Option<ObserveError>,
}

impl SearchResult {
    /// Whether searching more files could not change the answer.
    pub(super) fn settles(&self, search: &Search) -> bool {
        !search.exhaustive && !self.proofs.is_empty()
    }

    /// Returns whether the hit is kept.
    pub(super) fn add(&mut self, sight: Sight, place: HitLocation, search: &Search) -> bool {
        if self.settles(search) {
            return false;
        }
        let first = match sight {
            Sight::Code(Certainty::Yes) => {
                self.proofs.push(place);
                return true;
            }
            Sight::Code(Certainty::Perhaps) => &mut self.perhaps,
            Sight::Code(Certainty::No) => &mut self.other_use,
            Sight::Comment => &mut self.comment,
            Sight::LongerName => &mut self.longer,
        };
        let is_first = first.is_none();
        first.get_or_insert(place);
        is_first
    }
}
