//! Signs of routes that were not read. Each is a gap, but only for the paths that end in its words.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use truth_model::words;
use truth_syntax::paths;
use truth_syntax::text::whole_matches;

use super::frameworks::PLAIN;
use super::{Entry, Role};
use crate::facts::RouteGap;
use crate::ir::Expr;
use crate::language::Language;
use crate::link::Linker;
use crate::link::calls::method_named;
use crate::link::value::{Arguments, RouterId, Spot, Value};
use crate::served::segments;
use crate::sources::FileId;

/// A function with one of these in its name, and a path for an argument, may add a route.
const ADDING_WORDS: &[&str] = &[
    "all", "any", "handle", "mount", "group", "route", "resource", "use", "rule", "method",
];
/// In JavaScript, `api.get("/a")` is mostly a client's call. On an object of such a name it is not.
const SERVER_WORDS: &[&str] = &[
    "app", "router", "routes", "route", "server", "fastify", "instance", "r",
];

impl<'a> Linker<'a> {
    pub(super) fn note_loose(&mut self, path: &str, spot: Spot) {
        self.routers
            .loose
            .entry(spot.file)
            .or_default()
            .insert((path.to_owned(), spot));
    }

    /// For a router whose place is not known.
    pub(super) fn loosen(&mut self, router: RouterId, seen: &mut HashSet<RouterId>) {
        let entries = std::mem::take(&mut self.routers.all[router].entries);
        for (entry, spot) in &entries {
            match entry {
                Entry::Route { path, .. } | Entry::Gap { prefix: path, .. } => {
                    self.note_loose(path, *spot)
                }
                Entry::Mount { prefix, router, .. } if seen.insert(*router) => {
                    self.note_loose(
                        &format!("{prefix}/{}", self.routers.all[*router].prefix),
                        *spot,
                    );
                    self.loosen(*router, seen);
                }
                Entry::Mount { .. } => {}
            }
        }
        self.routers.all[router].entries = entries;
    }

    /// A Python file adds its routes to another file's router only if something imports it.
    pub(super) fn loosen_unimported(&mut self) {
        let sources = self.sources;
        let mut known = HashMap::new();
        let mut is_unnamed = |file: FileId| {
            let stem = paths::without_extension(paths::file_name(sources.path(file)));
            let names_it = |other: &FileId| {
                *other != file
                    && sources.language(*other) == Some(Language::Python)
                    && sources.signs(*other).any()
                    && whole_matches(sources.text(*other), stem).next().is_some()
            };
            let is_module = sources.language(file) == Some(Language::Python)
                && !matches!(stem, "__init__" | "main");
            *known
                .entry(file)
                .or_insert_with(|| is_module && !sources.searched.iter().any(names_it))
        };
        let mut loose = Vec::new();
        for router in
            self.routers.all.iter_mut().filter(|router| {
                router.role == Role::Router && !std::ptr::eq(router.framework, &PLAIN)
            })
        {
            let home = router.made_at.file;
            let is_loose = |(entry, spot): &mut (Entry, Spot)| {
                matches!(entry, Entry::Route { .. })
                    && spot.file != home
                    && sources.signs(spot.file).routes
                    && is_unnamed(spot.file)
            };
            loose.extend(router.entries.extract_if(.., is_loose));
        }
        for (entry, spot) in loose {
            if let Entry::Route { path, .. } = entry {
                self.note_loose(&path, spot);
            }
        }
    }

    /// A server is handed to an object that is not the project's, as in `plugin.initialize(app)`.
    pub(in crate::link) fn note_handed_to_plugin(
        &mut self,
        method: &str,
        arguments: &Arguments<'a>,
    ) {
        let is_defined = self
            .closures
            .iter()
            .any(|closure| closure.function.name == method);
        if let Value::Router(router) = arguments.get(0)
            && self.routers.all[router].role != Role::Router
            && !is_defined
            && !self.routers.all[router].entries.is_empty()
        {
            self.add_gap(router, "", "a plugin may add routes here", arguments.spot);
        }
    }

    pub(in crate::link) fn note_unknown_call(&mut self, callee: &Expr, arguments: &Arguments<'a>) {
        let file = arguments.spot.file;
        let name = words::in_name(callee.last_name());
        let adds = name
            .iter()
            .any(|word| method_named(word).is_some() || ADDING_WORDS.contains(&word.as_str()));
        if !self.sources.signs(file).routes || !adds {
            return;
        }
        let is_of_server = matches!(callee, Expr::Member(object, ..) if words::in_name(object.last_name()).last().is_some_and(|word| SERVER_WORDS.contains(&word.as_str())));
        let has_handler = arguments
            .all()
            .any(|value| matches!(value, Value::Closure(..)));
        if is_of_server || has_handler || self.sources.language(file) != Some(Language::JavaScript)
        {
            for value in arguments
                .all()
                .filter(|value| matches!(value, Value::Text(_)))
            {
                self.note_if_path(value, arguments.spot);
            }
            // The router that is mounted here is served somewhere.
            for value in arguments.all().filter(|_| {
                name.iter()
                    .any(|word| word == "use" || word == "mount" || word == "route")
            }) {
                if let Value::Router(router) = self.force(value) {
                    self.loosen(router, &mut HashSet::new());
                }
            }
        }
    }

    fn note_if_path(&mut self, value: &Value<'a>, spot: Spot) {
        for flat in self
            .flatten(value)
            .iter()
            .filter(|flat| flat.text.contains('/') && !flat.text.contains("://"))
        {
            self.note_loose(&flat.text, flat.spots.last().map_or(spot, |(_, own)| *own));
        }
    }

    /// A table with a method and a path is a route for a library that is not known, or a generated
    /// client's call. One in Next.js's settings may be a rewrite.
    pub(in crate::link) fn note_table(&mut self, table: &Value<'a>) {
        let Value::Object(id) = *table else {
            return;
        };
        let field = |linker: &Self, names: &[&str]| {
            names
                .iter()
                .find_map(|name| linker.objects[id].fields.get(*name).cloned())
        };
        self.note_next_settings(id);
        let (Some(_), Some((path, spot))) = (
            field(self, &["method", "Method", "methods"]),
            field(self, &["url", "path", "Path", "Pattern"]),
        ) else {
            return;
        };
        let is_route = field(self, &["handler", "responses"]).is_some()
            || self.sources.language(spot.file) != Some(Language::JavaScript);
        if is_route && matches!(path, Value::Text(_)) {
            self.note_if_path(&path, spot);
        } else if !is_route
            && !self.sources.signs(spot.file).routes
            && self.is_generated_client(spot.file)
        {
            let methods = self.methods_in(table);
            self.add_generated_call(&methods, table);
        }
    }

    fn is_generated_client(&self, file: FileId) -> bool {
        let text = self.sources.text(file);
        let start = text[..text.floor_char_boundary(600)].to_lowercase();
        start.contains("generated") || self.sources.path(file).contains(".gen.")
    }

    pub(super) fn add_unread_gaps(&mut self) {
        static OTHER_SERVER: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r#"\.(?:route|nest|service)\(\s*"/|#\[(?:get|post|put|patch|delete)\("|@\w*(?:Mapping|Path)\b|routes\.draw|\.Map(?:Get|Post|Put|Delete)\(|\[Http(?:Get|Post)|google\.api\.http|pipe_through|^\s*(?:get|post) ["']/"#;
            Regex::new(&format!("(?m-u){pattern}")).expect("the pattern is valid")
        });
        // These are in the languages that are parsed.
        let has_other_form = |text: &str| {
            ["#[Route(", "createServer(", "Bun.serve(", ".rewrite("]
                .iter()
                .any(|form| text.contains(form))
        };
        let sources = self.sources;
        for mut paths in std::mem::take(&mut self.routers.loose).into_values() {
            // A function may have been run again, with the real router.
            paths.retain(|(_, spot)| !self.routers.written.contains(spot));
            let words = paths
                .iter()
                .flat_map(|(path, _)| {
                    words_of(path)
                        .into_iter()
                        .chain(word_before_parameters(path))
                })
                .collect();
            let spot = paths.first().map(|(_, spot)| *spot).unwrap_or_default();
            self.write_word_gap(
                words,
                "its router was not recognized, or it is not known where that is mounted",
                spot,
            );
        }
        for &file in &sources.searched {
            let spot = Spot {
                file,
                ..Spot::default()
            };
            let is_damaged = || sources.module(file).is_none_or(|module| module.is_damaged);
            let is_parsed = sources.language(file).is_some();
            let is_next_proxy = ["/middleware.ts", "/proxy.ts"]
                .iter()
                .any(|name| format!("/{}", sources.path(file)).ends_with(name));
            if sources.signs(file).routes && is_damaged() || sources.has_damaged_body(file) {
                // A bundle has every word. Where paths need no slash, it cannot be told which are in them.
                let has_slashes = matches!(
                    sources.language(file),
                    Some(Language::JavaScript | Language::Go)
                );
                let words = if has_slashes {
                    words_in_paths
                } else {
                    words_of
                };
                self.write_word_gap(
                    words(sources.text(file)),
                    "it does not parse, or is too large",
                    spot,
                );
            } else if if is_parsed {
                (sources.signs(file).routes || is_next_proxy) && has_other_form(sources.text(file))
            } else {
                OTHER_SERVER.is_match(sources.text(file))
            } {
                // A server that is only handed a router has no path of its own in quotes.
                let text = sources.text(file);
                let is_ours = self
                    .facts
                    .routes
                    .iter()
                    .any(|route| route.server == sources.path(file));
                let words = if is_parsed
                    || !sources.path(file).ends_with(".rb")
                        && !text.contains("Mapping")
                        && !text.contains("[Http")
                {
                    words_in_paths(text)
                } else {
                    words_of(text)
                };
                if !is_ours {
                    self.write_word_gap(words, "it has routes in a form that is not read", spot);
                }
            }
        }
        if let Some(file) = self.exhausted_in {
            self.write_gap(
                "",
                "the code is too large to follow to its end",
                Spot {
                    file,
                    ..Spot::default()
                },
            );
        }
    }

    fn write_word_gap(&mut self, words: BTreeSet<String>, why: &str, spot: Spot) {
        if !words.is_empty() {
            self.facts.route_gaps.push(RouteGap {
                prefix: "/".to_owned(),
                words: Some(words),
                why: why.to_owned(),
                place: self.place(spot),
            });
        }
    }
}

/// `files/` for `/files/{name}`, as a call may have any word after that.
fn word_before_parameters(path: &str) -> Option<String> {
    let is_parameter = |segment: &str| segment.starts_with(['{', ':', '<', '*']);
    let mut backwards = segments(path).rev();
    backwards.next().filter(|last| is_parameter(last))?;
    Some(format!(
        "{}/",
        backwards
            .find(|segment| !is_parameter(segment))?
            .to_lowercase()
    ))
}

fn words_of(text: &str) -> BTreeSet<String> {
    let words =
        text.split(|char: char| !char.is_alphanumeric() && !matches!(char, '-' | '_' | '.'));
    words
        .filter(|word| (1..40).contains(&word.len()))
        .map(str::to_lowercase)
        .collect()
}

fn words_in_paths(text: &str) -> BTreeSet<String> {
    let is_path = |part: &&str| {
        part.contains('/')
            && !part.contains(['\n', ';'])
            && part.matches(' ').count() <= 1
            && !part.contains("://")
    };
    text.split(['"', '\'', '`'])
        .filter(is_path)
        .flat_map(words_of)
        .collect()
}
