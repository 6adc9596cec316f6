//! The claims that source code makes: that its requests are served, and that its variables are declared.

pub mod calls;
mod destination;
mod proxy;
pub mod variables;

use std::sync::Arc;

use truth_observe::history::{Cited, CitingDocument, Keyed, line_key};
use truth_observe::{ObserveError, Pending};

use crate::references::{Held, Look, Resolution, View, held_while_line_stood};

/// For a claim where it does not matter when it was written. All such are compared with the same commits.
fn held_at_any_time<'a>(
    resolve: &dyn Fn(&View) -> Look<Resolution>,
    today: &View<'a>,
) -> Result<(Vec<Held<'a>>, Vec<ObserveError>), Pending> {
    let no_document = CitingDocument::citing_nothing(None);
    held_while_line_stood(resolve, &no_document, 0, today)
}

/// What history needs to tell when some texts of a file were written. Each comes with its line, and
/// the path is from the root.
fn citing<'t>(path: &str, texts: impl Iterator<Item = (&'t str, &'t str)>) -> Arc<CitingDocument> {
    let cited = |(text, line): (&str, &str)| Cited {
        text: text.to_owned(),
        line_key: line_key(line),
        words_key: None,
    };
    Arc::new(CitingDocument {
        path: Some(path.into()),
        cited: Keyed::new(texts.map(cited).collect()),
        is_generated: false,
    })
}
