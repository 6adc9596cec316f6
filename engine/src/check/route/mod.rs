//! Claims that a server serves a method on a path.

mod decide;
mod explain;
mod keys;
mod probe;
mod reply;
mod server;
pub(crate) mod template;

use indexmap::IndexMap;

use self::decide::Claimed;
pub(crate) use self::keys::Operation;
use self::keys::RouteClaim;
pub use self::keys::{ABOUT, read};
use self::probe::{Probe, Stop};
pub(crate) use self::server::Server;
use crate::claim::Check;
use crate::code::Code;
use crate::finding::{Finding, Judgement};
use crate::observe::http::Client;
use crate::observe::{Observations, Pending};
use crate::report::{Outcome, Status};

/// The methods that a route may name, and that a reply's `Allow` may be quoted with.
pub(crate) const METHODS: [&str; 9] = [
    "GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE", "TRACE", "QUERY",
];

impl Check for RouteClaim {
    fn announce(&self, seen: &mut Observations, selected: bool) {
        if selected {
            seen.clients
                .entry(self.server.id)
                .or_insert_with(|| Client::new(self.server.endpoint.clone()));
            seen.announce::<Claimed>()
                .spots
                .entry(self.server.id)
                .or_default()
                .insert(self.spots[0].clone());
        }
    }

    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        match self.judge_at(Probe {
            server: &self.server,
            spot: &self.spots[0],
            seen,
        }) {
            Ok(judgement) => Ok(judgement),
            Err(Stop::Pending(pending)) => Err(pending),
            Err(Stop::Failed(failure)) => Ok(self.unreachable(&failure).into()),
            Err(Stop::Incomparable(why)) => Ok(self
                .cannot_tell(&why)
                .help("claim its `status`, which needs no comparison")
                .into()),
        }
    }
}

/// Says once that a server's URL is probably wrong, where none of its routes is served.
pub(super) fn review(outcomes: &mut [Outcome]) {
    let is_ghost = |outcome: &Outcome| {
        outcome
            .findings
            .iter()
            .any(|finding| finding.code == Code::RouteGhost)
    };
    let mut by_server: IndexMap<String, Vec<usize>> = IndexMap::new();
    let is_judged_route =
        |outcome: &Outcome| outcome.kind == "route" && outcome.status != Status::Unknown;
    for (at, outcome) in outcomes
        .iter()
        .enumerate()
        .filter(|(_, outcome)| is_judged_route(outcome))
    {
        let server = outcome
            .evidence
            .first()
            .and_then(|evidence| evidence.data["server"].as_str());
        by_server
            .entry(server.unwrap_or_default().to_owned())
            .or_default()
            .push(at);
    }
    for (server, routes) in by_server {
        if routes.len() > 1 && routes.iter().all(|at| is_ghost(&outcomes[*at])) {
            let first = &mut outcomes[routes[0]];
            let message =
                format!("{server} serves none of its routes: the base URL is probably wrong");
            let finding = Finding::new(Code::RouteBaseUrl, message).usual_help();
            first.findings.push(Finding {
                location: first.location.clone(),
                ..finding
            });
        }
    }
}
