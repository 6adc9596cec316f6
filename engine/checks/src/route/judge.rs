//! Judges a route: whether it is served, and whether its reply is the claimed one.

use serde_json::{Map, json};
use truth_model::attachment::Attachment;
use truth_model::finding::Finding;
use truth_model::judgement::{Judgement, Plane};
use truth_model::secret;
use truth_observe::Pending;
use truth_observe::network::http::Turn;
use truth_observe::workspace::Project;

use super::decide::{Decision, Doubt, Ghost, Presence};
use super::keys::RouteClaim;
use super::needles::Needles;
use super::path_aware::ClaimedPaths;
use super::probe::{Exchange, Probe, Stop};
use super::review::AnsweredBy;
use crate::claim::{Announcements, Check, Context};

/// The reply's headers that evidence may hold. Others, such as cookies, may be secret.
const SHOWN_HEADERS: &[&str] = &[
    "access-control-allow-origin",
    "allow",
    "cache-control",
    "content-security-policy",
    "content-type",
    "referrer-policy",
    "server",
    "strict-transport-security",
    "x-content-type-options",
    "x-frame-options",
    "x-powered-by",
];

impl Check for RouteClaim {
    fn announce(&self, announcements: &mut Announcements, _: &Project, is_selected: bool) {
        if is_selected {
            let claimed = announcements.get_or_default::<ClaimedPaths>();
            claimed.add(&self.server, &self.paths[0]);
            announcements.get_or_default::<Needles>().add(self);
        }
    }

    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let probe = Probe {
            server: &self.server,
            path: &self.paths[0],
            context,
        };
        let may_send_write = self.is_write() && self.send && context.allow_writes;
        let judged = if may_send_write {
            self.judge_by_sending(probe)
        } else {
            self.judge_safely(probe)
        };
        match judged {
            Ok(judgement) => Ok(judgement),
            Err(Stop::Pending(pending)) => Err(pending),
            Err(Stop::Failed(failure)) => Ok(self.unreachable(&failure).into()),
            Err(Stop::Incomparable(why)) => {
                let help = "claim its `status`, which needs no comparison";
                Ok(self.cannot_tell(&why).help(help).into())
            }
        }
    }
}

impl RouteClaim {
    /// Sends only GET, HEAD and OPTIONS.
    fn judge_safely(&self, probe: Probe) -> Result<Judgement, Stop> {
        if !self.is_write() {
            let own = self.send_read(probe)?;
            let has_claimed_text =
                own.reply.is_success() && self.expected.is_text_in(own.reply) == Some(true);
            if self.expected.status.is_some() || has_claimed_text {
                return Ok(self.judgement(&own, self.judge_reply(&own, probe)?));
            }
        }
        let decision = self.decide(probe)?;
        let own = &decision.read.own;
        // It is not known what answers a catch-all, but it is known that the text is not there.
        let is_catch_all = decision.presence == Presence::Undecided(Doubt::CatchAll);
        if is_catch_all && !self.is_write() && self.expected.is_text_in(own.reply) == Some(false) {
            return Ok(self.judgement(own, self.judge_content(own)));
        }
        let mut findings = Vec::from_iter(self.explain(&decision, probe)?);
        if decision.presence == Presence::Served {
            findings.extend(self.judge_served(own));
        }
        Ok(self.judgement(own, findings))
    }

    /// Judges what is expected of a route that safe requests show to be served.
    fn judge_served(&self, own: &Exchange) -> Vec<Finding> {
        if self.is_write() && !self.expected.is_empty() {
            let finding = self.cannot_tell("it is served, but was not sent");
            vec![finding.help("pass --allow-writes to send it")]
        } else if self.expected.contains.is_some() && self.may_reject_made_up_value(own.reply) {
            vec![self.undecided(Doubt::MadeUpValue, own.reply.status)]
        } else {
            self.judge_content(own)
        }
    }

    /// Sends a write once. Only safe requests are sent beside it.
    fn judge_by_sending(&self, probe: Probe) -> Result<Judgement, Stop> {
        let turn = Turn::Write(self.span.start);
        let own = probe.send(turn, self.method, &probe.path.target())?;
        if self.expected.status.is_some() {
            return Ok(self.judgement(&own, self.judge_reply(&own, probe)?));
        }
        let mut decision = self.decide(probe)?;
        decision.presence = self.presence_after_sending(&own, &decision, probe)?;
        decision.read.own = own.clone();
        decision.options = None;
        let mut findings = Vec::from_iter(self.explain(&decision, probe)?);
        if decision.presence == Presence::Served {
            findings.extend(self.judge_content(&own));
        }
        Ok(self.judgement(&own, findings))
    }

    /// Corrects what safe requests showed by the reply to the write itself.
    fn presence_after_sending(
        &self,
        write: &Exchange,
        safe: &Decision,
        probe: Probe,
    ) -> Result<Presence, Stop> {
        let status = write.reply.status;
        let control = &safe.read.control;
        let fails_like_control = !write.reply.is_success() && status == control.reply.status;
        let is_like_control = probe.matches(write.reply, control)? || fails_like_control;
        let was_undecided = matches!(safe.presence, Presence::Undecided(_));
        Ok(match status {
            405 | 501 => Presence::Ghost(Ghost::MethodRefused),
            500.. => Presence::Broken,
            404 | 410 if was_undecided && self.has_made_up_values() => {
                Presence::Undecided(Doubt::MadeUpValue)
            }
            404 | 410 if was_undecided => Presence::Ghost(Ghost::NotFound { status }),
            // A check that every write meets, such as one for CSRF, answers before any route does.
            401 | 403 | 404 | 410 | 429 => safe.presence,
            _ if is_like_control => safe.presence,
            _ => Presence::Served,
        })
    }

    /// The findings, with the exchange as their evidence.
    fn judgement(&self, own: &Exchange, findings: Vec<Finding>) -> Judgement {
        let secrets = self.server.secrets();
        let mut headers = Map::new();
        for name in SHOWN_HEADERS {
            if let Some(value) = own.reply.headers.get(*name)
                && let Ok(text) = value.to_str()
            {
                headers.insert((*name).to_owned(), secret::mask(text, &secrets).into());
            }
        }
        let evidence = json!({
            "status": own.reply.status,
            "latency_ms": own.reply.latency.as_millis() as u64,
            "server": self.server.shown,
            "method": own.method,
            "path": own.shown_target,
            "headers": headers,
        });
        Judgement::of(findings)
            .with_evidence(Plane::Live, "http", evidence)
            .with_facts(Attachment::new(AnsweredBy(self.server.shown.clone())))
    }
}
