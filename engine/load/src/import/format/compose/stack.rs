//! Merges a Compose file with its override file, its `include`s and its `extends`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use truth_checks::process::COMPOSE_FILES;
use truth_model::span::Span;
use truth_model::words;
use truth_syntax::document::{Node, Tags};
use truth_syntax::paths;

use super::variables::Variables;
use crate::import::format::reader::{Problem, Reader};

const MAX_DEPTH: usize = 16;
const MAX_FILES: usize = 1000;

#[derive(Default)]
pub struct Stack {
    pub name: Option<Node>,
    pub services: IndexMap<String, Service>,
}

/// The parts of a service that decide its claim.
#[derive(Clone, Default)]
pub struct Service {
    pub span: Span,
    pub ports: Vec<Node>,
    pub profiles: Vec<Node>,
    pub replicas: Option<Node>,
    /// The services that it waits on to complete.
    pub awaited_jobs: Vec<String>,
    /// Something other than a container provides it.
    pub has_provider: bool,
}

struct ComposeFile {
    path: PathBuf,
    root: Node,
    tags: Tags,
}

impl ComposeFile {
    /// The YAML tag of a value, such as `reset` for `!reset`.
    fn tag_of(&self, node: &Node) -> Option<&str> {
        self.tags.get(&node.value_start).map(String::as_str)
    }
}

/// A service that another one extends.
#[derive(Clone, Copy, PartialEq)]
struct Base<'a> {
    file: &'a Path,
    service: &'a str,
}

impl Stack {
    pub fn read(
        main_file: &Path,
        variables: &Variables,
        reader: &mut Reader,
    ) -> Result<Self, Problem> {
        let override_file = override_file(main_file, reader);
        let mut merger = Merger {
            main_file,
            variables,
            reader,
            stack: Self::default(),
            included: HashSet::new(),
            files_read: 0,
        };
        merger.add_file(main_file, &[])?;
        if let Some(path) = override_file {
            merger.add_file(&path, &[])?;
        }
        Ok(merger.stack)
    }
}

/// Compose lays an override file only over a file that it finds by itself.
fn override_file(main_file: &Path, reader: &Reader) -> Option<PathBuf> {
    let name = main_file
        .file_name()?
        .to_str()
        .filter(|name| COMPOSE_FILES.contains(name))?;
    let (stem, _) = name.split_once('.')?;
    let candidates = ["yaml", "yml"]
        .map(|extension| main_file.with_file_name(format!("{stem}.override.{extension}")));
    candidates
        .into_iter()
        .find(|path| reader.project.workspace.is_file(path))
}

struct Merger<'a, 'r> {
    main_file: &'a Path,
    variables: &'a Variables,
    reader: &'a mut Reader<'r>,
    stack: Stack,
    included: HashSet<PathBuf>,
    files_read: usize,
}

impl Merger<'_, '_> {
    fn add_file(&mut self, path: &Path, includers: &[&Path]) -> Result<(), Problem> {
        let file = self.open(path, Span::NOWHERE)?;
        self.add_includes(&file, &[includers, &[path]].concat())?;
        if includers.is_empty()
            && let Some(name) = file.root.get("name")
        {
            self.stack.name = Some(name.clone());
        }
        for (name, definition) in file.root.entries_of("services") {
            if file.tag_of(definition) == Some("reset") {
                self.stack.services.shift_remove(name);
                continue;
            }
            let mut service = match self.stack.services.get(name) {
                Some(earlier) => earlier.clone(),
                None => Service {
                    span: definition.span,
                    ..Service::default()
                },
            };
            self.apply(&mut service, definition, &file, &[])?;
            self.stack.services.insert(name.clone(), service);
        }
        Ok(())
    }

    fn add_includes(&mut self, file: &ComposeFile, includers: &[&Path]) -> Result<(), Problem> {
        for include in file.root.items_of("include") {
            for written in include.get("path").unwrap_or(include).one_or_many() {
                let path = self.resolve(written, file)?;
                let name_of = |path: &&Path| self.reader.project.name(path);
                self.check_step(
                    "`include`",
                    includers,
                    &path.as_path(),
                    name_of,
                    written.span,
                )?;
                if self.included.insert(path.clone()) {
                    self.add_file(&path, includers)?;
                }
            }
        }
        Ok(())
    }

    /// Lays a definition over a service, after the definition that it `extends`.
    fn apply(
        &mut self,
        service: &mut Service,
        definition: &Node,
        file: &ComposeFile,
        bases: &[Base],
    ) -> Result<(), Problem> {
        if let Some(extends) = definition.get("extends") {
            self.extend(service, extends, file, bases)?;
        }
        merge_list(&mut service.ports, definition.get("ports"), file);
        merge_list(&mut service.profiles, definition.get("profiles"), file);
        let replicas = definition
            .get("deploy")
            .and_then(|deploy| deploy.get("replicas"));
        if let Some(replicas) = replicas.or(definition.get("scale")) {
            service.replicas = Some(replicas.clone());
        }
        service.has_provider |= definition.get("provider").is_some();
        for (name, dependency) in definition.entries_of("depends_on") {
            let condition = dependency.get("condition").and_then(Node::as_str);
            if condition == Some("service_completed_successfully") {
                service.awaited_jobs.push(name.clone());
            }
        }
        Ok(())
    }

    fn extend(
        &mut self,
        service: &mut Service,
        extends: &Node,
        file: &ComposeFile,
        bases: &[Base],
    ) -> Result<(), Problem> {
        let other_file = match extends.get("file") {
            Some(written) => Some(self.open(&self.resolve(written, file)?, extends.span)?),
            None => None,
        };
        let file = other_file.as_ref().unwrap_or(file);
        let name = extends
            .get("service")
            .unwrap_or(extends)
            .as_str()
            .unwrap_or_default();
        let Some(definition) = file
            .root
            .get("services")
            .and_then(|services| services.get(name))
        else {
            return Err(self.problem(
                extends.span,
                &format!("there is no service `{name}` to extend"),
            ));
        };
        let base = Base {
            file: &file.path,
            service: name,
        };
        self.check_step(
            "`extends`",
            bases,
            &base,
            |base| base.service.to_owned(),
            extends.span,
        )?;
        self.apply(service, definition, file, &[bases, &[base]].concat())
    }

    /// Refuses a further step that would close a cycle or go too deep.
    fn check_step<T: PartialEq>(
        &self,
        key: &str,
        steps: &[T],
        next: &T,
        name_of: impl Fn(&T) -> String,
        span: Span,
    ) -> Result<(), Problem> {
        if let Some(cycle) = words::cycle(steps, next, name_of) {
            return Err(self.problem(span, &format!("{key} forms a cycle: {cycle}")));
        }
        if steps.len() > MAX_DEPTH {
            return Err(self.problem(
                span,
                &format!("{key} nests deeper than the limit of {MAX_DEPTH}"),
            ));
        }
        Ok(())
    }

    /// Where a path leads that is written in this file.
    fn resolve(&self, written: &Node, file: &ComposeFile) -> Result<PathBuf, Problem> {
        let filled = self
            .variables
            .fill(written)
            .map_err(|invalid| invalid.in_file(self.main_file, self.reader))?;
        Ok(paths::normalize(&file.path.with_file_name(filled.text)))
    }

    fn open(&mut self, path: &Path, named_at: Span) -> Result<ComposeFile, Problem> {
        self.files_read += 1;
        if self.files_read > MAX_FILES {
            return Err(self.problem(
                named_at,
                &format!("it reads more files than the limit of {MAX_FILES}"),
            ));
        }
        let (root, tags) = self.reader.tree_with_tags(path)?;
        Ok(ComposeFile {
            path: path.to_owned(),
            root,
            tags,
        })
    }

    fn problem(&self, span: Span, why: &str) -> Problem {
        self.reader.problem(self.main_file, span, why)
    }
}

/// A later list adds to an earlier one, unless it is tagged `!override` or `!reset`.
fn merge_list(list: &mut Vec<Node>, written: Option<&Node>, file: &ComposeFile) {
    let Some(written) = written else {
        return;
    };
    match file.tag_of(written) {
        None => list.extend_from_slice(written.items()),
        Some("reset") => list.clear(),
        Some(_) => *list = written.items().to_vec(),
    }
}
