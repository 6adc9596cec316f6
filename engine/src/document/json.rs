//! JSON, in one pass. serde_json gives no places, but what it borrows from the text tells where it stands.

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Node, Repeated, SyntaxError, Table, Value};
use crate::source::Span;

pub fn parse(text: &str, base: usize, repeated: Repeated) -> Result<Node, SyntaxError> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let parsed = Reader {
        text,
        base,
        repeated,
        near: Span::new(base, base),
    }
    .deserialize(&mut parser);
    parsed
        .and_then(|node| parser.end().map(|()| node))
        .map_err(|error| {
            let line_start: usize = text
                .split_inclusive('\n')
                .take(error.line().saturating_sub(1))
                .map(str::len)
                .sum();
            let at = base + line_start + error.column().saturating_sub(1);
            let span = Span::new(at, at + 1);
            match error
                .to_string()
                .split(" at line ")
                .next()
                .unwrap_or_default()
            {
                "recursion limit exceeded" => super::too_deep(super::MAX_DEPTH, span),
                message => SyntaxError {
                    message: message.to_owned(),
                    span,
                },
            }
        })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    text: &'a str,
    base: usize,
    repeated: Repeated,
    /// The place for a value that borrows nothing: that of its key.
    near: Span,
}

impl Reader<'_> {
    fn place(&self, borrowed: &str) -> Span {
        let start = borrowed.as_ptr().addr() - self.text.as_ptr().addr();
        Span::new(start, start + borrowed.len()).shifted(self.base)
    }

    fn node<E>(self, value: Value) -> Result<Node, E> {
        Ok(Node::new(value, self.near))
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'de> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'de> {
    type Value = Node;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        self.node(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node, E> {
        self.node(Value::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node, E> {
        self.node(Value::Int(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Node, E> {
        self.node(i64::try_from(number).map_or(Value::Float(number as f64), Value::Int))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        self.node(Value::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        self.node(Value::Text(text.to_owned()))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Node, E> {
        let inner = self.place(text);
        Ok(Node::text(text, Span::new(inner.start - 1, inner.end + 1)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(mut item) = list.next_element_seed(self)? {
            if let Some(first) = item.as_table().and_then(Table::first) {
                item.span = first.1.span;
            }
            items.push(item);
        }
        items.shrink_to_fit();
        self.node(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut table = Table::new();
        while let Some(raw_key) = map.next_key::<&RawValue>()? {
            let near = self.place(raw_key.get());
            let key = serde_json::from_str(raw_key.get()).map_err(A::Error::custom)?;
            self.repeated.insert(
                &mut table,
                key,
                map.next_value_seed(Reader { near, ..self })?.keyed(near),
            );
        }
        table.shrink_to_fit();
        self.node(Value::Table(Box::new(table)))
    }
}
