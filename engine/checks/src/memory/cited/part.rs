//! An anchor or a line number, in a file that exists.

use std::ops::RangeInclusive;
use std::sync::Arc;

use truth_model::words;
use truth_observe::history::FileAt;
use truth_observe::{Observed, Pending};
use truth_syntax::markdown::{Anchors, Part, PathForm, Stance};
use truth_syntax::paths;

use super::path::CitedPath;
use super::{Genre, Reading, Reason, unclaimed};
use crate::memory::Presence;
use crate::memory::presence::Gone;

/// A line with fewer letters and digits, such as `end`, could be any of many.
const MIN_TELLING_LENGTH: usize = 4;

impl CitedPath<'_> {
    pub fn read_part(&self, part: &Part, place: &str) -> Result<Reading, Pending> {
        let is_folder = !self.tree.under(place).is_empty();
        if is_folder || (matches!(part, Part::Anchor(_)) && !paths::is_markdown(place)) {
            return Ok(Reading::LeftOut(Reason::NoAnchorsKnown));
        }
        let project = self.context.project;
        let text = match self.context.files.texts.get(&project.root.join(place))? {
            Observed::Seen(Some(text)) => text,
            Observed::Seen(None) => return Ok(Reading::LeftOut(Reason::OutsideProject)),
            Observed::Unseen(error) => {
                return Ok(Reading::unseen(
                    &error.reading(project.name_from_root(place)),
                ));
            }
        };
        match part {
            Part::Anchor(anchor) => self.read_anchor(anchor, place, text),
            Part::Lines(lines) => self.read_lines(lines, place, text),
        }
    }

    fn read_anchor(&self, anchor: &str, page: &str, text: &str) -> Result<Reading, Pending> {
        let anchors = self
            .context
            .cached(page.to_owned(), || Arc::new(Anchors::of(text)));
        if anchors.has_on_forge(anchor) {
            return Ok(self.found_at(page));
        }
        if unclaimed::never_a_claim(anchor) == Some(Reason::Pattern) {
            return Ok(Reading::LeftOut(Reason::Pattern));
        }
        let site = match self.site()? {
            Observed::Seen(site) => site.filter(|_| *self.form == PathForm::Link),
            Observed::Unseen(error) => return Ok(Reading::unseen(&error)),
        };
        if let Some(site) = site {
            if anchors.has_on_site(anchor) {
                return Ok(self.found_at(page));
            }
            // A page whose name starts with `_` is shown as a part of others.
            let is_partial = page.contains("/_") && !page.ends_with("_index.md");
            let has_more = match site.may_serve(anchor, self.context)? {
                Observed::Seen(is_label) => {
                    is_label
                        || is_partial
                        || anchors.has_includes
                        || (site.is_unknown && page.ends_with(".mdx"))
                }
                Observed::Unseen(error) => return Ok(Reading::unseen(&error)),
            };
            if has_more {
                return Ok(Reading::LeftOut(Reason::NoAnchorsKnown));
            }
        }
        let name = self.context.project.name_from_root(page);
        let is_part_of =
            |slug: &&str| slug.contains(anchor) || (slug.len() > 3 && anchor.contains(slug));
        let nearest =
            words::nearest(anchor, anchors.slugs()).or_else(|| anchors.slugs().find(is_part_of));
        let help = match nearest {
            Some(slug) => format!("did you mean `#{slug}`?"),
            None => format!("link to a heading that `{name}` has, or drop the anchor"),
        };
        let predicate = format!("leads nowhere: `{name}` has no such heading or id");
        Ok(gone(Gone::new(predicate, "no such anchor", Some(help))))
    }

    fn read_lines(
        &self,
        lines: &RangeInclusive<usize>,
        file: &str,
        text: &str,
    ) -> Result<Reading, Pending> {
        if self.stance() != Stance::Plain {
            return Ok(self.found_at(file));
        }
        let written = self
            .claim
            .written(&self.claim.text, self.citation, self.context)?;
        let then = written
            .line
            .and_then(|commit| Some((commit, commit.id.clone()?)));
        let (old_text, gap) = match &then {
            Some((_, id)) => {
                let at = FileAt {
                    commit: id.clone(),
                    file: file.to_owned(),
                };
                let (old_text, gap) = self.context.history.old_texts.get(&at)?.with_gap();
                (old_text.as_deref(), gap)
            }
            None => (None, written.gap),
        };
        let name = self.context.project.name_from_root(file);
        let (first, length) = (*lines.start(), text.lines().count());
        if let Some((commit, _)) = then
            && let Some(now) = old_text.and_then(|old_text| moved_line(first, old_text, text))
        {
            let predicate = format!("points at another line than it did {}", commit.when());
            let help = format!("that line is now at `{name}:{now}`");
            return Ok(gone(Gone::new(predicate, "the line has moved", Some(help))));
        }
        // Editors show an empty line after the last, so a range may well end on it.
        let is_past_end = |length: usize| first > length || *lines.end() > length + 1;
        let once_fitted = old_text.is_some_and(|old_text| !is_past_end(old_text.lines().count()));
        let is_claim = once_fitted || self.is_link() || self.citation.genre == Genre::Instructions;
        if is_past_end(length) && is_claim {
            let predicate = format!(
                "is past the end: `{name}` has {}",
                words::count(length, "line")
            );
            let help = "correct the number, or name the function in its place".to_owned();
            return Ok(gone(Gone::new(predicate, "no such line", Some(help))));
        }
        Ok(match gap.filter(|gap| gap.is_failure()) {
            Some(failure) => Reading::unseen(failure),
            None if is_past_end(length) => Reading::LeftOut(Reason::Example),
            None => self.found_at(file),
        })
    }
}

fn gone(gone: Gone) -> Reading {
    Reading::Claimed(Presence::Gone(gone))
}

/// The number that a line of the old text has now, if it has another and that is certain.
fn moved_line(number: usize, old_text: &str, text: &str) -> Option<usize> {
    let cited = old_text.lines().nth(number - 1)?.trim();
    let numbers_in = |text: &str| -> Vec<usize> {
        let same = text
            .lines()
            .zip(1..)
            .filter(|(line, _)| line.trim() == cited);
        same.map(|(_, number)| number).collect()
    };
    let is_telling = cited.matches(char::is_alphanumeric).count() >= MIN_TELLING_LENGTH;
    match (&numbers_in(old_text)[..], &numbers_in(text)[..]) {
        ([_], [now]) if is_telling && *now != number => Some(*now),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_has_moved_only_if_it_can_be_told_from_the_others() {
        for (old_text, text, expected) in [
            ("total()", "x\n  total()", Some(2)),
            ("total()", "total()\nx", None),
            ("total()", "total(tax)", None),
            ("total()\ntotal()", "x\ntotal()", None),
            ("}", "x\n}", None),
        ] {
            assert_eq!(
                super::moved_line(1, old_text, text),
                expected,
                "{old_text} to {text}"
            );
        }
    }
}
