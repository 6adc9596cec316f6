//! A JSON, TOML or YAML file as rhai values, with the line of each key.

use std::path::Path;

use rhai::Dynamic;
use truth_model::source_map::{Quote, SourceMap};
use truth_syntax::document::{Node, Syntax, Value, parse_json_with_comments};
use truth_syntax::{paths, wildcard};

/// The JSON files whose own tools allow comments and trailing commas.
const JSON_WITH_COMMENTS: &[&str] = &[
    "*.jsonc",
    "*.code-workspace",
    "*/tsconfig*.json",
    "*/jsconfig*.json",
    "*/.vscode/*",
    "*devcontainer.json",
    "*/.eslintrc.json",
    "*/deno.json",
    "*/turbo.json",
    "*/appsettings*.json",
];

pub struct Document {
    root: Node,
    sources: SourceMap,
    pub value: Dynamic,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("it is not valid {} at line {line}: {message}", .syntax.name())]
pub struct InvalidDocument {
    syntax: Syntax,
    line: usize,
    message: String,
}

impl Document {
    pub fn parse(path: &Path, text: String, syntax: Syntax) -> Result<Self, InvalidDocument> {
        let mut sources = SourceMap::default();
        let source = sources.add(String::new(), text, Quote::Data);
        let parsed = if syntax == Syntax::Json && may_have_comments(path) {
            parse_json_with_comments(&source.text, source.base)
        } else {
            syntax.parse(&source.text, source.base)
        };
        let root = parsed.map_err(|error| InvalidDocument {
            syntax,
            line: source.locate(error.span).line,
            message: error.message,
        })?;
        Ok(Self {
            value: to_dynamic(&root),
            root,
            sources,
        })
    }

    /// The line of the key that these steps lead to, if there is such a key.
    pub fn line_of(&self, steps: &[String]) -> Option<usize> {
        let node = steps
            .iter()
            .try_fold(&self.root, |node, step| node.step(step))?;
        Some(self.sources.locate(node.span)?.line)
    }
}

fn may_have_comments(path: &Path) -> bool {
    let path = paths::with_slashes(path);
    JSON_WITH_COMMENTS
        .iter()
        .any(|pattern| wildcard::matches(pattern, &path))
}

/// This exposes values from the environment, so the caller must mask them in what the script says.
pub fn to_dynamic(node: &Node) -> Dynamic {
    match &node.value {
        Value::Null => Dynamic::UNIT,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::Text(text) => text.into(),
        Value::Hidden(hidden) => match &hidden.value {
            Ok(secret) => secret.expose().into(),
            Err(_unset) => Dynamic::UNIT,
        },
        Value::List(items) => Dynamic::from_array(items.iter().map(to_dynamic).collect()),
        Value::Table(table) => {
            let entries = table
                .iter()
                .map(|(key, node)| (key.into(), to_dynamic(node)));
            Dynamic::from_map(entries.collect())
        }
    }
}
