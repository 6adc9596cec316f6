//! Whether a change has taken a term from one file of code.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use truth_syntax::source_code::Certainty;

use super::searcher::{Comments, ScannedFile, Searcher, Sight};
use super::{Search, SearchScope, Term};
use crate::threads::OnceMap;

#[derive(Debug)]
pub struct ChangedCode {
    pub path: String,
    pub old: String,
    /// It is empty if the file went.
    pub new: String,
    comments: [Comments; 2],
    answers: OnceMap<Term, bool>,
}

impl ChangedCode {
    pub fn new(path: String, old: String, new: String) -> Self {
        Self {
            path,
            old,
            new,
            comments: Default::default(),
            answers: OnceMap::default(),
        }
    }

    /// Whether the file showed the term in a way that it no longer does.
    pub fn has_lost(&self, term: &Term) -> bool {
        self.answers.get(term.clone(), || {
            let now = self.sights(term, &self.new, &self.comments[1]);
            !now.contains(&Sight::Code(Certainty::Yes))
                && !self
                    .sights(term, &self.old, &self.comments[0])
                    .is_subset(&now)
        })
    }

    fn sights(&self, term: &Term, text: &str, comments: &Comments) -> BTreeSet<Sight> {
        let searches = [Search {
            term: term.clone(),
            scope: Arc::new(SearchScope::all_in(PathBuf::new())),
            exhaustive: false,
        }];
        let file = ScannedFile::new(0, &self.path, text.as_bytes(), comments);
        let sights = Searcher::new(&searches)
            .scan(&file, |_| true)
            .into_keys()
            .map(|(_, sight)| sight);
        sights
            .filter(|sight| matches!(sight, Sight::Code(_)))
            .collect()
    }
}
