//! Where each line of a file is in a later version of it.

use std::collections::{HashMap, HashSet};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::diff::{likeness, words};

/// A line with fewer letters and digits, such as `end`, could be any of many.
const MIN_DISTINCTIVE_LENGTH: usize = 4;
/// A line that was edited keeps this share of its words.
const MIN_LIKENESS: f64 = 0.6;
/// An edited line is looked for among so many of the lines that replaced it.
const MAX_CANDIDATES: usize = 200;

/// Lines are numbered from 1.
pub struct LineMap {
    before: Vec<String>,
    after: Vec<String>,
    operations: Vec<DiffOp>,
    /// The later index of each line that stands once in both versions.
    unique: HashMap<String, usize>,
}

impl LineMap {
    pub fn between(before: &str, after: &str) -> Self {
        let lines = |text: &str| -> Vec<String> {
            text.lines().map(|line| line.trim().to_owned()).collect()
        };
        let (before, after) = (lines(before), lines(after));
        let once_before = once_in(&before);
        let unique = once_in(&after)
            .into_iter()
            .filter(|(line, _)| once_before.contains_key(line));
        Self {
            operations: capture_diff_slices(Algorithm::Patience, &before, &after),
            unique: unique
                .map(|(line, index)| (line.to_owned(), index))
                .collect(),
            before,
            after,
        }
    }

    /// Whether the old line says enough to be told from others.
    pub fn is_distinctive(&self, number: usize) -> bool {
        let line = self.before.get(number.wrapping_sub(1));
        line.is_some_and(|line| {
            line.matches(char::is_alphanumeric).count() >= MIN_DISTINCTIVE_LENGTH
        })
    }

    /// The number that a line has afterwards, if it was kept as it was.
    pub fn kept(&self, number: usize) -> Option<usize> {
        let index = number.checked_sub(1)?;
        if let Some(later) = self.unique.get(self.before.get(index)?) {
            return Some(later + 1);
        }
        let operation = self.operation_at(index)?;
        let is_kept = matches!(operation, DiffOp::Equal { .. });
        is_kept.then(|| number - operation.old_range().start + operation.new_range().start)
    }

    /// As `kept`, or else the number of the line that it was most likely edited into.
    pub fn kept_or_edited(&self, number: usize) -> Option<usize> {
        let index = number.checked_sub(1)?;
        self.kept(number).or_else(|| {
            let old: HashSet<&str> = words(self.before.get(index)?).collect();
            let candidates = self.operation_at(index)?.new_range().take(MAX_CANDIDATES);
            let same_place = (index < self.after.len()).then_some(index);
            // The last of equals wins.
            let scored = candidates
                .chain(same_place)
                .map(|later| (likeness(&old, &words(&self.after[later]).collect()), later));
            let (best, later) = scored.max_by(|left, right| left.0.total_cmp(&right.0))?;
            (best >= MIN_LIKENESS).then_some(later + 1)
        })
    }

    fn operation_at(&self, index: usize) -> Option<&DiffOp> {
        let position = self
            .operations
            .partition_point(|operation| operation.old_range().end <= index);
        self.operations.get(position)
    }
}

fn once_in(lines: &[String]) -> HashMap<&str, usize> {
    let mut places: HashMap<&str, Option<usize>> = HashMap::new();
    for (index, line) in lines.iter().enumerate() {
        places
            .entry(line)
            .and_modify(|place| *place = None)
            .or_insert(Some(index));
    }
    places
        .into_iter()
        .filter_map(|(line, place)| Some((line, place?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::LineMap;

    #[test]
    fn a_line_is_followed_through_moves_and_small_edits() {
        for (before, after, kept, edited) in [
            ("total()", "x\n  total()", Some(2), Some(2)),
            ("total()", "total()\nx", Some(1), Some(1)),
            ("fn total(cart)", "x\nfn total(cart, tax)", None, Some(2)),
            ("total()", "other()", None, None),
        ] {
            let map = LineMap::between(before, after);
            assert_eq!(
                (map.kept(1), map.kept_or_edited(1)),
                (kept, edited),
                "{after}"
            );
        }
    }
}
