//! Swagger 2.0 and OpenAPI 3: a route claim for each operation.

mod spec;

use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use self::spec::{Part, Spec, Unresolved};
use super::Imported;
use super::reader::Reader;
use crate::check::route::{METHODS, Operation, template};
use crate::document::{Node, Value};
use crate::manifest::{Draft, Hint};
use crate::source::Span;

pub fn read(path: &Path, root: Node, reader: &mut Reader) -> Imported {
    let version = root.get("openapi").or(root.get("swagger"));
    let refuse = |span, why| Err(Box::new(reader.invalid(path, span, why)));
    match version.and_then(Node::scalar) {
        None => {
            return refuse(
                Span::NOWHERE,
                "it has neither an `openapi` nor a `swagger` key",
            );
        }
        Some(text) if !text.starts_with(['2', '3']) => {
            return refuse(
                version.map_or(Span::NOWHERE, |it| it.span),
                "only versions 2 and 3 are read",
            );
        }
        Some(_)
            if root
                .get("paths")
                .is_none_or(|paths| paths.as_table().is_none()) =>
        {
            return refuse(
                root.get("paths").map_or(Span::NOWHERE, |it| it.span),
                "it has no table of `paths`",
            );
        }
        Some(_) => {}
    }
    let spec = Spec::load(path, root, reader);
    spec.operations(reader)
        .map_err(|unresolved| match unresolved {
            Unresolved::Cycle(span, why) | Unresolved::Missing(span, why) => {
                Box::new(reader.invalid(path, span, &why))
            }
            Unresolved::Unreadable(problem) => problem,
        })
}

impl Spec<'_> {
    fn operations(&self, reader: &mut Reader) -> Result<Vec<Draft>, Unresolved> {
        let root = self.file(self.main, Span::NOWHERE)?;
        let tables = root
            .get("paths")
            .map_or(Ok(Vec::new()), |paths| self.chain(paths))?;
        let mut drafts = Vec::new();
        let items = tables.iter().flat_map(|table| {
            table
                .node
                .entries()
                .map(move |(path, node)| (table, path, node))
        });
        for (table, path, node) in items {
            if path.starts_with("x-") || path == "$ref" || node.is_null() {
                continue;
            }
            let item = self.chain(Part { node, ..*table })?;
            if !path.starts_with('/') || item.iter().any(|part| part.node.as_table().is_none()) {
                let why = format!("`{path}` must start with `/` and hold a table of operations");
                return Err(Unresolved::Missing(node.span, why));
            }
            let extra = item
                .iter()
                .filter_map(|part| part.get("additionalOperations"));
            for (is_extra, part) in item
                .iter()
                .map(|part| (false, *part))
                .chain(extra.map(|part| (true, part)))
            {
                for (key, node) in part.node.entries() {
                    match METHODS
                        .into_iter()
                        .find(|method| method.eq_ignore_ascii_case(key))
                    {
                        Some(method) => {
                            let draft = Draft::new("route", format!("{method} {path}"), node.span);
                            drafts.push(self.refine(draft, Part { node, ..part }, &item, root)?);
                        }
                        None if is_extra => reader.leave_out(
                            &format!("{key} {path}"),
                            node.span,
                            "it is not a standard method",
                        ),
                        None => {}
                    }
                }
            }
        }
        Ok(drafts)
    }

    /// Adds what the document says of an operation: its base path, its parameters, what it returns.
    fn refine<'s>(
        &'s self,
        mut draft: Draft,
        operation: Part<'s>,
        item: &[Part<'s>],
        root: Part<'s>,
    ) -> Result<Draft, Unresolved> {
        let operation = self.detail(Some(operation))?.unwrap_or(operation);
        let levels = || [operation].into_iter().chain(item.iter().copied());
        let mut likely = IndexMap::new();
        for parameter in levels()
            .filter_map(|level| level.get("parameters"))
            .flat_map(Part::children)
        {
            let parameter = self
                .detail(Some(parameter))?
                .filter(|it| it.text("in") == Some("path"));
            if let Some((name, parameter)) = parameter.and_then(|it| Some((it.text("name")?, it))) {
                likely
                    .entry(name.to_owned())
                    .or_insert(self.likely_values(parameter)?);
            }
        }
        draft.hint = Hint::Operation(Operation {
            likely,
            promises_json: self.promises_json(operation, root)?,
        });
        let server = levels()
            .chain([root])
            .find_map(|level| level.get("servers")?.children().next());
        let base = server.map_or_else(
            || root.text("basePath").unwrap_or_default().to_owned(),
            base_path,
        );
        let span = draft.subject.span;
        Ok(draft.with("base_path", Value::Text(base), span))
    }

    /// The document's own value first, then those of the declared type.
    fn likely_values(&self, parameter: Part) -> Result<Vec<String>, Unresolved> {
        let schema = self.detail(parameter.get("schema"))?.unwrap_or(parameter);
        let first_choice = ["allOf", "anyOf", "oneOf"]
            .iter()
            .find_map(|key| schema.get(key)?.children().next());
        let schema = self.detail(first_choice)?.unwrap_or(schema);
        let named_example = self.detail(
            parameter
                .get("examples")
                .and_then(|examples| examples.children().next()),
        )?;
        let first_of = |key| schema.get(key)?.children().next();
        let example_value = named_example.and_then(|it| it.get("value").or(it.get("dataValue")));
        let written = [
            parameter.get("example"),
            parameter.get("x-example"),
            example_value,
            schema.get("example"),
            first_of("examples"),
            schema.get("default"),
            schema.get("const"),
            first_of("enum"),
            schema.get("minimum"),
        ];
        let is_usable = |value: &String| !["", ".", "..", "0"].contains(&value.as_str());
        let written = written
            .into_iter()
            .flatten()
            .filter_map(|value| value.node.scalar())
            .find(is_usable);
        let kind = schema
            .text("type")
            .or_else(|| first_of("type")?.node.as_str())
            .unwrap_or_default();
        let typed = template::values_of_type(kind, schema.text("format").unwrap_or_default());
        let typed = typed
            .into_iter()
            .filter(|_| written.is_none() || schema.get("enum").is_none());
        Ok(written
            .clone()
            .into_iter()
            .chain(typed)
            .collect::<IndexSet<_>>()
            .into_iter()
            .collect())
    }

    fn promises_json(&self, operation: Part, root: Part) -> Result<bool, Unresolved> {
        let mut types: Vec<&str> = Vec::new();
        if let Some(responses) = operation.get("responses") {
            for (_, node) in responses
                .node
                .entries()
                .filter(|(status, _)| status.starts_with('2'))
            {
                let response = self.detail(Some(Part { node, ..responses }))?;
                let content = response
                    .into_iter()
                    .flat_map(|response| response.node.entries_of("content"));
                types.extend(content.map(|(media_type, _)| media_type.as_str()));
            }
        }
        let produces = operation.get("produces").or(root.get("produces"));
        types.extend(
            produces
                .into_iter()
                .flat_map(Part::children)
                .filter_map(|it| it.node.as_str()),
        );
        Ok(!types.is_empty() && types.iter().all(|media_type| media_type.contains("json")))
    }
}

/// The path of a server's URL. Its host is never used.
fn base_path(server: Part) -> String {
    let mut url = server.text("url").unwrap_or_default().to_owned();
    for (name, variable) in server.node.entries_of("variables").take(32) {
        let default = variable
            .get("default")
            .and_then(Node::scalar)
            .unwrap_or_default();
        url = url.replacen(&format!("{{{name}}}"), &default, 1);
    }
    let names_host = |first: &str| {
        first.contains([':', '{'])
            || first == "localhost"
            || first.rsplit_once('.').is_some_and(|(_, top)| top.len() > 1)
    };
    let path = match url.split_once("//") {
        Some((_, rest)) => rest.split_once('/').map_or("", |(_, path)| path),
        None if url.split('/').next().is_some_and(names_host) => {
            url.split_once('/').map_or("", |(_, path)| path)
        }
        None => url.trim_start_matches('.'),
    };
    path.split(['?', '#']).next().unwrap_or_default().to_owned()
}
