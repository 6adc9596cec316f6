//! Replacing text in a file's bytes. Its encoding, its line endings and any invalid bytes stay.

use std::ops::Range;

use truth_model::finding::Fix;

use crate::encoding::{self, Encoding};

/// Returns the new bytes, and the fixes that were made. One is left out if the file no longer has
/// its old text, or if it overlaps another.
pub fn apply_fixes<'f>(bytes: &[u8], fixes: &[&'f Fix]) -> (Vec<u8>, Vec<&'f Fix>) {
    let text: Vec<char> = encoding::decode(bytes.to_vec()).chars().collect();
    let line_end = if text.contains(&'\n') { '\n' } else { '\r' };
    let after_line_ends = (1..=text.len()).filter(|index| text[index - 1] == line_end);
    let line_starts: Vec<usize> = std::iter::once(0).chain(after_line_ends).collect();
    let mut changes: Vec<_> = fixes
        .iter()
        .filter_map(|fix| Some((change(fix, &text, &line_starts)?, *fix)))
        .collect();
    changes.sort_by_key(|((range, _), _)| (range.start, range.end));
    changes.dedup_by(|(later, _), (earlier, _)| later.0.start <= earlier.0.end);

    let offsets = encoding::char_offsets(bytes);
    let mut edited = Vec::with_capacity(bytes.len());
    let mut copied_to = 0;
    for ((range, new_text), _) in &changes {
        edited.extend(&bytes[copied_to..offsets[range.start]]);
        edited.extend(Encoding::of(bytes).encode_without_mark(new_text));
        copied_to = offsets[range.end];
    }
    edited.extend(&bytes[copied_to..]);
    (edited, changes.into_iter().map(|(_, fix)| fix).collect())
}

/// The characters that a fix really changes, and their new text. So two fixes can each change their
/// own part of one link.
fn change(fix: &Fix, text: &[char], line_starts: &[usize]) -> Option<(Range<usize>, String)> {
    let start = line_starts.get(fix.range.line - 1)? + fix.range.column - 1;
    let old: Vec<char> = fix.old_text.chars().collect();
    let new: Vec<char> = fix.text.chars().collect();
    if !text.get(start..)?.starts_with(&old) {
        return None;
    }
    let is_same = |(left, right): &(&char, &char)| left == right;
    let head = old.iter().zip(&new).take_while(is_same).count();
    let tail = old[head..]
        .iter()
        .rev()
        .zip(new[head..].iter().rev())
        .take_while(is_same)
        .count();
    Some((
        start + head..start + old.len() - tail,
        new[head..new.len() - tail].iter().collect(),
    ))
}
