//! Today's routes decide whether a proxy is taken to strip `/api`. So a change to all of them can
//! change that reading, and would hide itself.

use std::sync::Arc;

use truth_code::served::Answer;
use truth_observe::search::{Search, SearchScope, Term};
use truth_observe::{Partial, Pending, ask_all};

use super::destination::Destination;
use crate::references::{Request, View};

#[rustfmt::skip]
const PROXY_WORDS: &[&str] = &[
    "rewrite", "rewrites", "pathRewrite", "proxy_pass", "handle_path", "stripprefix", "stripPrefix", "root_path",
];

/// The path that the server may have been asked for before such a change. Its gap says why a sign of a
/// proxy may have been missed.
pub fn other_reading(
    written: &str,
    destination: &Destination,
    request: &Request,
    today: &View,
) -> Result<Option<Partial<String>>, Pending> {
    Ok(if destination.strips_start {
        let sign = has_sign_of_proxy(today)?;
        let (has_sign, gap) = sign.with_gap();
        (!has_sign).then(|| Partial::new(written.to_owned(), gap.cloned()))
    } else if destination.is_unserved && matches!(request.answer(), Answer::Missing) {
        written
            .strip_prefix("/api/")
            .map(|rest| Partial::complete(format!("/{rest}")))
    } else {
        None
    })
}

/// Whether some file has a word by which a proxy or a framework takes a prefix off.
fn has_sign_of_proxy(today: &View) -> Result<Partial<bool>, Pending> {
    let scope = Arc::new(SearchScope::all_in(today.context.project.root.clone()));
    let search = |word: &str| {
        let term = Term::use_of(word);
        today.context.files.searches.get(&Search {
            term,
            scope: scope.clone(),
            exhaustive: false,
        })
    };
    let found = ask_all(PROXY_WORDS.iter().map(|word| search(word)))?;
    Ok(Partial::new(
        found.iter().any(|found| !found.proofs.is_empty()),
        found.iter().find_map(|found| found.cut_short.clone()),
    ))
}
