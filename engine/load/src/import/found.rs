//! Imports the documents that nobody named: what agents load, and the docs.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use truth_checks::claim::Draft;
use truth_checks::references::{DocumentKind, Reading};
use truth_model::source_map::{Quote, SourceFile};
use truth_model::span::Span;
use truth_observe::ObserveError;
use truth_observe::limits::DOCUMENT_LIMIT;
use truth_observe::workspace::Tree;
use truth_syntax::agents::{self, Loaded};
use truth_syntax::document::{self, Node, Syntax, Table};
use truth_syntax::markdown::mentions_in_settings;
use truth_syntax::paths;

use super::agent_files::{self, AgentFile, KnownFiles};
use super::format::markdown;
use super::ids::DocumentDrafts;
use super::loading::{self, Loading};
use super::{Importer, docs, format, records};

#[derive(PartialEq)]
enum Set {
    Agents { has_strict_imports: bool },
    Docs,
}

/// A Markdown document that was read, and has no drafts yet.
pub(super) struct Unparsed {
    /// Its position among the importer's documents.
    document: usize,
    start: Span,
    kind: DocumentKind,
    has_strict_imports: bool,
    asked_at: Span,
}

/// A file that waits to be read, and how it came to.
struct Waiting {
    file: AgentFile,
    /// How many imports lead to it, if Claude Code's rules for them apply.
    hops: Option<usize>,
}

impl<'a> Importer<'a> {
    /// `asked_at` is the line that asks for them, if one does.
    pub(super) fn import_agent_files(&mut self, tree: &Tree, known: &KnownFiles, asked_at: Span) {
        let project = &self.scope.project;
        let files = agent_files::find(tree, &self.scope.folder, project);
        let mut imported = HashSet::new();
        let instructions = files
            .iter()
            .filter(|file| file.kind == DocumentKind::Instructions);
        let instructions: Vec<PathBuf> = instructions.map(|file| file.path.clone()).collect();
        let first = |file: AgentFile| Waiting {
            hops: agents::imports_from_own_folder(&paths::with_slashes(&file.path)).then_some(0),
            file,
        };
        let mut waiting: VecDeque<Waiting> = files.into_iter().map(first).collect();
        let mut seen = HashSet::new();
        while let Some(Waiting {
            file: AgentFile { path, loaded, kind },
            hops,
        }) = waiting.pop_front()
        {
            let is_unwanted = loaded == Loaded::Skill && !self.is_wanted(&path);
            if !seen.insert((path.clone(), hops.is_some()))
                || is_unwanted
                || self.leaves_out_as_installed(&path, known)
            {
                continue;
            }
            if loaded == Loaded::Settings {
                self.import_settings(&path, kind, asked_at);
                continue;
            }
            self.import_markdown(
                &path,
                kind,
                Set::Agents {
                    has_strict_imports: hops.is_some(),
                },
                asked_at,
            );
            let real = project.workspace.real_path(&path);
            let Some(source) = self.source_of(&real).filter(|_| loaded != Loaded::Skill) else {
                continue;
            };
            let Loading { imports, notes } = Loading::of(&path, &real, source, hops, project);
            let name = source.name.clone();
            for (span, note) in notes {
                self.notes.note_not_loaded(name.clone(), span, note);
            }
            if hops.is_some() {
                imported.extend(
                    imports
                        .iter()
                        .chain([&real])
                        .map(|path| project.workspace.real_path(path)),
                );
            }
            let hops = hops.map(|hops| hops + 1);
            waiting.extend(imports.into_iter().map(|path| Waiting {
                file: AgentFile { path, loaded, kind },
                hops,
            }));
        }
        self.note_unloaded(tree, &instructions, &imported);
    }

    fn source_of(&self, real_path: &Path) -> Option<&SourceFile> {
        self.notes.sources.file(*self.markdown_read.get(real_path)?)
    }

    /// Notes the files that look as if an agent loaded them. Claude Code loads those in `imported`.
    fn note_unloaded(
        &mut self,
        tree: &Tree,
        instructions: &[PathBuf],
        imported: &HashSet<PathBuf>,
    ) {
        let project = &self.scope.project;
        let top = paths::relative(&self.scope.folder, &project.root);
        let misplaced = tree
            .under(top.trim_start_matches('.'))
            .iter()
            .filter_map(|file| Some((project.root.join(file), loading::misplaced(file, tree)?)));
        let shadowed = instructions.iter().filter_map(|path| {
            Some((
                project.workspace.real_path(path),
                loading::shadowed(path, imported, project)?,
            ))
        });
        for (path, note) in Vec::from_iter(misplaced.chain(shadowed)) {
            let span = self
                .source_of(&path)
                .map_or(Span::NOWHERE, |source| Span::new(source.base, source.base));
            self.notes.note_not_loaded(project.name(&path), span, note);
        }
    }

    fn leaves_out_as_installed(&mut self, path: &Path, known: &KnownFiles) -> bool {
        let project = &self.scope.project;
        let is_installed = known.is_installed(&paths::relative(path, &project.root));
        if is_installed && self.unless_read(path).is_some() {
            self.notes.leave_out(
                project.name(path),
                Span::NOWHERE,
                "it was installed from another project",
            );
        }
        is_installed
    }

    pub(super) fn import_docs(&mut self, tree: &Tree, known: &KnownFiles, asked_at: Span) {
        let scope = self.scope;
        for (path, kind) in docs::find(tree, scope, self.options.is_change, known, self.notes) {
            if self.options.wants_document(&path) && !self.leaves_out_as_installed(&path, known) {
                self.import_markdown(&path, kind, Set::Docs, asked_at);
            }
        }
    }

    pub(super) fn import_memory(&mut self) {
        match truth_observe::runtime::memory_files(&self.scope.project.root) {
            Ok(files) => {
                for path in files {
                    self.import_markdown(
                        &path,
                        DocumentKind::Notes,
                        Set::Agents {
                            has_strict_imports: false,
                        },
                        Span::NOWHERE,
                    );
                }
            }
            Err(error) => self.notes.could_not_read(
                "the agent's memory".to_owned(),
                ObserveError::failed(error.to_string()),
                Span::NOWHERE,
            ),
        }
        self.parse_found();
    }

    /// Findings name a link by its target.
    fn is_wanted(&self, path: &Path) -> bool {
        self.options.wants_document(path)
            || self
                .options
                .wants_document(&self.scope.project.workspace.real_path(path))
    }

    fn import_markdown(&mut self, path: &Path, kind: DocumentKind, set: Set, asked_at: Span) {
        let Some(path) = self.unless_read(path) else {
            return;
        };
        let Some(text) = self.text_of(&path, asked_at) else {
            return;
        };
        if set == Set::Docs
            && matches!(kind, DocumentKind::Notes | DocumentKind::Guide)
            && records::reads_as_record(&paths::with_slashes(&path), &text)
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
            kind,
            has_strict_imports: set
                == Set::Agents {
                    has_strict_imports: true,
                },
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
            let reading = self.reading(found.kind, found.has_strict_imports);
            source
                .map(|source| markdown::parse(path, &reading, source, &self.scope.project))
                .unwrap_or_default()
        };
        let parsed: Vec<_> = unparsed.par_iter().map(parse).collect();
        for (found, (drafts, silenced)) in unparsed.iter().zip(parsed) {
            markdown::note_silenced(silenced, self.notes);
            self.documents[found.document].drafts = with_entry(drafts, found.asked_at);
        }
    }

    pub(super) fn reading(&self, kind: DocumentKind, has_strict_imports: bool) -> Reading<'a> {
        Reading {
            kind,
            has_strict_imports,
            touched: self.touched(),
            own_names: self.own_names,
        }
    }

    fn import_settings(&mut self, path: &Path, kind: DocumentKind, asked_at: Span) {
        let Some(text) = self
            .text_of(path, asked_at)
            .filter(|text| !text.trim().is_empty())
        else {
            return;
        };
        let project = &self.scope.project;
        let reading = self.reading(kind, false);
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
                let drafts = markdown::drafts(path, &reading, source, mentions, project);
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
    pub(super) fn text_of(&mut self, path: &Path, asked_at: Span) -> Option<String> {
        let project = &self.scope.project;
        let text = project.workspace.read_text(path, DOCUMENT_LIMIT);
        let note = |error: std::io::Error| {
            self.notes
                .could_not_read(project.name(path), error.into(), asked_at)
        };
        text.map(format::with_line_feeds).map_err(note).ok()
    }

    pub(super) fn keep_found(&mut self, path: &Path, drafts: Vec<Draft>, asked_at: Span) {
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
