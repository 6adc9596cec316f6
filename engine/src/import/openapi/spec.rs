//! An API document with the files that it refers to, and where each `$ref` leads.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::document::Node;
use crate::finding::Finding;
use crate::import::reader::Reader;
use crate::paths;
use crate::source::Span;

const LONGEST_REF_CHAIN: usize = 32;
const MOST_FILES: usize = 10_000;

/// The document and the files that it refers to. One that cannot be read matters only if a route is in it.
pub struct Spec<'a> {
    pub main: &'a Path,
    files: HashMap<PathBuf, Result<Node, Box<Finding>>>,
}

/// A value, with the file from which its `$ref`s start.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub node: &'a Node,
    pub file: &'a Path,
}

impl<'a> Part<'a> {
    pub fn get(self, key: &str) -> Option<Self> {
        Some(Self {
            node: self.node.get(key)?,
            ..self
        })
    }

    pub fn text(self, key: &str) -> Option<&'a str> {
        self.node.get(key)?.as_str()
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().map(move |node| Self { node, ..self })
    }
}

pub enum Unresolved {
    /// Never tolerated, wherever it is met.
    Cycle(Span, String),
    Missing(Span, String),
    Unreadable(Box<Finding>),
}

fn is_remote(reference: &str) -> bool {
    reference
        .split('#')
        .next()
        .is_some_and(|file| file.contains("://") || file.starts_with("//"))
}

fn referred_file(reference: &str, from: &Path) -> PathBuf {
    match reference.split('#').next().unwrap_or_default() {
        "" => from.to_owned(),
        file => {
            paths::normalize(&from.with_file_name(&*percent_decode_str(file).decode_utf8_lossy()))
        }
    }
}

/// Only the project's own files are read, and those beside a document that lies outside it.
fn read_if_near(path: &Path, main: &Path, reader: &mut Reader) -> Result<Node, Box<Finding>> {
    let real = paths::real(path);
    if real.starts_with(&reader.project.root)
        || main.parent().is_some_and(|folder| real.starts_with(folder))
    {
        return reader.tree(path);
    }
    Err(Box::new(reader.invalid(
        path,
        Span::NOWHERE,
        "it is outside the project",
    )))
}

fn collect_references<'a>(node: &'a Node, found: &mut Vec<(&'a str, Span)>) {
    let other_file = node
        .get("$ref")
        .and_then(|it| Some((it.as_str().filter(|text| !text.starts_with('#'))?, it.span)));
    found.extend(other_file);
    node.children()
        .for_each(|child| collect_references(child, found));
}

impl<'a> Spec<'a> {
    pub fn load(main: &'a Path, root: Node, reader: &mut Reader) -> Self {
        let mut files = HashMap::from([(main.to_owned(), Ok(root))]);
        let (mut unvisited, named_at) = (vec![main.to_owned()], reader.named_at);
        while let Some(file) = unvisited.pop().filter(|_| files.len() < MOST_FILES) {
            let mut references = Vec::new();
            files[&file]
                .iter()
                .for_each(|root| collect_references(root, &mut references));
            let (remote, local): (Vec<_>, Vec<_>) = references
                .into_iter()
                .partition(|(text, _)| is_remote(text));
            remote.into_iter().for_each(|(text, span)| {
                reader.leave_out(text, span, "a remote `$ref` is not fetched")
            });
            let local: Vec<_> = local
                .into_iter()
                .map(|(text, span)| (referred_file(text, &file), span))
                .collect();
            for (path, span) in local {
                files.entry(path).or_insert_with_key(|path| {
                    unvisited.push(path.clone());
                    reader.named_at = span;
                    read_if_near(path, main, reader)
                });
            }
        }
        reader.named_at = named_at;
        Self { main, files }
    }

    pub fn file(&self, path: &Path, asked_at: Span) -> Result<Part<'_>, Unresolved> {
        match self.files.get_key_value(path) {
            Some((file, Ok(node))) => Ok(Part { node, file }),
            Some((_, Err(problem))) => Err(Unresolved::Unreadable(problem.clone())),
            None => Err(Unresolved::Missing(
                asked_at,
                format!("it refers to more files than the limit of {MOST_FILES}"),
            )),
        }
    }

    /// The value and each one that its `$ref` leads through. Keys beside a `$ref` count too.
    pub fn chain<'s>(&'s self, start: Part<'s>) -> Result<Vec<Part<'s>>, Unresolved> {
        let (mut chain, mut last) = (vec![start], start);
        while let Some((reference, span)) = last
            .node
            .get("$ref")
            .and_then(|node| Some((node.as_str()?, node.span)))
        {
            if is_remote(reference) {
                let why = "this `$ref` is remote, and is not fetched; bundle the document first";
                return Err(Unresolved::Missing(span, why.to_owned()));
            }
            let pointer =
                percent_decode_str(reference.split_once('#').map_or("", |(_, pointer)| pointer))
                    .decode_utf8_lossy();
            let mut steps = pointer
                .split('/')
                .skip(1)
                .map(|step| step.replace("~1", "/").replace("~0", "~"));
            let file = self.file(&referred_file(reference, last.file), span)?;
            let node = steps
                .try_fold(file.node, |node, step| node.step(&step))
                .filter(|_| pointer.is_empty() || pointer.starts_with('/'));
            last = Part {
                node: node.ok_or_else(|| {
                    Unresolved::Missing(span, format!("`{reference}` leads nowhere"))
                })?,
                ..file
            };
            if chain.iter().any(|part| std::ptr::eq(part.node, last.node)) {
                let way: Vec<_> = chain.iter().filter_map(|part| part.text("$ref")).collect();
                return Err(Unresolved::Cycle(
                    span,
                    format!("its `$ref`s form a cycle: {}", way.join(" -> ")),
                ));
            }
            if chain.len() > LONGEST_REF_CHAIN {
                let why =
                    format!("a chain of `$ref`s is longer than the limit of {LONGEST_REF_CHAIN}");
                return Err(Unresolved::Cycle(span, why));
            }
            chain.push(last);
        }
        Ok(chain)
    }

    /// For what only refines a claim, such as a parameter's type: a broken `$ref` there loses no route.
    pub fn detail<'s>(&'s self, part: Option<Part<'s>>) -> Result<Option<Part<'s>>, Unresolved> {
        match part.map(|part| self.chain(part)) {
            Some(Err(cycle @ Unresolved::Cycle(..))) => Err(cycle),
            resolved => Ok(resolved.and_then(|chain| chain.ok()?.pop())),
        }
    }
}
