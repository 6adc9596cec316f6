//! Sets the variables that the code reads beside the example files and the Compose services.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use truth_checks::process::COMPOSE_FILES;
use truth_checks::source::variables::{self, Declaring, Examples, Reads, Setter};
use truth_model::source_map::{Quote, SourceFile};
use truth_model::span::Span;
use truth_observe::ObserveError;
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::SourceCode;
use truth_syntax::dotenv::Dotenv;
use truth_syntax::origin::Origin;
use truth_syntax::paths;
use truth_syntax::text::whole_matches;

use super::Importer;
use super::format::compose::{self, Service};
use super::format::{Format, dotenv, with_line_feeds};

/// A file from the root, and a line in it.
type Line = (String, usize);

/// A service that is built from the project's code.
struct Built {
    name: String,
    line: Line,
    context: String,
    service: Service,
    environment: Vec<(String, Line)>,
    /// It is in the stack that a plain `docker compose up` starts, so no other file adds to it.
    is_whole: bool,
}

/// The names that may be shown on each line of each Compose file.
type ShownNames = BTreeMap<String, BTreeMap<usize, Vec<String>>>;

impl Importer<'_> {
    pub(super) fn import_variables(&mut self, code: &Arc<SourceCode>, asked_at: Span) {
        let is_compose = |file: &&String| {
            file.contains("compose")
                && Format::by_name(file.as_ref()) == Some(Format::Compose)
                && Origin::of(file) == Origin::Own
        };
        let compose_files = Vec::from_iter(code.tree.files.iter().filter(is_compose));
        let mut of_images = Vec::new();
        let built = Vec::from_iter(
            compose_files
                .iter()
                .flat_map(|file| self.built_services(file, &mut of_images, asked_at)),
        );
        let mut shown = ShownNames::new();
        for service in &built {
            for (name, (file, line)) in service
                .environment
                .iter()
                .map(|(name, line)| (name, line))
                .chain([(&service.name, &service.line)])
            {
                shown
                    .entry(file.clone())
                    .or_default()
                    .entry(*line)
                    .or_default()
                    .push(name.clone());
            }
        }
        let files = HashSet::<&String>::from_iter(compose_files.into_iter().chain(shown.keys()));
        let texts: BTreeMap<&str, String> = files
            .into_iter()
            .filter_map(|file| Some((file.as_str(), self.text_from_root(file, asked_at)?)))
            .collect();

        let mut reads = Reads::of(code);
        reads.used_by_compose.extend(of_images);
        for (file, text) in &texts {
            let images = text
                .lines()
                .filter_map(|line| line.trim().strip_prefix("image:"));
            reads.images.extend(
                images
                    .filter(|_| text.contains("env_file"))
                    .map(|image| image.trim_matches([' ', '"', '\'']).to_owned()),
            );
            reads
                .used_by_compose
                .extend(other_names(text, shown.get(*file)));
        }
        let reads = Arc::new(reads);
        let examples = self.import_examples(code, &reads, asked_at);
        self.import_required(&examples, &reads, asked_at);
        for (file, lines) in &shown {
            if let Some(text) = texts.get(file.as_str()).filter(|_| self.is_in_scope(file)) {
                self.import_services((file, text), lines, &built, &texts, &reads, asked_at);
            }
        }
    }

    fn text_from_root(&mut self, file: &str, asked_at: Span) -> Option<String> {
        let project = &self.scope.project;
        let text = project
            .workspace
            .read_text(&project.root.join(file), MANIFEST_LIMIT);
        text.map(with_line_feeds)
            .map_err(|error| {
                self.notes
                    .could_not_read(project.name_from_root(file), error.into(), asked_at)
            })
            .ok()
    }

    fn import_examples(
        &mut self,
        code: &SourceCode,
        reads: &Arc<Reads>,
        asked_at: Span,
    ) -> Examples {
        let project = &self.scope.project;
        let mut examples = Examples::default();
        for file in code
            .tree
            .files
            .iter()
            .filter(|file| file.contains("env") && variables::is_example(file, &code.tree))
        {
            let Some(text) = self.text_from_root(file, asked_at) else {
                continue;
            };
            let dotenv = Dotenv::parse(&text);
            let beside: Arc<[String]> = dotenv
                .assignments
                .iter()
                .map(|assignment| assignment.name.clone())
                .collect();
            // A comment such as `# debug=1` may be prose. It names a variable only if the code reads that.
            let in_comments = text.lines().filter_map(|line| {
                Some(
                    line.trim_start()
                        .strip_prefix('#')?
                        .split_once('=')?
                        .0
                        .trim(),
                )
            });
            let names = beside.iter().cloned().chain(
                in_comments
                    .filter(|name| reads.named(name).next().is_some())
                    .map(str::to_owned),
            );
            examples.0.insert(file.clone(), names.collect());
            if self.is_in_scope(file) {
                let source = self.notes.sources.add(
                    project.name_from_root(file),
                    dotenv.names_only(),
                    Quote::Data,
                );
                let is_in_value = |name: &str| {
                    dotenv
                        .assignments
                        .iter()
                        .any(|other| other.value().expose().contains(&format!("${{{name}")))
                };
                let places = dotenv
                    .assignments
                    .iter()
                    .filter(|assignment| !text.contains("${") || !is_in_value(&assignment.name))
                    .map(|assignment| Setter {
                        name: assignment.name.clone(),
                        spans: vec![dotenv::span_of(assignment, source)],
                        beside: beside.clone(),
                        value_from: None,
                    });
                let drafts = variables::unread_drafts(
                    &Declaring {
                        path: file,
                        source,
                        text: &text,
                    },
                    setters(places),
                    reads,
                );
                self.keep_found(&project.root.join(file), drafts, asked_at);
            }
        }
        examples
    }

    fn import_required(&mut self, examples: &Examples, reads: &Reads, asked_at: Span) {
        let project = &self.scope.project;
        for in_file in Vec::from_iter(reads.required())
            .chunk_by(|left, right| left.place.file == right.place.file)
        {
            let file = &in_file[0].place.file;
            if let Some(example) = examples.of(file, reads).filter(|_| self.is_in_scope(file))
                && let Some(start) = self.add_code(file, asked_at)
                && let Some(source) = self.notes.sources.file(start)
            {
                let drafts =
                    variables::undeclared(in_file, source, example, examples, reads, project);
                self.keep_found(&project.root.join(file), drafts, asked_at);
            }
        }
    }

    /// `of_images` gets the names that the other services are given.
    fn built_services(
        &mut self,
        file: &str,
        of_images: &mut Vec<String>,
        asked_at: Span,
    ) -> Vec<Built> {
        let project = &self.scope.project;
        let is_whole = COMPOSE_FILES.contains(&paths::file_name(file));
        let has_build = self
            .text_from_root(file, asked_at)
            .is_some_and(|text| is_whole || text.contains("build"));
        if !has_build || file.contains(".override.") {
            return Vec::new();
        }
        let services = compose::services(&project.root.join(file), &mut self.reader(asked_at))
            .unwrap_or_else(|problem| {
                let why = ObserveError::unavailable(problem.message)
                    .with_remedy("see what `docker compose config` says of it");
                self.notes
                    .could_not_read(project.name_from_root(file), why, asked_at);
                IndexMap::new()
            });
        let unbuilt = services.values().filter(|service| service.build.is_none());
        of_images.extend(unbuilt.flat_map(|service| service.environment.keys().cloned()));
        let line_of = |span: Span| {
            let source = self.notes.sources.file(span)?;
            Some((
                paths::relative(
                    &paths::resolve(&project.folder, &source.name),
                    &project.root,
                ),
                source.locate(span).line,
            ))
        };
        let built = |(name, service): (String, Service)| {
            let (written, span) = service
                .build
                .as_ref()?
                .context
                .clone()
                .unwrap_or((".".to_owned(), service.span));
            let context = paths::join(paths::parent(&line_of(span)?.0), &written)?;
            let environment = service
                .environment
                .iter()
                .filter_map(|(name, span)| Some((name.clone(), line_of(*span)?)))
                .collect();
            Some(Built {
                name,
                line: line_of(service.span)?,
                context,
                environment,
                service,
                is_whole,
            })
        };
        services.into_iter().filter_map(built).collect()
    }

    fn import_services(
        &mut self,
        (file, text): (&str, &str),
        shown: &BTreeMap<usize, Vec<String>>,
        built: &[Built],
        texts: &BTreeMap<&str, String>,
        reads: &Arc<Reads>,
        asked_at: Span,
    ) {
        let project = &self.scope.project;
        let source = self.notes.sources.add(
            project.name_from_root(file),
            names_only(text, shown),
            Quote::Data,
        );
        let mut places = Vec::new();
        let mut drafts = Vec::new();
        for Built {
            name,
            line,
            context,
            service,
            environment,
            is_whole,
        } in built
        {
            let beside: Arc<[String]> = service.environment.keys().cloned().collect();
            for (name, (_, line)) in environment.iter().filter(|(_, (own, _))| own == file) {
                let value_from = text
                    .lines()
                    .nth(line - 1)
                    .and_then(interpolated_name)
                    .filter(|_| *is_whole && !service.may_get_files);
                places.extend(spans_on(source, *line, name).map(|span| Setter {
                    name: name.clone(),
                    spans: vec![span],
                    beside: beside.clone(),
                    value_from: value_from.map(str::to_owned),
                }));
            }
            let (Some(build), Some(span)) = (&service.build, spans_on(source, line.1, name).next())
            else {
                continue;
            };
            let dockerfile =
                paths::join(context, build.dockerfile.as_deref().unwrap_or("Dockerfile"))
                    .unwrap_or_default();
            // A Dockerfile that is not seen, or that takes a dotenv file in, may set anything.
            let dockerfile_text = project
                .workspace
                .read_text(&project.root.join(&dockerfile), MANIFEST_LIMIT)
                .ok()
                .filter(|text| !text.contains(".env"));
            if let Some(dockerfile_text) = dockerfile_text
                .as_deref()
                .filter(|_| *is_whole && line.0 == file && !service.may_get_files)
            {
                let given = beside
                    .iter()
                    .chain(&build.arguments)
                    .map(String::as_str)
                    .collect();
                let is_overlay = |(other, text): &(&&str, &String)| {
                    **other != file
                        && !other.contains(".override.")
                        && paths::parent(other) == paths::parent(file)
                        && text.contains(&format!(" {name}:"))
                };
                let service = variables::Service {
                    overlays: texts
                        .iter()
                        .filter(is_overlay)
                        .map(|(_, text)| text.as_str())
                        .collect(),
                    name,
                    file: &source.name,
                    span,
                    path: file,
                    context,
                    dockerfile: &dockerfile,
                    dockerfile_text,
                    given,
                    may_run_other_program: service.may_run_other_program || build.has_target,
                };
                drafts.extend(variables::not_passed(&service, reads, project));
            }
        }
        places.sort_by_key(|place| place.spans[0].start);
        drafts.extend(variables::unread_drafts(
            &Declaring {
                path: file,
                source,
                text,
            },
            setters(places.into_iter()),
            reads,
        ));
        self.keep_found(&project.root.join(file), drafts, asked_at);
    }
}

/// One for each name.
fn setters(places: impl Iterator<Item = Setter>) -> Vec<Setter> {
    let mut by_name: IndexMap<String, Setter> = IndexMap::new();
    for place in places {
        let span = place.spans[0];
        let setter = by_name.entry(place.name.clone()).or_insert(place);
        if !setter.spans.contains(&span) {
            setter.spans.push(span);
        }
    }
    by_name.into_values().collect()
}

/// The name in a line whose whole value is `${NAME}`, with or without a default.
fn interpolated_name(line: &str) -> Option<&str> {
    let (before, inside) = line
        .trim_end_matches([' ', '"', '\''])
        .strip_suffix('}')?
        .split_once("${")?;
    let is_whole_value = before
        .trim_end_matches([' ', '"', '\''])
        .ends_with([':', '=']);
    inside
        .split([':', '-', '?'])
        .next()
        .filter(|_| is_whole_value)
}

fn spans_on<'s>(
    source: &'s SourceFile,
    line: usize,
    name: &'s str,
) -> impl Iterator<Item = Span> + 's {
    let line = source.line(line).unwrap_or_default();
    let start = source.base + line.start;
    whole_matches(&source.text[line], name)
        .map(move |offset| Span::new(offset, offset + name.len()).shifted(start))
}

/// The text with a space for each character that is not in one of these names. So no value is shown.
fn names_only(text: &str, shown: &BTreeMap<usize, Vec<String>>) -> String {
    let blanked = |(line, number): (&str, usize)| {
        let names = shown.get(&number).into_iter().flatten();
        let kept = Vec::from_iter(
            names.flat_map(|name| whole_matches(line, name).map(|start| start..start + name.len())),
        );
        let chars = line.char_indices().map(|(offset, char)| {
            if kept.iter().any(|range| range.contains(&offset)) {
                char
            } else {
                ' '
            }
        });
        chars.collect::<String>().trim_end().to_owned() + "\n"
    };
    text.lines().zip(1..).map(blanked).collect()
}

/// The words of a Compose file, less comments and the names that it hands to the project's own code.
fn other_names<'t>(
    text: &'t str,
    handed_on: Option<&'t BTreeMap<usize, Vec<String>>>,
) -> impl Iterator<Item = String> + 't {
    let lines = text
        .lines()
        .zip(1..)
        .filter(|(line, _)| !line.trim_start().starts_with('#'));
    lines.flat_map(move |(line, number)| {
        let own = handed_on.and_then(|lines| lines.get(&number));
        let words = line
            .split(|char: char| !char.is_alphanumeric() && char != '_')
            .map(str::to_owned);
        words.filter(move |word| own.is_none_or(|own| !own.contains(word)))
    })
}
