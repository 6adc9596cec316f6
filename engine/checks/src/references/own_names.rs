//! The names of the project's own programs, packages and dependencies. An example that uses any
//! other is no claim.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use truth_observe::ObserveError;
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::{Project, Tree};
use truth_syntax::document::{Node, Syntax};
use truth_syntax::markdown::{Interface, List, Mentioned, PathForm};
use truth_syntax::origin::Origin;
use truth_syntax::text::before_first;
use truth_syntax::{floors, paths};

/// They are read when a document first needs them.
pub type LazyOwnNames = LazyLock<OwnNames, Box<dyn FnOnce() -> OwnNames + Send>>;

const SITE_SETTINGS: [&str; 4] = ["book.toml", "mkdocs.yml", "mkdocs.yaml", "zensical.toml"];

/// Paths are from the root.
#[derive(Default)]
pub struct OwnNames {
    programs: HashSet<String>,
    /// The names of the files with no extension, any of which may be a script.
    bare_files: HashSet<String>,
    /// The `package.json` of each JavaScript package.
    pub script_packages: HashMap<String, String>,
    /// The folders that each Python package is in.
    pub python_packages: HashMap<String, Vec<String>>,
    /// The `pyproject.toml` of each Python project, by its name in the form that pip compares.
    pub python_projects: HashMap<String, String>,
    /// The manifests that give each runtime or dependency a version.
    pub versioned: HashMap<String, Vec<String>>,
    /// The folders with a site's settings.
    sites: Vec<(String, PathForm)>,
    has_cargo: bool,
    /// The package files that could not be read or parsed, and so may give more names.
    pub unread: Vec<(String, ObserveError)>,
}

pub fn as_pip_compares(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

/// As `@acme/shop` is of `@acme/shop/client`.
pub fn package_of(module: &str) -> &str {
    let end = module
        .match_indices('/')
        .nth(usize::from(module.starts_with('@')));
    end.map_or(module, |(end, _)| &module[..end])
}

impl OwnNames {
    pub fn lazily(project: &Project) -> Arc<LazyOwnNames> {
        let project = project.clone();
        Arc::new(LazyLock::new(Box::new(move || {
            Self::read(&project.list_ahead(), &project)
        })))
    }

    fn read(tree: &Tree, project: &Project) -> Self {
        let mut own = Self::default();
        for file in &tree.files {
            let (folder, name) = (paths::parent(file), paths::file_name(file));
            if !name.contains('.') {
                own.bare_files.insert(name.to_owned());
            }
            let is_wanted = matches!(name, "__init__.py" | "main.go")
                || floors::MANIFESTS.contains(&name)
                || SITE_SETTINGS.contains(&name);
            if !is_wanted || Origin::of(file) != Origin::Own {
                continue;
            }
            match name {
                "__init__.py" if !tree.has_file(&paths::inside(paths::parent(folder), name)) => {
                    own.python_packages
                        .entry(paths::file_name(folder).to_owned())
                        .or_default()
                        .push(paths::parent(folder).to_owned());
                }
                "__init__.py" => {}
                "main.go" => drop(own.programs.insert(paths::file_name(folder).to_owned())),
                "book.toml" => own.sites.push((folder.to_owned(), PathForm::BookInclude)),
                _ if SITE_SETTINGS.contains(&name) => {
                    own.sites.push((folder.to_owned(), PathForm::Snippet))
                }
                _ => match project
                    .workspace
                    .read_text(&project.root.join(file), MANIFEST_LIMIT)
                {
                    Ok(text) => own.add_manifest(file, &text, tree),
                    Err(error) => own.unread.push((file.clone(), error.into())),
                },
            }
        }
        own
    }

    fn has_program(&self, program: &str) -> bool {
        self.programs.contains(program)
            || self.programs.contains(paths::file_name(program)) && !program.starts_with('@')
    }

    fn has_python_module(&self, module: &str) -> bool {
        self.python_packages.contains_key(before_first(module, "."))
    }

    fn add_manifest(&mut self, file: &str, text: &str, tree: &Tree) {
        let name = paths::file_name(file);
        let parsed = Syntax::of_file(name).map(|syntax| syntax.parse(text, 0));
        if let Some(Err(error)) = &parsed {
            let cause = ObserveError::unavailable(format!("it is not valid: {}", error.message));
            self.unread.push((file.to_owned(), cause.with_remedy("correct it: until then, the examples of its programs and packages are not checked")));
        }
        let root = parsed.and_then(Result::ok);
        for (subject, _) in root
            .as_ref()
            .map_or_else(|| floors::floors(name, text), floors::floors_in)
        {
            self.versioned
                .entry(subject)
                .or_default()
                .push(file.to_owned());
        }
        let at = |path: &str| path.split('.').try_fold(root.as_ref()?, Node::get);
        let own_name = ["name", "project.name", "tool.poetry.name", "package.name"]
            .into_iter()
            .find_map(|path| at(path)?.as_str())
            .map(str::to_owned);
        let scripts = ["bin", "project.scripts", "tool.poetry.scripts"]
            .into_iter()
            .filter_map(at)
            .flat_map(Node::entries)
            .map(|(name, _)| name.clone());
        let binaries = at("bin")
            .into_iter()
            .flat_map(Node::items)
            .filter_map(|binary| binary.get("name")?.scalar());
        self.programs.extend(scripts.chain(binaries));
        let is_program = at("bin").is_some()
            || tree.has_file(&paths::inside(paths::parent(file), "src/main.rs"));
        self.programs
            .extend(own_name.clone().filter(|_| is_program));
        match name {
            "package.json" => self
                .script_packages
                .extend(own_name.map(|name| (name, file.to_owned()))),
            "pyproject.toml" => self
                .python_projects
                .extend(own_name.map(|name| (as_pip_compares(&name), file.to_owned()))),
            "Cargo.toml" => self.has_cargo = true,
            "go.mod" => {
                let module = text
                    .lines()
                    .find_map(|line| line.strip_prefix("module "))
                    .unwrap_or_default();
                self.programs
                    .extend(module.trim().rsplit('/').take(2).map(str::to_owned));
            }
            _ => {}
        }
    }
}

/// Whether a mention in this document may be about the project.
pub fn may_be_own(what: &Mentioned, document: &str, own: &LazyOwnNames) -> bool {
    match what {
        Mentioned::Path {
            form: form @ (PathForm::BookInclude | PathForm::Snippet),
            ..
        } => own.sites.iter().any(|(folder, reads)| {
            reads == form && paths::folders_above(document).any(|above| above == folder)
        }),
        Mentioned::Flag {
            program: Some(program),
            ..
        } => {
            program.contains('/')
                || paths::has_file_extension(program)
                || own.has_program(program)
                || own.has_python_module(program)
                || own.bare_files.contains(program)
                || !own.unread.is_empty()
        }
        Mentioned::Version { subject, .. } => own.versioned.contains_key(subject),
        Mentioned::Interface { part, .. } => match part {
            Interface::Subcommand { program, .. } => own.has_program(program),
            Interface::Import {
                is_python: true,
                module,
                ..
            } => own.has_python_module(module),
            Interface::Import { module, .. } => {
                own.script_packages.contains_key(package_of(module))
            }
            Interface::Listed {
                list: List::Extras,
                of: Some(package),
                ..
            } => own.python_projects.contains_key(&as_pip_compares(package)),
            Interface::Listed {
                list: List::Extras, ..
            } => !own.python_projects.is_empty(),
            Interface::Listed {
                list: List::CargoBinaries,
                ..
            } => own.has_cargo,
            Interface::Listed { .. } | Interface::Key(_) => true,
        },
        _ => true,
    }
}

/// Whether it is judged by the project's own names, which a submodule's document has no part in.
pub fn needs_own_names(what: &Mentioned) -> bool {
    matches!(
        what,
        Mentioned::Version { .. }
            | Mentioned::Interface { .. }
            | Mentioned::Flag {
                program: Some(_),
                ..
            }
    )
}
