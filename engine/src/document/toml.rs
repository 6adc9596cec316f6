//! TOML, with every syntax error at once.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{MAX_DEPTH, Node, SyntaxError, Table, Value, too_deep};
use crate::source::Span;

/// After this many, further errors are mostly echoes of the first ones.
const MOST_ERRORS: usize = 20;
/// Where the parser itself stops, in words that do not name it.
const PARSER_DEPTH: usize = 80;

/// The tree, or at least one error.
pub fn parse_all(text: &str, base: usize) -> Result<Node, Vec<SyntaxError>> {
    let (table, errors) = DeTable::parse_recoverable(text);
    if errors.is_empty() {
        let table = Source { text, base }
            .table(table.into_inner(), 0)
            .map_err(|error| vec![error])?;
        return Ok(Node::table(table, Span::new(base, base)));
    }
    let mut errors: Vec<_> = errors
        .iter()
        .take(MOST_ERRORS)
        .map(|error| convert_error(error, base))
        .collect();
    errors.sort_by_key(|error| error.span.start);
    errors.dedup_by_key(|error| {
        text.as_bytes()[..(error.span.start - base).min(text.len())]
            .iter()
            .rposition(|it| *it == b'\n')
    });
    Err(errors)
}

fn convert_error(error: &toml::de::Error, base: usize) -> SyntaxError {
    let span = place(error.span().unwrap_or(0..0), base);
    match error.message() {
        message if message.contains("recursion") => too_deep(PARSER_DEPTH, span),
        message => SyntaxError {
            message: message.to_owned(),
            span,
        },
    }
}

fn place(range: std::ops::Range<usize>, base: usize) -> Span {
    Span::new(range.start, range.end).shifted(base)
}

#[derive(Clone, Copy)]
struct Source<'a> {
    text: &'a str,
    base: usize,
}

impl Source<'_> {
    fn table(self, table: DeTable, depth: usize) -> Result<Table, SyntaxError> {
        let entry = |(key, value): (Spanned<std::borrow::Cow<str>>, _)| {
            let node = self
                .node(value, depth + 1)?
                .keyed(place(key.span(), self.base));
            Ok((key.into_inner().into_owned(), node))
        };
        table.into_iter().map(entry).collect()
    }

    fn node(self, value: Spanned<DeValue>, depth: usize) -> Result<Node, SyntaxError> {
        let (written, span) = (
            self.text.get(value.span()).unwrap_or_default(),
            place(value.span(), self.base),
        );
        if depth > MAX_DEPTH {
            return Err(too_deep(MAX_DEPTH, span));
        }
        let out_of_range = || SyntaxError {
            message: "the number is out of range".to_owned(),
            span,
        };
        let value = match value.into_inner() {
            // A string over several lines means the same however the file was checked out.
            DeValue::String(text) if written.contains("\r\n") => {
                Value::Text(text.replace("\r\n", "\n"))
            }
            DeValue::String(text) => Value::Text(text.into_owned()),
            DeValue::Integer(it) => Value::Int(
                i64::from_str_radix(it.as_str(), it.radix()).map_err(|_| out_of_range())?,
            ),
            DeValue::Float(it) => Value::Float(it.as_str().parse().map_err(|_| out_of_range())?),
            DeValue::Boolean(flag) => Value::Bool(flag),
            DeValue::Datetime(time) => Value::Text(time.to_string()),
            DeValue::Array(items) => Value::List(
                items
                    .into_iter()
                    .map(|item| self.node(item, depth + 1))
                    .collect::<Result<_, _>>()?,
            ),
            DeValue::Table(table) => Value::Table(Box::new(self.table(table, depth)?)),
        };
        Ok(Node::new(value, span))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn crlf_in_the_file_is_a_line_break_and_an_escape_is_kept() {
        let root = super::parse_all("a = '''1\r\n2'''\r\nb = \"1\\r\\n2\"\r\n", 0).unwrap();
        assert_eq!(
            ["a", "b"].map(|key| root.get(key).unwrap().as_str().unwrap()),
            ["1\n2", "1\r\n2"]
        );
    }
}
