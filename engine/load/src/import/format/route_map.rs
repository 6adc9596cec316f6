//! A list of routes, each with a `path` and its methods.

use truth_checks::claim::Draft;
use truth_checks::route::{Operation, template};
use truth_model::attachment::Attachment;
use truth_syntax::document::Node;

use super::definition::{Definition, Document, Drafts};
use super::list::{ListEntry, ListShape};
use super::reader::Reader;

pub const DEFINITION: Definition = Definition {
    title: "a route map",
    matches_name: |_| false,
    matches_content: |root| SHAPE.has_list_key(root) || SHAPE.is_bare_list(root),
    read,
};

const SHAPE: ListShape = ListShape {
    list_keys: &["routes"],
    name_key: "path",
};
/// A route that takes any method is checked with GET.
const ANY_METHOD: [&str; 3] = ["ALL", "ANY", "*"];

fn read(document: Document, reader: &mut Reader) -> Drafts {
    let path = document.path;
    let root = document.into_tree(reader)?;
    let mut drafts = Vec::new();
    for route in SHAPE.entries(path, &root, reader)? {
        let parameters = route.get("parameters").map(Node::items).unwrap_or_default();
        let likely = parameters.iter().filter_map(likely_values).collect();
        let hint = Attachment::new(Operation {
            likely,
            ..Operation::default()
        });
        for method in methods(&route) {
            let draft = Draft::new("route", format!("{method} {}", route.name), route.span);
            drafts.push(draft.with_hint(hint.clone()));
        }
    }
    Ok(drafts)
}

fn methods(route: &ListEntry) -> Vec<String> {
    let Some(written) = route.get("method").or(route.get("methods")) else {
        return vec!["GET".to_owned()];
    };
    let method_of = |node: &Node| {
        // The route kind reports `?` as no method.
        let method = node.as_str().unwrap_or("?").to_uppercase();
        if ANY_METHOD.contains(&method.as_str()) {
            "GET".to_owned()
        } else {
            method
        }
    };
    written.one_or_many().iter().map(method_of).collect()
}

/// A parameter's name, and values of its type.
fn likely_values(parameter: &Node) -> Option<(String, Vec<String>)> {
    let name = parameter.get("name")?.scalar()?;
    let type_name = parameter.get("type")?.as_str()?;
    Some((name, template::values_of_type(type_name, "")))
}
