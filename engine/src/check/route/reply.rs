//! Judging a route: whether it is served, and what is claimed of its reply.

use serde_json::json;

use super::RouteClaim;
use super::decide::{Doubt, Ghost, Ruling};
use super::probe::{Exchange, Probe, Stop, if_comparable};
use crate::code::Code;
use crate::finding::{Finding, Judgement, Plane};
use crate::observe::http::{Failure, Turn};
use crate::{secret, words};

/// The reply's headers that evidence may hold. Others, such as cookies, may be secret.
#[rustfmt::skip]
const SHOWN_HEADERS: &[&str] = &[
    "access-control-allow-origin", "allow", "cache-control", "content-security-policy", "content-type",
    "referrer-policy", "server", "strict-transport-security", "x-content-type-options", "x-frame-options",
    "x-powered-by",
];

impl RouteClaim {
    pub(super) fn judge_at(&self, probe: Probe) -> Result<Judgement, Stop> {
        if self.is_write() && self.send && probe.seen.allow_writes {
            return self.judge_sent(probe);
        }
        if !self.is_write() {
            let own = self.read(probe)?;
            // A claimed status, or a claimed text that is there, decides without the controls.
            if self.expected.status.is_some()
                || (own.reply.is_success() && own.reply.has_needle == Some(true))
            {
                return Ok(self.evidence(&own).with(self.judge_status(&own, probe)?));
            }
        }
        let decision = self.decide(probe)?;
        let mut findings = Vec::from_iter(self.served_finding(&decision, probe)?);
        let own = &decision.read.own;
        match decision.ruling {
            Ruling::Served if self.is_write() && self.expected.is_anything() => {
                findings.push(
                    self.cannot_tell("it is served, but was not sent")
                        .help("pass --allow-writes to send it"),
                );
            }
            Ruling::Served
                if self.is_about_made_up_value(own) && self.expected.contains.is_some() =>
            {
                findings.push(self.undecided(Doubt::MadeUpValue, own.reply.status));
            }
            Ruling::Served => findings.extend(self.judge_content(own)),
            // Whatever answers, the text is not in it.
            Ruling::Undecided(Doubt::CatchAll) if own.reply.has_needle == Some(false) => {
                findings = self.judge_content(own)
            }
            _ => {}
        }
        Ok(self.evidence(own).with(findings))
    }

    fn is_about_made_up_value(&self, own: &Exchange) -> bool {
        !self.made_up.is_empty() && matches!(own.reply.status, 400 | 404 | 410 | 422)
    }

    fn judge_status(&self, own: &Exchange, probe: Probe) -> Result<Vec<Finding>, Stop> {
        let (name, found) = (&self.name, own.reply.status);
        let Some(claimed) = self
            .expected
            .status
            .as_ref()
            .filter(|claimed| !claimed.values().any(|status| status.0 == found))
        else {
            let mut findings = self.judge_content(own);
            let is_alike = || probe.same(own.reply, &probe.control(own.method, 0)?);
            if !self.is_write()
                && !own.reply.is_not_found()
                && if_comparable(is_alike())? == Some(true)
            {
                let message = format!("`{name}` answers {found}, but so does a made-up path");
                findings.push(Finding::new(Code::RouteCatchAll, message).usual_help());
            }
            return Ok(findings);
        };
        if found == 429 {
            return Err(Stop::Failed(Failure::turned_away(found)));
        }
        if self.is_about_made_up_value(own)
            && !if_comparable(self.decide(probe))?
                .is_some_and(|it| matches!(it.ruling, Ruling::Ghost(_)))
        {
            return Ok(vec![self.undecided(Doubt::MadeUpValue, found)]);
        }
        let help = match found {
            300..=399 => {
                "redirects are not followed: claim this status, or the path that it leads to"
            }
            401 | 403 => "give the server a token under `headers`, or claim this status",
            404 | 405 | 410 => {
                "the route may have moved or gone: correct the path, or restore the route"
            }
            500.. => Code::RouteBroken.remedy(),
            _ => Code::RouteStatus.remedy(),
        };
        let finding = Finding::new(
            Code::RouteStatus,
            format!(
                "`{name}` answers {found}, not {}",
                words::one_of(claimed.iter())
            ),
        );
        Ok(vec![
            self.repeatable(
                finding
                    .at(claimed.span)
                    .label(format!("it answers {found}"))
                    .help(help),
                own,
            ),
        ])
    }

    fn judge_content(&self, own: &Exchange) -> Vec<Finding> {
        let (name, reply) = (&self.name, own.reply);
        let body = self
            .expected
            .contains
            .as_ref()
            .and_then(|text| match reply.has_needle {
                Some(true) => None,
                Some(false) => Some(
                    Finding::new(
                        Code::RouteBody,
                        format!("the body of `{name}` does not contain `{text}`"),
                    )
                    .at(text.span)
                    .label(format!("not in the {} reply", reply.status))
                    .usual_help(),
                ),
                None => Some(
                    self.cannot_tell(
                        "the text is not in the part of the body that was read (at most 1 MiB)",
                    )
                    .at(text.span),
                ),
            });
        let slow = self
            .expected
            .max_latency
            .as_ref()
            .filter(|most| reply.latency > most.get().0)
            .map(|most| {
                let took = words::duration(reply.latency);
                Finding::new(
                    Code::RouteSlow,
                    format!("`{name}` took {took}, more than {most}"),
                )
                .at(most.span)
                .label(format!("it took {took}"))
                .usual_help()
            });
        body.into_iter()
            .chain(slow)
            .map(|finding| self.repeatable(finding, own))
            .collect()
    }

    /// A write with both switches on. It is sent once, and only safe requests are sent beside it.
    fn judge_sent(&self, probe: Probe) -> Result<Judgement, Stop> {
        let needle = self.expected.needle();
        let own = probe.send(
            Turn::Write(self.span.start),
            self.method,
            &probe.spot.target(),
            needle,
        )?;
        if self.expected.status.is_some() {
            return Ok(self.evidence(&own).with(self.judge_status(&own, probe)?));
        }
        let mut decision = self.decide(probe)?;
        let control = &decision.read.control;
        let is_like_control = probe.same(own.reply, control)?
            || (!own.reply.is_success() && own.reply.status == control.reply.status);
        decision.ruling = match (own.reply.status, decision.ruling) {
            (405 | 501, _) => Ruling::Ghost(Ghost::MethodRefused),
            (429, ruling) => ruling,
            (500.., _) => Ruling::Broken,
            (404 | 410, Ruling::Undecided(_)) if self.made_up.is_empty() => {
                Ruling::Ghost(Ghost::NotFound)
            }
            (404 | 410, Ruling::Undecided(_)) => Ruling::Undecided(Doubt::MadeUpValue),
            // A check that every write meets, such as one for CSRF, answers before any route does.
            (401 | 403 | 404 | 410, ruling) => ruling,
            (_, ruling) if is_like_control => ruling,
            _ => Ruling::Served,
        };
        (decision.read.own, decision.options) = (own.clone(), None);
        let content = if decision.ruling == Ruling::Served {
            self.judge_content(&own)
        } else {
            Vec::new()
        };
        Ok(self
            .evidence(&own)
            .with(self.served_finding(&decision, probe)?)
            .with(content))
    }

    fn evidence(&self, own: &Exchange) -> Judgement {
        let secrets = self.server.secrets();
        let header = |name: &&str| {
            Some((
                (*name).to_owned(),
                secret::mask(own.reply.headers.get(*name)?.to_str().ok()?, &secrets).into(),
            ))
        };
        let headers: serde_json::Map<_, _> = SHOWN_HEADERS.iter().filter_map(header).collect();
        let data = json!({
            "status": own.reply.status,
            "latency_ms": own.reply.latency.as_millis() as u64,
            "server": self.server.shown,
            "method": own.method,
            "path": own.path,
            "headers": headers,
        });
        Judgement::default().seen(Plane::Live, "http", data)
    }
}
