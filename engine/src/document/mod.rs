//! One tree for TOML, JSON and YAML, in which every value knows its place.

mod de;
pub mod dotenv;
mod json;
mod toml;
mod yaml;

use indexmap::IndexMap;
use indexmap::map::Entry;

pub use self::de::Mismatch;
pub(crate) use self::json::parse as parse_json;
pub(crate) use self::toml::parse_all as parse_toml;
pub(crate) use self::yaml::{Tags, parse_with_tags as parse_yaml_with_tags};
use crate::secret::Secret;
use crate::source::Span;

/// How deep lists and tables may nest.
pub const MAX_DEPTH: usize = 128;

pub type Table = IndexMap<String, Node>;

#[derive(Clone, Debug)]
pub struct Node {
    /// The value, and its key where it has one.
    pub span: Span,
    /// Where the value itself starts.
    pub value_start: usize,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Table(Box<Table>),
    /// A manifest's string into which `${env:…}` put a value.
    Hidden(Box<Hidden>),
}

#[derive(Clone, Debug)]
pub struct Hidden {
    /// The whole string, or the name of a variable that is not set.
    pub value: Result<Secret, String>,
    /// The string with `${env:NAME}` left as written.
    pub shown: String,
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Syntax {
    Json,
    Toml,
    Yaml,
}

/// What a key does that its JSON or YAML table already has.
#[derive(Clone, Copy, Default)]
pub(crate) enum Repeated {
    /// As in most programs.
    #[default]
    Replaces,
    /// So that no claim in the earlier table is lost.
    Merges,
}

impl Repeated {
    fn insert(self, table: &mut Table, key: String, node: Node) {
        match (table.entry(key), self) {
            (Entry::Occupied(mut earlier), Self::Merges) => earlier.get_mut().merge(node),
            (entry, _) => drop(entry.insert_entry(node)),
        }
    }
}

impl Syntax {
    /// Parses a text whose first byte has the address `base`.
    pub fn parse(self, text: &str, base: usize) -> Result<Node, SyntaxError> {
        match self {
            Self::Json => json::parse(text, base, Repeated::Replaces),
            Self::Yaml => {
                yaml::parse_with_tags(text, base, Repeated::Replaces).map(|(node, _)| node)
            }
            Self::Toml => toml::parse_all(text, base).map_err(|mut errors| errors.swap_remove(0)),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::Toml => "TOML",
            Self::Yaml => "YAML",
        }
    }
}

impl Node {
    pub fn new(value: Value, span: Span) -> Self {
        Self {
            span,
            value_start: span.start,
            value,
        }
    }

    pub fn text(text: impl Into<String>, span: Span) -> Self {
        Self::new(Value::Text(text.into()), span)
    }

    pub fn table(table: Table, span: Span) -> Self {
        Self::new(Value::Table(Box::new(table)), span)
    }

    pub fn as_table(&self) -> Option<&Table> {
        if let Value::Table(table) = &self.value {
            Some(table)
        } else {
            None
        }
    }

    pub fn as_table_mut(&mut self) -> Option<&mut Table> {
        if let Value::Table(table) = &mut self.value {
            Some(table)
        } else {
            None
        }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        if let Value::List(items) = &self.value {
            Some(items)
        } else {
            None
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value {
            Some(text)
        } else {
            None
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(flag) = self.value {
            Some(flag)
        } else {
            None
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// A string, number or boolean as text.
    pub fn scalar(&self) -> Option<String> {
        match &self.value {
            Value::Text(text) => Some(text.clone()),
            Value::Int(number) => Some(number.to_string()),
            Value::Float(number) => Some(format!("{number:?}")),
            Value::Bool(flag) => Some(flag.to_string()),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.as_table()?.get(key)
    }

    /// The entries of a table; none for anything else.
    pub fn entries(&self) -> impl Iterator<Item = (&String, &Node)> {
        self.as_table().into_iter().flatten()
    }

    /// The items of a list; none for anything else.
    pub fn items(&self) -> &[Node] {
        self.as_list().unwrap_or_default()
    }

    /// The entries of the table under a key; none if there is no such table.
    pub fn entries_of<'a>(
        &'a self,
        key: &str,
    ) -> impl Iterator<Item = (&'a String, &'a Node)> + use<'a> {
        self.get(key).into_iter().flat_map(Node::entries)
    }

    /// The items of the list under a key; none if there is no such list.
    pub fn items_of(&self, key: &str) -> std::slice::Iter<'_, Node> {
        self.get(key).map(Node::items).unwrap_or_default().iter()
    }

    /// The items of a list, or else this value alone.
    pub fn one_or_many(&self) -> &[Node] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    /// The items of a list or the values of a table.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.items()
            .iter()
            .chain(self.entries().map(|(_, child)| child))
    }

    /// The entry of a table or the item of a list that one step of a path names.
    pub fn step(&self, step: &str) -> Option<&Node> {
        self.get(step)
            .or_else(|| self.items().get(step.parse::<usize>().ok()?))
    }

    /// The first value from the environment in this one.
    pub fn hidden(&self) -> Option<&Hidden> {
        match &self.value {
            Value::Hidden(hidden) => Some(hidden),
            _ => self.children().find_map(Node::hidden),
        }
    }

    /// Lays another value over this one: tables key by key, anything else whole.
    pub fn merge(&mut self, over: Node) {
        match (&mut self.value, over.value) {
            (Value::Table(table), Value::Table(over)) => {
                for (key, node) in *over {
                    Repeated::Merges.insert(table, key, node);
                }
            }
            (_, value) => *self = Node { value, ..over },
        }
    }

    /// What this is, in words that give no hidden value away.
    pub fn describe(&self) -> String {
        match &self.value {
            Value::Null => "nothing".to_owned(),
            Value::List(_) => "a list".to_owned(),
            Value::Table(_) => "a table".to_owned(),
            Value::Hidden(hidden) => format!("the value of `{}`", hidden.shown),
            Value::Text(text) if text.len() > 60 => "a long string".to_owned(),
            Value::Text(text) => format!("\"{}\"", crate::secret::mask_credentials(text)),
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => self.scalar().unwrap_or_default(),
        }
    }

    fn keyed(self, key: Span) -> Self {
        Self {
            span: key.joined(self.span),
            ..self
        }
    }
}

fn too_deep(limit: usize, span: Span) -> SyntaxError {
    SyntaxError {
        message: format!("it nests deeper than the limit of {limit} levels"),
        span,
    }
}
