//! Sending requests: in which order, when to try again, and when to give up on a server.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use ureq::http::Response;
use ureq::{Agent, Body};

use super::failure::is_hang_up;
use super::pace::Pace;
use super::{Answer, Endpoint, Extras, Failure, FailureScope, Reply, Request, agent};
use crate::Cancellation;
use crate::source::Timed;
use crate::threads::map_on_threads;

/// After this many failures in a row, a server gets no more requests.
const FAILURE_LIMIT: usize = 32;
/// The same for a server that has never answered, unless its `concurrency` is higher.
const FAILURE_LIMIT_BEFORE_ANY_REPLY: usize = 4;

/// A client for each endpoint that has had a request, by the endpoint's id.
#[derive(Default)]
pub(crate) struct Clients(HashMap<usize, Client>);

impl Clients {
    /// Asks all servers at the same time. The requests must be sorted.
    pub fn send_all(
        &mut self,
        requests: &[Request],
        cancellation: &Cancellation,
    ) -> Vec<Timed<Answer>> {
        let by_server: Vec<&[Request]> = requests
            .chunk_by(|left, right| left.endpoint.id == right.endpoint.id)
            .collect();
        for requests in &by_server {
            let endpoint = &requests[0].endpoint;
            self.0
                .entry(endpoint.id)
                .or_insert_with(|| Client::new(endpoint.clone(), cancellation.clone()));
        }
        let answers = map_on_threads(&by_server, by_server.len(), |requests| {
            self.0[&requests[0].endpoint.id].send_all(requests)
        });
        answers.into_iter().flatten().collect()
    }
}

struct Client {
    endpoint: Arc<Endpoint>,
    agent: OnceLock<Agent>,
    cancellation: Cancellation,
    failures_in_a_row: AtomicUsize,
    /// Once this is set, it is the answer to every request.
    given_up: OnceLock<Failure>,
    pace: Pace,
}

impl Client {
    fn new(endpoint: Arc<Endpoint>, cancellation: Cancellation) -> Self {
        Self {
            endpoint,
            agent: OnceLock::new(),
            cancellation,
            failures_in_a_row: AtomicUsize::new(0),
            given_up: OnceLock::new(),
            pace: Pace::default(),
        }
    }

    /// Sends the reads in parallel, and then the writes one by one.
    fn send_all(&self, requests: &[Request]) -> Vec<Timed<Answer>> {
        let (reads, writes) = requests.split_at(requests.partition_point(Request::is_read));
        let send = |request: &Request| Timed::run(|| self.send(request));
        let mut answers = map_on_threads(reads, self.endpoint.concurrency, send);
        answers.extend(writes.iter().map(send));
        answers
    }

    fn send(&self, request: &Request) -> Answer {
        if let Some(failure) = self.given_up.get() {
            return Err(failure.clone());
        }
        let answer = self.send_with_retries(request);
        match &answer {
            Err(failure) => self.count_failure(failure.clone()),
            Ok(Reply { status: 429, .. }) => self.count_failure(Failure {
                extent: FailureScope::Request,
                ..Failure::turned_away(429)
            }),
            Ok(_) => self.failures_in_a_row.store(0, Relaxed),
        }
        answer
    }

    fn count_failure(&self, failure: Failure) {
        let limit = if self.pace.has_let_any_through() {
            FAILURE_LIMIT
        } else {
            self.endpoint
                .concurrency
                .max(FAILURE_LIMIT_BEFORE_ANY_REPLY)
        };
        let count = self.failures_in_a_row.fetch_add(1, Relaxed) + 1;
        if count >= limit || failure.is_of_server() {
            self.given_up.get_or_init(|| Failure {
                extent: FailureScope::Server,
                ..failure
            });
        }
    }

    /// A write is never repeated, because the first one may have had its effect.
    fn send_with_retries(&self, request: &Request) -> Answer {
        let first_sent = Instant::now();
        let mut retries = 0;
        loop {
            self.pace.wait();
            if self.cancellation.is_cancelled() {
                return Err(Failure::new(FailureScope::Server, Cancellation::CAUSE));
            }
            let reply = self.exchange(request)?;
            self.pace.note(&reply);
            let timeout = self.endpoint.timeout;
            if !request.is_read() || !self.pace.pause_for(&reply, first_sent, retries, timeout) {
                return Ok(reply);
            }
            retries += 1;
        }
    }

    fn exchange(&self, request: &Request) -> Answer {
        let timeout = self.endpoint.timeout;
        let new_agent = || agent::for_endpoint(&self.endpoint);
        let agent = self.agent.get_or_init(new_agent);
        let mut sent_at = Instant::now();
        let mut response = self.ask(agent, request);
        // The server may have closed a kept-alive connection just before it was used.
        let is_closed = matches!(&response, Err(ureq::Error::Io(error)) if is_hang_up(error));
        if is_closed && request.is_read() {
            sent_at = Instant::now();
            response = self.ask(&new_agent(), request);
        }
        let response = response.map_err(|error| Failure::of_error(&error, timeout))?;
        let status = response.status().as_u16();
        Reply::read(response, &request.need, sent_at)
            .map_err(|error| Failure::of_body_error(error, status, timeout))
    }

    fn ask(&self, agent: &Agent, request: &Request) -> Result<Response<Body>, ureq::Error> {
        let url = format!("{}{}", self.endpoint.origin.expose(), request.target);
        let mut builder = ureq::http::Request::builder()
            .method(request.method)
            .uri(url);
        let no_extras = Extras::default();
        let extras = request.extras.as_deref().unwrap_or(&no_extras);
        for (name, value) in &self.endpoint.headers {
            if !extras.headers.contains_key(&name.to_lowercase()) {
                builder = builder.header(name, value.expose());
            }
        }
        for (name, value) in &extras.headers {
            if let Some(value) = value {
                builder = builder.header(name, value);
            }
        }
        match request.method {
            _ if let Some(body) = &extras.body => agent.run(builder.body(body.as_str())?),
            // An empty body adds `Content-Length: 0`, which some servers require for these methods.
            "POST" | "PUT" | "PATCH" => agent.run(builder.body("")?),
            _ => agent.run(builder.body(())?),
        }
    }
}
