//! What can be asked of the servers and services that a manifest names.

pub mod handshake;
pub mod http;
pub mod login;
mod protocol;
pub mod tls;

use self::handshake::{Greeting, Handshake, Protocol};
use self::http::{Clients, Failure, Reply, Request};
use self::login::{Login, LoginResult};
use self::tls::{CertificateQuery, Presented};
use crate::Cancellation;
use crate::source::{Job, Question, Source};

#[derive(Default)]
pub struct Network {
    pub replies: Source<Request, Result<Reply, Failure>>,
    pub handshakes: Source<Handshake, Greeting>,
    /// Which protocol is spoken at an address where a request failed.
    pub protocols: Source<Handshake, Option<Protocol>>,
    pub logins: Source<Login, LoginResult>,
    pub certificates: Source<CertificateQuery, Presented>,
    clients: Clients,
}

impl Question for Handshake {
    // The address is left out, because it often comes from a variable.
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        self.protocol.name().to_owned()
    }
}

impl Question for Request {
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        format!("{} {}", self.method, self.shown_target)
    }
}

impl Network {
    pub(crate) fn jobs<'a>(
        &'a mut self,
        cancellation: &'a Cancellation,
    ) -> impl Iterator<Item = Job<'a>> {
        let clients = &mut self.clients;
        let jobs = [
            self.replies
                .job("http", |requests| clients.send_all(requests, cancellation)),
            self.handshakes.waiting("handshake", Handshake::perform),
            self.logins.waiting("login", Login::perform),
            self.certificates
                .waiting("certificate", CertificateQuery::ask),
            self.protocols
                .waiting("identify protocol", Handshake::identify),
        ];
        jobs.into_iter().flatten()
    }
}
