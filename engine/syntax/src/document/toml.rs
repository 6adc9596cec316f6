//! TOML, with every syntax error at once.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue};
use truth_model::span::Span;

use super::{MAX_DEPTH, Node, SyntaxError, Table, Value};

/// Errors past this many are mostly consequences of the first ones.
const MAX_ERRORS: usize = 20;
/// The depth at which the `toml` crate stops. Its message does not give the number.
const PARSER_MAX_DEPTH: usize = 80;

/// Returns the tree, or at least one error.
pub fn parse_toml(text: &str, base: usize) -> Result<Node, Vec<SyntaxError>> {
    let converter = Converter { text, base };
    let (table, errors) = DeTable::parse_recoverable(text);
    if !errors.is_empty() {
        return Err(converter.errors(&errors));
    }
    match converter.table(table.into_inner(), 0) {
        Ok(table) => Ok(Node::table(table, Span::new(base, base))),
        Err(error) => Err(vec![error]),
    }
}

/// Turns the `toml` crate's values and errors into ours.
struct Converter<'a> {
    text: &'a str,
    base: usize,
}

impl Converter<'_> {
    fn span(&self, range: Range<usize>) -> Span {
        Span::new(range.start, range.end).shifted(self.base)
    }

    /// Keeps the first error of each line.
    fn errors(&self, errors: &[toml::de::Error]) -> Vec<SyntaxError> {
        let first_errors = errors.iter().take(MAX_ERRORS);
        let mut errors: Vec<_> = first_errors.map(|error| self.error(error)).collect();
        errors.sort_by_key(|error| error.span.start);
        errors.dedup_by_key(|error| self.line_break_before(error.span));
        errors
    }

    fn error(&self, error: &toml::de::Error) -> SyntaxError {
        let span = self.span(error.span().unwrap_or_default());
        if error.message().contains("recursion") {
            SyntaxError::too_deep(PARSER_MAX_DEPTH, span)
        } else {
            SyntaxError::new(error.message(), span)
        }
    }

    fn line_break_before(&self, span: Span) -> Option<usize> {
        let offset = (span.start - self.base).min(self.text.len());
        memchr::memrchr(b'\n', &self.text.as_bytes()[..offset])
    }

    fn table(&self, entries: DeTable, depth: usize) -> Result<Table, SyntaxError> {
        let mut table = Table::new();
        for (key, value) in entries {
            let mut node = self.node(value, depth + 1)?;
            node.span = node.span.joined(self.span(key.span()));
            table.insert(key.into_inner().into_owned(), node);
        }
        Ok(table)
    }

    fn list(&self, items: DeArray, depth: usize) -> Result<Vec<Node>, SyntaxError> {
        let nodes = items.into_iter().map(|item| self.node(item, depth + 1));
        nodes.collect()
    }

    fn node(&self, value: Spanned<DeValue>, depth: usize) -> Result<Node, SyntaxError> {
        let written = self.text.get(value.span()).unwrap_or_default();
        let span = self.span(value.span());
        if depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(MAX_DEPTH, span));
        }
        let out_of_range = || SyntaxError::new("the number is out of range", span);
        let value = match value.into_inner() {
            // A string over several lines must mean the same however the file was checked out.
            DeValue::String(text) if written.contains("\r\n") => {
                Value::Text(text.replace("\r\n", "\n"))
            }
            DeValue::String(text) => Value::Text(text.into_owned()),
            DeValue::Integer(digits) => {
                let number = i64::from_str_radix(digits.as_str(), digits.radix());
                Value::Int(number.map_err(|_| out_of_range())?)
            }
            DeValue::Float(digits) => {
                Value::Float(digits.as_str().parse().map_err(|_| out_of_range())?)
            }
            DeValue::Boolean(flag) => Value::Bool(flag),
            DeValue::Datetime(time) => Value::Text(time.to_string()),
            DeValue::Array(items) => Value::List(self.list(items, depth)?),
            DeValue::Table(entries) => Value::Table(Box::new(self.table(entries, depth)?)),
        };
        Ok(Node::new(value, span))
    }
}

#[cfg(test)]
mod tests {
    use super::parse_toml;

    #[test]
    fn crlf_in_the_file_is_a_line_break_and_an_escape_is_kept() {
        let root = parse_toml("a = '''1\r\n2'''\r\nb = \"1\\r\\n2\"\r\n", 0).unwrap();
        assert_eq!(root.get("a").unwrap().as_str(), Some("1\n2"));
        assert_eq!(root.get("b").unwrap().as_str(), Some("1\r\n2"));
    }

    #[test]
    fn each_broken_line_is_reported_once() {
        let errors = parse_toml("a = = =\nb = 1\nc = nope\n", 0).unwrap_err();
        assert_eq!(errors.len(), 2);
    }
}
