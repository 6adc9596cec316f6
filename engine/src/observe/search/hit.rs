//! One place where a searched text stands, and what stands around it.

use std::ops::Range;

/// How far to look around a hit, so that a minified file costs no more than any other.
const REACH: usize = 400;

pub struct Hit<'a> {
    pub path: &'a str,
    pub text: &'a [u8],
    pub range: Range<usize>,
}

/// What a hit shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    No,
    /// It might be what is claimed; a parser for the language could tell.
    Perhaps,
    Yes,
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

impl Hit<'_> {
    /// Whether no word goes on at either end. A flag also goes on through `-`.
    pub fn is_whole(&self, through_hyphen: bool) -> bool {
        // In JavaScript `$store` is another name than `store`; in PHP and shells it is the same.
        let has_dollar_names = || {
            matches!(
                crate::paths::extension(self.path),
                Some("js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx")
            )
        };
        let joins = |byte: u8| {
            is_word_byte(byte)
                || (through_hyphen && byte == b'-')
                || (byte == b'$' && has_dollar_names())
        };
        let continues = |edge: u8, next: Option<&u8>| {
            (is_word_byte(edge) || edge == b'-') && next.is_some_and(|it| joins(*it))
        };
        let Range { start, end } = self.range;
        !continues(self.text[start], self.text[..start].last())
            && (self.text[end..].starts_with(b"${")
                || !continues(self.text[end - 1], self.text.get(end)))
    }

    /// The hit with the rest of the word that it is in.
    pub fn widened(&self) -> Self {
        let length = |bytes: &mut dyn Iterator<Item = &u8>| {
            bytes
                .take(REACH)
                .take_while(|byte| is_word_byte(**byte))
                .count()
        };
        let (before, after) = (&self.text[..self.range.start], &self.text[self.range.end..]);
        Self {
            range: self.range.start - length(&mut before.iter().rev())
                ..self.range.end + length(&mut after.iter()),
            ..*self
        }
    }

    pub fn word(&self) -> String {
        String::from_utf8_lossy(&self.text[self.range.clone()]).into_owned()
    }

    pub fn before(&self) -> String {
        String::from_utf8_lossy(
            &self.text[self.range.start.saturating_sub(REACH)..self.range.start],
        )
        .into_owned()
    }

    pub fn after(&self) -> String {
        String::from_utf8_lossy(
            &self.text[self.range.end..(self.range.end + REACH).min(self.text.len())],
        )
        .into_owned()
    }

    pub fn file_has(&self, text: &str) -> bool {
        memchr::memmem::find(self.text, text.as_bytes()).is_some()
    }

    pub fn line(&self) -> usize {
        memchr::memchr_iter(b'\n', &self.text[..self.range.start]).count() + 1
    }
}

pub fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or_default()
}
