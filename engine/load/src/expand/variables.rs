//! Fills in `${name}` and `${env:NAME}` in a manifest's strings.

use std::collections::HashMap;

use truth_model::code::Code;
use truth_model::dictionary::Dictionary;
use truth_model::finding::Finding;
use truth_model::secret::Secret;
use truth_model::span::Span;
use truth_model::words;
use truth_observe::environment;
use truth_syntax::document::{Hidden, Node, Table, UnsetVariable, Value};
use truth_syntax::dotenv::Meaning;
use truth_syntax::variables::split_at_closing_brace;

use crate::env_files::EnvFiles;

/// How many variables may stand between a use and its value.
const MAX_CHAIN: usize = 32;
/// How much variables may add to one manifest.
const MAX_GROWTH_MIB: usize = 64;

pub struct Variables<'a> {
    declared: Table,
    /// The declared names, once one is needed for a suggestion.
    names: Option<Dictionary>,
    /// `None` stands for a variable whose problem has been reported.
    resolved: HashMap<String, Option<Value>>,
    /// The variables that are being resolved, the outermost first.
    resolving: Vec<String>,
    env_files: &'a EnvFiles,
    bytes_added: usize,
    pub problems: Vec<Finding>,
}

impl<'a> Variables<'a> {
    pub fn new(declared: Table, env_files: &'a EnvFiles) -> Self {
        let mut variables = Self {
            declared,
            resolved: HashMap::new(),
            resolving: Vec::new(),
            names: None,
            env_files,
            bytes_added: 0,
            problems: Vec::new(),
        };
        // An unused variable is checked too.
        for (name, node) in variables.declared.clone() {
            variables.declared_value(&name, node.span);
        }
        variables
    }

    /// Expands every string in place, apart from those under `verbatim_key`.
    ///
    /// Returns false if a string has a problem. Its key is then dropped from its table.
    pub fn expand(&mut self, node: &mut Node, verbatim_key: Option<&str>) -> bool {
        match &mut node.value {
            Value::Text(text) if text.contains("${") => {
                let Some(value) = self.expand_text(text, node.span) else {
                    return false;
                };
                node.value = value;
                true
            }
            Value::List(items) => {
                let mut is_intact = true;
                for item in items {
                    is_intact &= self.expand(item, None);
                }
                is_intact
            }
            Value::Table(table) => {
                let key_count = table.len();
                table.retain(|key, node| {
                    verbatim_key == Some(key.as_str()) || self.expand(node, None)
                });
                table.len() == key_count
            }
            _ => true,
        }
    }

    fn expand_text(&mut self, text: &str, span: Span) -> Option<Value> {
        let mut built = TextBuilder::default();
        let mut rest = text;
        while let Some((before, after_opening)) = rest.split_once("${") {
            if let Some(before_escape) = before.strip_suffix('$') {
                built.push(before_escape);
                built.push("${");
                rest = after_opening;
                continue;
            }
            let Some((name, after_closing)) = split_at_closing_brace(after_opening) else {
                return self.problem(
                    span,
                    "`${` is never closed",
                    "write `$${` for a literal `${`",
                );
            };
            let value = match name.strip_prefix("env:") {
                Some(reference) => self.environment_value(reference, span)?,
                None => self.declared_value(name, span)?,
            };
            // A variable that is the whole string keeps its type.
            if text.len() == name.len() + "${}".len() {
                return Some(value);
            }
            built.push(before);
            self.push_value(&mut built, name, &Node::new(value, span))?;
            rest = after_closing;
        }
        built.push(rest);
        Some(built.finish())
    }

    fn push_value(&mut self, built: &mut TextBuilder, name: &str, node: &Node) -> Option<()> {
        if let Value::Hidden(hidden) = &node.value {
            built.push_hidden(hidden);
        } else if let Some(text) = node.scalar() {
            built.push(&text);
        } else {
            let message = format!(
                "`{name}` is {}, which cannot stand inside a string",
                node.describe()
            );
            return self.problem(
                node.span,
                message,
                format!("use it alone, as \"${{{name}}}\""),
            );
        }
        Some(())
    }

    /// `reference` is `NAME` or `NAME:-default`.
    fn environment_value(&mut self, reference: &str, span: Span) -> Option<Value> {
        let (name, default) = match reference.split_once(":-") {
            Some((name, default)) => (name, Some(default)),
            None => (reference, None),
        };
        let is_name_char = |char: char| char.is_alphanumeric() || "_.-".contains(char);
        if name.is_empty() || !name.chars().all(is_name_char) {
            let message = format!("`{name}` is not the name of an environment variable");
            return self.problem(
                span,
                message,
                "write `${env:NAME}` or `${env:NAME:-default}`",
            );
        }
        let meaning = environment::variable(name).map(Meaning::Value);
        let meaning = meaning.as_ref().or_else(|| self.env_files.get(name));
        let doubt = meaning.and_then(Meaning::doubt);
        let found = match meaning {
            Some(Meaning::Value(value)) if !value.expose().is_empty() => Some(value.clone()),
            _ => None,
        };
        if let (None, None, Some(default)) = (&found, doubt, default) {
            return self.nested(format!("env:{name}"), span, |this| {
                this.expand_text(default, span)
            });
        }
        Some(Value::Hidden(Box::new(Hidden {
            parts: Vec::from_iter(found.clone()),
            value: found.ok_or_else(|| UnsetVariable {
                name: name.to_owned(),
                doubt,
            }),
            shown: format!("${{env:{name}}}"),
        })))
    }

    fn declared_value(&mut self, name: &str, span: Span) -> Option<Value> {
        if !self.resolved.contains_key(name) {
            let Some(mut node) = self.declared.get(name).cloned() else {
                return self.undeclared(name, span);
            };
            let value = self.nested(name.to_owned(), span, |this| {
                this.expand(&mut node, None).then_some(node.value)
            });
            self.resolved.insert(name.to_owned(), value);
        }
        // The limit is reported only the first time.
        if self.has_grown_too_much() {
            return None;
        }
        let value = self.resolved.get(name)?.clone()?;
        self.bytes_added += size_in_memory(&value);
        if self.has_grown_too_much() {
            let message = format!("the variables expand past the limit of {MAX_GROWTH_MIB} MiB");
            return self.problem(span, message, "look for variables that repeat each other");
        }
        Some(value)
    }

    fn has_grown_too_much(&self) -> bool {
        self.bytes_added > MAX_GROWTH_MIB << 20
    }

    fn undeclared(&mut self, name: &str, span: Span) -> Option<Value> {
        let names = self
            .names
            .get_or_insert_with(|| self.declared.keys().cloned().collect());
        let help = match names.nearest(name) {
            Some(near) => format!("did you mean `${{{near}}}`?"),
            None => {
                format!("declare it under [vars], or write `${{env:{name}}}` for the environment's")
            }
        };
        self.problem(span, format!("`${{{name}}}` is not defined"), help)
    }

    /// Expands what a variable stands for, unless that closes a cycle or goes too deep.
    fn nested(
        &mut self,
        name: String,
        span: Span,
        expand: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        let help = "give one of them a plain value";
        if let Some(cycle) = words::cycle(&self.resolving, &name, String::clone) {
            return self.problem(span, format!("the variables form a cycle: {cycle}"), help);
        }
        if self.resolving.len() >= MAX_CHAIN {
            let message =
                format!("variables refer to each other deeper than the limit of {MAX_CHAIN}");
            return self.problem(span, message, help);
        }
        self.resolving.push(name);
        let value = expand(self);
        self.resolving.pop();
        value
    }

    /// Reports a problem, and returns `None` for the caller to pass on.
    fn problem<T>(
        &mut self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Option<T> {
        self.problems.push(
            Finding::new(Code::ManifestVariable, message)
                .at(span)
                .help(help),
        );
        None
    }
}

/// Builds a string twice: as it is, and as it may be shown.
#[derive(Default)]
struct TextBuilder {
    value: String,
    shown: String,
    is_hidden: bool,
    parts: Vec<Secret>,
    unset: Option<UnsetVariable>,
}

impl TextBuilder {
    fn push(&mut self, text: &str) {
        self.value.push_str(text);
        self.shown.push_str(text);
    }

    fn push_hidden(&mut self, hidden: &Hidden) {
        self.is_hidden = true;
        self.shown.push_str(&hidden.shown);
        for part in &hidden.parts {
            if !self.parts.contains(part) {
                self.parts.push(part.clone());
            }
        }
        match &hidden.value {
            Ok(secret) => self.value.push_str(secret.expose()),
            Err(variable) => self.unset = Some(variable.clone()),
        }
    }

    fn finish(self) -> Value {
        if !self.is_hidden {
            return Value::Text(self.value);
        }
        let value = match self.unset {
            Some(variable) => Err(variable),
            None => Ok(Secret::new(self.value)),
        };
        Value::Hidden(Box::new(Hidden {
            value,
            parts: self.parts,
            shown: self.shown,
        }))
    }
}

fn size_in_memory(value: &Value) -> usize {
    let content = match value {
        Value::Text(text) => text.len(),
        Value::Hidden(hidden) => {
            let secret_length = hidden
                .value
                .as_ref()
                .map_or(0, |secret| secret.expose().len());
            hidden.shown.len() + secret_length
        }
        Value::List(items) => items.iter().map(|item| size_in_memory(&item.value)).sum(),
        Value::Table(table) => table
            .iter()
            .map(|(key, node)| key.len() + size_in_memory(&node.value))
            .sum(),
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::Float(_) => 0,
    };
    size_of::<Node>() + content
}
