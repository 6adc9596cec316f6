//! What the formats share that are a list of entries, bare or under a top-level key.

use std::path::Path;

use truth_model::span::Span;
use truth_syntax::document::Node;

use super::reader::{Problem, Reader};

pub struct ListShape {
    /// The top-level keys that the list may be under. Messages name the first.
    pub list_keys: &'static [&'static str],
    /// The one key that each entry must have.
    pub name_key: &'static str,
}

pub struct ListEntry<'a> {
    node: &'a Node,
    pub name: &'a str,
    /// The place of the name.
    pub span: Span,
}

impl<'a> ListEntry<'a> {
    /// A null counts as no value.
    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.node.get(key).filter(|value| !value.is_null())
    }
}

impl ListShape {
    pub fn has_list_key(&self, root: &Node) -> bool {
        self.list_keys.iter().any(|key| root.get(key).is_some())
    }

    pub fn is_bare_list(&self, root: &Node) -> bool {
        root.items()
            .first()
            .is_some_and(|first| first.get(self.name_key).is_some())
    }

    pub fn entries<'a>(
        &self,
        path: &Path,
        root: &'a Node,
        reader: &Reader,
    ) -> Result<Vec<ListEntry<'a>>, Problem> {
        let list = self
            .list_keys
            .iter()
            .find_map(|key| root.get(key))
            .unwrap_or(root);
        let Some(items) = list.as_list() else {
            let why = format!("it has no list under `{}`", self.list_keys[0]);
            return Err(reader.problem(path, Span::NOWHERE, &why));
        };
        let no_name = |item: &Node| {
            reader.problem(
                path,
                item.span,
                &format!("this entry has no `{}`", self.name_key),
            )
        };
        items
            .iter()
            .map(|item| self.entry(item).ok_or_else(|| no_name(item)))
            .collect()
    }

    fn entry<'a>(&self, node: &'a Node) -> Option<ListEntry<'a>> {
        let name = node.get(self.name_key)?;
        Some(ListEntry {
            node,
            name: name.as_str()?.trim(),
            span: name.span,
        })
    }
}
