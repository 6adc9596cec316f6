//! How a value is written: where it ends, and in which quotes it stands.

use truth_model::secret::Secret;

use crate::text::first_line;

const QUOTES: [char; 3] = ['"', '\'', '`'];
pub const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Debug)]
pub struct Written {
    /// All that follows the `=` on its line.
    pub line: Secret,
    pub quoting: Quoting,
}

#[derive(Debug)]
pub enum Quoting {
    None,
    Closed {
        quote: char,
        inside: Secret,
        /// More than a comment follows the closing quote, as in `"a" and "b"`.
        has_more: bool,
    },
    Open(char),
}

impl Written {
    /// Reads the value at the start of `text`, and returns how many bytes it takes.
    pub fn read(text: &str) -> (Self, usize) {
        let line = first_line(text);
        let trimmed = text.trim_start_matches(BLANKS);
        let quote = QUOTES.into_iter().find(|quote| trimmed.starts_with(*quote));
        let (quoting, length) =
            match quote.map(|quote| (quote, split_at_closing_quote(&trimmed[1..], quote))) {
                None => (Quoting::None, line.len()),
                // On a later line, a quote with more behind it opens the next value.
                Some((quote, Some((inside, after))))
                    if is_end_of_value(after) || !inside.contains('\n') =>
                {
                    let quoting = Quoting::Closed {
                        quote,
                        inside: Secret::new(inside),
                        has_more: !is_end_of_value(after),
                    };
                    (quoting, text.len() - after.len())
                }
                Some((quote, _)) => (Quoting::Open(quote), line.len()),
            };
        let line = Secret::new(line);
        (Self { line, quoting }, length)
    }

    pub fn open_quote(&self) -> Option<char> {
        match self.quoting {
            Quoting::Open(quote) => Some(quote),
            Quoting::None | Quoting::Closed { .. } => None,
        }
    }

    /// Without its quotes and its comment.
    pub fn plain(&self) -> &str {
        match &self.quoting {
            Quoting::Closed {
                inside,
                has_more: false,
                ..
            } => inside.expose(),
            _ => before_comment(self.line.expose(), &[" #", "\t#"]),
        }
    }
}

/// The line up to the first of the marks, without white space at its ends.
pub fn before_comment<'a>(line: &'a str, marks: &[&str]) -> &'a str {
    let comment_starts = marks.iter().filter_map(|mark| line.find(mark));
    line[..comment_starts.min().unwrap_or(line.len())].trim()
}

/// Splits the text that follows an opening quote at the closing one, which is in neither half.
fn split_at_closing_quote(text: &str, quote: char) -> Option<(&str, &str)> {
    let line_length = first_line(text).len();
    let split_at = |(offset, _): (usize, &str)| (&text[..offset], &text[offset + 1..]);
    let mut candidates = text.match_indices(quote).map(split_at);
    let unescaped = candidates.find(|(inside, _)| !ends_with_escape(inside));
    if unescaped.is_some_and(|(inside, _)| inside.len() < line_length) {
        return unescaped;
    }
    // `"C:\app\"` ends at its quote, although the quote looks escaped.
    let mut on_first_line = text[..line_length].match_indices(quote).map(split_at);
    on_first_line
        .find(|(_, after)| is_end_of_value(after))
        .or(unescaped)
}

fn ends_with_escape(text: &str) -> bool {
    let backslashes = text.len() - text.trim_end_matches('\\').len();
    backslashes % 2 == 1
}

/// Whether nothing but a comment is left on the line.
fn is_end_of_value(after: &str) -> bool {
    let after = after.trim_start_matches(BLANKS);
    after.is_empty() || after.starts_with(['#', '\n'])
}
