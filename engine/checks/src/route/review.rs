//! What shows only when all the routes of a server are seen together.

use indexmap::IndexMap;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::report::{Outcome, Status};

/// The fact that a route got a reply.
pub struct Answered {
    /// The server's shown URL.
    pub(super) server: String,
    /// For rules, if one may read it and it was read whole. The request's secrets are masked.
    pub body: Option<String>,
}

/// Says once that a server's URL is probably wrong, if none of its routes is served.
pub fn review(outcomes: &mut [Outcome]) {
    let mut by_server: IndexMap<String, Vec<&mut Outcome>> = IndexMap::new();
    for outcome in outcomes {
        let Some(Answered { server, .. }) = outcome.internal.facts.get() else {
            continue;
        };
        let server = server.clone();
        if outcome.status != Status::Unknown {
            by_server.entry(server).or_default().push(outcome);
        }
    }
    for (server, mut routes) in by_server {
        if routes.len() < 2 || !routes.iter().all(|route| is_ghost(route)) {
            continue;
        }
        let first = &mut routes[0];
        let message = format!("{server} serves none of its routes: the base URL is probably wrong");
        let mut finding = Finding::new(Code::RouteBaseUrl, message).usual_help();
        finding.location = first.location.clone();
        first.findings.push(finding);
    }
}

fn is_ghost(route: &Outcome) -> bool {
    route
        .findings
        .iter()
        .any(|finding| finding.code == Code::RouteGhost)
}
