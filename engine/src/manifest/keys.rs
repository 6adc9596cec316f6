//! Reading a table key by key, so that every problem is found in one run and every value keeps its place.

use std::fmt;
use std::path::Path;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;

use super::schema::{self, Shape};
use crate::code::Code;
use crate::document::{Node, Table};
use crate::finding::Finding;
use crate::paths::{FileGlob, Picks};
use crate::source::Span;
use crate::words;

/// A value of the manifest. It displays as `${env:NAME}` where it came from the environment.
#[derive(Clone)]
pub struct Setting<T> {
    value: T,
    pub span: Span,
    hidden_as: Option<String>,
}

pub type List<T> = Setting<Vec<Setting<T>>>;

impl<T> Setting<T> {
    pub fn new(value: T, span: Span) -> Self {
        Self {
            value,
            span,
            hidden_as: None,
        }
    }

    /// The value: to act on, not to show.
    pub fn get(&self) -> &T {
        &self.value
    }

    pub fn into_value(self) -> T {
        self.value
    }

    pub fn hidden_as(&self) -> Option<&str> {
        self.hidden_as.as_deref()
    }
}

impl<T> List<T> {
    pub fn iter(&self) -> std::slice::Iter<'_, Setting<T>> {
        self.value.iter()
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.iter().map(Setting::get)
    }
}

impl<T: fmt::Display> fmt::Display for Setting<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hidden_as {
            Some(written) => f.write_str(written),
            None => self.value.fmt(f),
        }
    }
}

type Schema = fn() -> serde_json::Value;

/// The keys of one table, over those that it inherits.
pub struct Keys<'a> {
    /// What the table is, as in "a process claim".
    what: &'a str,
    /// The first layer that has a key gives its value.
    layers: Vec<&'a Table>,
    /// The keys that were asked for, each with its schema.
    known: Vec<(&'static str, Schema)>,
    problems: Vec<Finding>,
    unset: Vec<Finding>,
}

impl<'a> Keys<'a> {
    pub fn new(what: &'a str, layers: impl IntoIterator<Item = &'a Table>) -> Self {
        let layers = layers.into_iter().collect();
        Self {
            what,
            layers,
            known: Vec::with_capacity(24),
            problems: Vec::new(),
            unset: Vec::new(),
        }
    }

    /// Whether the key is written, valid or not.
    pub fn has(&self, key: &str) -> bool {
        self.layers.iter().any(|layer| layer.contains_key(key))
    }

    /// Whether the claim itself has the key, and not just its defaults.
    pub fn has_own(&self, key: &str) -> bool {
        self.layers
            .first()
            .is_some_and(|layer| layer.contains_key(key))
    }

    /// A value that the caller reads by itself.
    pub fn node(&mut self, key: &'static str) -> Option<&'a Node> {
        self.shaped(key, schema::anything)
    }

    /// As `node`, for a value of a known type.
    pub fn node_of<T: Shape>(&mut self, key: &'static str) -> Option<&'a Node> {
        self.shaped(key, schema::one::<T>)
    }

    fn shaped(&mut self, key: &'static str, schema: Schema) -> Option<&'a Node> {
        self.known.push((key, schema));
        self.layers.iter().find_map(|layer| layer.get(key))
    }

    pub fn take<T: Shape>(&mut self, key: &'static str) -> Option<Setting<T>> {
        let node = self.node_of::<T>(key)?;
        self.read(key, node)
    }

    /// A value whose place no finding needs.
    pub fn plain<T: Shape>(&mut self, key: &'static str) -> Option<T> {
        self.take(key).map(Setting::into_value)
    }

    /// Text for a report, in which nothing from the environment is filled in.
    pub fn shown(&mut self, key: &'static str) -> Option<String> {
        self.take::<String>(key).map(|text| text.to_string())
    }

    /// One value, or a list of them.
    pub fn list<T: Shape>(&mut self, key: &'static str) -> Option<List<T>> {
        let node = self.shaped(key, schema::one_or_many::<T>)?;
        let items: Vec<_> = node
            .one_or_many()
            .iter()
            .map(|item| self.read(key, item))
            .collect();
        Some(Setting::new(
            items.into_iter().collect::<Option<_>>()?,
            node.span,
        ))
    }

    /// As `list`, for a key that would claim nothing if it were empty.
    pub fn some<T: Shape>(&mut self, key: &'static str) -> Option<List<T>> {
        let list = self.list(key)?;
        if list.get().is_empty() {
            self.invalid(
                list.span,
                format!("`{key}` is an empty list"),
                "give at least one value, or remove the key",
            );
            return None;
        }
        Some(list)
    }

    pub fn table<T: Shape>(&mut self, key: &'static str) -> IndexMap<String, Setting<T>> {
        let Some(node) = self.shaped(key, schema::table_of::<T>) else {
            return IndexMap::new();
        };
        if node.as_table().is_none() {
            let message = format!("`{key}` must be a table, not {}", node.describe());
            self.invalid(
                node.span,
                message,
                format!("write `{key} = {{ name = \"value\" }}`"),
            );
        }
        node.entries()
            .filter_map(|(name, node)| Some((name.clone(), self.read(name, node)?)))
            .collect()
    }

    pub fn globs(&mut self, key: &'static str, folder: &Path) -> Option<List<FileGlob>> {
        let written = self.some::<String>(key)?;
        let globs = written
            .iter()
            .filter_map(|text| Some(Setting::new(self.glob(text, folder)?, text.span)));
        Some(Setting::new(globs.collect(), written.span))
    }

    /// Globs whose place no finding needs.
    pub fn picks(&mut self, key: &'static str, folder: &Path) -> Picks {
        Picks(
            self.globs(key, folder)
                .iter()
                .flat_map(List::values)
                .cloned()
                .collect(),
        )
    }

    pub fn glob(&mut self, text: &Setting<String>, folder: &Path) -> Option<FileGlob> {
        let help = "write a literal `[` as `[[]`, and a literal `{` as `[{]`";
        FileGlob::new(folder, text.get())
            .map_err(|why| {
                self.invalid(
                    text.span,
                    format!("`{text}` is not a valid glob: {why}"),
                    help,
                )
            })
            .ok()
    }

    pub fn read<T: DeserializeOwned>(&mut self, key: &str, node: &Node) -> Option<Setting<T>> {
        let hidden = node.hidden();
        if let Some(Err(name)) = hidden.map(|hidden| &hidden.value) {
            let finding = Finding::new(
                Code::ManifestUnset,
                format!("`{key}` needs `{name}`, which is not set"),
            )
            .at(node.span)
            .label("not set")
            .help(format!(
                "export {name}, pass --env-file, or give a default: `${{env:{name}:-value}}`"
            ));
            self.unset.push(finding);
            return None;
        }
        match node.read() {
            Ok(value) => Some(Setting {
                value,
                span: node.span,
                hidden_as: hidden.map(|it| it.shown.clone()),
            }),
            Err(mismatch) => {
                let span = mismatch.found.as_ref().map_or(node.span, |(span, _)| *span);
                let problem =
                    Finding::new(Code::ManifestInvalid, format!("`{key}` {mismatch}")).at(span);
                self.problems.push(problem.help_if_any(mismatch.help));
                None
            }
        }
    }

    pub fn invalid(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.problem(
            Finding::new(Code::ManifestInvalid, message)
                .at(span)
                .help(help),
        );
    }

    pub fn problem(&mut self, problem: Finding) {
        self.problems.push(problem);
    }

    /// Refuses the claim's own keys that `reason` makes pointless: a key that is never checked would read as a pass.
    pub fn refuse(&mut self, reason: &str, keys: &[&str]) {
        let Some(own) = self.layers.first() else {
            return;
        };
        for (key, node) in keys.iter().filter_map(|key| own.get_key_value(*key)) {
            self.invalid(
                node.span,
                format!("`{key}` has no meaning with {reason}"),
                "remove one of the two",
            );
        }
    }

    /// Passes on that something this claim relies on needs an unset variable.
    pub(crate) fn inherit_unset(&mut self, findings: &[Finding]) {
        self.unset.extend_from_slice(findings);
    }

    pub(crate) fn shapes(&self) -> impl Iterator<Item = (&'static str, Schema)> {
        self.known.iter().copied()
    }

    /// As `finish`, for a table that is no claim, and so cannot be put in error by itself.
    pub(crate) fn finish_strictly(self, problems: &mut Vec<Finding>) {
        let unset = self.finish(problems);
        problems.extend(unset);
    }

    /// Reports the keys that nobody took, hands over all problems, and returns what needs an unset variable.
    pub fn finish(self, problems: &mut Vec<Finding>) -> Vec<Finding> {
        problems.extend(self.problems);
        let known: Vec<_> = self.known.iter().map(|(key, _)| *key).collect();
        let entries = self.layers.iter().flat_map(|layer| layer.iter());
        let unknown = entries.filter(|(key, _)| !known.contains(&key.as_str()));
        problems.extend(unknown.map(|(key, node)| unknown_key(key, node, self.what, &known)));
        self.unset
    }
}

pub(crate) fn unknown_key(key: &str, node: &Node, what: &str, known: &[&str]) -> Finding {
    let help = match node.as_table() {
        Some(_)
            if what.ends_with("claim") && words::nearest(key, known.iter().copied()).is_none() =>
        {
            format!("if `{key}` is part of a name with a dot in it, put the whole name in quotes")
        }
        _ => words::suggest(key, known.iter().copied()),
    };
    Finding::new(
        Code::ManifestUnknownKey,
        format!("`{key}` is not a key of {what}"),
    )
    .at(node.span)
    .help(help)
}
