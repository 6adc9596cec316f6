//! YAML, with anchors and merge keys, and a bound on what aliases may add.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, ScanError, Tag};
use truth_model::span::Span;

use super::{MAX_DEPTH, Node, Repeated, SyntaxError, Table, Value};

const MIB: usize = 1 << 20;
/// The most bytes that copies of anchored values may take.
const ALIAS_BUDGET: usize = 128 * MIB;
/// The parser's anchor id for a value that has no anchor.
const NO_ANCHOR: usize = 0;
const MERGE_KEY: &str = "<<";

/// The name of each local tag (`!override`), by where its value starts.
pub type Tags = HashMap<usize, String>;

/// Returns the text's one document, or a list if it has several.
pub fn parse_yaml_with_tags(
    text: &str,
    base: usize,
    repeated: Repeated,
) -> Result<(Node, Tags), SyntaxError> {
    let mut builder = Builder {
        repeated,
        ..Builder::default()
    };
    let mut cursor = Cursor::new(text);
    for event in Parser::new_from_str(text) {
        let (event, marks) = event.map_err(|error| {
            let start = base + cursor.byte_offset(error.marker().index());
            syntax_error(&error, Span::new(start, start + 1))
        })?;
        let start = cursor.byte_offset(marks.start.index());
        let end = cursor.byte_offset(marks.end.index());
        builder.read_event(event, Span::new(start, end).shifted(base))?;
    }
    let root = root_of(builder.documents, Span::new(base, base));
    Ok((root, builder.tags))
}

fn syntax_error(error: &ScanError, span: Span) -> SyntaxError {
    match error.info() {
        "recursion limit exceeded" => SyntaxError::too_deep(MAX_DEPTH, span),
        message => SyntaxError::new(message, span),
    }
}

fn root_of(mut documents: Vec<Node>, top: Span) -> Node {
    documents.retain(|document| !document.is_null());
    if documents.len() > 1 {
        return Node::new(Value::List(documents), top);
    }
    documents.pop().unwrap_or(Node::new(Value::Null, top))
}

/// Turns the parser's character offsets into byte offsets. They come nearly in order, so stepping
/// from the previous one is cheap.
struct Cursor<'a> {
    text: &'a str,
    is_ascii: bool,
    chars: usize,
    bytes: usize,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            is_ascii: text.is_ascii(),
            chars: 0,
            bytes: 0,
        }
    }

    fn byte_offset(&mut self, char_offset: usize) -> usize {
        if self.is_ascii {
            return char_offset.min(self.text.len());
        }
        while self.chars < char_offset
            && let Some(next) = self.text[self.bytes..].chars().next()
        {
            self.chars += 1;
            self.bytes += next.len_utf8();
        }
        while self.chars > char_offset
            && let Some(previous) = self.text[..self.bytes].chars().next_back()
        {
            self.chars -= 1;
            self.bytes -= previous.len_utf8();
        }
        self.bytes
    }
}

/// A list or table that has not ended yet.
struct OpenNode {
    node: Node,
    anchor: usize,
    /// The key whose value comes next.
    key: Option<Node>,
    /// The values of its merge keys. They are added last, because a table's own keys win.
    merged: Vec<Node>,
}

impl OpenNode {
    fn expects_key(&self) -> bool {
        self.key.is_none() && self.node.as_table().is_some()
    }

    fn push(&mut self, child: Node, repeated: Repeated) {
        match (&mut self.node.value, self.key.take()) {
            (Value::List(items), _) => items.push(child),
            (Value::Table(_), Some(key)) if key.as_str() == Some(MERGE_KEY) => {
                self.merged.push(child);
            }
            (Value::Table(table), Some(key)) => {
                let name = key.scalar().unwrap_or_default();
                repeated.insert(table, name, child.placed_at_key(key.span));
            }
            _ => self.key = Some(child),
        }
    }
}

#[derive(Default)]
struct Builder {
    open: Vec<OpenNode>,
    documents: Vec<Node>,
    anchors: HashMap<usize, Node>,
    tags: Tags,
    budget: CopyBudget,
    repeated: Repeated,
}

impl Builder {
    fn read_event(&mut self, event: Event, span: Span) -> Result<(), SyntaxError> {
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.record_tag(tag.as_deref(), span);
                let value = if self.must_be_text(style, tag.as_deref()) {
                    Value::Text(text.into_owned())
                } else {
                    plain_scalar(&text)
                };
                self.add(Node::new(value, span), anchor)
            }
            Event::SequenceStart(anchor, tag) => {
                self.record_tag(tag.as_deref(), span);
                self.start(Node::new(Value::List(Vec::new()), span), anchor)
            }
            Event::MappingStart(anchor, tag) => {
                self.record_tag(tag.as_deref(), span);
                self.start(Node::table(Table::new(), span), anchor)
            }
            Event::SequenceEnd | Event::MappingEnd => self.end(),
            Event::Alias(anchor) => self.add_alias(anchor, span),
            _ => Ok(()),
        }
    }

    fn must_be_text(&self, style: ScalarStyle, tag: Option<&Tag>) -> bool {
        self.open.last().is_some_and(OpenNode::expects_key)
            || style != ScalarStyle::Plain
            || tag.is_some_and(|tag| tag.suffix == "str")
    }

    fn record_tag(&mut self, tag: Option<&Tag>, span: Span) {
        if let Some(tag) = tag
            && !tag.is_yaml_core_schema()
        {
            self.tags.insert(span.start, tag.suffix.clone());
        }
    }

    fn start(&mut self, node: Node, anchor: usize) -> Result<(), SyntaxError> {
        if self.open.len() >= MAX_DEPTH {
            return Err(SyntaxError::too_deep(MAX_DEPTH, node.span));
        }
        self.open.push(OpenNode {
            node,
            anchor,
            key: None,
            merged: Vec::new(),
        });
        Ok(())
    }

    fn end(&mut self) -> Result<(), SyntaxError> {
        let Some(mut ended) = self.open.pop() else {
            return Ok(());
        };
        if let Some(table) = ended.node.as_table_mut() {
            for source in ended.merged {
                add_missing_entries(table, source);
            }
        }
        self.add(ended.node, ended.anchor)
    }

    fn add_alias(&mut self, anchor: usize, span: Span) -> Result<(), SyntaxError> {
        // The parser knows the anchor, so it can only be missing because its value has not ended.
        let Some(anchored) = self.anchors.get(&anchor) else {
            let message = "this alias is inside its own anchor: a cycle";
            return Err(SyntaxError::new(message, span));
        };
        self.budget.charge(anchored, self.open.len(), span)?;
        self.add(Node::new(anchored.value.clone(), span), NO_ANCHOR)
    }

    /// Adds a complete value to the list or table around it.
    fn add(&mut self, node: Node, anchor: usize) -> Result<(), SyntaxError> {
        if anchor != NO_ANCHOR {
            self.budget.charge(&node, 0, node.span)?;
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.push(node, self.repeated),
            None => self.documents.push(node),
        }
        Ok(())
    }
}

/// `source` is the value of a merge key: a table, or a list of tables.
fn add_missing_entries(table: &mut Table, source: Node) {
    match source.value {
        Value::List(sources) => {
            for source in sources {
                add_missing_entries(table, source);
            }
        }
        Value::Table(entries) => {
            for (key, node) in *entries {
                table.entry(key).or_insert(node);
            }
        }
        _ => {}
    }
}

/// Stops a small file whose aliases refer to each other from filling the memory.
#[derive(Default)]
struct CopyBudget {
    spent_bytes: usize,
}

impl CopyBudget {
    /// Counts the cost of copying a node to this depth, before the copy is made.
    fn charge(&mut self, node: &Node, depth: usize, span: Span) -> Result<(), SyntaxError> {
        if depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(MAX_DEPTH, span));
        }
        let text_bytes = node.as_str().map_or(0, str::len);
        let key_bytes: usize = node.entries().map(|(key, _)| key.len()).sum();
        self.spent_bytes += 2 * size_of::<Node>() + text_bytes + key_bytes;
        if self.spent_bytes > ALIAS_BUDGET {
            let limit = ALIAS_BUDGET / MIB;
            let message = format!("its aliases expand past the limit of {limit} MiB");
            return Err(SyntaxError::new(message, span));
        }
        for child in node.children() {
            self.charge(child, depth + 1, span)?;
        }
        Ok(())
    }
}

/// Gives a scalar without quotes its type.
fn plain_scalar(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ => exact_number(text).unwrap_or_else(|| Value::Text(text.to_owned())),
    }
}

/// A number that would read differently when written back (`1.10`, `007`) is meant as text.
fn exact_number(text: &str) -> Option<Value> {
    if let Ok(whole) = text.parse::<i64>()
        && whole.to_string() == text
    {
        return Some(Value::Int(whole));
    }
    let float: f64 = text.parse().ok()?;
    let is_exact = float.is_finite() && format!("{float:?}") == text;
    is_exact.then_some(Value::Float(float))
}

#[cfg(test)]
mod tests {
    use super::parse_yaml_with_tags;
    use crate::document::{Repeated, Syntax};

    #[test]
    fn places_hold_after_wide_characters_in_every_style() {
        let text =
            "# ☕ é\na: \"é☕\"\nb: |\n  ☕☕ é\n  é\nc: é plain ☕ # é\nd: >\n  ü\nlast: 1\n";
        let root = Syntax::Yaml.parse(text, 0).unwrap();
        for key in ["a", "b", "c", "d", "last"] {
            let start = root.get(key).unwrap().span.start;
            assert!(text[start..].starts_with(&format!("{key}:")), "{key}");
        }
    }

    #[test]
    fn own_keys_win_over_merged_ones() {
        let text = "x: &x {a: 1, b: 1, c: {d: 1}}\ny:\n  a: 2\n  <<: *x\n  c: {}\n";
        let (root, _) = parse_yaml_with_tags(text, 0, Repeated::Merges).unwrap();
        let value = |key| root.get("y").unwrap().get(key).unwrap();
        assert_eq!(value("a").scalar().unwrap(), "2");
        assert_eq!(value("b").scalar().unwrap(), "1");
        assert_eq!(value("c").children().count(), 0);
    }
}
