//! Waiting for a server that asks for a pause, but not for ever.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::Reply;
use crate::threads::lock;

/// How long a server may let no request through before it is no longer waited for.
const PATIENCE: Duration = Duration::from_secs(12);
const MAX_RETRIES: u32 = 3;
/// A rate limiter that lets other requests through is only pacing them, so it gets more tries.
const MAX_PACED_RETRIES: u32 = 4 * MAX_RETRIES;
/// The first pause after a 429 without `Retry-After`. Each further one is twice as long.
const FIRST_BACKOFF: Duration = Duration::from_millis(250);

/// A pause that the server asks for holds for all requests to it.
#[derive(Default)]
pub struct Pace(Mutex<State>);

#[derive(Default)]
struct State {
    paused_until: Option<Instant>,
    /// When the last reply came that was no 429.
    last_let_through: Option<Instant>,
    is_patience_spent: bool,
}

impl Pace {
    pub fn wait(&self) {
        let paused_until = lock(&self.0).paused_until;
        if let Some(until) = paused_until {
            std::thread::sleep(until.saturating_duration_since(Instant::now()));
        }
    }

    pub fn has_let_any_through(&self) -> bool {
        lock(&self.0).last_let_through.is_some()
    }

    pub fn note(&self, reply: &Reply) {
        if reply.status != 429 {
            lock(&self.0).last_let_through = Some(Instant::now());
        }
    }

    /// Starts the pause that a reply asks for. Returns false if its request is not to be repeated.
    pub fn pause_for(
        &self,
        reply: &Reply,
        first_sent: Instant,
        retries: u32,
        longest: Duration,
    ) -> bool {
        let pause = match (reply.status, reply.retry_after()) {
            (429, Some(asked)) => asked.max(FIRST_BACKOFF),
            (429, None) => FIRST_BACKOFF * (1 << retries),
            (503, Some(asked)) if retries == 0 => asked,
            _ => return false,
        };
        let mut state = lock(&self.0);
        let max_retries = match state.last_let_through {
            Some(_) => MAX_PACED_RETRIES,
            None => MAX_RETRIES,
        };
        let refused_since = state
            .last_let_through
            .map_or(first_sent, |last| last.max(first_sent));
        let is_worth_it = retries < max_retries
            && pause <= longest
            && refused_since.elapsed() + pause <= PATIENCE.max(longest);
        if !is_worth_it && retries > 0 && refused_since == first_sent {
            state.is_patience_spent = true;
        }
        if !is_worth_it || state.is_patience_spent {
            return false;
        }
        state.paused_until = state.paused_until.max(Some(Instant::now() + pause));
        true
    }
}
