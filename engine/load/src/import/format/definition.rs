//! What a format must provide.

use std::path::Path;

use truth_checks::claim::Draft;
use truth_syntax::document::Node;

use super::reader::{Problem, Reader};

/// The drafts in a document, or what is wrong with it.
pub type Drafts = Result<Vec<Draft>, Problem>;

pub struct Definition {
    /// What messages call the format.
    pub title: &'static str,
    /// Gets the file's name in lower case, split at its dots.
    pub matches_name: fn(&[&str]) -> bool,
    /// Gets a JSON or YAML file whose name matched no format.
    pub matches_content: fn(&Node) -> bool,
    pub read: fn(Document, &mut Reader) -> Drafts,
}

pub struct Document<'a> {
    pub path: &'a Path,
    /// It is there if the document was parsed to tell its format.
    root: Option<Node>,
}

impl<'a> Document<'a> {
    pub fn unread(path: &'a Path) -> Self {
        Self { path, root: None }
    }

    pub fn parsed(path: &'a Path, root: Node) -> Self {
        Self {
            path,
            root: Some(root),
        }
    }

    /// The document as JSON or YAML.
    pub fn into_tree(self, reader: &mut Reader) -> Result<Node, Problem> {
        match self.root {
            Some(root) => Ok(root),
            None => reader.tree(self.path),
        }
    }
}
