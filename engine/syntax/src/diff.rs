//! What became of a name or a heading between two versions of a text.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use similar::{Algorithm, DiffOp, TextDiff, capture_diff_slices};

use crate::markdown::{Anchors, SlugStyle};
use crate::text::{indentation, is_in_word, whole_matches};

/// So many lines below a declaration or a heading are compared.
const BODY_LINES: usize = 8;
/// A thing that may have been renamed keeps this share of its words.
const MIN_DECLARATION_LIKENESS: f64 = 0.6;
const MIN_SECTION_LIKENESS: f64 = 0.3;
/// A section that is surely the same keeps this share.
const SAME_SECTION_LIKENESS: f64 = 0.7;
/// With fewer words, as in `return None`, many things have the same body.
const MIN_WORDS_OF_OWN_BODY: usize = 3;
const WORDS_OF_STUBS: &[&str] = &["self", "pass", "None", "nil", "null"];

/// What took the place of a name or a heading.
#[derive(Clone, Debug, PartialEq)]
pub struct Successor {
    pub name: String,
    /// It is the same thing under a new name. Otherwise it may have replaced the old one.
    pub is_same: bool,
}

pub struct Diff {
    before: Vec<String>,
    after: Vec<String>,
    operations: Vec<DiffOp>,
    /// The new anchor of each heading that was replaced, by its old one.
    anchors: Mutex<HashMap<SlugStyle, HashMap<String, Successor>>>,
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
    pub fn name_after(&self, name: &str, is_new: impl Fn(&str) -> bool) -> Option<Successor> {
        let mut candidates = Vec::new();
        for (removed, added) in self.hunks() {
            for old_index in removed {
                let old_line = self.before[old_index].trim_start();
                let Some(start) = whole_matches(old_line, name).next() else {
                    continue;
                };
                let old_body = body(&old_line[start + name.len()..], &self.before[old_index..]);
                for new_index in added.clone() {
                    let new_line = self.after[new_index].trim_start();
                    let Some(rest) = new_line.strip_prefix(&old_line[..start]) else {
                        continue;
                    };
                    let Some(new_name) = leading_names(rest).find(|name| is_new(name)) else {
                        continue;
                    };
                    let new_body = body(&rest[new_name.len()..], &self.after[new_index..]);
                    let score = likeness(&first_words(&old_body), &first_words(&new_body));
                    let is_same = is_own_body(&old_body)
                        && is_unchanged(&old_body, &new_body, name, new_name);
                    candidates.push((score + f64::from(is_same), new_name, is_same));
                }
            }
        }
        let (best, name, is_same) = *candidates
            .iter()
            .max_by(|left, right| left.0.total_cmp(&right.0))?;
        let has_rival = candidates
            .iter()
            .any(|(score, other, _)| *score == best && *other != name);
        (best >= MIN_DECLARATION_LIKENESS && !has_rival).then(|| Successor {
            name: name.to_owned(),
            is_same,
        })
    }

    /// The anchor of the heading that took the place of this one's in the same hunk.
    pub fn anchor_after(&self, anchor: &str, style: SlugStyle) -> Option<Successor> {
        let mut anchors = self.anchors.lock().unwrap_or_else(PoisonError::into_inner);
        let replaced = anchors
            .entry(style)
            .or_insert_with(|| self.replaced_anchors(style));
        replaced.get(&style.comparable(anchor)).cloned()
    }

    fn replaced_anchors(&self, style: SlugStyle) -> HashMap<String, Successor> {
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
                let old_section = section_words(old_lines);
                let of_sections = likeness(&old_section, &section_words(new_lines));
                if of_titles.max(of_sections) >= MIN_SECTION_LIKENESS {
                    // A heading with no text of its own has only its title to show for it.
                    let has_text = old_section.len() >= MIN_WORDS_OF_OWN_BODY;
                    let is_same = of_sections >= SAME_SECTION_LIKENESS
                        && (has_text || of_titles >= SAME_SECTION_LIKENESS);
                    let name = new.anchor.clone();
                    replaced.insert(style.comparable(&old.anchor), Successor { name, is_same });
                }
            }
        }
        replaced
    }
}

/// The words of the longest body that follows the name, which is most likely its definition's.
pub fn body_words(text: &str, name: &str) -> HashSet<String> {
    let lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let bodies = lines.iter().enumerate().filter_map(|(index, line)| {
        let start = whole_matches(line, name).next()?;
        Some(first_words(&body(
            &line[start + name.len()..],
            &lines[index..],
        )))
    });
    let longest = bodies.max_by_key(HashSet::len).unwrap_or_default();
    longest.into_iter().map(str::to_owned).collect()
}

/// The first words below the heading that has this anchor.
pub fn words_below(text: &str, anchor: &str, style: SlugStyle) -> HashSet<String> {
    let lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let headings = Anchors::of(text, style).headings;
    let heading = headings.iter().find(|heading| heading.anchor == anchor);
    let below =
        heading.and_then(|heading| lines.get(heading.line..).filter(|lines| !lines.is_empty()));
    below
        .into_iter()
        .flat_map(section_words)
        .map(str::to_owned)
        .collect()
}

/// The changes to a file, as `diff -u` prints them.
pub fn unified(name: &str, before: &str, after: &str, lines_of_context: usize) -> String {
    TextDiff::from_lines(before, after)
        .unified_diff()
        .context_radius(lines_of_context)
        .header(&format!("a/{name}"), &format!("b/{name}"))
        .to_string()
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

/// The rest of the first line, and the lines that are indented below it.
fn body<'t>(rest: &'t str, lines: &'t [String]) -> Vec<&'t str> {
    let below = lines[1..].iter().filter(|line| !line.trim().is_empty());
    let below = below.take_while(|line| indentation(line) > indentation(&lines[0]));
    std::iter::once(rest)
        .chain(below.map(String::as_str))
        .collect()
}

fn first_words<'t>(body: &[&'t str]) -> HashSet<&'t str> {
    body.iter()
        .take(1 + BODY_LINES)
        .flat_map(|line| words(line))
        .collect()
}

/// A value, a type or a signature does not tell one thing from another. Statements do, and so do a
/// recipe, and a string of several words such as a command or a help text.
fn is_own_body(body: &[&str]) -> bool {
    let all = body.iter().flat_map(|line| words(line));
    let distinctive = all.filter(|word| !WORDS_OF_STUBS.contains(word));
    let is_recipe =
        body[0].starts_with(':') && body.get(1).is_some_and(|line| line.starts_with('\t'));
    // The name itself may have been in quotes.
    let rest = body[0].strip_prefix(['"', '\'']).unwrap_or(body[0]);
    let mut strings = rest.split(['"', '\'']).skip(1).step_by(2);
    is_recipe
        || (body.len() > 1 && distinctive.count() >= MIN_WORDS_OF_OWN_BODY)
        || strings.any(|text| text.trim().contains(' '))
}

/// But for the name itself, and for the comma that a neighbour in a list may add.
fn is_unchanged(old: &[&str], new: &[&str], old_name: &str, new_name: &str) -> bool {
    let is_same = |(old, new): (&&str, &&str)| {
        let [old, new] = [old, new].map(|line| line.trim().trim_end_matches(','));
        // If only a part of the name was put into it, as `staging` is, it does another job.
        old == new || old.replace(old_name, new_name) == new
    };
    old.len() == new.len() && old.iter().zip(new).all(is_same)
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
            assert_eq!(found.map(|found| found.name).as_deref(), expected, "{after}");
        }
    }

    #[test]
    fn only_an_unchanged_body_of_its_own_makes_a_successor_the_same_thing() {
        // `@` is the name, and `%` is a word that tells what the thing does.
        let own = [
            "def @(cart):\n    db.%(cart)\n\n    return @(cart.rest)",
            "func @() {\n\ta := 1\n\tb := 2\n\tc := 3\n\td := 4\n\te := 5\n\tf := 6\n\tg := 7\n\th := 8\n\t%(a)\n}",
            "@:\n\t./deploy.sh --cluster main --wait --env %",
            "\"@\": \"node scripts/db.js %\",",
            "add('--@', action='store_true', help='Only % the plan')",
        ];
        let trivial = [
            "const @ = 3;",
            "    @: bool,",
            "def @(self):\n    return None",
            "add('--@', action='store_true')",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..50 {
            let [old, new, job, other_job] =
                [(); 4].map(|()| String::from_iter((0..8).map(|_| random.lowercase())));
            let is_same = |shape: &str, new_job: &str| {
                let [before, after] = [(&old, job.as_str()), (&new, new_job)]
                    .map(|(name, job)| shape.replace('@', name).replace('%', job));
                let found = Diff::between(&before, &after).name_after(&old, |name| name == new);
                found.is_some_and(|found| found.is_same)
            };
            for shape in own {
                assert!(
                    is_same(shape, &job) && !is_same(shape, &other_job),
                    "{shape}"
                );
            }
            for shape in trivial {
                assert!(!is_same(shape, &job), "{shape}");
            }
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
            assert_eq!(diff.anchor_after("database", SlugStyle::GitHub).map(|found| found.name).as_deref(), expected, "{after}");
        }
    }
}
