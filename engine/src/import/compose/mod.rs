//! Compose files: a process claim for each service that `docker compose up` leaves running.

mod interpolate;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use self::interpolate::interpolate;
use super::Imported;
use super::reader::Reader;
use crate::document::{Hidden, Node, Table, Tags, Value};
use crate::finding::Finding;
use crate::manifest::{Draft, Hint};
use crate::observe::files::{self, EnvFile};
use crate::secret::{self, Environment, Secret};
use crate::source::Span;
use crate::{paths, words};

/// The names that Compose looks for, and lays an override file over.
pub const FILE_NAMES: [&str; 4] = [
    "compose.yaml",
    "compose.yml",
    "docker-compose.yaml",
    "docker-compose.yml",
];
const DEEPEST: usize = 16;
const MOST_FILES: usize = 1000;

type Problem = Box<Finding>;
/// A service that is extended, by its file and its name.
type Base<'a> = (&'a Path, &'a str);

/// What of a service decides its claim.
#[derive(Clone, Default)]
struct Service {
    span: Span,
    ports: Vec<Node>,
    profiles: Vec<Node>,
    replicas: Option<Node>,
    /// The services that it waits on to complete.
    jobs: Vec<String>,
    /// Something other than a container provides it.
    is_provided: bool,
}

/// A Compose file that has been read.
#[derive(Clone, Copy)]
struct File<'a> {
    path: &'a Path,
    root: &'a Node,
    tags: &'a Tags,
}

struct Stack<'a, 'r> {
    reader: &'a mut Reader<'r>,
    main: &'a Path,
    dotenv: Environment,
    name: Option<Node>,
    services: IndexMap<String, Service>,
    included: HashSet<PathBuf>,
    files_read: usize,
}

pub fn read(path: &Path, reader: &mut Reader) -> Imported {
    let env_file = path.with_file_name(".env");
    let dotenv = match files::env_file(&env_file) {
        EnvFile::Read { values, .. } => values,
        EnvFile::Broken {
            why,
            line: Some(line),
        } => {
            return Err(Box::new(reader.invalid(
                &env_file,
                Span::NOWHERE,
                &format!("line {line}: {why}"),
            )));
        }
        // `.env` is also a common name for a virtualenv.
        EnvFile::Absent | EnvFile::Broken { .. } => Environment::new(),
    };
    let mut stack = Stack {
        reader,
        main: path,
        dotenv,
        name: None,
        services: IndexMap::new(),
        included: HashSet::new(),
        files_read: 0,
    };
    let file_name = path
        .file_name()
        .and_then(|name| name.to_str())
        .filter(|name| FILE_NAMES.contains(name));
    let stem = file_name.and_then(|name| name.split('.').next());
    let overrides = stem.into_iter().flat_map(|stem| {
        ["yaml", "yml"].map(|ending| path.with_file_name(format!("{stem}.override.{ending}")))
    });
    for file in [path.to_owned()]
        .into_iter()
        .chain(overrides.filter(|file| file.is_file()).take(1))
    {
        stack.add_file(&file, &[])?;
    }
    if stack.services.is_empty() {
        return Err(stack.problem(Span::NOWHERE, "it has no `services`"));
    }
    stack.drafts()
}

impl Stack<'_, '_> {
    fn problem(&self, span: Span, why: &str) -> Problem {
        Box::new(self.reader.invalid(self.main, span, why))
    }

    /// Refuses a further step that would close a cycle, or make the way too long.
    fn may_follow<T: PartialEq>(
        &self,
        key: &str,
        way: &[T],
        next: &T,
        name: impl Fn(&T) -> String,
        span: Span,
    ) -> Result<(), Problem> {
        match words::cycle(way, next, name) {
            Some(cycle) => Err(self.problem(span, &format!("{key} forms a cycle: {cycle}"))),
            None if way.len() > DEEPEST => Err(self.problem(
                span,
                &format!("{key} nests deeper than the limit of {DEEPEST}"),
            )),
            None => Ok(()),
        }
    }

    fn open(&mut self, path: &Path, named_at: Span) -> Result<(Node, Tags), Problem> {
        self.files_read += 1;
        if self.files_read > MOST_FILES {
            return Err(self.problem(
                named_at,
                &format!("it reads more files than the limit of {MOST_FILES}"),
            ));
        }
        self.reader.tagged_tree(path)
    }

    fn add_file(&mut self, path: &Path, chain: &[&Path]) -> Result<(), Problem> {
        let (root, tags) = self.open(path, Span::NOWHERE)?;
        let chain = [chain, &[path]].concat();
        for include in root.items_of("include") {
            let named = include.get("path").unwrap_or(include);
            for written in named.one_or_many() {
                let file = paths::normalize(&path.with_file_name(self.text(written)?.0));
                self.may_follow(
                    "`include`",
                    &chain,
                    &&*file,
                    |path| self.reader.project.name(path),
                    written.span,
                )?;
                if self.included.insert(file.clone()) {
                    self.add_file(&file, &chain)?;
                }
            }
        }
        if chain.len() == 1 {
            self.name = root.get("name").cloned().or(self.name.take());
        }
        for (name, node) in root.entries_of("services") {
            if tags
                .get(&node.value_start)
                .is_some_and(|tag| tag == "reset")
            {
                self.services.shift_remove(name);
                continue;
            }
            let mut service = self.services.get(name).cloned().unwrap_or(Service {
                span: node.span,
                ..Service::default()
            });
            self.apply(
                &mut service,
                node,
                File {
                    path,
                    root: &root,
                    tags: &tags,
                },
                &[],
            )?;
            self.services.insert(name.clone(), service);
        }
        Ok(())
    }

    /// Lays a definition over a service, after the one that it `extends`.
    fn apply(
        &mut self,
        service: &mut Service,
        node: &Node,
        file: File,
        way: &[Base],
    ) -> Result<(), Problem> {
        if let Some(extends) = node.get("extends") {
            self.extend(service, extends, file, way)?;
        }
        for (key, list) in [
            ("ports", &mut service.ports),
            ("profiles", &mut service.profiles),
        ] {
            let Some(written) = node.get(key) else {
                continue;
            };
            let tag = file.tags.get(&written.value_start).map(String::as_str);
            if tag.is_some() {
                list.clear();
            }
            list.extend(
                written
                    .items()
                    .iter()
                    .filter(|_| tag != Some("reset"))
                    .cloned(),
            );
        }
        let replicas = node
            .get("deploy")
            .and_then(|deploy| deploy.get("replicas"))
            .or(node.get("scale"));
        service.replicas = replicas.cloned().or(service.replicas.take());
        service.is_provided |= node.get("provider").is_some();
        let waits_for_end = |needed: &Node| {
            needed.get("condition").and_then(Node::as_str) == Some("service_completed_successfully")
        };
        let needs = node.entries_of("depends_on");
        service.jobs.extend(
            needs
                .filter(|(_, needed)| waits_for_end(needed))
                .map(|(name, _)| name.clone()),
        );
        Ok(())
    }

    fn extend(
        &mut self,
        service: &mut Service,
        extends: &Node,
        file: File,
        way: &[Base],
    ) -> Result<(), Problem> {
        let (path, opened);
        let mut file = file;
        if let Some(written) = extends.get("file") {
            path = paths::normalize(&file.path.with_file_name(self.text(written)?.0));
            opened = self.open(&path, extends.span)?;
            file = File {
                path: &path,
                root: &opened.0,
                tags: &opened.1,
            };
        }
        let name = extends
            .get("service")
            .unwrap_or(extends)
            .as_str()
            .unwrap_or_default();
        let base = file
            .root
            .get("services")
            .and_then(|services| services.get(name));
        let base = base.ok_or_else(|| {
            self.problem(
                extends.span,
                &format!("there is no service `{name}` to extend"),
            )
        })?;
        self.may_follow(
            "`extends`",
            way,
            &(file.path, name),
            |(_, name)| (*name).to_owned(),
            extends.span,
        )?;
        self.apply(service, base, file, &[way, &[(file.path, name)]].concat())
    }

    fn variable(&self, name: &str) -> Option<Secret> {
        secret::shell_variable(name).or_else(|| self.dotenv.get(name).cloned())
    }

    /// A scalar with its variables filled in, and whether one of them had a value to keep out of reports.
    fn text(&self, node: &Node) -> Result<(String, bool), Problem> {
        let mut hidden = false;
        let text = interpolate(&node.scalar().unwrap_or_default(), 0, &mut |name| {
            self.variable(name).inspect(|_| hidden = true)
        });
        Ok((text.map_err(|why| self.problem(node.span, &why))?, hidden))
    }

    /// A scalar as a claim's key takes it.
    fn filled(&self, node: &Node) -> Result<Node, Problem> {
        let (text, hidden) = self.text(node)?;
        Ok(Node::new(
            value(text, node.scalar().filter(|_| hidden)),
            node.span,
        ))
    }

    fn project(&self) -> Result<Value, Problem> {
        let plain = |name: &str| -> String {
            let kept = name.to_lowercase().replace(
                |char: char| !char.is_ascii_alphanumeric() && !"_-".contains(char),
                "",
            );
            kept.trim_start_matches(['_', '-']).to_owned()
        };
        if let Some(name) = self
            .variable("COMPOSE_PROJECT_NAME")
            .filter(|name| !name.expose().is_empty())
        {
            return Ok(value(
                plain(name.expose()),
                Some("${COMPOSE_PROJECT_NAME}".to_owned()),
            ));
        }
        let Some(node) = &self.name else {
            let folder = self
                .main
                .parent()
                .and_then(Path::file_name)
                .unwrap_or_default();
            return Ok(Value::Text(plain(&folder.to_string_lossy())));
        };
        self.text(node)
            .map(|(name, hidden)| value(plain(&name), node.scalar().filter(|_| hidden)))
    }

    /// The host ports that one entry of `ports` fixes.
    fn published(&self, entry: &Node) -> Result<Vec<Node>, Problem> {
        let Some(node) = entry
            .get("published")
            .or(entry.as_table().is_none().then_some(entry))
        else {
            return Ok(Vec::new());
        };
        let (text, hidden) = self.text(node)?;
        let mut parts = text.split('/').next().unwrap_or_default().rsplit(':');
        let target = if entry.as_table().is_some() {
            ""
        } else {
            parts.next().unwrap_or_default()
        };
        let host = parts.next().unwrap_or_default();
        // The engine chooses: with no host port, and from a range for a single container port.
        if host.is_empty() || host == "0" || (host.contains('-') && !target.contains('-')) {
            return Ok(Vec::new());
        }
        let (first, last) = host.split_once('-').unwrap_or((host, host));
        let range = first
            .parse::<u16>()
            .ok()
            .zip(last.parse::<u16>().ok())
            .filter(|(first, last)| first <= last);
        let (first, last) = range
            .ok_or_else(|| self.problem(node.span, "this is not a port or a range of ports"))?;
        let shown = node
            .scalar()
            .filter(|_| hidden)
            .map(|written| format!("the port of `{written}`"));
        Ok((first..=last)
            .map(|port| Node::new(value(port.to_string(), shown.clone()), node.span))
            .collect())
    }

    fn drafts(&mut self) -> Imported {
        let project = self.project()?;
        let jobs: HashSet<_> = self
            .services
            .values()
            .flat_map(|service| service.jobs.clone())
            .collect();
        let mut drafts = Vec::new();
        for (name, service) in std::mem::take(&mut self.services) {
            let replicas = service
                .replicas
                .as_ref()
                .map(|node| self.filled(node))
                .transpose()?;
            let reasons = [
                (!service.profiles.is_empty(), "it is behind a profile"),
                (
                    jobs.contains(&name),
                    "another service waits for it to complete",
                ),
                (
                    replicas
                        .as_ref()
                        .is_some_and(|node| node.read::<u32>().is_ok_and(|count| count == 0)),
                    "it has no replicas",
                ),
                (service.is_provided, "it is not a container"),
            ];
            if let Some((_, why)) = reasons.iter().find(|(applies, _)| *applies) {
                self.reader.leave_out(&name, service.span, *why);
                continue;
            }
            let ports = service
                .ports
                .iter()
                .map(|entry| self.published(entry))
                .collect::<Result<Vec<_>, _>>()?
                .concat();
            let span = service.span;
            let keys = [
                ("startup", Some(Node::text("docker", span))),
                ("project", Some(Node::new(project.clone(), span))),
                (
                    "port",
                    (!ports.is_empty()).then(|| Node::new(Value::List(ports), span)),
                ),
                ("count", replicas),
            ];
            let keys: Table = keys
                .into_iter()
                .filter_map(|(key, node)| Some((key.to_owned(), node?)))
                .collect();
            let folder = self.main.parent().unwrap_or(self.main).to_owned();
            drafts.push(Draft {
                keys,
                hint: Hint::ComposeService(folder),
                ..Draft::new("process", name, span)
            });
        }
        Ok(drafts)
    }
}

fn value(text: String, hidden_as: Option<String>) -> Value {
    match hidden_as {
        Some(shown) => Value::Hidden(Box::new(Hidden {
            value: Ok(Secret::new(text)),
            shown,
        })),
        None => Value::Text(text),
    }
}
