//! What a document mentions, and how it does so.

use std::path::PathBuf;
use std::sync::Arc;

use truth_model::span::Span;

use crate::tasks::Invocation;

/// One place where a document names a path, symbol, flag or command.
#[derive(Clone, Debug)]
pub struct Mention {
    /// The words as the document has them.
    pub text: String,
    pub what: Mentioned,
    pub stance: Stance,
    pub span: Span,
    pub line: usize,
    /// A `<!-- truth: … -->` comment takes it out of the check.
    pub is_silenced: bool,
}

#[derive(Clone, Debug)]
pub enum Mentioned {
    Path {
        path: String,
        form: PathForm,
        /// Where a `cd` before the path leads.
        folder: PathBuf,
    },
    Symbol(String),
    Flag(String),
    Command(Invocation),
}

impl Mentioned {
    pub fn path(path: &str, form: PathForm) -> Self {
        Self::Path {
            path: path.to_owned(),
            form,
            folder: PathBuf::new(),
        }
    }

    /// Returns what identifies the mention where its text does not. Two folders of a drawn tree
    /// may each have an `index.ts`.
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Path {
                path,
                form: PathForm::Drawn(_),
                ..
            } => Some(path),
            _ => None,
        }
    }
}

/// How a path is written, which says how likely it is to be a path of this project.
#[derive(Clone, Debug, PartialEq)]
pub enum PathForm {
    /// In backticks, or a whole path in prose.
    CodeSpan,
    /// In backticks after the word "see".
    Pointer,
    /// A link or an `@` import.
    Link,
    /// The script that a command runs.
    Program,
    /// Any other word of a command.
    Argument,
    /// An entry of a drawn tree. It holds the paths of all the tree's entries.
    Drawn(Arc<[String]>),
}

/// What the words around a mention say about it. Where several apply, the greatest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    /// Nothing suggests that it does not exist.
    #[default]
    Plain,
    /// It is an illustration, and a claim only if history shows that it was real.
    Example,
    /// It is still to be created or generated.
    ToBeMade,
    /// It may be missing.
    Optional,
    /// It is gone, or must not be used.
    Denied,
}
