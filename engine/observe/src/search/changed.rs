//! Whether a change can have taken a term from the code. Only the files that differ are read.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use truth_syntax::source_code::Certainty;

use super::searcher::{Comments, ScannedFile, Searcher, Sight};
use super::{Search, SearchScope, Term, is_code};
use crate::threads::lock;
use crate::workspace::Change;

#[derive(Debug, Default)]
pub struct ChangedCode {
    /// Each file's path, with its old text and its new one.
    files: Vec<(String, [(String, Comments); 2])>,
    answers: Mutex<HashMap<Term, bool>>,
}

impl ChangedCode {
    pub fn of(changes: Vec<Change>) -> Self {
        let versions = |change: Change| {
            let texts = [change.old_text?, change.new_text.unwrap_or_default()];
            is_code(&change.path).then(|| (change.path, texts.map(|text| (text, Comments::new()))))
        };
        Self {
            files: changes.into_iter().filter_map(versions).collect(),
            answers: Mutex::default(),
        }
    }

    /// Each file's path, old text and new text.
    pub fn versions(&self) -> impl Iterator<Item = (&str, [&str; 2])> {
        self.files.iter().map(|(path, texts)| {
            (
                path.as_str(),
                texts.each_ref().map(|(text, _)| text.as_str()),
            )
        })
    }

    /// Whether a file showed the term in a way that it no longer does.
    pub fn has_lost(&self, term: Term) -> bool {
        if let Some(answer) = lock(&self.answers).get(&term) {
            return *answer;
        }
        let searches = [Search {
            term: term.clone(),
            scope: Arc::new(SearchScope::all_in(PathBuf::new())),
            exhaustive: false,
        }];
        let has_lost = self.files.iter().any(|(path, [old, new])| {
            let sights = |(text, comments): &(String, Comments)| -> BTreeSet<Sight> {
                let sightings = Searcher::new(&searches).scan(
                    &ScannedFile::new(0, path, text.as_bytes(), comments),
                    |_| true,
                );
                sightings
                    .into_keys()
                    .map(|(_, sight)| sight)
                    .filter(|sight| matches!(sight, Sight::Code(_)))
                    .collect()
            };
            let now = sights(new);
            !now.contains(&Sight::Code(Certainty::Yes)) && !sights(old).is_subset(&now)
        });
        lock(&self.answers).insert(term, has_lost);
        has_lost
    }
}
