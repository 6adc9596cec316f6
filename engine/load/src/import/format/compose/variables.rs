//! The variables of one Compose project: the shell's, over those of its dotenv files.

use std::path::{Path, PathBuf};

use truth_model::secret::{Environment, Secret};
use truth_model::span::Span;
use truth_observe::files::read_dotenv;
use truth_observe::{Observed, environment};
use truth_syntax::document::{Hidden, Node, Value};
use truth_syntax::dotenv::Loader;
use truth_syntax::variables::{Notation, interpolate};

use crate::import::format::reader::{Problem, Reader};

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
                parts: Vec::new(),
                shown,
            })),
            None => Value::Text(self.text),
        }
    }
}

#[derive(Clone, Default)]
pub struct Variables {
    from_files: Environment,
}

impl Variables {
    /// These variables, and under them those of more files. Among those, the last file wins.
    pub fn with_files(&self, files: &[PathBuf], reader: &Reader) -> Result<Self, Problem> {
        let mut from_files = Environment::new();
        for path in files {
            let problem = |why: &str| reader.problem(path, Span::NOWHERE, why);
            let dotenv = match read_dotenv(&reader.project.workspace, path) {
                Observed::Seen(dotenv) => dotenv.unwrap_or_default(),
                Observed::Unseen(error) => return Err(problem(&error.to_string())),
            };
            let mut active = dotenv
                .assignments
                .iter()
                .filter(|assignment| !assignment.commented);
            if let Some(open) = active.find(|assignment| assignment.has_open_quote()) {
                return Err(problem(&format!(
                    "line {}: a quote opens here and never closes",
                    open.line
                )));
            }
            let outer = |name: &str| self.get(name).or_else(|| from_files.get(name).cloned());
            let loaded = Loader::Compose.load(&dotenv, outer);
            from_files.extend(loaded);
        }
        from_files.extend(self.from_files.clone());
        Ok(Self { from_files })
    }

    fn get(&self, name: &str) -> Option<Secret> {
        environment::variable(name).or_else(|| self.from_files.get(name).cloned())
    }

    /// One of Compose's own settings. An empty one counts as unset.
    pub fn setting(&self, name: &str) -> Option<String> {
        let value = self.get(name)?.expose().to_owned();
        (!value.is_empty()).then_some(value)
    }

    pub fn fill(&self, node: &Node) -> Result<Filled, Invalid> {
        let written = node.scalar().unwrap_or_default();
        let mut has_used_value = false;
        let mut value_of = |name: &str| self.get(name).inspect(|_| has_used_value = true);
        let text = interpolate(&written, Notation::Shell, &mut value_of)
            .map_err(|error| Invalid::new(node.span, error))?;
        Ok(Filled {
            text,
            hidden_as: has_used_value.then_some(written),
        })
    }
}
