//! The project's files, each read and parsed at most once.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use crate::facts::Place;
use crate::ir::{At, Expr, Module, Unparsed};
use crate::language::{self, Language};
use crate::select::{self, Signs};

/// Larger files are data or bundles.
const MAX_PARSED_BYTES: usize = 1 << 20;
/// A file whose lines are longer than this on average is minified.
const MINIFIED_LINE: usize = 300;

/// It is the caller's to note a file that cannot be read.
pub type ReadFile<'a> = dyn Fn(&str) -> String + Sync + 'a;

pub struct Files<'a> {
    /// From the root, and sorted.
    pub paths: Vec<&'a str>,
    pub read: &'a ReadFile<'a>,
    pub parsed: &'a ParsedFiles,
    pub wanted: Wanted,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Wanted {
    All,
    /// Calls and variables may be left out.
    Routes,
}

/// Readings of several commits share this, as most of their files are the same.
#[derive(Default)]
pub struct ParsedFiles {
    hasher: RandomState,
    by_path_and_text: Mutex<HashMap<u64, Option<Arc<Module>>>>,
}

impl ParsedFiles {
    fn get(&self, path: &str, text: &str, signs: Signs) -> Option<Arc<Module>> {
        let key = self.hasher.hash_one((path, text));
        let all = || {
            self.by_path_and_text
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let known = all().get(&key).cloned();
        known.unwrap_or_else(|| {
            let may_wait = |body: &str| !signs.any() || select::is_idle_python(path, body);
            let module = language::parse(path, text, &may_wait).map(Arc::new);
            all().insert(key, module.clone());
            module
        })
    }
}

pub type FileId = usize;

#[derive(Default)]
struct Entry {
    text: OnceLock<String>,
    module: OnceLock<Option<Arc<Module>>>,
    line_starts: OnceLock<Vec<usize>>,
    signs: OnceLock<Signs>,
    has_damaged_body: AtomicBool,
}

pub struct Sources<'a> {
    files: &'a Files<'a>,
    ids: HashMap<&'a str, FileId>,
    entries: Vec<Entry>,
    pub searched: Vec<FileId>,
}

impl<'a> Sources<'a> {
    pub fn new(files: &'a Files<'a>, searched: &[&str]) -> Self {
        let ids: HashMap<&str, FileId> = files.paths.iter().copied().zip(0..).collect();
        let searched = searched.iter().filter(|path| select::is_searched(path));
        let mut sources = Self {
            searched: searched.filter_map(|path| ids.get(path).copied()).collect(),
            entries: files.paths.iter().map(|_| Entry::default()).collect(),
            files,
            ids,
        };
        sources
            .searched
            .par_iter()
            .for_each(|&file| sources.search(file));
        if files.wanted == Wanted::Routes {
            sources.leave_out_clients();
        }
        let selected = sources
            .searched
            .par_iter()
            .filter(|file| sources.signs(**file).any());
        selected.for_each(|&file| _ = sources.module(file));
        sources
    }

    /// With no router in JavaScript, a script that has no sign of routes cannot add to one.
    fn leave_out_clients(&mut self) {
        let is_script = |file: &FileId| self.language(*file) == Some(Language::JavaScript);
        let (with_routes, others): (Vec<_>, Vec<_>) = self
            .searched
            .iter()
            .copied()
            .filter(is_script)
            .partition(|file| self.signs(*file).routes);
        if !with_routes
            .iter()
            .any(|file| select::may_make_script_router(self.text(*file)))
        {
            others
                .into_iter()
                .for_each(|file| _ = self.entries[file].signs.take());
        }
    }

    /// Only the text of a file that is to be parsed is kept.
    fn search(&self, file: FileId) {
        let Some(language) = self.language(file) else {
            return;
        };
        let text = self.read(file);
        let entry = &self.entries[file];
        if entry
            .signs
            .get_or_init(|| select::signs(self.path(file), language, &text))
            .any()
        {
            entry.text.get_or_init(|| text);
        }
    }

    pub fn read(&self, file: FileId) -> String {
        (self.files.read)(self.path(file))
    }

    pub fn paths(&self) -> &'a [&'a str] {
        &self.files.paths
    }

    pub fn path(&self, file: FileId) -> &'a str {
        self.files.paths[file]
    }

    pub fn id(&self, path: &str) -> Option<FileId> {
        self.ids.get(path).copied()
    }

    /// The files whose paths start so.
    pub fn starting_with(&self, prefix: &str) -> std::ops::Range<FileId> {
        let start = self.paths().partition_point(|path| *path < prefix);
        start..start + self.paths()[start..].partition_point(|path| path.starts_with(prefix))
    }

    pub fn language(&self, file: FileId) -> Option<Language> {
        Language::of(self.path(file))
    }

    pub fn signs(&self, file: FileId) -> Signs {
        self.entries[file].signs.get().copied().unwrap_or_default()
    }

    pub fn text(&self, file: FileId) -> &str {
        self.entries[file].text.get_or_init(|| self.read(file))
    }

    /// `None` if it is too large, minified, or beyond the parser.
    pub fn module(&self, file: FileId) -> Option<&Module> {
        let parse = || {
            let text = self.text(file);
            let is_minified = text.len() > 20 * MINIFIED_LINE
                && text.len() > MINIFIED_LINE * text.lines().count();
            (text.len() <= MAX_PARSED_BYTES && !is_minified).then(|| {
                self.files
                    .parsed
                    .get(self.path(file), text, self.signs(file))
            })?
        };
        self.entries[file].module.get_or_init(parse).as_deref()
    }

    pub fn body<'b>(&self, file: FileId, body: &'b Unparsed) -> &'b Expr {
        let parse = || language::parse_body(self.path(file), self.text(file), body);
        let body = body.parsed.get_or_init(parse);
        self.entries[file]
            .has_damaged_body
            .fetch_or(body.is_damaged, Ordering::Relaxed);
        &body.expr
    }

    /// Whether a function of it was run, and some of that did not parse.
    pub fn has_damaged_body(&self, file: FileId) -> bool {
        self.entries[file].has_damaged_body.load(Ordering::Relaxed)
    }

    pub fn place(&self, file: FileId, At { start, end }: At) -> Place {
        let find = || {
            self.text(file)
                .match_indices('\n')
                .map(|(offset, _)| offset + 1)
                .collect()
        };
        let line_starts = self.entries[file].line_starts.get_or_init(find);
        Place {
            file: self.path(file).to_owned(),
            line: 1 + line_starts.partition_point(|line| *line <= start),
            start,
            end,
        }
    }
}

impl std::fmt::Debug for ParsedFiles {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("ParsedFiles")
            .finish_non_exhaustive()
    }
}
