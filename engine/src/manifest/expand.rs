//! `${name}` and `${env:NAME}` in a manifest's strings.

use std::collections::HashMap;

use crate::code::Code;
use crate::document::{Hidden, Node, Table, Value};
use crate::finding::Finding;
use crate::secret::{self, Environment, Secret};
use crate::source::Span;
use crate::words;

/// How many variables may stand between a use and its value.
const LONGEST_CHAIN: usize = 32;
/// The most bytes that variables may add to one manifest.
const GROWTH_LIMIT: usize = 64 << 20;

pub struct Variables<'a> {
    declared: Table,
    resolved: HashMap<String, Option<Value>>,
    resolving: Vec<String>,
    /// The values of `--env-file`, for what the shell does not set.
    env_files: &'a Environment,
    grown: usize,
    pub problems: Vec<Finding>,
}

/// A string being put together, as it is and as it may be shown.
#[derive(Default)]
struct Pieces {
    value: String,
    shown: String,
    hidden: bool,
    unset: Option<String>,
}

impl Pieces {
    fn push(&mut self, text: &str) {
        self.value.push_str(text);
        self.shown.push_str(text);
    }

    fn push_hidden(&mut self, hidden: &Hidden) {
        self.hidden = true;
        self.shown.push_str(&hidden.shown);
        match &hidden.value {
            Ok(secret) => self.value.push_str(secret.expose()),
            Err(name) => self.unset = Some(name.clone()),
        }
    }

    fn finish(self) -> Value {
        if !self.hidden {
            return Value::Text(self.value);
        }
        Value::Hidden(Box::new(Hidden {
            value: self.unset.map_or(Ok(Secret::new(self.value)), Err),
            shown: self.shown,
        }))
    }
}

impl<'a> Variables<'a> {
    pub fn new(declared: Table, env_files: &'a Environment) -> Self {
        let (resolved, resolving, problems) = Default::default();
        let mut variables = Self {
            declared,
            resolved,
            resolving,
            env_files,
            grown: 0,
            problems,
        };
        // An unused variable is checked too.
        for (name, node) in variables.declared.clone() {
            variables.lookup(&name, node.span);
        }
        variables
    }

    /// Expands every string in place. False if one has a problem; that value is then dropped from its table.
    pub fn expand(&mut self, node: &mut Node, verbatim: Option<&str>) -> bool {
        match &mut node.value {
            Value::Text(text) if text.contains("${") => {
                let Some(value) = self.text(text, node.span) else {
                    return false;
                };
                node.value = value;
                true
            }
            Value::List(items) => {
                items
                    .iter_mut()
                    .map(|item| self.expand(item, None))
                    .filter(|ok| !ok)
                    .count()
                    == 0
            }
            Value::Table(table) => {
                let before = table.len();
                table.retain(|key, node| verbatim == Some(key.as_str()) || self.expand(node, None));
                table.len() == before
            }
            _ => true,
        }
    }

    fn text(&mut self, text: &str, span: Span) -> Option<Value> {
        let mut pieces = Pieces::default();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once("${") {
            if let Some(before) = before.strip_suffix('$') {
                pieces.push(before);
                pieces.push("${");
                rest = after;
                continue;
            }
            let Some((name, after)) = split_at_closing_brace(after) else {
                return self.problem(
                    span,
                    "`${` is never closed".to_owned(),
                    "write `$${` for a literal `${`",
                );
            };
            let piece = Node::new(self.reference(name, span)?, span);
            if text.len() == name.len() + "${}".len() {
                return Some(piece.value);
            }
            pieces.push(before);
            match (&piece.value, piece.scalar()) {
                (Value::Hidden(hidden), _) => pieces.push_hidden(hidden),
                (_, Some(text)) => pieces.push(&text),
                _ => {
                    let message = format!(
                        "`{name}` is {}, which cannot stand inside a string",
                        piece.describe()
                    );
                    return self.problem(
                        span,
                        message,
                        format!("use it alone, as \"${{{name}}}\""),
                    );
                }
            }
            rest = after;
        }
        pieces.push(rest);
        Some(pieces.finish())
    }

    fn reference(&mut self, name: &str, span: Span) -> Option<Value> {
        let Some(reference) = name.strip_prefix("env:") else {
            return self.lookup(name, span);
        };
        let (name, default) = reference
            .split_once(":-")
            .map_or((reference, None), |(name, it)| (name, Some(it)));
        if name.is_empty()
            || !name
                .chars()
                .all(|char| char.is_alphanumeric() || "_.-".contains(char))
        {
            let help = "write `${env:NAME}` or `${env:NAME:-default}`";
            return self.problem(
                span,
                format!("`{name}` is not the name of an environment variable"),
                help,
            );
        }
        let found = secret::shell_variable(name).or_else(|| self.env_files.get(name).cloned());
        match (found.filter(|value| !value.expose().is_empty()), default) {
            (None, Some(default)) => {
                self.deeper(format!("env:{name}"), span, |this| this.text(default, span))
            }
            (found, _) => {
                let hidden = Hidden {
                    value: found.ok_or_else(|| name.to_owned()),
                    shown: format!("${{env:{name}}}"),
                };
                Some(Value::Hidden(Box::new(hidden)))
            }
        }
    }

    fn lookup(&mut self, name: &str, span: Span) -> Option<Value> {
        if !self.resolved.contains_key(name) {
            let Some(mut node) = self.declared.get(name).cloned() else {
                let help = match words::nearest(name, self.declared.keys().map(String::as_str)) {
                    Some(near) => format!("did you mean `${{{near}}}`?"),
                    None => format!(
                        "declare it under [vars], or write `${{env:{name}}}` for the environment's"
                    ),
                };
                return self.problem(span, format!("`${{{name}}}` is not defined"), help);
            };
            let value = self.deeper(name.to_owned(), span, |this| {
                this.expand(&mut node, None).then_some(node.value)
            });
            self.resolved.insert(name.to_owned(), value);
        }
        if self.grown > GROWTH_LIMIT {
            return None;
        }
        let value = self.resolved.get(name)?.clone()?;
        self.grown += size(&value);
        if self.grown > GROWTH_LIMIT {
            let message = format!(
                "the variables expand past the limit of {} MiB",
                GROWTH_LIMIT >> 20
            );
            return self.problem(span, message, "look for variables that repeat each other");
        }
        Some(value)
    }

    fn deeper(
        &mut self,
        name: String,
        span: Span,
        expand: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        if let Some(cycle) = words::cycle(&self.resolving, &name, String::clone) {
            let message = format!("the variables form a cycle: {cycle}");
            return self.problem(span, message, "give one of them a plain value");
        }
        if self.resolving.len() >= LONGEST_CHAIN {
            let message =
                format!("variables refer to each other deeper than the limit of {LONGEST_CHAIN}");
            return self.problem(span, message, "give one of them a plain value");
        }
        self.resolving.push(name);
        let value = expand(self);
        self.resolving.pop();
        value
    }

    fn problem(&mut self, span: Span, message: String, help: impl Into<String>) -> Option<Value> {
        self.problems.push(
            Finding::new(Code::ManifestVariable, message)
                .at(span)
                .help(help),
        );
        None
    }
}

/// The text as it is written so that nothing in it is expanded.
pub(crate) fn escaped(text: &str) -> String {
    text.replace("${", "$${")
}

fn size(value: &Value) -> usize {
    size_of::<Node>()
        + match value {
            Value::Text(text) => text.len(),
            Value::Hidden(it) => {
                it.shown.len() + it.value.as_ref().map_or(0, |secret| secret.expose().len())
            }
            Value::List(items) => items.iter().map(|item| size(&item.value)).sum(),
            Value::Table(table) => table
                .iter()
                .map(|(key, node)| key.len() + size(&node.value))
                .sum(),
            _ => 0,
        }
}

/// The text up to the brace that closes one already open, and the text after it.
pub(crate) fn split_at_closing_brace(text: &str) -> Option<(&str, &str)> {
    let mut depth = 1;
    let close = text.find(|char| {
        depth += i32::from(char == '{') - i32::from(char == '}');
        depth == 0
    })?;
    Some((&text[..close], &text[close + 1..]))
}
