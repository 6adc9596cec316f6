//! Phase 3: the documents that a manifest imports add their drafts to its own.

pub mod detect;
mod entry;
mod format;
mod ids;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use truth_checks::claim::{Draft, Scope};
use truth_checks::route::SERVERS;
use truth_model::claim::ClaimId;
use truth_model::span::Span;
use truth_observe::ObserveError;
use truth_observe::workspace::Project;
use truth_syntax::document::{Node, Table, Value};
use truth_syntax::glob::FileGlob;
use truth_syntax::{paths, wildcard};

use self::entry::Import;
pub use self::entry::ImportKeys;
use self::format::{Format, Reader};
use self::ids::DocumentDrafts;
use crate::expand::Expanded;
use crate::notes::Notes;
use crate::options::Options;
use crate::setup::Setup;

/// As `Expanded`, but `scope` has every draft there will be, each under its final id.
pub struct Imported {
    pub scope: Scope,
    pub damaged: HashSet<ClaimId>,
    pub support: HashMap<&'static str, Table>,
    pub settings: Table,
}

/// Decides what a manifest imports beyond its `[import]` table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Nothing.
    Included,
    /// What the command line names.
    Root,
    /// What the command line names, or else what the project has.
    NoManifest,
}

pub fn import(expanded: Expanded, role: Role, setup: &Setup, notes: &mut Notes) -> Imported {
    let Expanded {
        mut scope,
        damaged,
        imports,
        support,
        settings,
        ..
    } = expanded;
    let mut importer = Importer {
        scope: &scope,
        notes,
        markdown_read: HashSet::new(),
        documents: Vec::new(),
    };
    for (key, entry) in imports {
        if let Some(import) = Import::written(&key, entry, &scope, importer.notes) {
            importer.import(&import);
        }
    }
    let options = setup.options;
    if role == Role::NoManifest && options.imports.is_empty() && options.markdown.is_none() {
        let has_server = support
            .get(SERVERS.section)
            .is_some_and(|servers| !servers.is_empty());
        let documents = detect::documents(&scope, has_server, importer.notes);
        importer.import_files(documents);
    } else if role != Role::Included {
        importer.import_named(options);
    }
    let documents = importer.documents;
    ids::add_drafts(&mut scope, documents);
    Imported {
        scope,
        damaged,
        support,
        settings,
    }
}

struct Importer<'a> {
    scope: &'a Scope,
    notes: &'a mut Notes,
    /// `CLAUDE.md` is often a link to `AGENTS.md`, and is then read only once.
    markdown_read: HashSet<PathBuf>,
    documents: Vec<DocumentDrafts>,
}

impl Importer<'_> {
    fn import_named(&mut self, options: &Options) {
        if let Some(text) = &options.markdown {
            self.import_text(text);
        }
        self.import_files(options.resolve_all(&options.imports));
    }

    /// Imports Markdown that is in no file, as if it were at the top of the project.
    fn import_text(&mut self, text: &str) {
        let path = self.scope.folder.join("(text)");
        let drafts = format::read_markdown(&path, text.to_owned(), &mut self.reader(Span::NOWHERE));
        let import = Import::unwritten(path.clone(), Table::new());
        self.keep(path, drafts, &import);
    }

    /// Imports files that no manifest names.
    fn import_files(&mut self, paths: Vec<PathBuf>) {
        for path in paths {
            let keys = self.keys_for_env_example(&path);
            self.import(&Import::unwritten(path, keys));
        }
    }

    /// With no manifest to say so, the variables of `.env.example` are expected in `.env` beside it.
    fn keys_for_env_example(&self, document: &Path) -> Table {
        let env_file = document.with_file_name(".env");
        let applies = Format::by_name(document) == Some(Format::Dotenv)
            && self.scope.env_files.is_empty()
            && self.scope.project.workspace.is_file(&env_file);
        if !applies {
            return Table::new();
        }
        let origins = [
            "shell".to_owned(),
            paths::relative(&env_file, &self.scope.folder),
        ];
        let origins = origins.map(|origin| Node::text(origin, Span::NOWHERE));
        Table::from([(
            "from".to_owned(),
            Node::new(Value::List(origins.into()), Span::NOWHERE),
        )])
    }

    fn import(&mut self, import: &Import) {
        let mut unused_excepts: Vec<_> = import.keys.except.iter().collect();
        for path in self.files_to_read(import) {
            let read = format::read(
                &path,
                import.keys.format,
                &mut self.reader(import.entry.span),
            );
            let drafts = read.unwrap_or_else(|problem| {
                self.notes.problems.push(*problem);
                Vec::new()
            });
            let mut kept = Vec::with_capacity(drafts.len());
            for draft in drafts {
                unused_excepts.retain(|except| !self.drops(except.get(), &draft));
                match import
                    .keys
                    .except
                    .iter()
                    .find(|except| self.drops(except.get(), &draft))
                {
                    Some(except) => self.notes.leave_out(
                        draft.id.key,
                        draft.subject.span,
                        format!("`except` has `{except}`"),
                    ),
                    None => kept.push(draft),
                }
            }
            self.keep(path, kept, import);
        }
        for except in unused_excepts {
            self.notes.leave_out(
                except.to_string(),
                except.span,
                "this `except` matches no claim",
            );
        }
    }

    fn drops(&self, except: &str, draft: &Draft) -> bool {
        let full_id = format!("{}{}", self.scope.prefix, draft.id);
        wildcard::matches(except, &draft.id.short()) || wildcard::matches(except, &full_id)
    }

    fn keep(&mut self, path: PathBuf, mut drafts: Vec<Draft>, import: &Import) {
        for draft in &mut drafts {
            draft.import = Some(import.entry.clone());
        }
        self.documents.push(DocumentDrafts { path, drafts });
    }

    fn files_to_read(&mut self, import: &Import) -> Vec<PathBuf> {
        let scope = self.scope;
        let project = &scope.project;
        let named: Vec<PathBuf> = import
            .paths
            .iter()
            .flat_map(|path| self.markdown_inside_or_itself(path, import.entry.span))
            .collect();
        let mut files = Vec::new();
        for path in named {
            if let Some(error) = why_not_in_checkout(&path, project) {
                self.notes
                    .could_not_read(project.name(&path), error, import.entry.span);
                continue;
            }
            if import.keys.format.or_else(|| Format::by_name(&path)) != Some(Format::Markdown) {
                files.push(path);
                continue;
            }
            let real_path = project.workspace.real_path(&path);
            if self.markdown_read.insert(real_path.clone()) {
                let is_in_project = real_path.starts_with(&project.root);
                files.push(if is_in_project { real_path } else { path });
            }
        }
        files
    }

    /// A folder stands for its Markdown files. One with none stays, to be reported as unreadable.
    fn markdown_inside_or_itself(&mut self, path: &Path, span: Span) -> Vec<PathBuf> {
        let project = &self.scope.project;
        if project.workspace.is_folder(path)
            && let Ok(glob) = FileGlob::new(path, "**/*.{md,mdc,markdown}")
            && let Some(inside) = self.notes.files_matching(&glob, project, span)
        {
            return inside;
        }
        vec![path.to_owned()]
    }

    fn reader(&mut self, named_at: Span) -> Reader<'_> {
        Reader {
            project: &self.scope.project,
            notes: self.notes,
            named_at,
        }
    }
}

/// A document in a submodule that is not checked out, or one whose content a partial clone lacks,
/// is no mistake of the manifest's. So it does not keep the other claims from being judged.
fn why_not_in_checkout(path: &Path, project: &Project) -> Option<ObserveError> {
    let error = ObserveError::from(project.workspace.open(path).err()?);
    (!error.is_failure()).then_some(error)
}
