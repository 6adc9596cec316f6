//! The formats that can be imported. Each is a file or a folder here, and a line in `formats!`.

mod definition;
mod list;
mod reader;

use std::path::Path;

use serde::Deserialize;
use truth_checks::claim::{KeyValue, schema};
use truth_model::span::Span;
use truth_model::words;
use truth_syntax::document::{Mismatch, Node};

use self::definition::{Definition, Document, Drafts};
pub use self::reader::{Reader, with_line_feeds};

/// Declares each format's module, which has a `DEFINITION`, and its value for the `format` key.
macro_rules! formats {
    ($($variant:ident in $module:ident,)*) => {
        $(pub mod $module;)*

        #[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Format {
            $($variant),*
        }

        const FORMATS: &[(Format, &Definition)] = &[$((Format::$variant, &$module::DEFINITION)),*];
    };
}

// A document is in the first of these formats that recognises it.
formats! {
    Openapi in openapi,
    Kubernetes in kubernetes,
    Goss in goss,
    RouteMap in route_map,
    Expectations in expectations,
    Compose in compose,
    EnvList in env_list,
    Markdown in markdown,
    Dotenv in dotenv,
}

impl Format {
    pub fn by_name(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?.to_lowercase();
        let name_parts: Vec<&str> = name.split('.').collect();
        Self::first_that(|definition| (definition.matches_name)(&name_parts))
    }

    fn by_content(root: &Node) -> Option<Self> {
        Self::first_that(|definition| (definition.matches_content)(root))
    }

    fn first_that(fits: impl Fn(&Definition) -> bool) -> Option<Self> {
        let (format, _) = FORMATS.iter().find(|(_, definition)| fits(definition))?;
        Some(*format)
    }

    fn definition(self) -> &'static Definition {
        let (_, definition) = FORMATS[self as usize];
        definition
    }
}

impl KeyValue for Format {
    fn read(node: &Node) -> Result<Self, Mismatch> {
        node.read()
    }

    fn schema() -> serde_json::Value {
        schema::names_of::<Self>()
    }
}

/// Reads a document in the given format, or else in the one that its name or its content shows.
pub fn read(path: &Path, given: Option<Format>, reader: &mut Reader) -> Drafts {
    if let Some(format) = given.or_else(|| Format::by_name(path)) {
        return (format.definition().read)(Document::unread(path), reader);
    }
    let root = reader.tree(path)?;
    let Some(format) = Format::by_content(&root) else {
        let titles = words::one_of(FORMATS.iter().map(|(_, definition)| definition.title));
        let problem = reader.problem(path, Span::NOWHERE, "it is in no format that holds claims");
        return Err(Box::new(
            problem.help(format!("it can be {titles}; `format` says which")),
        ));
    };
    (format.definition().read)(Document::parsed(path, root), reader)
}
