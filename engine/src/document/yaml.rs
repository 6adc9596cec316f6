//! YAML, with anchors and merge keys, and a bound on what aliases may add.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::{MAX_DEPTH, Node, Repeated, SyntaxError, Table, Value, too_deep};
use crate::source::Span;

/// The most bytes that copying anchored values may take.
const ALIAS_BUDGET: usize = 128 << 20;

/// The name of each local tag (`!override`), by where its value starts.
pub type Tags = HashMap<usize, String>;

/// The one document of the text; several make a list.
pub fn parse_with_tags(
    text: &str,
    base: usize,
    repeated: Repeated,
) -> Result<(Node, Tags), SyntaxError> {
    let mut builder = Builder {
        budget: ALIAS_BUDGET,
        repeated,
        ..Builder::default()
    };
    let mut offsets = Offsets {
        text,
        ascii: text.is_ascii(),
        chars: 0,
        bytes: 0,
    };
    for event in Parser::new_from_str(text) {
        let (event, marks) = event.map_err(|error| {
            let at = base + offsets.byte(error.marker().index());
            match error.info() {
                "recursion limit exceeded" => too_deep(MAX_DEPTH, Span::new(at, at + 1)),
                message => SyntaxError {
                    message: message.to_owned(),
                    span: Span::new(at, at + 1),
                },
            }
        })?;
        let span = Span::new(
            offsets.byte(marks.start.index()),
            offsets.byte(marks.end.index()),
        );
        builder.take(event, span.shifted(base))?;
    }
    let mut documents = builder.documents;
    documents.retain(|document| !document.is_null());
    let top = Span::new(base, base);
    let root = match documents.len() {
        0 | 1 => documents.pop().unwrap_or(Node::new(Value::Null, top)),
        _ => Node::new(Value::List(documents), top),
    };
    Ok((root, builder.tags))
}

/// Turns the parser's character offsets into byte offsets. They come nearly in order, so a cursor does.
struct Offsets<'a> {
    text: &'a str,
    ascii: bool,
    chars: usize,
    bytes: usize,
}

impl Offsets<'_> {
    fn byte(&mut self, chars: usize) -> usize {
        if self.ascii {
            return chars.min(self.text.len());
        }
        while let Some(next) = self.text[self.bytes..]
            .chars()
            .next()
            .filter(|_| self.chars < chars)
        {
            (self.chars, self.bytes) = (self.chars + 1, self.bytes + next.len_utf8());
        }
        while let Some(last) = self.text[..self.bytes]
            .chars()
            .next_back()
            .filter(|_| self.chars > chars)
        {
            (self.chars, self.bytes) = (self.chars - 1, self.bytes - last.len_utf8());
        }
        self.bytes
    }
}

/// A list or table that has not ended yet.
struct Open {
    node: Node,
    anchor: usize,
    key: Option<Node>,
    /// What `<<` named. It comes last, as a table's own keys win.
    parents: Vec<Node>,
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    documents: Vec<Node>,
    anchors: HashMap<usize, Node>,
    tags: Tags,
    budget: usize,
    repeated: Repeated,
}

impl Builder {
    fn take(&mut self, event: Event, span: Span) -> Result<(), SyntaxError> {
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_key = self
                    .open
                    .last()
                    .is_some_and(|it| it.key.is_none() && it.node.as_table().is_some());
                let is_text = is_key
                    || style != ScalarStyle::Plain
                    || tag.as_ref().is_some_and(|it| it.suffix == "str");
                self.note(tag.as_deref(), span);
                let value = if is_text {
                    Value::Text(text.into_owned())
                } else {
                    plain(&text)
                };
                self.finish(Node::new(value, span), anchor)
            }
            Event::SequenceStart(anchor, tag) => {
                self.start(Value::List(Vec::new()), anchor, tag.as_deref(), span)
            }
            Event::MappingStart(anchor, tag) => {
                self.start(Value::Table(Box::default()), anchor, tag.as_deref(), span)
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Open {
                    mut node,
                    anchor,
                    parents,
                    ..
                }) = self.open.pop()
                else {
                    return Ok(());
                };
                if let Some(table) = node.as_table_mut() {
                    parents
                        .into_iter()
                        .for_each(|parent| inherit(table, parent));
                }
                self.finish(node, anchor)
            }
            Event::Alias(anchor) => {
                let cycle = || SyntaxError {
                    message: "this alias is inside its own anchor: a cycle".to_owned(),
                    span,
                };
                let anchored = self.anchors.get(&anchor).ok_or_else(cycle)?;
                charge(anchored, &mut self.budget, self.open.len(), span)?;
                self.finish(Node::new(anchored.value.clone(), span), 0)
            }
            _ => Ok(()),
        }
    }

    fn note(&mut self, tag: Option<&Tag>, span: Span) {
        if let Some(tag) = tag.filter(|tag| !tag.is_yaml_core_schema()) {
            self.tags.insert(span.start, tag.suffix.clone());
        }
    }

    fn start(
        &mut self,
        value: Value,
        anchor: usize,
        tag: Option<&Tag>,
        span: Span,
    ) -> Result<(), SyntaxError> {
        if self.open.len() >= MAX_DEPTH {
            return Err(too_deep(MAX_DEPTH, span));
        }
        self.note(tag, span);
        self.open.push(Open {
            node: Node::new(value, span),
            anchor,
            key: None,
            parents: Vec::new(),
        });
        Ok(())
    }

    fn finish(&mut self, node: Node, anchor: usize) -> Result<(), SyntaxError> {
        if anchor != 0 {
            charge(&node, &mut self.budget, 0, node.span)?;
            self.anchors.insert(anchor, node.clone());
        }
        let Some(parent) = self.open.last_mut() else {
            self.documents.push(node);
            return Ok(());
        };
        match (&mut parent.node.value, parent.key.take()) {
            (Value::List(items), _) => items.push(node),
            (Value::Table(_), Some(key)) if key.as_str() == Some("<<") => parent.parents.push(node),
            (Value::Table(table), Some(key)) => {
                let span = if node.scalar().is_some() {
                    key.span.joined(node.span)
                } else {
                    key.span
                };
                self.repeated.insert(
                    table,
                    key.scalar().unwrap_or_default(),
                    Node { span, ..node },
                );
            }
            _ => parent.key = Some(node),
        }
        Ok(())
    }
}

fn inherit(table: &mut Table, from: Node) {
    match from.value {
        Value::List(parents) => parents
            .into_iter()
            .for_each(|parent| inherit(table, parent)),
        Value::Table(parent) => parent.into_iter().for_each(|(key, node)| {
            table.entry(key).or_insert(node);
        }),
        _ => {}
    }
}

/// Takes the cost of a copy from the budget, before the copy is made.
fn charge(node: &Node, budget: &mut usize, depth: usize, span: Span) -> Result<(), SyntaxError> {
    if depth > MAX_DEPTH {
        return Err(too_deep(MAX_DEPTH, span));
    }
    let text =
        node.as_str().map_or(0, str::len) + node.entries().map(|(key, _)| key.len()).sum::<usize>();
    *budget = budget
        .checked_sub(2 * size_of::<Node>() + text)
        .ok_or_else(|| SyntaxError {
            message: format!(
                "its aliases expand past the limit of {} MiB",
                ALIAS_BUDGET >> 20
            ),
            span,
        })?;
    node.children()
        .try_for_each(|child| charge(child, budget, depth + 1, span))
}

fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        // A number that would read differently when written back (`1.10`, `007`) is meant as text.
        _ => match (text.parse::<i64>(), text.parse::<f64>()) {
            (Ok(number), _) if number.to_string() == text => Value::Int(number),
            (_, Ok(number)) if number.is_finite() && format!("{number:?}") == text => {
                Value::Float(number)
            }
            _ => Value::Text(text.to_owned()),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::parse_with_tags;
    use crate::document::{Repeated, Syntax};

    #[test]
    fn places_hold_after_wide_characters_in_every_style() {
        let text =
            "# ☕ é\na: \"é☕\"\nb: |\n  ☕☕ é\n  é\nc: é plain ☕ # é\nd: >\n  ü\nlast: 1\n";
        let root = Syntax::Yaml.parse(text, 0).unwrap();
        for key in ["a", "b", "c", "d", "last"] {
            assert!(
                text[root.get(key).unwrap().span.start..].starts_with(&format!("{key}:")),
                "{key}"
            );
        }
    }

    #[test]
    fn own_keys_win_over_merged_ones() {
        let (root, _) = parse_with_tags(
            "x: &x {a: 1, b: 1, c: {d: 1}}\ny:\n  a: 2\n  <<: *x\n  c: {}\n",
            0,
            Repeated::Merges,
        )
        .unwrap();
        let value = |key| root.get("y").unwrap().get(key).unwrap();
        assert_eq!(
            [value("a"), value("b")].map(|node| node.scalar().unwrap()),
            ["2", "1"]
        );
        assert_eq!(value("c").children().count(), 0);
    }
}
