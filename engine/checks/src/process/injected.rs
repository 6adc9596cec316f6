//! Process claims that are judged on what a caller has observed, with no look at the host.

use std::sync::Arc;

use truth_observe::host::{ProcessTable, Transport};
use truth_observe::supervisor::Service;
use truth_observe::{Observations, Observed};

use super::keys;
use crate::claim::Kind;

/// The process kind, for a host on which these are all the services there are.
pub fn kind(services: Vec<Service>) -> Kind {
    let services: Arc<[Service]> = services.into();
    Kind::new("process", &keys::ABOUT, move |keys, declaration| {
        let mut claim = keys::read(keys, declaration)?;
        claim.target.injected = Some(services.clone());
        Some(claim)
    })
}

/// The rest of that host, which has no other process and no other socket.
pub fn observations() -> Observations {
    let mut observations = Observations::default();
    let host = &mut observations.host;
    host.processes
        .supply((), Observed::Seen(ProcessTable::default()));
    for transport in [Transport::Tcp, Transport::Udp] {
        host.listeners.supply(transport, Observed::Seen(Vec::new()));
    }
    observations
}
