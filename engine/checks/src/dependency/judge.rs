//! Judges whether the claimed service answers, and is ready.

use serde_json::json;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::judgement::{Judgement, Plane};
use truth_observe::Pending;
use truth_observe::network::handshake::{Greeting, Protocol};
use truth_observe::network::http::{Extent, Request};

use super::keys::DependencyClaim;
use crate::claim::{Check, Context};

impl Check for DependencyClaim {
    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let greeting = match &self.http_request {
            Some(request) => self.greet_by_http(request, context)?,
            None => self.greet_by_handshake(context)?,
        };
        let is_ready = matches!(greeting, Greeting::Ready);
        let evidence = json!({ "at": self.shown_address, "ready": is_ready });
        Ok(Judgement::of(self.judge_greeting(&greeting)).with_evidence(
            Plane::Live,
            "handshake",
            evidence,
        ))
    }
}

impl DependencyClaim {
    /// One address that is ready is enough. If none is, the first one says why.
    fn greet_by_handshake(&self, context: &Context) -> Result<Greeting, Pending> {
        let greetings = context
            .network
            .handshakes
            .get_all(self.handshakes.iter().cloned())?;
        if greetings
            .iter()
            .any(|greeting| matches!(greeting, Greeting::Ready))
        {
            return Ok(Greeting::Ready);
        }
        Ok(greetings[0].clone())
    }

    fn greet_by_http(&self, request: &Request, context: &Context) -> Result<Greeting, Pending> {
        let failure = match context.network.replies.get(request)? {
            Ok(reply) if (502..=504).contains(&reply.status) => {
                return Ok(Greeting::NotReady(
                    "it answers that the service is unavailable",
                ));
            }
            Ok(_) => return Ok(Greeting::Ready),
            Err(failure) => failure,
        };
        let unreachable = Greeting::Unreachable(failure.cause.clone());
        if failure.extent == Extent::Server {
            return Ok(unreachable);
        }
        // Something listens there, so it may be another kind of service.
        Ok(match context.network.protocols.get(&self.handshakes[0])? {
            Some(Protocol::Http) if failure.extent == Extent::Tls => Greeting::NoTls,
            Some(Protocol::Http) | None => unreachable,
            Some(other) => Greeting::Other(*other),
        })
    }

    fn judge_greeting(&self, greeting: &Greeting) -> Option<Finding> {
        let name = &self.name;
        let address = &self.shown_address;
        let finding = match greeting {
            Greeting::Ready => return None,
            Greeting::Unreachable(why) => {
                let message = format!("`{name}` does not answer at {address}: {why}");
                Finding::new(Code::DependencyUnreachable, message)
                    .label(why)
                    .usual_help()
            }
            Greeting::NotReady(why) => {
                let message = format!("`{name}` is not ready at {address}: {why}");
                Finding::new(Code::DependencyUnreachable, message)
                    .label(*why)
                    .help("look in its log; `--wait 30s` waits for one that is starting")
            }
            Greeting::Other(other) => {
                let claimed = self.protocol.name();
                let found = other.name();
                let message =
                    format!("`{name}` should be {claimed}, but {found} answers at {address}");
                Finding::new(Code::DependencyWrongService, message)
                    .label(format!("{found} answers here"))
                    .usual_help()
            }
            Greeting::NoTls => {
                let message =
                    format!("the URL of `{name}` asks for TLS, which is not offered at {address}");
                Finding::new(Code::DependencyWrongService, message)
                    .label("no TLS here")
                    .help("turn TLS on in the server, or off in the URL")
            }
        };
        Some(finding.at(self.url_span))
    }
}
