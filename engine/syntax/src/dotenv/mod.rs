//! Dotenv files as people write them. The crates for this stop at `A=My Shop`, and quote values in
//! their errors.

mod loader;
mod variable;
mod written;

use truth_model::secret::Secret;

pub use self::loader::Loader;
pub use self::variable::{Meaning, Variable, Variables};
use self::written::{BLANKS, Written};
use crate::text::first_line;

const PEM_START: &str = "-----BEGIN ";
const PEM_END: &str = "-----END ";

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub line: usize,
    /// The number of bytes before the name on its line.
    pub indent: usize,
    /// It is written as `# NAME=value`.
    pub commented: bool,
    written: Written,
    /// It is written as `NAME: value`.
    has_colon: bool,
    /// A quote on an earlier line is left open, and this line is before the next such quote.
    follows_open_quote: bool,
}

impl Assignment {
    /// The value without its quotes and its comment. No variable in it is filled in.
    pub fn value(&self) -> Secret {
        Secret::new(self.written.plain())
    }

    /// Whether the value is a ciphertext of dotenvx or SOPS.
    pub fn is_encrypted(&self) -> bool {
        let value = self.written.plain();
        value.starts_with("encrypted:") || value.starts_with("ENC[")
    }

    pub fn has_open_quote(&self) -> bool {
        self.written.open_quote().is_some()
    }
}

#[derive(Debug, Default)]
pub struct Dotenv {
    pub assignments: Vec<Assignment>,
    /// The lines that are neither an assignment nor a comment. Loaders skip them.
    pub stray_lines: Vec<usize>,
}

impl Dotenv {
    /// Any text parses, because loaders too go on after a line that they cannot read.
    pub fn parse(text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut dotenv = Self::default();
        let mut open_quote: Option<char> = None;
        let mut rest = text.as_str();
        let mut line = 1;
        while !rest.is_empty() {
            let is_swallowed = open_quote.is_some_and(|quote| rest.contains(quote));
            let length = dotenv.read_entry(rest, line, is_swallowed);
            let newest = dotenv.assignments.last();
            let opened = newest.filter(|newest| newest.line == line && !newest.commented);
            open_quote = open_quote
                .filter(|quote| is_swallowed && !rest[..length].contains(*quote))
                .or_else(|| opened?.written.open_quote());
            line += rest[..length].matches('\n').count() + 1;
            rest = rest.get(length + 1..).unwrap_or_default();
        }
        dotenv
    }

    /// Reads the line at the start of `text`, and more lines if a value goes on. Returns their
    /// length without the last line break.
    fn read_entry(&mut self, text: &str, line: usize, follows_open_quote: bool) -> usize {
        let line_text = first_line(text);
        let commented = line_text.trim_start().starts_with('#');
        let head = Head::parse(line_text, commented).filter(|_| !is_end_of_base64(line_text));
        let Some(head) = head else {
            if !commented && !line_text.trim().is_empty() {
                self.stray_lines.push(line);
            }
            return with_pem_block(text, line_text.len());
        };
        let readable = if commented { line_text } else { text };
        let (written, length) = Written::read(&readable[head.value_start..]);
        self.assignments.push(Assignment {
            name: head.name.to_owned(),
            line,
            indent: head.indent,
            commented,
            written,
            has_colon: head.has_colon,
            follows_open_quote,
        });
        let value_end = head.value_start + length;
        with_pem_block(text, value_end + first_line(&text[value_end..]).len())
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

/// Lengthens an entry that starts a PEM block without quotes to the block's end. A line of the key
/// could otherwise be taken for a name, and names are shown.
fn with_pem_block(text: &str, length: usize) -> usize {
    let (entry, rest) = text.split_at(length);
    if !entry.contains(PEM_START) || entry.contains(PEM_END) {
        return length;
    }
    let is_of_block = |line: &&str| {
        let content = line.trim_start_matches(['#', ' ', '\t']).trim_end();
        content.trim_end_matches('=').chars().all(is_base64)
    };
    let block = rest.split('\n').skip(1).take_while(is_of_block);
    length + block.map(|line| line.len() + 1).sum::<usize>()
}

fn is_base64(char: char) -> bool {
    char.is_ascii_alphanumeric() || matches!(char, '+' | '/')
}

/// The last line of wrapped base64, such as `dGhpcyBpcyBhIGtleQ==`, looks like an assignment.
fn is_end_of_base64(line: &str) -> bool {
    const MIN_LENGTH: usize = 12;
    let line = line.trim().trim_end_matches(['"', '\'']);
    let data = line.trim_end_matches('=');
    let has = |class: fn(&char) -> bool| data.chars().any(|char| class(&char));
    let looks_random =
        has(char::is_ascii_lowercase) && has(char::is_ascii_uppercase) && has(char::is_ascii_digit);
    let is_padded = line.ends_with("==") || (looks_random && data.len() >= MIN_LENGTH);
    data.chars().all(is_base64) && line.len().is_multiple_of(4) && is_padded
}

/// The part of an assignment before its value, such as `export NAME=`.
struct Head<'a> {
    indent: usize,
    name: &'a str,
    value_start: usize,
    has_colon: bool,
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
            has_colon: after_name.starts_with(':'),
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

/// Such as `.env.example` and `sample.env`.
pub fn is_named_as_example(file: &str) -> bool {
    crate::paths::file_name(file)
        .split(['.', '-', '_'])
        .any(|part| crate::paths::EXAMPLE_MARKS.contains(&part))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each distinct value that a loader gives `V`.
    fn readings(text: &str) -> Vec<Option<String>> {
        let variables = Dotenv::parse(text).variables(|_| None);
        let mut readings = match &variables["V"].meaning {
            Meaning::Value(value) => vec![Some(value.clone())],
            Meaning::Disputed(readings) => readings.clone(),
            other => panic!("{other:?}"),
        };
        readings.dedup();
        let exposed = |reading: Option<Secret>| Some(reading?.expose().to_owned());
        readings.into_iter().map(exposed).collect()
    }

    #[test]
    fn what_loaders_agree_on_has_one_value() {
        for (text, expected) in [
            ("export\tV = two words  # why", "two words"),
            ("V='x # y' # why", "x # y"),
            ("V=\"say \\\"#hi\\\"\\n\"", "say \"#hi\"\n"),
            ("V=\"one\r\nW=two\"\r\n", "one\nW=two"),
            ("V=1\rV=2\r", "2"),
            ("H=db\nV=${H}:${P-5432}${H:+/x}", "db:5432/x"),
            ("A='tis fine\nV=$2b$10", "$2b$10"),
        ] {
            assert_eq!(readings(text), [Some(expected.to_owned())], "{text}");
        }
    }

    #[test]
    fn what_loaders_read_differently_has_each_reading() {
        for (text, expected) in [
            ("V=a#b", &[Some("a"), Some("a#b")][..]),
            ("P=1\nV=$P", &[Some("$P"), Some("1")]),
            ("V=${NONE}", &[Some("${NONE}"), Some("")]),
            ("V: yes", &[None, Some("yes")]),
            ("A=\"open\nV=\"x\"", &[None, Some("x")]),
        ] {
            let readings = readings(text);
            assert_eq!(
                Vec::from_iter(readings.iter().map(Option::as_deref)),
                expected,
                "{text}"
            );
        }
    }

    #[test]
    fn no_line_of_an_unquoted_key_becomes_a_name() {
        let text = "KEY=-----BEGIN KEY-----\nMIIB\nzzz=\n-----END KEY-----\nB=one\nzzA1bcdEfg2hijk=\nzz==\nC=";
        assert_eq!(
            Dotenv::parse(text).names_only(),
            "KEY=…\n\n\n\nB=…\n\n\nC=…"
        );
    }

    #[test]
    fn any_text_parses_and_no_value_survives_in_the_names() {
        let pieces = [
            "A", "=", "=zz", "\"", "'", "\\", "\n", "\r", " ", "#", "é", "${", "}", "export ",
            "\u{a0}", "$", "`", PEM_START,
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..14))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let dotenv = Dotenv::parse(&text);
            dotenv.variables(|_| None);
            assert!(!dotenv.names_only().contains("zz"), "{text:?}");
        }
    }
}
