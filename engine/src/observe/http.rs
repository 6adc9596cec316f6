//! Requests to the servers that a manifest names, each server over kept-alive connections of its own.

use std::collections::HashMap;
use std::io::{self, ErrorKind, Read};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use ureq::http::{self, HeaderMap, Uri};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};

use super::tls;
use crate::secret::Secret;
use crate::threads::{lock, on_threads};
use crate::{file, words};

const BODY_LIMIT: usize = 1 << 20;
/// How much of a body is kept, to compare it with another.
const KEPT: usize = 32 << 10;
const RETRIES: u32 = 3;
/// After this many failures in a row, the server is left alone.
const GIVE_UP_AFTER: usize = 32;

#[derive(Debug)]
pub struct Endpoint {
    /// What requests name it by.
    pub id: usize,
    /// Scheme, host and port.
    pub origin: Secret,
    pub is_loopback: bool,
    pub headers: Vec<(String, Secret)>,
    pub timeout: Duration,
    pub concurrency: usize,
    pub extra_roots: tls::Certificates,
}

impl Endpoint {
    /// With no headers, and one request at a time. Without a URL it is only a stand-in, and is never asked.
    pub fn new(url: Option<&url::Url>, timeout: Duration, extra_roots: tls::Certificates) -> Self {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            origin: Secret::new(
                url.map(|url| url.origin().ascii_serialization())
                    .unwrap_or_default(),
            ),
            is_loopback: url.is_some_and(is_loopback),
            headers: Vec::new(),
            timeout,
            concurrency: 1,
            extra_roots,
        }
    }
}

/// Sorted as they are sent: controls, then other reads, then writes in the order written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Turn {
    Control,
    Read,
    Write(usize),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Request {
    pub server: usize,
    pub turn: Turn,
    /// Path and query.
    pub target: String,
    pub method: &'static str,
    /// A text to look for in the body, which is not kept whole.
    pub needle: Option<String>,
}

#[derive(Clone, Default)]
pub struct Reply {
    pub status: u16,
    pub latency: Duration,
    pub allow: Option<Vec<String>>,
    pub media_type: String,
    pub location: Option<String>,
    pub headers: HeaderMap,
    pub body: String,
    /// Whether the body has the needle; nothing if it went on past what was read.
    pub has_needle: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub cause: String,
    pub extent: Extent,
}

/// How much a failure says of the server.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// Only this request failed.
    Request,
    /// Nothing on it can be reached.
    Server,
    /// Something listens, and no TLS connection to it can be made.
    Tls,
}

impl Failure {
    /// For a server whose rate limiter or gateway answers in its place.
    pub fn turned_away(status: u16) -> Self {
        let cause = match status {
            429 => "it keeps answering 429 (lower `concurrency`)".to_owned(),
            _ => {
                format!("it answers {status} to any path, as a gateway does whose upstream is down")
            }
        };
        Self {
            cause,
            extent: Extent::Server,
        }
    }

    pub fn is_of_server(&self) -> bool {
        self.extent != Extent::Request
    }
}

pub type Answer = Result<Reply, Failure>;

pub struct Client {
    endpoint: Arc<Endpoint>,
    agent: OnceLock<ureq::Agent>,
    has_answered: AtomicBool,
    failures_in_a_row: AtomicUsize,
    given_up: OnceLock<Failure>,
    quiet_until: Mutex<Instant>,
}

pub fn send_all(clients: &HashMap<usize, Client>, requests: &[Request]) -> Vec<Answer> {
    let by_server: Vec<&[Request]> = requests.chunk_by(|a, b| a.server == b.server).collect();
    let answers = on_threads(&by_server, by_server.len(), |requests| {
        let client = &clients[&requests[0].server];
        let (reads, writes) =
            requests.split_at(requests.partition_point(|request| request.turn <= Turn::Read));
        let mut answers = on_threads(reads, client.endpoint.concurrency, |request| {
            client.send(request)
        });
        answers.extend(writes.iter().map(|request| client.send(request)));
        answers
    });
    answers.into_iter().flatten().collect()
}

impl Client {
    pub fn new(endpoint: Arc<Endpoint>) -> Self {
        let (agent, has_answered, failures_in_a_row, given_up) = Default::default();
        Self {
            endpoint,
            agent,
            has_answered,
            failures_in_a_row,
            given_up,
            quiet_until: Mutex::new(Instant::now()),
        }
    }

    pub fn send(&self, request: &Request) -> Answer {
        if let Some(failure) = self.given_up.get() {
            return Err(failure.clone());
        }
        let answer = self.send_patiently(request);
        let failure = match &answer {
            Err(failure) => failure.clone(),
            Ok(Reply { status: 429, .. }) => Failure {
                extent: Extent::Request,
                ..Failure::turned_away(429)
            },
            Ok(_) => {
                self.has_answered.store(true, Relaxed);
                self.failures_in_a_row.store(0, Relaxed);
                return answer;
            }
        };
        let bearable = if self.has_answered.load(Relaxed) {
            GIVE_UP_AFTER
        } else {
            self.endpoint.concurrency.max(4)
        };
        if self.failures_in_a_row.fetch_add(1, Relaxed) + 1 >= bearable || failure.is_of_server() {
            self.given_up.get_or_init(|| Failure {
                extent: Extent::Server,
                ..failure
            });
        }
        answer
    }

    /// Tries a read again when the server asks for a pause, or has closed a kept connection. A write goes once.
    fn send_patiently(&self, request: &Request) -> Answer {
        let quiet_until = || lock(&self.quiet_until);
        let mut tries = 0;
        loop {
            let pause = quiet_until().saturating_duration_since(Instant::now());
            std::thread::sleep(pause);
            let answer = self.exchange(request);
            let pause = match &answer {
                Ok(reply @ Reply { status: 429, .. }) => {
                    retry_after(reply).or(Some(Duration::from_millis(250 << tries)))
                }
                Ok(reply @ Reply { status: 503, .. }) if tries == 0 => retry_after(reply),
                Err(ureq::Error::Io(error)) if is_hang_up(error) => Some(Duration::ZERO),
                _ => None,
            };
            match pause
                .filter(|pause| request.turn <= Turn::Read && *pause <= self.endpoint.timeout)
            {
                // While other requests get through, the limiter is pacing us and not refusing us.
                Some(pause)
                    if tries < RETRIES
                        || (answer.is_ok()
                            && tries < 4 * RETRIES
                            && self.has_answered.load(Relaxed)) =>
                {
                    let mut until = quiet_until();
                    *until = (Instant::now() + pause).max(*until);
                    tries += 1;
                }
                _ => return answer.map_err(|error| self.describe(&error)),
            }
        }
    }

    fn exchange(&self, request: &Request) -> Result<Reply, ureq::Error> {
        let url = format!("{}{}", self.endpoint.origin.expose(), request.target);
        let headers = self.endpoint.headers.iter();
        let builder = http::Request::builder().method(request.method).uri(url);
        let builder = headers.fold(builder, |builder, (name, value)| {
            builder.header(name, value.expose())
        });
        let agent = self.agent.get_or_init(|| agent(&self.endpoint));
        let started = Instant::now();
        let (head, body) = match request.method {
            "POST" | "PUT" | "PATCH" => agent.run(builder.body("")?),
            _ => agent.run(builder.body(())?),
        }?
        .into_parts();
        let text = |name: &str| {
            head.headers
                .get(name)
                .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        let media_type = text("content-type")
            .unwrap_or_default()
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_lowercase();
        let is_stream = media_type == "text/event-stream";
        let (mut body, is_whole) =
            read_body(body.into_reader(), is_stream, request.needle.as_deref())?;
        let latency = started.elapsed();
        let has_needle = request
            .needle
            .as_ref()
            .map(|needle| memchr::memmem::find(&body, needle.as_bytes()).is_some());
        body.truncate(KEPT);
        Ok(Reply {
            status: head.status.as_u16(),
            latency,
            allow: allowed_methods(&head.headers),
            media_type,
            location: text("location"),
            body: String::from_utf8_lossy(&body).into_owned(),
            has_needle: has_needle.filter(|found| *found || is_whole),
            headers: head.headers,
        })
    }

    fn describe(&self, error: &ureq::Error) -> Failure {
        let timeout = words::duration(self.endpoint.timeout);
        let of_tls = |error: &rustls::Error| {
            let is_certificate = matches!(error, rustls::Error::InvalidCertificate(_));
            (
                tls::describe(error).to_owned(),
                if is_certificate {
                    Extent::Server
                } else {
                    Extent::Tls
                },
            )
        };
        let (cause, extent) = match error {
            ureq::Error::Timeout(_) => (format!("no reply came within {timeout}"), Extent::Request),
            ureq::Error::HostNotFound => ("its name does not resolve".to_owned(), Extent::Server),
            ureq::Error::Rustls(error) => of_tls(error),
            ureq::Error::Io(error) => {
                match error.get_ref().and_then(|inner| inner.downcast_ref()) {
                    Some(error) => of_tls(error),
                    None if is_hang_up(error) => (
                        "it closed the connection without a reply".to_owned(),
                        Extent::Request,
                    ),
                    None if error.raw_os_error().is_some() => (file::cause(error), Extent::Server),
                    None => (error.kind().to_string(), Extent::Server),
                }
            }
            ureq::Error::ConnectProxyFailed(_) => (
                "the proxy refused the connection".to_owned(),
                Extent::Server,
            ),
            ureq::Error::Protocol(_) | ureq::Error::LargeResponseHeader(..) => {
                ("its reply is not HTTP".to_owned(), Extent::Request)
            }
            _ => ("the request could not be sent".to_owned(), Extent::Request),
        };
        Failure { cause, extent }
    }
}

fn is_hang_up(error: &io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(
        error.kind(),
        ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof
    )
}

fn retry_after(reply: &Reply) -> Option<Duration> {
    let value = reply.headers.get("retry-after")?.to_str().ok()?.trim();
    let until_date = || {
        Some(
            httpdate::parse_http_date(value)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    value
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(until_date)
}

fn allowed_methods(headers: &HeaderMap) -> Option<Vec<String>> {
    let values = headers
        .get_all("allow")
        .iter()
        .filter_map(|value| value.to_str().ok());
    let words = values
        .flat_map(|value| value.split([',', ' ']))
        .filter(|word| !word.is_empty());
    let methods: std::collections::BTreeSet<_> = words.map(str::to_uppercase).collect();
    (!methods.is_empty() && !methods.contains("*")).then(|| methods.into_iter().collect())
}

/// The body up to the limit, and whether that is all of it. A stream is read only as far as it is needed.
fn read_body(
    mut reader: impl Read,
    is_stream: bool,
    needle: Option<&str>,
) -> io::Result<(Vec<u8>, bool)> {
    let (mut body, mut chunk) = (Vec::new(), [0; 8 << 10]);
    while body.len() < BODY_LIMIT {
        if is_stream
            && needle.is_none_or(|needle| memchr::memmem::find(&body, needle.as_bytes()).is_some())
        {
            break;
        }
        match reader.read(&mut chunk) {
            Ok(0) => return Ok((body, true)),
            Ok(length) => body.extend_from_slice(&chunk[..length]),
            Err(_) if is_stream || !body.is_empty() => break,
            Err(error) => return Err(error),
        }
    }
    Ok((body, false))
}

fn agent(endpoint: &Endpoint) -> ureq::Agent {
    let mut config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .allow_non_standard_methods(true)
        .timeout_global(Some(endpoint.timeout))
        .max_idle_connections(endpoint.concurrency)
        .max_idle_connections_per_host(endpoint.concurrency)
        .user_agent(concat!("truth/", env!("CARGO_PKG_VERSION")));
    if endpoint.is_loopback {
        config = config.proxy(None);
    }
    let mut tls =
        ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(tls::provider());
    if endpoint.origin.expose().starts_with("https:") {
        let roots = tls::roots(&endpoint.extra_roots);
        tls = tls.root_certs(
            roots
                .iter()
                .map(|root| ureq::tls::Certificate::from_der(root).to_owned())
                .into(),
        );
    }
    ureq::Agent::with_parts(
        config.tls_config(tls.build()).build(),
        DefaultConnector::new(),
        ResolveOnce::default(),
    )
}

/// ureq would resolve the name again, on a new thread, for every request.
#[derive(Debug, Default)]
struct ResolveOnce(Mutex<HashMap<Option<http::uri::Authority>, ResolvedSocketAddrs>>);

impl Resolver for ResolveOnce {
    fn resolve(
        &self,
        uri: &Uri,
        config: &ureq::config::Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let mut known = lock(&self.0);
        if let Some(addresses) = known.get(&uri.authority().cloned()) {
            return Ok(addresses.clone());
        }
        let addresses = DefaultResolver::default()
            .resolve(uri, config, timeout)
            .map_err(|_| ureq::Error::HostNotFound)?;
        known.insert(uri.authority().cloned(), addresses.clone());
        Ok(addresses)
    }
}

fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(url::Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(url::Host::Ipv6(address)) => {
            address.to_canonical().is_loopback() || address.is_unspecified()
        }
        None => false,
    }
}
