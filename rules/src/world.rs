//! All that a script can see. It is the real host in `truth check`, and plain data in a rule's test.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rhai::Dynamic;
use truth_engine::document::{Node, Syntax, Value};
use truth_engine::observe::{Look, globs};
use truth_engine::paths::{self, FileGlob};
use truth_engine::secret::{self, Environment, Secret};
use truth_engine::source::{Quote, SourceMap};
use truth_engine::threads::Once;
use truth_engine::{file, wildcard, words};

/// The JSON files whose own tools take comments and a comma after the last item.
#[rustfmt::skip]
const JSON_WITH_COMMENTS: &[&str] = &[
    "*.jsonc", "*.code-workspace", "*/tsconfig*.json", "*/jsconfig*.json", "*/.vscode/*", "*devcontainer.json",
    "*/.eslintrc.json", "*/deno.json", "*/turbo.json", "*/appsettings*.json",
];

/// The lists that take a look at the host, each filled only if a script names its function.
pub type Lists = HashMap<&'static str, Look<Dynamic>>;

pub struct World {
    pub files: Arc<Files>,
    /// The manifest's folder, from which a script names files.
    pub folder: PathBuf,
    /// The variables of a test; without them, the shell's.
    pub environment: Option<Environment>,
    pub lists: Lists,
}

impl World {
    pub fn variable(&self, name: &str) -> Option<Secret> {
        self.environment.as_ref().map_or_else(
            || secret::shell_variable(name),
            |values| values.get(name).cloned(),
        )
    }

    /// Where a script's path leads, if that is inside the project.
    pub fn resolve(&self, written: &str) -> Result<PathBuf, String> {
        let path = paths::normalize(&self.folder.join(written));
        self.files
            .is_inside(&path)
            .then_some(path)
            .ok_or_else(|| format!("`{written}` is outside the project"))
    }

    pub fn glob(&self, pattern: &str) -> Result<Vec<String>, String> {
        let glob = FileGlob::new(&self.folder, pattern)
            .map_err(|why| format!("`{pattern}` is not a valid glob: {why}"))?;
        if !self.files.is_inside(&glob.base) {
            return Err(format!("`{pattern}` is outside the project"));
        }
        let found = self
            .files
            .matches
            .get(glob.clone(), || self.files.matching(&glob));
        Ok(found
            .iter()
            .map(|path| paths::relative(path, &self.folder))
            .collect())
    }
}

/// A parsed file.
pub struct Document {
    root: Node,
    sources: SourceMap,
    pub value: Dynamic,
}

impl Document {
    /// The line of the key at this path; nothing if there is no such key.
    pub fn line_of<'a>(&self, mut steps: impl Iterator<Item = &'a str>) -> Option<usize> {
        let node = steps.try_fold(&self.root, |node, step| node.step(step))?;
        Some(self.sources.locate(node.span)?.line)
    }
}

/// The project's files, shared by all the rules of a run.
#[derive(Default)]
pub struct Files {
    pub root: PathBuf,
    /// The files of a test; without them, those on disk.
    made_up: Option<BTreeMap<PathBuf, String>>,
    texts: Once<PathBuf, Result<rhai::ImmutableString, String>>,
    documents: Once<(PathBuf, Syntax), Result<Arc<Document>, String>>,
    matches: Once<FileGlob, Arc<[PathBuf]>>,
}

impl Files {
    pub fn on_disk(root: PathBuf) -> Self {
        Self {
            root,
            ..Self::default()
        }
    }

    pub fn made_up(root: PathBuf, files: BTreeMap<PathBuf, String>) -> Self {
        Self {
            root,
            made_up: Some(files),
            ..Self::default()
        }
    }

    /// Links count as where they lead, so the part of the path that exists is resolved.
    pub fn is_inside(&self, path: &Path) -> bool {
        let real = || {
            path.ancestors()
                .find_map(|part| paths::follow_links(part).ok())
        };
        path.starts_with(&self.root)
            && (self.made_up.is_some() || real().is_some_and(|real| real.starts_with(&self.root)))
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.made_up.as_ref().map_or_else(
            || path.exists(),
            |files| files.keys().any(|file| file.starts_with(path)),
        )
    }

    fn matching(&self, glob: &FileGlob) -> Arc<[PathBuf]> {
        let Some(files) = &self.made_up else {
            return globs::project_files(glob)
                .into_iter()
                .filter(|path| !path.is_symlink() || self.is_inside(path))
                .collect();
        };
        let matcher = paths::glob(&glob.pattern).ok();
        let fits = |path: &Path| {
            matcher
                .as_ref()
                .zip(path.strip_prefix(&glob.base).ok())
                .is_some_and(|(it, rest)| it.is_match(rest))
        };
        files
            .keys()
            .filter(|path| **path == glob.literal || fits(path))
            .cloned()
            .collect()
    }

    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>, String> {
        match &self.made_up {
            Some(files) => files
                .get(path)
                .map(|text| text.clone().into_bytes())
                .ok_or_else(|| "it does not exist".to_owned()),
            None => {
                file::read_bytes(path, file::MANIFEST_LIMIT).map_err(|error| file::cause(&error))
            }
        }
    }

    pub fn text(&self, path: &Path) -> Result<rhai::ImmutableString, String> {
        self.texts.get(path.to_owned(), || {
            Ok(file::decode(self.bytes(path)?).into())
        })
    }

    pub fn document(&self, path: &Path, syntax: Syntax) -> Result<Arc<Document>, String> {
        self.documents.get((path.to_owned(), syntax), || {
            let mut sources = SourceMap::default();
            let mut text = String::from(self.text(path)?);
            if syntax == Syntax::Json && may_have_comments(path) {
                // What cannot be stripped is left for the parser to point at.
                let _ = json_strip_comments::strip(&mut text);
            }
            let source = sources.add(String::new(), text, Quote::LineOnly);
            let root = syntax.parse(&source.text, source.base).map_err(|error| {
                let line = source.locate(error.span).line;
                format!(
                    "it is not valid {} at line {line}: {}",
                    syntax.name(),
                    error.message
                )
            })?;
            Ok(Arc::new(Document {
                value: to_dynamic(&root),
                root,
                sources,
            }))
        })
    }

    /// Help for a file that is not there.
    pub fn nearest(&self, path: &Path) -> Option<String> {
        let neighbours = self.matching(&FileGlob::new(path.parent()?, "*").ok()?);
        let names = neighbours.iter().filter_map(|it| it.file_name()?.to_str());
        words::nearest(path.file_name()?.to_str()?, names).map(str::to_owned)
    }
}

fn may_have_comments(path: &Path) -> bool {
    let path = paths::with_slashes(path);
    JSON_WITH_COMMENTS
        .iter()
        .any(|pattern| wildcard::matches(pattern, &path))
}

pub fn to_dynamic(node: &Node) -> Dynamic {
    match &node.value {
        Value::Null => Dynamic::UNIT,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::Text(text) => text.into(),
        Value::Hidden(hidden) => hidden
            .value
            .as_ref()
            .map_or(Dynamic::UNIT, |secret| secret.expose().into()),
        Value::List(items) => Dynamic::from_array(items.iter().map(to_dynamic).collect()),
        Value::Table(table) => Dynamic::from_map(
            table
                .iter()
                .map(|(key, node)| (key.into(), to_dynamic(node)))
                .collect(),
        ),
    }
}
