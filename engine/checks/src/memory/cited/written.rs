//! When a citation was written. What the project had at that time is the best evidence of what the
//! writer meant.

use truth_observe::history::Commit;
use truth_observe::{ObserveError, Pending};
use truth_syntax::agents::{self, Loaded};
use truth_syntax::markdown::Stance;
use truth_syntax::paths;

use super::{Citation, CitedClaim};
use crate::claim::Context;

/// Instructions are often written under one of these names, and later moved to the other.
const FORMER_NAMES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

/// A commit is `None` where the text is not committed, or git does not show it.
#[derive(Default)]
pub struct Written<'a> {
    /// The commit that first put the cited text into the document.
    pub first: Option<&'a Commit>,
    /// The commit that last wrote the citation's line.
    pub line: Option<&'a Commit>,
    /// Why an earlier commit may have been missed.
    pub gap: Option<&'a ObserveError>,
}

impl<'a> Written<'a> {
    /// The commits at which it counts that the reference resolved. Words such as "old" may have
    /// been added when the thing went, so with them only the line's own commit counts.
    pub fn telling_commits(&self, stance: Stance) -> impl Iterator<Item = &'a Commit> + use<'a> {
        let first = self.first.filter(|_| stance <= Stance::Example);
        self.line.into_iter().chain(first)
    }
}

impl CitedClaim {
    /// `text` is the part of the citation to look for.
    pub(super) fn written<'a>(
        &self,
        text: &str,
        citation: &Citation,
        context: &Context<'a>,
    ) -> Result<Written<'a>, Pending> {
        let Some(document) = self.document(context.project) else {
            return Ok(Written::default());
        };
        let mut names = vec![document.clone()];
        if matches!(
            agents::loaded_as(&document),
            Some((Loaded::Instructions, _))
        ) {
            names.extend(FORMER_NAMES.map(|name| paths::inside(paths::parent(&document), name)));
        }
        let mut written = Written::default();
        for additions in context.history.additions.get_all(names)? {
            let (additions, gap) = additions.with_gap();
            written.first = written
                .first
                .into_iter()
                .chain(additions.first_with(text))
                .min();
            written.line = written
                .line
                .into_iter()
                .chain(additions.last_with(citation.line_key))
                .min();
            written.gap = written.gap.or(gap);
        }
        Ok(written)
    }
}
