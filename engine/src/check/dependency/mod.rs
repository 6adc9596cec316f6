//! Claims that a service answers at a URL.

mod location;

use std::sync::Arc;

use serde_json::json;

use self::location::ServiceUrl;
use super::connection;
use crate::claim::{About, Check};
use crate::code::Code;
use crate::finding::{Finding, Judgement, Plane};
use crate::manifest::{Entry, Keys, Setting};
use crate::observe::handshake::{Address, Greeting, Handshake, Protocol};
use crate::observe::http::{Client, Endpoint, Extent, Request, Turn};
use crate::observe::{Observations, Pending};
use crate::source::Span;
use crate::{secret, words};

pub const ABOUT: About = About {
    table: "Services that answer, known by their handshake and with no login",
    keys: &[
        (
            "url",
            "Where it answers: postgres://, mysql://, redis://, http(s)://, tcp:// or unix://",
        ),
        connection::ABOUT_TIMEOUT,
        connection::ABOUT_CA_FILE,
    ],
};

pub struct DependencyClaim {
    name: Setting<String>,
    span: Span,
    /// Where it is, with no user or password.
    shown: String,
    protocol: Protocol,
    handshakes: Vec<Handshake>,
    http: Option<(Arc<Endpoint>, Request)>,
}

pub fn read(keys: &mut Keys, entry: &mut Entry) -> Option<DependencyClaim> {
    let written = keys.take::<ServiceUrl>("url");
    let timeout = connection::read_timeout(keys);
    let extra_roots = connection::read_ca_file(keys, &entry.scope.folder);
    if !keys.has("url") {
        keys.invalid(
            entry.span,
            "a dependency needs a `url`",
            "write it as `postgres = \"${env:DATABASE_URL}\"`",
        );
    }
    let written = written?;
    let ServiceUrl {
        protocol,
        tls,
        addresses,
        http,
    } = written.get();
    let handshake = |address: &Address| Handshake {
        address: match address {
            Address::Unix(path) => Address::Unix(entry.scope.folder.join(path)),
            tcp => tcp.clone(),
        },
        protocol: *protocol,
        tls: *tls,
        extra_roots: extra_roots.iter().map(|root| root.to_vec()).collect(),
        timeout,
    };
    let handshakes = addresses.iter().map(handshake).collect();
    let http = http.as_ref().map(|url| {
        let endpoint = Endpoint::new(Some(url), timeout, extra_roots);
        let target = url[url::Position::BeforePath..url::Position::AfterQuery].to_owned();
        let request = Request {
            server: endpoint.id,
            turn: Turn::Read,
            target,
            method: "GET",
            needle: None,
        };
        (Arc::new(endpoint), request)
    });
    let shown = written
        .hidden_as()
        .map_or_else(|| words::one_of(addresses), secret::mask_credentials);
    Some(DependencyClaim {
        name: entry.subject.clone(),
        span: written.span,
        shown,
        protocol: *protocol,
        handshakes,
        http,
    })
}

impl Check for DependencyClaim {
    fn announce(&self, seen: &mut Observations, _: bool) {
        seen.clients.extend(
            self.http
                .iter()
                .map(|(endpoint, _)| (endpoint.id, Client::new(endpoint.clone()))),
        );
    }

    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        let greeting = match &self.http {
            Some((_, request)) => self.greet_http(request, seen)?,
            None => {
                let greetings = seen.handshakes.get_all(self.handshakes.iter().cloned())?;
                greetings
                    .iter()
                    .find(|it| matches!(it, Greeting::Ready))
                    .map_or(greetings[0], |ready| *ready)
                    .clone()
            }
        };
        let data = json!({ "at": self.shown, "ready": matches!(greeting, Greeting::Ready) });
        Ok(Judgement::of(self.finding(&greeting)).seen(Plane::Live, "handshake", data))
    }
}

impl DependencyClaim {
    fn greet_http(&self, request: &Request, seen: &Observations) -> Result<Greeting, Pending> {
        Ok(match seen.replies.get(request)? {
            Ok(reply) if (502..=504).contains(&reply.status) => {
                Greeting::NotReady("it answers that the service is unavailable")
            }
            Ok(_) => Greeting::Ready,
            Err(failure) if failure.extent == Extent::Server => {
                Greeting::Unreachable(failure.cause.clone())
            }
            Err(failure) => match seen.identities.get(&self.handshakes[0])? {
                Some(Protocol::Http) if failure.extent == Extent::Tls => Greeting::NoTls,
                Some(Protocol::Http) | None => Greeting::Unreachable(failure.cause.clone()),
                Some(other) => Greeting::Other(*other),
            },
        })
    }

    fn finding(&self, greeting: &Greeting) -> Option<Finding> {
        let Self {
            name,
            shown,
            protocol,
            ..
        } = self;
        let unreachable = |message| Finding::new(Code::DependencyUnreachable, message);
        let wrong = |message| Finding::new(Code::DependencyWrongService, message);
        let finding = match greeting {
            Greeting::Ready => return None,
            Greeting::Unreachable(why) => {
                unreachable(format!("`{name}` does not answer at {shown}: {why}"))
                    .label(why)
                    .usual_help()
            }
            Greeting::NotReady(why) => {
                unreachable(format!("`{name}` is not ready at {shown}: {why}"))
                    .label(*why)
                    .help("look in its log; `--wait 30s` waits for one that is starting")
            }
            Greeting::Other(other) => wrong(format!(
                "`{name}` should be {}, but {} answers at {shown}",
                protocol.name(),
                other.name()
            ))
            .label(format!("{} answers here", other.name()))
            .usual_help(),
            Greeting::NoTls => wrong(format!(
                "the URL of `{name}` asks for TLS, which is not offered at {shown}"
            ))
            .label("no TLS here")
            .help("turn TLS on in the server, or off in the URL"),
        };
        Some(finding.at(self.span))
    }
}
