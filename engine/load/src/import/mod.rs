//! Phase 3: the documents that a manifest imports add their drafts to its own.

mod agent_files;
mod config;
pub mod detect;
mod docs;
mod entry;
mod format;
mod found;
mod ids;
mod loading;
mod records;
mod source;
mod variables;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use truth_checks::claim::{Draft, Scope};
use truth_checks::references::{LazyOwnNames, OwnNames, Touched};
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
use crate::sections::{AGENTS, CALLS, CONFIG, DOCS, VARIABLES};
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
        mut imports,
        support,
        settings,
        ..
    } = expanded;
    let has_key = |key| {
        let mut entries = imports.values().chain(scope.defaults.values());
        entries.any(|node| node.get(key).is_some())
            || scope
                .drafts
                .values()
                .any(|draft| draft.keys.contains_key(key))
    };
    let wants_schemas = has_key("schema");
    let wants_definitions = has_key("defined");
    let own_names = OwnNames::lazily(&scope.project);
    let mut importer = Importer {
        own_names: &own_names,
        wants_schemas,
        wants_definitions,
        scope: &scope,
        options: setup.options,
        notes,
        markdown_read: HashMap::new(),
        documents: Vec::new(),
        unparsed: Vec::new(),
    };
    let mut agents_at = take_switch(&mut imports, AGENTS);
    let mut docs_at = take_switch(&mut imports, DOCS);
    let mut config_at = take_switch(&mut imports, CONFIG);
    let mut calls_at = take_switch(&mut imports, CALLS);
    let mut variables_at = take_switch(&mut imports, VARIABLES);
    for (key, entry) in imports {
        if let Some(import) = Import::written(&key, entry, &scope, importer.notes) {
            importer.import(&import);
        }
    }
    let options = setup.options;
    let takes_what_it_finds =
        role == Role::NoManifest && options.imports.is_empty() && options.markdown.is_none();
    if takes_what_it_finds {
        let has_server = support
            .get(SERVERS.section)
            .is_some_and(|servers| !servers.is_empty());
        importer.import_files(detect::documents(&scope, has_server));
        [agents_at, config_at, calls_at, variables_at] = [Some(Span::NOWHERE); 4];
    } else if role != Role::Included {
        importer.import_named(options);
    }
    if role != Role::Included && options.docs {
        docs_at.get_or_insert(Span::NOWHERE);
    }
    if role != Role::Included && options.agents {
        agents_at.get_or_insert(Span::NOWHERE);
    }
    // The sets come last, so that a document which is also named keeps its own keys.
    importer.import_sets(agents_at, docs_at);
    if let Some(span) = config_at {
        importer.import_config(span);
    }
    if role != Role::Included && options.memory {
        importer.import_memory();
    }
    if !options.only_references {
        importer.import_source(calls_at, variables_at);
    }
    if takes_what_it_finds
        && docs_at.is_none()
        && importer
            .documents
            .iter()
            .all(|document| document.drafts.is_empty())
    {
        importer.import_sets(None, Some(Span::NOWHERE));
    }
    for (file, error) in LazyLock::get(&own_names)
        .into_iter()
        .flat_map(|own| &own.unread)
    {
        importer.notes.could_not_read(
            scope.project.name_from_root(file),
            error.clone(),
            Span::NOWHERE,
        );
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

/// Takes `key = true` or `key = false` out of `[import]`. Returns its place if it is true.
fn take_switch(imports: &mut Table, key: &str) -> Option<Span> {
    let is_on = imports.get(key)?.as_bool()?;
    let entry = imports.shift_remove(key)?;
    is_on.then_some(entry.span)
}

struct Importer<'a> {
    scope: &'a Scope,
    options: &'a Options,
    wants_schemas: bool,
    wants_definitions: bool,
    own_names: &'a Arc<LazyOwnNames>,
    notes: &'a mut Notes,
    /// Where the text of each real path starts. `CLAUDE.md` is often a link to `AGENTS.md`, and is
    /// then read only once.
    markdown_read: HashMap<PathBuf, Span>,
    documents: Vec<DocumentDrafts>,
    unparsed: Vec<found::Unparsed>,
}

impl<'a> Importer<'a> {
    /// A change is searched for the uses that it took, so with `defined` nothing is skipped.
    fn touched(&self) -> Option<&'a Touched> {
        self.options.touched().filter(|_| !self.wants_definitions)
    }

    /// Each span is the line that asks for that set.
    fn import_sets(&mut self, agents_at: Option<Span>, docs_at: Option<Span>) {
        if agents_at.or(docs_at).is_none() {
            return;
        }
        let project = &self.scope.project;
        let tree = project.list_ahead();
        docs::note_unlisted(&tree, project, self.notes);
        let known = agent_files::KnownFiles::of(&tree, project);
        if let Some(span) = agents_at {
            self.import_agent_files(&tree, &known, span);
        }
        if let Some(span) = docs_at {
            self.import_docs(&tree, &known, span);
        }
        self.parse_found();
    }

    fn import_named(&mut self, options: &Options) {
        if let Some(text) = &options.markdown {
            self.import_text(text);
        }
        self.import_files(options.resolve_all(&options.imports));
    }

    /// Imports Markdown that is in no file, as if it were at the top of the project.
    fn import_text(&mut self, text: &str) {
        let path = self.scope.folder.join("(text)");
        let reader = &mut self.reader(Span::NOWHERE);
        let drafts = format::markdown::read_text(&path, text.to_owned(), reader);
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
            self.note_start_of(&path);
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
        let of_manifest = if draft.id.prefix.is_empty() {
            self.scope.prefix.as_str()
        } else {
            ""
        };
        let full_id = format!("{of_manifest}{}", draft.id);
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
            files.extend(self.unless_read(&path));
        }
        files
    }

    /// The path by which to read a Markdown file, if this is the first time that it is asked for.
    fn unless_read(&mut self, path: &Path) -> Option<PathBuf> {
        let project = &self.scope.project;
        let real_path = project.workspace.real_path(path);
        if self.markdown_read.contains_key(&real_path) {
            return None;
        }
        self.markdown_read.insert(real_path.clone(), Span::NOWHERE);
        let is_in_project = real_path.starts_with(&project.root);
        Some(if is_in_project {
            real_path
        } else {
            path.to_owned()
        })
    }

    /// Call this when the file has just been read.
    fn note_start_of(&mut self, path: &Path) {
        let project = &self.scope.project;
        let latest = self
            .notes
            .sources
            .latest()
            .filter(|source| source.name == project.name(path));
        if let (Some(start), Some(source)) = (
            self.markdown_read
                .get_mut(&project.workspace.real_path(path)),
            latest,
        ) {
            *start = Span::new(source.base, source.base);
        }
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
            touched: self.touched(),
            project: &self.scope.project,
            notes: self.notes,
            named_at,
            wants_schemas: self.wants_schemas,
            own_names: self.own_names,
        }
    }
}

/// A document in a submodule that is not checked out, or one whose content a partial clone lacks,
/// is no mistake of the manifest's. So it does not keep the other claims from being judged.
fn why_not_in_checkout(path: &Path, project: &Project) -> Option<ObserveError> {
    let error = ObserveError::from(project.workspace.open(path).err()?);
    (!error.is_failure()).then_some(error)
}
