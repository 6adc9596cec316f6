//! Reads one resource key by key, and remembers what it could not use.

use std::time::Duration;

use truth_checks::claim::Setting;
use truth_checks::resource::{Attribute, Expected};
use truth_model::span::Span;
use truth_syntax::document::{Node, REPEAT_MARK};

use super::{Unsupported, matchers};

/// These test nothing. `--wait` does the work of retries.
const IGNORED_KEYS: &[&str] = &[
    "title",
    "meta",
    "skip",
    "timeout",
    "retry_count",
    "retry_delay",
];
/// For these, a list is one of patterns, which are each looked for in the lines of a text.
const PATTERN_KEYS: &[&str] = &["contents", "contains", "body", "headers"];

pub struct ResourceReader<'a> {
    pub key: &'a str,
    pub node: &'a Node,
    taken: Vec<&'static str>,
    refused: Vec<(String, Span, Unsupported)>,
}

impl<'a> ResourceReader<'a> {
    pub fn new(key: &'a str, node: &'a Node) -> Self {
        Self {
            key,
            node,
            taken: IGNORED_KEYS.to_vec(),
            refused: Vec::new(),
        }
    }

    pub fn take(&mut self, key: &'static str) -> Option<&'a Node> {
        self.taken.push(key);
        self.node.get(key).filter(|value| !value.is_null())
    }

    /// goss writes an empty text for what is not set.
    pub fn text(&mut self, key: &'static str) -> Option<String> {
        self.take(key)?.scalar().filter(|text| !text.is_empty())
    }

    /// What the resource is about: the value of this key, or else the resource's own key.
    pub fn subject(&mut self, key: &'static str) -> String {
        self.text(key).unwrap_or_else(|| self.key.to_owned())
    }

    pub fn switch(&mut self, key: &'static str) -> Result<Option<Setting<bool>>, Unsupported> {
        let Some(node) = self.take(key) else {
            return Ok(None);
        };
        let is_on = node
            .as_bool()
            .ok_or_else(|| Unsupported::because(format!("`{key}` is not `true` or `false`")))?;
        Ok(Some(Setting::new(is_on, node.span)))
    }

    pub fn required_switch(&mut self, key: &'static str) -> Result<Setting<bool>, Unsupported> {
        let missing =
            || Unsupported::new(format!("it has no `{key}`"), "add it, as goss needs it too");
        self.switch(key)?.ok_or_else(missing)
    }

    pub fn timeout(&self, default_milliseconds: u32) -> Duration {
        let written = self
            .node
            .get("timeout")
            .and_then(|node| node.read::<u32>().ok());
        Duration::from_millis(
            written
                .filter(|length| *length > 0)
                .unwrap_or(default_milliseconds)
                .into(),
        )
    }

    /// `names` has each of goss's keys, with the kind's name for that attribute.
    pub fn attributes(&mut self, names: &[(&'static str, &'static str)]) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        for &(key, name) in names {
            let Some(node) = self.take(key) else { continue };
            let each: Vec<_> = match node.as_list() {
                Some(patterns) if PATTERN_KEYS.contains(&key) => patterns
                    .iter()
                    .map(|pattern| (pattern.span, matchers::pattern(pattern)))
                    .collect(),
                _ => vec![(node.span, matchers::matcher(node))],
            };
            for (span, read) in each {
                match read {
                    Ok(matcher) => attributes.push(Attribute {
                        name,
                        matcher: Setting::new(matcher, span),
                    }),
                    Err(why) => self.refused.push((key.to_owned(), span, why)),
                }
            }
        }
        attributes
    }

    pub fn expected(
        &mut self,
        name: String,
        presence: &'static str,
        names: &[(&'static str, &'static str)],
    ) -> Result<Expected, Unsupported> {
        Ok(Expected {
            name: Setting::new(name, self.node.span),
            is_present: self.required_switch(presence)?,
            attributes: self.attributes(names),
        })
    }

    /// Each key that was not used, with its place. An empty list tests nothing.
    pub fn unsupported(mut self) -> Vec<(String, Span, Unsupported)> {
        for (key, node) in self.node.entries() {
            let is_empty = node.is_null() || node.as_list().is_some_and(<[Node]>::is_empty);
            if !self.taken.contains(&key.as_str()) && !is_empty {
                let name = key.trim_end_matches(REPEAT_MARK);
                let why = if name == key {
                    "truth has no such test"
                } else {
                    "it is there twice"
                };
                self.refused.push((
                    name.to_owned(),
                    node.span,
                    Unsupported::unknown(why, name, &self.taken),
                ));
            }
        }
        self.refused
    }
}
