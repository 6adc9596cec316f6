//! A list of environment variables, each with a `name`.

use truth_checks::claim::Draft;
use truth_syntax::document::{Node, Value};

use super::definition::{Definition, Document, Drafts};
use super::list::{ListEntry, ListShape};
use super::reader::Reader;

pub const DEFINITION: Definition = Definition {
    title: "an env list",
    matches_name: |_| false,
    matches_content: |root| SHAPE.has_list_key(root) || SHAPE.is_bare_list(root),
    read,
};

const SHAPE: ListShape = ListShape {
    list_keys: &["env", "variables", "envVars"],
    name_key: "name",
};

fn read(document: Document, reader: &mut Reader) -> Drafts {
    let path = document.path;
    let root = document.into_tree(reader)?;
    let variables = SHAPE.entries(path, &root, reader)?;
    Ok(variables.iter().map(draft).collect())
}

fn draft(variable: &ListEntry) -> Draft {
    let has_default = variable.get("hasDefault").and_then(Node::as_bool) == Some(true);
    let required = match variable.get("required") {
        Some(written) if !has_default => written.value.clone(),
        _ => Value::Bool(!has_default),
    };
    Draft::new("env", variable.name, variable.span).with_key("required", required, variable.span)
}
