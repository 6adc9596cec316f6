//! Finds every occurrence of many texts, also where they overlap.
//!
//! It looks up a few bytes at every fourth place of the text, among pieces of the patterns. For
//! hundreds of names that is several times as fast as `aho_corasick`, which takes a step for each byte.

use std::cmp::Reverse;
use std::ops::Range;

use memchr::memmem::Finder;

/// So few patterns are found sooner one by one.
const MAX_WITHOUT_TABLE: usize = 8;
const STRIDE: usize = 4;
/// The lengths of the pieces. Longer ones give fewer false starts, and each length costs a pass.
const WIDTHS: [usize; 2] = [8, 4];

pub struct Patterns {
    all: Vec<String>,
    tables: Vec<Table>,
    /// Those that are in no table, each with its position among all.
    single: Vec<(usize, Finder<'static>)>,
}

/// Each pattern has `STRIDE` pieces in a row here, so one of them falls on a place that is looked up.
struct Table {
    width: usize,
    /// A bit for each hash that a piece has.
    hashes: Box<[u64; 1 << 10]>,
    /// Sorted by hash.
    pieces: Vec<Piece>,
}

struct Piece {
    hash: u16,
    pattern: usize,
    offset: usize,
}

/// A pattern's position, and where it is in the text.
type Occurrence = (usize, Range<usize>);

impl Patterns {
    /// None may be empty.
    pub fn new(all: Vec<String>) -> Self {
        let widths = WIDTHS.into_iter().filter(|_| all.len() > MAX_WITHOUT_TABLE);
        let mut tables = Vec::from_iter(widths.map(|width| Table {
            width,
            hashes: Box::new([0; _]),
            pieces: Vec::new(),
        }));
        let mut single = Vec::new();
        for (position, pattern) in all.iter().enumerate() {
            match tables
                .iter_mut()
                .find(|table| table.width + STRIDE - 1 <= pattern.len())
            {
                Some(table) => table.add(position, pattern.as_bytes()),
                None => single.push((position, Finder::new(pattern).into_owned())),
            }
        }
        for table in &mut tables {
            table.pieces.sort_by_key(|piece| piece.hash);
        }
        Self {
            all,
            tables,
            single,
        }
    }

    /// The wanted ones, in the order in which they end.
    pub fn find_all(&self, text: &[u8], is_wanted: impl Fn(usize) -> bool) -> Vec<Occurrence> {
        let mut all = Vec::new();
        let has_wanted = |table: &&Table| table.pieces.iter().any(|piece| is_wanted(piece.pattern));
        for table in self.tables.iter().filter(has_wanted) {
            for (place, hash) in table.candidates(text) {
                let first = table.pieces.partition_point(|piece| piece.hash < hash);
                for piece in table.pieces[first..]
                    .iter()
                    .take_while(|piece| piece.hash == hash)
                {
                    let pattern = self.all[piece.pattern].as_bytes();
                    if let Some(start) = place.checked_sub(piece.offset)
                        && is_wanted(piece.pattern)
                        && text[start..].starts_with(pattern)
                    {
                        all.push((piece.pattern, start..start + pattern.len()));
                    }
                }
            }
        }
        for (pattern, finder) in self
            .single
            .iter()
            .filter(|(pattern, _)| is_wanted(*pattern))
        {
            let next = |from: usize| Some(from + finder.find(&text[from..])?);
            let starts = std::iter::successors(next(0), |start| next(start + 1));
            all.extend(starts.map(|start| (*pattern, start..start + finder.needle().len())));
        }
        all.sort_unstable_by_key(|(_, place)| (place.end, Reverse(place.len())));
        all
    }
}

impl Table {
    fn add(&mut self, position: usize, pattern: &[u8]) {
        let hash_at = |offset: usize| hash(padded(&pattern[offset..]), self.width);
        // The middle of a name spans its words, and so is rarer than its ends. Names that differ
        // only in a number are told apart by pieces that no other has.
        let last = pattern.len() - self.width - (STRIDE - 1);
        let shared = |first: usize| {
            (first..first + STRIDE)
                .filter(|offset| self.has(hash_at(*offset)))
                .count()
        };
        let first = (0..=last)
            .min_by_key(|first| (shared(*first), first.abs_diff(last / 2)))
            .unwrap_or_default();
        for offset in first..first + STRIDE {
            let hash = hash(padded(&pattern[offset..]), self.width);
            self.hashes[usize::from(hash / 64)] |= 1 << (hash % 64);
            self.pieces.push(Piece {
                hash,
                pattern: position,
                offset,
            });
        }
    }

    #[inline]
    fn has(&self, hash: u16) -> bool {
        self.hashes[usize::from(hash / 64)] & 1 << (hash % 64) != 0
    }

    /// The places in the text where a piece may be, each with its hash.
    fn candidates(&self, text: &[u8]) -> Vec<(usize, u16)> {
        let mut candidates = Vec::new();
        let mut place = 0;
        while let Some(bytes) = text[place..].first_chunk() {
            let hash = hash(*bytes, self.width);
            if self.has(hash) {
                candidates.push((place, hash));
            }
            place += STRIDE;
        }
        let rest = (place..text.len()).step_by(STRIDE);
        candidates.extend(rest.map(|place| (place, hash(padded(&text[place..]), self.width))));
        candidates
    }
}

/// Of the first `width` bytes. The multiplication mixes them all into the top bits.
#[inline]
fn hash(bytes: [u8; 8], width: usize) -> u16 {
    let piece = u64::from_le_bytes(bytes) & u64::MAX >> (64 - 8 * width);
    (piece.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as u16
}

fn padded(bytes: &[u8]) -> [u8; 8] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use aho_corasick::AhoCorasick;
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
            let words = Vec::from_iter((0..count).map(|_| word(1..16)).collect::<IndexSet<_>>());
            // A long word is not there by chance.
            let text =
                String::from_iter(words.iter().flat_map(|whole| [word(0..5), whole.clone()]));
            let automaton = AhoCorasick::new(&words).unwrap();
            let expected = automaton.find_overlapping_iter(&text);
            let expected =
                Vec::from_iter(expected.map(|found| (found.pattern().as_usize(), found.range())));
            let found = Patterns::new(words.clone()).find_all(text.as_bytes(), |_| true);
            assert_eq!(found, expected, "{words:?} in {text}");
        }
    }
}
