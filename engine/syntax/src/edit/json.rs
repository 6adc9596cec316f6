//! Changing another program's JSON file so that its layout and its comments stay.

use std::collections::HashSet;
use std::fmt;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::EditError;
use crate::document::{Repeated, parse_json, parse_json_with_comments};

/// A path is a list of keys, in which a number stands for a list's item.
pub struct JsonFile {
    root: CstRootNode,
}

impl JsonFile {
    pub fn parse(text: &str, allows_comments: bool) -> Result<Self, EditError> {
        let strictly_parsed = if allows_comments {
            parse_json_with_comments(text, 0)
        } else {
            parse_json(text, 0, Repeated::Replaces)
        };
        strictly_parsed
            .map_err(|error| EditError::invalid(text, error.span.start, &error.message))?;
        let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| {
            EditError::invalid(text, error.range().start, &error.kind().to_string())
        })?;
        match root.value().and_then(|top| repeated_key(&top)) {
            Some(key) => Err(EditError::RepeatedKey { key }),
            None => Ok(Self { root }),
        }
    }

    pub fn value(&self) -> Value {
        let root = parse_json_with_comments(&self.to_string(), 0);
        root.map(|root| root.to_json()).unwrap_or_default()
    }

    /// Adds a key at the top, unless it is there. Returns `None` if the top is no object.
    pub fn add_missing(&mut self, key: &str, value: &Value) -> Option<()> {
        let top = self.root.object_value()?;
        if top.get(key).is_none() {
            top.append(key, input(value));
        }
        Some(())
    }

    /// Makes what is missing of the path. Returns `None` if something else is in the way.
    pub fn push(&mut self, tables: &[&str], list: &str, item: &Value) -> Option<()> {
        let enter = |table: CstObject, key: &&str| table.object_value_or_create(key);
        let table = tables.iter().try_fold(self.root.object_value()?, enter)?;
        table.array_value_or_create(list)?.append(input(item));
        Some(())
    }

    /// Also removes each list or object that this leaves empty, except the top one.
    pub fn remove(&mut self, path: &[String]) -> Option<()> {
        let (last, above) = path.split_last()?;
        let step = |node: CstNode, key: &String| match child(&node, key)? {
            entry if let Some(property) = entry.as_object_prop() => property.value(),
            item => Some(item),
        };
        let parent = above.iter().try_fold(self.root.value()?, step)?;
        child(&parent, last)?.remove();
        if parent.children_exclude_trivia_and_tokens().is_empty() {
            self.remove(above);
        }
        Some(())
    }
}

impl fmt::Display for JsonFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root.fmt(f)
    }
}

/// An edit would go to the first of two equal keys, and most programs read the last.
fn repeated_key(node: &CstNode) -> Option<String> {
    let children = node.children();
    let mut seen = HashSet::new();
    let mut keys = children
        .iter()
        .filter_map(|child| child.as_object_prop()?.decoded_name());
    let own = keys.find(|key| !seen.insert(key.clone()));
    own.or_else(|| children.iter().find_map(repeated_key))
}

/// A list's item, or an object's key together with its value.
fn child(node: &CstNode, key: &str) -> Option<CstNode> {
    match node.as_array() {
        Some(list) => list.elements().into_iter().nth(key.parse().ok()?),
        None => Some(node.as_object()?.get(key)?.into()),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(key, field)| (key.clone(), input(field)));
            CstInputValue::Object(fields.collect())
        }
    }
}
