//! Imports the documents that nobody named: what agents load, and the docs.

use std::collections::{HashSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use truth_checks::claim::Draft;
use truth_checks::memory::Genre;
use truth_model::source_map::Quote;
use truth_model::span::Span;
use truth_observe::ObserveError;
use truth_observe::limits::DOCUMENT_LIMIT;
use truth_observe::workspace::Tree;
use truth_syntax::agents::Loaded;
use truth_syntax::document::{self, Node, Syntax, Table};
use truth_syntax::markdown::mentions_in_settings;

use super::format::markdown;
use super::ids::DocumentDrafts;
use super::loading::Loading;
use super::sets::{self, AgentFile};
use super::{Importer, format, records};

#[derive(PartialEq)]
enum Set {
    Agents,
    Docs,
}

/// A Markdown document that was read, and has no drafts yet.
pub(super) struct Unparsed {
    /// Its position among the importer's documents.
    document: usize,
    start: Span,
    genre: Genre,
    asked_at: Span,
}

impl Importer<'_> {
    /// `asked_at` is the line that asks for them, if one does.
    pub(super) fn import_agent_files(&mut self, tree: &Tree, asked_at: Span) {
        let project = &self.scope.project;
        let mut waiting = VecDeque::from(sets::agent_files(tree, &self.scope.folder, project));
        let mut seen = HashSet::new();
        while let Some(AgentFile {
            path,
            loaded,
            genre,
        }) = waiting.pop_front()
        {
            let is_unwanted = loaded == Loaded::Skill && !self.is_wanted(&path);
            if !seen.insert(path.clone()) || is_unwanted {
                continue;
            }
            if loaded == Loaded::Settings {
                self.import_settings(&path, asked_at);
                continue;
            }
            self.import_markdown(&path, genre, Set::Agents, asked_at);
            let real = project.workspace.real_path(&path);
            let source = self
                .markdown_read
                .get(&real)
                .and_then(|start| self.notes.sources.file(*start));
            let Some(source) = source.filter(|_| loaded != Loaded::Skill) else {
                continue;
            };
            let Loading { imports, notes } = Loading::of(&path, &real, source, project);
            let name = source.name.clone();
            for (span, note) in notes {
                self.notes.note_not_loaded(name.clone(), span, note);
            }
            waiting.extend(imports.into_iter().map(|path| AgentFile {
                path,
                loaded,
                genre,
            }));
        }
    }

    pub(super) fn import_docs(&mut self, tree: &Tree, asked_at: Span) {
        let scope = self.scope;
        for (path, genre) in sets::docs(tree, scope, self.options.is_change, self.notes) {
            if self.options.wants_document(&path) {
                self.import_markdown(&path, genre, Set::Docs, asked_at);
            }
        }
    }

    /// Findings name a link by its target.
    fn is_wanted(&self, path: &Path) -> bool {
        self.options.wants_document(path)
            || self
                .options
                .wants_document(&self.scope.project.workspace.real_path(path))
    }

    fn import_markdown(&mut self, path: &Path, genre: Genre, set: Set, asked_at: Span) {
        let Some(path) = self.unless_read(path) else {
            return;
        };
        let Some(text) = self.text_of(&path, asked_at) else {
            return;
        };
        if set == Set::Docs
            && matches!(genre, Genre::Notes | Genre::Guide)
            && records::starts_as_record(&text)
        {
            return self.notes.leave_out(
                self.scope.project.name(&path),
                Span::NOWHERE,
                records::WHY,
            );
        }
        let source = self
            .notes
            .sources
            .add(self.scope.project.name(&path), text, Quote::Prose);
        self.unparsed.push(Unparsed {
            document: self.documents.len(),
            start: Span::new(source.base, source.base),
            genre,
            asked_at,
        });
        self.note_start_of(&path);
        self.keep_found(&path, Vec::new(), asked_at);
    }

    /// Parsing is most of the work, so it is done for all documents at once.
    pub(super) fn parse_found(&mut self) {
        let unparsed = std::mem::take(&mut self.unparsed);
        let parse = |found: &Unparsed| {
            let path = &self.documents[found.document].path;
            let source = self.notes.sources.file(found.start);
            source
                .map(|source| markdown::parse(path, found.genre, source, &self.scope.project))
                .unwrap_or_default()
        };
        let parsed: Vec<_> = unparsed.par_iter().map(parse).collect();
        for (found, (drafts, silenced)) in unparsed.iter().zip(parsed) {
            markdown::note_silenced(silenced, self.notes);
            self.documents[found.document].drafts = with_entry(drafts, found.asked_at);
        }
    }

    fn import_settings(&mut self, path: &Path, asked_at: Span) {
        let Some(text) = self
            .text_of(path, asked_at)
            .filter(|text| !text.trim().is_empty())
        else {
            return;
        };
        let project = &self.scope.project;
        let source = self
            .notes
            .sources
            .add(project.name(path), text, Quote::Data);
        let parsed = if path
            .extension()
            .is_some_and(|extension| extension == "toml")
        {
            Syntax::Toml.parse(&source.text, source.base)
        } else {
            document::parse_json_with_comments(&source.text, source.base)
        };
        match parsed {
            Ok(root) => {
                let mentions = mentions_in_settings(&root, source);
                let drafts = markdown::drafts(path, Genre::Instructions, source, mentions, project);
                self.keep_found(path, drafts, asked_at);
            }
            Err(error) => {
                let cause =
                    ObserveError::unavailable(format!("it is not valid: {}", error.message));
                let cause = cause.with_remedy("correct it: its agent cannot read it either");
                self.notes
                    .could_not_read(project.name(path), cause, error.span);
            }
        }
    }

    /// One document that cannot be read does not keep the others from being judged.
    fn text_of(&mut self, path: &Path, asked_at: Span) -> Option<String> {
        let project = &self.scope.project;
        let text = project.workspace.read_text(path, DOCUMENT_LIMIT);
        let note = |error: std::io::Error| {
            self.notes
                .could_not_read(project.name(path), error.into(), asked_at)
        };
        text.map(format::with_line_feeds).map_err(note).ok()
    }

    fn keep_found(&mut self, path: &Path, drafts: Vec<Draft>, asked_at: Span) {
        self.documents.push(DocumentDrafts {
            path: path.to_owned(),
            drafts: with_entry(drafts, asked_at),
        });
    }
}

/// Gives the drafts an entry of `[import]` that has no keys.
fn with_entry(mut drafts: Vec<Draft>, asked_at: Span) -> Vec<Draft> {
    let entry = Arc::new(Node::table(Table::new(), asked_at));
    for draft in &mut drafts {
        draft.import = Some(entry.clone());
    }
    drafts
}
