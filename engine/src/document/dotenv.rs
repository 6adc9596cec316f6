//! Dotenv files as people write them. The crates for this stop at `A=My Shop` and quote values in their errors.

use crate::secret::{Environment, Secret};

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub value: Secret,
    pub line: usize,
    /// The bytes before the name on its line.
    pub indent: usize,
    /// Written as `# NAME=value`.
    pub commented: bool,
    /// In single quotes, where `${NAME}` is plain text.
    literal: bool,
}

/// Says where, and never what stands there.
#[derive(Debug, PartialEq)]
pub struct DotenvError {
    pub line: usize,
    pub message: &'static str,
}

#[derive(Debug, Default)]
pub struct Dotenv {
    pub assignments: Vec<Assignment>,
    /// Lines that are neither an assignment nor a comment. Loaders pass over them.
    pub stray_lines: Vec<usize>,
}

impl Dotenv {
    pub fn parse(text: &str) -> Result<Self, DotenvError> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut dotenv = Self::default();
        let (mut rest, mut line) = (text.as_str(), 1);
        while !rest.is_empty() {
            let first = rest.split('\n').next().unwrap_or_default();
            let commented = first.trim_start().starts_with('#');
            let mut used = first.len();
            match split_name(first, commented) {
                Some((indent, name, value_start)) => {
                    let after = if commented {
                        &first[value_start..]
                    } else {
                        &rest[value_start..]
                    };
                    let unclosed = DotenvError {
                        line,
                        message: "a quote opens here and never closes",
                    };
                    let (value, length) = read_value(after)
                        .or(commented.then(Default::default))
                        .ok_or(unclosed)?;
                    used = value_start + length;
                    used += rest[used..].find('\n').unwrap_or(rest.len() - used);
                    let (name, value) = (name.to_owned(), Secret::new(value));
                    let literal = after.trim_start().starts_with('\'');
                    dotenv.assignments.push(Assignment {
                        name,
                        value,
                        line,
                        indent,
                        commented,
                        literal,
                    });
                }
                None if commented || first.trim().is_empty() => {}
                None => dotenv.stray_lines.push(line),
            }
            line += rest[..used].matches('\n').count() + 1;
            rest = rest.get(used + 1..).unwrap_or_default();
        }
        Ok(dotenv)
    }

    /// The values that are set; the last one of a name wins. `${NAME}` is filled from earlier lines, then from
    /// `outer`, and stays as written where neither has it.
    pub fn environment(&self, outer: impl Fn(&str) -> Option<Secret>) -> Environment {
        let mut values = Environment::new();
        for Assignment {
            name,
            value,
            literal,
            ..
        } in self.assignments.iter().filter(|it| !it.commented)
        {
            let known = |name: &str| values.get(name).cloned().or_else(|| outer(name));
            let value = if *literal {
                value.clone()
            } else {
                fill(value.expose(), known)
            };
            values.insert(name.clone(), value);
        }
        values
    }

    /// The file with nothing left but its names, each at its own line and column: what a diagnostic may quote.
    pub fn names_only(&self) -> String {
        let mut text = String::new();
        let mut line = 1;
        for assignment in &self.assignments {
            text.push_str(&"\n".repeat(assignment.line - line));
            let lead = if assignment.commented { "#" } else { "" };
            text.push_str(&format!(
                "{lead:indent$}{}=…",
                assignment.name,
                indent = assignment.indent
            ));
            line = assignment.line;
        }
        text
    }
}

/// Past this length a value grows no further, as each line can double the one before.
const LONGEST_FILLED: usize = 1 << 16;

fn fill(value: &str, known: impl Fn(&str) -> Option<Secret>) -> Secret {
    let (mut filled, mut rest) = (String::new(), value);
    while let Some((before, (inner, after))) = rest
        .split_once("${")
        .and_then(|(a, b)| Some((a, b.split_once('}')?)))
    {
        let (name, default) = inner
            .split_once(":-")
            .map_or((inner, None), |(name, default)| (name, Some(default)));
        let found = known(name).filter(|it| default.is_none() || !it.expose().is_empty());
        filled.push_str(before);
        match found.as_ref().map(Secret::expose).or(default) {
            Some(text) if filled.len() + text.len() <= LONGEST_FILLED => filled.push_str(text),
            _ => filled.push_str(&format!("${{{inner}}}")),
        }
        rest = after;
    }
    Secret::new(filled + rest)
}

/// Where the name starts, the name, and where the value starts.
fn split_name(line: &str, commented: bool) -> Option<(usize, &str, usize)> {
    let start = line.trim_start_matches(|char: char| char.is_whitespace() || char == '#');
    let start = start
        .strip_prefix("export")
        .filter(|it| it.starts_with([' ', '\t']))
        .map_or(start, str::trim_start);
    let length = start.find(|char: char| !char.is_alphanumeric() && !"_.-".contains(char))?;
    let (name, after) = start.split_at(length);
    let value = after
        .trim_start()
        .strip_prefix('=')
        .or_else(|| after.strip_prefix(": ").filter(|_| !commented))?;
    // In a comment, `default=3` is prose and `TRACE=1` a variable.
    let is_name =
        name.contains(char::is_alphabetic) && !(commented && name.contains(char::is_lowercase));
    is_name.then_some((line.len() - start.len(), name, line.len() - value.len()))
}

/// The value and the bytes it takes; nothing if a quote never closes.
fn read_value(text: &str) -> Option<(String, usize)> {
    let start = text.trim_start_matches([' ', '\t']);
    let line = text.split('\n').next().unwrap_or_default();
    let unquoted = || {
        let comment = [" #", "\t#"]
            .iter()
            .filter_map(|mark| line.find(mark))
            .min();
        (
            line[..comment.unwrap_or(line.len())].trim().to_owned(),
            line.len(),
        )
    };
    let Some(quote) = start.chars().next().filter(|char| "\"'`".contains(*char)) else {
        return Some(unquoted());
    };
    let ends_value = |at: usize| {
        start[at + 1..]
            .trim_start_matches([' ', '\t'])
            .chars()
            .next()
            .is_none_or(|next| "#\n".contains(next))
    };
    let escaped = |at: usize| {
        start[..at]
            .bytes()
            .rev()
            .take_while(|byte| *byte == b'\\')
            .count()
            % 2
            == 1
    };
    let first_line = start.find('\n').unwrap_or(start.len());
    // `"C:\app\"` ends at its quote, though the quote looks escaped.
    let closes = |at: &usize| !escaped(*at) || (*at < first_line && ends_value(*at));
    let close = start
        .match_indices(quote)
        .map(|(at, _)| at)
        .skip(1)
        .find(closes)?;
    if !ends_value(close) {
        // Loaders keep `"a" and "b"` whole. Across lines, this is the next value's opening quote.
        return (close < first_line).then(|| {
            let whole = unquoted().0;
            let inner = whole
                .strip_prefix(quote)
                .and_then(|it| it.strip_suffix(quote));
            (inner.unwrap_or(&whole).to_owned(), line.len())
        });
    }
    let inner = &start[1..close];
    Some((
        if quote == '"' {
            unescape(inner)
        } else {
            inner.to_owned()
        },
        text.len() - start.len() + close + 1,
    ))
}

fn unescape(text: &str) -> String {
    let escapes = |part: &str| {
        part.replace("\\n", "\n")
            .replace("\\r", "\r")
            .replace("\\t", "\t")
            .replace("\\\"", "\"")
    };
    text.split("\\\\")
        .map(escapes)
        .collect::<Vec<_>>()
        .join("\\")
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
