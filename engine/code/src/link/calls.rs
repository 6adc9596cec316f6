//! The requests that client code makes.

use std::collections::HashMap;

use indexmap::IndexSet;
use truth_model::words;
use truth_syntax::text::whole_matches;

use super::Linker;
use super::text::{Flat, HOLE};
use super::value::{Arguments, External, Spot, Value};
use crate::facts::{ANY_METHOD, Base, COMPUTED, Call, Place, WRITES};
use crate::ir::Expr;
use crate::language::Language;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

const CLIENT_WORDS: [&str; 7] = [
    "api", "axios", "client", "fetcher", "http", "request", "requests",
];
/// The names of the base of a generated client's call, and of one whose client is only guessed.
const GENERATED: &str = "client";
const GUESSED: &str = "http";
const NEARBY_LINES: usize = 8;

/// A library that sends requests.
struct Client {
    /// How the paths of its functions start. Each takes a URL and options, and may have a method for each verb.
    names: &'static [&'static str],
    /// The option that says what stands before a URL.
    base_keys: &'static [&'static str],
    /// For a hook whose second argument is a function that does the fetching.
    only_gets: bool,
}

#[rustfmt::skip]
const CLIENTS: &[Client] = &[
    Client { names: &["fetch", "window.fetch", "globalThis.fetch", "global.fetch", "node-fetch", "cross-fetch", "undici.fetch"], base_keys: &[], only_gets: false },
    Client { names: &["axios", "redaxios"], base_keys: &["baseURL"], only_gets: false },
    Client { names: &["ky", "ky-universal"], base_keys: &["prefixUrl", "prefix", "baseUrl"], only_gets: false },
    Client { names: &["ofetch.ofetch", "ofetch.$fetch", "$fetch", "useFetch", "useLazyFetch"], base_keys: &["baseURL"], only_gets: false },
    Client { names: &["openapi-fetch"], base_keys: &["baseUrl"], only_gets: false },
    Client { names: &["swr", "useSWR", "swr/immutable", "swr.preload", "EventSource"], base_keys: &[], only_gets: true },
];

pub fn method_named(name: &str) -> Option<&'static str> {
    METHODS
        .into_iter()
        .find(|method| method.eq_ignore_ascii_case(name))
}

impl<'a> Linker<'a> {
    pub(super) fn note_request(&mut self, callee: &External<'a>, arguments: &Arguments<'a>) {
        if self.sources.language(arguments.spot.file) != Some(Language::JavaScript) {
            return;
        }
        let (owner, last) = callee.path.rsplit_once('.').unwrap_or_default();
        let verb = method_named(last);
        let is_method = verb.is_some() || matches!(last, "request" | "raw");
        // Each instance is made by a call, whose options it keeps.
        let path = if is_method { owner } else { &callee.path }
            .replace(".create()", "")
            .replace(".extend()", "")
            .replace("openapi-fetch()", "openapi-fetch");
        let Some(client) = CLIENTS
            .iter()
            .find(|client| client.names.contains(&path.as_str()))
        else {
            return self.note_request_by_table(last, arguments);
        };
        if path == "openapi-fetch" && !is_method {
            return;
        }
        let (url, options) = match self.force(&arguments.get(0)) {
            list if self.is_list(&list) => (
                self.items(&list).into_iter().next().unwrap_or_default(),
                Value::Nothing,
            ),
            table @ Value::Object(_) => (self.option(&table, "url"), table),
            url => (url, arguments.get(1)),
        };
        let methods = match verb {
            Some(verb) => vec![verb],
            // Its key need not be a URL, if it has a function of its own.
            None if client.only_gets
                && matches!(options, Value::Closure(..) | Value::Deferred(_)) =>
            {
                let _ = self.call(&options, Arguments::at(arguments.spot, vec![url]));
                return;
            }
            None if client.only_gets => vec!["GET"],
            None => self.methods_in(&options),
        };
        // The second argument of a write is its body.
        let own_options = Some(options).filter(|_| {
            verb.is_none() || (path != "axios" || matches!(verb, Some("GET" | "DELETE")))
        });
        let all_options = Vec::from_iter(
            own_options
                .into_iter()
                .chain(callee.calls.iter().rev().map(|made| made.get(0))),
        );
        let mut base = self
            .routers
            .client_base
            .clone()
            .filter(|_| callee.calls.is_empty() && path == "axios");
        for (options, key) in all_options
            .iter()
            .flat_map(|options| client.base_keys.iter().map(move |key| (options, key)))
            .rev()
        {
            match self.option(options, key) {
                Value::Nothing => {}
                Value::Unknown
                    if matches!(self.force(options), Value::Unknown) && callee.calls.is_empty() => {
                }
                value => base = Some(value),
            }
        }
        let is_absolute = self
            .flatten(&url)
            .iter()
            .any(|flat| flat.text.contains("://"));
        let url = match base.filter(|_| !is_absolute) {
            Some(base) => self.join(vec![
                ("baseURL", base),
                ("", Value::text("/", arguments.spot)),
                ("", url),
            ]),
            None => url,
        };
        // A form can only POST, so Laravel and others take the real method from this field.
        let may_be_disguised = methods == ["POST"]
            && whole_matches(self.sources.text(arguments.spot.file), "_method")
                .next()
                .is_some();
        self.add_call(if may_be_disguised { &WRITES } else { &methods }, &url);
    }

    /// An object that was not followed is taken for a client if its name says so, as in `this.http.get("/a")`.
    pub(super) fn note_request_by_name(&mut self, callee: &Expr, arguments: &Arguments<'a>) {
        let Some(url @ Value::Text(_)) = arguments.positional.first() else {
            return;
        };
        let last_word = |named: &Expr| words::in_name(named.last_name()).pop().unwrap_or_default();
        let has_handler = arguments
            .all()
            .any(|value| matches!(value, Value::Closure(..)));
        if has_handler || self.sources.language(arguments.spot.file) != Some(Language::JavaScript) {
            return;
        }
        let methods = match callee {
            Expr::Member(object, verb, _)
                if let Some(verb) = method_named(verb.trim_start_matches('$'))
                    && CLIENT_WORDS.contains(&last_word(object).as_str()) =>
            {
                vec![verb]
            }
            // As in `const authFetch = useFetch()`.
            Expr::Name(name) if last_word(callee) == "fetch" && !name.starts_with("use") => {
                self.methods_in(&arguments.get(1))
            }
            _ => return,
        };
        if self
            .flatten(url)
            .iter()
            .all(|flat| flat.text.starts_with('/'))
        {
            let url = self.join(vec![(GUESSED, Value::Unknown), ("", url.clone())]);
            self.add_call(&methods, &url);
        }
    }

    /// As in `axios.defaults.baseURL = "/api"`.
    pub(super) fn note_client_setting(&mut self, object: &External, name: &str, value: &Value<'a>) {
        if object.path == "axios.defaults" && name == "baseURL" {
            self.routers.client_base = Some(value.clone());
        }
    }

    /// A generated client hands a table with a `url` to code that is too general to follow.
    pub(super) fn note_request_by_table(&mut self, name: &str, arguments: &Arguments<'a>) {
        if self.sources.language(arguments.spot.file) != Some(Language::JavaScript) {
            return;
        }
        if let Some((verb, table @ Value::Object(_))) =
            method_named(name).zip(arguments.positional.first())
        {
            self.add_generated_call(&[verb], table);
        }
    }

    pub(super) fn add_generated_call(&mut self, methods: &[&str], table: &Value<'a>) {
        let url = [self.option(table, "url"), self.option(table, "path")]
            .into_iter()
            .find(|url| matches!(url, Value::Text(_)));
        let is_path = |linker: &mut Self, url: &Value<'a>| {
            linker
                .flatten(url)
                .iter()
                .all(|flat| flat.text.starts_with('/'))
        };
        if let Some(url) = url.filter(|url| is_path(self, url)) {
            let url = self.join(vec![(GENERATED, Value::Unknown), ("", url)]);
            self.add_call(methods, &url);
        }
    }

    pub(super) fn methods_in(&mut self, options: &Value<'a>) -> Vec<&'static str> {
        if let Value::Several(choices) = self.force(options) {
            return choices
                .iter()
                .flat_map(|choice| self.methods_in(choice))
                .collect();
        }
        match self.option(options, "method") {
            Value::Nothing => vec!["GET"],
            method => self
                .flatten(&method)
                .iter()
                .map(|flat| method_named(&flat.text).unwrap_or(ANY_METHOD))
                .collect(),
        }
    }

    fn add_call(&mut self, methods: &[&str], url: &Value<'a>) {
        let methods = match methods.contains(&ANY_METHOD) {
            true => vec![ANY_METHOD.to_owned()],
            false => IndexSet::<&str>::from_iter(methods.iter().copied())
                .into_iter()
                .map(str::to_owned)
                .collect(),
        };
        let mut readings = Vec::new();
        for Flat {
            text,
            first_hole,
            spots,
        } in self.flatten(url)
        {
            let end = start_of_query(&text);
            let written = with_unset_segments(&text[..end], &spots);
            let (base, path) = match written.strip_prefix(HOLE) {
                Some(rest) => (Base::Named(first_hole), after_base(rest)),
                None if first_hole.is_empty() => (Base::Origin, written),
                None => (Base::Named(first_hole), written),
            };
            // The last piece with a word in it is the one that this call wrote.
            let ends = spots.iter().skip(1).map(|(start, _)| *start).chain([end]);
            let has_word = |((start, _), next): &(&(usize, _), usize)| {
                text.get(*start..end.min(*next))
                    .is_some_and(|piece| piece.contains(char::is_alphabetic))
            };
            let spot = spots
                .iter()
                .zip(ends)
                .filter(has_word)
                .last()
                .map(|((_, spot), _)| *spot);
            // A wrapper that nothing was seen to call shows only its prefix.
            let is_only_prefix = methods == [ANY_METHOD]
                && path
                    .strip_suffix(HOLE)
                    .is_some_and(|start| !start.ends_with('/'));
            // So does one that is given a path which is not known.
            let has_no_word = path.split_once(HOLE).is_some_and(|(start, rest)| {
                start.ends_with(char::is_alphabetic)
                    && rest.contains('/')
                    && !rest.contains(char::is_alphabetic)
            });
            let spot = spot
                .filter(|_| !is_only_prefix && !has_no_word)
                .map(|last| self.whole_expression(&spots, last));
            // Two slashes may also come of a base that ends in one.
            let names_host = text.starts_with("//") && spots.iter().all(|(start, _)| *start != 1);
            let is_path = path.starts_with('/')
                && !names_host
                && !path.contains([' ', '\n'])
                && !path.contains("://");
            if let Some(spot) = spot.filter(|_| is_path) {
                let segments =
                    path.split('/')
                        .filter(|segment| !segment.is_empty())
                        .map(|segment| match segment.starts_with(['{', ':']) {
                            true => format!("/{COMPUTED}"),
                            false => format!("/{}", with_one_mark_for_holes(segment)),
                        });
                let (path, package) = (
                    segments.collect(),
                    self.nearest_with(spot.file, &["package.json"]).to_owned(),
                );
                readings.push(Call {
                    methods: methods.clone(),
                    path,
                    base,
                    other_paths: Vec::new(),
                    is_choice: false,
                    place: self.place(spot),
                    package,
                });
            }
        }
        for call in &readings {
            let is_other = |other: &&Call| {
                other.path != call.path
                    && other.base == call.base
                    && !is_beside(&other.place, &call.place)
            };
            self.facts.calls.push(Call {
                other_paths: readings
                    .iter()
                    .filter(is_other)
                    .map(|other| other.path.clone())
                    .collect(),
                is_choice: readings.iter().any(|other| other.path != call.path),
                ..call.clone()
            });
        }
    }

    /// The place of the last piece, and of those before it that are written in one go with it.
    fn whole_expression(&self, spots: &[(usize, Spot)], last: Spot) -> Spot {
        let text = self.sources.text(last.file);
        let mut whole = last;
        for (_, spot) in spots
            .iter()
            .rev()
            .skip_while(|(_, spot)| *spot != last)
            .skip(1)
        {
            let between = text
                .get(spot.at.end..whole.at.start)
                .filter(|_| spot.file == last.file);
            if !between.is_some_and(|between| {
                !between.contains(['\n', ';', ','])
                    && (between.starts_with("${") || between.contains('+'))
            }) {
                break;
            }
            whole.at.start = spot.at.start;
        }
        whole
    }

    pub(super) fn finish_calls(&mut self) {
        let calls = IndexSet::<Call>::from_iter(self.facts.calls.drain(..));
        // One line may have been read in several ways. A generated client's table says the most.
        let rank = |call: &Call| match &call.base {
            Base::Named(name) if name == GENERATED => 0,
            Base::Named(name) if name == GUESSED => 2,
            _ => 1,
        };
        let mut best = HashMap::new();
        for call in &calls {
            let known = best.entry(call.place.clone()).or_insert(rank(call));
            *known = rank(call).min(*known);
        }
        let is_kept = |call: &Call| {
            crate::select::is_searched(&call.place.file) && rank(call) == best[&call.place]
        };
        self.facts.calls = calls.into_iter().filter(is_kept).collect();
        self.facts.calls.sort_by(|a, b| a.place.cmp(&b.place));
    }
}

fn with_one_mark_for_holes(segment: &str) -> String {
    let mut chars = Vec::from_iter(segment.chars());
    chars.dedup_by(|next, last| [*next, *last] == [HOLE; 2]);
    String::from_iter(chars).replace(HOLE, COMPUTED)
}

/// Whether two paths are each written out in one piece of code, as in `isNew ? "/a" : "/b"`.
fn is_beside(left: &Place, right: &Place) -> bool {
    left.file == right.file
        && left.start != right.start
        && left.line.abs_diff(right.line) <= NEARBY_LINES
}

/// What follows a base may still be a part of it, as in `${protocol}//${host}:${port}${folder}api/a`.
fn after_base(rest: &str) -> String {
    let host = rest
        .strip_prefix("//")
        .filter(|host| host.starts_with(HOLE));
    let rest = host.unwrap_or(rest).trim_start_matches(HOLE);
    let port = rest.strip_prefix(':').filter(|port| !port.starts_with('/'));
    match port.map_or(rest, |port| {
        port.trim_start_matches(|char: char| char == HOLE || char.is_ascii_digit())
    }) {
        path if host.is_some() => format!("/{}", path.trim_start_matches([HOLE, '/'])),
        // The base may end in the slash.
        path if path.starts_with(char::is_lowercase) => format!("/{path}"),
        path => path.to_owned(),
    }
}

/// The `?` may itself be computed, as in `${separator}page=1`.
fn start_of_query(url: &str) -> usize {
    let plain = url.find(['?', '#', '&']).unwrap_or(url.len());
    let before_value = url[..plain]
        .find('=')
        .and_then(|at| url[..at].rfind([HOLE, '/']));
    before_value
        .filter(|at| url[*at..].starts_with(HOLE))
        .unwrap_or(plain)
}

/// An empty text in the place of a segment is the first value of something that is set later.
fn with_unset_segments(url: &str, spots: &[(usize, Spot)]) -> String {
    let starts = Vec::from_iter(spots.iter().map(|(start, _)| *start).chain([url.len()]));
    let empty = starts
        .windows(2)
        .filter(|pair| pair[0] == pair[1])
        .map(|pair| pair[0]);
    let is_segment = |at: &usize| {
        url.split_at_checked(*at).is_some_and(|(before, after)| {
            before.contains(char::is_alphabetic)
                && before.ends_with('/')
                && (after.is_empty() || after.starts_with('/'))
        })
    };
    let mut filled = url.to_owned();
    empty
        .filter(is_segment)
        .rev()
        .for_each(|at| filled.insert(at, HOLE));
    filled
}
