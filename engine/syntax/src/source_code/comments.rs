//! Finds the comments in a source file. Strings are skipped, so that `"http://x"` starts none.

use std::ops::Range;

use memchr::memmem;

use super::language::{Dialect, Language};

/// After these, a `/` starts a regular expression and is not a division.
const BEFORE_OPERAND: &[u8] = b"(,=:[!&|?;";
/// After these, a string at the start of a line is part of an expression.
const CONTINUES_EXPRESSION: &[u8] = b"(,=[{\\+";

impl Language {
    /// Returns the places of the comments in a text, in order.
    pub fn comments(&self, text: &[u8]) -> Vec<Range<usize>> {
        let is_opener = self.opening_bytes();
        let mut comments = Vec::new();
        let mut offset = 0;
        while let Some(rest) = text.get(offset..)
            && let Some(skipped) = rest.iter().position(|byte| is_opener[usize::from(*byte)])
        {
            let start = offset + skipped;
            let (before, rest) = text.split_at(start);
            if let Some(length) = self.comment_length(before, rest) {
                offset = start + length;
                comments.push(start..offset);
            } else {
                offset = start + self.literal_length(before, rest).unwrap_or(1);
            }
        }
        comments
    }

    /// Marks the bytes that may start a comment or a literal, so that all others are passed fast.
    fn opening_bytes(&self) -> [bool; 256] {
        let block_openers = self.block_comments.iter().map(|(opener, _)| opener);
        let comment_openers = self.line_comments.iter().chain(block_openers);
        let literal_openers = self.quotes.iter().chain(self.long_quotes);
        let mut is_opener = [false; 256];
        for opener in comment_openers.chain(literal_openers).chain(&["\\", "'"]) {
            is_opener[usize::from(opener.as_bytes()[0])] = true;
        }
        is_opener
    }

    /// Returns the length of the comment at the start of `rest`, if there is one.
    fn comment_length(&self, before: &[u8], rest: &[u8]) -> Option<usize> {
        let mut blocks = self.block_comments.iter();
        if let Some((opener, closer)) = blocks.find(|(opener, _)| starts_with(rest, opener)) {
            if !self.may_start_block_comment(before) {
                return None;
            }
            let length = match self.dialect {
                Dialect::Rust => nested_block_length(rest, opener, closer),
                _ => block_length(rest, opener, closer),
            };
            return Some(length.unwrap_or(rest.len()));
        }
        if self.is_docstring(before, rest) {
            return self.literal_length(before, rest);
        }
        let is_line_comment =
            self.may_start_line_comment(before) && opener_at(rest, self.line_comments).is_some();
        is_line_comment.then(|| memchr::memchr(b'\n', rest).unwrap_or(rest.len()))
    }

    /// `src/*` in the text of a template opens nothing.
    fn may_start_block_comment(&self, before: &[u8]) -> bool {
        self.dialect != Dialect::JavaScript || !before.last().is_some_and(u8::is_ascii_alphanumeric)
    }

    fn may_start_line_comment(&self, before: &[u8]) -> bool {
        match self.dialect {
            Dialect::Shell => before
                .last()
                .is_none_or(|byte| byte.is_ascii_whitespace() || *byte == b';'),
            Dialect::JavaScript => !before.ends_with(b"http:") && !before.ends_with(b"https:"),
            _ => true,
        }
    }

    fn is_docstring(&self, before: &[u8], rest: &[u8]) -> bool {
        self.dialect == Dialect::Python
            && opener_at(rest, self.long_quotes).is_some()
            && expects_documentation(before)
    }

    /// Returns the length of the string, character, escape or regular expression at the start of
    /// `rest`, if there is one.
    fn literal_length(&self, before: &[u8], rest: &[u8]) -> Option<usize> {
        match (self.dialect, rest) {
            (_, [b'\\', ..]) => Some(2),
            (Dialect::Rust, [b'\'', b'\\', ..]) => quoted_length(rest, "'", Extent::OneLine),
            (Dialect::Rust, [b'\'', _, b'\'', ..]) => Some(3),
            (Dialect::Rust, [b'"', ..]) if let Some(closer) = raw_string_closer(before) => {
                block_length(rest, "\"", &closer)
            }
            (Dialect::Go, [b'`', ..]) => block_length(rest, "`", "`"),
            (Dialect::JavaScript, [b'/', ..]) if expects_operand(before) => {
                quoted_length(rest, "/", Extent::OneLine)
            }
            _ if let Some(quote) = opener_at(rest, self.long_quotes) => {
                quoted_length(rest, quote, Extent::ManyLines)
            }
            _ => quoted_length(rest, opener_at(rest, self.quotes)?, Extent::OneLine),
        }
    }
}

fn starts_with(text: &[u8], prefix: &str) -> bool {
    text.starts_with(prefix.as_bytes())
}

fn opener_at(text: &[u8], openers: &[&'static str]) -> Option<&'static str> {
    let mut openers = openers.iter().copied();
    openers.find(|opener| starts_with(text, opener))
}

fn block_length(text: &[u8], opener: &str, closer: &str) -> Option<usize> {
    let inside_length = memmem::find(&text[opener.len()..], closer.as_bytes())?;
    Some(opener.len() + inside_length + closer.len())
}

fn nested_block_length(text: &[u8], opener: &str, closer: &str) -> Option<usize> {
    let mut length = opener.len();
    let mut depth = 1;
    while depth > 0 {
        let rest = &text[length..];
        let next_closer = memmem::find(rest, closer.as_bytes())?;
        depth += memmem::find_iter(&rest[..next_closer], opener).count();
        depth -= 1;
        length += next_closer + closer.len();
    }
    Some(length)
}

#[derive(PartialEq)]
enum Extent {
    OneLine,
    ManyLines,
}

/// Returns the length of a literal with backslash escapes, or `None` if it does not close.
fn quoted_length(text: &[u8], quote: &str, extent: Extent) -> Option<usize> {
    let mut offset = quote.len();
    loop {
        offset += memchr::memchr3(quote.as_bytes()[0], b'\\', b'\n', text.get(offset..)?)?;
        match text[offset] {
            b'\\' => offset += 2,
            b'\n' if extent == Extent::OneLine => return None,
            _ if starts_with(&text[offset..], quote) => return Some(offset + quote.len()),
            _ => offset += 1,
        }
    }
}

/// After `r##`, a string ends at `"##`.
fn raw_string_closer(before: &[u8]) -> Option<String> {
    let backwards = before.iter().rev();
    let hashes = backwards.take_while(|byte| **byte == b'#').count();
    let is_raw = before[..before.len() - hashes].ends_with(b"r");
    is_raw.then(|| format!("\"{}", "#".repeat(hashes)))
}

fn expects_operand(before: &[u8]) -> bool {
    let code = before.trim_ascii_end();
    code.last().is_none_or(|byte| BEFORE_OPERAND.contains(byte)) || code.ends_with(b"return")
}

/// A string is documentation if it is a statement of its own, or follows Elixir's `@doc`.
fn expects_documentation(before: &[u8]) -> bool {
    let before = before.strip_suffix(b"r").unwrap_or(before);
    let code = before.trim_ascii_end();
    let Some(last_byte) = code.last() else {
        return true;
    };
    let starts_line = before[code.len()..].contains(&b'\n');
    code.ends_with(b"doc") || (starts_line && !CONTINUES_EXPRESSION.contains(last_byte))
}

#[cfg(test)]
mod tests {
    use super::Language;

    /// Each sample has `yes` only in code, and `no` only in comments.
    const SAMPLES: &[(&str, &str)] = &[
        ("a.rs", "fn f<'a>(x: &'a str) { let q = '\"'; yes } // no"),
        ("a.rs", "r#\"\" // yes\"#; /* /* no */ no */ yes"),
        ("a.ts", "const u = 'http://x' + yes; /* no */"),
        ("a.ts", "s.split(/[\"']\\/*/); yes // no\n`a\n// yes`"),
        ("a.tsx", "<p>it's src/* at https://x {yes}</p> {/* no */}"),
        ("a.py", "def f():\n  \"\"\"no\"\"\"\n  q = '#' + yes  # no"),
        ("a.py", "run(\n  \"\"\"yes\"\"\")"),
        ("a.go", "p := `C:\\` + yes // no"),
        ("a.sh", "echo $# ${#a} yes # no"),
        ("a.sql", "select '--' , yes -- no"),
        ("a.lua", "--[[ no\nno ]] yes -- no"),
        ("a.rb", "x = \"#{yes}\"\n=begin\nno\n=end\nyes"),
        ("a.html", "<!-- no --><a onclick=\"yes()\">"),
    ];

    #[test]
    fn comments_are_told_from_code() {
        for (file, text) in SAMPLES {
            let comments = Language::of(file).comments(text.as_bytes());
            let is_comment = |offset| comments.iter().any(|comment| comment.contains(&offset));
            for (offset, _) in text.match_indices("yes") {
                assert!(!is_comment(offset), "{file} at {offset}");
            }
            for (offset, _) in text.match_indices("no") {
                assert!(is_comment(offset), "{file} at {offset}");
            }
        }
    }
}
