//! Finds every occurrence of many texts, also where they overlap.

use std::cmp::Reverse;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, BuildError, Span, packed};

/// A search for so many patterns with vector instructions is ten times as fast as an automaton.
const GROUP_SIZE: usize = 32;
const MAX_GROUPS: usize = 16;
/// A shorter pattern would slow its whole group down, so it gets one of its own.
const MIN_LENGTH_IN_GROUP: usize = 4;
/// The fastest automaton takes a few hundred bytes of memory for each byte that it looks for.
const MAX_BYTES_FOR_DFA: usize = 200_000;

pub enum Patterns {
    Groups(Vec<Group>),
    Automaton(AhoCorasick),
}

pub struct Group {
    /// Each with its position among all.
    patterns: Vec<(String, usize)>,
    searcher: packed::Searcher,
}

/// A pattern's position, and where it is in the text.
type Occurrence = (usize, Range<usize>);

impl Patterns {
    /// None may be empty.
    pub fn new(all: Vec<String>) -> Result<Self, BuildError> {
        let (short, mut long): (Vec<_>, Vec<_>) = all
            .iter()
            .cloned()
            .zip(0..)
            .partition(|(pattern, _)| pattern.len() < MIN_LENGTH_IN_GROUP);
        // Patterns that start alike give fewer false starts together.
        long.sort_unstable();
        let groups = Vec::from_iter(short.chunks(1).chain(long.chunks(GROUP_SIZE)));
        if groups.len() <= MAX_GROUPS
            && let Some(groups) = groups.into_iter().map(Group::new).collect()
        {
            return Ok(Self::Groups(groups));
        }
        let bytes: usize = all.iter().map(String::len).sum();
        let kind = (bytes < MAX_BYTES_FOR_DFA).then_some(AhoCorasickKind::DFA);
        AhoCorasick::builder()
            .kind(kind)
            .build(all)
            .map(Self::Automaton)
    }

    /// In the order in which they end. Those that are not wanted may be left out.
    pub fn find_all(&self, text: &[u8], is_wanted: impl Fn(usize) -> bool) -> Vec<Occurrence> {
        match self {
            Self::Automaton(automaton) => {
                let all = automaton.find_overlapping_iter(text);
                all.map(|found| (found.pattern().as_usize(), found.range()))
                    .collect()
            }
            Self::Groups(groups) => {
                let has_wanted = |group: &&Group| {
                    group
                        .patterns
                        .iter()
                        .any(|(_, position)| is_wanted(*position))
                };
                let mut all = Vec::from_iter(
                    groups
                        .iter()
                        .filter(has_wanted)
                        .flat_map(|group| group.find_all(text)),
                );
                all.sort_unstable_by_key(|(_, place)| (place.end, Reverse(place.len())));
                all
            }
        }
    }
}

impl Group {
    /// `None` on a processor without such instructions.
    fn new(patterns: &[(String, usize)]) -> Option<Self> {
        Some(Self {
            searcher: packed::Searcher::new(patterns.iter().map(|(pattern, _)| pattern))?,
            patterns: patterns.to_vec(),
        })
    }

    fn find_all(&self, text: &[u8]) -> impl Iterator<Item = Occurrence> {
        let next = move |from: usize| {
            Some(
                self.searcher
                    .find_in(text, Span::from(from..text.len()))?
                    .start(),
            )
        };
        let starts = std::iter::successors(next(0), move |start| next(start + 1));
        starts.flat_map(move |start| {
            // Most differ in their first bytes, which a loop sees sooner than a call would.
            let rest = &text[start..];
            let is_here = move |pattern: &String| {
                pattern.len() <= rest.len()
                    && pattern
                        .bytes()
                        .zip(rest)
                        .all(|(left, right)| left == *right)
            };
            let here = self
                .patterns
                .iter()
                .filter(move |(pattern, _)| is_here(pattern));
            here.map(move |(pattern, position)| (*position, start..start + pattern.len()))
        })
    }
}

#[cfg(test)]
mod tests {
    use indexmap::IndexSet;

    use super::*;

    #[test]
    fn it_finds_what_an_automaton_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = |lengths: Range<usize>| -> String {
            (0..random.usize(lengths))
                .map(|_| ['a', 'b', '_'][random.usize(..3)])
                .collect()
        };
        for count in 0..120 {
            let words = Vec::from_iter((0..count).map(|_| word(1..8)).collect::<IndexSet<_>>());
            let text = word(0..200);
            let automaton = AhoCorasick::new(&words).unwrap();
            let expected = automaton.find_overlapping_iter(&text);
            let expected =
                Vec::from_iter(expected.map(|found| (found.pattern().as_usize(), found.range())));
            let found = Patterns::new(words.clone())
                .unwrap()
                .find_all(text.as_bytes(), |_| true);
            assert_eq!(found, expected, "{words:?} in {text}");
        }
    }
}
