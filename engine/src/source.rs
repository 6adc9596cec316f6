//! The texts that claims were read from, and places in them.

use std::sync::OnceLock;

use serde::Serialize;

/// A range of bytes. All files share one address space, so a span also tells its file and survives merging.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// The place of what came from the command line.
    pub const NOWHERE: Span = Span { start: 0, end: 0 };

    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn shifted(self, by: usize) -> Self {
        Self::new(self.start + by, self.end + by)
    }

    pub fn joined(self, other: Span) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }
}

/// A place as reports give it. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl Location {
    pub fn line_of(file: impl Into<String>, line: usize) -> Self {
        Self {
            file: file.into(),
            line,
            column: 1,
        }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// How much of a file a diagnostic may quote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quote {
    /// The line and the one before it: for files written for `truth`.
    WithContext,
    /// Only the line, as its neighbours may be private.
    LineOnly,
}

#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
    pub quote: Quote,
    /// Where the text starts in the shared address space.
    pub base: usize,
    index: OnceLock<Index>,
}

/// Keeps a look-up cheap even in a document that is one very long line.
#[derive(Debug)]
struct Index {
    line_starts: Vec<usize>,
    chars_before_block: Vec<usize>,
}

const BLOCK: usize = 256;

fn count_chars(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| **byte & 0xC0 != 0x80).count()
}

impl SourceFile {
    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let running_total = bytes.chunks(BLOCK).scan(0, |total, block| {
                *total += count_chars(block);
                Some(*total)
            });
            Index {
                line_starts: [0]
                    .into_iter()
                    .chain(memchr::memchr_iter(b'\n', bytes).map(|at| at + 1))
                    .collect(),
                chars_before_block: [0].into_iter().chain(running_total).collect(),
            }
        })
    }

    fn chars_before(&self, offset: usize) -> usize {
        let block = offset / BLOCK;
        self.index().chars_before_block[block]
            + count_chars(&self.text.as_bytes()[block * BLOCK..offset])
    }

    /// The span's offsets in `text`, on character boundaries.
    pub fn range(&self, span: Span) -> std::ops::Range<usize> {
        let local = |offset: usize| {
            self.text
                .floor_char_boundary(offset.saturating_sub(self.base))
        };
        local(span.start)..local(span.end.max(span.start))
    }

    /// The offsets of a line (from 1) in `text`, without its ending.
    pub fn line(&self, number: usize) -> Option<std::ops::Range<usize>> {
        let starts = &self.index().line_starts;
        let start = *starts.get(number.checked_sub(1)?)?;
        let end = starts.get(number).copied().unwrap_or(self.text.len());
        Some(start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len())
    }

    pub fn locate(&self, span: Span) -> Location {
        let offset = self.range(span).start;
        let starts = &self.index().line_starts;
        let line = starts.partition_point(|start| *start <= offset);
        let column = self.chars_before(offset) - self.chars_before(starts[line - 1]) + 1;
        Location {
            file: self.name.clone(),
            line,
            column,
        }
    }
}

#[derive(Debug, Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
}

impl SourceMap {
    pub fn add(&mut self, name: String, text: String, quote: Quote) -> &SourceFile {
        let base = self
            .files
            .last()
            .map_or(1, |last| last.base + last.text.len() + 1);
        self.files.push(SourceFile {
            name,
            text,
            quote,
            base,
            index: OnceLock::new(),
        });
        &self.files[self.files.len() - 1]
    }

    pub fn file(&self, span: Span) -> Option<&SourceFile> {
        self.files.get(
            self.files
                .partition_point(|file| file.base <= span.start)
                .checked_sub(1)?,
        )
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span)
            .map_or("", |file| &file.text[file.range(span)])
    }

    pub fn locate(&self, span: Span) -> Option<Location> {
        Some(self.file(span)?.locate(span))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_is_located_as_counting_from_the_top_would() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = [
            "a",
            "é",
            "☕",
            "bcdefghijklmnop",
            "xyzxyzxyzxyzxyzxyzxyzxyzxyzxyz",
            "\n",
        ];
        let text: String = (0..400)
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        let mut sources = SourceMap::default();
        sources.add("first".into(), "other\n".into(), Quote::LineOnly);
        let base = sources
            .add("second".into(), text.clone(), Quote::LineOnly)
            .base;
        let (mut line, mut column) = (1, 1);
        for (offset, char) in text.char_indices() {
            let found = sources.locate(Span::new(offset, offset).shifted(base));
            assert_eq!(
                found,
                Some(Location {
                    file: "second".into(),
                    line,
                    column
                })
            );
            (line, column) = if char == '\n' {
                (line + 1, 1)
            } else {
                (line, column + 1)
            };
        }
        assert_eq!(sources.locate(Span::NOWHERE), None);
    }
}
