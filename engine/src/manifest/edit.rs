//! Changing a manifest by splicing text in, so that every other byte stays.

use std::path::{Path, PathBuf};

use crate::document::{self, Node};
use crate::file::{self, Encoding};
use crate::source::Span;

pub struct Edit {
    pub path: PathBuf,
    /// What the file says now, with spans that are offsets into its text.
    pub root: Node,
    text: String,
    encoding: Encoding,
    changed: bool,
}

/// A change inside a string value. Where `old` is not in it, the whole value becomes `new`.
pub struct Replacement {
    value: Span,
    old: String,
    new: String,
}

impl Replacement {
    pub fn new(value: &Node, old: &str, new: &str) -> Self {
        Self {
            value: Span::new(value.value_start, value.span.end),
            old: old.to_owned(),
            new: new.to_owned(),
        }
    }
}

impl Edit {
    /// Opens a manifest; one that is not there yet starts empty.
    pub fn open(path: &Path) -> Result<Self, String> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let bytes = match file::read_bytes(path, file::MANIFEST_LIMIT) {
            Err(error) if file::is_absent(&error) => Vec::new(),
            read => read.map_err(|error| file::cannot_read(&name, &error))?,
        };
        let (encoding, text) = (Encoding::of(&bytes), file::decode(bytes.clone()));
        if encoding.encode(&text) != bytes {
            return Err(format!(
                "`{name}` is not valid UTF-8, so an edit would damage it"
            ));
        }
        let root = parse(&text).map_err(|why| format!("`{name}` is not valid TOML: {why}"))?;
        Ok(Self {
            path: path.to_owned(),
            root,
            text,
            encoding,
            changed: false,
        })
    }

    fn line_ending(&self) -> &'static str {
        if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// Makes these changes at once, each to a string value of `root`.
    pub fn replace(&mut self, mut changes: Vec<Replacement>) -> Result<(), String> {
        if changes.is_empty() {
            return Ok(());
        }
        changes.sort_by_key(|change| change.value.start);
        let (mut text, mut copied) = (String::new(), 0);
        for Replacement { value, old, new } in &changes {
            let (start, end, new) = match self.text[value.start..value.end]
                .find(old)
                .filter(|_| !old.is_empty())
            {
                Some(at) => (value.start + at, value.start + at + old.len(), new.clone()),
                None => (value.start, value.end, quoted(new)),
            };
            text.extend([&self.text[copied..start], &new]);
            copied = end;
        }
        text.push_str(&self.text[copied..]);
        (self.root, self.text) = (parse(&text)?, text);
        self.changed = true;
        Ok(())
    }

    /// Adds each `key = value` to the table at this path, however that table is written, or starts the table.
    pub fn insert(&mut self, path: &[&str], entries: &[(String, String)]) -> Result<(), String> {
        let Some((key, _)) = entries.last() else {
            return Ok(());
        };
        let find = |root: &Node| {
            path.iter()
                .try_fold(root, |node, step| node.get(step))
                .cloned()
        };
        let dotted = path
            .iter()
            .map(|step| key_text(step))
            .collect::<Vec<_>>()
            .join(".");
        let each_after = |lead: &str| -> String {
            entries
                .iter()
                .map(|(key, value)| format!("{lead}{} = {value}", key_text(key)))
                .collect()
        };
        let newline = self.line_ending();
        let line_end = |at: usize| {
            at + self.text[at..]
                .find(['\r', '\n'])
                .unwrap_or(self.text.len() - at)
        };
        let mut candidates = Vec::new();
        if let Some(table) = find(&self.root) {
            if self.text[table.value_start..].starts_with('{') {
                let rest = if table.entries().next().is_some() {
                    ","
                } else {
                    " "
                };
                candidates.push((
                    table.value_start + 1,
                    format!("{}{rest}", &each_after(", ")[1..]),
                ));
            }
            let values = table
                .children()
                .map(|node| node.span)
                .filter(|it| !self.text[it.start..].starts_with('['));
            for after in values
                .map(|span| span.end)
                .max()
                .into_iter()
                .chain([table.span.end])
                .map(line_end)
            {
                candidates.push((after, each_after(newline)));
                candidates.push((after, each_after(&format!("{newline}{dotted}."))));
            }
        }
        let gap = match self.text.as_str() {
            "" => String::new(),
            text if text.ends_with('\n') => newline.to_owned(),
            _ => newline.repeat(2),
        };
        candidates.push((
            self.text.len(),
            format!("{gap}[{dotted}]{}{newline}", each_after(newline)),
        ));
        // TOML has several ways to write a table; the parser says which splice landed in this one.
        let spliced = candidates
            .iter()
            .map(|(at, added)| [&self.text[..*at], added, &self.text[*at..]].concat());
        let mut parsed = spliced.filter_map(|text| Some((parse(&text).ok()?, text)));
        let landed =
            parsed.find(|(root, _)| find(root).is_some_and(|table| table.get(key).is_some()));
        (self.root, self.text) =
            landed.ok_or_else(|| format!("cannot add `{key}` to [{dotted}]; add it by hand"))?;
        self.changed = true;
        Ok(())
    }

    pub fn save(&self) -> Result<(), String> {
        if !self.changed {
            return Ok(());
        }
        file::replace(&self.path, &self.encoding.encode(&self.text))
            .map_err(|error| file::cannot_write(self.path.display(), &error))
    }
}

fn parse(text: &str) -> Result<Node, String> {
    document::Syntax::Toml.parse(text, 0).map_err(|error| {
        let line = text
            .bytes()
            .take(error.span.start)
            .filter(|byte| *byte == b'\n')
            .count()
            + 1;
        format!("line {line}: {}", error.message)
    })
}

/// A TOML string, which JSON's is but for one character.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text)
        .to_string()
        .replace('\x7f', "\\u007F")
}

/// As `quoted`, for a place in which `${…}` would be expanded.
pub fn quoted_verbatim(text: &str) -> String {
    quoted(&super::expand::escaped(text))
}

fn key_text(key: &str) -> String {
    let bare = !key.is_empty()
        && key
            .chars()
            .all(|char| char.is_ascii_alphanumeric() || "_-".contains(char));
    if bare { key.to_owned() } else { quoted(key) }
}
