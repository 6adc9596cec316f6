//! The tree of values, and the ways to look into it.

use indexmap::IndexMap;
use indexmap::map::Entry;
use truth_model::secret::Secret;
use truth_model::span::Span;

pub type Table = IndexMap<String, Node>;

#[derive(Clone, Debug)]
pub struct Node {
    /// The place of the value, which starts at its key if it has one.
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
    Hidden(Box<Hidden>),
}

/// A string that holds a value from the environment, and so must not be shown.
#[derive(Clone, Debug)]
pub struct Hidden {
    /// The whole string, with its variables filled in.
    pub value: Result<Secret, UnsetVariable>,
    /// The value of each variable in it, which a server may echo by itself.
    pub parts: Vec<Secret>,
    /// The string with `${env:NAME}` left as written.
    pub shown: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` has no value")]
pub struct UnsetVariable {
    pub name: String,
    /// If a dotenv file has it, why that gives no value, and what to do about it.
    pub doubt: Option<(&'static str, &'static str)>,
}

/// What happens when a JSON or YAML table has the same key twice.
#[derive(Clone, Copy, Debug, Default)]
pub enum Repeated {
    /// The later value wins, as in most programs.
    #[default]
    Replaces,
    /// Tables are merged, so that no claim in the earlier one is lost.
    Merges,
    /// Both stay. The later key gets `REPEAT_MARK` at its end, as often as it takes.
    IsMarked,
}

pub const REPEAT_MARK: char = '\0';

impl Repeated {
    pub(super) fn insert(self, table: &mut Table, mut key: String, node: Node) {
        while matches!(self, Self::IsMarked) && table.contains_key(&key) {
            key.push(REPEAT_MARK);
        }
        match (table.entry(key), self) {
            (Entry::Occupied(mut earlier), Self::Merges) => earlier.get_mut().merge(node),
            (entry, _) => {
                entry.insert_entry(node);
            }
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
        match &self.value {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    pub fn as_table_mut(&mut self) -> Option<&mut Table> {
        match &mut self.value {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.value {
            Value::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// A value from the environment is filled in, so the result may hold a secret.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::Int(number) => (*number).into(),
            Value::Float(number) => (*number).into(),
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Table(table) => table
                .iter()
                .map(|(key, node)| (key.clone(), node.to_json()))
                .collect(),
            Value::Hidden(hidden) => hidden.value.as_ref().ok().map(Secret::expose).into(),
        }
    }

    /// Returns a string, number or boolean as text.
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

    /// Returns the entries of a table. Any other value has none.
    pub fn entries(&self) -> impl Iterator<Item = (&String, &Node)> {
        self.as_table().into_iter().flatten()
    }

    /// Returns the items of a list. Any other value has none.
    pub fn items(&self) -> &[Node] {
        self.as_list().unwrap_or_default()
    }

    /// Returns the entries of the table under a key, if there is such a table.
    pub fn entries_of<'a>(
        &'a self,
        key: &str,
    ) -> impl Iterator<Item = (&'a String, &'a Node)> + use<'a> {
        self.get(key).into_iter().flat_map(Node::entries)
    }

    /// Returns the items of the list under a key, if there is such a list.
    pub fn items_of(&self, key: &str) -> std::slice::Iter<'_, Node> {
        self.get(key).map(Node::items).unwrap_or_default().iter()
    }

    /// Returns the items of a list, or else this value alone.
    pub fn one_or_many(&self) -> &[Node] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    /// Returns the items of a list or the values of a table.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        let table_values = self.entries().map(|(_, child)| child);
        self.items().iter().chain(table_values)
    }

    /// Follows one step of a path, which is a key of a table or an index into a list.
    pub fn step(&self, step: &str) -> Option<&Node> {
        match &self.value {
            Value::List(items) => items.get(step.parse::<usize>().ok()?),
            _ => self.get(step),
        }
    }

    /// Returns the first value from the environment, at any depth.
    pub fn hidden(&self) -> Option<&Hidden> {
        match &self.value {
            Value::Hidden(hidden) => Some(hidden),
            _ => self.children().find_map(Node::hidden),
        }
    }

    /// Lays another value over this one. Tables merge key by key, and anything else is replaced.
    pub fn merge(&mut self, over: Node) {
        match (&mut self.value, over.value) {
            (Value::Table(table), Value::Table(entries)) => {
                for (key, node) in *entries {
                    Repeated::Merges.insert(table, key, node);
                }
            }
            (_, value) => *self = Node { value, ..over },
        }
    }

    /// Says what this is, in words that give no text away. Any text may be a secret in the wrong place.
    pub fn describe(&self) -> String {
        match &self.value {
            Value::Null => "nothing".to_owned(),
            Value::List(_) => "a list".to_owned(),
            Value::Table(_) => "a table".to_owned(),
            Value::Hidden(hidden) => format!("the value of `{}`", hidden.shown),
            Value::Text(_) => "this text".to_owned(),
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => self.scalar().unwrap_or_default(),
        }
    }

    /// Places a JSON or YAML value at its key. The span leaves out a list or table, which may be
    /// most of the file, and a null, which may not be written at all.
    pub(super) fn placed_at_key(self, key: Span) -> Self {
        let span = match self.value {
            Value::Null | Value::List(_) | Value::Table(_) => key,
            _ => key.joined(self.span),
        };
        Self { span, ..self }
    }
}
