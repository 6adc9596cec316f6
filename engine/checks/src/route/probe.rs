//! Asks a server about one path, and compares its reply with what a made-up path gets.

use std::sync::Arc;

use truth_observe::Pending;
use truth_observe::network::http::{Extras, Failure, Reply, Request, Turn};

use super::needs::BodyNeeds;
use super::probe_path::ProbePath;
use super::server::Server;
use crate::claim::Context;

/// Why a decision does not go on.
pub enum ProbeError {
    Pending(Pending),
    Failed(Failure),
    /// A request that only serves to compare got no usable reply.
    Incomparable(String),
}

impl From<Pending> for ProbeError {
    fn from(pending: Pending) -> Self {
        Self::Pending(pending)
    }
}

/// Lets a decision go on without a comparison that could not be made.
pub fn if_comparable<T>(result: Result<T, ProbeError>) -> Result<Option<T>, ProbeError> {
    match result {
        Err(ProbeError::Incomparable(_)) => Ok(None),
        other => other.map(Some),
    }
}

/// A request and its reply.
#[derive(Clone)]
pub struct Exchange<'a> {
    pub method: &'static str,
    /// It may hold a secret.
    pub target: String,
    pub shown_target: String,
    pub reply: &'a Reply,
}

/// A reply beside that of its control.
pub struct Comparison<'a> {
    pub own: Exchange<'a>,
    pub control: Exchange<'a>,
    /// The server tells this path from a made-up one.
    pub differs: bool,
}

impl Comparison<'_> {
    /// Whether the reply's `Allow` lists the method, and the control's does not.
    pub fn only_own_allows(&self, method: &str) -> bool {
        let lists = |exchange: &Exchange| exchange.reply.allows(method) == Some(true);
        lists(&self.own) && !lists(&self.control)
    }
}

#[derive(Clone, Copy)]
pub struct Probe<'a, 'p> {
    pub server: &'a Server,
    pub path: &'p ProbePath,
    pub extras: Option<&'a Arc<Extras>>,
    pub context: &'a Context<'a>,
}

impl<'a> Probe<'a, '_> {
    /// The probe of another path on the same server.
    pub fn at<'p>(&self, path: &'p ProbePath) -> Probe<'a, 'p> {
        Probe {
            server: self.server,
            path,
            extras: self.extras,
            context: self.context,
        }
    }

    pub fn send(
        &self,
        turn: Turn,
        method: &'static str,
        target: &str,
    ) -> Result<Exchange<'a>, ProbeError> {
        self.answer(self.request(turn, method, target), target)
    }

    pub fn send_anonymously(
        &self,
        extras: &Option<Arc<Extras>>,
        target: &str,
    ) -> Result<Exchange<'a>, ProbeError> {
        let request = Request {
            target: self.server.anonymous_target(target),
            extras: extras.clone(),
            ..self.request(Turn::Read, "GET", target)
        };
        self.answer(request, target)
    }

    fn request(&self, turn: Turn, method: &'static str, target: &str) -> Request {
        let needs = self.context.announcements.get::<BodyNeeds>();
        Request {
            endpoint: self.server.endpoint.clone(),
            turn,
            method,
            target: self.server.full_target(target),
            shown_target: self.path.show(target),
            extras: self.extras.cloned(),
            need: needs
                .map(|needs| needs.of(self.server, target))
                .unwrap_or_default(),
        }
    }

    fn answer(&self, request: Request, target: &str) -> Result<Exchange<'a>, ProbeError> {
        match self.context.network.replies.get(&request)? {
            Ok(reply) => Ok(Exchange {
                method: request.method,
                target: target.to_owned(),
                shown_target: request.shown_target,
                reply,
            }),
            Err(failure) => Err(ProbeError::Failed(failure.clone())),
        }
    }

    /// Sends a request that is no claim's own. Its failure leaves the claim undecided.
    fn send_to_compare(
        &self,
        turn: Turn,
        method: &'static str,
        target: &str,
    ) -> Result<Exchange<'a>, ProbeError> {
        let why = match self.send(turn, method, target) {
            Ok(exchange) if exchange.reply.is_transient() => {
                format!("got {}", exchange.reply.status)
            }
            Err(ProbeError::Failed(failure)) if !failure.is_of_server() => {
                format!("failed: {}", failure.cause)
            }
            other => return other,
        };
        let shown_target = self.path.show(target);
        Err(ProbeError::Incomparable(format!(
            "{method} {shown_target} {why}"
        )))
    }

    pub fn control(&self, method: &'static str) -> Result<Exchange<'a>, ProbeError> {
        let target = self.path.control(&self.server.made_up_word);
        self.send_to_compare(Turn::Control, method, &target)
    }

    pub fn second_control(&self, method: &'static str) -> Result<Exchange<'a>, ProbeError> {
        let target = self.path.control(&self.server.second_made_up_word);
        self.send_to_compare(Turn::Control, method, &target)
    }

    /// Whether a made-up value early in the path is turned away before the rest is routed. Then the
    /// control gets that reply too, and shows nothing.
    pub fn stops_at_made_up_value(&self, own: &Exchange) -> Result<bool, ProbeError> {
        let Some(target) = self.path.earlier_control(&self.server.made_up_word) else {
            return Ok(false);
        };
        let earlier = self.send_to_compare(Turn::Control, own.method, &target)?;
        Ok(!self.matches(own.reply, &earlier)?)
    }

    pub fn deeper(&self, method: &'static str) -> Result<Exchange<'a>, ProbeError> {
        let target = self.path.deeper(&self.server.made_up_word);
        self.send_to_compare(Turn::Read, method, &target)
    }

    /// Sends a safe request and its control in one round, and compares them.
    pub fn compare(&self, method: &'static str) -> Result<Comparison<'a>, ProbeError> {
        let own = self.send_to_compare(Turn::Read, method, &self.path.target());
        let control = self.control(method);
        self.compare_with(own?, control?)
    }

    pub fn compare_with(
        &self,
        own: Exchange<'a>,
        control: Exchange<'a>,
    ) -> Result<Comparison<'a>, ProbeError> {
        if self.matches(own.reply, &control)? {
            return Ok(Comparison {
                own,
                control,
                differs: false,
            });
        }
        // A guard or a mounted application answers for a whole prefix.
        if !own.reply.is_success() || own.method == "OPTIONS" {
            let deeper = self.deeper(control.method)?;
            // An `Allow` below a path is a child route's, and makes the path no less real.
            if own.reply.allow.is_none() && self.matches(own.reply, &deeper)? {
                return Ok(Comparison {
                    own,
                    control: deeper,
                    differs: false,
                });
            }
        }
        Ok(Comparison {
            own,
            control,
            differs: true,
        })
    }
}
