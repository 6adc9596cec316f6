//! Today's routes decide whether a proxy is taken to strip `/api`. So a change to all of them can
//! change that reading, and would hide itself.

use truth_code::served::Answer;
use truth_observe::{Observed, Partial, Pending};

use super::destination::Destination;
use crate::references::{Request, View, observed};

/// With one of these, a proxy or a framework takes a prefix off.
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
        match observed(today.code_has(PROXY_WORDS.iter().copied()))? {
            Observed::Seen(has_sign) => (!has_sign).then(|| Partial::complete(written.to_owned())),
            Observed::Unseen(gap) => Some(Partial::new(written.to_owned(), Some(gap))),
        }
    } else if destination.is_unserved && matches!(request.answer(), Answer::Missing) {
        written
            .strip_prefix("/api/")
            .map(|rest| Partial::complete(format!("/{rest}")))
    } else {
        None
    })
}
