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
        let table = convert_table(table.into_inner(), base, 0).map_err(|error| vec![error])?;
        return Ok(Node::table(table, Span::new(base, base)));
    }
    let mut errors: Vec<_> = errors.iter().take(MOST_ERRORS).map(|error| convert_error(error, base)).collect();
    errors.sort_by_key(|error| error.span.start);
    errors.dedup_by_key(|error| {
        text.as_bytes()[..(error.span.start - base).min(text.len())].iter().rposition(|it| *it == b'\n')
    });
    Err(errors)
}

fn convert_error(error: &toml::de::Error, base: usize) -> SyntaxError {
    let span = place(error.span().unwrap_or(0..0), base);
    match error.message() {
        message if message.contains("recursion") => too_deep(PARSER_DEPTH, span),
        message => SyntaxError { message: message.to_owned(), span },
    }
}

fn place(range: std::ops::Range<usize>, base: usize) -> Span {
    Span::new(range.start, range.end).shifted(base)
}

fn convert_table(table: DeTable, base: usize, depth: usize) -> Result<Table, SyntaxError> {
    let entry = |(key, value): (Spanned<std::borrow::Cow<str>>, _)| {
        let node = convert(value, base, depth + 1)?.keyed(place(key.span(), base));
        Ok((key.into_inner().into_owned(), node))
    };
    table.into_iter().map(entry).collect()
}

fn convert(value: Spanned<DeValue>, base: usize, depth: usize) -> Result<Node, SyntaxError> {
    let span = place(value.span(), base);
    if depth > MAX_DEPTH {
        return Err(too_deep(MAX_DEPTH, span));
    }
    let out_of_range = || SyntaxError { message: "the number is out of range".to_owned(), span };
    let value = match value.into_inner() {
        DeValue::String(text) => Value::Text(text.into_owned()),
        DeValue::Integer(it) => Value::Int(i64::from_str_radix(it.as_str(), it.radix()).map_err(|_| out_of_range())?),
        DeValue::Float(it) => Value::Float(it.as_str().parse().map_err(|_| out_of_range())?),
        DeValue::Boolean(flag) => Value::Bool(flag),
        DeValue::Datetime(time) => Value::Text(time.to_string()),
        DeValue::Array(items) => {
            Value::List(items.into_iter().map(|item| convert(item, base, depth + 1)).collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => Value::Table(Box::new(convert_table(table, base, depth)?)),
    };
    Ok(Node::new(value, span))
}
