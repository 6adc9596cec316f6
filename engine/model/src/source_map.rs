//! The texts that claims were read from, and the way from a span to a line and column.

use std::ops;
use std::sync::OnceLock;

use crate::span::{Location, Range, Span};

/// What kind of text a file is, which decides what a diagnostic masks in a line that it quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quote {
    /// Keys and values, in TOML, YAML or JSON.
    Data,
    Script,
    Prose,
}

#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
    pub quote: Quote,
    /// Where the text starts in the shared address space.
    pub base: usize,
    index: OnceLock<LineIndex>,
}

/// Characters are counted in blocks of this many bytes, so that finding a column stays cheap in a
/// document that is one very long line.
const BLOCK_SIZE: usize = 256;

#[derive(Debug)]
struct LineIndex {
    line_starts: Vec<usize>,
    chars_before_block: Vec<usize>,
}

impl LineIndex {
    fn of(bytes: &[u8]) -> Self {
        let mut line_starts = vec![0];
        line_starts.extend(memchr::memchr_iter(b'\n', bytes).map(|newline| newline + 1));

        let mut chars_before_block = vec![0];
        let mut total = 0;
        for block in bytes.chunks(BLOCK_SIZE) {
            total += count_chars(block);
            chars_before_block.push(total);
        }
        Self {
            line_starts,
            chars_before_block,
        }
    }
}

fn count_chars(utf8: &[u8]) -> usize {
    let is_continuation = |byte: u8| byte & 0xC0 == 0x80;
    utf8.iter().filter(|byte| !is_continuation(**byte)).count()
}

impl SourceFile {
    fn index(&self) -> &LineIndex {
        self.index
            .get_or_init(|| LineIndex::of(self.text.as_bytes()))
    }

    fn chars_before(&self, offset: usize) -> usize {
        let block = offset / BLOCK_SIZE;
        let within_block = &self.text.as_bytes()[block * BLOCK_SIZE..offset];
        self.index().chars_before_block[block] + count_chars(within_block)
    }

    fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let line_starts = &self.index().line_starts;
        let line = line_starts.partition_point(|start| *start <= offset);
        let column = self.chars_before(offset) - self.chars_before(line_starts[line - 1]) + 1;
        (line, column)
    }

    /// The span's offsets in `text`, on character boundaries.
    pub fn range(&self, span: Span) -> ops::Range<usize> {
        let local = |offset: usize| {
            self.text
                .floor_char_boundary(offset.saturating_sub(self.base))
        };
        local(span.start)..local(span.end.max(span.start))
    }

    /// The offsets of a line in `text`, without its line ending. The first line is 1.
    pub fn line(&self, number: usize) -> Option<ops::Range<usize>> {
        let line_starts = &self.index().line_starts;
        let start = *line_starts.get(number.checked_sub(1)?)?;
        let end = line_starts.get(number).copied().unwrap_or(self.text.len());
        let content = self.text[start..end].trim_end_matches(['\r', '\n']);
        Some(start..start + content.len())
    }

    pub fn locate(&self, span: Span) -> Location {
        let (line, column) = self.line_and_column(self.range(span).start);
        Location {
            file: self.name.clone(),
            line,
            column,
        }
    }

    pub fn locate_range(&self, span: Span) -> Range {
        let offsets = self.range(span);
        let (line, column) = self.line_and_column(offsets.start);
        let (end_line, end_column) = self.line_and_column(offsets.end);
        Range {
            line,
            column,
            end_line,
            end_column,
        }
    }
}

#[derive(Debug, Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
}

impl SourceMap {
    pub fn add(&mut self, name: String, text: String, quote: Quote) -> &SourceFile {
        // Address 0 is `Span::NOWHERE`, and a gap keeps one file's end apart from the next file.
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

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.name.as_str())
    }

    /// The text of the line in which a span starts.
    pub fn line_at(&self, span: Span) -> Option<&str> {
        let file = self.file(span)?;
        Some(&file.text[file.line(file.locate(span).line)?])
    }

    pub fn latest(&self) -> Option<&SourceFile> {
        self.files.last()
    }

    /// The names of the Markdown documents, in the order in which they were read.
    pub fn prose_names(&self) -> Vec<&str> {
        let documents = self.files.iter().filter(|file| file.quote == Quote::Prose);
        documents.map(|file| file.name.as_str()).collect()
    }

    pub fn file(&self, span: Span) -> Option<&SourceFile> {
        let files_before = self.files.partition_point(|file| file.base <= span.start);
        self.files[..files_before].last()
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
        sources.add("first".into(), "other\n".into(), Quote::Data);
        let base = sources.add("second".into(), text.clone(), Quote::Data).base;

        let mut expected = Location::line_of("second", 1);
        for (offset, char) in text.char_indices() {
            let span = Span::new(offset, offset).shifted(base);
            assert_eq!(sources.locate(span).as_ref(), Some(&expected));
            expected.column += 1;
            if char == '\n' {
                expected = Location::line_of("second", expected.line + 1);
            }
        }
        assert_eq!(sources.locate(Span::NOWHERE), None);
    }

    #[test]
    fn a_range_ends_just_past_its_last_character() {
        let mut sources = SourceMap::default();
        let file = sources.add("a".into(), "é = [\n  ☕]\n".into(), Quote::Data);
        let list = Span::new(5, 13).shifted(file.base);
        assert_eq!(
            file.locate_range(list),
            Range {
                line: 1,
                column: 5,
                end_line: 2,
                end_column: 5
            }
        );
    }
}
