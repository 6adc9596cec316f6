//! What a claim expects of the reply: its status, a text in its body, and its latency.

use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::words;
use truth_observe::network::http::{Failure, Reply};

use super::decide::{Doubt, Presence};
use super::keys::RouteClaim;
use super::probe::{Exchange, Probe, Stop, if_comparable};
use crate::claim::values::{Between, Period};
use crate::claim::{Keys, List, Setting};

type Statuses = List<Between<100, 599>>;

#[derive(Default)]
pub struct Expected {
    pub status: Option<Statuses>,
    pub contains: Option<Setting<String>>,
    max_latency: Option<Setting<Period>>,
}

impl Expected {
    pub fn read(keys: &mut Keys) -> Self {
        Self {
            status: keys.non_empty_list("status"),
            contains: keys.take("contains"),
            max_latency: keys.take("max_latency"),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.status.is_none() && self.contains.is_none() && self.max_latency.is_none()
    }

    /// The text to look for in the body.
    pub fn needle(&self) -> Option<&str> {
        self.contains.as_ref().map(|text| text.get().as_str())
    }

    /// `None` if no text is expected, or if the reply does not show.
    pub fn is_text_in(&self, reply: &Reply) -> Option<bool> {
        reply.contains(self.needle()?)
    }
}

impl RouteClaim {
    /// Whether the reply may only say that a made-up value names no record.
    pub fn may_reject_made_up_value(&self, reply: &Reply) -> bool {
        self.has_made_up_values() && matches!(reply.status, 400 | 404 | 410 | 422)
    }

    /// Judges a reply that decides the claim without the decision table.
    pub fn judge_reply(&self, own: &Exchange, probe: Probe) -> Result<Vec<Finding>, Stop> {
        if let Some(claimed) = &self.expected.status
            && !claimed.values().any(|status| status.0 == own.reply.status)
        {
            return Ok(vec![self.judge_other_status(claimed, own, probe)?]);
        }
        let mut findings = self.judge_content(own);
        findings.extend(self.remark_on_catch_all(own, probe)?);
        Ok(findings)
    }

    fn remark_on_catch_all(&self, own: &Exchange, probe: Probe) -> Result<Option<Finding>, Stop> {
        if self.is_write() || own.reply.is_not_found() {
            return Ok(None);
        }
        let control = probe.control(own.method);
        let matches_control = control.and_then(|control| probe.matches(own.reply, &control));
        if if_comparable(matches_control)? != Some(true) {
            return Ok(None);
        }
        let name = &self.name;
        let status = own.reply.status;
        let message = format!("`{name}` answers {status}, but so does a made-up path");
        Ok(Some(
            Finding::new(Code::RouteCatchAll, message).usual_help(),
        ))
    }

    fn judge_other_status(
        &self,
        claimed: &Statuses,
        own: &Exchange,
        probe: Probe,
    ) -> Result<Finding, Stop> {
        let status = own.reply.status;
        if status == 429 {
            return Err(Stop::Failed(Failure::turned_away(status)));
        }
        if status == 401 && self.server.has_credentials() {
            let control = if_comparable(probe.control("GET"))?;
            if control.is_some_and(|control| control.reply.status == 401) {
                return Ok(self.with_curl(self.refused(), own));
            }
        }
        if self.may_reject_made_up_value(own.reply) {
            let decision = if_comparable(self.decide(probe))?;
            let is_ghost =
                decision.is_some_and(|decision| matches!(decision.presence, Presence::Ghost(_)));
            if !is_ghost {
                return Ok(self.undecided(Doubt::MadeUpValue, status));
            }
        }
        let name = &self.name;
        let wanted = words::one_of(claimed.iter());
        let finding = Finding::new(
            Code::RouteStatus,
            format!("`{name}` answers {status}, not {wanted}"),
        )
        .at(claimed.span)
        .label(format!("it answers {status}"))
        .help(help_for_status(status, self.server.has_credentials()));
        Ok(self.with_curl(self.with_excerpt(finding, own.reply), own))
    }

    /// Judges `contains` and `max_latency`.
    pub fn judge_content(&self, own: &Exchange) -> Vec<Finding> {
        let findings = [self.judge_body(own.reply), self.judge_latency(own.reply)];
        findings
            .into_iter()
            .flatten()
            .map(|finding| self.with_curl(finding, own))
            .collect()
    }

    fn judge_body(&self, reply: &Reply) -> Option<Finding> {
        let name = &self.name;
        let text = self.expected.contains.as_ref()?;
        let finding = match reply.contains(text.get()) {
            Some(true) => return None,
            Some(false) => {
                let message = format!("the body of `{name}` does not contain `{text}`");
                let finding = Finding::new(Code::RouteBody, message)
                    .label(format!("not in the {} reply", reply.status))
                    .usual_help();
                self.with_excerpt(finding, reply)
            }
            None if reply.is_encoded => self
                .cannot_tell("its body is compressed, and not with gzip")
                .help("ask for another form: `headers = { Accept-Encoding = \"gzip\" }`"),
            None => self.cannot_tell(
                "the text is not in the part of the body that was read (at most 1 MiB)",
            ),
        };
        Some(finding.at(text.span))
    }

    fn judge_latency(&self, reply: &Reply) -> Option<Finding> {
        let limit = self.expected.max_latency.as_ref()?;
        if reply.latency <= limit.get().0 {
            return None;
        }
        let name = &self.name;
        let took = words::duration(reply.latency);
        let finding = Finding::new(
            Code::RouteSlow,
            format!("`{name}` took {took}, more than {limit}"),
        )
        .at(limit.span)
        .label(format!("it took {took}"))
        .usual_help();
        Some(finding)
    }
}

fn help_for_status(status: u16, has_credentials: bool) -> &'static str {
    match status {
        300..=399 => "redirects are not followed: claim this status, or the path that it leads to",
        401 | 403 if has_credentials => {
            "the credentials under `headers` do not open this route: renew them, or claim this status"
        }
        401 | 403 => "give the server a token under `headers`, or claim this status",
        404 | 405 | 410 => {
            "the route may have moved or gone: correct the path, or restore the route"
        }
        500.. => Code::RouteBroken.remedy(),
        _ => Code::RouteStatus.remedy(),
    }
}
