//! JSON, built straight from tokens. Going through jsonc-parser's own tree would hold a large
//! document in memory twice.

#[cfg(test)]
mod tests;
mod tokens;

use jsonc_parser::tokens::Token;
use truth_model::span::Span;

use self::tokens::{Dialect, Tokens};
use super::{MAX_DEPTH, Node, Repeated, SyntaxError, Table, Value};

pub fn parse_json(text: &str, base: usize, repeated: Repeated) -> Result<Node, SyntaxError> {
    let tokens = Tokens::new(text, base, Dialect::Strict);
    Parser { tokens, repeated }.document(base)
}

/// Parses JSON that may have comments and trailing commas, as `tsconfig.json` may.
pub fn parse_json_with_comments(text: &str, base: usize) -> Result<Node, SyntaxError> {
    let tokens = Tokens::new(text, base, Dialect::WithComments);
    let repeated = Repeated::Replaces;
    Parser { tokens, repeated }.document(base)
}

/// What differs between the punctuation of a list and that of a table.
struct Container {
    closer: Token<'static>,
    unclosed_message: &'static str,
    no_comma_message: &'static str,
}

static LIST: Container = Container {
    closer: Token::CloseBracket,
    unclosed_message: "EOF while parsing a list",
    no_comma_message: "expected `,` or `]`",
};
static TABLE: Container = Container {
    closer: Token::CloseBrace,
    unclosed_message: "EOF while parsing an object",
    no_comma_message: "expected `,` or `}`",
};
const NO_VALUE_MESSAGE: &str = "EOF while parsing a value";

struct Parser<'a> {
    tokens: Tokens<'a>,
    repeated: Repeated,
}

impl<'a> Parser<'a> {
    fn document(mut self, base: usize) -> Result<Node, SyntaxError> {
        let first = self.next_token(NO_VALUE_MESSAGE)?;
        let mut root = self.value(first, 1)?;
        if self.tokens.advance()?.is_some() {
            return Err(self.tokens.error("trailing characters"));
        }
        root.span = Span::new(base, base);
        Ok(root)
    }

    fn next_token(&mut self, message_at_end: &str) -> Result<Token<'a>, SyntaxError> {
        let token = self.tokens.advance()?;
        token.ok_or_else(|| self.tokens.error(message_at_end))
    }

    /// Reads the value that starts with this token. The root is at depth 1.
    fn value(&mut self, first: Token<'a>, depth: usize) -> Result<Node, SyntaxError> {
        let span = self.tokens.span();
        let value = match first {
            Token::Null => Value::Null,
            Token::Boolean(flag) => Value::Bool(flag),
            Token::String(text) => Value::Text(text.into_owned()),
            Token::Number(digits) => {
                number(digits).ok_or_else(|| self.tokens.error("number out of range"))?
            }
            Token::OpenBracket | Token::OpenBrace if depth >= MAX_DEPTH => {
                return Err(SyntaxError::too_deep(MAX_DEPTH, span));
            }
            Token::OpenBracket => Value::List(self.list(depth)?),
            Token::OpenBrace => Value::Table(Box::new(self.table(depth)?)),
            _ => return Err(self.tokens.error("expected value")),
        };
        Ok(Node::new(value, span))
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Node>, SyntaxError> {
        let mut items = Vec::new();
        let mut next = self.first_member(&LIST)?;
        while let Some(token) = next {
            let mut item = self.value(token, depth + 1)?;
            // A line with only a `{` on it would tell the reader of a diagnostic nothing.
            if let Some((_, first_entry)) = item.as_table().and_then(Table::first) {
                item.span = first_entry.span;
            }
            items.push(item);
            next = self.next_member(&LIST)?;
        }
        items.shrink_to_fit();
        Ok(items)
    }

    fn table(&mut self, depth: usize) -> Result<Table, SyntaxError> {
        let mut table = Table::new();
        let mut next = self.first_member(&TABLE)?;
        while let Some(token) = next {
            let Token::String(key) = token else {
                return Err(self.tokens.error("key must be a string"));
            };
            let key_span = self.tokens.span();
            if self.next_token(TABLE.unclosed_message)? != Token::Colon {
                return Err(self.tokens.error("expected `:`"));
            }
            let first = self.next_token(NO_VALUE_MESSAGE)?;
            let node = self.value(first, depth + 1)?.placed_at_key(key_span);
            self.repeated.insert(&mut table, key.into_owned(), node);
            next = self.next_member(&TABLE)?;
        }
        table.shrink_to_fit();
        Ok(table)
    }

    /// Returns the token that starts the first member, or `None` if the container is empty.
    fn first_member(&mut self, container: &Container) -> Result<Option<Token<'a>>, SyntaxError> {
        let token = self.next_token(container.unclosed_message)?;
        Ok((token != container.closer).then_some(token))
    }

    /// Returns the token that starts the member after a comma, or `None` if the container ends.
    fn next_member(&mut self, container: &Container) -> Result<Option<Token<'a>>, SyntaxError> {
        match self.next_token(container.unclosed_message)? {
            Token::Comma => {}
            token if token == container.closer => return Ok(None),
            _ => return Err(self.tokens.error(container.no_comma_message)),
        }
        let token = self.next_token(NO_VALUE_MESSAGE)?;
        if token != container.closer {
            Ok(Some(token))
        } else if self.tokens.allows_trailing_commas() {
            Ok(None)
        } else {
            Err(self.tokens.error("trailing comma"))
        }
    }
}

/// Returns `None` for a number that is too large even for a float.
fn number(digits: &str) -> Option<Value> {
    // Only a float can keep the sign of `-0`.
    if digits != "-0"
        && let Ok(whole) = digits.parse()
    {
        return Some(Value::Int(whole));
    }
    let float: f64 = digits.parse().ok()?;
    float.is_finite().then_some(Value::Float(float))
}
