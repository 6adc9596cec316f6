//! The text of a script or a module, and the way from rhai's positions to spans.

use std::path::{Path, PathBuf};

use rhai::Position;
use truth_model::source_map::{Quote, SourceMap};
use truth_model::span::Span;
use truth_observe::io_error::ReadError;
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::Workspace;
use truth_syntax::document::Node;

pub struct ScriptText {
    /// The name that reports give to its file. It is empty for a script in a manifest.
    pub name: String,
    pub code: String,
    /// Its imports are relative to this folder.
    pub(super) folder: PathBuf,
    /// The address of its first byte.
    base: usize,
    /// For a script in a manifest, the string that holds it.
    inline: Option<TomlString>,
}

impl ScriptText {
    /// Adds the script to `sources` as a file of its own.
    pub fn new(name: String, code: String, folder: &Path, sources: &mut SourceMap) -> Self {
        let source = sources.add(name.clone(), code.clone(), Quote::Script);
        Self {
            name,
            code,
            folder: folder.to_owned(),
            base: source.base,
            inline: None,
        }
    }

    pub fn read(
        workspace: &Workspace,
        path: &Path,
        name: String,
        sources: &mut SourceMap,
    ) -> Result<Self, ReadError> {
        let code = workspace
            .read_text(path, MANIFEST_LIMIT)
            .map_err(|error| ReadError::new(&name, error))?;
        let folder = path.parent().unwrap_or(path);
        Ok(Self::new(name, code, folder, sources))
    }

    /// A script that is the value of `node`, a string in a manifest.
    pub fn inline(code: String, node: &Node, folder: &Path, sources: &SourceMap) -> Self {
        let quoted = sources.text(Span::new(node.value_start, node.span.end));
        let body = after_opening_quotes(quoted);
        Self {
            name: String::new(),
            code,
            folder: folder.to_owned(),
            base: node.value_start + quoted.len() - body.len(),
            inline: Some(TomlString {
                body: body.to_owned(),
                has_escapes: quoted.starts_with('"'),
            }),
        }
    }

    pub fn is_inline(&self) -> bool {
        self.inline.is_some()
    }

    /// A position as an offset in `code`.
    pub(super) fn offset(&self, position: Position) -> Option<usize> {
        let lines_before = self.code.split_inclusive('\n').take(position.line()? - 1);
        let line_start: usize = lines_before.map(str::len).sum();
        let column = position.position().unwrap_or(1);
        let chars_before = self.code[line_start..].chars().take(column - 1);
        Some(line_start + chars_before.map(char::len_utf8).sum::<usize>())
    }

    /// The span of the word at a position, or of one byte if no word starts there.
    pub fn word_span(&self, position: Position) -> Option<Span> {
        let offset = self.offset(position)?;
        let word = first_word(&self.code[offset..]);
        Some(self.span(offset, word.len().max(1)))
    }

    /// The span that starts at an offset in `code`.
    pub(super) fn span(&self, offset: usize, length: usize) -> Span {
        let written_offset = match &self.inline {
            Some(string) => string.written_length(&self.code[..offset]),
            None => offset,
        };
        Span::new(0, length).shifted(self.base + written_offset)
    }
}

pub fn is_word_char(char: char) -> bool {
    char.is_alphanumeric() || char == '_'
}

/// The word that a text starts with. It may be empty.
pub fn first_word(text: &str) -> &str {
    let end = text.find(|char| !is_word_char(char));
    &text[..end.unwrap_or(text.len())]
}

fn after_opening_quotes(quoted: &str) -> &str {
    match quoted.split_at_checked(3) {
        // TOML drops a line break that directly follows three quotes.
        Some(("'''" | "\"\"\"", body)) => body
            .strip_prefix("\r\n")
            .or(body.strip_prefix('\n'))
            .unwrap_or(body),
        _ => quoted.get(1..).unwrap_or_default(),
    }
}

/// A string as the manifest writes it. An escape is longer than the character that it stands for.
struct TomlString {
    /// The text after the opening quotes.
    body: String,
    has_escapes: bool,
}

impl TomlString {
    /// How many bytes of `body` it takes to write this start of the string's value.
    fn written_length(&self, start_of_value: &str) -> usize {
        let mut rest = self.body.as_str();
        for char in start_of_value.chars() {
            rest = self.skip_continuations(rest);
            let length = match rest.as_bytes() {
                [b'\\', b'u', ..] if self.has_escapes => r"\u0000".len(),
                [b'\\', b'U', ..] if self.has_escapes => r"\U00000000".len(),
                [b'\\', b'x', ..] if self.has_escapes => r"\x00".len(),
                [b'\\', ..] if self.has_escapes => r"\n".len(),
                [b'\r', b'\n', ..] if char == '\n' => "\r\n".len(),
                _ => char.len_utf8(),
            };
            rest = rest.get(length..).unwrap_or_default();
        }
        self.body.len() - rest.len()
    }

    /// A backslash at the end of a line removes all the white space after it.
    fn skip_continuations<'a>(&self, mut rest: &'a str) -> &'a str {
        while self.has_escapes
            && let Some(after_backslash) = rest.strip_prefix('\\')
            && after_backslash.starts_with(char::is_whitespace)
        {
            rest = after_backslash.trim_start();
        }
        rest
    }
}
