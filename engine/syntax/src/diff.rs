//! What became of a name, a heading or a line, between two versions of a text.

use std::collections::HashSet;
use std::ops::Range;

use similar::{Algorithm, DiffOp, TextDiff, capture_diff_slices};

use crate::markdown::{Anchors, explicit_ids};

/// So many lines below a declaration or a heading are compared.
const BODY_LINES: usize = 8;
/// A thing that was renamed keeps this share of its words. With less, another thing took its place.
const MIN_DECLARATION_LIKENESS: f64 = 0.6;
const MIN_SECTION_LIKENESS: f64 = 0.3;

pub struct Diff<'a> {
    before: Vec<&'a str>,
    after: Vec<&'a str>,
    operations: Vec<DiffOp>,
}

impl<'a> Diff<'a> {
    pub fn between(before: &'a str, after: &'a str) -> Self {
        let before: Vec<&str> = before.lines().collect();
        let after: Vec<&str> = after.lines().collect();
        Self {
            operations: capture_diff_slices(Algorithm::Patience, &before, &after),
            before,
            after,
        }
    }

    /// The lines that were replaced, and the lines that replaced them.
    fn hunks(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let replacements = self
            .operations
            .iter()
            .filter(|operation| matches!(operation, DiffOp::Replace { .. }));
        replacements.map(|operation| (operation.old_range(), operation.new_range()))
    }

    /// The number that a line has afterwards, if it was kept. The first line is 1.
    pub fn line_after(&self, number: usize) -> Option<usize> {
        let index = number.checked_sub(1)?;
        let operation = self
            .operations
            .iter()
            .find(|operation| operation.old_range().contains(&index))?;
        let is_kept = matches!(operation, DiffOp::Equal { .. });
        is_kept.then(|| number - operation.old_range().start + operation.new_range().start)
    }

    /// The name that took this one's place in the same hunk. `is_new` says whether only the later
    /// version declares a name.
    pub fn name_after(&self, name: &str, is_new: impl Fn(&str) -> bool) -> Option<&'a str> {
        let mut candidates = Vec::new();
        for (removed, added) in self.hunks() {
            for old_index in removed {
                let old_line = self.before[old_index].trim_start();
                let Some(start) = whole_matches(old_line, name).next() else {
                    continue;
                };
                let old_words =
                    words_below(&old_line[start + name.len()..], &self.before[old_index..]);
                for new_index in added.clone() {
                    let new_line = self.after[new_index].trim_start();
                    let Some(rest) = new_line.strip_prefix(&old_line[..start]) else {
                        continue;
                    };
                    let Some(new_name) = leading_names(rest).find(|name| is_new(name)) else {
                        continue;
                    };
                    let new_words = words_below(&rest[new_name.len()..], &self.after[new_index..]);
                    candidates.push((likeness(&old_words, &new_words), new_name));
                }
            }
        }
        let (best, name) = *candidates
            .iter()
            .max_by(|left, right| left.0.total_cmp(&right.0))?;
        let has_rival = candidates
            .iter()
            .any(|(score, other)| *score == best && *other != name);
        (best >= MIN_DECLARATION_LIKENESS && !has_rival).then_some(name)
    }

    /// The anchor of the heading that took the place of this one's in the same hunk.
    pub fn anchor_after(&self, anchor: &str) -> Option<String> {
        let (old_index, new_index) = self.hunks().find_map(|(removed, added)| {
            let old: Vec<usize> = removed
                .filter(|index| is_heading(self.before[*index]))
                .collect();
            let new: Vec<usize> = added
                .filter(|index| is_heading(self.after[*index]))
                .collect();
            let nth = old
                .iter()
                .position(|index| Anchors::of(self.before[*index]).has_on_site(anchor))?;
            (old.len() == new.len()).then(|| (old[nth], new[nth]))
        })?;
        let (old, new) = (&self.before[old_index..], &self.after[new_index..]);
        let of_titles = likeness(&words(old[0]).collect(), &words(new[0]).collect());
        if of_titles.max(likeness(&section_words(old), &section_words(new))) < MIN_SECTION_LIKENESS
        {
            return None;
        }
        let own_id = explicit_ids(new[0]).next().map(str::to_owned);
        // A repeated heading gets a number, so those above it count too.
        let page_so_far = Anchors::of(&self.after[..=new_index].join("\n"));
        own_id.or_else(|| page_so_far.slugs().last().map(str::to_owned))
    }
}

/// The changes to a file, as `diff -u` prints them.
pub fn unified(name: &str, before: &str, after: &str, lines_of_context: usize) -> String {
    TextDiff::from_lines(before, after)
        .unified_diff()
        .context_radius(lines_of_context)
        .header(&format!("a/{name}"), &format!("b/{name}"))
        .to_string()
}

/// Where the name stands in the text, other than inside a longer name.
pub fn whole_matches<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = usize> + 't {
    let continues = |char: char| is_in_word(char) || char == '-';
    let starts = text.match_indices(name).map(|(start, _)| start);
    starts.filter(move |start| {
        !text[..*start].trim_end_matches('-').ends_with(is_in_word)
            && !text[start + name.len()..].starts_with(continues)
    })
}

fn is_in_word(char: char) -> bool {
    char.is_alphanumeric() || matches!(char, '_' | '$')
}

/// The names that a text may start with, the longest first: `db:reset:` gives `db:reset` and `db`.
fn leading_names(text: &str) -> impl Iterator<Item = &str> {
    let length = text.find(|char| !is_in_word(char) && !"-:./".contains(char));
    let run = &text[..length.unwrap_or(text.len())];
    let shorter = run
        .rmatch_indices([':', '.', '/'])
        .map(|(end, _)| &run[..end]);
    std::iter::once(run)
        .chain(shorter)
        .filter(|name| name.ends_with(is_in_word))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// The words in the rest of the first line, and in the lines that are indented below it.
fn words_below<'t>(rest: &'t str, lines: &[&'t str]) -> HashSet<&'t str> {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let body = lines[1..]
        .iter()
        .take_while(|line| indentation(line) > indentation(lines[0]));
    body.take(BODY_LINES)
        .flat_map(|line| words(line))
        .chain(words(rest))
        .collect()
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

fn section_words<'t>(lines: &[&'t str]) -> HashSet<&'t str> {
    let body = lines[1..].iter().take_while(|line| !is_heading(line));
    body.take(BODY_LINES).flat_map(|line| words(line)).collect()
}

/// From 0 to 1.
fn likeness(left: &HashSet<&str>, right: &HashSet<&str>) -> f64 {
    match left.len() + right.len() {
        0 => 1.0,
        total => 2.0 * left.intersection(right).count() as f64 / total as f64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[rustfmt::skip]
    fn a_name_is_succeeded_by_the_one_that_took_its_place_and_kept_its_body() {
        for (before, after, expected) in [
            ("def old(a):\n  return a", "def new(b):\n  return a", Some("new")),
            ("old:\n\t./run a", "db:up:\n\t./run a", Some("db:up")),
            ("\"old\": \"eslint .\",\n\"b\": \"tsc\"", "\"c\": \"tsc\",\n\"new\": \"eslint .\"", Some("new")),
            ("old:\n\t./run a", "lint:\n\truff check", None),
            ("old:\n\tx\nb:\n\ty", "b:\n\ty\nnew:\n\tz", None),
            ("old,\nother,", "one,\ntwo,", None),
            ("old-ish:\n\tx", "new-ish:\n\tx", None),
            ("kept()\nold()", "kept()\nkept()", None),
        ] {
            let found = Diff::between(before, after).name_after("old", |name| !before.contains(name));
            assert_eq!(found, expected, "{after}");
        }
    }

    #[test]
    #[rustfmt::skip]
    fn a_heading_is_succeeded_by_one_over_the_same_section() {
        for (after, expected) in [
            ("# Notes\n\n## Storage (v2)\n\nIt keeps orders.", Some("storage-v2")),
            ("# Notes\n\n## Storage {#db}\n\nIt keeps orders.", Some("db")),
            ("# Notes\n\n## Notes\n\nIt keeps orders.", Some("notes-1")),
            ("# Notes\n\n## Licence\n\nMIT", None),
            ("# Notes\n", None),
        ] {
            let diff = Diff::between("# Notes\n\n## Database\n\nIt keeps orders.", after);
            assert_eq!(diff.anchor_after("database").as_deref(), expected, "{after}");
        }
    }

    #[test]
    fn a_line_that_was_kept_has_a_new_number() {
        let diff = Diff::between("a\nb\nc", "x\ny\na\nB\nc");
        assert_eq!(
            [1, 2, 3, 4].map(|number| diff.line_after(number)),
            [Some(3), None, Some(5), None]
        );
    }
}
