//! Which terms a text declares: in a definition, as a whole string (a name in a registry), or to an
//! argument parser.

use std::path::PathBuf;
use std::sync::Arc;

use truth_syntax::source_code::Certainty;

use super::searcher::{Comments, ScannedFile, Searcher, Sight};
use super::{Search, SearchScope, Term};

pub struct Declarations<'a>(Searcher<'a>);

impl<'a> Declarations<'a> {
    pub fn searches_for<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Vec<Search> {
        let scope = Arc::new(SearchScope::all_in(PathBuf::new()));
        let search_for = |term: &Term| Search {
            term: term.clone(),
            scope: scope.clone(),
            exhaustive: true,
        };
        terms.into_iter().map(search_for).collect()
    }

    pub fn new(searches: &'a [Search]) -> Self {
        Self(Searcher::new(searches).for_declarations())
    }

    /// The positions of the terms that this file declares.
    pub fn in_file(&self, path: &str, text: &[u8]) -> Vec<usize> {
        let sightings = self
            .0
            .scan(&ScannedFile::new(0, path, text, &Comments::new()), |_| true);
        let declared = sightings
            .into_keys()
            .filter(|(_, sight)| *sight == Sight::Code(Certainty::Yes));
        declared.map(|(term, _)| term).collect()
    }
}
