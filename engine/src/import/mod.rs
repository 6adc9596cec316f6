//! Documents that already hold claims. Each format is one file that turns a document into drafts.

mod compose;
pub(crate) mod detect;
mod lists;
mod markdown;
mod openapi;
mod reader;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

pub(crate) use self::compose::FILE_NAMES as COMPOSE_FILES;
pub(crate) use self::markdown::has_file_extension;
use self::reader::Reader;
use crate::claim::About;
use crate::code::Code;
use crate::document::{Node, Table, Value};
use crate::finding::Finding;
use crate::manifest::{Draft, Keys, Options, Scope, Setting, Shape};
use crate::observe::globs;
use crate::report::LeftOut;
use crate::source::{SourceMap, Span};
use crate::{paths, wildcard};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Format {
    Openapi,
    RouteMap,
    EnvList,
    Dotenv,
    Compose,
    Expectations,
    Markdown,
}

pub(crate) const ABOUT: About = About {
    table: "Documents that already hold claims, by file, glob or folder. Other keys go to each imported claim",
    keys: &[
        (
            "format",
            "The document's format, where its name and content do not tell",
        ),
        (
            "except",
            "Ids of claims to drop, in which `*` matches any text",
        ),
    ],
};

/// The drafts in a document, or what is wrong with it.
type Imported = Result<Vec<Draft>, Box<Finding>>;

pub struct Importer<'a> {
    pub scope: &'a mut Scope,
    pub sources: &'a mut SourceMap,
    pub problems: &'a mut Vec<Finding>,
    pub left_out: &'a mut Vec<LeftOut>,
    pub markdown_read: std::collections::HashSet<PathBuf>,
}

/// One entry of `[import]`, or what stands for one on the command line.
struct Import {
    format: Option<Format>,
    except: Vec<Setting<String>>,
    /// Its place, and the keys that go to each claim.
    entry: Arc<Node>,
}

pub(crate) fn read_entry(keys: &mut Keys) -> (Option<Format>, Vec<Setting<String>>) {
    (
        keys.plain("format"),
        keys.list("except")
            .map(Setting::into_value)
            .unwrap_or_default(),
    )
}

impl Import {
    fn unwritten(keys: Table) -> Self {
        Self {
            format: None,
            except: Vec::new(),
            entry: Arc::new(Node::table(keys, Span::NOWHERE)),
        }
    }
}

impl Importer<'_> {
    pub fn import_entry(&mut self, key: &str, mut entry: Node) {
        let span = entry.span;
        let own: Table = entry
            .as_table_mut()
            .into_iter()
            .flat_map(|it| it.extract_if(.., |key, _| key == "format" || key == "except"))
            .collect();
        let mut keys = Keys::new("an import", [&own]);
        let (format, except) = read_entry(&mut keys);
        let glob = keys.glob(&Setting::new(key.to_owned(), span), &self.scope.folder);
        let is_readable = format.is_some() || !keys.has("format");
        keys.finish_strictly(self.problems);
        let Some(glob) = glob.filter(|_| is_readable) else {
            return;
        };
        let is_plain = glob.pattern.is_empty() || glob.literal.exists();
        let files = if is_plain {
            vec![glob.literal]
        } else {
            globs::project_files(&glob)
        };
        if files.is_empty() {
            let problem =
                Finding::new(Code::ImportInvalid, format!("`{key}` matches no file")).at(span);
            self.problems
                .push(problem.help("correct it: the path is relative to this manifest"));
        }
        self.import(
            &files,
            &Import {
                format,
                except,
                entry: Arc::new(entry),
            },
        );
    }

    /// Imports what `--import` names, and with neither that nor a manifest, what the project has.
    pub fn import_named(&mut self, options: &Options, no_manifest: bool) {
        let mut named = options.resolve_all(&options.imports);
        match &options.markdown {
            Some(text) => self.import_text(text),
            None if no_manifest && named.is_empty() => named = detect::documents(self.scope),
            None => {}
        }
        for path in named {
            let keys = self
                .env_file_beside(&path)
                .map(|from| ("from".to_owned(), from));
            self.import(&[path], &Import::unwritten(keys.into_iter().collect()));
        }
    }

    /// Imports Markdown that is in no file, as if it were at the top of the project.
    fn import_text(&mut self, text: &str) {
        let (path, import) = (
            self.scope.folder.join("(text)"),
            Import::unwritten(Table::new()),
        );
        for draft in markdown::read(&path, text.to_owned(), &mut self.reader(Span::NOWHERE)) {
            self.add(
                Draft {
                    import: Some(import.entry.clone()),
                    ..draft
                },
                &path,
            );
        }
    }

    /// With no manifest to say so, the variables of `.env.example` are expected in the `.env` beside it.
    fn env_file_beside(&self, document: &Path) -> Option<Node> {
        let env_file = document.with_file_name(".env");
        let applies = self.scope.env_files.is_empty()
            && env_file.is_file()
            && detect::by_name(document) == Some(Format::Dotenv);
        let sources = [
            "shell".to_owned(),
            paths::relative(&env_file, &self.scope.folder),
        ];
        applies.then(|| {
            Node::new(
                Value::List(sources.map(|it| Node::text(it, Span::NOWHERE)).into()),
                Span::NOWHERE,
            )
        })
    }

    fn reader(&mut self, named_at: Span) -> Reader<'_> {
        Reader {
            project: &self.scope.project,
            sources: self.sources,
            left_out: self.left_out,
            named_at,
        }
    }

    fn import(&mut self, files: &[PathBuf], import: &Import) {
        let mut unused: Vec<_> = import.except.iter().collect();
        for path in &self.documents(files, import) {
            let drafts = self.read(path, import).unwrap_or_else(|problem| {
                self.problems.push(*problem);
                Vec::new()
            });
            for draft in drafts {
                let (short_id, id) = (
                    format!("{}.{}", draft.kind, draft.key),
                    format!("{}{}", self.scope.prefix, draft.id()),
                );
                let drops = |glob: &Setting<String>| {
                    wildcard::matches(glob.get(), &short_id) || wildcard::matches(glob.get(), &id)
                };
                unused.retain(|glob| !drops(glob));
                match import.except.iter().find(|glob| drops(glob)) {
                    Some(glob) => self.left_out.push(LeftOut {
                        text: draft.key,
                        why: format!("`except` has `{glob}`"),
                        span: draft.subject.span,
                    }),
                    None => self.add(
                        Draft {
                            import: Some(import.entry.clone()),
                            ..draft
                        },
                        path,
                    ),
                }
            }
        }
        let idle = |glob: &Setting<String>| LeftOut {
            text: glob.to_string(),
            why: "this `except` matches no claim".to_owned(),
            span: glob.span,
        };
        self.left_out.extend(unused.into_iter().map(idle));
    }

    /// The files to read: a folder stands for its Markdown files, and a file with two names is read once.
    fn documents(&mut self, named: &[PathBuf], import: &Import) -> Vec<PathBuf> {
        let mut documents = Vec::new();
        for path in named {
            let notes = paths::FileGlob::new(path, "**/*.{md,mdc,markdown}")
                .ok()
                .filter(|_| path.is_dir())
                .map(|glob| globs::project_files(&glob));
            for path in notes
                .filter(|notes| !notes.is_empty())
                .unwrap_or_else(|| vec![path.clone()])
            {
                if import.format.or_else(|| detect::by_name(&path)) != Some(Format::Markdown) {
                    documents.push(path);
                    continue;
                }
                let real = paths::real(&path);
                if self.markdown_read.insert(real.clone()) {
                    documents.push(if real.starts_with(&self.scope.project.root) {
                        real
                    } else {
                        path
                    });
                }
            }
        }
        documents
    }

    fn add(&mut self, mut draft: Draft, document: &Path) {
        let is_written = |draft: Option<&Draft>| draft.is_some_and(|draft| draft.import.is_none());
        if is_written(self.scope.sibling(draft.kind, &draft.key)) && draft.prefix.is_empty() {
            return;
        }
        draft.prefix.insert_str(0, &self.scope.prefix);
        // Two documents may claim the same thing, of two servers or two stacks.
        if self.scope.drafts.contains_key(&draft.id()) {
            draft.prefix = format!("{}:", self.scope.project.name(document));
        }
        self.scope.drafts.entry(draft.id()).or_insert(draft);
    }

    fn read(&mut self, path: &Path, import: &Import) -> Imported {
        let mut reader = self.reader(import.entry.span);
        let format = import.format.or_else(|| detect::by_name(path));
        match format {
            Some(Format::Markdown) => {
                return Ok(markdown::read(path, reader.text(path)?, &mut reader));
            }
            Some(Format::Dotenv) => return lists::dotenv(path, &mut reader),
            Some(Format::Compose) => return compose::read(path, &mut reader),
            _ => {}
        }
        let root = reader.tree(path)?;
        match format.or_else(|| detect::by_content(&root)) {
            Some(Format::Openapi) => openapi::read(path, root, &mut reader),
            Some(Format::RouteMap) => lists::route_map(path, &root, &reader),
            Some(Format::EnvList) => lists::env_list(path, &root, &reader),
            Some(Format::Expectations) => lists::expectations(path, &root, &reader),
            Some(Format::Compose) => compose::read(path, &mut reader),
            _ => {
                let help = "it can be OpenAPI, Compose, dotenv, Markdown, a route map, an env list or expectations; \
                            `format` says which";
                Err(Box::new(
                    reader
                        .invalid(path, Span::NOWHERE, "it is in no format that holds claims")
                        .help(help),
                ))
            }
        }
    }
}

impl Draft {
    fn with(mut self, key: &str, value: Value, span: Span) -> Self {
        self.keys.insert(key.to_owned(), Node::new(value, span));
        self
    }
}

impl Shape for Format {}
