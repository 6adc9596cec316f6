//! Changing a manifest so that every other byte stays.
//!
//! `toml_edit` says how each table is written and where. It does not print the result, because it
//! would change line endings, add a final newline and reorder dotted keys. Instead the changes are
//! collected, and put into the original text in one pass.

mod entry_list;
mod in_place;
mod json;
mod place;
mod render;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use indexmap::IndexMap;
use indexmap::map::Entry;
use toml_edit::{Document, Item};

pub use self::entry_list::EntryList;
pub use self::in_place::apply_fixes;
pub use self::json::JsonFile;
use self::place::{Destination, InsertionPoint};
use self::render::{dotted_key, quoted_like};
pub use self::render::{quoted, quoted_verbatim};
use crate::document::{Node, Syntax};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("line {line}: {message}")]
    Invalid { line: usize, message: String },
    /// A step of the path is not a table.
    #[error("cannot add `{key}` to [{table}]; add it by hand")]
    NotATable { table: String, key: String },
    #[error("`{key}` is not a string; change it by hand")]
    NotAString { key: String },
    #[error("it has the key `{key}` twice")]
    RepeatedKey { key: String },
    #[error("there is no key to set")]
    EmptyPath,
}

impl EditError {
    fn invalid(text: &str, offset: usize, message: &str) -> Self {
        let before = text.bytes().take(offset);
        Self::Invalid {
            line: before.filter(|byte| *byte == b'\n').count() + 1,
            message: message.to_owned(),
        }
    }
}

type KeyPath = Vec<String>;

#[derive(Debug)]
pub struct ManifestEditor {
    document: Document<String>,
    root: Node,
    /// The new text of existing strings, by their place.
    replacements: HashMap<Range<usize>, String>,
    /// The keys that the file does not have yet, by the path of their table.
    additions: IndexMap<KeyPath, Additions>,
    /// The tables that hold new keys, at any depth. None of them may become a string.
    extended_tables: HashSet<KeyPath>,
}

/// The new keys of one table, with their plain values.
#[derive(Debug)]
struct Additions {
    destination: Destination,
    values: IndexMap<String, String>,
}

/// New text for a range of the original. An insertion has an empty range.
struct Splice {
    range: Range<usize>,
    text: String,
}

impl ManifestEditor {
    pub fn parse(text: &str) -> Result<Self, EditError> {
        let root = Syntax::Toml
            .parse(text, 0)
            .map_err(|error| EditError::invalid(text, error.span.start, &error.message))?;
        let document = Document::parse(text.to_owned()).map_err(|error| {
            let offset = error.span().unwrap_or_default().start;
            EditError::invalid(text, offset, error.message())
        })?;
        Ok(Self {
            document,
            root,
            replacements: HashMap::new(),
            additions: IndexMap::new(),
            extended_tables: HashSet::new(),
        })
    }

    /// Returns the manifest as it was before any change. Its spans are offsets into that text.
    pub fn root(&self) -> &Node {
        &self.root
    }

    pub fn is_changed(&self) -> bool {
        !self.replacements.is_empty() || !self.additions.is_empty()
    }

    /// Sets the key at the end of `path` to a string, and creates its table if there is none.
    pub fn set(&mut self, path: &[&str], value: &str) -> Result<(), EditError> {
        let (key, table_path) = path.split_last().ok_or(EditError::EmptyPath)?;
        let Some(existing) = find(self.document.as_item(), path) else {
            return self.add(table_path, key, value);
        };
        let (Some(old_value), Some(range)) = (existing.as_str(), existing.span()) else {
            let key = dotted_key(path);
            return Err(EditError::NotAString { key });
        };
        if old_value == value {
            self.replacements.remove(&range);
        } else {
            let replacement = quoted_like(&self.document.raw()[range.clone()], value);
            self.replacements.insert(range, replacement);
        }
        Ok(())
    }

    fn add(&mut self, table_path: &[&str], key: &str, value: &str) -> Result<(), EditError> {
        let not_a_table = || EditError::NotATable {
            table: dotted_key(table_path),
            key: key.to_owned(),
        };
        let path: KeyPath = table_path.iter().map(|step| (*step).to_owned()).collect();
        if self.leads_through_new_value(&path) {
            return Err(not_a_table());
        }
        let key_path = [&path[..], &[key.to_owned()]].concat();
        if self.extended_tables.contains(&key_path) {
            let key = dotted_key(&key_path);
            return Err(EditError::NotAString { key });
        }
        let additions = match self.additions.entry(path) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let destination =
                    place::destination(&self.document, table_path).ok_or_else(not_a_table)?;
                let prefixes = (1..key_path.len()).map(|length| key_path[..length].to_vec());
                self.extended_tables.extend(prefixes);
                let values = IndexMap::new();
                entry.insert(Additions {
                    destination,
                    values,
                })
            }
        };
        additions.values.insert(key.to_owned(), value.to_owned());
        Ok(())
    }

    /// Whether an earlier call has made a string of a step that this path needs to be a table.
    fn leads_through_new_value(&self, table_path: &[String]) -> bool {
        table_path.iter().enumerate().any(|(index, step)| {
            let additions = self.additions.get(&table_path[..index]);
            additions.is_some_and(|additions| additions.values.contains_key(step))
        })
    }

    /// Returns the manifest with all changes made.
    pub fn text(&self) -> String {
        let original = self.document.raw();
        let newline = if original.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let mut splices = Vec::new();
        let mut new_tables = Vec::new();
        for (range, text) in self.replacements.clone() {
            splices.push(Splice { range, text });
        }
        for (place, entries) in self.new_entries_by_place() {
            match place {
                InsertionPoint::InsideBraces { offset, is_empty } => {
                    let ending = if *is_empty { " " } else { "," };
                    let text = format!(" {}{ending}", entries.join(", "));
                    splices.push(Splice::insertion(*offset, text));
                }
                InsertionPoint::AfterLine { offset } => {
                    let text = format!("{newline}{}", entries.join(newline));
                    splices.push(Splice::insertion(line_end(original, *offset), text));
                }
                InsertionPoint::StartOfFile => {
                    splices.push(Splice::insertion(0, entries.join(newline) + newline));
                }
                InsertionPoint::NewTable { header } => {
                    let lines = entries.join(newline);
                    new_tables.push(format!("[{header}]{newline}{lines}{newline}"));
                }
            }
        }
        let mut text = apply(original, splices);
        for table in new_tables {
            append_after_blank_line(&mut text, &table, newline);
        }
        text
    }

    /// Writes each new entry as `key = "value"`. Several tables may share one place.
    fn new_entries_by_place(&self) -> IndexMap<&InsertionPoint, Vec<String>> {
        let mut by_place: IndexMap<_, Vec<_>> = IndexMap::new();
        for (table_path, additions) in &self.additions {
            let destination = &additions.destination;
            let prefix = &table_path[destination.implied_steps..];
            let entries = by_place.entry(&destination.place).or_default();
            for (key, value) in &additions.values {
                let steps: Vec<&String> = prefix.iter().chain([key]).collect();
                entries.push(format!("{} = {}", dotted_key(&steps), quoted(value)));
            }
        }
        by_place
    }
}

impl Splice {
    fn insertion(offset: usize, text: String) -> Self {
        let range = offset..offset;
        Self { range, text }
    }
}

fn find<'a>(root: &'a Item, path: &[&str]) -> Option<&'a Item> {
    path.iter()
        .try_fold(root, |parent, step| parent.as_table_like()?.get(step))
}

fn line_end(text: &str, offset: usize) -> usize {
    let rest = &text[offset..];
    offset + rest.find(['\r', '\n']).unwrap_or(rest.len())
}

fn apply(original: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|splice| splice.range.start);
    let mut text = String::with_capacity(original.len());
    let mut copied = 0;
    for splice in splices {
        text.push_str(&original[copied..splice.range.start]);
        text.push_str(&splice.text);
        copied = splice.range.end;
    }
    text + &original[copied..]
}

fn append_after_blank_line(text: &mut String, table: &str, newline: &str) {
    if !text.is_empty() {
        if !text.ends_with('\n') {
            text.push_str(newline);
        }
        text.push_str(newline);
    }
    text.push_str(table);
}
