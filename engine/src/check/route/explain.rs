//! The words for a route's findings: what decided it, and what to do next.

use super::decide::{Decision, Doubt, Ghost, Ruling};
use super::probe::{Compared, Exchange, Probe, Stop, if_comparable};
use super::{METHODS, RouteClaim};
use crate::code::Code;
use crate::finding::Finding;
use crate::observe::http::Failure;
use crate::words;

impl Exchange<'_> {
    pub fn allowed(&self) -> Option<Vec<&'static str>> {
        self.reply.allow.as_ref().map(|_| {
            METHODS
                .into_iter()
                .filter(|it| self.reply.allows(it) == Some(true))
                .collect()
        })
    }

    fn describe(&self) -> String {
        let allow = self
            .allowed()
            .map(|methods| format!(" (Allow: {})", methods.join(", ")))
            .unwrap_or_default();
        format!(
            "{} {} -> {}{allow}",
            self.method, self.path, self.reply.status
        )
    }
}

impl RouteClaim {
    /// Adds the request behind a finding, as a command.
    pub(super) fn repeatable(&self, finding: Finding, exchange: &Exchange) -> Finding {
        finding.detail(format!(
            "repeat: {}",
            self.server.curl(exchange.method, &exchange.path)
        ))
    }

    fn with_exchanges(&self, finding: Finding, decision: &Decision) -> Finding {
        let by_options = self.is_write() || decision.ruling == Ruling::Ghost(Ghost::NotInAllow);
        let deciding = decision
            .options
            .as_ref()
            .filter(|_| by_options)
            .unwrap_or(&decision.read);
        let line = format!(
            "seen: {}; made-up {}",
            deciding.own.describe(),
            deciding.control.describe()
        );
        self.repeatable(finding.detail(line), &deciding.own)
    }

    pub(super) fn served_finding(
        &self,
        decision: &Decision,
        probe: Probe,
    ) -> Result<Option<Finding>, Stop> {
        let (name, status) = (&self.name, decision.read.own.reply.status);
        let finding = match (decision.ruling, &self.unserved) {
            (Ruling::Ghost(_), Some(_)) => return Ok(None),
            (Ruling::Served, None) => {
                let message = decision
                    .redirected
                    .as_ref()
                    .map(|to| format!("`{name}` is served at `{to}`, after a redirect"));
                return Ok(
                    message.map(|message| Finding::new(Code::RouteRedirect, message).usual_help())
                );
            }
            (Ruling::Broken, Some(_)) if !decision.read.differs => {
                self.undecided(Doubt::Guard, status)
            }
            (Ruling::Served | Ruling::Broken, Some(span)) => Finding::new(
                Code::RouteUnexpected,
                format!("`{name}` is served, and is claimed not to be"),
            )
            .at(*span)
            .label("it is served")
            .usual_help(),
            (Ruling::Broken, None) => {
                Finding::new(Code::RouteBroken, format!("`{name}` answers {status}"))
                    .label(format!("it answers {status}"))
                    .help(match self.made_up.as_slice() {
                        [] => Code::RouteBroken.remedy().to_owned(),
                        _ => format!(
                            "look in the server's log; if the made-up value upsets it, {}",
                            self.give_values()
                        ),
                    })
            }
            (Ruling::Ghost(ghost), None) => self.ghost(ghost, decision, probe)?,
            (Ruling::Undecided(doubt), _) => self.undecided(doubt, status),
        };
        Ok(Some(self.with_exchanges(finding, decision)))
    }

    fn ghost(&self, ghost: Ghost, decision: &Decision, probe: Probe) -> Result<Finding, Stop> {
        let listing = decision
            .options
            .as_ref()
            .map_or(&decision.read.own, |options| &options.own);
        let takes = listing
            .allowed()
            .map(|methods| format!("the path takes {}", words::all_of(methods)));
        let remove = Code::RouteGhost.remedy();
        let (label, help) = match ghost {
            Ghost::NotFound => (
                "it is answered as a made-up path is".to_owned(),
                self.near_path(probe)?,
            ),
            Ghost::FallbackPage => (
                "it gets the HTML page that any path gets, not JSON".to_owned(),
                self.near_path(probe)?,
            ),
            Ghost::MethodRefused => (
                takes.unwrap_or_else(|| format!("the path refuses {}", self.method)),
                None,
            ),
            Ghost::NotInAllow => {
                let shared = "where two routers share a path, `Allow` may list only the first: then set `skip` or `send`";
                (
                    takes.unwrap_or_default(),
                    Some(format!("{remove}; {shared}")),
                )
            }
        };
        let message = format!("`{}` is not served by {}", self.name, self.server.shown);
        Ok(Finding::new(Code::RouteGhost, message)
            .label(label)
            .help(help.unwrap_or_else(|| remove.to_owned())))
    }

    /// Help for a ghost whose path is served with a small difference.
    fn near_path(&self, probe: Probe) -> Result<Option<String>, Stop> {
        let spot = probe.spot;
        let other_base = match self.base.as_str() {
            "" if spot.path.starts_with("/api") => None,
            "" => spot
                .rebased("", "/api")
                .map(|spot| (spot, "add `/api` to the server's URL")),
            base => spot
                .rebased(base, "")
                .map(|spot| (spot, "the base path is not in use: set `base_path = \"\"`")),
        };
        let near: Vec<_> = spot
            .twin()
            .map(|spot| (spot, "the final slash differs"))
            .into_iter()
            .chain(other_base)
            .collect();
        let looks: Vec<_> = near
            .iter()
            .map(|(spot, _)| if_comparable(Probe { spot, ..probe }.compare("GET")))
            .collect();
        for ((spot, why), look) in near.iter().zip(looks) {
            let is_served = |read: Compared| {
                read.differs && !read.own.reply.is_not_found() && read.own.reply.location.is_none()
            };
            if look?.is_some_and(is_served) {
                return Ok(Some(format!(
                    "`{}` is served: {why}",
                    spot.show(&spot.path)
                )));
            }
        }
        Ok(None)
    }

    fn give_values(&self) -> String {
        let values: Vec<_> = self
            .made_up
            .iter()
            .map(|name| format!("{name} = …"))
            .collect();
        format!(
            "name a record that exists: `params = {{ {} }}`",
            values.join(", ")
        )
    }

    pub(super) fn undecided(&self, doubt: Doubt, status: u16) -> Finding {
        let (why, help) = match doubt {
            Doubt::Guard if (300..400).contains(&status) => (
                format!("the server redirects ({status}) any path alike"),
                "use the URL that it redirects to, or give the server a session or a token under `headers`".to_owned(),
            ),
            Doubt::Guard => (
                format!("the server answers {status} to any path"),
                "give the server a token: `headers = { Authorization = \"Bearer ${env:TOKEN}\" }`".to_owned(),
            ),
            Doubt::CatchAll => {
                ("a made-up path gets the same reply".to_owned(), Code::RouteCatchAll.remedy().to_owned())
            }
            Doubt::MadeUpValue => {
                (format!("a made-up value gets {status}, as a missing record would"), self.give_values())
            }
            Doubt::OwnNotFound => (
                format!("it answers {status}, but not as a made-up path does"),
                format!("look at the reply; if it is the route's own, claim `status = {status}`"),
            ),
            Doubt::Write => (
                "the server does not list every method that a path takes".to_owned(),
                "only sending it would tell: against a test server, set `send = true` and pass --allow-writes"
                    .to_owned(),
            ),
        };
        self.cannot_tell(&why).help(help)
    }

    pub(super) fn cannot_tell(&self, why: &str) -> Finding {
        Finding::new(
            Code::RouteUndecided,
            format!("cannot tell whether `{}` holds: {why}", self.name),
        )
    }

    pub(super) fn unreachable(&self, failure: &Failure) -> Finding {
        let cause = &failure.cause;
        if failure.is_of_server() {
            return Finding::new(
                Code::RouteUnreachable,
                format!("{} does not answer: {cause}", self.server.shown),
            )
            .at(self.server.span)
            .label(cause)
            .usual_help();
        }
        Finding::new(
            Code::RouteUnreachable,
            format!("`{}` got no answer: {cause}", self.name),
        )
        .label(cause)
        .help("look in the server's log, or raise the server's `timeout`")
    }
}
