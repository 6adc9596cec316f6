//! Reads a table key by key, so that one run finds every problem and every value keeps its place.

use std::path::Path;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::secret::Secret;
use truth_model::span::Span;
use truth_model::words;
use truth_syntax::document::{Mismatch, Node, Table, UnsetVariable};
use truth_syntax::glob::{FileGlob, PathFilter};

use super::{KeyValue, List, Setting, schema};

type Schema = fn() -> serde_json::Value;

/// The keys of one table, over those that it inherits.
pub struct Keys<'a> {
    /// What the table is, as in "a process claim".
    what: &'a str,
    /// The first layer that has a key gives its value.
    layers: Vec<&'a Table>,
    /// The keys that were asked for, each with its schema.
    known: Vec<(&'static str, Schema)>,
    is_claim: bool,
    holds_secret: bool,
    /// The values of the variables in all that was read.
    variable_values: Vec<Secret>,
    problems: Vec<Finding>,
    /// What is wrong with the environment, and not with the manifest.
    unset: Vec<Finding>,
}

impl<'a> Keys<'a> {
    pub fn new(what: &'a str, layers: impl IntoIterator<Item = &'a Table>) -> Self {
        Self {
            what,
            layers: layers.into_iter().collect(),
            known: Vec::with_capacity(24),
            is_claim: false,
            holds_secret: false,
            variable_values: Vec::new(),
            problems: Vec::new(),
            unset: Vec::new(),
        }
    }

    pub(super) fn of_claim(what: &'a str, layers: impl IntoIterator<Item = &'a Table>) -> Self {
        Self {
            is_claim: true,
            ..Self::new(what, layers)
        }
    }

    /// A table with no keys, which shows what a reader asks for.
    pub fn empty() -> Self {
        Self::new("", [])
    }

    /// Whether the key is written, valid or not.
    pub fn has(&self, key: &str) -> bool {
        self.layers.iter().any(|layer| layer.contains_key(key))
    }

    /// Whether the claim itself has the key, and not just its defaults.
    pub fn has_own(&self, key: &str) -> bool {
        self.layers.first().is_some_and(|own| own.contains_key(key))
    }

    /// A value that the caller reads by itself.
    pub fn node(&mut self, key: &'static str) -> Option<&'a Node> {
        self.ask_for(key, schema::anything)
    }

    /// As `node`, for a value of a known type.
    pub fn node_of<T: KeyValue>(&mut self, key: &'static str) -> Option<&'a Node> {
        self.ask_for(key, schema::one::<T>)
    }

    fn ask_for(&mut self, key: &'static str, schema: Schema) -> Option<&'a Node> {
        self.known.push((key, schema));
        self.layers.iter().find_map(|layer| layer.get(key))
    }

    pub fn take<T: KeyValue>(&mut self, key: &'static str) -> Option<Setting<T>> {
        let node = self.node_of::<T>(key)?;
        self.read(key, node)
    }

    /// A value whose place no finding needs.
    pub fn plain<T: KeyValue>(&mut self, key: &'static str) -> Option<T> {
        self.take(key).map(Setting::into_value)
    }

    /// Text for a report, never to act on: nothing from the environment is filled in.
    pub fn for_display(&mut self, key: &'static str) -> Option<String> {
        self.take::<String>(key).map(|text| text.to_string())
    }

    /// As `for_display`, for one text or a list of them.
    pub fn list_for_display(&mut self, key: &'static str) -> Vec<String> {
        let list = self.list::<String>(key);
        list.iter()
            .flat_map(List::iter)
            .map(Setting::to_string)
            .collect()
    }

    /// One value, or a list of them.
    pub fn list<T: KeyValue>(&mut self, key: &'static str) -> Option<List<T>> {
        let node = self.ask_for(key, schema::one_or_many::<T>)?;
        // Every item is read before the first bad one counts, so that all are reported.
        let items: Vec<_> = node
            .one_or_many()
            .iter()
            .map(|item| self.read(key, item))
            .collect();
        let items = items.into_iter().collect::<Option<_>>()?;
        Some(Setting::new(items, node.span))
    }

    /// As `list`, for a key that would claim nothing if it were empty.
    pub fn non_empty_list<T: KeyValue>(&mut self, key: &'static str) -> Option<List<T>> {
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

    pub fn table<T: KeyValue>(&mut self, key: &'static str) -> IndexMap<String, Setting<T>> {
        let Some(node) = self.ask_for(key, schema::table_of::<T>) else {
            return IndexMap::new();
        };
        self.expect_table(key, Some(node));
        node.entries()
            .filter_map(|(name, value)| Some((name.clone(), self.read(name, value)?)))
            .collect()
    }

    pub fn globs(&mut self, key: &'static str, folder: &Path) -> Option<List<FileGlob>> {
        let written = self.non_empty_list::<String>(key)?;
        let globs = written
            .iter()
            .filter_map(|text| Some(Setting::new(self.glob(text, folder)?, text.span)));
        Some(Setting::new(globs.collect(), written.span))
    }

    /// Globs whose place no finding needs.
    pub fn path_filter(&mut self, key: &'static str, folder: &Path) -> PathFilter {
        let globs = self.globs(key, folder);
        globs.iter().flat_map(List::values).cloned().collect()
    }

    pub fn glob(&mut self, text: &Setting<String>, folder: &Path) -> Option<FileGlob> {
        match FileGlob::new(folder, text.get()) {
            Ok(glob) => Some(glob),
            Err(error) => {
                let help = "write a literal `[` as `[[]`, and a literal `{` as `[{]`";
                self.invalid(
                    text.span,
                    format!("`{text}` is not a valid glob: {error}"),
                    help,
                );
                None
            }
        }
    }

    /// Reads a value that the caller has found, and reports what is wrong with it under `key`.
    pub fn read<T: KeyValue>(&mut self, key: &str, node: &Node) -> Option<Setting<T>> {
        self.read_with(key, node, T::read)
    }

    /// As `read`, for nested data that has no schema.
    pub fn read_data<T: DeserializeOwned>(&mut self, key: &str, node: &Node) -> Option<Setting<T>> {
        self.read_with(key, node, Node::read)
    }

    fn read_with<T>(
        &mut self,
        key: &str,
        node: &Node,
        read: fn(&Node) -> Result<T, Mismatch>,
    ) -> Option<Setting<T>> {
        let hidden = node.hidden();
        self.holds_secret |= hidden.is_some();
        self.variable_values
            .extend(hidden.iter().flat_map(|hidden| hidden.parts.clone()));
        if let Some(Err(variable)) = hidden.map(|hidden| &hidden.value) {
            self.unset
                .push(needs_unset_variable(key, variable, node.span));
            return None;
        }
        match read(node) {
            Ok(value) => Some(
                Setting::new(value, node.span).shown_as(hidden.map(|hidden| hidden.shown.clone())),
            ),
            Err(mismatch) => {
                let problem = Finding::new(Code::ManifestInvalid, format!("`{key}` {mismatch}"))
                    .at(mismatch.span().unwrap_or(node.span));
                match hidden {
                    // The mismatch's own help may quote the value, or hint at it.
                    Some(hidden) => {
                        let help = format!("correct the value of `{}`", hidden.shown);
                        self.unset.push(problem.help(help).about(key));
                    }
                    None => self.problems.push(problem.help_if_any(mismatch.help)),
                }
                None
            }
        }
    }

    /// Reads a table inside this one, key by key.
    pub fn within<T>(&mut self, what: &str, table: &Table, read: impl FnOnce(&mut Keys) -> T) -> T {
        let mut inner = Keys::new(what, [table]);
        let value = read(&mut inner);
        self.holds_secret |= inner.holds_secret;
        self.variable_values.append(&mut inner.variable_values);
        let unset = inner.finish(&mut self.problems);
        self.unset.extend(unset);
        value
    }

    /// The entries of a table whose values the caller reads by itself.
    pub fn entries(
        &mut self,
        key: &'static str,
    ) -> impl Iterator<Item = (&'a String, &'a Node)> + use<'a> {
        let node = self.ask_for(key, || schema::map_of(schema::anything()));
        self.expect_table(key, node);
        node.into_iter().flat_map(Node::entries)
    }

    fn expect_table(&mut self, key: &str, node: Option<&Node>) {
        if let Some(node) = node.filter(|node| node.as_table().is_none()) {
            let message = format!("`{key}` must be a table, not {}", node.describe());
            self.invalid(
                node.span,
                message,
                format!("write `{key} = {{ name = \"value\" }}`"),
            );
        }
    }

    /// A value of any type. Also returns the parts of it that came from the environment.
    pub fn read_json(&mut self, key: &str, node: &Node) -> (serde_json::Value, Vec<Secret>) {
        let mut secrets = Vec::new();
        let mut unvisited = vec![node];
        while let Some(part) = unvisited.pop() {
            unvisited.extend(part.children());
            if part.hidden().is_some() {
                secrets.extend(
                    self.read::<String>(key, part)
                        .map(|text| Secret::new(text.into_value())),
                );
            }
        }
        (node.to_json(), secrets)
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

    /// Refuses the claim's own keys that `reason` makes pointless. A key that is never checked would
    /// read as a pass.
    pub fn refuse(&mut self, reason: &str, keys: &[&str]) {
        let Some(&own) = self.layers.first() else {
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
    pub fn inherit_unset(&mut self, findings: &[Finding]) {
        self.unset.extend_from_slice(findings);
    }

    /// Whether any value that was read came from the environment.
    pub(super) fn holds_secret(&self) -> bool {
        self.holds_secret
    }

    /// The values of the variables in all that was read so far.
    pub fn variable_values(&self) -> &[Secret] {
        &self.variable_values
    }

    /// The keys that were asked for, each with its schema.
    pub fn schemas(&self) -> impl Iterator<Item = (&'static str, Schema)> {
        self.known.iter().copied()
    }

    /// Hands over all problems, the keys that nobody took among them. Returns the findings for
    /// variables that are not set or hold a bad value, which put only this table's claim in error.
    pub fn finish(self, problems: &mut Vec<Finding>) -> Vec<Finding> {
        let known: Vec<&str> = self.known.iter().map(|(key, _)| *key).collect();
        let written = self.layers.iter().flat_map(|layer| layer.iter());
        let unknown = written.filter(|(key, _)| !known.contains(&key.as_str()));
        problems.extend(self.problems);
        problems.extend(
            unknown.map(|(key, node)| unknown_key(key, node, self.what, self.is_claim, &known)),
        );
        self.unset
    }

    /// As `finish`, for a table that is no claim. An unset variable in it is a problem too.
    pub fn finish_strictly(self, problems: &mut Vec<Finding>) {
        let unset = self.finish(problems);
        problems.extend(unset);
    }
}

fn needs_unset_variable(key: &str, variable: &UnsetVariable, span: Span) -> Finding {
    let name = &variable.name;
    if let Some((why, help)) = variable.doubt {
        let message = format!("cannot tell what `{name}` is in its dotenv file: {why}");
        return Finding::new(Code::ManifestUnclear, message)
            .at(span)
            .help(help)
            .about(key);
    }
    Finding::new(
        Code::ManifestUnset,
        format!("`{name}` is needed here, and is not set"),
    )
    .at(span)
    .label("not set")
    .help(format!(
        "export {name}, name its file in `env_files`, or give a default: `${{env:{name}:-value}}`"
    ))
    .about(key)
}

/// `what` is the table that does not take the key.
pub fn unknown_key(key: &str, node: &Node, what: &str, is_claim: bool, known: &[&str]) -> Finding {
    // TOML reads `[memory.main.rs]` as a claim `main` with a table `rs` in it.
    let may_be_dotted_name = is_claim
        && (node.as_table().is_some() || node.as_bool().is_some())
        && words::nearest(key, known.iter().copied()).is_none();
    let help = if may_be_dotted_name {
        let keys = words::suggest(key, known.iter().copied());
        format!(
            "if `{key}` is part of a name with a dot in it, put the whole name in quotes; {keys}"
        )
    } else {
        words::suggest(key, known.iter().copied())
    };
    Finding::new(
        Code::ManifestUnknownKey,
        format!("`{key}` is not a key of {what}"),
    )
    .at(node.span)
    .help(help)
}
