//! Claims that a server serves a method on a path.

mod decide;
mod explain;
mod probe;
mod reply;
mod server;
pub(crate) mod template;

use std::sync::Arc;

use indexmap::IndexMap;

use self::decide::Claimed;
pub(crate) use self::explain::METHODS;
use self::probe::{Probe, Stop};
pub(crate) use self::server::{Server, read_ca_file};
use self::template::{Spot, Template};
use crate::claim::Check;
use crate::code::Code;
use crate::finding::{Finding, Judgement};
use crate::manifest::values::{Between, Period};
use crate::manifest::{Entry, Hint, Keys, List, Setting};
use crate::observe::http::Client;
use crate::observe::{Observations, Pending};
use crate::report::{Outcome, Status};
use crate::source::Span;
use crate::words;

/// What an API document says of an operation.
#[derive(Clone, Default)]
pub(crate) struct Operation {
    /// Values to try for each path parameter.
    pub likely: IndexMap<String, Vec<String>>,
    pub promises_json: bool,
}

pub struct RouteClaim {
    name: Setting<String>,
    span: Span,
    method: &'static str,
    template: Template,
    server: Arc<Server>,
    /// What of the base path the server's URL lacks.
    base: String,
    /// The paths to try; never empty.
    spots: Vec<Spot>,
    /// The parameters that the claim gives no value for.
    made_up: Vec<String>,
    operation: Operation,
    status: Option<List<Between<100, 599>>>,
    /// The place of `served = false`.
    unserved: Option<Span>,
    contains: Option<Setting<String>>,
    max_latency: Option<Setting<Period>>,
    send: bool,
}

pub fn read(keys: &mut Keys, entry: &mut Entry) -> Option<RouteClaim> {
    let (status, contains, max_latency) = (keys.some("status"), keys.take("contains"), keys.take("max_latency"));
    let unserved = keys.take::<bool>("served").filter(|served| !served.get()).map(|served| served.span);
    let send = keys.plain("send").unwrap_or(false);
    let params = keys.table::<String>("params");
    let base = keys.shown("base_path").unwrap_or_default();
    let subject = read_subject(keys, entry);
    let server = choose_server(keys, entry, subject.is_some());
    let ((method, template), server) = (subject?, server?);
    keys.inherit_unset(&server.unset);

    let operation = if let Hint::Operation(operation) = entry.hint { operation.clone() } else { Operation::default() };
    for (name, value) in params.iter().filter(|_| keys.has_own("params") && !entry.imported).collect::<Vec<_>>() {
        if !template.parameters().any(|known| known == name) {
            keys.invalid(
                value.span,
                format!("the path has no parameter `{name}`"),
                words::suggest(name, template.parameters()),
            );
        }
    }
    let base = server.missing_base(&format!("/{}", base.trim_start_matches('/'))).to_owned();
    let mut spots = template.fill(&base, &params, &operation.likely);
    if let Some(shown) = entry.subject.hidden_as() {
        spots.iter_mut().for_each(|spot| spot.hide_as(shown.rsplit(' ').next().unwrap_or_default()));
    }
    let made_up = template.parameters().filter(|name| !params.contains_key(*name)).map(str::to_owned).collect();
    let (name, span) = (entry.subject.clone(), entry.span);
    let mut claim = RouteClaim {
        name,
        span,
        method,
        template,
        server,
        base,
        spots,
        made_up,
        operation,
        status,
        unserved,
        contains,
        max_latency,
        send,
    };
    let reason = match () {
        () if claim.unserved.is_some() => "`served = false`".to_owned(),
        () if claim.is_write() && !claim.send => format!("a {method} that lacks `send = true`"),
        () => return Some(claim),
    };
    // Those that come from defaults are meant for the other routes.
    if !entry.imported {
        keys.refuse(&reason, &["status", "contains", "max_latency"]);
    }
    (claim.status, claim.contains, claim.max_latency) = (None, None, None);
    Some(claim)
}

fn read_subject(keys: &mut Keys, entry: &Entry) -> Option<(&'static str, Template)> {
    let subject = &entry.subject;
    let (method, path) = subject.get().trim().split_once(char::is_whitespace).unwrap_or((subject.get(), ""));
    let parsed = match METHODS.into_iter().find(|known| known.eq_ignore_ascii_case(method)) {
        Some(method) => Template::parse(path.trim()).map(|template| (method, template)),
        None => Err("it does not start with an HTTP method"),
    };
    let help = "write it as \"GET /users/{id}\"; the host goes in a [server] table";
    parsed.map_err(|why| keys.invalid(entry.span, format!("`{subject}` is not a route: {why}"), help)).ok()
}

fn choose_server(keys: &mut Keys, entry: &Entry, is_route: bool) -> Option<Arc<Server>> {
    let servers = &entry.scope.servers;
    let names = || servers.keys().map(String::as_str);
    // One problem for all the routes of a document, and not one for each.
    let place = if entry.imported { entry.imported_at } else { entry.span };
    match keys.take::<String>("server") {
        Some(name) if servers.contains_key(name.get()) => return servers.get(name.get()).cloned(),
        Some(name) => {
            keys.invalid(name.span, format!("there is no server `{name}`"), words::suggest(name.get(), names()))
        }
        None if servers.len() == 1 => return servers.values().next().cloned(),
        None if !is_route || keys.has("server") => {}
        None if servers.is_empty() => {
            keys.invalid(place, "a route needs a server", "add a [server.api] table with a `url`, or pass --base-url");
        }
        None => {
            let help = format!("set `server` to {}", words::one_of(names().map(|name| format!("\"{name}\""))));
            keys.invalid(place, "there are several servers, and the route names none", help);
        }
    }
    None
}

impl Check for RouteClaim {
    fn announce(&self, seen: &mut Observations, selected: bool) {
        if selected {
            seen.clients.entry(self.server.id).or_insert_with(|| Client::new(self.server.endpoint.clone()));
            seen.announce::<Claimed>().spots.entry(self.server.id).or_default().insert(self.spots[0].clone());
        }
    }

    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        match self.judge_at(Probe { server: &self.server, spot: &self.spots[0], seen }) {
            Ok(judgement) => Ok(judgement),
            Err(Stop::Pending(pending)) => Err(pending),
            Err(Stop::Failed(failure)) => Ok(self.unreachable(&failure).into()),
            Err(Stop::Incomparable(why)) => {
                Ok(self.cannot_tell(&why).help("claim its `status`, which needs no comparison").into())
            }
        }
    }
}

/// Says once that a server's URL is probably wrong, where none of its routes is served.
pub(super) fn review(outcomes: &mut [Outcome]) {
    let is_ghost = |outcome: &Outcome| outcome.findings.iter().any(|finding| finding.code == Code::RouteGhost);
    let mut by_server: IndexMap<String, Vec<usize>> = IndexMap::new();
    for (at, outcome) in
        outcomes.iter().enumerate().filter(|(_, it)| it.kind == "route" && it.status != Status::Unknown)
    {
        let server = outcome.evidence.first().and_then(|evidence| evidence.data["server"].as_str());
        by_server.entry(server.unwrap_or_default().to_owned()).or_default().push(at);
    }
    for (server, routes) in by_server {
        if routes.len() > 1 && routes.iter().all(|at| is_ghost(&outcomes[*at])) {
            let first = &mut outcomes[routes[0]];
            let finding = Finding::new(
                Code::RouteBaseUrl,
                format!("{server} serves none of its routes: the base URL is probably wrong"),
            )
            .help("check the port, and whether a base path such as /api/v1 is missing");
            first.findings.push(Finding { location: first.location.clone(), ..finding });
        }
    }
}
