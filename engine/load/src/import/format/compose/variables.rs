//! Compose's variables: `$NAME` and `${NAME}`, with `:-`, `-`, `:+`, `+`, `:?` and `?` as in a shell.

use std::path::Path;

use truth_model::secret::{Environment, Secret};
use truth_model::span::Span;
use truth_observe::environment;
use truth_observe::files::{EnvFile, read_env_file};
use truth_syntax::document::{Hidden, Node, Value};
use truth_syntax::variables::split_at_closing_brace;

use crate::import::format::reader::{Problem, Reader};

const MAX_DEPTH: usize = 16;

/// A value of a Compose file that cannot be used.
pub struct Invalid {
    span: Span,
    why: String,
}

impl Invalid {
    pub fn new(span: Span, why: impl ToString) -> Self {
        Self {
            span,
            why: why.to_string(),
        }
    }

    pub fn in_file(self, path: &Path, reader: &Reader) -> Problem {
        reader.problem(path, self.span, &self.why)
    }
}

#[derive(Debug, thiserror::Error)]
enum FillError {
    #[error("a `${{` is never closed, or nests too deep")]
    Unclosed,
    #[error("it needs the variable `{0}`")]
    Required(String),
}

/// A scalar with its variables filled in.
pub struct Filled {
    pub text: String,
    /// What reports show instead, if a variable's value is in the text.
    pub hidden_as: Option<String>,
}

impl Filled {
    pub fn into_value(self) -> Value {
        match self.hidden_as {
            Some(shown) => Value::Hidden(Box::new(Hidden {
                value: Ok(Secret::new(self.text)),
                shown,
            })),
            None => Value::Text(self.text),
        }
    }
}

/// The shell's variables, over those of the `.env` beside the Compose file.
pub struct Variables {
    dotenv: Environment,
}

impl Variables {
    pub fn beside(compose_file: &Path, reader: &Reader) -> Result<Self, Problem> {
        let path = compose_file.with_file_name(".env");
        let dotenv = match read_env_file(&reader.project.workspace, &path) {
            EnvFile::Read { values, .. } => values,
            EnvFile::Malformed(error) => {
                let why = format!("line {}: {}", error.line, error.message);
                return Err(reader.problem(&path, Span::NOWHERE, &why));
            }
            // `.env` is also a common name for a virtualenv, which is a folder.
            EnvFile::Absent | EnvFile::Unreadable(_) => Environment::new(),
        };
        Ok(Self { dotenv })
    }

    pub fn get(&self, name: &str) -> Option<Secret> {
        environment::variable(name).or_else(|| self.dotenv.get(name).cloned())
    }

    pub fn fill(&self, node: &Node) -> Result<Filled, Invalid> {
        let written = node.scalar().unwrap_or_default();
        let mut has_used_value = false;
        let mut value_of = |name: &str| self.get(name).inspect(|_| has_used_value = true);
        let text = interpolate(&written, 0, &mut value_of)
            .map_err(|error| Invalid::new(node.span, error))?;
        Ok(Filled {
            text,
            hidden_as: has_used_value.then_some(written),
        })
    }

    pub fn fill_node(&self, node: &Node) -> Result<Node, Invalid> {
        Ok(Node::new(self.fill(node)?.into_value(), node.span))
    }
}

type ValueOf<'a> = dyn FnMut(&str) -> Option<Secret> + 'a;

fn interpolate(text: &str, depth: usize, value_of: &mut ValueOf) -> Result<String, FillError> {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, after_dollar)) = rest.split_once('$') {
        filled.push_str(before);
        let (expression, after) = match after_dollar.strip_prefix('{') {
            Some(_) if depth >= MAX_DEPTH => return Err(FillError::Unclosed),
            Some(after_brace) => split_at_closing_brace(after_brace).ok_or(FillError::Unclosed)?,
            None => split_after_name(after_dollar),
        };
        if expression.is_empty() {
            // A lone `$` and `$$` both stand for one.
            filled.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
        } else {
            filled.push_str(&evaluate(expression, depth, value_of)?);
            rest = after;
        }
    }
    Ok(filled + rest)
}

/// `expression` is a name with an optional modifier, as in `PORT:-80`.
fn evaluate(expression: &str, depth: usize, value_of: &mut ValueOf) -> Result<String, FillError> {
    let (name, modifier) = split_after_name(expression);
    let takes_empty_as_unset = modifier.starts_with(':');
    let value = value_of(name).filter(|value| !(takes_empty_as_unset && value.expose().is_empty()));
    let operator_and_word = modifier.trim_start_matches(':').split_at_checked(1);
    match (operator_and_word, value) {
        (Some(("-", word)), None) | (Some(("+", word)), Some(_)) => {
            interpolate(word, depth + 1, value_of)
        }
        (Some(("?", _)), None) => Err(FillError::Required(name.to_owned())),
        (_, Some(value)) => Ok(value.expose().to_owned()),
        (_, None) => Ok(String::new()),
    }
}

fn split_after_name(text: &str) -> (&str, &str) {
    let ends_name = |char: char| !char.is_ascii_alphanumeric() && char != '_';
    text.split_at(text.find(ends_name).unwrap_or(text.len()))
}
