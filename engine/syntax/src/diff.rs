//! What became of a name or a heading between two versions of a text.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use similar::{Algorithm, DiffOp, TextDiff, capture_diff_slices};

use crate::markdown::{Anchors, SlugStyle};

/// So many lines below a declaration or a heading are compared.
const BODY_LINES: usize = 8;
/// A thing that was renamed keeps this share of its words. With less, another thing took its place.
const MIN_DECLARATION_LIKENESS: f64 = 0.6;
const MIN_SECTION_LIKENESS: f64 = 0.3;

pub struct Diff {
    before: Vec<String>,
    after: Vec<String>,
    operations: Vec<DiffOp>,
    /// The new anchor of each heading that was replaced, by its old one.
    anchors: Mutex<HashMap<SlugStyle, HashMap<String, String>>>,
}

impl Diff {
    pub fn between(before: &str, after: &str) -> Self {
        let before: Vec<String> = before.lines().map(str::to_owned).collect();
        let after: Vec<String> = after.lines().map(str::to_owned).collect();
        Self {
            operations: capture_diff_slices(Algorithm::Patience, &before, &after),
            before,
            after,
            anchors: Mutex::default(),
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

    /// The name that took this one's place in the same hunk. `is_new` says whether only the later
    /// version declares a name.
    pub fn name_after(&self, name: &str, is_new: impl Fn(&str) -> bool) -> Option<&str> {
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
    pub fn anchor_after(&self, anchor: &str, style: SlugStyle) -> Option<String> {
        let mut anchors = self.anchors.lock().unwrap_or_else(PoisonError::into_inner);
        let replaced = anchors
            .entry(style)
            .or_insert_with(|| self.replaced_anchors(style));
        replaced.get(&style.comparable(anchor)).cloned()
    }

    fn replaced_anchors(&self, style: SlugStyle) -> HashMap<String, String> {
        let [old_page, new_page] =
            [&self.before, &self.after].map(|lines| Anchors::of(&lines.join("\n"), style));
        let mut replaced = HashMap::new();
        for (removed, added) in self.hunks() {
            let (old, new) = (old_page.headings_in(removed), new_page.headings_in(added));
            for (old, new) in old.iter().zip(new).filter(|_| old.len() == new.len()) {
                let (old_lines, new_lines) = (&self.before[old.line..], &self.after[new.line..]);
                let of_titles = likeness(
                    &words(&old_lines[0]).collect(),
                    &words(&new_lines[0]).collect(),
                );
                let of_sections = likeness(&section_words(old_lines), &section_words(new_lines));
                if of_titles.max(of_sections) >= MIN_SECTION_LIKENESS {
                    replaced.insert(style.comparable(&old.anchor), new.anchor.clone());
                }
            }
        }
        replaced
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

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// The words in the rest of the first line, and in the lines that are indented below it.
fn words_below<'t>(rest: &'t str, lines: &'t [String]) -> HashSet<&'t str> {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let body = lines[1..]
        .iter()
        .take_while(|line| indentation(line) > indentation(&lines[0]));
    body.take(BODY_LINES)
        .flat_map(|line| words(line))
        .chain(words(rest))
        .collect()
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

fn section_words(lines: &[String]) -> HashSet<&str> {
    let body = lines[1..].iter().take_while(|line| !is_heading(line));
    body.take(BODY_LINES).flat_map(|line| words(line)).collect()
}

/// From 0 to 1.
pub(crate) fn likeness(left: &HashSet<&str>, right: &HashSet<&str>) -> f64 {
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
            let diff = Diff::between(before, after);
            let found = diff.name_after("old", |name| !before.contains(name));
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
            assert_eq!(diff.anchor_after("database", SlugStyle::GitHub).as_deref(), expected, "{after}");
        }
    }
}
