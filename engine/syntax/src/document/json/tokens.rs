//! JSON tokens with their places. The scanner of jsonc-parser accepts a little more than JSON even
//! with its strictest options, so the rest is refused here.

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseStringErrorKind, Scanner, ScannerOptions};
use truth_model::span::Span;

use crate::document::SyntaxError;

const STRICT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};
/// Stands for text that is no JSON token. The parser reports it, as it knows what was expected.
const INVALID: Token = Token::Word("");

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Strict,
    /// It allows `//`, `/* */` and `#` comments, and trailing commas.
    WithComments,
}

pub struct Tokens<'a> {
    text: &'a str,
    base: usize,
    dialect: Dialect,
    scanner: Scanner<'a>,
    /// Where in `text` the scanner started. It starts again after each `#` comment.
    scanner_offset: usize,
    /// The offsets of the current token in `text`.
    start: usize,
    end: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, base: usize, dialect: Dialect) -> Self {
        Self {
            text,
            base,
            dialect,
            scanner: Scanner::new(text, &STRICT),
            scanner_offset: 0,
            start: 0,
            end: 0,
        }
    }

    pub fn allows_trailing_commas(&self) -> bool {
        self.dialect == Dialect::WithComments
    }

    /// Returns the place of the current token.
    pub fn span(&self) -> Span {
        Span::new(self.start, self.end).shifted(self.base)
    }

    /// Returns an error at the current token.
    pub fn error(&self, message: &str) -> SyntaxError {
        self.error_at(self.start, message)
    }

    /// The end of the text is reported at its last byte, so that there is a line to show.
    fn error_at(&self, offset: usize, message: &str) -> SyntaxError {
        let offset = offset.min(self.text.len().saturating_sub(1));
        SyntaxError::new(message, Span::new(offset, offset + 1).shifted(self.base))
    }

    /// Moves to the next token. Returns `None` at the end of the text.
    pub fn advance(&mut self) -> Result<Option<Token<'a>>, SyntaxError> {
        loop {
            let scanned = self.scanner.scan();
            let previous_end = self.end;
            self.start = self.scanner_offset + self.scanner.token_start();
            self.end = self.scanner_offset + self.scanner.token_end();
            let gap = &self.text.as_bytes()[previous_end..self.start];
            if let Some(offset) = gap.iter().position(|byte| !is_json_whitespace(*byte)) {
                self.start = previous_end + offset;
                return Ok(Some(INVALID));
            }
            let allows_comments = self.dialect == Dialect::WithComments;
            match scanned {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) if allows_comments => {}
                Ok(token) => {
                    if matches!(token, Some(Token::String(_))) {
                        self.refuse_control_characters()?;
                    }
                    return Ok(token);
                }
                Err(_) if allows_comments && self.text[self.start..].starts_with('#') => {
                    self.skip_line();
                }
                Err(error) => return self.explain(&error).map_or(Ok(Some(INVALID)), Err),
            }
        }
    }

    fn skip_line(&mut self) {
        let rest = &self.text[self.start..];
        self.end = self.start + rest.find('\n').unwrap_or(rest.len());
        self.scanner_offset = self.end;
        self.scanner = Scanner::new(&self.text[self.end..], &STRICT);
    }

    fn refuse_control_characters(&self) -> Result<(), SyntaxError> {
        let written = &self.text.as_bytes()[self.start..self.end];
        // Looking for the lowest byte has no early exit, so it is vectorized.
        if written.iter().copied().fold(u8::MAX, u8::min) >= b' ' {
            return Ok(());
        }
        let valid_length = written.iter().take_while(|byte| **byte >= b' ').count();
        let message = "control character (\\u0000-\\u001F) found while parsing a string";
        Err(self.error_at(self.start + valid_length, message))
    }

    /// Describes a broken string or number. The scanner's own messages may quote the text.
    fn explain(&self, error: &ParseError) -> Option<SyntaxError> {
        let message = match error.kind() {
            ParseErrorKind::String(ParseStringErrorKind::UnterminatedStringLiteral) => {
                let line_break = self.refuse_control_characters().err();
                let at_end = || self.error_at(self.end, "EOF while parsing a string");
                return Some(line_break.unwrap_or_else(at_end));
            }
            ParseErrorKind::String(_) => "invalid escape",
            _ if self.text[self.start..].starts_with(is_number_start) => "invalid number",
            _ => return None,
        };
        Some(self.error_at(self.scanner_offset + error.range().start, message))
    }
}

fn is_json_whitespace(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

fn is_number_start(char: char) -> bool {
    char == '-' || char.is_ascii_digit()
}
