//! Asking a server about one path, and comparing its reply with what a made-up path gets.

use super::Server;
use super::template::Spot;
use crate::observe::http::{Failure, Reply, Request, Turn};
use crate::observe::{Observations, Pending};

/// Why a decision does not go on.
pub enum Stop {
    Pending(Pending),
    Failed(Failure),
    /// A request that only serves to compare got no usable reply.
    Incomparable(String),
}

impl From<Pending> for Stop {
    fn from(pending: Pending) -> Self {
        Self::Pending(pending)
    }
}

/// Lets a decision go on without a comparison that could not be made.
pub fn if_comparable<T>(result: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match result {
        Err(Stop::Incomparable(_)) => Ok(None),
        other => other.map(Some),
    }
}

#[derive(Clone)]
pub struct Exchange<'a> {
    pub method: &'static str,
    /// As it may be shown.
    pub path: String,
    pub reply: &'a Reply,
}

/// A reply beside that of its control.
#[derive(Clone)]
pub struct Compared<'a> {
    pub own: Exchange<'a>,
    pub control: Exchange<'a>,
    /// The server tells this path from a made-up one.
    pub differs: bool,
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn is_not_found(&self) -> bool {
        matches!(self.status, 404 | 410)
    }

    /// The answer of a gateway or a rate limiter, which says nothing about routes.
    pub fn is_transient(&self) -> bool {
        matches!(self.status, 429 | 502..=504)
    }

    /// Nothing where the reply has no `Allow`.
    pub fn allows(&self, method: &str) -> Option<bool> {
        Some(self.allow.as_ref()?.iter().any(|allowed| allowed == method))
    }
}

#[derive(Clone, Copy)]
pub struct Probe<'a, 's> {
    pub server: &'a Server,
    pub spot: &'s Spot,
    pub seen: &'a Observations,
}

impl<'a> Probe<'a, '_> {
    pub fn send(
        &self,
        turn: Turn,
        method: &'static str,
        target: &str,
        needle: Option<&str>,
    ) -> Result<Exchange<'a>, Stop> {
        let mut sent = format!("{}{target}", self.server.path.expose());
        if let Some(query) = &self.server.query {
            sent.extend([if target.contains('?') { "&" } else { "?" }, query.expose()]);
        }
        let request = Request {
            server: self.server.id,
            turn,
            method,
            target: sent,
            needle: needle.map(str::to_owned),
        };
        let reply = self
            .seen
            .replies
            .get(&request)?
            .as_ref()
            .map_err(|failure| Stop::Failed(failure.clone()))?;
        Ok(Exchange {
            method,
            path: self.spot.show(target),
            reply,
        })
    }

    /// A request that is no claim's own, so that its failure leaves the claim open and not in error.
    fn aside(&self, turn: Turn, method: &'static str, target: &str) -> Result<Exchange<'a>, Stop> {
        let incomparable =
            |why: String| Stop::Incomparable(format!("{method} {} {why}", self.spot.show(target)));
        match self.send(turn, method, target, None) {
            Ok(exchange) if exchange.reply.is_transient() => {
                Err(incomparable(format!("got {}", exchange.reply.status)))
            }
            Err(Stop::Failed(failure)) if !failure.is_of_server() => {
                Err(incomparable(format!("failed: {}", failure.cause)))
            }
            other => other,
        }
    }

    pub fn control(&self, method: &'static str, which: usize) -> Result<Exchange<'a>, Stop> {
        self.aside(
            Turn::Control,
            method,
            &self.spot.control(&self.server.made_up[which]),
        )
    }

    pub fn deeper(&self, method: &'static str) -> Result<Exchange<'a>, Stop> {
        self.aside(
            Turn::Read,
            method,
            &self.spot.deeper(&self.server.made_up[0]),
        )
    }

    /// Sends a safe request and its control in one round, and compares them.
    pub fn compare(&self, method: &'static str) -> Result<Compared<'a>, Stop> {
        let (own, control) = (
            self.aside(Turn::Read, method, &self.spot.target()),
            self.control(method, 0),
        );
        self.compared(own?, control?)
    }

    pub fn compared(&self, own: Exchange<'a>, control: Exchange<'a>) -> Result<Compared<'a>, Stop> {
        if self.same(own.reply, &control)? {
            return Ok(Compared {
                own,
                control,
                differs: false,
            });
        }
        // A guard or a mounted application answers for a whole prefix.
        if !own.reply.is_success() || own.method == "OPTIONS" {
            let deeper = self.deeper(control.method)?;
            // An `Allow` below a path is a child route's, and makes the path no less real.
            if own.reply.allow.is_none() && self.same(own.reply, &deeper)? {
                return Ok(Compared {
                    own,
                    control: deeper,
                    differs: false,
                });
            }
        }
        Ok(Compared {
            own,
            control,
            differs: true,
        })
    }

    /// Whether the replies agree, apart from the echoed path and from what varies by itself.
    pub fn same(&self, own: &Reply, made_up: &Exchange) -> Result<bool, Stop> {
        let other = made_up.reply;
        if (own.status, &own.allow, &own.media_type)
            != (other.status, &other.allow, &other.media_type)
        {
            return Ok(false);
        }
        let (own, other) = (self.text(own), self.text(other));
        let (own, other) = (tokens(&own), tokens(&other));
        if self.agree(&own, &other, |_| false) {
            return Ok(true);
        }
        let [first, second] = [
            self.control(made_up.method, 0),
            self.control(made_up.method, 1),
        ];
        let (first, second) = (self.text(first?.reply), self.text(second?.reply));
        let (first, second) = (tokens(&first), tokens(&second));
        // Where two made-up paths get bodies of different shapes, a body tells nothing.
        Ok(first.len() != second.len()
            || self.agree(&own, &other, |at| first.get(at) != second.get(at)))
    }

    fn text(&self, reply: &Reply) -> String {
        let text = format!(
            "{} {}",
            reply.location.as_deref().unwrap_or_default(),
            reply.body
        )
        .to_lowercase();
        // An echo of a decoded path may have spaces, where the control's has none.
        match percent_encoding::percent_decode_str(&self.spot.path).decode_utf8_lossy() {
            decoded if decoded != self.spot.path => {
                text.replace(&decoded.to_lowercase(), &self.spot.path)
            }
            _ => text,
        }
    }

    fn agree(&self, own: &[&str], other: &[&str], varies: impl Fn(usize) -> bool) -> bool {
        let has_digit = |token: &str| token.bytes().any(|byte| byte.is_ascii_digit());
        let is_echo = |token: &str| token.contains(&self.server.made_up[0]);
        let alike = |(at, (a, b)): (usize, (&&str, &&str))| {
            a == b || is_echo(b) || (has_digit(a) && has_digit(b)) || varies(at)
        };
        own.len() == other.len() && own.iter().zip(other).enumerate().all(alike)
    }
}

/// The first words of a text: enough to tell two pages apart, and well short of where a kept body is cut.
fn tokens(text: &str) -> Vec<&str> {
    let is_gap = |char: char| char.is_whitespace() || "\"'<>,{}[]()".contains(char);
    text.split(is_gap)
        .filter(|token| !token.is_empty())
        .take(1500)
        .collect()
}
