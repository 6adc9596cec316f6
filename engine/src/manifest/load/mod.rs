//! Reading the root manifest and those it includes.

mod claims;
mod layers;
pub(super) mod settings;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use self::settings::{read_gate, read_hook};
use super::draft::Scope;
use super::expand::Variables;
use super::{FILE_NAME, Keys, Located, Manifest, Options, Project, Setting};
use crate::check::route::Server;
use crate::claim::{Claim, Kind};
use crate::code::Code;
use crate::document::dotenv::Dotenv;
use crate::document::{self, Node, SyntaxError, Table, Value};
use crate::finding::Finding;
use crate::import::Importer;
use crate::observe::globs;
use crate::paths::FileGlob;
use crate::report::{Gate, LeftOut, Report};
use crate::secret::{self, Environment};
use crate::source::{Location, Quote, SourceMap, Span};
use crate::{file, paths, words};

const DEEPEST_INCLUDE: usize = 16;
/// The top-level keys that hold no claims.
const SETTINGS: [&str; 9] = [
    "name", "include", "vars", "server", "import", "defaults", "gate", "hook", "profile",
];

pub fn load(options: &Options, kinds: &[Kind]) -> Result<Manifest, Box<Report>> {
    let Located {
        manifest: path,
        project,
    } = options.locate();
    let mut loader = Loader {
        options,
        kinds,
        project: Arc::new(project),
        found: Found::default(),
    };
    let env_values = loader.read_env_files();
    let top = Inherited {
        vars: Table::new(),
        servers: IndexMap::new(),
        chain: Vec::new(),
        env_values: &env_values,
    };
    match &path {
        Some(path) => loader.manifest(path, Span::NOWHERE, &top),
        None => loader.tables(Table::new(), loader.project.folder.clone(), &top, None),
    }
    loader.finish(path.is_some())
}

struct Loader<'a> {
    options: &'a Options,
    kinds: &'a [Kind],
    project: Arc<Project>,
    found: Found,
}

#[derive(Default)]
struct Found {
    sources: SourceMap,
    problems: Vec<Finding>,
    claims: Vec<Claim>,
    left_out: Vec<LeftOut>,
    name: Option<String>,
    gate: Gate,
    hook_only: Vec<String>,
    manifests: IndexSet<PathBuf>,
    profiles: IndexSet<String>,
    vars: IndexSet<String>,
    /// A manifest did not parse, so what it declares is not known.
    incomplete: bool,
}

/// What a manifest gets from those that include it.
struct Inherited<'a> {
    vars: Table,
    servers: IndexMap<String, Arc<Server>>,
    chain: Vec<PathBuf>,
    env_values: &'a Environment,
}

impl Loader<'_> {
    fn invalid(&mut self, span: Span, message: String, help: impl Into<String>) {
        self.found.problems.push(
            Finding::new(Code::ManifestInvalid, message)
                .at(span)
                .help(help),
        );
    }

    fn env_files(&self) -> Vec<PathBuf> {
        self.options.resolve_all(&self.options.env_files)
    }

    fn read_env_files(&mut self) -> Environment {
        let mut values = Environment::new();
        for path in self.env_files().iter().rev() {
            let name = self.project.name(path);
            let problem = |why: &str| {
                Finding::new(
                    Code::Usage,
                    format!("cannot read --env-file `{name}`: {why}"),
                )
            };
            match file::read_text(path, file::MANIFEST_LIMIT).map(|text| Dotenv::parse(&text)) {
                Ok(Ok(dotenv)) => values.extend(dotenv.environment(secret::shell_variable)),
                Ok(Err(error)) => {
                    let location = Some(Location::line_of(&name, error.line));
                    self.found.problems.push(Finding {
                        location,
                        ..problem(error.message)
                    });
                }
                Err(error) => self.found.problems.push(problem(&file::cause(&error))),
            }
        }
        values
    }

    fn manifest(&mut self, path: &Path, included_at: Span, inherited: &Inherited) {
        let real = paths::real(path);
        if let Some(cycle) = words::cycle(&inherited.chain, &real, |path| self.project.name(path)) {
            let message = format!("the includes form a cycle: {cycle}");
            return self.invalid(included_at, message, "remove one of these includes");
        }
        if inherited.chain.len() > DEEPEST_INCLUDE {
            let message = format!("includes nest deeper than the limit of {DEEPEST_INCLUDE}");
            return self.invalid(
                included_at,
                message,
                "include this file from a manifest higher up",
            );
        }
        if !self.found.manifests.insert(real.clone()) {
            return;
        }
        let given = self
            .options
            .manifest_text
            .clone()
            .filter(|_| inherited.chain.is_empty());
        let text = given.map_or_else(|| file::read_text(path, file::MANIFEST_LIMIT), Ok);
        match parse(
            text,
            &self.project.name(path),
            included_at,
            &mut self.found.sources,
        ) {
            Ok(table) => self.tables(
                table,
                path.parent().unwrap_or(path).to_owned(),
                inherited,
                Some(real),
            ),
            Err(problems) => {
                self.found.incomplete = true;
                self.found.problems.extend(problems);
            }
        }
    }

    /// Takes a top-level table out of the manifest.
    fn section(&mut self, manifest: &mut Table, key: &str) -> Table {
        manifest
            .shift_remove(key)
            .map(|node| self.table_in(node, key))
            .unwrap_or_default()
    }

    fn table_in(&mut self, node: Node, name: &str) -> Table {
        if let Value::Table(table) = node.value {
            return *table;
        }
        let message = format!("`{name}` must be a table, not {}", node.describe());
        self.invalid(
            node.span,
            message,
            format!("write it as [{name}], with its entries below"),
        );
        Table::new()
    }

    fn tables(
        &mut self,
        mut manifest: Table,
        folder: PathBuf,
        inherited: &Inherited,
        path: Option<PathBuf>,
    ) {
        let is_root = inherited.chain.is_empty();
        self.drop_unknown_sections(&mut manifest, "a manifest");
        let mut manifest = self.apply_profile(self.unfold(manifest));
        let vars = self.vars(manifest.shift_remove("vars"), inherited);
        let mut variables = Variables::new(vars.clone(), inherited.env_values);
        for (_, node) in manifest
            .iter_mut()
            .filter(|(key, _)| SETTINGS.contains(&key.as_str()) && *key != "defaults")
        {
            variables.expand(node, None);
        }
        let prefix = self.project.id_prefix(&folder);
        let (drafts, broken) = self.drafts(&mut manifest, &prefix, &mut variables);
        let mut scope = Scope {
            servers: self.servers(&mut manifest, &folder, inherited),
            project: self.project.clone(),
            env_files: self.env_files(),
            defaults: Table::new(),
            drafts,
            folder,
            prefix,
        };
        scope.defaults = self.defaults(&mut manifest, &scope, &mut variables);
        self.found.problems.append(&mut variables.problems);

        let imports = self.section(&mut manifest, "import");
        let Found {
            sources,
            problems,
            left_out,
            ..
        } = &mut self.found;
        let mut importer = Importer {
            scope: &mut scope,
            sources,
            problems,
            left_out,
            markdown_read: HashSet::new(),
        };
        imports
            .into_iter()
            .for_each(|(key, entry)| importer.import_entry(&key, entry));
        if is_root {
            importer.import_named(self.options, path.is_none());
        }
        self.claims(&scope, &broken);

        let (gate, hook_only) = (
            self.settings(&mut manifest, "gate", read_gate),
            self.settings(&mut manifest, "hook", read_hook),
        );
        let mut keys = Keys::new("a manifest", [&manifest]);
        let name = keys.shown("name");
        let includes = keys.list::<String>("include");
        let includes = includes.iter().flat_map(|list| list.iter());
        let includes: Vec<_> = includes
            .filter_map(|text| Some((text, keys.glob(text, &scope.folder)?)))
            .collect();
        keys.finish_strictly(&mut self.found.problems);
        if is_root {
            (self.found.name, self.found.gate, self.found.hook_only) = (name, gate, hook_only);
        }
        let chain = inherited
            .chain
            .iter()
            .cloned()
            .chain(path.clone())
            .collect();
        let passed_on = Inherited {
            vars,
            servers: scope.servers,
            chain,
            env_values: inherited.env_values,
        };
        for (written, glob) in includes {
            self.include(written, &glob, path.as_deref(), &passed_on);
        }
    }

    fn include(
        &mut self,
        written: &Setting<String>,
        glob: &FileGlob,
        includer: Option<&Path>,
        passed_on: &Inherited,
    ) {
        // `**/truth.toml` matches the manifest that it stands in, and means the others.
        let mut paths = globs::project_files(glob);
        paths.retain(|found| glob.pattern.is_empty() || Some(found.as_path()) != includer);
        if paths.is_empty() {
            let help = "correct it: the path is relative to this manifest, and names files";
            self.invalid(
                written.span,
                format!("the include `{written}` matches no file"),
                help,
            );
        }
        paths
            .iter()
            .for_each(|path| self.manifest(path, written.span, passed_on));
    }

    fn settings<T>(&mut self, manifest: &mut Table, name: &str, read: fn(&mut Keys) -> T) -> T {
        let (table, what) = (self.section(manifest, name), format!("[{name}]"));
        let mut keys = Keys::new(&what, [&table]);
        let settings = read(&mut keys);
        keys.finish_strictly(&mut self.found.problems);
        settings
    }

    fn check_call(&mut self, has_manifest: bool) {
        let Found {
            problems,
            profiles,
            vars,
            claims,
            ..
        } = &mut self.found;
        let mut undeclared = |what: &str, name: &str, known: &IndexSet<String>| {
            if !known.contains(name) {
                let help = words::suggest(name, known.iter().map(String::as_str));
                problems.push(
                    Finding::new(Code::Usage, format!("the manifest has no {what} `{name}`"))
                        .help(help),
                );
            }
        };
        self.options
            .profile
            .iter()
            .for_each(|profile| undeclared("profile", profile, profiles));
        self.options
            .vars
            .iter()
            .for_each(|(name, _)| undeclared("[vars] entry", name, vars));
        let names_documents = !self.options.imports.is_empty() || self.options.markdown.is_some();
        if !has_manifest && !names_documents && claims.is_empty() && problems.is_empty() {
            let message =
                format!("there is no {FILE_NAME} here or in a folder above, and nothing to import");
            problems.push(Finding::new(Code::ManifestMissing, message).usual_help());
        }
    }

    fn finish(mut self, has_manifest: bool) -> Result<Manifest, Box<Report>> {
        if !self.found.incomplete {
            self.check_call(has_manifest);
        }
        let claims = std::mem::take(&mut self.found.claims);
        let mut ids = HashSet::with_capacity(claims.len());
        claims
            .iter()
            .filter(|claim| !ids.insert(&claim.id))
            .for_each(|claim| self.claimed_twice(&claim.id, claim.span));
        let Found {
            sources,
            problems,
            left_out,
            name,
            gate,
            hook_only,
            manifests,
            ..
        } = self.found;
        let sources = Arc::new(sources);
        if !problems.is_empty() {
            return Err(Box::new(Report::refused(problems, sources)));
        }
        let project = Arc::new(Project {
            manifests: manifests.into_iter().collect(),
            ..Project::clone(&self.project)
        });
        Ok(Manifest {
            name,
            project,
            claims,
            gate,
            hook_only,
            left_out,
            sources,
        })
    }
}

fn parse(
    text: std::io::Result<String>,
    name: &str,
    named_at: Span,
    sources: &mut SourceMap,
) -> Result<Table, Vec<Finding>> {
    let unreadable =
        |error| Finding::new(Code::ManifestMissing, file::cannot_read(name, &error)).at(named_at);
    let text =
        text.map_err(|error| vec![unreadable(error).help("correct the path, or mend the file")])?;
    let source = sources.add(name.to_owned(), text, Quote::WithContext);
    let invalid = |error: SyntaxError| {
        Finding::new(
            Code::ManifestSyntax,
            format!("`{name}` is not valid TOML: {}", error.message),
        )
        .at(error.span)
    };
    match document::parse_toml(&source.text, source.base).map(|node| node.value) {
        Ok(Value::Table(table)) => Ok(*table),
        Ok(_) => Ok(Table::new()),
        Err(errors) => Err(errors.into_iter().map(invalid).collect()),
    }
}
