//! Sending requests: in which order, when to try again, and when to give up on a server.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::failure::is_hang_up;
use super::{Answer, Endpoint, Extent, Failure, Reply, Request, agent};
use crate::source::Timed;
use crate::threads::{lock, map_on_threads};

const MAX_RETRIES: u32 = 3;
/// A rate limiter that lets other requests through is only pacing them, so it gets more tries.
const MAX_PACED_RETRIES: u32 = 4 * MAX_RETRIES;
/// The first pause after a 429 without `Retry-After`. Each further one is twice as long.
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// After this many failures in a row, a server gets no more requests.
const FAILURE_LIMIT: usize = 32;
/// The same for a server that has never answered, unless its `concurrency` is higher.
const FAILURE_LIMIT_BEFORE_ANY_REPLY: usize = 4;

/// A client for each endpoint that has had a request, by the endpoint's id.
#[derive(Default)]
pub(crate) struct Clients(HashMap<usize, Client>);

impl Clients {
    /// Asks all servers at the same time. The requests must be sorted.
    pub fn send_all(&mut self, requests: &[Request]) -> Vec<Timed<Answer>> {
        let by_server: Vec<&[Request]> = requests
            .chunk_by(|left, right| left.endpoint.id == right.endpoint.id)
            .collect();
        for requests in &by_server {
            let endpoint = &requests[0].endpoint;
            self.0
                .entry(endpoint.id)
                .or_insert_with(|| Client::new(endpoint.clone()));
        }
        let answers = map_on_threads(&by_server, by_server.len(), |requests| {
            self.0[&requests[0].endpoint.id].send_all(requests)
        });
        answers.into_iter().flatten().collect()
    }
}

struct Client {
    endpoint: Arc<Endpoint>,
    agent: OnceLock<ureq::Agent>,
    has_answered: AtomicBool,
    failures_in_a_row: AtomicUsize,
    /// Once this is set, it is the answer to every request.
    given_up: OnceLock<Failure>,
    /// A pause that the server asks for holds for all requests to it.
    paused_until: Mutex<Instant>,
}

impl Client {
    fn new(endpoint: Arc<Endpoint>) -> Self {
        Self {
            endpoint,
            agent: OnceLock::new(),
            has_answered: AtomicBool::new(false),
            failures_in_a_row: AtomicUsize::new(0),
            given_up: OnceLock::new(),
            paused_until: Mutex::new(Instant::now()),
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
                extent: Extent::Request,
                ..Failure::turned_away(429)
            }),
            Ok(_) => {
                self.has_answered.store(true, Relaxed);
                self.failures_in_a_row.store(0, Relaxed);
            }
        }
        answer
    }

    fn count_failure(&self, failure: Failure) {
        let limit = if self.has_answered.load(Relaxed) {
            FAILURE_LIMIT
        } else {
            self.endpoint
                .concurrency
                .max(FAILURE_LIMIT_BEFORE_ANY_REPLY)
        };
        let count = self.failures_in_a_row.fetch_add(1, Relaxed) + 1;
        if count >= limit || failure.is_of_server() {
            self.given_up.get_or_init(|| Failure {
                extent: Extent::Server,
                ..failure
            });
        }
    }

    fn send_with_retries(&self, request: &Request) -> Answer {
        let mut retries = 0;
        loop {
            self.wait_out_pause();
            let result = self.send_once(request);
            match self.pause_before_retry(&result, retries) {
                // A write is never repeated, because the first one may have had its effect.
                Some(pause) if request.is_read() => self.pause_for(pause),
                _ => {
                    return result
                        .map_err(|error| Failure::of_error(&error, self.endpoint.timeout));
                }
            }
            retries += 1;
        }
    }

    /// Returns `None` if the request should not be tried again.
    fn pause_before_retry(
        &self,
        result: &Result<Reply, ureq::Error>,
        retries: u32,
    ) -> Option<Duration> {
        let is_paced = result.is_ok() && self.has_answered.load(Relaxed);
        let max_retries = if is_paced {
            MAX_PACED_RETRIES
        } else {
            MAX_RETRIES
        };
        if retries >= max_retries {
            return None;
        }
        let pause = match result {
            Ok(reply) if reply.status == 429 => reply
                .retry_after()
                .unwrap_or(FIRST_BACKOFF * (1 << retries)),
            Ok(reply) if reply.status == 503 && retries == 0 => reply.retry_after()?,
            // The server may have closed a kept-alive connection just before it was used.
            Err(ureq::Error::Io(error)) if is_hang_up(error) => Duration::ZERO,
            _ => return None,
        };
        (pause <= self.endpoint.timeout).then_some(pause)
    }

    fn pause_for(&self, pause: Duration) {
        let mut paused_until = lock(&self.paused_until);
        *paused_until = (Instant::now() + pause).max(*paused_until);
    }

    fn wait_out_pause(&self) {
        let paused_until = *lock(&self.paused_until);
        std::thread::sleep(paused_until.saturating_duration_since(Instant::now()));
    }

    fn send_once(&self, request: &Request) -> Result<Reply, ureq::Error> {
        let url = format!("{}{}", self.endpoint.origin.expose(), request.target);
        let mut builder = ureq::http::Request::builder()
            .method(request.method)
            .uri(url);
        for (name, value) in &self.endpoint.headers {
            builder = builder.header(name, value.expose());
        }
        let agent = self
            .agent
            .get_or_init(|| agent::for_endpoint(&self.endpoint));
        let sent_at = Instant::now();
        let response = match request.method {
            // An empty body adds `Content-Length: 0`, which some servers require for these methods.
            "POST" | "PUT" | "PATCH" => agent.run(builder.body("")?)?,
            _ => agent.run(builder.body(())?)?,
        };
        Ok(Reply::read(response, request.needle.as_deref(), sent_at)?)
    }
}
