//! A TOML file that is one table of one-line entries, which a command keeps sorted.

use toml_edit::{DocumentMut, Item, Table, TomlError, Value};

use super::EditError;
use crate::encoding::{self, Encoding};

/// Comments stay with the entries that they stand above.
pub struct EntryList {
    document: DocumentMut,
    entries: Table,
    section: &'static str,
    encoding: Encoding,
    has_crlf: bool,
}

impl EntryList {
    pub fn parse(bytes: Vec<u8>, section: &'static str) -> Result<Self, EditError> {
        let encoding = Encoding::of(&bytes);
        let mut text = encoding::decode(bytes);
        let has_crlf = text.contains("\r\n");
        if !parse::<DocumentMut>(&text)?.contains_key(section) {
            text.push_str(&format!("\n[{section}]\n"));
        }
        let mut document: DocumentMut = parse(&text)?;
        let not_a_table = |_| EditError::NotATable {
            table: section.to_owned(),
            key: "an entry".to_owned(),
        };
        let entries = std::mem::take(&mut document[section])
            .into_table()
            .map_err(not_a_table)?;
        Ok(Self {
            document,
            entries,
            section,
            encoding,
            has_crlf,
        })
    }

    /// `value` is TOML.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), EditError> {
        let is_new = !self.entries.contains_key(key);
        self.entries[key] = Item::Value(parse::<Value>(value)?);
        // git sees changes to neighbouring lines as a conflict.
        if let Some(mut key) = self.entries.key_mut(key).filter(|_| is_new) {
            key.leaf_decor_mut().set_prefix("\n");
        }
        Ok(())
    }

    pub fn remove(&mut self, key: &str) {
        self.entries.remove(key);
    }

    /// The entries are sorted by their values, so that those which start alike stand together.
    pub fn into_bytes(mut self) -> Vec<u8> {
        let order = |key: &str, item: &Item| (item.to_string().trim().to_owned(), key.to_owned());
        self.entries
            .sort_values_by(|left_key, left, right_key, right| {
                order(left_key, left).cmp(&order(right_key, right))
            });
        self.document[self.section] = Item::Table(self.entries);
        let text = self.document.to_string().replace("\r\n", "\n");
        self.encoding.encode(&if self.has_crlf {
            text.replace('\n', "\r\n")
        } else {
            text
        })
    }
}

fn parse<T: std::str::FromStr<Err = TomlError>>(text: &str) -> Result<T, EditError> {
    let invalid = |error: TomlError| {
        EditError::invalid(
            text,
            error.span().unwrap_or_default().start,
            error.message(),
        )
    };
    text.parse().map_err(invalid)
}
