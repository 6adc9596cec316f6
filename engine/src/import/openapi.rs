//! Swagger 2.0 and OpenAPI 3: a route claim for each operation.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;

use super::Imported;
use super::reader::Reader;
use crate::check::route::{METHODS, Operation, template};
use crate::document::{Node, Value};
use crate::finding::Finding;
use crate::manifest::{Draft, Hint};
use crate::paths;
use crate::source::Span;

const LONGEST_REF_CHAIN: usize = 32;
const MOST_FILES: usize = 10_000;

/// The document and the files that it refers to. One that cannot be read matters only if a route is in it.
struct Spec<'a> {
    main: &'a Path,
    files: HashMap<PathBuf, Result<Node, Box<Finding>>>,
}

/// A value, with the file from which its `$ref`s start.
#[derive(Clone, Copy)]
struct Part<'a> {
    node: &'a Node,
    file: &'a Path,
}

impl<'a> Part<'a> {
    fn get(self, key: &str) -> Option<Self> {
        Some(Self { node: self.node.get(key)?, ..self })
    }

    fn text(self, key: &str) -> Option<&'a str> {
        self.node.get(key)?.as_str()
    }

    fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().map(move |node| Self { node, ..self })
    }
}

enum Unresolved {
    /// Never tolerated, wherever it is met.
    Cycle(Span, String),
    Missing(Span, String),
    Unreadable(Box<Finding>),
}

fn is_remote(reference: &str) -> bool {
    reference.split('#').next().is_some_and(|file| file.contains("://") || file.starts_with("//"))
}

fn referred_file(reference: &str, from: &Path) -> PathBuf {
    match reference.split('#').next().unwrap_or_default() {
        "" => from.to_owned(),
        file => paths::normalize(&from.with_file_name(&*percent_decode_str(file).decode_utf8_lossy())),
    }
}

fn collect_references<'a>(node: &'a Node, found: &mut Vec<(&'a str, Span)>) {
    let other_file =
        node.get("$ref").and_then(|it| Some((it.as_str().filter(|text| !text.starts_with('#'))?, it.span)));
    found.extend(other_file);
    node.children().for_each(|child| collect_references(child, found));
}

pub fn read(path: &Path, root: Node, reader: &mut Reader) -> Imported {
    let version = root.get("openapi").or(root.get("swagger"));
    let refuse = |span, why| Err(Box::new(reader.invalid(path, span, why)));
    match version.and_then(Node::scalar) {
        None => return refuse(Span::NOWHERE, "it has neither an `openapi` nor a `swagger` key"),
        Some(text) if !text.starts_with(['2', '3']) => {
            return refuse(version.map_or(Span::NOWHERE, |it| it.span), "only versions 2 and 3 are read");
        }
        Some(_) if root.get("paths").is_none_or(|paths| paths.as_table().is_none()) => {
            return refuse(root.get("paths").map_or(Span::NOWHERE, |it| it.span), "it has no table of `paths`");
        }
        Some(_) => {}
    }
    let spec = Spec::load(path, root, reader);
    spec.operations(reader).map_err(|unresolved| match unresolved {
        Unresolved::Cycle(span, why) | Unresolved::Missing(span, why) => Box::new(reader.invalid(path, span, &why)),
        Unresolved::Unreadable(problem) => problem,
    })
}

impl<'a> Spec<'a> {
    fn load(main: &'a Path, root: Node, reader: &mut Reader) -> Self {
        let mut files = HashMap::from([(main.to_owned(), Ok(root))]);
        let (mut unvisited, named_at) = (vec![main.to_owned()], reader.named_at);
        while let Some(file) = unvisited.pop().filter(|_| files.len() < MOST_FILES) {
            let mut references = Vec::new();
            files[&file].iter().for_each(|root| collect_references(root, &mut references));
            let (remote, local): (Vec<_>, Vec<_>) = references.into_iter().partition(|(text, _)| is_remote(text));
            remote.into_iter().for_each(|(text, span)| reader.leave_out(text, span, "a remote `$ref` is not fetched"));
            for (path, span) in
                local.into_iter().map(|(text, span)| (referred_file(text, &file), span)).collect::<Vec<_>>()
            {
                files.entry(path).or_insert_with_key(|path| {
                    unvisited.push(path.clone());
                    reader.named_at = span;
                    let real = paths::real(path);
                    let is_near =
                        real.starts_with(&reader.project.root) || main.parent().is_some_and(|it| real.starts_with(it));
                    if is_near {
                        reader.tree(path)
                    } else {
                        Err(Box::new(reader.invalid(path, span, "it is outside the project")))
                    }
                });
            }
        }
        reader.named_at = named_at;
        Self { main, files }
    }

    fn file(&self, path: &Path, asked_at: Span) -> Result<Part<'_>, Unresolved> {
        match self.files.get_key_value(path) {
            Some((file, Ok(node))) => Ok(Part { node, file }),
            Some((_, Err(problem))) => Err(Unresolved::Unreadable(problem.clone())),
            None => {
                Err(Unresolved::Missing(asked_at, format!("it refers to more files than the limit of {MOST_FILES}")))
            }
        }
    }

    /// The value and each one that its `$ref` leads through. Keys beside a `$ref` count too.
    fn chain<'s>(&'s self, start: Part<'s>) -> Result<Vec<Part<'s>>, Unresolved> {
        let (mut chain, mut last) = (vec![start], start);
        while let Some((reference, span)) = last.node.get("$ref").and_then(|node| Some((node.as_str()?, node.span))) {
            if is_remote(reference) {
                return Err(Unresolved::Missing(
                    span,
                    "this `$ref` is remote, and is not fetched; bundle the document first".to_owned(),
                ));
            }
            let pointer =
                percent_decode_str(reference.split_once('#').map_or("", |(_, pointer)| pointer)).decode_utf8_lossy();
            let mut steps = pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"));
            let file = self.file(&referred_file(reference, last.file), span)?;
            let node = steps
                .try_fold(file.node, |node, step| node.step(&step))
                .filter(|_| pointer.is_empty() || pointer.starts_with('/'));
            last = Part {
                node: node.ok_or_else(|| Unresolved::Missing(span, format!("`{reference}` leads nowhere")))?,
                ..file
            };
            if chain.iter().any(|part| std::ptr::eq(part.node, last.node)) {
                let way: Vec<_> = chain.iter().filter_map(|part| part.text("$ref")).collect();
                return Err(Unresolved::Cycle(span, format!("its `$ref`s form a cycle: {}", way.join(" -> "))));
            }
            if chain.len() > LONGEST_REF_CHAIN {
                return Err(Unresolved::Cycle(
                    span,
                    format!("a chain of `$ref`s is longer than the limit of {LONGEST_REF_CHAIN}"),
                ));
            }
            chain.push(last);
        }
        Ok(chain)
    }

    /// For what only refines a claim, such as a parameter's type: a broken `$ref` there loses no route.
    fn detail<'s>(&'s self, part: Option<Part<'s>>) -> Result<Option<Part<'s>>, Unresolved> {
        match part.map(|part| self.chain(part)) {
            Some(Err(cycle @ Unresolved::Cycle(..))) => Err(cycle),
            resolved => Ok(resolved.and_then(|chain| chain.ok()?.pop())),
        }
    }

    fn operations(&self, reader: &mut Reader) -> Result<Vec<Draft>, Unresolved> {
        let root = self.file(self.main, Span::NOWHERE)?;
        let tables = root.get("paths").map_or(Ok(Vec::new()), |paths| self.chain(paths))?;
        let mut drafts = Vec::new();
        for (table, (path, node)) in
            tables.iter().flat_map(|table| table.node.entries().map(move |entry| (table, entry)))
        {
            if path.starts_with("x-") || path == "$ref" || node.is_null() {
                continue;
            }
            let item = self.chain(Part { node, ..*table })?;
            if !path.starts_with('/') || item.iter().any(|part| part.node.as_table().is_none()) {
                return Err(Unresolved::Missing(
                    node.span,
                    format!("`{path}` must start with `/` and hold a table of operations"),
                ));
            }
            let extra = item.iter().filter_map(|part| part.get("additionalOperations"));
            for (is_extra, part) in item.iter().map(|part| (false, *part)).chain(extra.map(|part| (true, part))) {
                for (key, node) in part.node.entries() {
                    match METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(key)) {
                        Some(method) => {
                            let draft = Draft::new("route", format!("{method} {path}"), node.span);
                            drafts.push(self.refine(draft, Part { node, ..part }, &item, root)?);
                        }
                        None if is_extra => {
                            reader.leave_out(&format!("{key} {path}"), node.span, "it is not a standard method")
                        }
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
        for parameter in levels().filter_map(|level| level.get("parameters")).flat_map(Part::children) {
            let parameter = self.detail(Some(parameter))?.filter(|it| it.text("in") == Some("path"));
            if let Some((name, parameter)) = parameter.and_then(|it| Some((it.text("name")?, it))) {
                likely.entry(name.to_owned()).or_insert(self.likely_values(parameter)?);
            }
        }
        draft.hint = Hint::Operation(Operation { likely, promises_json: self.promises_json(operation, root)? });
        let server = levels().chain([root]).find_map(|level| level.get("servers")?.children().next());
        let base = server.map_or_else(|| root.text("basePath").unwrap_or_default().to_owned(), base_path);
        let span = draft.subject.span;
        Ok(draft.with("base_path", Value::Text(base), span))
    }

    /// The document's own value first, then those of the declared type.
    fn likely_values(&self, parameter: Part) -> Result<Vec<String>, Unresolved> {
        let schema = self.detail(parameter.get("schema"))?.unwrap_or(parameter);
        let first_choice = ["allOf", "anyOf", "oneOf"].iter().find_map(|key| schema.get(key)?.children().next());
        let schema = self.detail(first_choice)?.unwrap_or(schema);
        let named_example = self.detail(parameter.get("examples").and_then(|examples| examples.children().next()))?;
        let first_of = |key| schema.get(key)?.children().next();
        let written = [
            parameter.get("example"),
            parameter.get("x-example"),
            named_example.and_then(|it| it.get("value").or(it.get("dataValue"))),
        ]
        .into_iter()
        .chain([
            schema.get("example"),
            first_of("examples"),
            schema.get("default"),
            schema.get("const"),
            first_of("enum"),
            schema.get("minimum"),
        ]);
        let is_usable = |value: &String| !["", ".", "..", "0"].contains(&value.as_str());
        let written = written.flatten().filter_map(|value| value.node.scalar()).find(is_usable);
        let kind = schema.text("type").or_else(|| first_of("type")?.node.as_str()).unwrap_or_default();
        let typed = template::values_of_type(kind, schema.text("format").unwrap_or_default());
        let typed = typed.into_iter().filter(|_| written.is_none() || schema.get("enum").is_none());
        Ok(written.clone().into_iter().chain(typed).collect::<indexmap::IndexSet<_>>().into_iter().collect())
    }

    fn promises_json(&self, operation: Part, root: Part) -> Result<bool, Unresolved> {
        let mut types: Vec<&str> = Vec::new();
        if let Some(responses) = operation.get("responses") {
            for (_, node) in responses.node.entries().filter(|(status, _)| status.starts_with('2')) {
                let content =
                    self.detail(Some(Part { node, ..responses }))?.and_then(|response| response.node.get("content"));
                types.extend(
                    content.iter().flat_map(|content| content.entries()).map(|(media_type, _)| media_type.as_str()),
                );
            }
        }
        types.extend(
            operation
                .get("produces")
                .or(root.get("produces"))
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
        url = url.replacen(
            &format!("{{{name}}}"),
            &variable.get("default").and_then(Node::scalar).unwrap_or_default(),
            1,
        );
    }
    let names_host = |first: &str| {
        first.contains([':', '{'])
            || first == "localhost"
            || first.rsplit_once('.').is_some_and(|(_, top)| top.len() > 1)
    };
    let path = match url.split_once("//") {
        Some((_, rest)) => rest.split_once('/').map_or("", |(_, path)| path),
        None if url.split('/').next().is_some_and(names_host) => url.split_once('/').map_or("", |(_, path)| path),
        None => url.trim_start_matches('.'),
    };
    path.split(['?', '#']).next().unwrap_or_default().to_owned()
}
