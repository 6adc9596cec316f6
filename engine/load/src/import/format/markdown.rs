//! Markdown: the paths, symbols, flags and commands that it cites.
//!
//! The judge says whether each is a claim, because that takes the project's files and history.

use std::path::Path;

use truth_checks::claim::Draft;
use truth_checks::memory::{Citations, Genre, MemoryKind};
use truth_model::attachment::Attachment;
use truth_model::source_map::{Quote, SourceFile};
use truth_observe::workspace::Project;
use truth_syntax::agents::{self, Loaded};
use truth_syntax::document::{Node, Value};
use truth_syntax::markdown::{Mention, mentions, mentions_in_rule};
use truth_syntax::paths;

use super::definition::{Definition, Document, Drafts};
use super::reader::Reader;
use crate::notes::Notes;

pub const DEFINITION: Definition = Definition {
    title: "Markdown",
    matches_name: |name_parts| {
        matches!(
            name_parts,
            [.., "md" | "mdc" | "mdx" | "markdown" | "cursorrules"]
        ) || agents::is_markdown_without_extension(&name_parts.join("."))
    },
    matches_content: |_| false,
    read,
};

fn read(document: Document, reader: &mut Reader) -> Drafts {
    let text = reader.text(document.path)?;
    Ok(read_text(document.path, text, Genre::Instructions, reader))
}

pub fn read_text(path: &Path, text: String, genre: Genre, reader: &mut Reader) -> Vec<Draft> {
    let project = reader.project;
    let source = reader
        .notes
        .sources
        .add(project.name(path), text, Quote::Prose);
    let (drafts, silenced) = parse(path, genre, source, project);
    note_silenced(silenced, reader.notes);
    drafts
}

/// The drafts, and the mentions that a comment silences.
pub fn parse(
    path: &Path,
    genre: Genre,
    source: &SourceFile,
    project: &Project,
) -> (Vec<Draft>, Vec<Mention>) {
    let mentions = match agents::loaded_as(&paths::relative(path, &project.root)) {
        Some((Loaded::Rule, _)) => mentions_in_rule(source),
        _ => mentions(source),
    };
    let (silenced, cited) = mentions
        .into_iter()
        .partition(|mention| mention.is_silenced);
    (drafts(path, genre, source, cited, project), silenced)
}

pub fn note_silenced(silenced: Vec<Mention>, notes: &mut Notes) {
    for mention in silenced {
        notes.leave_out(mention.text, mention.span, "a comment silences it");
    }
}

/// A draft for each thing that the document mentions.
pub fn drafts(
    path: &Path,
    genre: Genre,
    source: &SourceFile,
    mentions: Vec<Mention>,
    project: &Project,
) -> Vec<Draft> {
    let own_folder = path
        .parent()
        .filter(|folder| folder.starts_with(&project.folder));
    let prefix = project.id_prefix(own_folder.unwrap_or(&project.folder));
    Citations::by_key(path, genre, source, mentions)
        .into_iter()
        .map(|(key, citations)| draft(&prefix, key, citations))
        .collect()
}

fn draft(prefix: &str, key: String, citations: Citations) -> Draft {
    let span = citations.first().span;
    let kind = MemoryKind::of(&citations.first().what).name();
    let mut draft =
        Draft::new("memory", key, span).with_key("kind", Value::Text(kind.to_owned()), span);
    draft.id.prefix = prefix.to_owned();
    draft.subject = Node::text(citations.text.clone(), span);
    draft.with_hint(Attachment::new(citations))
}
