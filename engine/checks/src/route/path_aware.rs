//! Whether a server's OPTIONS tells real paths from made-up ones. Only then does its silence on a
//! path mean that the path is absent.

use std::collections::HashMap;

use indexmap::IndexSet;
use truth_observe::{Pending, ask_all};

use super::probe::{Probe, ProbeError};
use super::probe_path::ProbePath;
use super::server::Server;

/// The paths that are claimed on each server, by the server's id.
#[derive(Default)]
pub struct ClaimedPaths(HashMap<usize, IndexSet<ProbePath>>);

impl ClaimedPaths {
    pub fn add(&mut self, server: &Server, path: &ProbePath) {
        self.0.entry(server.id()).or_default().insert(path.clone());
    }
}

/// What OPTIONS shows of one claimed path.
#[derive(PartialEq)]
enum Sign {
    /// OPTIONS tells the path from its control.
    Tells,
    /// GET tells the path from its control, and OPTIONS does not.
    Misses,
    Nothing,
}

#[derive(PartialEq, Eq, Hash)]
struct CacheKey {
    server_id: usize,
}

pub fn is_path_aware(probe: Probe) -> Result<bool, Pending> {
    let server_id = probe.server.id();
    let claimed = probe.context.announcements.get::<ClaimedPaths>();
    let Some(paths) = claimed.and_then(|claimed| claimed.0.get(&server_id)) else {
        return Ok(false);
    };
    // The answer is shared, so it must not depend on one claim's headers.
    let probe = Probe {
        extras: None,
        ..probe
    };
    probe
        .context
        .cached(CacheKey { server_id }, || -> Result<bool, Pending> {
            let signs = ask_all(paths.iter().map(|path| match sign_of(probe.at(path)) {
                Ok(sign) => Ok(sign),
                Err(ProbeError::Pending(pending)) => Err(pending),
                Err(ProbeError::Failed(_) | ProbeError::Incomparable(_)) => Ok(Sign::Nothing),
            }))?;
            Ok(signs.contains(&Sign::Tells) && !signs.contains(&Sign::Misses))
        })
}

fn sign_of(probe: Probe) -> Result<Sign, ProbeError> {
    // Both comparisons come before the first `?`, so that they are asked in one round.
    let read = probe.compare("GET");
    let options = probe.compare("OPTIONS");
    let read = read?;
    let options = options?;
    Ok(if options.differs {
        Sign::Tells
    } else if read.differs && options.own.reply.allow.is_none() {
        Sign::Misses
    } else {
        Sign::Nothing
    })
}
