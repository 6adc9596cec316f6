//! When a line number was written. It means the line that had it then, so rewording its sentence
//! must not date it anew, and renumbering must, even to a number that the document had before.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::document_log::Edit;
use super::written::{Cited, CitingDocument};
use crate::cache::hash_of;
use crate::git::raw::Blob;

/// Stands for a line's text, whatever its numbers.
pub fn words_key(line: &str) -> u64 {
    let line = line.trim().trim_start_matches('\u{feff}');
    hash_of(&line.replace(|char: char| char.is_ascii_digit(), ""))
}

/// One place where a document cites a line of a file.
#[derive(Clone, Copy, PartialEq)]
struct Number {
    /// The first line, and the last if it is a range.
    lines: (usize, Option<usize>),
    words_key: u64,
}

impl Number {
    /// The text starts with the number.
    fn parse(text: &str, words_key: u64) -> Option<Self> {
        let split = |text: &str| {
            let length = text.bytes().take_while(u8::is_ascii_digit).count();
            Some((text[..length].parse().ok()?, length))
        };
        let (first, length) = split(text)?;
        let rest = text[length..].strip_prefix(['-', '–']);
        let last = rest.and_then(|rest| split(rest.trim_start_matches('L')));
        Some(Self {
            lines: (first, last.map(|(last, _)| last)),
            words_key,
        })
    }
}

/// The numbers that stand after each prefix, such as `a.ts:` or `a.ts#L`, in the document's order.
type Numbers = Vec<Vec<Number>>;

/// The line numbers in today's document and in its earlier versions.
#[derive(Default)]
pub struct LineNumbers<'c> {
    prefixes: IndexSet<&'c str>,
    /// For each reference that has a number, its prefix and its position in that one's list.
    places: HashMap<usize, (usize, usize)>,
    /// A program writes the document, and works all its numbers out at once.
    is_generated: bool,
    today: Numbers,
    by_blob: HashMap<Blob, Numbers>,
}

/// The commit that wrote a number.
pub struct NumberWritten<'e> {
    pub edit: &'e Edit,
    /// The first line that it gave, if today's document has another number in its place.
    pub replaced: Option<usize>,
}

impl<'c> LineNumbers<'c> {
    pub fn of(document: &'c CitingDocument) -> Self {
        let split = |cited: &'c Cited| {
            let words_key = cited.words_key?;
            let mark = cited.text.find([':', '#'])?;
            let start = mark + cited.text[mark..].find(|char: char| char.is_ascii_digit())?;
            let (prefix, number) = cited.text.split_at(start);
            Some((prefix, Number::parse(number, words_key)?))
        };
        let mut all = Self {
            is_generated: document.is_generated,
            ..Self::default()
        };
        for (reference, cited) in document.cited.iter().enumerate() {
            if let Some((prefix, number)) = split(cited) {
                let (list, _) = all.prefixes.insert_full(prefix);
                all.today.resize(all.prefixes.len(), Vec::new());
                all.places.insert(reference, (list, all.today[list].len()));
                all.today[list].push(number);
            }
        }
        all
    }

    pub fn has(&self, reference: usize) -> bool {
        self.places.contains_key(&reference)
    }

    pub fn add_version(&mut self, blob: Blob, text: &str) {
        let numbers_after = |prefix: &&str| {
            let number_at = |(start, _)| {
                let before: &str = &text[..start];
                let rest = text[start + prefix.len()..].split(['\n', '\r']).next()?;
                let line_start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
                let line = &text[line_start..start + prefix.len() + rest.len()];
                let is_whole =
                    !before.ends_with(|char: char| char.is_alphanumeric() || char == '/');
                Number::parse(rest, words_key(line)).filter(|_| is_whole)
            };
            text.match_indices(prefix).filter_map(number_at).collect()
        };
        self.by_blob
            .insert(blob, self.prefixes.iter().map(numbers_after).collect());
    }

    fn lines_in(&self, blob: Blob) -> impl Iterator<Item = (usize, Option<usize>)> {
        self.by_blob
            .get(&blob)
            .into_iter()
            .flatten()
            .flatten()
            .map(|number| number.lines)
    }

    /// Follows the number back through the edits, of which the newest is first. `None` if it is not
    /// committed, or if a version could not be read.
    pub fn written<'e>(&self, reference: usize, edits: &'e [Edit]) -> Option<NumberWritten<'e>> {
        let (list, position) = *self.places.get(&reference)?;
        let in_version = |blob: &Blob| Some(&self.by_blob.get(blob)?[list]);
        let mut blob = edits.first()?.blob;
        let (today, committed) = (&self.today[list], in_version(&blob)?);
        let (mut position, own) = (counterpart(today, position, committed)?, today[position]);
        let number = committed[position];
        let replaced = (number.lines != own.lines).then_some(number.lines.0);
        if replaced.is_some() && number.words_key != own.words_key {
            return None;
        }
        for edit in edits {
            if edit.blob != blob {
                continue;
            }
            let in_parent = |parent: &Blob| {
                let (new, old) = (in_version(&blob)?, in_version(parent)?);
                let found = counterpart(new, position, old)?;
                let is_regenerated =
                    self.is_generated && !self.lines_in(blob).eq(self.lines_in(*parent));
                (old[found].lines == number.lines && !is_regenerated).then_some((*parent, found))
            };
            match edit.old_blobs.iter().find_map(in_parent) {
                Some(earlier) => (blob, position) = earlier,
                None => return Some(NumberWritten { edit, replaced }),
            }
        }
        None
    }
}

/// Which of the old numbers stood in the place of this new one.
fn counterpart(new: &[Number], position: usize, old: &[Number]) -> Option<usize> {
    let own = new[position];
    if new == old {
        return Some(position);
    }
    let is_alike = |number: &Number| number.words_key == own.words_key;
    let count_alike = |numbers: &[Number]| numbers.iter().filter(|number| is_alike(number)).count();
    if count_alike(new) == count_alike(old) {
        let mut alike = (0..old.len()).filter(|index| is_alike(&old[*index]));
        return alike.nth(count_alike(&new[..position]));
    }
    let is_reworded = |number: &Number| number.lines == own.lines && !new.contains(number);
    (old.iter().position(|number| *number == own))
        .or((new.len() == old.len()).then_some(position))
        .or_else(|| old.iter().position(is_reworded))
}
