//! Judges whether a route refuses a request that has no credentials.

use truth_model::code::Code;
use truth_model::finding::Finding;

use super::keys::RouteClaim;
use super::probe::{Exchange, Probe, ProbeError};

impl RouteClaim {
    /// `own` shows the target that the route is served at.
    pub fn judge_auth(&self, own: &Exchange, probe: Probe) -> Result<Option<Finding>, ProbeError> {
        let Some(span) = self.expected.auth_at else {
            return Ok(None);
        };
        let target = self.request.without_secrets(&own.target);
        let anonymous =
            probe.send_anonymously(&self.request.anonymous_extras(&self.server), target)?;
        let reply = anonymous.reply;
        let status = reply.status;
        let path = |target: &'_ str| {
            target
                .split('?')
                .next()
                .unwrap_or_default()
                .trim_end_matches('/')
                .to_owned()
        };
        let leads_elsewhere = reply.location.as_ref().is_some_and(|location| {
            !path(location).ends_with(&path(target)) || path(target).is_empty()
        });
        if matches!(status, 401 | 403) || (matches!(status, 300..=399) && leads_elsewhere) {
            return Ok(None);
        }
        let finding = if self.is_write() {
            let why = "its own GET shows nothing of whether a write needs credentials";
            self.cannot_tell(
                "a GET of its path is not refused, and no write is sent without credentials",
            )
            .help("accept this with `truth accept`, or claim the route in [route] without `auth`")
            .because(why)
        } else if reply.is_success() {
            let finding = Finding::new(
                Code::RouteUnprotected,
                format!(
                    "`{}` answers {status} to a request with no credentials",
                    self.name
                ),
            );
            let command = super::curl::anonymous_command(&self.server, &anonymous.shown_target);
            finding
                .label("anybody can read it")
                .usual_help()
                .detail(format!("repeat: {command}"))
        } else {
            let finding = self.cannot_tell(&format!(
                "with no credentials it answers {status}, which is no refusal and no success"
            ));
            if self.has_made_up_values() {
                finding.help(self.help_to_give_values())
            } else {
                finding.help("have it answer 401 or 403, or remove `auth`")
            }
        };
        Ok(Some(finding.at(span)))
    }
}
