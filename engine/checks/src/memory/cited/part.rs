//! An anchor or a line number, in a file that exists.

use std::ops::RangeInclusive;
use std::sync::Arc;

use truth_model::words;
use truth_observe::history::{FileAt, Item, ItemInFile};
use truth_observe::{Observed, Pending};
use truth_syntax::diff::Diff;
use truth_syntax::markdown::{Anchors, Part, PathForm, Stance};
use truth_syntax::paths;

use super::path::CitedPath;
use super::{Genre, Reading, Reason, unclaimed};
use crate::memory::Presence;
use crate::memory::edit::Edit;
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

    /// `of_file` says what became of the file.
    pub fn read_part_of_missing(
        &self,
        part: &Part,
        mut of_file: Reading,
    ) -> Result<Reading, Pending> {
        let is_own_claim = self.is_link() && self.claim.text.contains('#');
        // Once the path is corrected, the line is newly written and its numbers are believed. So
        // they are corrected with it.
        if let (Part::Lines(lines), Reading::Claimed(Presence::Gone(gone))) = (part, &mut of_file)
            && let Some((old_text, text)) = self.texts_around_move(gone)?
        {
            match lines_now(lines, old_text, text) {
                Some(now) if now == *lines => {}
                Some(now) => {
                    gone.edits.retain(|_| !is_own_claim);
                    gone.edits.push(Edit::Lines(now));
                    return Ok(of_file);
                }
                None => gone.edits.clear(),
            }
        }
        // The link's file is a claim of its own, which says what is wrong.
        Ok(if is_own_claim {
            Reading::LeftOut(Reason::PartOfMissingFile)
        } else {
            of_file
        })
    }

    /// The file when the citation was written, and today at its new place.
    fn texts_around_move(&self, gone: &Gone) -> Result<Option<(&str, &str)>, Pending> {
        let Some((old_place, new_place)) = gone.moved.as_deref().filter(|_| !gone.edits.is_empty())
        else {
            return Ok(None);
        };
        let written = self
            .claim
            .written(&self.claim.text, self.citation, self.context)?;
        let Some(commit) = written.line.and_then(|commit| commit.id.clone()) else {
            return Ok(None);
        };
        let at = FileAt {
            commit,
            file: old_place.clone(),
        };
        let text = self
            .context
            .files
            .texts
            .get(&self.context.project.root.join(new_place));
        let old_text = self
            .context
            .history
            .old_texts
            .get(&at)?
            .for_hint()
            .as_deref();
        Ok(old_text.zip(text?.for_hint().and_then(Option::as_deref)))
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
        if let Some(site) = &site {
            if anchors.has_on_site(anchor) {
                return Ok(self.found_at(page));
            }
            // A page whose name starts with `_` is shown as a part of others.
            let is_partial = page.contains("/_") && !page.ends_with("_index.md");
            let has_more = match site.may_serve(anchor, self.context)? {
                Observed::Seen(is_label) => {
                    is_label
                        || is_api_name(anchor)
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
        let heading = ItemInFile {
            item: Item::Anchor(anchor.to_owned()),
            file: page.to_owned(),
        };
        let loss = self
            .context
            .history
            .losses
            .get(&heading)?
            .for_hint()
            .as_ref();
        let renamed = loss.and_then(|loss| Some((loss.successor.as_ref()?, &loss.commit)));
        let help = match (renamed, nearest) {
            (Some((slug, commit)), _) => format!("the heading became `#{slug}` {}", commit.when()),
            (None, Some(slug)) => format!("did you mean `#{slug}`?"),
            (None, None) => format!("link to a heading that `{name}` has, or drop the anchor"),
        };
        // Generators differ on accents and on punctuation between words.
        let is_certain =
            |slug: &&String| site.is_none() || (slug.is_ascii() && !slug.contains("--"));
        let edit = renamed
            .map(|(slug, _)| slug)
            .filter(is_certain)
            .cloned()
            .map(Edit::Anchor);
        let predicate = format!("leads nowhere: `{name}` has no such heading or id");
        Ok(gone(
            Gone::new(predicate, "no such anchor", Some(help)),
            edit,
        ))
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
            && let Some(old_text) = old_text
            && let Some(now) = moved_line(first, old_text, text)
        {
            let predicate = format!("points at another line than it did {}", commit.when());
            let help = format!("that line is now at `{name}:{now}`");
            let edit = lines_now(lines, old_text, text).map(Edit::Lines);
            return Ok(gone(
                Gone::new(predicate, "the line has moved", Some(help)),
                edit,
            ));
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
            let edit = old_text
                .and_then(|old_text| lines_now(lines, old_text, text))
                .map(Edit::Lines);
            return Ok(gone(Gone::new(predicate, "no such line", Some(help)), edit));
        }
        Ok(match gap.filter(|gap| gap.is_failure()) {
            Some(failure) => Reading::unseen(failure),
            None if is_past_end(length) => Reading::LeftOut(Reason::Example),
            None => self.found_at(file),
        })
    }
}

fn gone(mut gone: Gone, edit: Option<Edit>) -> Reading {
    gone.edits.extend(edit);
    Reading::Claimed(Presence::Gone(gone))
}

/// As in `shop.Cart.add`. Such anchors are made from the code, and not from a heading.
fn is_api_name(anchor: &str) -> bool {
    anchor.contains('.')
        && anchor
            .split('.')
            .all(|name| name.starts_with(|char: char| char.is_alphabetic() || char == '_'))
}

/// The lines that these became, if both ends are known.
fn lines_now(
    lines: &RangeInclusive<usize>,
    old_text: &str,
    text: &str,
) -> Option<RangeInclusive<usize>> {
    let diff = Diff::between(old_text, text);
    let now =
        |number: usize| moved_line(number, old_text, text).or_else(|| diff.line_after(number));
    let (first, last) = (now(*lines.start())?, now(*lines.end())?);
    (first <= last).then_some(first..=last)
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
