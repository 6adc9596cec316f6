//! Swagger 2.0 and OpenAPI 3: a route claim for each operation.

mod base_path;
mod operation;
mod replies;
mod schemas;
mod spec;

use std::path::Path;

use truth_checks::claim::Draft;
use truth_checks::route::METHODS;
use truth_model::span::Span;
use truth_syntax::document::Node;

use self::operation::OperationReader;
use self::replies::ReplyReader;
use self::spec::{Part, Spec, Unresolved};
use super::definition::{Definition, Document, Drafts};
use super::reader::{Problem, Reader};

pub const DEFINITION: Definition = Definition {
    title: "OpenAPI",
    matches_name: |_| false,
    matches_content: |root| version_of(root).is_some(),
    read,
};

fn version_of(root: &Node) -> Option<&Node> {
    root.get("openapi").or(root.get("swagger"))
}

fn read(document: Document, reader: &mut Reader) -> Drafts {
    let path = document.path;
    let root = document.into_tree(reader)?;
    check_top_level(path, &root, reader)?;
    let spec = Spec::load(path, root, reader);
    drafts(&spec, reader).map_err(|unresolved| match unresolved {
        Unresolved::Endless(span, why) | Unresolved::Missing(span, why) => {
            reader.problem(path, span, &why)
        }
        Unresolved::Unreadable(problem) => problem,
    })
}

fn check_top_level(path: &Path, root: &Node, reader: &Reader) -> Result<(), Problem> {
    let version = version_of(root).and_then(|node| Some((node.scalar()?, node.span)));
    let Some((version, version_span)) = version else {
        return Err(reader.problem(
            path,
            Span::NOWHERE,
            "it has neither an `openapi` nor a `swagger` key",
        ));
    };
    if !version.starts_with(['2', '3']) {
        return Err(reader.problem(path, version_span, "only versions 2 and 3 are read"));
    }
    let paths = root.get("paths");
    if paths.and_then(Node::as_table).is_none() {
        let span = paths.map_or(Span::NOWHERE, |paths| paths.span);
        return Err(reader.problem(path, span, "it has no table of `paths`"));
    }
    Ok(())
}

fn drafts(spec: &Spec, reader: &mut Reader) -> Result<Vec<Draft>, Unresolved> {
    let root = spec.root()?;
    let mut drafts = Vec::new();
    let Some(paths) = root.get("paths") else {
        return Ok(drafts);
    };
    let version = version_of(root.node)
        .and_then(Node::scalar)
        .unwrap_or_default();
    let mut replies = reader
        .wants_schemas
        .then(|| ReplyReader::new(spec, &version));
    for (path, item) in spec.follow(paths)?.into_iter().flat_map(Part::entries) {
        let is_no_path = path.starts_with("x-") || path == "$ref" || item.node.is_null();
        if is_no_path {
            continue;
        }
        let path_item = spec.follow(item)?;
        if !path.starts_with('/') || path_item.iter().any(|part| part.node.as_table().is_none()) {
            let why = format!("`{path}` must start with `/` and hold a table of operations");
            return Err(Unresolved::Missing(item.node.span, why));
        }
        let operations = OperationReader {
            spec,
            root,
            path_item: &path_item,
        };
        for (key, operation) in path_item.iter().copied().flat_map(Part::entries) {
            if let Some(method) = standard_method(key) {
                drafts.push(operations.draft(method, path, operation, replies.as_mut())?);
            }
        }
        let additional = path_item
            .iter()
            .filter_map(|part| part.get("additionalOperations"));
        for (key, operation) in additional.flat_map(Part::entries) {
            match standard_method(key) {
                Some(method) => {
                    drafts.push(operations.draft(method, path, operation, replies.as_mut())?)
                }
                None => reader.notes.leave_out(
                    format!("{key} {path}"),
                    operation.node.span,
                    "it is not a standard method",
                ),
            }
        }
    }
    if let Some(replies) = replies {
        replies.finish();
    }
    Ok(drafts)
}

fn standard_method(key: &str) -> Option<&'static str> {
    METHODS
        .into_iter()
        .find(|method| method.eq_ignore_ascii_case(key))
}
