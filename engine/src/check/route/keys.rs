//! What a route claim can say.

use std::sync::Arc;

use indexmap::IndexMap;

use super::template::{Spot, Template};
use super::{METHODS, Server};
use crate::claim::About;
use crate::manifest::values::{Between, Period};
use crate::manifest::{Entry, Hint, Keys, List, Setting};
use crate::source::Span;
use crate::words;

pub const ABOUT: About = About {
    table: "What a server serves, each as \"METHOD /path\" with `{id}` or `:id` parameters",
    keys: &[
        ("status", "The reply has this status, or one of these"),
        ("served", "false: the server does not serve it"),
        ("contains", "The first 1 MiB of the body has this text"),
        (
            "max_latency",
            "The reply comes within this time, such as \"300ms\"",
        ),
        ("server", "Which [server], where there are several"),
        (
            "params",
            "Values for the path's parameters, of records that exist",
        ),
        (
            "base_path",
            "What stands before the path, unless the server's URL ends in it",
        ),
        ("send", "true: with --allow-writes, this write is sent"),
    ],
};

/// What an API document says of an operation.
#[derive(Clone, Default)]
pub(crate) struct Operation {
    /// Values to try for each path parameter.
    pub likely: IndexMap<String, Vec<String>>,
    pub promises_json: bool,
}

/// What is claimed of the reply, beyond that there is one.
#[derive(Default)]
pub(super) struct Expected {
    pub status: Option<List<Between<100, 599>>>,
    pub contains: Option<Setting<String>>,
    pub max_latency: Option<Setting<Period>>,
}

impl Expected {
    pub fn is_anything(&self) -> bool {
        self.status.is_some() || self.contains.is_some() || self.max_latency.is_some()
    }

    pub fn needle(&self) -> Option<&str> {
        self.contains.as_ref().map(|text| text.get().as_str())
    }
}

pub struct RouteClaim {
    pub(super) name: Setting<String>,
    pub(super) span: Span,
    pub(super) method: &'static str,
    pub(super) has_parameters: bool,
    pub(super) server: Arc<Server>,
    /// What of the base path the server's URL lacks.
    pub(super) base: String,
    /// The paths to try; never empty.
    pub(super) spots: Vec<Spot>,
    /// The parameters that the claim gives no value for.
    pub(super) made_up: Vec<String>,
    pub(super) promises_json: bool,
    pub(super) expected: Expected,
    /// The place of `served = false`.
    pub(super) unserved: Option<Span>,
    pub(super) send: bool,
}

pub fn read(keys: &mut Keys, entry: &mut Entry) -> Option<RouteClaim> {
    let expected = Expected {
        status: keys.some("status"),
        contains: keys.take("contains"),
        max_latency: keys.take("max_latency"),
    };
    let unserved = keys
        .take::<bool>("served")
        .filter(|served| !served.get())
        .map(|served| served.span);
    let send = keys.plain("send").unwrap_or(false);
    let params = keys.table::<String>("params");
    let base = keys.shown("base_path").unwrap_or_default();
    let subject = read_subject(keys, entry);
    let server = choose_server(keys, entry, subject.is_some());
    let ((method, template), server) = (subject?, server?);
    keys.inherit_unset(&server.unset);
    // Those of an import or of the defaults are meant for many routes.
    if keys.has_own("params") && !entry.imported {
        refuse_unknown_params(keys, &params, &template);
    }

    let operation = if let Hint::Operation(operation) = entry.hint {
        operation
    } else {
        &Operation::default()
    };
    let base = server
        .missing_base(&format!("/{}", base.trim_start_matches('/')))
        .to_owned();
    let mut spots = template.fill(&base, &params, &operation.likely);
    if let Some(shown) = entry.subject.hidden_as() {
        spots
            .iter_mut()
            .for_each(|spot| spot.hide_as(shown.rsplit(' ').next().unwrap_or_default()));
    }
    let mut claim = RouteClaim {
        name: entry.subject.clone(),
        span: entry.span,
        method,
        has_parameters: template.parameters().next().is_some(),
        made_up: template
            .parameters()
            .filter(|name| !params.contains_key(*name))
            .map(str::to_owned)
            .collect(),
        promises_json: operation.promises_json,
        server,
        base,
        spots,
        expected,
        unserved,
        send,
    };
    if let Some(reason) = claim.why_no_reply() {
        claim.expected = Expected::default();
        if !entry.imported {
            keys.refuse(&reason, &["status", "contains", "max_latency"]);
        }
    }
    Some(claim)
}

impl RouteClaim {
    pub(super) fn is_write(&self) -> bool {
        !["GET", "HEAD", "OPTIONS"].contains(&self.method)
    }

    /// What keeps it from ever having a reply of its own to judge.
    fn why_no_reply(&self) -> Option<String> {
        if self.unserved.is_some() {
            return Some("`served = false`".to_owned());
        }
        (self.is_write() && !self.send)
            .then(|| format!("a {} that lacks `send = true`", self.method))
    }
}

fn refuse_unknown_params(
    keys: &mut Keys,
    params: &IndexMap<String, Setting<String>>,
    template: &Template,
) {
    for (name, value) in params
        .iter()
        .filter(|(name, _)| !template.parameters().any(|known| known == *name))
    {
        let help = words::suggest(name, template.parameters());
        keys.invalid(
            value.span,
            format!("the path has no parameter `{name}`"),
            help,
        );
    }
}

fn read_subject(keys: &mut Keys, entry: &Entry) -> Option<(&'static str, Template)> {
    let subject = &entry.subject;
    let (method, path) = subject
        .get()
        .trim()
        .split_once(char::is_whitespace)
        .unwrap_or((subject.get(), ""));
    let parsed = match METHODS
        .into_iter()
        .find(|known| known.eq_ignore_ascii_case(method))
    {
        Some(method) => Template::parse(path.trim()).map(|template| (method, template)),
        None => Err("it does not start with an HTTP method"),
    };
    let help = "write it as \"GET /users/{id}\"; the host goes in a [server] table";
    parsed
        .map_err(|why| {
            keys.invalid(
                entry.span,
                format!("`{subject}` is not a route: {why}"),
                help,
            )
        })
        .ok()
}

fn choose_server(keys: &mut Keys, entry: &Entry, is_route: bool) -> Option<Arc<Server>> {
    let servers = &entry.scope.servers;
    let names = || servers.keys().map(String::as_str);
    // One problem for all the routes of a document, and not one for each.
    let place = if entry.imported {
        entry.imported_at
    } else {
        entry.span
    };
    match keys.take::<String>("server") {
        Some(name) if servers.contains_key(name.get()) => return servers.get(name.get()).cloned(),
        Some(name) => keys.invalid(
            name.span,
            format!("there is no server `{name}`"),
            words::suggest(name.get(), names()),
        ),
        None if servers.len() == 1 => return servers.values().next().cloned(),
        None if !is_route || keys.has("server") => {}
        None if servers.is_empty() => {
            keys.invalid(
                place,
                "a route needs a server",
                "add a [server.api] table with a `url`, or pass --base-url",
            );
        }
        None => {
            let help = format!(
                "set `server` to {}",
                words::one_of(names().map(|name| format!("\"{name}\"")))
            );
            keys.invalid(
                place,
                "there are several servers, and the route names none",
                help,
            );
        }
    }
    None
}
