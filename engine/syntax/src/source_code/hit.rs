//! One occurrence of a searched text in a file, and the text around it.

use std::ops::Range;

use crate::paths;

/// How many bytes around a hit are read, so that a minified file costs no more than any other.
const CONTEXT_LENGTH: usize = 400;
/// In JavaScript `$store` is another name than `store`. In PHP and shells it is the same.
const DOLLAR_NAME_EXTENSIONS: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx"];

pub struct Hit<'a> {
    pub path: &'a str,
    /// The whole file.
    pub text: &'a [u8],
    pub range: Range<usize>,
}

/// Whether a hit is what was looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    No,
    /// Only a parser for the language could tell.
    Perhaps,
    Yes,
}

impl Hit<'_> {
    /// Whether the hit is not part of a longer word. For a flag, `-` joins words too.
    pub fn is_whole(&self, hyphen_joins: bool) -> bool {
        let is_joined = |edge: u8, neighbour: Option<&u8>| {
            (is_word_byte(edge) || edge == b'-')
                && neighbour.is_some_and(|byte| self.continues_word(*byte, hyphen_joins))
        };
        let Range { start, end } = self.range;
        let is_before_interpolation = self.text[end..].starts_with(b"${");
        !is_joined(self.text[start], self.text[..start].last())
            && (is_before_interpolation || !is_joined(self.text[end - 1], self.text.get(end)))
    }

    fn continues_word(&self, byte: u8, hyphen_joins: bool) -> bool {
        match byte {
            b'-' => hyphen_joins,
            b'$' => DOLLAR_NAME_EXTENSIONS.contains(&self.extension()),
            _ => is_word_byte(byte),
        }
    }

    /// Returns the hit with the rest of the word that it is in.
    pub fn widened(&self) -> Self {
        let start = self.range.start - word_length(self.bytes_before().iter().rev());
        let end = self.range.end + word_length(self.bytes_after().iter());
        Self {
            range: start..end,
            ..*self
        }
    }

    pub fn word(&self) -> String {
        String::from_utf8_lossy(&self.text[self.range.clone()]).into_owned()
    }

    /// Returns a few lines' worth of the text before the hit.
    pub fn before(&self) -> String {
        String::from_utf8_lossy(self.bytes_before()).into_owned()
    }

    /// Returns a few lines' worth of the text after the hit.
    pub fn after(&self) -> String {
        String::from_utf8_lossy(self.bytes_after()).into_owned()
    }

    fn bytes_before(&self) -> &[u8] {
        &self.text[self.range.start.saturating_sub(CONTEXT_LENGTH)..self.range.start]
    }

    fn bytes_after(&self) -> &[u8] {
        let end = self.text.len().min(self.range.end + CONTEXT_LENGTH);
        &self.text[self.range.end..end]
    }

    pub fn file_has(&self, text: &str) -> bool {
        memchr::memmem::find(self.text, text.as_bytes()).is_some()
    }

    pub fn line(&self) -> usize {
        memchr::memchr_iter(b'\n', &self.text[..self.range.start]).count() + 1
    }

    pub(super) fn extension(&self) -> &str {
        paths::extension(self.path).unwrap_or_default()
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn word_length<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take_while(|byte| is_word_byte(**byte)).count()
}

#[cfg(test)]
impl<'a> Hit<'a> {
    pub(super) fn first(path: &'a str, text: &'a str, word: &str) -> Option<Self> {
        let start = text.find(word)?;
        Some(Self {
            path,
            text: text.as_bytes(),
            range: start..start + word.len(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Hit;

    #[test]
    fn a_part_of_a_longer_name_is_not_whole() {
        for (path, text, expected) in [
            ("a.rs", "(store)", true),
            ("a.rs", "restore", false),
            ("a.rs", "store_all", false),
            ("a.php", "$store", true),
            ("a.ts", "$store", false),
            ("a.ts", "`store${id}`", true),
        ] {
            let hit = Hit::first(path, text, "store").unwrap();
            assert_eq!(hit.is_whole(false), expected, "{text} in {path}");
        }
    }
}
