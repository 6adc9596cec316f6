//! The claims about variables: what the code needs is declared, and what is declared is read.

mod former;
mod needed;
mod successor;
mod unread;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use truth_code::facts::Variable;
use truth_model::code::Code;
use truth_model::span::Span;
use truth_observe::workspace::{SourceCode, Tree};
use truth_syntax::dotenv::is_named_as_example;
use truth_syntax::origin::Origin;
use truth_syntax::paths;

pub use self::needed::{Examples, Service, not_passed, undeclared};
pub use self::unread::{Declaring, Setter, drafts as unread_drafts};
use crate::claim::{Check, Draft, UnseenCodes};

const UNSEEN: UnseenCodes = UnseenCodes {
    undecided: Code::EnvUndecided,
    error: Code::EnvError,
};

const PACKAGE_FILES: &[&str] = &[
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "go.mod",
    "Cargo.toml",
    "composer.json",
    "Gemfile",
];

/// The reads of each variable.
pub struct Reads {
    code: Arc<SourceCode>,
    by_name: HashMap<String, Vec<usize>>,
    /// The names that a Compose file uses, other than to hand them to the project's own code.
    pub used_by_compose: HashSet<String>,
    /// The images in the Compose files that hand a whole dotenv file to some service.
    pub images: Vec<String>,
}

impl Reads {
    pub fn of(code: &Arc<SourceCode>) -> Self {
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, variable) in code.facts().variables.iter().enumerate() {
            by_name
                .entry(variable.name.clone())
                .or_default()
                .push(position);
        }
        Self {
            code: code.clone(),
            by_name,
            used_by_compose: HashSet::new(),
            images: Vec::new(),
        }
    }

    /// An image reads the names that start as its own does, such as `POSTGRES_PASSWORD`.
    fn is_used_by_compose(&self, name: &str) -> bool {
        let start = name.split('_').next().unwrap_or(name).to_lowercase();
        self.used_by_compose.contains(name)
            || (start.len() > 3
                && self
                    .images
                    .iter()
                    .any(|image| paths::file_name(image).starts_with(&start)))
    }

    fn all(&self) -> &[Variable] {
        &self.code.facts().variables
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Variable> {
        self.by_name
            .get(name)
            .into_iter()
            .flatten()
            .map(|position| &self.all()[*position])
    }

    /// Whether the code in a folder needs the variable. `None` if it does not say.
    pub fn is_required_in(&self, folder: &str, name: &str) -> Option<bool> {
        let reads = Vec::from_iter(
            self.named(name)
                .filter(|read| is_in(folder, &read.place.file)),
        );
        let is_required = reads
            .iter()
            .any(|read| read.is_required && read.is_at_start && !is_chore(&read.place.file));
        let is_optional = !reads.is_empty()
            && reads
                .iter()
                .all(|read| read.is_optional || is_chore(&read.place.file));
        (is_required || is_optional).then_some(is_required)
    }

    /// The reads that fail without their variable.
    pub fn required(&self) -> impl Iterator<Item = &Variable> {
        self.all()
            .iter()
            .filter(|read| read.is_required && !is_chore(&read.place.file))
            .filter(|read| {
                !read
                    .name
                    .split('_')
                    .any(|word| matches!(word, "TEST" | "E2E"))
            })
    }

    /// The nearest folder above a file that is a package.
    fn package_of<'f>(&self, file: &'f str) -> &'f str {
        let is_package = |folder: &&str| {
            PACKAGE_FILES
                .iter()
                .any(|name| self.code.tree.has_file(&paths::inside(folder, name)))
        };
        paths::folders_above(file)
            .find(is_package)
            .unwrap_or_default()
    }
}

fn is_in(folder: &str, file: &str) -> bool {
    folder.is_empty() || paths::is_within(file, folder)
}

/// A script for a release, a benchmark or a test is run by few, who set its variables as they do.
pub fn is_chore(file: &str) -> bool {
    paths::parent(file)
        .split('/')
        .any(|name| matches!(name, "scripts" | "script" | "hack") || name.starts_with("bench"))
        || file.starts_with("tools/")
        // Below `app/`, such a folder is read for its routes.
        || Origin::of(file) == Origin::Test
}

/// Whether a file's name is that of a dotenv file, such as `.env.local` or `example.env`.
pub fn is_dotenv(file: &str) -> bool {
    let mut parts = paths::file_name(file).split(['.', '-', '_']);
    parts.any(|part| part == "env")
        && !truth_code::is_read(file)
        && !matches!(
            paths::extension(file),
            Some("json" | "yaml" | "yml" | "toml" | "md" | "mdx" | "sh" | "ts")
        )
}

/// It shows which variables to set. One that git tracks does too, whatever its name.
pub fn is_example(file: &str, tree: &Tree) -> bool {
    let name = paths::file_name(file);
    let is_tracked = name.starts_with(".env")
        && matches!(tree.tracked, truth_observe::Observed::Seen(_))
        && tree.tracks(file);
    is_dotenv(file)
        && (is_named_as_example(file) || is_tracked)
        && Origin::of(&paths::inside(paths::parent(file), "_")) == Origin::Own
        && !tree.is_link(file)
}

/// `what` tells the claim from the one that the variable is set.
fn draft(file: &str, name: &str, what: &str, span: Span, check: impl Check + 'static) -> Draft {
    let mut draft = Draft::new("env", format!("{name}.{what}"), span);
    draft.id.prefix = format!("{file}:");
    draft.subject = truth_syntax::document::Node::text(name, span);
    draft.prepared = Some(Arc::new(check));
    draft
}
