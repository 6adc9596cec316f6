//! Dotenv files as people write them. The crates for this stop at `A=My Shop`, and quote values in
//! their errors.

use truth_model::secret::{Environment, Secret};

use crate::text::first_line;

const QUOTES: [char; 3] = ['"', '\'', '`'];
const BLANKS: [char; 2] = [' ', '\t'];
/// Variables are not expanded past this length, because each line can double the one before.
const MAX_EXPANDED_LENGTH: usize = 1 << 16;

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub value: Secret,
    pub line: usize,
    /// The number of bytes before the name on its line.
    pub indent: usize,
    /// It is written as `# NAME=value`.
    pub commented: bool,
    /// It is in single quotes, where `${NAME}` is plain text.
    is_literal: bool,
}

/// Says where the problem is, and never what is written there.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct DotenvError {
    pub line: usize,
    pub message: &'static str,
}

#[derive(Debug, Default)]
pub struct Dotenv {
    pub assignments: Vec<Assignment>,
    /// The lines that are neither an assignment nor a comment. Loaders skip them.
    pub stray_lines: Vec<usize>,
}

impl Dotenv {
    pub fn parse(text: &str) -> Result<Self, DotenvError> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut dotenv = Self::default();
        let mut rest = text.as_str();
        let mut line = 1;
        while !rest.is_empty() {
            let length = dotenv.read_entry(rest, line)?;
            line += rest[..length].matches('\n').count() + 1;
            rest = rest.get(length + 1..).unwrap_or_default();
        }
        Ok(dotenv)
    }

    /// Reads the line at the start of `text`, and more lines if a quoted value goes on. Returns
    /// their length without the last line break.
    fn read_entry(&mut self, text: &str, line: usize) -> Result<usize, DotenvError> {
        let line_text = first_line(text);
        let commented = line_text.trim_start().starts_with('#');
        let Some(head) = Head::parse(line_text, commented) else {
            if !commented && !line_text.trim().is_empty() {
                self.stray_lines.push(line);
            }
            return Ok(line_text.len());
        };
        let readable = if commented { line_text } else { text };
        let written = &readable[head.value_start..];
        let value = match read_value(written) {
            Some(value) => value,
            None if commented => ReadValue::default(),
            None => {
                let message = "a quote opens here and never closes";
                return Err(DotenvError { line, message });
            }
        };
        self.assignments.push(Assignment {
            name: head.name.to_owned(),
            value: Secret::new(value.text),
            line,
            indent: head.indent,
            commented,
            is_literal: written.trim_start().starts_with('\''),
        });
        let value_end = head.value_start + value.written_length;
        Ok(value_end + first_line(&text[value_end..]).len())
    }

    /// Returns the values that are set. The last assignment to a name wins. `${NAME}` is filled
    /// from earlier lines, then from `outer`, and stays as written if neither has it.
    pub fn environment(&self, outer: impl Fn(&str) -> Option<Secret>) -> Environment {
        let mut values = Environment::new();
        for assignment in &self.assignments {
            if assignment.commented {
                continue;
            }
            let look_up = |name: &str| values.get(name).cloned().or_else(|| outer(name));
            let value = if assignment.is_literal {
                assignment.value.clone()
            } else {
                expand(assignment.value.expose(), look_up)
            };
            values.insert(assignment.name.clone(), value);
        }
        values
    }

    /// Returns the file with only its names left, each at its own line and column. This is what a
    /// diagnostic may quote.
    pub fn names_only(&self) -> String {
        let mut text = String::new();
        let mut line = 1;
        for assignment in &self.assignments {
            text.push_str(&"\n".repeat(assignment.line - line));
            let mark = if assignment.commented { "#" } else { "" };
            let indent = assignment.indent;
            text.push_str(&format!("{mark:indent$}{}=…", assignment.name));
            line = assignment.line;
        }
        text
    }
}

/// Fills in each `${NAME}` and `${NAME:-default}`.
fn expand(value: &str, look_up: impl Fn(&str) -> Option<Secret>) -> Secret {
    let mut expanded = String::new();
    let mut rest = value;
    while let Some((before, opened)) = rest.split_once("${")
        && let Some((reference, after)) = opened.split_once('}')
    {
        expanded.push_str(before);
        match resolve(reference, &look_up) {
            Some(found) if expanded.len() + found.expose().len() <= MAX_EXPANDED_LENGTH => {
                expanded.push_str(found.expose());
            }
            _ => expanded.extend(["${", reference, "}"]),
        }
        rest = after;
    }
    Secret::new(expanded + rest)
}

fn resolve(reference: &str, look_up: impl Fn(&str) -> Option<Secret>) -> Option<Secret> {
    let Some((name, default)) = reference.split_once(":-") else {
        return look_up(reference);
    };
    let found = look_up(name).filter(|value| !value.expose().is_empty());
    Some(found.unwrap_or_else(|| Secret::new(default)))
}

/// The part of an assignment before its value, such as `export NAME=`.
struct Head<'a> {
    indent: usize,
    name: &'a str,
    value_start: usize,
}

impl<'a> Head<'a> {
    fn parse(line: &'a str, commented: bool) -> Option<Self> {
        let content = line.trim_start_matches(|char: char| char.is_whitespace() || char == '#');
        let from_name = without_export(content);
        let name_length = from_name.find(|char| !is_name_character(char))?;
        let (name, after_name) = from_name.split_at(name_length);
        let value = match after_name.trim_start().strip_prefix('=') {
            Some(value) => value,
            None if commented => return None,
            None => after_name.strip_prefix(": ")?,
        };
        // In a comment, `default=3` is prose and `TRACE=1` is a variable.
        let is_prose = commented && name.contains(char::is_lowercase);
        if is_prose || !name.contains(char::is_alphabetic) {
            return None;
        }
        Some(Self {
            indent: line.len() - from_name.len(),
            name,
            value_start: line.len() - value.len(),
        })
    }
}

fn without_export(text: &str) -> &str {
    match text.strip_prefix("export") {
        Some(rest) if rest.starts_with(BLANKS) => rest.trim_start(),
        _ => text,
    }
}

fn is_name_character(char: char) -> bool {
    char.is_alphanumeric() || matches!(char, '_' | '.' | '-')
}

#[derive(Default)]
struct ReadValue {
    text: String,
    /// The number of bytes that it takes in the file.
    written_length: usize,
}

/// Reads the value at the start of `written`. Returns `None` if a quote never closes.
fn read_value(written: &str) -> Option<ReadValue> {
    let line = first_line(written);
    let whole_line = |text: &str| ReadValue {
        text: text.to_owned(),
        written_length: line.len(),
    };
    let trimmed = written.trim_start_matches(BLANKS);
    let Some(quote) = QUOTES.into_iter().find(|quote| trimmed.starts_with(*quote)) else {
        return Some(whole_line(without_comment(line)));
    };
    let (inside, after) = split_at_closing_quote(&trimmed[1..], quote)?;
    if is_end_of_value(after) {
        let text = match quote {
            '"' => unescape(inside),
            _ => inside.to_owned(),
        };
        return Some(ReadValue {
            text,
            written_length: written.len() - after.len(),
        });
    }
    // On a later line, what looked like the closing quote opens the next value.
    if inside.contains('\n') {
        return None;
    }
    // Loaders keep `"a" and "b"` whole, apart from the outermost quotes.
    Some(whole_line(without_quotes(without_comment(line), quote)))
}

/// Splits the text that follows an opening quote at the closing one, which is in neither half.
fn split_at_closing_quote(text: &str, quote: char) -> Option<(&str, &str)> {
    let line_length = first_line(text).len();
    let mut candidates = text
        .match_indices(quote)
        .map(|(offset, _)| (&text[..offset], &text[offset + 1..]));
    candidates.find(|(inside, after)| {
        // `"C:\app\"` ends at its quote, although the quote looks escaped.
        let ends_first_line = || inside.len() < line_length && is_end_of_value(after);
        !ends_with_escape(inside) || ends_first_line()
    })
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

fn without_comment(line: &str) -> &str {
    let comment_starts = [" #", "\t#"].into_iter().filter_map(|mark| line.find(mark));
    line[..comment_starts.min().unwrap_or(line.len())].trim()
}

fn without_quotes(text: &str, quote: char) -> &str {
    let opened = text.strip_prefix(quote);
    let inside = opened.and_then(|rest| rest.strip_suffix(quote));
    inside.unwrap_or(text)
}

/// An unknown escape stays as it is written.
fn unescape(text: &str) -> String {
    let unescape_part = |part: &str| {
        part.replace("\\n", "\n")
            .replace("\\r", "\r")
            .replace("\\t", "\t")
            .replace("\\\"", "\"")
    };
    let parts: Vec<String> = text.split("\\\\").map(unescape_part).collect();
    parts.join("\\")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> String {
        Dotenv::parse(text).unwrap().environment(|_| None)["V"]
            .expose()
            .to_owned()
    }

    #[test]
    fn values_read_as_loaders_read_them() {
        for (text, expected) in [
            ("export\tV = two words  # why", "two words"),
            ("V=a#b", "a#b"),
            ("V= # none", ""),
            ("V='x # y' # why", "x # y"),
            ("V=\"say \\\"hi\\\"\\n\"", "say \"hi\"\n"),
            ("V=\"C:\\app\\\"\nW=\"x\"", "C:\\app\\"),
            ("V=\"one\r\nW=two\"\r\n", "one\nW=two"),
            ("V=1\rV=2\r", "2"),
            ("V=`it's \"so\"`", "it's \"so\""),
            (
                "H=db\nV=pg://${H}:${P:-5432}/${NONE}",
                "pg://db:5432/${NONE}",
            ),
            ("H=db\nV='${H}'", "${H}"),
            ("not an assignment\nV: yes\n# V=no", "yes"),
        ] {
            assert_eq!(value(text), expected, "{text}");
        }
    }

    #[test]
    fn a_quote_left_open_does_not_swallow_the_next_value() {
        assert_eq!(
            Dotenv::parse("A=1\nB=\"open\nC=\"x\"\n").unwrap_err().line,
            2
        );
    }

    #[test]
    fn any_text_parses_or_is_refused_and_no_value_survives_in_the_names() {
        let pieces = [
            "A", "=", "=zz", "\"", "'", "\\", "\n", "\r", " ", "#", "é", "${", "}", "export ",
            "\u{a0}",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..14))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            if let Ok(dotenv) = Dotenv::parse(&text) {
                dotenv.environment(|_| None);
                assert!(!dotenv.names_only().contains("zz"), "{text:?}");
            }
        }
    }
}
